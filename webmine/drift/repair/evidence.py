"""The evidence that an old column and a new one are the same field.

Lerman, Minton and Knoblock, "Wrapper maintenance: a machine learning approach" (JAIR 2003), find a
field again by the patterns of its values. This adds the values' meaning, the records that are still
there, labels, markup and position. Each kind of evidence is a feature of the model `repair_field`.
Their weighted sum shortlists the columns, and tells the model how one stands among its rivals.
"""

import math
from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from rapidfuzz.fuzz import ratio

from webmine.config.fields import Field
from webmine.drift.repair.column_cache import ColumnCache
from webmine.drift.repair.column_features import ColumnFeatures
from webmine.drift.repair.columns import Cell
from webmine.drift.repair.known_records import KnownRecords
from webmine.drift.repair.meanings import text_key
from webmine.extractors.cleaning import Cleaning, FieldCleaner
from webmine.learning.name_matching import form_fit, name_fit
from webmine.learning.vocabulary import concepts_named, words_in
from webmine.values.conventions import Conventions

T = TypeVar("T")
Row = dict[str, float]

# The evidence that is void if the redesign has put the fields in another order.
POSITION_WEIGHTS = {"template": 2.0, "nesting": 3.0, "nearby": 1.5, "text before": 1.5}
WEIGHTS = POSITION_WEIGHTS | {
    # The values
    "kind": 1.0,
    "pattern": 1.5,
    "detail": 1.0,
    "words": 1.5,
    "forms": 1.0,
    "characters": 1.5,
    "size gap": -1.0,
    "fill gap": -2.0,
    "variety gap": -3.0,
    "pieces gap": -0.5,
    "entries gap": -0.6,
    "position gap": -1.0,
    "trimmed": -0.7,
    "unreadable": -6.0,
    "shared": 1.5,
    "kept": 6.0,
    "changed text": -3.0,
    "changed number": -1.0,
    "alike": 1.5,
    # Their meaning
    "same meaning": 3.5,
    "named meaning": 1.5,
    "other meaning": -1.5,
    "stated alike": 3.5,
    "same label": 3.0,
    "other label": -2.0,
    "no label": -0.5,
    "like label": 2.0,
    "named by label": 2.0,
    "named by class": 1.5,
    "like heading": 1.0,
    "named by heading": 1.5,
    # Their markup
    "names": 2.5,
    "outer names": 1.0,
    "name words": 1.0,
    "tags": 0.8,
    "link": 0.7,
    "setting gap": -0.6,
}
# The evidence of position is multiplied by this when the label has changed.
RELABELLED = 0.3
SETTINGS = ("a", "h1", "heading", "button", "hidden", "outlying")
COMPARED_LENGTH = 400


def weighed(row: Row, weights: Mapping[str, float] = WEIGHTS) -> float:
    return sum([value * weights.get(name, 0.0) for name, value in row.items()])


class ColumnEvidence:
    """Compares old columns with new ones. `paired` are the ids of the known records found again."""

    def __init__(self, old: ColumnCache, new: ColumnCache, paired: set[int]) -> None:
        self._old, self._new, self.paired = old, new, paired
        # A page that shows another item may still name the old one, among its related items.
        self._is_other_item = new.spans[0].is_page and not paired

    def kept_share(self, old: ColumnFeatures, new: ColumnFeatures) -> float | None:
        return agreement(old.known_values, new.known_values, self.paired, len(old.column))

    def quick(self, old: ColumnFeatures, new: ColumnFeatures, kept: float | None) -> Row:
        """Return the evidence that is cheap enough for every column of a page."""
        row = value_evidence(old, new, kept)
        meant, means = self._old.meanings.of(old), self._new.meanings.of(new)
        for name, p in means.standard.items():
            before = meant.standard.get(name, 0)
            row["same meaning"] = max(math.sqrt(p * before), row.get("same meaning", 0))
            row["other meaning"] = max(p - math.sqrt(before), row.get("other meaning", 0))
        stated = (min(share, meant.stated.get(key, 0)) for key, share in means.stated.items())
        row["stated alike"] = max(stated, default=0)
        if self._is_other_item and meant.standard.get("title", 0) > 0.3:
            row["shared"] = row["words"] = 0
        return row

    def full(self, old: ColumnFeatures, new: ColumnFeatures, kept: float | None) -> Row:
        row = self.quick(old, new, kept) | context_evidence(old, new)
        return row | {"alike": self._likeness(old, new)}

    def _likeness(self, old: ColumnFeatures, new: ColumnFeatures) -> float:
        """Tell how alike the known records' values are, since a redesign may reword them."""
        ids = [n for n in self.paired if n in old.known_values and n in new.known_values][:6]
        pairs = [(old.known_values[n], new.known_values[n]) for n in ids]
        ratios = [ratio(*(text_key(text[:COMPARED_LENGTH]) for text in pair)) for pair in pairs]
        return max(0.0, sum(ratios) / len(ratios) / 50 - 1) if ratios else 0.0


