"""The baseline of a repair: what a step read from the healthy pages, and from which elements."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from webmine.config.fields import Field
from webmine.drift.repair.column_cache import ColumnCache
from webmine.drift.repair.column_features import ColumnFeatures
from webmine.drift.repair.columns import Column
from webmine.drift.repair.known_records import KnownRecords
from webmine.drift.repair.layout import (
    RecordSpan,
    TextLayout,
    spans_of,
)
from webmine.drift.repair.reading import locate_values, read_column
from webmine.drift.repair.records import lookalike_groups, spans_for
from webmine.extractors.step_rules import StepRules
from webmine.learning.lists.regions import find_regions
from webmine.learning.page_index import Subtree
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.selector_terms import sample_evenly
from webmine.traversal.step_pages import read_safely
from webmine.values.columns import Record

# At most this many old records are compared with as many new ones.
MAX_RECORDS = 80
# Reads a record's own href, which `next` follows when no field names a link.
OWN_LINK = Field(field="link", attr="href")


def selected(layout: TextLayout, selector: str | None) -> list[Subtree]:
    root = layout.page.root
    return layout.elements_of(compile_css(selector).select(root) if selector else [root])


class Baseline:
    """The records and fields of a step on its healthy pages.

    `old_step` is the step as it was in the healthy run. It is used if `step` reads nothing there.
    """

    def __init__(
        self, step: StepRules, old_step: StepRules, pages: Sequence[Page], stored: Iterable[Record]
    ) -> None:
        self.step = step
        fits = old_step is step or any(step.matched(read_safely(step, page)) for page in pages)
        self._old_step = step if fits else old_step
        self._old_is_css = self._old_step.step.extractor.lower() == "css"
        self.is_css = step.step.extractor.lower() == "css"
        self._current_records: dict[TextLayout, Record] = {}
        self.layouts = [TextLayout(page) for page in pages]
        rows = [row for layout in self.layouts for row in self._rows(layout)]
        self.all_spans = [span for span, _, _ in rows]
        rows = sample_evenly(rows, MAX_RECORDS)
        self.spans = [span for span, _, _ in rows]
        self.column_cache = ColumnCache(self.spans)
        self.records = [record for _, record, _ in rows]
        self.is_list = not all(span.is_page for span in self.spans)
        names = dict.fromkeys(name for record in self.records for name in record)
        self.all_fields: list[Field] = list(step.fields) or [Field(field=name) for name in names]
        # Of a constant or a template there is nothing in a record to find or to repair.
        self.fields = [field for field in self.all_fields if field.reads_record]
        self.features: dict[str, ColumnFeatures] = {}
        if rows:
            for field in self.fields:
                values = [untyped.get(field.field) for _, _, untyped in rows]
                self.features[field.field] = ColumnFeatures(self._column(field, values))
        texts = [self._texts_of(row) for row in range(len(rows))]
        stored_records = [{n: v for n, v in r.items() if n in names or n == "_url"} for r in stored]
        self.known = KnownRecords(self.spans, self.records, texts, stored_records)

    def current_column(self, field: Field, column_cache: ColumnCache) -> Column | None:
        """Return what the step reads from these new records, or None if that cannot be known."""
        spans = column_cache.spans
        if self.is_css:
            return read_column(field, spans)
        if not all(span.is_page for span in spans):
            return None
        for span in spans:
            if span.layout not in self._current_records:
                records = read_safely(self.step, span.layout.page, False).records
                self._current_records[span.layout] = records[0] if records else {}
        values = [self._current_records[span.layout].get(field.field) for span in spans]
        return locate_values(field, column_cache, values)

    def _texts_of(self, row: int) -> Iterator[str]:
        for features in self.features.values():
            yield from (loc.text for loc in features.column[row])
        if self.is_list:  # more texts and links tell a record from one that only mentions it
            yield from self.spans[row].texts[:50] + self.spans[row].links[:20]

    def _column(self, field: Field, values: list[Any]) -> Column:
        field = next((old for old in self._old_step.fields if old.field == field.field), field)
        if not self._old_is_css:
            return locate_values(field, self.column_cache, values)
        # A value that cleaning turned into null was not the field, so its cell stays empty.
        cells = zip(read_column(field, self.spans), values, strict=True)
        return tuple(cell if value not in (None, []) else () for cell, value in cells)

    def _rows(self, layout: TextLayout) -> list[tuple[RecordSpan, Record, Record]]:
        """Return each record of a page: its span, its typed values and its untyped ones."""
        typed = read_safely(self._old_step, layout.page)
        untyped = read_safely(self._old_step, layout.page, typed=False)
        for constant in (field for field in self._old_step.fields if not field.reads_record):
            for record in (*typed.records, *untyped.records):
                record.pop(constant.field, None)
        if self._old_is_css:
            heads = selected(layout, self._old_step.step.selector)
            with_siblings = any(map(_reads_siblings, self._old_step.fields))
            spans: list[RecordSpan | None] = [*spans_of(layout, heads, with_siblings)]
        else:
            spans = _spans_holding(layout, untyped.records)
        rows = zip(spans, typed.records, untyped.records, typed.links, strict=False)
        return [
            (span, record, texts)
            for span, record, texts, links in rows
            if span and (links or any(value not in (None, []) for value in texts.values()))
        ]


def _reads_siblings(field: Field) -> bool:
    by_css = any(css.lstrip().startswith(("+", "~")) for css in field.find)
    return by_css or "following-sibling" in (field.xpath or "")


def _spans_holding(layout: TextLayout, records: Sequence[Record]) -> list[RecordSpan | None]:
    """Return the span that holds each record, for an extractor that does not report elements."""
    if len(records) < 2:
        return [layout.whole_page() for _ in records]
    wanted = [{v for v in record.values() if isinstance(v, str)} for record in records]

    def align(spans: list[RecordSpan]) -> tuple[int, list[RecordSpan | None]]:
        """Pair records with spans in page order, skipping a few spans that hold no record."""
        total, index, found = 0, 0, []
        for values in wanted[:MAX_RECORDS]:
            ahead = spans[index : index + 1 + max(0, len(spans) - len(records))][:5]
            counts = [len(values & span.contents) for span in ahead]
            if most := max(counts, default=0):
                index += counts.index(most)
            found.append(spans[index] if most else None)
            total, index = total + most, index + 1
        return total, found

    mined = (list(spans_for(layout, region)) for region in find_regions(layout.shown_index))
    groups = chain(mined, lookalike_groups(layout))
    sized = (g for g in groups if 0.8 * len(records) <= len(g) <= 2 * len(records))
    return max(map(align, sized), key=lambda pair: pair[0], default=(0, []))[1]
