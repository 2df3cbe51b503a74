"""Write a config for a list page: its records, named and typed fields, a key, and paging.

  webmine suggest https://shop.example/books -o books.json
  webmine suggest https://shop.example/books --fields title,price,isbn -o books.json
  webmine suggest page1.html page2.html --example title="Dune" -o books.json
  webmine suggest https://shop.example/books --details -o books.json

The page's other lists are shown too, and --list N takes one of them. Several pages of one list
give one config that fits them all. The config is ordinary CSS: edit it, then crawl with it.
"""

import argparse
import shlex
from pathlib import Path

from webmine.commands import drafting
from webmine.commands.config_draft import ConfigDraft, StepDraft
from webmine.commands.display import note, print_json, show_records, show_rows
from webmine.commands.draft_report import field_rows, report_gaps, report_source
from webmine.commands.output_argument import add_output_option, refuse_overwriting
from webmine.commands.pages import read_pages
from webmine.commands.scripted_pages import with_scripts_run
from webmine.config.files import format_json
from webmine.errors import InputError
from webmine.extractors.field_report import FieldReport
from webmine.learning.kinds import wanted_fields


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="a file, a folder or a URL")
    add_output_option(parser, "config")
    parser.add_argument(
        "--per",
        type=str.lower,
        choices=("list", "page"),
        default="list",
        help="with `page`, each of several pages of one template is a record",
    )
    drafting.add_list_options(parser)


def run(args: argparse.Namespace) -> None:
    output: Path | None = args.output
    refuse_overwriting(output, args.pages)
    if output and output.suffix.lower() in (".csv", ".jsonl", ".xlsx", ".xml", ".parquet"):
        raise InputError(f"{output}: a config is JSON. For the records, use `webmine auto`")
    name = output.stem if output and not output.is_char_device() else None
    if args.per == "page":
        if args.example or args.details or args.list:
            raise InputError(
                "--per page takes no --example, --list or --details: see `webmine learn`"
            )
        draft = _for_whole_pages(args, name)
    else:
        draft = drafting.draft_config(args.pages, args, name)
    saved = draft.save(output) if output else []
    for part in draft.steps:
        report_source(draft, part)
        if output is None:
            show_rows(field_rows(draft, part), to_stderr=True)
        else:
            show_records(field_rows(draft, part), limit=None)
        report_gaps(part)
    if output is None:
        print_json(format_json(draft.document))
        return
    step, file = draft.document["scraping"][0], shlex.quote(str(output))
    note(f"Saved {' and '.join(map(str, saved))}. To rename or drop a field, edit its line. Next:")
    start = "" if "url" in step else " -a url=URL"
    note(f"  webmine crawl generic -a config={file}{start} -O records.csv")


def _for_whole_pages(args: argparse.Namespace, name: str | None) -> ConfigDraft:
    from webmine.learning.suggest import suggest_for_pages

    wanted = wanted_fields(args.fields, args.kind)
    pages = with_scripts_run(lambda: read_pages(args.pages, args), args)
    rules = suggest_for_pages(pages, name, wanted)
    written = rules.document["scraping"][0] | ({"render": True} if args.render else {})
    step = StepDraft(written, pages, rules.report or FieldReport())
    return ConfigDraft(rules.name, [step])
