"""Learn a wrapper from sample pages of one template. No selector is written.

  webmine learn pages/ -o shop.json
  webmine learn https://shop.example/ --crawl 20 --follow /product/ -o shop.json
  webmine learn pages/ --fields title,price,isbn_13 -o shop.json
  webmine learn a.html --example title="Dune" --example price=9.99 -o shop.json

With no options the wrapper gets the standard columns that the pages have, then their labelled
values. With --fields, --kind or examples it gets exactly the fields that they name. Then:

  webmine crawl generic -a wrapper=shop.json -a url=https://shop.example/ -a follow=/product/
"""

from __future__ import annotations

import argparse
import json
import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from webmine.commands.actions import add_repeatable
from webmine.commands.display import note, print_json, show_records, show_rows
from webmine.commands.field_options import add_field_options, report_fields
from webmine.commands.json_requests import add_body_option, body_of, fetch_with_body, rules_sending
from webmine.commands.output_argument import add_output_option, refuse_overwriting
from webmine.commands.pages import add_page_options, gather_pages, read_pages
from webmine.commands.scripted_pages import with_scripts_run
from webmine.config.files import format_json
from webmine.errors import InputError, did_you_mean
from webmine.extractors.field_report import FieldReport
from webmine.learning.examples import Example, parse_flags, read_examples
from webmine.learning.kinds import wanted_fields
from webmine.page.page import Page
from webmine.wording import plural

if TYPE_CHECKING:
    from webmine.config.fields import Field
    from webmine.learning.learn import LearnedWrapper

PAGES_SHOWN, TEMPLATES_SHOWN = 10, 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="a file, a folder or a URL")
    add_output_option(parser, "wrapper")
    add_field_options(parser)
    purpose = "a value on the first page; give a name twice for a list of values"
    add_repeatable(parser, "-e", "--example", metavar="NAME=VALUE", help=purpose)
    parser.add_argument(
        "--examples",
        type=Path,
        metavar="FILE",
        help="JSON, JSON Lines or CSV: one example a page, in order or named in a _page column",
    )
    parser.add_argument(
        "--per",
        type=str.lower,
        choices=("auto", "page", "list"),
        default="auto",
        help="a record is a whole page, or an entry of its list (default: auto)",
    )
    parser.add_argument(
        "--crawl", type=int, metavar="N", help="gather N pages, starting at the URL"
    )
    parser.add_argument("--follow", metavar="REGEX", help="with --crawl, the links to follow")
    parser.add_argument(
        "--template",
        type=int,
        default=1,
        metavar="N",
        help="of a mixed sample, learn the Nth most common template",
    )
    parser.add_argument("--max-fields", type=int, metavar="N", help="keep the N most useful fields")
    add_body_option(parser)
    add_page_options(parser, may_render_unasked=True)


def run(args: argparse.Namespace) -> None:
    from webmine.learning.learn import learn_rules

    _check(args)
    given = read_examples(args.examples) if args.examples else []
    if args.example:
        given.append((None, parse_flags(args.example)))
    body = body_of(args)
    if args.crawl is None:
        pages = with_scripts_run(lambda: read_pages(args.pages, args, rules_sending(body)), args)
    else:
        start = args.pages[0]
        pages = with_scripts_run(lambda: gather_pages(start, args.crawl, args, args.follow), args)
    examples = _by_page(given, pages, args)
    learned = learn_rules(
        pages,
        examples,
        args.per,
        template=args.template,
        max_fields=args.max_fields,
        fields=args.fields,
        kind=args.kind,
        body=body,
        fetch=partial(fetch_with_body, args=args),
    )
    if args.render and not learned.rules.is_wrapper:
        learned.rules.document["scraping"][0]["render"] = True
    if args.output:
        learned.rules.save(args.output)
    else:
        print_json(format_json(learned.rules.document))
    _report_templates(learned, bool(examples))
    _show_fields(learned, args.output)
    report_fields(learned.rules.report or FieldReport())
    for warning in learned.warnings:
        note(f"warning: {warning}")
    if args.output:
        _report_next_steps(args.output, args.render, learned)
    if len(learned.pages) == 1 and learned.rules.is_wrapper and not examples:
        note("One page cannot show what is template and what is data. Add pages, or an --example.")


def _check(args: argparse.Namespace) -> None:
    from webmine.learning.learn import MAX_PAGES

    if args.crawl is not None and not 1 <= args.crawl <= MAX_PAGES:
        raise InputError(f"--crawl must be from 1 to {MAX_PAGES:,}; 20 pages are plenty")
    if args.crawl is not None and (len(args.pages) > 1 or "://" not in args.pages[0]):
        raise InputError("--crawl needs one URL to start from")
    if args.body is not None and args.crawl is not None:
        raise InputError("--crawl follows links, and cannot send a --body")
    if args.follow and args.crawl is None:
        raise InputError("--follow needs --crawl N")
    if args.example and args.examples:
        raise InputError("give examples by --example or by --examples, not both")
    if args.max_fields is not None and args.max_fields < 1:
        raise InputError("--max-fields must be at least 1")
    if wanted_fields(args.fields, args.kind) and args.max_fields:
        raise InputError("--max-fields has no meaning beside --fields or --kind")
    refuse_overwriting(args.output, [*args.pages, args.examples])


