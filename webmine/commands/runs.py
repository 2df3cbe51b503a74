"""List past runs, the newest first."""

import argparse
import sys
from typing import Any

from webmine import counters
from webmine.commands.display import local_time, note, print_json_lines, print_table, shown_time
from webmine.commands.store_argument import add_store_option, open_store
from webmine.store.runs import StoredRun, list_runs
from webmine.stored_datasets import dataset_of
from webmine.values.durations import format_duration


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="only the runs of this config")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="default: 50")
    add_store_option(parser)


def run(args: argparse.Namespace) -> None:
    with open_store(args) as store:
        dataset = dataset_of(store, args.name) if args.name else None
        found = list_runs(store, dataset, max(args.limit, 0))
    if not found:
        note("No runs yet.")
    elif sys.stdout.isatty():
        headers = ("name", "run", "status", "started", "took", "pages", "records", "changes")
        print_table(headers, map(_row, found))
        if found[0].message:
            note(f"\n{found[0].name}: {found[0].message}")
    else:
        print_json_lines(map(_as_json, found))


def _row(stored: StoredRun) -> tuple[Any, ...]:
    changes = stored.details.get("changes")
    return (
        *(stored.dataset, stored.name, stored.status, local_time(stored.started_at)),
        format_duration(stored.finished_at - stored.started_at) if stored.finished_at else None,
        *(stored.counts[counters.PAGES_READ], stored.counts[counters.RECORDS_KEPT]),
        "+{added} ~{changed} -{removed}".format(**changes) if changes else None,
    )


def _as_json(stored: StoredRun) -> dict[str, Any]:
    return {
        "name": stored.dataset,
        "run": stored.name,
        "spider": stored.spider,
        "status": stored.status,
        "complete": stored.complete,
        "message": stored.message,
        "started": shown_time(stored.started_at),
        "finished": shown_time(stored.finished_at),
        "records": stored.counts[counters.RECORDS_KEPT],
        "pages": stored.counts[counters.PAGES_READ],
        "failed_pages": stored.counts[counters.PAGES_FAILED],
        **(stored.details.get("changes") or dict.fromkeys(("added", "changed", "removed"))),
    }
