"""Tell what a column means, by the models that `suggest` and `read_item` name values with.

A redesign keeps the meaning of a value when it keeps none of its markup. Two things say what that
is: the probability of each standard column, and the keys under which the page's metadata states the
same value. The models run only when a meaning is asked for, on a few pages or a few records.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from webmine.drift.repair.column_features import ColumnFeatures
from webmine.drift.repair.columns import Cell
from webmine.drift.repair.layout import RecordSpan, TextLayout
from webmine.learning.items.comparing import plain_words
from webmine.learning.items.evidence import Evidence
from webmine.learning.items.page_types import type_scores
from webmine.learning.items.type_features import KIND_OF_TYPE
from webmine.learning.lists import DataList
from webmine.page.selector_terms import sample_evenly

# The models read this many whole pages, or this many records of a list.
READ_PAGES, READ_RECORDS = 2, 16
# A value is told from others by this many of its first characters.
KEY_LENGTH = 300
MAX_STATED_VALUES, MAX_STATED_DEPTH = 2_000, 5
# These keys say nothing without the key above them.
_GENERAL_KEYS = frozenset({"name", "text", "value", "url", "itemListElement"})

Scores = dict[str, float]
# The key that says what a value is, and the general one below it, if any.
StatedKey = tuple[str, str]


class ValueMeaning(NamedTuple):
    """The probability of each standard column, and the values' share under each stated key."""

    standard: Scores
    stated: Scores


def text_key(text: str) -> str:
    """Return what equal texts have in common, whatever their case, spaces and punctuation."""
    return "".join(plain_words(text[: 2 * KEY_LENGTH]))[:KEY_LENGTH]


class ItemMeanings:
    """What the item models make of one page, read as an item of one kind."""

    def __init__(self, layout: TextLayout, kind: str | None) -> None:
        evidence = Evidence(layout.page, layout.shown_index)
        kinds = (KIND_OF_TYPE[name] for name in type_scores(evidence) if name in KIND_OF_TYPE)
        self.kind = kind or next(kinds)
        self._by_text: defaultdict[str, Scores] = defaultdict(dict)
        for name, mentions in evidence.mentions(self.kind).items():
            for mention in mentions:
                scores = self._by_text[text_key(mention.piece.words)]
                scores[name] = max(mention.probability, scores.get(name, 0))
        # For each passage, the score of each text, by its index in the layout.
        self._passages: dict[str, dict[int, float]] = {}
        places = {text.node.mem_id: place for place, text in enumerate(layout.index.texts)}
        for name, line_scores in evidence.line_scores(self.kind).items():
            scored = self._passages[name] = {}
            for line, score in line_scores.items():
                parts = evidence.lines[line].parts
                for text in layout.shown_index.texts[parts[0].text_start : parts[-1].text_end]:
                    if text.node.mem_id in places:
                        scored[places[text.node.mem_id]] = score
        self._texts = layout.texts
        self._totals = {name: self._weight(name, scored) for name, scored in self._passages.items()}
        self._keys: defaultdict[str, set[StatedKey]] = defaultdict(set)
        for key, value in islice(_stated(evidence), MAX_STATED_VALUES):
            self._keys[text_key(value)].add(key)
        self._counts = Counter(key for keys in self._keys.values() for key in keys)

    def of(self, cell: Cell) -> ValueMeaning:
        keys = [text_key(loc.text) for loc in cell]
        standard = dict(self._by_text.get(keys[0], {})) if len(cell) == 1 else {}
        places = {place for loc in cell for place in range(loc.start, loc.end)}
        length = sum(len(self._texts[place]) for place in places)
        for name, total in self._totals.items():
            # The F1 of the cell's texts against those of the passage.
            if held := self._weight(name, places & self._passages[name].keys()):
                standard[name] = 2 * held / (length + total)
        return ValueMeaning(standard, self._stated_shares(keys))

    def _stated_shares(self, texts: Sequence[str]) -> Scores:
        """A list of values that lacks some of those stated is only a part of the field."""
        shares: Scores = {}
        found = Counter(key for text in texts if text for key in self._keys.get(text, ()))
        for key, count in found.items():
            total = max(len(texts), self._counts[key]) if len(texts) > 1 else 1
            shares[key[0]] = max(count / total, shares.get(key[0], 0))
        return shares

    def _weight(self, name: str, places: set[int] | dict[int, float]) -> float:
        return sum(self._passages[name][place] * len(self._texts[place]) for place in places)


