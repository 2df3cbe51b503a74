"""Describe a column: the shapes of its values, its labels, its markup and its position.

Describing a column is linear in `DESCRIBED_CELLS`, and each part is described when first needed.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from webmine.drift.repair.columns import (
    TAIL,
    TEXT,
    Cell,
    Column,
    ValueLocation,
)
from webmine.drift.repair.context_features import (
    heading_before,
    meaningful_names_of,
    nesting_of,
    outer_names_of,
    setting_of,
    template_context_of,
)
from webmine.drift.repair.layout import (
    ancestry,
    names_of,
)
from webmine.drift.value_shapes import character_pairs, shape_of
from webmine.learning.labels import (
    MAX_LABEL_LENGTH,
    is_second_of_two_cells,
    label_key,
    leading_label,
)
from webmine.learning.page_index import Subtree
from webmine.learning.value_forms import forms_of

# How many of a column's cells are sampled for its values, and for its context.
DESCRIBED_CELLS, CONTEXT_CELLS = 24, 8
# A label, name or tag belongs to a column when this share of its cells have it.
COMMON = 0.59
NEARBY_TEXTS = 3

T = TypeVar("T")


def value_of(cell: Cell) -> str:
    return cell[0].text if len(cell) == 1 else " | ".join(loc.text for loc in cell)


class ValueStatistics(NamedTuple):
    """The distribution of a column's values. Each dict maps a shape or a word to its share."""

    kinds: dict[str, float]
    patterns: dict[str, float]
    details: dict[str, float]
    words: dict[str, float]
    # The mean log2 of the number of texts in a value.
    pieces: float
    # The mean log2 of the number of values in a cell.
    entries: float
    # The mean position in the record, from 0 to 1.
    position: float
    # The share of the values that are all of an element's text.
    whole: float


class ColumnFeatures:
    """The features of one column. Most are computed when they are first needed."""

    def __init__(self, column: Column) -> None:
        self.column = column
        cells = [cell for cell in column if cell]
        self.values = [value_of(cell) if cell else None for cell in column]
        self.fill = len(cells) / len(column)
        self.distinct = {value for value in self.values if value}
        self.variety = (len(self.distinct) - 1) / (len(cells) - 1) if len(cells) > 1 else None
        self._cells = _thinned(cells, DESCRIBED_CELLS)
        self.locations = _thinned([loc for cell in self._cells for loc in cell], DESCRIBED_CELLS)
        self._firsts = [cell[0] for cell in self._cells]
        self.size = _mean([math.log2(len(loc.text) + 1) for loc in self.locations])
        self.is_template = bool(cells) and self.distinct <= cells[0][0].span.template_texts
        self.is_located = all(loc.start >= 0 for loc in self.locations)

    @property
    def example(self) -> str:
        return self.locations[0].text[:60]

    @cached_property
    def known_values(self) -> dict[int, str]:
        """The value in each known record, by the record's id."""
        numbered = ((cell[0].span.known_id, cell) for cell in self.column if cell)
        return {number: value_of(cell) for number, cell in numbered if number is not None}

    @cached_property
    def stats(self) -> ValueStatistics:
        shapes = [shape_of(loc.text) for loc in self.locations]
        return ValueStatistics(
            _shares([shape.kind for shape in shapes]),
            _shares([shape.pattern for shape in shapes]),
            _shares([shape.detail for shape in shapes]),
            _shares([word for shape in shapes for word in shape.words]),
            _mean([math.log2(max(1, loc.text_count)) for loc in self.locations]),
            _mean([math.log2(len(cell)) for cell in self._cells]),
            _mean([_position(loc) for loc in self._firsts]),
            _mean([cell[0].read_by == TEXT for cell in self.column if cell]),
        )

    @cached_property
    def forms(self) -> dict[str, float]:
        """The share of the values that look like a date, a price, a name and so on."""
        sample = _thinned(self.locations, CONTEXT_CELLS)
        language = sample[0].span.layout.page.language if sample else None
        found = [forms_of(loc.text, language) or {"plain"} for loc in sample]
        return _shares([form for forms in found for form in forms])

    @cached_property
    def characters(self) -> dict[str, float]:
        """The shares of neighbouring runs of characters, which tell codes and addresses apart."""
        sample = _thinned(self.locations, CONTEXT_CELLS)
        return _shares([pair for loc in sample for pair in character_pairs(loc.text)])

    @cached_property
    def spread(self) -> float:
        """How much the values' lengths differ."""
        return _mean([abs(math.log2(len(loc.text) + 1) - self.size) for loc in self.locations])

    @cached_property
    def setting(self) -> dict[Hashable, float]:
        """The share of the values that stand in a heading, a link, a menu and so on."""
        return self._shares_of(setting_of)

    @cached_property
    def lookalikes(self) -> float:
        """The mean log2 of the number of a record's elements that are like a value's, per value."""
        counts = ((c[0].span.kind_counts[c[0].element.kind], len(c)) for c in self._cells)
        return _mean([math.log2(max(1, count / entries)) for count, entries in counts])

    @cached_property
    def headings(self) -> set[str]:
        return self._common(heading_before)

    @cached_property
    def name_words(self) -> set[str]:
        """The meaningful names of the value's element and of the nearest around it."""
        return self._common(meaningful_names_of)

    @cached_property
    def template_context(self) -> dict[Hashable, float]:
        return self._shares_of(template_context_of)

    @cached_property
    def nesting(self) -> dict[Hashable, float]:
        return self._shares_of(nesting_of)

    @cached_property
    def outer_names(self) -> dict[Hashable, float]:
        return self._shares_of(outer_names_of)

    @cached_property
    def labels(self) -> set[str]:
        return self._common(_labels)

    @cached_property
    def explicit_labels(self) -> set[str]:
        return self._common(explicit_labels)

    @cached_property
    def nearby(self) -> set[str]:
        return self._common(_nearby)

    @cached_property
    def names(self) -> set[str]:
        return self._common(lambda loc: (m for e in enclosing_elements(loc) for m in names_of(e)))

    @cached_property
    def tags(self) -> set[str]:
        def tags(loc: ValueLocation) -> Iterable[str]:
            yield loc.read_by
            for element in enclosing_elements(loc):
                if element.tag not in ("div", "span", "td"):
                    yield "h" if re.fullmatch(r"h\d", element.tag) else element.tag

        return self._common(tags)

    @cached_property
    def link(self) -> set[str]:
        """The form of the link that the value stands in; for a link, the form of its text."""

        def link(loc: ValueLocation) -> Iterable[str]:
            layout = loc.span.layout
            for element in islice(ancestry(loc.element), 3):
                if href := element.attributes.get("href"):
                    if loc.read_by == "href":
                        text = layout.text_of(element)
                        return (shape_of(text).kind, text[:MAX_LABEL_LENGTH].lower() or "no text")
                    return ("link", shape_of(layout.page.absolute(href) or "").pattern)
            return ("none",)

        return self._common(link)

    def has_label_of(self, other: ColumnFeatures) -> bool:
        return any(not other.labels.isdisjoint(_labels(loc)) for loc in self.locations[:1])

    def has_name_of(self, other: ColumnFeatures) -> bool:
        return any(not other.names.isdisjoint(names_of(loc.element)) for loc in self.locations[:1])

    def _common(self, features_of: Callable[[ValueLocation], Iterable[str]]) -> set[str]:
        return {found for found, share in self._shares_of(features_of).items() if share >= COMMON}

    def _shares_of(self, features_of: Callable[[ValueLocation], Iterable[T]]) -> dict[T, float]:
        """Return the share of the sampled locations that have each feature."""
        sample = _thinned([loc for loc in self._firsts if loc.start >= 0], CONTEXT_CELLS)
        return _shares([found for loc in sample for found in set(features_of(loc))], len(sample))


