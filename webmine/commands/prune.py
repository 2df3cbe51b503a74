"""Delete old runs from the store, with the record versions and pages that only they needed.

Current records stay, so `export` and `only=new` are not affected.
"""

import argparse

from webmine.commands.display import note
from webmine.commands.store_argument import add_store_option, open_store
from webmine.errors import InputError
from webmine.store.pruning import prune, reclaim_space
from webmine.store.runs import datasets
from webmine.stored_datasets import dataset_of
from webmine.values.durations import parse_duration
from webmine.wording import plural

RUNS_KEPT = 30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="only this config; default: all")
    parser.add_argument(
        "--keep", type=int, metavar="N", help=f"keep the newest N runs (default: {RUNS_KEPT})"
    )
    parser.add_argument("--older-than", metavar="AGE", help="keep runs younger than AGE, as in 90d")
    parser.add_argument("--forget", action="store_true", help="delete all that is stored of NAME")
    add_store_option(parser)


def run(args: argparse.Namespace) -> None:
    age = parse_duration(args.older_than) if args.older_than else None
    if args.older_than and age is None:
        raise InputError(f"--older-than {args.older_than}: write an age such as 90d or 12h")
    if args.keep is not None and args.keep < 1:
        raise InputError("--keep must be 1 or more; to delete everything, use NAME --forget")
    if args.forget and (not args.name or args.keep or args.older_than):
        raise InputError("--forget takes a NAME, and no other option")
    default_keep = RUNS_KEPT if age is None else 1
    keep = 0 if args.forget else args.keep or default_keep
    with open_store(args) as store:
        for dataset in [dataset_of(store, args.name)] if args.name else datasets(store):
            gone = prune(store, dataset, keep, age)
            note(
                f"{dataset}: deleted {plural(gone.runs, 'run')}, "
                f"{plural(gone.record_versions, 'record version')} and {plural(gone.pages, 'page')}"
            )
        reclaim_space(store)
