"""Tell when an extraction would give other values from the same page, as when a sale ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_deadlines: ContextVar[list[float] | None] = ContextVar("deadlines", default=None)


def has_come(moment: datetime) -> bool:
    """Compare a moment with now. Extractors read the clock through this function alone."""
    if moment <= datetime.now(UTC):
        return True
    if (deadlines := _deadlines.get()) is not None:
        deadlines.append(moment.timestamp())
    return False


@contextmanager
def noting_deadlines() -> Iterator[list[float]]:
    """Collect, in epoch seconds, the moments that had not come when they were asked about."""
    deadlines: list[float] = []
    token = _deadlines.set(deadlines)
    try:
        yield deadlines
    finally:
        _deadlines.reset(token)
