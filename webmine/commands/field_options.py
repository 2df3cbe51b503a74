"""The options --fields and --kind, and the report on the fields that a learner has written."""

import argparse

from webmine.commands.display import note, print_table
from webmine.extractors.field_report import FieldReport
from webmine.learning.kinds import KINDS

LEFT_OUT_SHOWN = 12


def add_field_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fields", metavar="A,B", help="exactly these columns, in your own words if you like"
    )
    parser.add_argument("--kind", help=f"the standard columns of one of: {', '.join(KINDS)}")


def report_fields(report: FieldReport, takes_examples: bool = True) -> None:
    """Say which fields are missing or doubtful, and what was left out."""
    if report.missing:
        note(f"warning: not found, and null in every record: {', '.join(report.missing)}")
    if report.doubtful:
        remedy = "give an --example for them" if takes_examples else "leave them out of --fields"
        note(f"Check these, or {remedy}: {', '.join(report.doubtful)}")
    if report.left_out:
        note("Left out. To get one, name it in --fields with the others that you want:")
        rows = list(report.left_out.items())
        print_table(("field", "sample"), rows[:LEFT_OUT_SHOWN], to_stderr=True)
        if rows[LEFT_OUT_SHOWN:]:
            note(f"... and {', '.join(name for name, _ in rows[LEFT_OUT_SHOWN:])}")
