"""Run a field's rule on records, and find where on the page each value came from."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

from webmine.config.fields import Field
from webmine.config.validation import as_list
from webmine.drift.repair.column_cache import ColumnCache
from webmine.drift.repair.columns import (
    TEXT,
    Cell,
    Column,
    ValueLocation,
    attribute_location,
    family_of,
    locations_at,
    text_location,
)
from webmine.drift.repair.layout import (
    RecordSpan,
    is_long,
)
from webmine.drift.value_shapes import shape_of
from webmine.extractors.cleaning import Cleaning, FieldCleaner
from webmine.extractors.css import FieldReader
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import Node

# Values from an extractor that reports no elements count as located when this share is found.
MIN_LOCATED = 0.6


class _Tracer(FieldReader):
    """Gives each value with the node that it was read from."""

    def _value(self, page: Page, match: Node | str) -> Any:
        value = super()._value(page, match)
        return (match, value) if value else None


def without_spaces(text: str) -> str:
    """Markup decides where spaces fall, so they are left out when texts are compared."""
    return text.replace(" ", "")


def full_text(loc: ValueLocation) -> str:
    """Return a value's whole text, which a layout may have cut short."""
    is_cut = loc.read_by == TEXT and loc.start >= 0 and is_long(loc.element)
    return visible_text(loc.element.node) if is_cut else loc.text


def family_of_field(field: Field, column: Column = ()) -> str:
    for cell in column:
        if cell and cell[0].start >= 0:
            return family_of(cell[0].read_by)
    if field.type == "url":
        return "href"
    attribute = (field.attr or "text").lower()
    return TEXT if attribute == "text" else family_of(attribute)


def read_column(field: Field, spans: Sequence[RecordSpan]) -> Column:
    """Return what a field of a css step reads from each record."""
    if field.is_constant:
        return tuple(() for _ in spans)
    if field.extractor:
        reader = FieldReader(field, ())
        found = (as_list(reader.read(span.layout.page, span.head.node)) for span in spans)
        return tuple(
            tuple(_detached(span, str(value)) for value in values if value is not None)
            for span, values in zip(spans, found, strict=True)
        )
    tracer, cells = _Tracer(field, ()), []
    for span in spans:
        read = tracer.read(span.layout.page, span.head.node)
        pairs = filter(None, read if field.many else [read])
        cells.append(tuple(filter(None, (_location_of(field, span, *pair) for pair in pairs))))
    return tuple(cells)


def _location_of(
    field: Field, span: RecordSpan, match: Node | str, value: Any
) -> ValueLocation | None:
    element = None if isinstance(match, str) else span.layout.by_node.get(match.mem_id)
    attribute = (field.attr or "text").lower()
    if element is not None:
        if field.data or field.type == "html":
            found = text_location(span, element)
            return found._replace(element=element) if found else None
        if field.type == "url" and attribute == "text" and element.tag in ("a", "link", "img"):
            attribute = "src" if element.tag == "img" else "href"
        if attribute != "text" and (found := attribute_location(span, element, attribute)):
            return found
        if attribute == "text" and not field.without:
            return text_location(span, element)
    if not isinstance(value, str):
        return None
    inside = span.layout.elements_between(element.start, element.end) if element else span.elements
    families = [family_of(attribute)] if attribute != "text" else [TEXT, "href"]
    for family, inner in product(families, inside):
        for _, loc in locations_at(span, inner, family):
            if without_spaces(loc.text) == without_spaces(value):
                return loc
    return _detached(span, value)


def _detached(span: RecordSpan, value: str) -> ValueLocation:
    """Wrap a value that no single element holds. It has a shape, but no context."""
    read_by = "href" if shape_of(value).kind == "a link" else TEXT
    return ValueLocation(span, span.head, read_by, value, -1, -1)


def locate_values(field: Field, column_cache: ColumnCache, values: Sequence[Any]) -> Column:
    """Return the column that holds these values, which an extractor other than css has read."""
    spans = column_cache.spans
    wanted = list(map(_strings, values))
    given = [texts for texts in wanted if texts]
    if not given:
        return tuple(() for _ in spans)
    is_link = shape_of(given[0][0]).kind == "a link"
    cleaner = FieldCleaner(field.model_copy(update={"many": False, "default": None, "data": []}))
    clean = cache(lambda text: cleaner.clean(text, Cleaning(typed=False)))
    is_edited = not is_link and bool(field.regex or field.remove or field.replace)
    unspaced = [list(map(without_spaces, texts)) for texts in wanted]

    def has(cell: Cell, row: int) -> bool:
        if not 0 < len(cell) == len(wanted[row]):
            return False
        if [without_spaces(loc.text) for loc in cell] == unspaced[row]:
            return True
        return is_edited and [clean(loc.text) for loc in cell] == wanted[row]

    rows = range(len(spans))
    for family in ("href", TEXT) if is_link else (TEXT, "title", "alt", "content", "datetime"):
        hits = [(sum(map(has, c, rows)), c) for c in column_cache.columns(family, field.many)]
        ranked = [c for count, c in sorted(hits, key=lambda pair: -pair[0]) if count]
        # A value that the best column lacks is taken from the next best that has it.
        found = tuple(next((c[row] for c in ranked if has(c[row], row)), ()) for row in rows)
        if sum(map(bool, found)) >= MIN_LOCATED * len(given):
            return found
    return tuple(
        tuple(_detached(span, text) for text in texts)
        for span, texts in zip(spans, wanted, strict=True)
    )


def _strings(value: Any) -> list[str]:
    return [entry for entry in as_list(value) if isinstance(entry, str) and entry]


def attribute_of(column: Column) -> str | None:
    read_by = next((cell[0].read_by for cell in column if cell), TEXT)
    return None if read_by.startswith("#") else read_by
