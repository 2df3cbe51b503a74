"""Know when a page is done, and write what it gave in one transaction with its acknowledgement.

Scrapy has no signal for "all of this page's items have passed the pipelines". The journal counts
each item out of the spider and in again at the end of the pipelines.
"""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from scrapy import Request

from webmine import counters
from webmine.meta_keys import LEASE_ID
from webmine.run.request_keys import add_dedupe_salt
from webmine.run.spider_protocol import spider_of
from webmine.run.visit import Visit
from webmine.signals import page_done
from webmine.store import frontier, observations, pages, records, runs, workers

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from webmine.run.run import Run

logger = logging.getLogger(__name__)

# Pages, or new requests, that may wait in memory between two ticks of the run's timer.
MAX_UNWRITTEN_VISITS = 500
MAX_UNWRITTEN_ENTRIES = 5_000
LOSSES_SHOWN = 10

T = TypeVar("T")


class Journal:
    """Follows each page until it is done, and writes finished pages to the store in batches."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._crawler = run.crawler
        self.leased: dict[int, Visit] = {}
        self.on_lease_done: Callable[[Visit], None] = lambda visit: None
        self._unleased: WeakKeyDictionary[Request, Visit] = WeakKeyDictionary()
        self._visits_of_items: dict[int, list[Visit]] = {}
        self._done: list[Visit] = []
        self._entries: list[frontier.FrontierEntry] = []
        self.unwritten_pages: dict[int, pages.StoredPage] = {}
        self._pages_of_visits: dict[Visit, pages.StoredPage] = {}
        # This process's share of the run's counts, as far as it is written.
        self.counts: Counter[str] = Counter()
        self.losses: list[str] = []
        # Called with the records that a write has added to the run, which no other worker had.
        self.on_accepted: Callable[[list[records.FoundRecord]], None] | None = None
        # False when a budget counts the requests, before they are sent.
        self.counts_requests = True
        self._requests_written = 0

    def visit_of(self, request: Request) -> Visit:
        """Return the request's visit. Retries and redirects of a leased request share it."""
        visit = self.leased.get(request.meta.get(LEASE_ID, -1)) or self._unleased.get(request)
        if visit is None:
            visit = self._unleased[request] = Visit(request.url)
        return visit

    def take(self, visit: Visit, output: Any) -> bool:
        """Note one output of the spider. True if it must go on to the engine."""
        if isinstance(output, Request):
            output.meta.pop(LEASE_ID, None)
            if output.dont_filter and visit.lease:
                add_dedupe_salt(output, visit.lease.key)
            # Scheduled here and now, so that it is in the frontier before its parent is done.
            self._crawler.engine.crawl(output)
            return False
        if output is not None:
            visit.items_in_pipelines += 1
            self._visits_of_items.setdefault(id(output), []).append(visit)
        return True

    def track(self, visit: Visit, outputs: Iterable[Any]) -> Iterator[Any]:
        """Pass on an errback's outputs, which no spider middleware sees."""
        try:
            yield from (output for output in outputs if self.take(visit, output))
        finally:
            self.spider_finished(visit)

    def spider_finished(self, visit: Visit) -> None:
        if not visit.spider_finished:
            visit.spider_finished = True
            if not visit.items_in_pipelines:
                self._finish_visit(visit)

    def item_enters(self, item: Any) -> Visit:
        """Return the visit that gave an item. One that came from no page gets its own."""
        visits = self._visits_of_items.get(id(item))
        if not visits:
            return Visit("", items_in_pipelines=1, spider_finished=True)
        if len(visits) == 1:
            del self._visits_of_items[id(item)]
        return visits.pop(0)

    def item_leaves(self, visit: Visit) -> None:
        visit.items_in_pipelines -= 1
        if visit.spider_finished and not visit.items_in_pipelines:
            self._finish_visit(visit)

    def add_entry(self, entry: frontier.FrontierEntry) -> None:
        self._entries.append(entry)
        if len(self._entries) >= MAX_UNWRITTEN_ENTRIES:
            self.write()

    def write(self) -> None:
        """Write all that is waiting, and tell the other workers that this one lives."""
        if self._run.worker_id is None:
            return
        sent = (
            self._crawler.stats.get_value(counters.STAT_REQUESTS, 0) if self.counts_requests else 0
        )
        written = self.write_entries_and(
            lambda db: self._write_visits(db, sent - self._requests_written)
        )
        self._done, self._requests_written = [], sent
        self.unwritten_pages.clear()
        self._pages_of_visits.clear()
        if written:
            counts, accepted = written
            self.counts.update(counts)
            if self.on_accepted:
                self.on_accepted(accepted)

    def write_entries_and(self, action: Callable[[Connection], T]) -> T | None:
        """Write only the new requests, which is quick, and run `action` in that transaction."""
        run, worker_id, has_ended = self._run, self._run.worker_id, False

        def write(connection: Connection) -> T | None:
            nonlocal has_ended
            # The heartbeat also locks the worker's row, so the run cannot end during this write.
            has_ended = worker_id is None or not workers.beat(run.store, connection, worker_id)
            if has_ended:
                return None
            assert worker_id is not None
            if cut := frontier.add(connection, run.id, self._entries):
                runs.add_counts(connection, run.id, worker_id, {counters.PAGES_CUT: cut})
            return action(connection)

        result = run.transact(write)
        self._entries = []
        if has_ended:
            run.ended_elsewhere()
        return result

    def _finish_visit(self, visit: Visit) -> None:
        if visit.outcome != "stopped":
            if visit.url:
                if visit.is_page:
                    self._count_page(visit)
                self._crawler.signals.send_catch_log(page_done, visit=visit)
            if visit.to_stored_page and visit.outcome in ("read", "foreign"):
                page = self._pages_of_visits[visit] = visit.to_stored_page(visit)
                self.unwritten_pages[page.key] = page
            visit.to_stored_page = visit.earlier_copy = None
            self._done.append(visit)
        if visit.lease:
            del self.leased[visit.lease.id]
            self.on_lease_done(visit)
        if len(self._done) >= MAX_UNWRITTEN_VISITS:
            self.write()

    def _count_page(self, visit: Visit) -> None:
        name = counters.PAGES_REUSED if visit.reused else counters.pages(visit.outcome)
        visit.counts[name] += 1
        self._crawler.stats.inc_value(counters.as_stat(name))
        if visit.outcome not in ("read", "foreign") and not visit.reused:
            loss, shown = f"{visit.url}: {visit.cause}", len(self.losses) < LOSSES_SHOWN
            if shown:
                self.losses.append(loss)
            is_warning = shown and visit.outcome in spider_of(self._crawler).warns_of
            logger.log(logging.WARNING if is_warning else logging.INFO, "%s", loss)

    def _write_visits(
        self, connection: Connection, requests: int
    ) -> tuple[Counter[str], list[records.FoundRecord]]:
        run, counts = self._run, Counter({counters.REQUESTS: requests})
        assert run.worker_id is not None
        acknowledged = frontier.acknowledge(connection, [v.lease.id for v in self._done if v.lease])
        # A page that another worker finished first is already in the store.
        visits = []
        for visit in self._done:
            if visit.lease is None:
                visits.append(visit)
            elif visit.lease.id in acknowledged:
                acknowledged.remove(visit.lease.id)
                visits.append(visit)
        found = [record for visit in visits for record in visit.records]
        repeated = records.add_found(connection, run.id, found)
        observations.add(connection, run.id, [o for visit in visits for o in visit.observations])
        stored = list(filter(None, map(self._pages_of_visits.get, visits)))
        pages.save(connection, run.stored.dataset, stored)
        for visit in visits:
            counts.update(visit.counts)
            for write in visit.writes:
                write(connection)
        if repeated and run.is_shared:
            counts[counters.DROPPED_DUPLICATE] += len(repeated)
            counts[counters.RECORDS_KEPT] -= len(repeated)
            counts[counters.DROPPED_KNOWN] -= sum(not record.written for record in repeated)
            refused = set(map(id, repeated))
            found = [record for record in found if id(record) not in refused]
        runs.add_counts(connection, run.id, run.worker_id, counts)
        return counts, found
