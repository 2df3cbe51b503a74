"""Find and describe the candidate columns of a set of records, lazily and only once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from webmine.drift.repair.column_features import ColumnFeatures
from webmine.drift.repair.columns import Column, Keyed, columns_of, keyed_elements
from webmine.drift.repair.layout import RecordSpan, names_of
from webmine.drift.repair.meanings import ColumnMeanings

# Two columns are not compared if the log2 of their value lengths differs by more than this.
MAX_SIZE_GAP = 3.0
# A candidate must be filled at least this share as often as the old column.
MIN_FILL = 0.25
# A text that this share of the records have belongs to their template.
TEMPLATE_SHARE = 0.8


class ColumnCache:
    """The columns of a set of records. For new records, `old_cache` is that of the old ones."""

    def __init__(self, spans: Sequence[RecordSpan], old_cache: ColumnCache | None = None) -> None:
        self.spans = spans
        self.template_texts: frozenset[str]
        self.template_texts = old_cache.template_texts if old_cache else _shared_texts(spans)
        for span in spans:
            span.template_texts = self.template_texts
        old_meanings = old_cache.meanings if old_cache else None
        self.meanings: ColumnMeanings = ColumnMeanings(spans, old_meanings)
        self._keyed: dict[bool, Keyed] = {}
        self._columns: dict[tuple[str, bool], list[Column]] = {}
        self._features: dict[tuple[str, bool], list[ColumnFeatures]] = {}

    @cached_property
    def names(self) -> set[str]:
        """The classes and ids that the first records use."""
        return {name for span in self.spans[:8] for e in span.elements for name in names_of(e)}

    def columns(self, family: str, many: bool) -> list[Column]:
        if many not in self._keyed:
            self._keyed[many] = keyed_elements(self.spans, many)
        if (family, many) not in self._columns:
            self._columns[family, many] = columns_of(self.spans, self._keyed[many], family, many)
        return self._columns[family, many]

    def candidates_for(
        self, other: ColumnFeatures, family: str, many: bool
    ) -> list[ColumnFeatures]:
        """Return the columns that could be `other`, leaving out template text if it varies."""
        if (family, many) not in self._features:
            self._features[family, many] = list(map(ColumnFeatures, self.columns(family, many)))
        varies = (other.variety or 0) > 0.5
        least = MIN_FILL * other.fill
        return [
            features
            for features in self._features[family, many]
            if features.fill >= least and abs(features.size - other.size) <= MAX_SIZE_GAP
            if not (varies and features.is_template)
        ]


def _shared_texts(spans: Sequence[RecordSpan]) -> frozenset[str]:
    counts = Counter(text for span in spans for text in set(span.texts))
    least = max(2, TEMPLATE_SHARE * len(spans))
    return frozenset(text for text, count in counts.items() if count >= least)
