"""The result of a repair: a list of differences between the old rules and the new."""

from dataclasses import dataclass, field
from typing import Any, Literal

# A change with at least this confidence may be applied without review.
CONFIDENT = 0.8
VALUES_SHOWN = 3
# The reason for a field that is gone while its rule still reads something.
READS_ANOTHER = "its rule now reads what was there before as something else"
NEEDS_SCRIPTS = 'the page now needs its scripts to show it, so the step needs "render": true'
# A repair with less confidence than this is little more than a guess.
UNLIKELY = 0.5

# "gone": the site no longer shows it. "unsolved": it is broken, and no rule for it was found.
Outcome = Literal["repaired", "gone", "unsolved"]


@dataclass
class RuleChange:
    """One change to a step's rules, with its evidence. Its fields are keys of a proposal's JSON."""

    step: str
    # One of: records, field, paginate, link, render.
    part: str
    # The field's name, dotted for a nested one.
    name: str | None
    outcome: Outcome
    confidence: float
    reason: str
    # The keys of the config that say where the part is found.
    old: dict[str, Any] = field(default_factory=dict)
    new: dict[str, Any] = field(default_factory=dict)
    # Sample values: from the last healthy run, by the old rule today, and by the new rule.
    was: list[Any] = field(default_factory=list)
    before: list[Any] = field(default_factory=list)
    after: list[Any] = field(default_factory=list)
    # The share of the records whose value the change alters.
    extent: float = 1.0
    # The share of known values that are still on their page, but that the old rule misses or
    # garbles.
    lost: float = 0.0

    @property
    def subject(self) -> str:
        return f'field "{self.name}"' if self.part == "field" else self.part

    @property
    def is_confident(self) -> bool:
        return self.confidence >= CONFIDENT


@dataclass
class StepRepair:
    """A step after its repair, and the changes that were made."""

    # The step's object for the config. It is equal to the given one when nothing broke.
    written: dict[str, Any]
    changes: list[RuleChange] = field(default_factory=list)

    @property
    def lost(self) -> set[str | None]:
        """The fields that were not found, or only guessed at. None stands for the records."""
        changes = (change for change in self.changes if change.part in ("records", "field"))
        return {c.name for c in changes if c.outcome != "repaired" or c.confidence < UNLIKELY}

    @property
    def has_no_records(self) -> bool:
        return any(c.part == "records" and c.outcome == "unsolved" for c in self.changes)
