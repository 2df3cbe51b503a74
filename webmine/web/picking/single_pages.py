"""Tell a page that is one record from a list, and propose fields that can be picked for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from webmine.errors import UnreadableValueError
from webmine.extractors.field_report import FieldReport
from webmine.learning.items.page_types import page_type
from webmine.learning.items.reading import find_item
from webmine.learning.selectors.writing import FieldWriter, WantedField, WantedValue
from webmine.learning.single_items import kind_of_item
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import Node
from webmine.rules import Rules
from webmine.values.columns import ValueType
from webmine.values.conventions import Conventions
from webmine.values.conversion import convert
from webmine.web.picking.page_cache import CachedPage

# A linked page is a list if that has this share of its text, and the page is no item.
LIST_SHARE = 0.6
MAX_VALUE_LENGTH = 2_000

_TYPES: dict[str, ValueType] = {
    **dict.fromkeys(("title", "author", "brand", "sku", "company", "location"), "text"),
    **dict.fromkeys(("address", "phone", "salary", "description"), "text"),
    **dict.fromkeys(("price", "old_price"), "price"),
    "availability": "availability",
    "date": "date",
}


def are_lists(pages: Sequence[CachedPage]) -> bool:
    """Tell whether most of several pages of one kind are lists."""
    lists = [opened for opened in pages if _is_list_page(opened)]
    # A table of one item's properties has the same labels on each page.
    labels = Counter(filter(None, map(_labels, lists)))
    of_items = sum(count for count in labels.values() if count > 1)
    return 2 * (len(lists) - of_items) > len(pages)


def _labels(opened: CachedPage) -> tuple[str, ...]:
    """Return the first words of the list's first entries, if they are words and all differ."""
    starts = [record.text.partition(" ")[0].rstrip(":") for record in opened.lists[0].records[:3]]
    return tuple(starts) if len(set(filter(str.isalpha, starts))) == len(starts) else ()


def _is_list_page(opened: CachedPage) -> bool:
    if not opened.lists or kind_of_item(opened.page, None, has_list=True):
        return False
    listed = sum(len(record.text) for record in opened.lists[0].records)
    is_mostly_list = listed >= LIST_SHARE * len(visible_text(opened.page.root))
    return page_type(opened.page) in (("list", "forum", "other") if is_mostly_list else ("list",))


def page_step(page: Page, wanted: Sequence[str] | None) -> tuple[dict[str, Any], FieldReport]:
    """Write selectors for the standard values that the page shows. Its heading is the least."""
    item, report = find_item(page), FieldReport()
    values = item.values if item else {}
    writer, fields = FieldWriter([page.root], [page]), []
    for name, kind in _TYPES.items():
        if values.get(name) is None or (wanted and name not in wanted):
            continue
        for node in _showing(page, values[name], kind):
            written = writer.write(WantedField([[WantedValue(node)]]))
            typed = {} if kind == "text" else {"type": kind}
            field = {"field": name, **(written.keys if written else {}), **typed}
            (record,) = Rules({"scraping": [{"data": [field]}]}).extract(page)
            if written and record[name] == values[name]:
                fields.append(field)
                report.confidence |= {name: item.report.confidence.get(name, 0)} if item else {}
                break
    report.missing = [name for name in wanted or () if name not in {f["field"] for f in fields}]
    return {"data": fields or [{"field": "title", "find": ["h1", "title"]}]}, report


def _showing(page: Page, value: Any, kind: ValueType) -> Iterator[Node]:
    """Yield the first few elements that show the value, those from the main heading on first."""
    nodes = page.root.css("body *")
    heading = next((place for place, node in enumerate(nodes) if node.tag == "h1"), 0)
    conventions, found = Conventions(language=page.language), 0
    for node in nodes[heading:] + nodes[:heading]:
        if not node.text(deep=False).strip() or len(text := visible_text(node)) > MAX_VALUE_LENGTH:
            continue
        with suppress(UnreadableValueError):
            if text == value or (
                kind != "text" and len(text) < 40 and convert(text, kind, conventions) == value
            ):
                yield node
                if (found := found + 1) == 3:
                    return
