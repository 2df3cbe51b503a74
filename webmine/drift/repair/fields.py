"""Rewrite a step's fields in its JSON, so that each reads the column that it was matched with."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webmine.config.fields import Field
from webmine.drift.repair.baseline import MAX_RECORDS
from webmine.drift.repair.changes import UNLIKELY, VALUES_SHOWN, RuleChange
from webmine.drift.repair.column_cache import ColumnCache
from webmine.drift.repair.column_features import ColumnFeatures
from webmine.drift.repair.columns import Column
from webmine.drift.repair.known_records import KnownRecords
from webmine.drift.repair.layout import RecordSpan
from webmine.drift.repair.matching import DOUBTFUL, ColumnMatch, Matcher
from webmine.drift.repair.reading import read_column
from webmine.drift.repair.writing import FINDING_KEYS, NOTHING, Keys, locating_keys, write_field
from webmine.drift.shape_changes import chance
from webmine.values.conventions import Conventions

# A rule that reads less of its column than this is no repair.
MIN_READ = 0.65
# In its place, this many of the next likeliest columns are tried.
TRIED_OTHERS = 2
# Confidence falls fast with each value that the rule misreads.
MISREAD_POWER = 3
# An optional field that no record has counts as gone when the p-value of that is this low.
GONE_BY_CHANCE = 0.02


@dataclass
class FieldRewriter:
    """Writes new selectors for the fields of one step."""

    step_id: str
    conventions: Conventions
    # Every field needs a selector, because the step's extractor (such as a wrapper) has none.
    writes_all: bool = False
    # The records have a new selector, so a rule that reads something may do so by chance.
    has_moved: bool = False
    # For each field that was written, the share of its column that the new rule reads.
    shares: dict[str, float] = dataclasses.field(default_factory=dict)

    def rewrite(
        self,
        written: Keys,
        field: Field,
        old: ColumnFeatures,
        match: ColumnMatch,
        spans: Sequence[RecordSpan],
    ) -> Iterator[RuleChange]:
        """Change the field's JSON, `written`, in place, and yield the changes."""
        before = locating_keys(written)
        change = RuleChange(
            self.step_id, "field", field.field, "repaired", match.confidence, match.reason, before
        )
        change.lost = match.lost
        # If the first records are known, show their old values so that old and new line up.
        ids = (span.known_id for span in spans[:VALUES_SHOWN])
        same = [old.known_values.get(number) for number in ids if number is not None]
        is_aligned = len(same) == VALUES_SHOWN and all(same)
        change.was = same if is_aligned else [v for v in old.values if v][:VALUES_SHOWN]
        if field.many and not is_aligned:
            change.was = [[loc.text for loc in cell] for cell in old.column if cell][:VALUES_SHOWN]
        if match.new is None:
            filled = sum(map(bool, old.column))
            is_chance = chance(filled, len(old.column), 0, len(spans)) > GONE_BY_CHANCE
            if (
                old.fill < 1
                and is_chance
                and not self.writes_all
                and not any(read_column(field, spans))
            ):
                return
            mark_as_gone(written, change)
        elif not match.is_intact or self.writes_all:
            keys, share = write_field(field, spans, match.new.column)
            for other, probability in match.others[:TRIED_OTHERS] if share < MIN_READ else ():
                other_keys, other_share = write_field(field, spans, other.column)
                if other_share >= MIN_READ:
                    keys, share = other_keys, other_share
                    change.confidence = min(probability, DOUBTFUL)
                    break
            self.shares[field.field] = share
            change.confidence *= share**MISREAD_POWER
            if share < MIN_READ:
                change.outcome, change.reason = "unsolved", "it was found, but no selector reads it"
                keys = {"find": NOTHING}
            _replace_locating_keys(written, keys)
        change.new = locating_keys(written)
        if change.new != before or (self.writes_all and not match.is_intact):
            yield change
        elif self.has_moved and match.confidence < UNLIKELY:
            change.reason = "its rule is kept, though what it reads is not clearly the same"
            yield change
        if field.data and match.new is not None and not self.writes_all:
            yield from self._nested(written, field, old.column, spans)

    def _nested(
        self, written: Keys, field: Field, old: Column, spans: Sequence[RecordSpan]
    ) -> Iterator[RuleChange]:
        """Repair a field's nested fields, treating each of its elements as a record."""
        now = read_column(Field.model_validate(written), spans)
        olds, news = (
            [RecordSpan(s.span.layout, [s.element]) for cell in column for s in cell][:MAX_RECORDS]
            for column in (old, now)
        )
        if not olds or not news:
            return
        columns = [read_column(child, olds) for child in field.data]
        texts = [[s.text for column in columns for s in column[row]] for row in range(len(olds))]
        known = KnownRecords(olds, [{} for _ in olds], texts)
        known.pair(news)
        old_cache = ColumnCache(olds)
        matcher = Matcher(old_cache, ColumnCache(news, old_cache), known, self.conventions)
        for keys, child, column in zip(written["data"], field.data, columns, strict=True):
            if any(column):
                features = ColumnFeatures(column)
                match = matcher.match(child, features, read_column(child, news))
                for change in self.rewrite(keys, child, features, match, news):
                    change.name = f"{field.field}.{change.name}"
                    yield change


def mark_as_gone(written: Keys, change: RuleChange) -> None:
    """A field that is gone keeps its column, and reads nothing."""
    change.outcome = "gone"
    _replace_locating_keys(written, {"find": NOTHING})
    if written.pop("required", None):
        change.reason += '; "required" is taken off, or no record would be left'


def _replace_locating_keys(written: Keys, keys: Keys) -> None:
    """Keep the order of the keys: the name, where it is found, and then the cleaning."""
    name, others = written["field"], {k: v for k, v in written.items() if k not in FINDING_KEYS}
    if keys.get("find") == NOTHING and "attr" in written:
        keys = keys | {"attr": written["attr"]}  # it decides the column's type
    written.clear()
    written.update({"field": name, **keys, **others})