class FieldEvidence:
    """Adds what only a field has: its name, its cleaning rules and its stored values."""

    def __init__(
        self,
        field: Field,
        old: ColumnFeatures,
        columns: ColumnEvidence,
        new: ColumnCache,
        known: KnownRecords,
        conventions: Conventions,
    ) -> None:
        self._field, self.old, self._columns, self._new = field, old, columns, new
        is_structured = bool(field.data) or field.type == "html"
        single: dict[str, Any] = {"many": False, "default": None}
        if is_structured:
            single |= {"data": [], "type": "text"}
        cleaner = FieldCleaner(field.model_copy(update=single))
        self._clean = cache(lambda text: cleaner.clean(text, Cleaning(conventions)))
        self._is_date = field.type in ("date", "datetime")
        stored = ((number, known.records[number].get(field.field)) for number in columns.paired)
        self._stored = {n: v for n, v in stored if v not in (None, []) and not is_structured}

    def quick(self, new: ColumnFeatures) -> Row:
        # Reading every text of a page as a date would take seconds.
        kept = self.kept_share(new, typed=not self._is_date)
        return self._columns.quick(self.old, new, kept) | self._named_meaning(new)

    def shared(self, new: ColumnFeatures) -> Row:
        """Return the evidence that a column without a field has too."""
        return self._columns.full(self.old, new, self.kept_share(new))

    def own(self, new: ColumnFeatures) -> Row:
        name, sample = self._field.field, new.locations[:4]
        return self._named_meaning(new) | {
            "named by label": _best_fit([name], new.explicit_labels),
            "named by class": _best_fit([name], new.name_words),
            "named by heading": _best_fit([name], new.headings),
            "named form": sum(form_fit(name, loc.text) for loc in sample) / len(sample),
            "unreadable": max(0.0, self.readable(self.old) - self.readable(new) - 0.2),
        }

    def _named_meaning(self, new: ColumnFeatures) -> Row:
        standard = self._new.meanings.of(new).standard
        named = (standard.get(concept, 0) for concept in concepts_named(self._field.field))
        return {"named meaning": max(named, default=0)}

    def readable(self, column: ColumnFeatures) -> float:
        sample = column.locations[:6]
        return sum(self._clean(loc.text) is not None for loc in sample) / max(1, len(sample))

    def kept_share(self, new: ColumnFeatures, typed: bool = True) -> float | None:
        """Return the share of known records that kept their value, as text or once typed."""
        paired, raw = self._columns.paired, self._columns.kept_share(self.old, new)
        has_no_dates = self._is_date and not new.stats.kinds.keys() & self.old.stats.kinds.keys()
        if not self._stored or not typed or has_no_dates:
            return raw
        cells = (c for c in new.column if c and c[0].span.known_id in paired)
        values = {c[0].span.known_id or 0: self._typed(c) for c in cells}
        return max(raw or 0.0, agreement(self._stored, values, paired, len(self.old.column)) or 0.0)

    def _typed(self, cell: Cell) -> Any:
        values = [self._clean(loc.text) for loc in cell]
        return values if self._field.many else values[0]


