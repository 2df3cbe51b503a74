"""Match each old field with a column of the new records, or decide that it is gone.

The weighted evidence shortlists a few columns, and the model `repair_field` gives the probability
that each is the field. Every column of the old records competes for them, not only those that the
config reads. So when a price goes and the shipping cost stays, the old shipping column claims the
new one, and the price is reported as gone. A field costs a few passes over the columns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nlargest

from webmine.config.fields import Field
from webmine.drift.repair.changes import READS_ANOTHER, UNLIKELY
from webmine.drift.repair.column_cache import MIN_FILL, ColumnCache
from webmine.drift.repair.column_features import ColumnFeatures, value_of
from webmine.drift.repair.columns import Column
from webmine.drift.repair.completing import completions
from webmine.drift.repair.evidence import (
    POSITION_WEIGHTS,
    SETTINGS,
    WEIGHTS,
    ColumnEvidence,
    FieldEvidence,
    Row,
    overlap,
    weighed,
)
from webmine.drift.repair.known_records import KnownRecords
from webmine.drift.repair.reading import family_of_field
from webmine.drift.value_shapes import MIN_LOST, is_garbled
from webmine.values.conventions import Conventions

MODEL = "repair_field"
# The SHORTLIST best columns by the quick evidence get all of it, and the model sees the FINALISTS.
SHORTLIST, FINALISTS, RIVALS = 36, 8, 8
# A field is gone if no column has this probability.
LEAST_PROBABILITY = 0.12
# A column is of another kind if its share of plain texts differs by more than this.
OTHER_KIND = 0.8
# A list of values is what the metadata states, if they have this much in common.
AS_STATED = 0.9
# A rule that still reads something is replaced only by a column that is this many times as likely.
REPLACING_FACTOR = 3.0
# Fields may have swapped places, so this share of the evidence of position is left out of a claim.
POSITION_DISCOUNT = 0.6
# An old column claims a new one if it outbids the field by CLAIM_MARGIN, and fits no other new
# column better by more than CLAIM_SLACK.
CLAIM_MARGIN, CLAIM_SLACK = 0.3, 1.0
# Two new columns count as one when they agree in SAME_COLUMN of the records. An old column that
# agrees with the field in MAX_RIVAL_OVERLAP of them does not compete with it.
SAME_COLUMN, MAX_RIVAL_OVERLAP = 0.6, 0.4
# A single known record among more than this many may be a coincidence, and is ignored.
LONE_PAIR_AMONG = 5
# A match is doubtful if a lower share of the known records kept their text, or if a field that
# every record had is filled in a lower share. DOUBTFUL is then its highest confidence.
USUALLY_KEPT, USUALLY_FILLED, DOUBTFUL = 0.9, 0.85, 0.7
# Fewer records than this may all lack a field by chance, and prove little when they are known.
MIN_RECORDS = 3
# The lead in weighted evidence that tells two columns apart, and the most that counts.
MIN_LEAD, MAX_LEAD = 0.3, 8.0


@dataclass
class ColumnMatch:
    """The new column that an old field was matched with. `new` is None if the field is gone."""

    new: ColumnFeatures | None
    # The model's probability for the best column, even if that was too low.
    probability: float
    confidence: float
    reason: str
    # The current rule still reads the column, so it needs no repair.
    is_intact: bool = False
    # See `RuleChange.lost`.
    lost: float = 0.0
    # The next likeliest columns with their probabilities, in case no rule can read the best one.
    others: list[tuple[ColumnFeatures, float]] = field(default_factory=list)


@dataclass(eq=False)
class Contender:
    """A new column that may be the field, with its evidence and the weighted sum of that."""

    column: ColumnFeatures
    row: Row
    score: float
    # The part of the score that an old column without a field could have too.
    shared_score: float
    probability: float = field(default=0.0, init=False)


class Matcher:
    """Matches old fields with the columns of one set of new records."""

    def __init__(
        self, old: ColumnCache, new: ColumnCache, known: KnownRecords, conventions: Conventions
    ) -> None:
        self._old, self._new, self._known, self._conventions = old, new, known, conventions
        self._paired = {span.known_id for span in new.spans if span.known_id is not None}
        if len(self._paired) == 1 and len(new.spans) > LONE_PAIR_AMONG:
            self._paired.clear()
        self._evidence = ColumnEvidence(old, new, self._paired)
        # Detail pages are paired by URL. A list's record may only quote a known one.
        self._are_pages = new.spans[0].is_page
        self._best_fits: dict[ColumnFeatures, float] = {}

    def match(
        self, field: Field, old: ColumnFeatures, read_now: Column | None = None
    ) -> ColumnMatch:
        """Return a field's best match. `read_now` is what its rule reads from new records."""
        evidence = self.evidence_for(field, old)
        current = ColumnFeatures(read_now) if read_now and any(read_now) else None
        if current and (field.extractor or is_unchanged(evidence, current)):
            return ColumnMatch(current, 1.0, 1.0, "", is_intact=True)
        if current and old.fill >= USUALLY_FILLED and current.fill < MIN_FILL:
            current = None
        finalists = self.finalists(field, evidence, self.contenders(field, evidence, current))
        _judge(finalists)
        for entry in finalists:
            is_refuted = _is_claimed(entry) or (entry.row["current"] and _is_other_kind(entry))
            if is_refuted and not entry.row["one record"]:
                entry.probability = min(entry.probability, LEAST_PROBABILITY / 4)
            # The metadata of both pages lists these very values under one key.
            if entry.row["stated alike"] >= AS_STATED and entry.column.stats.entries >= 1:
                entry.probability = max(entry.probability, DOUBTFUL)
        finalists.sort(key=lambda contender: -contender.probability)
        best = finalists[0] if finalists else None
        kept = next((c for c in finalists if c.row.get("current")), None)
        if best and kept and REPLACING_FACTOR * kept.probability >= best.probability:
            best = kept
        if read_now and best is kept and self._are_pages:
            likely = (c for c in finalists if c.probability >= LEAST_PROBABILITY)
            best = next(
                (c for c in likely if self._lost(old, c.column, read_now) >= MIN_LOST), kept
            )
        if best is None or best.probability < LEAST_PROBABILITY:
            # Without a better column or a rival's claim, nothing shows that the rule is wrong.
            if kept is None or kept.row["claim"] > 0 or _is_other_kind(kept):
                return self._gone(old, best, kept)
            best = kept
        column = best.column
        confidence = _confidence(best, finalists)
        # Two unlabelled columns of one shape can change places without a trace.
        is_by_position = best.row["lead without position"] < MIN_LEAD and best is not kept
        if _is_doubtful(evidence, column) or _is_claimed(best) or is_by_position:
            confidence = min(confidence, DOUBTFUL)
        lost = self._lost(old, column, read_now) if read_now and self._are_pages else 0.0
        match = ColumnMatch(column, best.probability, confidence, _reason(old, best), best is kept)
        likely = (c for c in finalists if c is not best and c.probability >= LEAST_PROBABILITY)
        match.lost, match.others = lost, [(c.column, c.probability) for c in likely]
        return match

    def evidence_for(self, field: Field, old: ColumnFeatures) -> FieldEvidence:
        return FieldEvidence(field, old, self._evidence, self._new, self._known, self._conventions)

    def contenders(
        self, field: Field, evidence: FieldEvidence, current: ColumnFeatures | None
    ) -> list[Contender]:
        """Return the shortlist, best first. Of columns with equal values, it has the best one."""
        old, family = evidence.old, family_of_field(field, evidence.old.column)
        columns = self._new.candidates_for(old, family, field.many)

        def contender(column: ColumnFeatures) -> Contender:
            shared, own = evidence.shared(column), evidence.own(column)
            return Contender(column, shared | own, weighed(shared | own), weighed(shared))

        shortlist = nlargest(SHORTLIST, columns, key=lambda c: weighed(evidence.quick(c)))
        shortlist += [
            column
            for column in columns
            if column not in shortlist
            if (old.labels and column.has_label_of(old)) or column.has_name_of(old)
        ][:SHORTLIST]
        found = list(map(contender, shortlist))
        if found and self._are_pages and len(self._new.spans) > 1:
            best = max(found, key=lambda entry: entry.score).column
            all_columns = self._new.columns(family, field.many)
            found += map(contender, completions(best, old, self._new.spans, all_columns))
        found += [contender(current)] if current else []
        distinct: dict[tuple[str | None, ...], Contender] = {}
        for entry in sorted(found, key=lambda entry: -entry.score):
            distinct.setdefault(tuple(entry.column.values), entry)
        for entry in distinct.values():
            entry.row["current"] = bool(current and _equal_share(entry.column, current) >= 0.9)
        return list(distinct.values())

    def finalists(
        self, field: Field, evidence: FieldEvidence, contenders: Sequence[Contender]
    ) -> list[Contender]:
        """Return the best few, with all the features that the model needs."""
        old, family = evidence.old, family_of_field(field, evidence.old.column)
        columns = self._new.candidates_for(old, family, field.many)
        rivals = [c for c in self._old.candidates_for(old, family, field.many) if _competes(c, old)]
        situation = self._situation(field, old)
        chosen = [*contenders[:FINALISTS], *(c for c in contenders[FINALISTS:] if c.row["current"])]
        for entry in chosen:
            new = entry.column
            entry.row |= situation | _standing(entry, contenders)
            is_near = entry.score > chosen[0].score - MAX_LEAD / 2 or entry.row["current"]
            entry.row["claim"] = self._claim(entry, rivals, columns) if is_near else 0.0
            entry.row |= {f"in {name}": new.setting.get(name, 0) for name in (*SETTINGS, "li")}
            entry.row |= {
                "score": entry.score,
                "longer": new.size - old.size,
                "more entries": new.stats.entries - old.stats.entries,
                "more pieces": new.stats.pieces - old.stats.pieces,
                "more lookalikes": new.lookalikes - old.lookalikes,
                "more spread": new.spread - old.spread,
                "fill": new.fill,
                "whole": new.stats.whole,
            }
        return chosen

    def _situation(self, field: Field, old: ColumnFeatures) -> Row:
        """Describe the field and the redesign, which decide what a lack of evidence means."""
        meaning, old_names = self._old.meanings.of(old), self._old.names
        return {
            "pages": self._are_pages,
            "many": field.many,
            "old link": old.stats.kinds.get("a link", 0),
            "old text": old.stats.kinds.get("text", 0),
            "old size": old.size,
            "old meaning": max(meaning.standard.values(), default=0),
            "old stated": max(meaning.stated.values(), default=0),
            "one record": min(len(self._old.spans), len(self._new.spans)) == 1,
            "paired": min(len(self._paired), MIN_RECORDS),
            "markup kept": len(old_names & self._new.names) / max(1, len(old_names)),
        }

    def _claim(
        self, entry: Contender, rivals: Sequence[ColumnFeatures], columns: Sequence[ColumnFeatures]
    ) -> float:
        """Return by how much an old column, which has no better match, outbids the field."""
        new = entry.column
        # When a field goes, the next one moves into its place, so position is discounted.
        own = entry.shared_score - POSITION_DISCOUNT * weighed(entry.row, POSITION_WEIGHTS)
        near = nlargest(RIVALS, rivals, key=lambda rival: self._quick_fit(rival, new))
        bids = []
        for rival in near:
            row = self._evidence.full(rival, new, self._evidence.kept_share(rival, new))
            bid = weighed(row) - POSITION_DISCOUNT * weighed(row, POSITION_WEIGHTS)
            bids.append((bid - own, weighed(row), rival))
        for margin, fit, rival in sorted(bids, key=lambda bid: -bid[0]):
            if margin < -MAX_LEAD / 2 or fit >= self._best_fit(rival, columns) - CLAIM_SLACK:
                return max(margin, -MAX_LEAD / 2)
        return -MAX_LEAD / 2

    def _quick_fit(self, old: ColumnFeatures, new: ColumnFeatures) -> float:
        return weighed(self._evidence.quick(old, new, self._evidence.kept_share(old, new)))

    def _best_fit(self, old: ColumnFeatures, columns: Sequence[ColumnFeatures]) -> float:
        if old not in self._best_fits:
            likely = nlargest(RIVALS, columns, key=lambda new: self._quick_fit(old, new))
            rows = (self._evidence.full(old, c, self._evidence.kept_share(old, c)) for c in likely)
            self._best_fits[old] = max(map(weighed, rows), default=-math.inf)
        return self._best_fits[old]

    def _gone(
        self, old: ColumnFeatures, best: Contender | None, kept: Contender | None
    ) -> ColumnMatch:
        probability, reason = best.probability if best else 0.0, "nothing looks like it"
        if kept:
            reason = READS_ANOTHER if kept.row["claim"] > 0 else "its rule reads other values"
        elif best and best.row["claim"] > 0:
            reason = f'"{best.column.example}" looks like it, and was something else before'
        elif best:
            reason = f'the nearest thing, "{best.column.example}", is not much like it'
        can_tell = old.is_located and (len(self._new.spans) >= MIN_RECORDS or bool(self._paired))
        confidence = 1 - 0.5 * probability / LEAST_PROBABILITY
        return ColumnMatch(None, probability, min(confidence, 1 if can_tell else DOUBTFUL), reason)

    def _lost(self, old: ColumnFeatures, new: ColumnFeatures, current: Column) -> float:
        """Return the share of the known values that `new` has and `current` lacks or garbles."""
        lost = 0
        for cell, read in zip(new.column, current, strict=True):
            number = cell[0].span.known_id if cell else None
            if number in self._paired and value_of(cell) == old.known_values.get(number):
                lost += int(is_garbled(value_of(cell), value_of(read)))
        return lost / max(MIN_RECORDS, len(self._paired & old.known_values.keys()))


