"""What was seen while a browser showed a page and was made to load more of its list.

A recording holds the page's tokens and cookies, so it is never stored, and its `repr` omits them.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate, pairwise
from typing import Any

from webmine.page.page import Page


@dataclass(repr=False, eq=False)
class Call:
    """A request for data that the page's scripts made, and its answer."""

    method: str
    url: str
    # With lower-case names.
    headers: dict[str, str]
    body: bytes
    answer: Page


@dataclass(repr=False, eq=False)
class Recording:
    """The page's states, the records that it showed, and the calls that it made meanwhile."""

    # The page once it had loaded, and after the last action.
    first_view: Page
    last_view: Page
    # The place, from 1, of the watched list among those of the first view. None if it has no list.
    list_number: int | None = None
    # The list's records: those of the first view, and then those that each round brought.
    batches: list[list[dict[str, Any]]] = field(default_factory=list)
    # The actions that brought records, as `render` takes them.
    actions: list[dict[str, Any]] = field(default_factory=list)
    # Whether the list was seen to its end.
    has_ended: bool = True
    # The failed call at which the list broke off.
    broken_by: str | None = None
    calls: list[Call] = field(default_factory=list)
    # The values of the browser's cookies and web storage.
    stored_values: list[str] = field(default_factory=list)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def shown(self) -> list[dict[str, Any]]:
        return [record for batch in self.batches for record in batch]

    @property
    def batch_ranges(self) -> list[range]:
        """The indexes that each batch has in `shown`."""
        ends = accumulate(map(len, self.batches), initial=0)
        return [range(start, end) for start, end in pairwise(ends)]
