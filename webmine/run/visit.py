"""One page's way through a crawl, from its request until its last record has been stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from webmine.traversal.request_state import RecordOrigin

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from webmine.store.frontier import Lease
    from webmine.store.observations import Observation
    from webmine.store.pages import StoredPage
    from webmine.store.records import FoundRecord


# "missing" is a 404 or 410 on a followed link, "skipped" a refusal by a policy, "foreign" a page
# that the rules do not describe, and "stopped" a page left for the resumed run.
Outcome = Literal["read", "failed", "missing", "skipped", "foreign", "stopped"]


@dataclass(eq=False)
class Visit:
    """One request for a page, and all that came of it. `page_done` and `page_extracted` pass it.

    The journal writes it in one transaction, which also acknowledges the request.
    """

    url: str
    """The URL that was asked for, before any redirect."""
    lease: Lease | None = None
    host: str = ""
    outcome: Outcome = "read"
    """One of "read", "failed", "missing", "skipped", "foreign" and "stopped"."""
    cause: str = ""
    """Why the page was not read, in words for the user."""
    # Answered from this run's own download of the page, for another request.
    reused: bool = False
    # False for a redirect or a dead guess, which is not counted or reported as a page.
    is_page: bool = True
    counts: Counter[str] = field(default_factory=Counter)
    """Added to the run's counters, which survive a resume and sum over workers."""
    records: list[FoundRecord] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    # Set if its records may be the work of a mishap: one of `observations.SUSPECT_KINDS`.
    suspicion: str = ""
    # A spider's own SQL. It runs exactly once for the page, or not at all.
    writes: list[Callable[[Connection], None]] = field(default_factory=list)
    # A hash of what the spider found, which tells a changed page better than its bytes do.
    content: int | None = None
    # What the spider read, packed, for a later run that finds the page unchanged.
    extraction: bytes | None = None
    # Set by the re-visit middleware: makes the page's row when the visit is over.
    to_stored_page: Callable[[Visit], StoredPage] | None = None
    # What the store held of the page before this request.
    earlier_copy: StoredPage | None = None
    items_in_pipelines: int = 0
    spider_finished: bool = False

    def lose(self, outcome: Outcome, cause: str) -> None:
        """Note that the page was not read, and why."""
        self.outcome, self.cause = outcome, cause


@dataclass
class ItemContext:
    """What is known of the item in the pipelines. It holds even if a pipeline replaces the item."""

    visit: Visit
    origin: RecordOrigin | None
    # The item's identity and key, once the dedupe pipeline has worked them out.
    hashes: tuple[int, int] | None = None


current_item: ContextVar[ItemContext | None] = ContextVar("current_item", default=None)
