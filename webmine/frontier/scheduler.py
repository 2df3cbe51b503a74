"""A Scrapy scheduler whose queue is the store's frontier.

Requests are leased a few at a time for each host and handed out in turn, so memory stays flat
however long the queue is, and a slow host keeps only its own requests waiting.
"""

from __future__ import annotations

import logging
from collections import Counter, deque
from itertools import islice
from typing import TYPE_CHECKING

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler

from webmine.crawler_component import CrawlerComponent
from webmine.frontier.stored_requests import from_json, to_json
from webmine.meta_keys import LEASE_ID, QUOTA, USER_GIVEN_URL
from webmine.page.urls import host_of, is_web_url
from webmine.run.request_keys import add_dedupe_salt, request_key
from webmine.run.run import required_run_of
from webmine.run.visit import Visit
from webmine.scrapy_internals import is_scraping, requests_in_downloader, wake_engine
from webmine.store import frontier, workers

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from sqlalchemy import Connection

logger = logging.getLogger(__name__)

MAX_UNDER_WAY = 1_024
MAX_LEASE = 128
STARTS_PER_WRITE = 256
HOSTS_PER_LEASE = 16
HOSTS_PER_SEARCH = 256
# DNS allows no longer name, and an index of PostgreSQL's no name of any length.
MAX_HOST_LENGTH = 300
TICKS_PER_RECOVERY = 4