def _judge(finalists: Sequence[Contender]) -> None:
    from webmine.learning.models.trees import model

    probabilities = model(MODEL).probabilities([entry.row for entry in finalists])
    for entry, probability in zip(finalists, probabilities, strict=True):
        entry.probability = probability


def _is_claimed(entry: Contender) -> bool:
    """An old column fits it better than the field does. With one record, that is a weak sign."""
    return entry.row["claim"] > CLAIM_MARGIN


def _is_other_kind(entry: Contender) -> bool:
    """It has words where there were codes, or the reverse. A single value may differ by chance."""
    row = entry.row
    change = abs(row["old text"] - entry.column.stats.kinds.get("text", 0))
    return change > OTHER_KIND and not (row["one record"] or row["names"] or "same label" in row)


def _standing(entry: Contender, contenders: Sequence[Contender]) -> Row:
    """Tell how far a column is ahead of those that would give other values, and of its variants."""
    of_position = POSITION_WEIGHTS | {"position gap": WEIGHTS["position gap"]}
    position = weighed(entry.row, of_position)
    leads = dict.fromkeys(("lead", "lead without position", "lead over variants"), MAX_LEAD)
    is_part = False
    for other in contenders:
        lead = entry.score - other.score
        if other is entry:
            continue
        if _is_variant(entry.column, other.column):
            leads["lead over variants"] = min(lead, leads["lead over variants"])
            is_part |= lead < 1 and other.column.fill > entry.column.fill
            continue
        by_position = position - weighed(other.row, of_position)
        leads["lead"] = min(lead, leads["lead"])
        leads["lead without position"] = min(lead - by_position, leads["lead without position"])
    return leads | {"part of another": is_part}


