"""Try rules on a few pages: the quick loop while you edit a config.

  webmine extract books.json page.html
  webmine extract books.json https://shop.example/book/1 --step 0.0

It runs one step and follows no link. With no PAGE it fetches the step's first start URL.
"""

import argparse
import sys
from collections import Counter

from webmine import counters
from webmine.commands.display import ROWS_SHOWN, note, print_table, show_records
from webmine.commands.pages import add_page_options, each_page
from webmine.commands.rules_argument import add_rules_argument, load_rules
from webmine.commands.settings_argument import settings_of
from webmine.config.url_templates import UrlTemplate
from webmine.errors import ForeignPageError, InputError, PageError, WebmineError
from webmine.extractors.step_rules import StepRules
from webmine.page.page import Page
from webmine.rules import Rules
from webmine.run.verdict import RunFacts, SpiderFacts, judge
from webmine.traversal.step_counts import count_extraction, remarks
from webmine.traversal.step_pages import first_step_of
from webmine.values.columns import URL_COLUMN, Record, missing_required
from webmine.wording import plural

# Counters that only this command keeps.
_LINKS, _PAGING_LINKS = "links", "paging links"


def configure(parser: argparse.ArgumentParser) -> None:
    add_rules_argument(parser)
    parser.add_argument("pages", metavar="PAGE", nargs="*", help="a file, a folder or a URL")
    parser.add_argument("--step", default="0", help="0 is the first step, 0.0 its first `next`")
    parser.add_argument("--raw", action="store_true", help="leave each value as the page's text")
    parser.add_argument("--all", action="store_true", help="show every row of the table")
    parser.add_argument("-O", dest="output", metavar="FILE", help="write the records to a file")
    add_page_options(parser)


def run(args: argparse.Namespace) -> int:
    rules = load_rules(args.rules, settings_of(args))
    if args.step not in rules.steps:
        raise InputError(f"--step {args.step}: the steps are {', '.join(rules.steps)}")
    step = rules.steps[args.step]
    start = first_start_url(first_step_of(rules, step), rules.config.parameters)
    if not args.pages and not (start and step.step.url):
        raise InputError("name a PAGE: a file, a folder or a URL")
    if args.output:
        from webmine.exporters.files import check_file_target

        check_file_target(args.output)
    counts: Counter[str] = Counter()
    records = []
    for page in each_page(args.pages or [start or ""], args, rules, step.id, base_url=start):
        counts[counters.PAGES_READ] += 1
        records += _records(rules, step, page, not args.raw, counts)
    counts[counters.RECORDS_KEPT] = len(records)
    counts[counters.PAGES_FAILED] += max(len(args.pages) - counts[counters.PAGES_READ], 0)
    spider = SpiderFacts(needs_records=not rules.config.allow_empty)
    verdict = judge(RunFacts("finished", counts, spider=spider))
    if verdict.keeps_output:
        _write(records, step, args, rules.name)
    _report(step, counts)
    for remark in remarks(rules, counts):
        note(f"warning: {remark}")
    if not verdict.keeps_output:
        raise WebmineError(verdict.message)
    return verdict.exit_code


def first_start_url(step: StepRules, parameters: dict[str, str]) -> str | None:
    try:
        return next(UrlTemplate(step.step.url[0]).urls(parameters)) if step.step.url else None
    except InputError:  # it needs a parameter
        return None


def _records(
    rules: Rules, step: StepRules, page: Page, typed: bool, counts: Counter[str]
) -> list[Record]:
    try:
        extraction = step.read(page, typed)
    except PageError as error:
        if not isinstance(error, ForeignPageError):
            counts[counters.PAGES_FAILED] += 1
        note(f"warning: {page.url}: {error}")
        return []
    count_extraction(step, extraction, counts)
    counts[_LINKS] += sum(map(len, extraction.links))
    counts[_PAGING_LINKS] += len(extraction.more_pages)
    if not step.forces_encoding and page.decoded.warning:
        note(f"warning: {page.url} {page.decoded.warning}")
    for remark in extraction.remarks.values():
        note(f"warning: {page.url}: {remark}")
    for name, message in dict(reversed(extraction.unreadable)).items():
        note(f'warning: {page.url}: field "{name}": {message}')
    columns = [field.column for field in step.fields]
    kept = [record for record in extraction.records if not missing_required(record, columns)]
    counts[counters.DROPPED_REQUIRED] += len(extraction.records) - len(kept)
    rows = [{**record, "_url": page.url} for record in kept]
    if typed and step.is_first:  # a later step's record lacks the fields from above it here
        rows = [row for row in rows if rules.may_keep(row, step)]
        counts[counters.DROPPED_BY_WHERE] += len(kept) - len(rows)
    return list(map(rules.as_output, rows))


def _write(records: list[Record], step: StepRules, args: argparse.Namespace, name: str) -> None:
    if args.output:
        from webmine.exporters.files import write_records

        columns = [field.column for field in step.fields if field.output]
        write_records(args.output, records, [*columns, URL_COLUMN], title=name)
    else:
        show_records(records, limit=None if args.all else ROWS_SHOWN)


def _report(step: StepRules, counts: Counter[str]) -> None:
    total = counts[counters.of_step(step.id, counters.STEP_RECORDS)]
    filled = {
        field.field: counts[counters.of_step(step.id, counters.filled(field.field))]
        for field in step.fields
    }
    if total and filled and sys.stdout.isatty():
        note("")
        rows = [(f.field, f.column.type, f"{filled[f.field]:,} of {total:,}") for f in step.fields]
        print_table(("field", "type", "matched"), rows, to_stderr=True)
        note("")
    elif total and filled:
        note("matched: " + ", ".join(f"{name} {n}/{total}" for name, n in filled.items()))
    pages = counts[counters.of_step(step.id, counters.STEP_PAGES)]
    parts = [f"{plural(total, 'record')} on {plural(pages, 'page')}"]
    if counts[counters.DROPPED_REQUIRED]:
        parts.append(f"{counts[counters.DROPPED_REQUIRED]:,} dropped for a missing required field")
    if counts[counters.DROPPED_BY_WHERE]:
        parts.append(f'{counts[counters.DROPPED_BY_WHERE]:,} dropped by "where"')
    if step.next:
        parts.append(f"{plural(counts[_LINKS], 'link')} to follow (try --step {step.next[0].id})")
    if step.step.paginate:
        parts.append(f"{plural(counts[_PAGING_LINKS], 'link')} to more pages")
    note("; ".join(parts))
