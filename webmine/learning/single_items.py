"""Tell a page that is about one item from a list, and write the step that reads such pages."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from webmine.extractors.field_report import FieldReport
from webmine.learning.items.page_types import page_type_scores
from webmine.learning.items.reading import find_item
from webmine.learning.json_records.sources import is_json_answer
from webmine.learning.json_records.templates import has_json_records
from webmine.learning.kinds import COMMON_COLUMNS, KINDS, checked_kind
from webmine.learning.suggest import start_urls
from webmine.page.page import Page
from webmine.page.script_shells import needs_scripts
from webmine.rules import Rules

# A page is an item from this probability on, and from a lower one if it has no list.
LIKELY_ITEM, POSSIBLE_ITEM = 0.6, 0.25


def kind_of_item(page: Page, asked: str | None, has_list: bool) -> str | None:
    """Return the kind of the page's one item, or None if it should be read as a list.

    `has_list` says that the page may have a list, as a product's page has of related ones.
    """
    asked = checked_kind(asked)
    if is_json_answer(page) or (needs_scripts(page) and has_json_records(page)):
        return None  # `suggest` writes a step for its JSON
    scores = {kind: odds for kind, odds in page_type_scores(page).items() if kind in KINDS}
    if asked == "post" or sum(scores.values()) < (LIKELY_ITEM if has_list else POSSIBLE_ITEM):
        return None
    kind = asked or max(scores, key=scores.__getitem__)
    item = find_item(page, kind)
    # Any page has a title and an image, so an item needs a value of its own kind.
    own = (
        (value for name, value in item.values.items() if name not in COMMON_COLUMNS) if item else ()
    )
    return kind if any(value not in (None, []) for value in own) else None


def item_step(
    pages: Sequence[Page], kind: str, wanted: Sequence[str] | None
) -> tuple[dict[str, Any], FieldReport]:
    """Return a step that reads the pages with the `item` extractor, and its report."""
    step = start_urls(pages) | {"extractor": "item", "options": {"kind": kind}}
    if wanted and tuple(wanted) != KINDS[kind]:
        step["data"] = [{"field": name} for name in wanted]
    return step, item_report(step, pages)


def item_report(step: dict[str, Any], pages: Sequence[Page]) -> FieldReport:
    """Say which fields a step with the `item` extractor finds on the pages, and how surely."""
    reader, kind = Rules({"scraping": [step]}).first_steps[0], step["options"]["kind"]
    records = [record for page in pages for record in reader.read(page).records]
    reports = [item.report for page in pages if (item := find_item(page, kind))]
    report = FieldReport()
    for name in (field.field for field in reader.fields):
        if all(record[name] in (None, []) for record in records):
            report.missing.append(name)
        elif name in step["options"]:  # a selector reads it, and no model
            continue
        elif known := [each.confidence[name] for each in reports if name in each.confidence]:
            report.confidence[name] = fmean(known)
    return report