def _confidence(best: Contender, finalists: Sequence[Contender]) -> float:
    """Only one of two different columns can be the field, however likely each is alone."""
    others = (c for c in finalists if c is not best and not _is_variant(best.column, c.column))
    rival = max((other.probability for other in others), default=0)
    return best.probability * min(1.0, 1 / (best.probability + rival or 1))


def is_unchanged(evidence: FieldEvidence, new: ColumnFeatures) -> bool:
    """Tell whether the column kept its label or its names, and has values of a similar form."""
    old, kept_share = evidence.old, evidence.kept_share(new)
    if old.explicit_labels and new.explicit_labels and not old.labels & new.labels:
        return False
    is_number = old.stats.kinds.get("a number", 0) > 0.5
    may_differ = is_number and overlap(old.stats.patterns, new.stats.patterns) >= 0.5
    if kept_share is not None and kept_share < USUALLY_KEPT and not may_differ:
        return False
    is_same = old.explicit_labels & new.labels or (old.names and old.names == new.names)
    is_like = overlap(old.stats.kinds, new.stats.kinds) > 0.3 and new.fill >= 0.8 * old.fill
    return bool(is_same) and is_like and evidence.readable(new) > 0.5


def _is_doubtful(evidence: FieldEvidence, new: ColumnFeatures) -> bool:
    old, kept_share = evidence.old, evidence.kept_share(new)
    if old.fill == 1 and new.fill < USUALLY_FILLED:
        return True
    if kept_share is None:
        return not old.is_located
    return kept_share < USUALLY_KEPT and old.stats.kinds.get("text", 0) > 0.5


