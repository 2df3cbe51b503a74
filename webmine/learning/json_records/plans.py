"""Put together the json step for some records: its selector, fields, key and paging."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from webmine.errors import PageError
from webmine.extractors.field_report import FieldReport
from webmine.extractors.json import JsonExtractor
from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.fields import JsonTable
from webmine.learning.json_records.lists import JsonList, selected
from webmine.learning.json_records.mixed_entries import likeness
from webmine.learning.json_records.page_values import ShownValues
from webmine.learning.json_records.paths import Each, expression, spelled
from webmine.learning.json_records.sources import JsonSource
from webmine.page.page import Page
from webmine.rules import Rules

_OTHER_KEYS = ("url", "sku", "slug", "handle", "key", "gtin", "isbn", "code", "symbol", "ref")


@dataclass
class JsonPlan:
    """A json step without its paging, and what goes with it in a config."""

    # The records as they were found on the first page.
    candidate: JsonList
    step: dict[str, Any]
    report: FieldReport
    key: str | None
    # The pages that have the records, and what the step reads from each.
    records: dict[Page, list[dict[str, Any]]]
    other_pages: list[Page] = field(default_factory=list)
    # Why some of the values may be wrong.
    doubts: list[str] = field(default_factory=list)

    @property
    def link(self) -> str | None:
        """The field that links to each record's own page."""
        links = (keys["field"] for keys in self.step["data"] if keys.get("type") == "url")
        named = (name for name in links if spelled(name) in ("url", "link", "href", "permalink"))
        return next(named, None)


def plan_for(
    candidate: JsonList,
    pages: Sequence[Page],
    wanted: Sequence[str] | None = None,
    named: Mapping[str, JsonColumn] | None = None,
    shown: ShownValues | None = None,
) -> JsonPlan:
    """Write the step for records of the first page, so that it fits the other pages' too.

    For an answer, `shown` is what the page that asked for it shows.
    """
    found, having = _merged(candidate, pages)
    by_path = {column.path: column for column in found.columns}
    columns = {name: by_path.get(column.path, column) for name, column in (named or {}).items()}
    if shown is None and found.source.is_embedded:
        shown = ShownValues(having)
    table = JsonTable(found, pages[0].link_base, shown, columns)
    data, report = table.write(wanted)
    step = _step(found.source, found.selector) | {"data": data}
    reader = Rules({"scraping": [step]}).first_steps[0]
    records = {page: reader.read(page).records for page in having}
    key = _key(table, data, list(records.values()))
    others = [page for page in pages if page not in having]
    return JsonPlan(candidate, step, report, key, records, others, table.doubts)


def _step(source: JsonSource, selector: str) -> dict[str, Any]:
    step: dict[str, Any] = {"extractor": "json"}
    step |= {"options": source.options} if source.options else {}
    return step | ({"selector": selector} if selector else {})


def _merged(found: JsonList, pages: Sequence[Page]) -> tuple[JsonList, list[Page]]:
    """Add the records of the other pages. Also return the pages that have any."""
    if len(pages) == 1:
        return found, list(pages)
    sources = {page: source_on(page, found) for page in pages[1:]}
    best: tuple[str, dict[Page, list[Any]]] = (found.selector, {})
    for selector in _selectors(found):
        entries = {page: selected(source, selector) for page, source in sources.items()}
        alike = {page: own for page, own in entries.items() if _are_alike(own, found.sample)}
        if len(alike) > len(best[1]):
            best = selector, alike
        if len(alike) == len(sources):
            break
    selector, others = best
    records = [*found.records, *(record for own in others.values() for record in own)]
    return replace(found, selector=selector, records=records), [pages[0], *others]


def source_on(page: Page, found: JsonList) -> JsonSource:
    """Return the JSON in which another page would have these records."""
    step = _step(found.source, found.selector) | {"data": [{"field": "id"}]}
    extractor = Rules({"scraping": [step]}).first_steps[0].extractor
    with suppress(PageError):
        if isinstance(extractor, JsonExtractor):
            return replace(found.source, documents=extractor.documents(page))
    return replace(found.source, documents=[])


def _selectors(found: JsonList) -> Iterator[str]:
    """Yield the selector, then those that allow for one key being another on each page."""
    yield found.selector
    if not expression(found.path).startswith(found.selector):
        return
    for place, step in enumerate(found.path):
        if isinstance(step, str):
            path = (*found.path[:place], Each.MEMBER, *found.path[place + 1 :])
            if selected(found.source, expression(path)) == found.records:
                yield expression(path)


def _are_alike(ours: Sequence[Any], theirs: Sequence[Any]) -> bool:
    if not ours or type(ours[0]) is not type(theirs[0]):
        return False
    keys = [
        {k for r in records[:50] if isinstance(r, dict) for k in r} for records in (ours, theirs)
    ]
    return not keys[1] or likeness(*keys) >= 0.4


def _key(
    table: JsonTable, data: Sequence[dict[str, Any]], pages: Sequence[list[dict[str, Any]]]
) -> str | None:
    """Return an id or a link that every record has and no two share, if there is one."""
    names = [keys["field"] for keys in data if not (keys.get("many") or "value" in keys)]
    ids = [name for name in names if table.is_id(JsonColumn((), (name,), []))]
    others = [name for name in _OTHER_KEYS if name in names]
    if table.found.header.get(0) == "date" and "date" in names:
        others.append("date")
    # A page's records are known by their links elsewhere too, while an API's ids last longer.
    first = ["url"] if table.found.source.is_embedded and "url" in names else []
    for name in [*first, *sorted(ids, key=len), *others]:
        columns = [[str(record[name]) for record in records] for records in pages]
        are_distinct = all(len(set(column)) == len(column) for column in columns)
        # Some ids only count the records of a page.
        restarts = any(_restarts(pages[0], records, name) for records in pages[1:])
        if are_distinct and not restarts and all("None" not in column for column in columns):
            return name
    return None


def _restarts(first: list[dict[str, Any]], second: list[dict[str, Any]], name: str) -> bool:
    pairs = list(zip(first, second, strict=False))
    is_small = all(re.fullmatch(r"\d{1,3}", str(ours[name])) for ours, _ in pairs)
    return is_small and bool(pairs) and all(a[name] == b[name] and a != b for a, b in pairs)