def value_evidence(old: ColumnFeatures, new: ColumnFeatures, kept: float | None) -> Row:
    was, now = old.stats, new.stats
    row = {
        "kind": overlap(was.kinds, now.kinds),
        "pattern": overlap(was.patterns, now.patterns),
        "detail": overlap(was.details, now.details),
        "words": math.sqrt(overlap(was.words, now.words) if was.words or now.words else 0.5),
        "size gap": min(3, max(0, abs(old.size - new.size) - 0.2)),
        "entries gap": min(3, abs(was.entries - now.entries)),
        "fill gap": _fill_gap(old, new),
        "template": _retained(old.template_context, new.template_context),
    }
    if old.is_located:
        row["pieces gap"] = min(2, abs(was.pieces - now.pieces))
        row["position gap"] = abs(was.position - now.position)
        # Cutting the odd parts out of a few values makes a column more uniform, and wrong.
        row["trimmed"] = was.whole == 1 and 0.5 < now.whole < 1
    if old.variety is not None and new.variety is not None:
        row["variety gap"] = (old.variety - new.variety) ** 2
    if shared := old.distinct & new.distinct:
        row["shared"] = len(shared) / min(len(old.distinct), len(new.distinct))
    if kept is not None:
        # Numbers change while their record stays, and equal ones may be chance.
        is_text = was.kinds.get("text", 0) + was.kinds.get("a link", 0) >= 0.5
        row["kept"] = kept**2 * (1 if len(old.distinct) > 2 or is_text else 0.5)
        row["changed text" if is_text else "changed number"] = 1 - kept
    return row


def context_evidence(old: ColumnFeatures, new: ColumnFeatures) -> Row:
    row = {
        "template": _retained(old.template_context, new.template_context),
        "forms": overlap(old.forms, new.forms),
        "characters": overlap(old.characters, new.characters),
        "nesting": _retained(old.nesting, new.nesting) ** 3,
        "nearby": _dice(old.nearby, new.nearby),
        "names": _dice(old.names, new.names),
        "outer names": _retained(old.outer_names, new.outer_names) ** 2,
        "name words": _dice(_words(old.name_words), _words(new.name_words)),
        "tags": _dice(old.tags, new.tags),
        "link": _dice(old.link, new.link),
        "like heading": _best_fit(old.headings, new.headings),
        "setting gap": sum(
            abs(old.setting.get(name, 0) - new.setting.get(name, 0)) for name in SETTINGS
        ),
    }
    shared_labels = old.labels & new.labels
    if shared_labels & (old.explicit_labels | new.explicit_labels):
        row["same label"] = 1
    elif shared_labels:
        row["text before"] = 1
    elif old.explicit_labels and new.explicit_labels:
        fit = row["like label"] = _best_fit(old.explicit_labels, new.explicit_labels)
        row["other label"] = 1 - fit
        row |= {name: RELABELLED * row.get(name, 0) for name in POSITION_WEIGHTS}
    elif old.explicit_labels:
        row["no label"] = 1
    return row


def cell_score(column: ColumnFeatures, cell: Cell) -> float:
    """Tell how well one cell would fit into a column."""
    alone = ColumnFeatures((cell,))
    return weighed(value_evidence(column, alone, None) | context_evidence(column, alone))


def agreement(
    old: Mapping[int, T], new: Mapping[int, T], paired: Iterable[int], sampled: int = 0
) -> float | None:
    """Return the share of known records that kept their value, or None if there are none.

    Ids below `sampled` are records of the healthy pages. For those it is known that a value was
    absent, so a value that has appeared counts as a disagreement.
    """
    known = [number for number in paired if number in old or (number < sampled and number in new)]
    if not any(number in old for number in known):
        return None
    return sum(new.get(n) == old.get(n) for n in known) / len(known)


def overlap(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    return sum([min(share, other[name]) for name, share in one.items() if name in other])


def _fill_gap(old: ColumnFeatures, new: ColumnFeatures) -> float:
    """Compare fill rates. A fall counts in full, and a rise only beyond sampling noise."""
    if new.fill <= old.fill:
        return (old.fill - new.fill) * (2 if old.fill == 1 else 1)
    return max(0.0, new.fill - old.fill - math.pow(len(old.column), -0.5))


def _retained(old: dict[Hashable, float], new: dict[Hashable, float]) -> float:
    """Return how many of the old cells' usual features the new cells have, weighted by share."""
    steady = [(name, share) for name, share in old.items() if share > 0.5]
    total = sum([share**3 for _, share in steady])
    return sum([share**2 * min(share, new.get(name, 0)) for name, share in steady]) / (total or 1)


def _dice(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in words_in(name) if len(word) > 2}


def _best_fit(wanted: Iterable[str], offered: set[str]) -> float:
    return max((name_fit(one, other) for one in wanted for other in offered), default=0)
