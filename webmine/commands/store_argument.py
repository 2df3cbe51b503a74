"""The --store option."""

import argparse

from webmine.store.database import Store
from webmine.stored_datasets import opened_store


def add_store_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--store",
        metavar="PATH_OR_URL",
        help="default: WEBMINE_STORE, else .webmine/ in the project or the current folder",
    )


def open_store(args: argparse.Namespace, *, create: bool = False) -> Store:
    return opened_store(args.store, create=create)
