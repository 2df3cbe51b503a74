"""From pages to a dataset: write a config, save it beside the output, and crawl with it.

  webmine auto https://shop.example/books -O books.csv
  webmine auto https://shop.example/books --fields title,price,isbn --details -O books.csv
  webmine auto https://hall.example/whats-on https://club.example/gigs --kind event -O events.csv
  webmine auto https://shop.example/books --example title="Dune" --max-pages 5 -O books.csv
  webmine auto https://shop.example/ --site -O products.csv

A list gives a record for each entry, and a page about one product or article gives one record.
If the wrong list is taken, choose another with --list N or give an --example. To change the
fields, edit the saved config and run `webmine crawl generic -a config=books.json`.

With --site, the URL is a home page. webmine explores the site, shows its kinds of item, and gets
all of the main kind. --kind takes another, by its number, its type or its folder.
"""

import argparse
import tempfile
from itertools import chain, count
from pathlib import Path

from webmine.assignments import parse_assignments
from webmine.commands.config_draft import ConfigDraft
from webmine.commands.crawl import run_scrapy
from webmine.commands.display import note, show_rows
from webmine.commands.draft_report import field_rows, report_gaps, report_source
from webmine.commands.drafting import add_list_options, draft_config
from webmine.commands.whole_site import add_site_options, draft_site, hint_for_draft
from webmine.component_setup import file_stem
from webmine.config.url_templates import check_web_url
from webmine.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "urls", nargs="+", metavar="URL", help="the first page of a list, or an item's page"
    )
    outputs = parser.add_mutually_exclusive_group()
    outputs.add_argument("-O", dest="replace", metavar="FILE", help="write the records to FILE")
    outputs.add_argument("-o", dest="append", metavar="FILE", help="add the records to FILE")
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="save the config here (default: beside -O)"
    )
    add_site_options(parser)
    add_list_options(parser)


def run(args: argparse.Namespace) -> int:
    for url in args.urls:
        if Path(url).exists():
            raise InputError(f"{url}: `auto` crawls URLs. For a saved page, use `webmine suggest`")
        check_web_url(url)
    target = args.replace or args.append
    output = _output_file(target, bool(args.append), args.set) if target else None
    if args.config and output and args.config.resolve() == output.resolve():
        raise InputError(f"{output}: cannot hold both the config and the records")
    # In a folder, the config is named after the site.
    name_source = None if args.config and args.config.is_dir() else args.config or output
    name = name_source.stem if name_source else None
    if args.site:
        with tempfile.TemporaryDirectory(prefix="webmine-") as explored:
            draft = draft_site(args, name, Path(explored))
            args.set = [*args.set, f"WEBMINE_EXPLORED={explored}"]
            return _save_and_crawl(draft, args, output)
    if args.explore is not None:
        raise InputError("--explore is the budget of --site, which was not given")
    draft = draft_config(args.urls, args, name, reads_items=True)
    hint = hint_for_draft(draft) if len(args.urls) == 1 else None
    code = _save_and_crawl(draft, args, output)
    if hint:
        note(hint)
    return code


def _save_and_crawl(draft: ConfigDraft, args: argparse.Namespace, output: Path | None) -> int:
    for step in draft.steps:
        report_source(draft, step)
        show_rows(field_rows(draft, step), to_stderr=True)
        report_gaps(step)
    path = args.config or _free_path(draft, output)
    path = path / f"{file_stem(draft.name)}.json" if path.is_dir() else path
    saved = draft.save(path)
    note(f"Saved {' and '.join(map(str, saved))}, to edit and to crawl with again.")
    words = ["generic", "-a", f"config={path.resolve()}"]
    words += [word for setting in args.set for word in ("-s", setting)]
    if target := args.replace or args.append:
        words += ["-O" if args.replace else "-o", target]
    return run_scrapy(words)


def _output_file(target: str, appending: bool, settings: list[str]) -> Path | None:
    """Check the output before anything is fetched. Return None if it is no local file."""
    from webmine.exporters.files import parse_target
    from webmine.exporters.formats import check_format
    from webmine.output.targets import check_target

    name, format = parse_target(target)
    check_format(format, appending=appending and Path(name).exists())
    check_target(name, format, appending, parse_assignments("-s", settings))
    return None if name == "-" or "://" in name or Path(name).is_char_device() else Path(name)


def _free_path(draft: ConfigDraft, output: Path | None) -> Path:
    """Name the config after the output. One that is there already may have been edited by hand."""
    first = output.with_suffix(".json") if output else Path(f"{draft.name}.json")
    stem = f"{first.stem}.config" if first == output else first.stem
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    paths = (first.with_name(f"{name}.json") for name in stems)
    return next(path for path in paths if not draft.would_overwrite(path))
