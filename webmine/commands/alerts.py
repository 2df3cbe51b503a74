"""Try out and look after the alerts that configs send.

  WEBMINE_NOTIFY_TEAM=slack://TOKEN/channel webmine alerts test team
  webmine alerts preview books.json
  webmine alerts list
  webmine alerts send

A destination is an Apprise URL in the variable WEBMINE_NOTIFY, or in WEBMINE_NOTIFY_ and its name.
"""

import argparse
import logging
from collections import Counter

from webmine.alerts import destinations, outbox
from webmine.alerts.previews import RUNS_PREVIEWED, past_messages, send_test
from webmine.commands.actions import add_action
from webmine.commands.display import local_time, note, show_rows
from webmine.commands.rules_argument import add_rules_argument, load_rules
from webmine.commands.store_argument import add_store_option, open_store
from webmine.config.alerts import DEFAULT_DESTINATION
from webmine.errors import InputError, OutputError
from webmine.store import alerts
from webmine.stored_datasets import dataset_of
from webmine.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    test = add_action(actions, "test", "send a test message")
    test.add_argument("name", nargs="?", metavar="NAME", help="a destination; default: all")
    preview = add_action(actions, "preview", "show what past runs would have sent")
    add_rules_argument(preview)
    add_store_option(preview)
    add_store_option(add_action(actions, "list", "show the destinations, and what waits for them"))
    add_store_option(add_action(actions, "send", "send the messages that are due"))


def run(args: argparse.Namespace) -> None:
    {"test": _test, "preview": _preview, "list": _list, "send": _send}[args.action](args)


def _test(args: argparse.Namespace) -> None:
    names = [args.name.lower()] if args.name else destinations.destination_names()
    for name in names or [DEFAULT_DESTINATION]:
        send_test(name)
        note(f'Sent a test message to "{name}".')


def _preview(args: argparse.Namespace) -> None:
    rules = load_rules(args.rules)
    if not rules.config.alerts:
        raise InputError(f'{rules.source}: has no "alerts"')
    with open_store(args) as store:
        messages = past_messages(store, dataset_of(store, rules.name), rules.config)
    for run, name, digest in messages:
        heading = f'{local_time(run.started_at)}, to "{name}": {digest.title}'
        print(printable(f"{heading}\n\n{digest.body()}\n"))
    if not messages:
        note(f"None of the last {RUNS_PREVIEWED} runs would have sent a message.")


def _list(args: argparse.Namespace) -> None:
    with open_store(args, create=not args.store) as store, store.reading() as connection:
        waiting = Counter(message.destination for message in alerts.messages(connection))
    known = destinations.destination_names()
    names = sorted({*known, *waiting})
    show_rows([{"name": name, "set": name in known, "waiting": waiting[name]} for name in names])
    if not names:
        note(f"There is no destination. Set {destinations.NOTIFY_VARIABLE} to an Apprise URL.")


def _send(args: argparse.Namespace) -> None:
    logging.basicConfig(format="%(message)s")
    with open_store(args) as store:
        if (due := outbox.send_due(store)) is not None:
            raise OutputError(f"some alerts still wait; the next is due at {local_time(due)}")