class FrontierScheduler(CrawlerComponent, BaseScheduler):
    """Queues requests in the store, so that a run can be resumed and shared by workers."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run = required_run_of(crawler)
        self._run, self._journal, self._wait = run, run.journal, run.store.wait
        # One more than may be in flight, so that a host's next request is always at hand.
        self._max_per_host = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") + 1
        self._max_in_flight = crawler.settings.getint("CONCURRENT_REQUESTS") or MAX_UNDER_WAY
        self._depth_limit = crawler.settings.getint("DEPTH_LIMIT")
        # Retries and redirects, which go on under their lease, and requests that are not JSON.
        self._in_memory: deque[Request] = deque()
        self._seen_in_memory: set[int] = set()
        self._leases_by_host: dict[str, deque[frontier.Lease]] = {}
        self._lease_ids: set[int] = set()
        self._under_way: Counter[str] = Counter()
        self._hosts_with_queue: set[str] = set()
        # Hosts that may send another request, as ordered sets: those for which this worker holds
        # a lease, and those for which it must first get one from the store.
        self._hosts_ready: dict[str, None] = {}
        self._hosts_needing_lease: dict[str, None] = {}
        self._search_after = ""
        self._is_starting, self._starts_unwritten = False, 0
        self._ticks = self._idle_ticks = self._handed_out = self._handed_out_before = 0

    def open(self, spider: Spider) -> None:
        self._spider = spider
        self._journal.on_lease_done = self._lease_done
        self._run.on_tick.append(self._tick)
        self._find_hosts()

    def close(self, reason: str) -> None:
        if reason == "shutdown":
            self._wait.cut_short()

    def __len__(self) -> int:
        """The requests that are not done, counted up to a bound that keeps this quick."""
        count = self._run.look_up(lambda db: frontier.count_open(db, self._run.id, 50_000))
        return count or 0

    def enqueue_request(self, request: Request) -> bool:
        if request.meta.get(LEASE_ID) in self._journal.leased:
            self._in_memory.append(request)
            return True
        if self._run.worker_id is None:
            return False
        if 0 < self._depth_limit < request.meta.get("depth", 0):
            # It will be refused, and must not keep a shorter way to its page from being taken.
            add_dedupe_salt(request, "too deep")
        try:
            stored = to_json(request, self._spider)
        except (TypeError, ValueError) as error:
            return self._keep_in_memory(request, error)
        host = host_of(request.url)[:MAX_HOST_LENGTH] if is_web_url(request.url) else ""
        quota = request.meta.get(QUOTA)
        self._journal.add_entry(
            frontier.FrontierEntry(
                request_key(request), host, -request.priority, stored, quota and tuple(quota)
            )
        )
        self._crawler.stats.inc_value("scheduler/enqueued")
        if request.meta.get(USER_GIVEN_URL):
            self._starts_unwritten += 1
            self._is_starting = True
        self._hosts_with_queue.add(host)
        self._update_host_state(host)
        return True

    def next_request(self) -> Request | None:
        if self._in_memory:
            return self._in_memory.popleft()
        # While the store is locked or down, the pages under way finish and no others begin.
        if len(self._journal.leased) >= MAX_UNDER_WAY or self._wait.is_under_way:
            return None
        # Start requests come one for each turn of the event loop. A transaction for each would
        # cost more than its page, so they are left to gather while they keep coming.
        is_gathering = self._is_starting and self._starts_unwritten < STARTS_PER_WRITE
        self._is_starting = False
        with self._wait.without_blocking():
            while self._hosts_needing_lease and not self._hosts_ready and not is_gathering:
                self._starts_unwritten = 0
                self._lease()
        if not self._hosts_ready:
            return None
        host = next(iter(self._hosts_ready))
        del self._hosts_ready[host]
        lease = self._leases_by_host[host].popleft()
        if not self._leases_by_host[host]:
            del self._leases_by_host[host]
        self._under_way[host] += 1
        self._handed_out += 1
        self._update_host_state(host)
        request = from_json(lease.request, self._spider)
        request.meta[LEASE_ID] = lease.id
        self._journal.leased[lease.id] = Visit(request.url, lease, host)
        self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def has_pending_requests(self) -> bool:
        """True while any worker of the run has a request queued or leased."""
        if self._in_memory or self._lease_ids or self._hosts_needing_lease:
            return True
        with self._wait.without_blocking():
            self._journal.write()
            return bool(self._run.transact(self._has_open_requests))
        return True  # the store is locked or down

    def _has_open_requests(self, connection: Connection) -> bool:
        if self._run.worker_id is None:
            return False
        # This worker knows of no lease. The store may still list some, if the connection broke
        # just after it granted them, and those would keep the run open for ever.
        workers.release(connection, self._run.id, self._run.worker_id)
        return frontier.has_open_requests(connection, self._run.id)

    def _keep_in_memory(self, request: Request, error: Exception) -> bool:
        if not self._seen_in_memory and not self._run.store.is_scratch:
            logger.warning(
                "%s cannot be stored, so a resumed run would miss it: %s", request, error
            )
        key = request_key(request)
        if key in self._seen_in_memory and not request.dont_filter:
            return False
        self._seen_in_memory.add(key)
        self._in_memory.append(request)
        return True

    def _update_host_state(self, host: str) -> None:
        if self._under_way[host] >= self._max_per_host:
            return
        if host in self._leases_by_host:
            self._hosts_ready[host] = None
        elif host in self._hosts_with_queue:
            self._hosts_needing_lease[host] = None

    def _lease_done(self, visit: Visit) -> None:
        assert visit.lease is not None
        self._lease_ids.discard(visit.lease.id)
        self._under_way[visit.host] -= 1
        if not self._under_way[visit.host]:
            del self._under_way[visit.host]
        self._update_host_state(visit.host)

    def _lease(self) -> None:
        hosts = list(islice(self._hosts_needing_lease, HOSTS_PER_LEASE))
        # Lease what a tick will use: transactions stay rare, and other workers get their share.
        recent_rate = max(self._handed_out, self._handed_out_before)
        least = min(self._max_per_host, self._max_in_flight // len(hosts) + 1)
        count = min(max(recent_rate // max(len(self._hosts_with_queue), 1), least), MAX_LEASE)
        run_id, worker_id = self._run.id, self._run.worker_id or 0
        leased = self._journal.write_entries_and(
            lambda db: {h: frontier.lease(db, run_id, worker_id, h, count) for h in hosts}
        )
        for host in hosts:
            leases = leased[host] if leased else []
            del self._hosts_needing_lease[host]
            if len(leases) < count:
                self._hosts_with_queue.discard(host)
            # A worker that was thought dead lost its leases, and may be granted the same again.
            if fresh := deque(lease for lease in leases if lease.id not in self._lease_ids):
                self._leases_by_host[host] = fresh
                self._lease_ids.update(lease.id for lease in fresh)
            self._update_host_state(host)

    def _find_hosts(self) -> None:
        """Look for requests that an earlier process or another worker queued."""
        hosts = self._run.look_up(
            lambda db: frontier.queued_hosts(db, self._run.id, self._search_after, HOSTS_PER_SEARCH)
        )
        self._search_after = hosts[-1] if hosts and len(hosts) == HOSTS_PER_SEARCH else ""
        for host in hosts or ():
            self._hosts_with_queue.add(host)
            self._update_host_state(host)

    def _tick(self) -> None:
        self._ticks += 1
        self._handed_out_before, self._handed_out = self._handed_out, 0
        with self._wait.without_blocking():
            if self._ticks % TICKS_PER_RECOVERY == 0:
                self._run.transact(self._recover)
            if not self._hosts_needing_lease:
                self._find_hosts()
        self._end_dropped_visits()
        wake_engine(self._crawler)

    def _recover(self, connection: Connection) -> None:
        self._run.store.evict_frozen(connection)
        workers.recover_leases(self._run.store, connection, self._run.id)

    def _end_dropped_visits(self) -> None:
        """End visits whose request a component dropped in silence, such as an offsite redirect."""
        crawler = self._crawler
        busy = is_scraping(crawler) or requests_in_downloader(crawler) or self._in_memory
        self._idle_ticks = 0 if busy or self._handed_out_before else self._idle_ticks + 1
        if self._idle_ticks > 1:
            for visit in list(self._journal.leased.values()):
                if visit.outcome == "read" and not visit.spider_finished:
                    visit.lose("skipped", "a Scrapy component dropped the request")
                self._journal.spider_finished(visit)
