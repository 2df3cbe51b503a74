"""How long a doubt must last before the history takes the change."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from webmine.store.doubts import Doubt, HistoryPlan
from webmine.store.records import FoundRecord

# The kinds of doubt. They are stored.
UNLISTED = "unlisted"  # A list that seems whole lacks it, but nothing proves that it is gone.
MANY_GONE = "many gone"  # So is a large part of the site, but no list seems cut short.
SHORT_LIST = "short list"  # It may stand beyond the point where its list now ends.
BROKEN_LIST = "broken list"  # A page of its list is visibly broken.
LOST_VALUES = "lost values"  # Its page is dead, redirected or empty.
WAVE = "wave"  # So are many others.
TWICE = "twice"  # Its key now stands in two rows, as when pages shift.

# What one run's doubt weighs: two or three runs confirm it. A visible fault is no evidence however
# often it is seen. It only cannot be waited out for ever.
WEIGHTS = {UNLISTED: 3, MANY_GONE: 3, TWICE: 3, SHORT_LIST: 2, LOST_VALUES: 2}
WEIGHT_NEEDED = 6
SECONDS_NEEDED = 7 * 86_400
# Doubts add up only if they are of the same change.
_SUSPECTED = {LOST_VALUES: "values", WAVE: "values", TWICE: "copy"}


@dataclass
class Findings:
    """What the evidence of a run says: the plan for the history, and what to tell the user."""

    # The doubts of earlier runs, by record id.
    earlier: Mapping[int, Doubt]
    now: float
    # False if the run was not complete: it keeps values, but settles nothing.
    is_complete: bool
    # When the run began.
    began: float = math.inf
    plan: HistoryPlan = field(default_factory=HistoryPlan)
    # Any of these makes the run partial.
    warnings: list[str] = field(default_factory=list)

    def hold(self, record_id: int, kind: str, replacements: Sequence[FoundRecord] = ()) -> bool:
        """Keep a record as it is, and return True, unless this run confirms the doubt."""
        doubt = next_doubt(self.earlier.get(record_id), kind, self.now, self.began)
        if self.confirms(record_id, kind):
            self.remove(record_id)
            return False
        self.plan.withheld.update(found.identity for found in replacements)
        if self.is_complete:
            self.plan.doubts[record_id] = doubt._replace(replacements=replacements)
        return True

    def confirms(self, record_id: int, kind: str) -> bool:
        doubt = next_doubt(self.earlier.get(record_id), kind, self.now, self.began)
        return self.is_complete and is_confirmed(doubt, self.now)

    def remove(self, record_id: int) -> None:
        if self.is_complete:
            self.plan.removed.append(record_id)


def next_doubt(earlier: Doubt | None, kind: str, now: float, began: float = math.inf) -> Doubt:
    if earlier is None or _SUSPECTED.get(earlier.kind) != _SUSPECTED.get(kind):
        earlier = Doubt(kind, 0, now)
    weight = WEIGHTS.get(kind, 0)
    # Two runs that overlap may both have missed a row for one and the same shift of the pages.
    weight = max(earlier.weight, weight) if earlier.since > began else earlier.weight + weight
    return Doubt(kind, weight, earlier.since)


def is_confirmed(doubt: Doubt, now: float) -> bool:
    if doubt.kind in WEIGHTS:
        return doubt.weight >= WEIGHT_NEEDED
    return now - doubt.since >= SECONDS_NEEDED
