"""Train the models that choose and name columns, from a folder of labelled pages.

  webmine train my-pages -o my-models
  WEBMINE_MODELS=my-models webmine suggest https://shop.example/books

The shipped models learn on from your pages, so a few are enough. The figures are for sites that
were left out in turn. The manual's page on training describes the labels.
"""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path

from webmine.commands.display import note, print_table
from webmine.errors import InputError, MissingExtraError, OutputError, did_you_mean


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the labelled pages")
    parser.add_argument(
        "-o", dest="output", type=Path, required=True, metavar="FOLDER", help="for the models"
    )
    parser.add_argument("--only", nargs="+", metavar="MODEL", help="train just these models")
    parser.add_argument(
        "--from-scratch", action="store_true", help="do not start from the shipped models"
    )
    parser.add_argument(
        "--hold-out", action="store_true", help="leave out a third of the sites, to test on"
    )


def run(args: argparse.Namespace) -> None:
    if not find_spec("lightgbm"):
        raise MissingExtraError("Training", "train")
    from webmine.learning.models import MODELS_FOLDER
    from webmine.training.labelled_pages import read_labelled_pages
    from webmine.training.tasks import TASKS, train_model

    for name in args.only or ():
        if name not in TASKS:
            known = ", ".join(TASKS)
            raise InputError(f'"{name}" is not one of: {known}.{did_you_mean(name, TASKS)}')
    if args.output.resolve().is_relative_to(args.folder.resolve()):
        raise InputError(f"{args.output}: the models cannot go among the labelled pages")
    pages = [p for p in read_labelled_pages(args.folder) if not (args.hold_out and p.is_held_out)]
    if not pages:
        raise InputError(f"{args.folder}: it has no labelled pages to learn from")
    try:
        args.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{args.output}: {error.strerror}") from None
    os.environ[MODELS_FOLDER] = str(args.output)  # later models build on the new ones
    rows = []
    for name in (name for name in TASKS if not args.only or name in args.only):
        note(f"Training {name}")
        if outcome := train_model(name, pages, args.output, args.from_scratch):
            shares = (outcome.precision, outcome.precision_when_sure, outcome.recall)
            figures = ("" if share is None else f"{share:.0%}" for share in shares)
            rows.append((name, outcome.sites, outcome.samples, *figures))
    if not rows:
        raise InputError(f"{args.folder}: no labelled value was found on its page")
    print_table(("model", "sites", "samples", "right", "right when sure", "found"), rows)
    note(f"To use them, set {MODELS_FOLDER}={args.output}")
