"""Show what a run added, changed and removed; by default, the last run.

Records are matched by the config's `key`. Without one, a changed record shows as one removed and
one added. A record is removed only with evidence that it is gone.
"""

import argparse
import shlex
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from webmine.commands.display import cell_text, local_time, note, print_json_lines, print_table
from webmine.commands.store_argument import add_store_option, open_store
from webmine.errors import InputError
from webmine.page.urls import is_web_url
from webmine.store.history import Change, changes_of
from webmine.store.runs import find_run, last_online, list_runs
from webmine.stored_datasets import dataset_of
from webmine.wording import listed_counts, plural

CHANGES_SHOWN = 100

_NAMING_FIELDS = ("title", "name", "headline")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the config's name")
    parser.add_argument("--run", metavar="ID", help="a run, as `webmine runs` lists it")
    parser.add_argument(
        "--edits", action="store_true", help="show what an edit of the rules changed instead"
    )
    add_store_option(parser)


def run(args: argparse.Namespace) -> None:
    with open_store(args) as store:
        dataset = dataset_of(store, args.name)
        stored = find_run(store, dataset, args.run)
        if stored is None and args.run:
            raise InputError(f'{dataset} has no run "{args.run}". `webmine runs` lists them')
        last = stored if args.run else last_online(store, dataset)
        last = last or list_runs(store, dataset, 1)[0]
        if stored is None or not last.in_history:
            # Showing an earlier run's changes again would report them twice.
            note(f"{dataset}: the run {last.name} ({last.status}) changed nothing. {last.message}")
            return
        changes = changes_of(store, stored.id, args.edits)
        if not sys.stdout.isatty():
            print_json_lines(change.to_json(stored.key) for change in changes)
        elif shown := list(islice(changes, CHANGES_SHOWN)):
            rows = (row for change in shown for row in _rows(change, stored.key))
            print_table(("", "record", "field", "old", "new"), rows)
            if next(changes, None):
                note("... and more; send the output to a file or a pipe for all of them")
        changes.close()
    counts = ", ".join(f"{number:,} {kind}" for kind, number in stored.details["changes"].items())
    note(f"{dataset}, run {stored.name} of {local_time(stored.started_at)}: {counts}")
    if edits := listed_counts(stored.details.get("edits", {})):
        note(f"By the edit of the rules: {edits}.{'' if args.edits else ' --edits shows those.'}")
    if held := stored.details.get("held"):
        note(
            f"Later runs must confirm the loss in {plural(held, 'more record')}. "
            f"If it is right: webmine accept {shlex.quote(dataset)}"
        )
    elif not stored.complete:
        note("The run was not complete, so it cannot tell what was removed.")


def _rows(change: Change, key: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    record = change.new or change.old or {}
    # People recognize a record by its text, so URLs come last.
    fields = sorted((n for n in record if n[:1] != "_"), key=lambda n: is_web_url(str(record[n])))
    title_fields = [name for name in _NAMING_FIELDS if record.get(name)][:1]
    rest = key if key and change.kind == "changed" else fields
    title = ", ".join(cell_text(record.get(name)) for name in dict.fromkeys([*title_fields, *rest]))
    if change.kind != "changed":
        yield change.kind, title, "", "", ""
        return
    for name, (old, new) in change.differences.items():
        yield change.kind, title, name, old, new