def enclosing_elements(loc: ValueLocation) -> list[Subtree]:
    """Return the value's element and the ancestors that add no text, from the inside out."""
    found = [loc.element]
    for element in islice(ancestry(loc.element), 1, 8):
        is_same = element.text_count == loc.element.text_count
        if not is_same or element.start < loc.span.head.start:
            break
        found.append(element)
    return found


def explicit_labels(loc: ValueLocation) -> Iterator[str]:
    """Yield what names the value: a text with a colon, a term, a heading, its column's header."""
    layout, found = loc.span.layout, []
    if loc.element.unseen:
        return iter(())
    if loc.text_count > 0 and (inside := leading_label(layout.texts[loc.start])):
        found.append(inside[0])
    around = enclosing_elements(loc)
    cell = next((e for e in islice(ancestry(loc.element), 5) if e.tag == "td"), loc.element)
    for text, source in layout.introductions_of(loc.tree, loc.span.head):
        if source == "header":
            is_own = cell.text_count <= loc.text_count + 1
        elif source == "caption":
            is_own = is_second_of_two_cells(around[-1].node)
        elif source == "heading":
            is_own = around[-1].siblings[around[-1].place - 1].text.startswith(text)
        else:
            is_own = loc.read_by != TAIL
        if is_own:
            found.append(text)
    return filter(None, map(label_key, found))


def _labels(loc: ValueLocation) -> list[str]:
    """The explicit labels, and any short text that stands before the value."""
    before = _text_before(loc) if not loc.element.unseen and loc.read_by != TAIL else []
    return [*explicit_labels(loc), *map(label_key, before)]


def _text_before(loc: ValueLocation) -> list[str]:
    return [text for text in loc.preceding if label_key(text)][-1:]


def _nearby(loc: ValueLocation) -> Iterable[str]:
    span, texts = loc.span, loc.span.layout.texts
    before = texts[max(span.start, loc.start - NEARBY_TEXTS) : loc.start]
    after = texts[loc.end : min(span.end, loc.end + NEARBY_TEXTS)]
    return [f"<{text}" for text in before] + [f">{text}" for text in after + after[:1]]


def _position(loc: ValueLocation) -> float:
    span = loc.span
    return max(0, loc.start - span.start) / max(1, span.end - span.start)


def _thinned(items: list[T], count: int) -> list[T]:
    return items[:: math.ceil(len(items) / count) or 1]


def _mean(numbers: Sequence[float]) -> float:
    return sum(numbers) / len(numbers) if numbers else 0.0


def _shares(found: list[T], total: int = 0) -> dict[T, float]:
    shares: dict[T, float] = {}
    each = 1 / (total or len(found) or 1)
    for name in found:
        shares[name] = shares.get(name, 0.0) + each
    return shares
