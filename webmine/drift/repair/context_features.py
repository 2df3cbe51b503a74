"""Describe a value's position in ways that survive new class names, tags and wrapping elements.

Two things outlast most redesigns: the template's texts, and the way in which the page's texts are
nested. Describing one location takes about constant time.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterator
from itertools import islice, pairwise

from webmine.drift.repair.columns import ValueLocation
from webmine.drift.repair.layout import ancestry, names_of
from webmine.learning.labels import is_label
from webmine.learning.page_index import HEADING_TAGS
from webmine.learning.page_parts import is_outlying
from webmine.page.identifiers import is_generated

# At most BOXES enclosing elements are described, found within LEVELS levels above the value.
BOXES, LEVELS = 5, 30
# A heading is sought this many texts before a value, and names this many levels above it.
HEADING_DISTANCE, NAMED_LEVELS = 8, 4


def template_context_of(loc: ValueLocation) -> Iterator[Hashable]:
    """Yield the nearest template text on each side, alone and with its distance."""
    span, texts = loc.span, loc.span.layout.texts
    indexes = span.template_indexes
    if after := bisect_left(indexes, loc.start):
        text = texts[indexes[after - 1]]
        yield "after", text
        yield "after", text, loc.start - indexes[after - 1]
    before = bisect_left(indexes, loc.end)
    if before < len(indexes):
        text = texts[indexes[before]]
        yield "before", text
        yield "before", text, indexes[before] - loc.end


def nesting_of(loc: ValueLocation) -> Iterator[Hashable]:
    """Yield the value's position in each enclosing element that holds more text than the last."""
    span = loc.span
    inside = (e for e in islice(ancestry(loc.element), LEVELS) if e.start >= span.head.start)
    named = next((e for e in islice(ancestry(loc.element), 3) if e in span.ordinals), None)
    if named and named.text_count == loc.element.text_count:
        yield "of its name", span.ordinals[named]
        yield "first of its name", not span.ordinals[named]
    steps = [(inner, box) for inner, box in pairwise(inside) if inner.text_count < box.text_count]
    for level, (inner, box) in enumerate(steps[:BOXES]):
        position, nth_of_tag, count = span.layout.positions_in(box)[inner]
        yield level, "place", position
        yield level, "among its kind", nth_of_tag
        yield level, "from the end", count - position
        yield level, "texts", (box.text_count - 1).bit_length()
        opening = span.layout.texts[box.text_start]
        if opening in span.template_texts:
            yield "under", opening
            yield level, "under", opening


def outer_names_of(loc: ValueLocation) -> Iterator[Hashable]:
    """Yield the names of the value's ancestors within its record."""
    for element in islice(ancestry(loc.element), 1, LEVELS):
        if element.start > loc.span.head.start and element.tag != "body":
            yield from names_of(element)


def meaningful_names_of(loc: ValueLocation) -> Iterator[str]:
    """Yield the names of the two nearest elements that have any which a person chose."""
    inside = (e for e in ancestry(loc.element) if e.start >= loc.span.head.start)
    named = []
    for element in islice(inside, NAMED_LEVELS):
        names = [name.rpartition("=")[2] for name in names_of(element)]
        is_own = element is not loc.span.head or element is loc.element
        if is_own and (chosen := [name for name in names if not is_generated(name)][:4]):
            named.append(chosen)
    return (name for names in named[:2] for name in names)


def heading_before(loc: ValueLocation) -> Iterator[str]:
    """Yield the short headings just before the value, as "Ingredients" stands before a list."""
    texts = loc.span.layout.index.texts
    for text in texts[max(loc.span.start, loc.start - HEADING_DISTANCE) : loc.start]:
        is_heading = any(e.tag in HEADING_TAGS for e in islice(text.ancestors(), 3))
        if (is_heading or text.text_end == loc.start) and is_label(text.text):
            yield text.text


def setting_of(loc: ValueLocation) -> Iterator[str]:
    """Yield the sorts of element that the value stands in."""
    for level, element in enumerate(islice(ancestry(loc.element), LEVELS)):
        if element.start < loc.span.head.start:
            break
        if element.hidden or element.unseen:
            yield "hidden"
        if level <= 3 and element.tag in ("a", "h1", "li", "button"):
            yield element.tag
        if level <= 3 and element.tag in HEADING_TAGS:
            yield "heading"
    if loc.span.is_page and is_outlying(loc.span.layout.parts.around(loc.element)):
        yield "outlying"
