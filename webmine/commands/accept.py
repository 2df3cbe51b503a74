"""Say that a change is real: what the last run held back enters the history, as the baseline.

webmine accept books
"""

import argparse

from webmine.commands.display import note
from webmine.commands.store_argument import add_store_option, open_store
from webmine.drift.accepting import accept_run
from webmine.stored_datasets import dataset_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the config's name, or its file")
    add_store_option(parser)


def run(args: argparse.Namespace) -> None:
    with open_store(args) as store:
        accepted = accept_run(store, dataset_of(store, args.name))
        if accepted.details.get("alerts"):
            from webmine.alerts.outbox import send_due

            send_due(store)
    if not accepted.in_history:
        note(
            f'{accepted.dataset}: the run "{accepted.name}" is the new baseline. {accepted.message}'
        )
        return
    changes = ", ".join(f"{n:,} {kind}" for kind, n in accepted.details["changes"].items() if n)
    note(
        f'{accepted.dataset}: the run "{accepted.name}" is the new baseline '
        f"({changes or 'no changes'})"
    )
