"""Write a config's current records from the store, in the site's own order.

webmine export books -O books.xlsx
"""

import argparse
import sys
from itertools import islice

from webmine.commands.display import ROWS_SHOWN, note, show_records
from webmine.commands.store_argument import add_store_option, dataset_of, open_store
from webmine.errors import WebmineError
from webmine.exporters.files import check_file_target, write_records
from webmine.store.history import current_records
from webmine.store.runs import find_run
from webmine.wording import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the config's name")
    parser.add_argument(
        "-O", dest="output", metavar="FILE", help="its ending, or FILE:FORMAT, gives the format"
    )
    add_store_option(parser)


def run(args: argparse.Namespace) -> None:
    if args.output:
        check_file_target(args.output)
    with open_store(args) as store:
        dataset = dataset_of(store, args.name)
        stored = find_run(store, dataset)
        if stored is None:
            raise WebmineError(f"no run of {dataset} has ended well yet; see `webmine runs`")
        records = current_records(store, dataset)
        if not args.output and sys.stdout.isatty():
            show_records(list(islice(records, ROWS_SHOWN)))
            if next(records, None):
                note("... and more; add -O FILE for all of them")
            return
        target = args.output or "-"
        count = write_records(target, records, stored.columns, key=stored.key, title=dataset)
    if args.output:
        note(f"{dataset}: {plural(count, 'record')} to {args.output}")
