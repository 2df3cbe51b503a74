"""Write a config's current records from the store, in the site's own order.

  webmine export books -O books.xlsx
  webmine export books --history -O prices.duckdb

--history writes every version of every record, with `_valid_from` and `_valid_until`.
"""

import argparse
import sys
from itertools import islice

from webmine.commands.display import ROWS_SHOWN, note, show_records
from webmine.commands.store_argument import add_store_option, open_store
from webmine.errors import WebmineError
from webmine.exporters.files import check_file_target, write_records
from webmine.feed_uris import label_of
from webmine.store.history import VERSION_COLUMNS, all_versions, current_records
from webmine.store.runs import find_run
from webmine.stored_datasets import dataset_of
from webmine.wording import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the config's name")
    parser.add_argument(
        "-O", dest="output", metavar="FILE", help="its ending, or FILE:FORMAT, gives the format"
    )
    parser.add_argument("--history", action="store_true", help="every version, with its dates")
    add_store_option(parser)


def run(args: argparse.Namespace) -> None:
    if args.output:
        check_file_target(args.output)
    with open_store(args) as store:
        dataset = dataset_of(store, args.name)
        stored = find_run(store, dataset)
        if stored is None:
            raise WebmineError(f"no run of {dataset} has ended well yet; see `webmine runs`")
        records, columns, title = current_records(store, dataset), stored.columns, dataset
        if args.history:
            records, title = all_versions(store, dataset), f"{dataset}_history"
            columns += VERSION_COLUMNS
        if not args.output and sys.stdout.isatty():
            names = [column.name for column in columns if column.name != "_url"]
            show_records(list(islice(records, ROWS_SHOWN)), names if args.history else None)
            if next(records, None):
                note("... and more; add -O FILE for all of them")
            return
        target = args.output or "-"
        count = write_records(target, records, columns, key=stored.key, title=title)
    if args.output:
        noun = "version" if args.history else "record"
        note(f"{dataset}: {plural(count, noun)} to {label_of(args.output)}")