def _reason(old: ColumnFeatures, best: Contender) -> str:
    new, row, reasons = best.column, best.row, []
    if row.get("kept", 0) > 0.25:
        reasons.append("the stored records have these values")
    if labels := old.labels & new.labels & (old.explicit_labels | new.explicit_labels):
        reasons.append(f'it has the same label, "{min(labels)}"')
    elif labels := old.labels & new.labels:
        reasons.append(f'it follows the same text, "{min(labels)}"')
    if names := old.names & new.names:
        reasons.append(f'it kept the name "{min(names)}"')
    if not reasons and row["stated alike"] > 0.5:
        reasons.append("the page's metadata calls it the same")
    if not reasons and row.get("same meaning", 0) > 0.5:
        reasons.append("its values have the same meaning")
    reason = " and ".join(reasons) or "its values have the same form, in a like place"
    return reason if best.probability >= UNLIKELY else f"{reason}, but the field may be gone"


def _is_variant(one: ColumnFeatures, other: ColumnFeatures) -> bool:
    """Tell whether two columns differ in little but the records that they lack."""
    pairs = list(zip(one.values, other.values, strict=True))
    differing = sum(bool(a and b and a != b) for a, b in pairs)
    return _equal_share(one, other) >= SAME_COLUMN and differing <= 0.1 * len(pairs)


def _competes(other: ColumnFeatures, field: ColumnFeatures) -> bool:
    """An old column that partly holds the field's own values does not compete with it."""
    pairs = [(a, b or "") for a, b in zip(other.values, field.values, strict=True) if a]
    own = sum((a in b or b in a) and 2 * len(a) > len(b) > len(a) / 2 for a, b in pairs)
    return own < MAX_RIVAL_OVERLAP * len(pairs)


def _equal_share(one: ColumnFeatures, other: ColumnFeatures) -> float:
    """The share of equal values, among the records where either has one."""
    pairs = [(a, b) for a, b in zip(one.values, other.values, strict=True) if a or b]
    return sum(a == b for a, b in pairs) / max(1, len(pairs))