def _stated(evidence: Evidence) -> Iterator[tuple[StatedKey, str]]:
    """Yield the key and the text of each value in the page's metadata."""
    for node in evidence.page.root.css("meta[content]"):
        name = node.attributes.get("property") or node.attributes.get("name") or ""
        yield (name.rpartition(":")[2].lower(), ""), node.attributes.get("content") or ""
    for entities in evidence.metadata.entities.values():
        yield from _leaves(entities, ("", ""), 0)


def _leaves(value: Any, key: StatedKey, depth: int) -> Iterator[tuple[StatedKey, str]]:
    if isinstance(value, str | int | float):
        yield key, str(value)
    elif isinstance(value, list):
        for entry in value:
            yield from _leaves(entry, key, depth)
    elif isinstance(value, dict) and depth < MAX_STATED_DEPTH:
        for name, inner in value.items():
            if not name.startswith("@"):
                is_general = name in _GENERAL_KEYS and key[0]
                below = (key[0], name) if is_general else (name.lower(), "")
                yield from _leaves(inner, below, depth + 1)


class ColumnMeanings:
    """The meanings of the columns of one set of records. `old` gives new pages their kind."""

    def __init__(self, spans: Sequence[RecordSpan], old: "ColumnMeanings | None" = None) -> None:
        self._spans, self._old = spans, old
        self._known: dict[ColumnFeatures, ValueMeaning] = {}

    def of(self, column: ColumnFeatures) -> ValueMeaning:
        if column not in self._known:
            if self._spans[0].is_page:
                cells = ((item, column.column[row]) for row, item in self._items.items())
                found = [item.of(cell) for item, cell in cells if cell]
            else:
                found = [
                    ValueMeaning(by_text.get(_list_key(cell[0].text), {}), {})
                    for row, by_text in self._of_records.items()
                    if len(cell := column.column[row]) == 1
                ]
            standard, stated = [m.standard for m in found], [m.stated for m in found]
            self._known[column] = ValueMeaning(_mean(standard), _mean(stated))
        return self._known[column]

    @cached_property
    def _items(self) -> dict[int, ItemMeanings]:
        kind = next((item.kind for item in self._old._items.values()), None) if self._old else None
        rows = [row for row, span in enumerate(self._spans) if span.is_page][:READ_PAGES]
        return {row: ItemMeanings(self._spans[row].layout, kind) for row in rows}

    @cached_property
    def _of_records(self) -> dict[int, dict[str, Scores]]:
        """For some records, by their rows, the scores of each value that the list learner sees."""
        layout = self._spans[0].layout
        records = {
            row: record
            for row, span in enumerate(self._spans)
            if span.layout is layout and (record := span.as_shown())
        }
        rows = sample_evenly(list(records), READ_RECORDS)
        if len(rows) < 2:
            return {}
        found = DataList([(layout.page, [records[row] for row in rows])])
        by_row: dict[int, dict[str, Scores]] = {row: {} for row in rows}
        for name, columns in found.chooser.probabilities.items():
            for column, probability in columns.items():
                for row, text in zip(rows, column.shown, strict=True):
                    if text and column.attr in ("href", "src"):
                        text = layout.page.absolute(text) or ""
                    scores = by_row[row].setdefault(_list_key(text), {})
                    scores[name] = max(probability, scores.get(name, 0))
        return by_row


def _list_key(text: str) -> str:
    return text.replace(" ", "")


def _mean(rows: Sequence[Scores]) -> Scores:
    total: Scores = {}
    for row in rows:
        for name, score in row.items():
            total[name] = total.get(name, 0) + score / len(rows)
    return total
