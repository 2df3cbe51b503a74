"""Decide which alerts a change sets off, and put that in words. It does no I/O."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from webmine.alerts.wording import inert, shown_value
from webmine.config.alerts import Alert
from webmine.errors import UnreadableValueError
from webmine.extractors.conditions import Condition
from webmine.store.history import Change
from webmine.values.columns import Column

# Gives the last value that a changed record had in a field before it became null.
EarlierValue = Callable[[Change, str], Any]


class AlertMatcher:
    """One alert of a config."""

    def __init__(self, alert: Alert, columns: Sequence[Column]) -> None:
        self.alert = alert
        self._condition = Condition(alert.where) if alert.where else None
        self._prices = {column.name for column in columns if column.type == "price"}

    def phrases(self, change: Change, earlier_value: EarlierValue) -> list[str]:
        """Say what has happened to the record, or nothing if this alert does not care."""
        said = self._phrases(change, earlier_value)
        try:
            record = change.new or change.old or {}
            return said if said and (not self._condition or self._condition.holds(record)) else []
        except UnreadableValueError:  # a message too many is better than one that is lost
            return [f"{phrase} (the alert's condition could not be judged)" for phrase in said]

    def _phrases(self, change: Change, earlier_value: EarlierValue) -> list[str]:
        when, name = self.alert.when, self.alert.field
        if change.kind != "changed":
            return [when] if when == {"added": "new", "removed": "gone"}[change.kind] else []
        differences = change.differences
        if when == "changes":
            names = [other for other in differences if name in (None, other)]
            return [f"{inert(other)}: {self._step(other, *differences[other])}" for other in names]
        if name not in differences:
            return []
        assert name is not None
        old, new = differences[name]
        # A value that was missing for a run has not crossed anything by coming back.
        old = earlier_value(change, name) if old is None else old
        words = self._event(old, new)
        return [f"{name} {words}: {self._step(name, old, new)}"] if words else []

    def _event(self, old: Any, new: Any) -> str:
        alert, wanted = self.alert, self.alert.value
        if alert.when == "becomes":
            is_reached = _is_same(new, wanted) and not _is_same(old, wanted)
            return f"is now {shown_value(new)}" if is_reached else ""
        before, after = _number(old), _number(new)
        sign = -1 if alert.when in ("falls", "below") else 1
        if after is None:
            return ""
        if alert.when in ("below", "above"):
            limit = Decimal(str(wanted))
            was_past = before is not None and sign * (before - limit) > 0
            is_past = sign * (after - limit) > 0
            threshold = shown_value(wanted, alert.field in self._prices)
            return f"is {alert.when} {threshold}" if is_past and not was_past else ""
        if before is None or (amount := sign * (after - before)) <= 0:
            return ""
        least = max(Decimal(str(alert.least_amount)), Decimal(str(alert.least_share)) * abs(before))
        verb = "fell" if sign < 0 else "rose"
        share = f" {100 * amount / abs(before):,.1f}%".replace(".0%", "%") if before else ""
        return verb + share if amount >= least else ""

    def _step(self, name: str, old: Any, new: Any) -> str:
        is_price = name in self._prices
        start = _first_difference(old, new)
        return f"{shown_value(old, is_price, start)} → {shown_value(new, is_price, start)}"


def _number(value: Any) -> Decimal | None:
    """Decimal, so that a fall from 1.10 to 0.99 is 10% and no hair less."""
    return Decimal(str(value)) if type(value) in (int, float) else None


def _is_same(value: Any, wanted: Any) -> bool:
    if isinstance(value, list):
        return any(_is_same(entry, wanted) for entry in value)
    return value is not None and (
        value == wanted or str(value).casefold() == str(wanted).casefold()
    )


def _first_difference(old: Any, new: Any) -> int:
    if not (isinstance(old, str) and isinstance(new, str)):
        return 0
    unequal = (
        place for place, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]
    )
    return next(unequal, min(len(old), len(new)))