def _by_page(
    given: list[tuple[str | None, Example]], pages: Sequence[Page], args: argparse.Namespace
) -> list[Example]:
    """Return an example for each of the first pages; an empty one for a page that has none."""
    examples: dict[int, Example] = {}
    for number, (name, example) in enumerate(given):
        index = number if name is None else _find_page(name, pages, args.examples)
        if index >= len(pages):
            cause = f"has {len(given)} examples for {plural(len(pages), 'page')}"
            raise InputError(f"{args.examples}: {cause}. Give one example for each page")
        examples.setdefault(index, example)
    return [examples.get(index, {}) for index in range(max(examples, default=-1) + 1)]


def _find_page(name: str, pages: Sequence[Page], source: Path) -> int:
    ending = unquote(name).replace("\\", "/").removeprefix("./")
    urls = [unquote(page.url) for page in pages]
    suffix = "/" + ending.lstrip("/")
    found = [index for index, url in enumerate(urls) if url == ending or url.endswith(suffix)]
    if len(found) != 1:
        hint = did_you_mean(ending, (url.rpartition("/")[2] for url in urls))
        cause = "several of the pages" if found else f"none of the pages.{hint}"
        raise InputError(f'{source}: "{name}" names {cause}')
    return found[0]


def _report_templates(learned: LearnedWrapper, has_examples: bool) -> None:
    if len(learned.templates) == 1:
        return
    note(f"The pages are of {len(learned.templates)} templates:")
    for number, pages in enumerate(learned.templates, 1):
        is_learned = pages[0] in learned.pages
        if number <= TEMPLATES_SHOWN or is_learned:
            count = plural(len(pages), "page")
            marker = "  <- learned" if is_learned else ""
            note(f"  {number}. {count}, such as {pages[0].url}{marker}")
    if not has_examples:
        note("--template N learns another one.")


def _show_fields(learned: LearnedWrapper, output: Path | None) -> None:
    rules = learned.rules
    shown = learned.pages[:PAGES_SHOWN]
    records = [record for page in shown for record in rules.extract(page, typed=False)]
    rows = list(_describe(rules.first_steps[0].fields, records, ""))
    confidence = rules.report.confidence if rules.report else {}
    for row in rows:
        name = row["field"]
        sure = confidence.get(name, confidence.get(name.partition(".")[0]))
        row["confidence"] = None if sure is None else round(sure, 2)
    is_list = rules.document["per"] == "list" if rules.is_wrapper else not learned.is_per_page
    kind = "an entry of a list" if is_list else "a page"
    kind += "" if rules.is_wrapper else ", and is read from JSON"
    fields, pages = plural(len(rows), "field"), plural(len(learned.pages), "page")
    note(f"Learned {fields} from {pages}. A record is {kind}.")
    if output is None:
        show_rows(rows, to_stderr=True)
    else:
        show_records(rows, limit=None)


def _report_next_steps(output: Path, is_rendered: bool, learned: LearnedWrapper) -> None:
    from webmine.learning.json_records.sources import is_json_answer

    file, is_wrapper = shlex.quote(str(output)), learned.rules.is_wrapper
    rules, part = (f"wrapper={file}", "fields") if is_wrapper else (f"config={file}", "data")
    if is_rendered and is_wrapper:  # a wrapper cannot ask for the browser, but a config can
        step = {"render": True, "extractor": "wrapper", "wrapper": str(output)}
        config = {"name": output.stem, "scraping": [step]}
        rules = f"config={shlex.quote(json.dumps(config, ensure_ascii=False))}"
    note(f'Saved {output}. To rename or drop a field, edit its line under "{part}". Next:')
    note(f"  webmine extract {file} {'URL --render' if is_rendered else 'PAGE'}")
    follow = "" if is_json_answer(learned.pages[0]) else " -a follow=REGEX"
    note(f"  webmine crawl generic -a {rules} -a url=URL{follow} -O records.csv")


def _describe(
    fields: Sequence[Field], records: list[dict[str, Any]], prefix: str
) -> Iterator[dict[str, Any]]:
    for field in fields:
        values = [
            record[field.field] for record in records if record[field.field] not in (None, "", [])
        ]
        if field.data:
            nested = [entry for value in values for entry in value]
            yield from _describe(field.data, nested, f"{prefix}{field.field}.")
            continue
        other = next((value for value in values if value != values[0]), None)
        yield {
            "field": prefix + field.field,
            "type": f"list of {field.type}" if field.many else field.type,
            "found": f"{len(values)}/{len(records)}",
            "confidence": None,
            "sample": values[0] if values else None,
            "another": other,
        }
