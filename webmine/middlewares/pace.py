"""Hold each request until its host is ready: the delay, back-off, Retry-After and the budget."""

import heapq
import logging
import math
import random
import time
from functools import cached_property
from itertools import count

from scrapy import Request, signals
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest, StopDownload
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.asyncio import CallLaterResult, call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from webmine.crawler_component import CrawlerComponent
from webmine.downloader.budget import Budget
from webmine.downloader.connections import connections_allowed
from webmine.downloader.failure_messages import cause_of
from webmine.downloader.host_queue import NOTEWORTHY_WAIT, HostQueue, HostQueueFactory
from webmine.downloader.refusals import HostGivenUp, RefusedRequest, Stopping
from webmine.downloader.shared_pace import STORE_RETRY_SECONDS, SharedPace
from webmine.downloader.waiting_requests import WaitingRequests
from webmine.meta_keys import CRAWL_DELAY, IS_ROBOTS
from webmine.page.urls import host_of, origin_of
from webmine.policies.health import is_trouble, parse_retry_after
from webmine.run.run import run_of
from webmine.scrapy_internals import is_closing, requests_in_downloader, switch_off_slot_delay
from webmine.values.durations import format_duration

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2


class PaceMiddleware(CrawlerComponent):
    """Lets each host's requests go in order of priority, as fast as is polite."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._factory = HostQueueFactory(crawler.settings)
        self._budget = Budget(crawler)
        self._waiting_requests = WaitingRequests(crawler)
        self._max_in_flight = min(
            crawler.settings.getint("CONCURRENT_REQUESTS") or math.inf, connections_allowed()
        )
        self._queues: dict[str, HostQueue] = {}
        self._in_flight: dict[Request, tuple[HostQueue, float]] = {}
        self._with_waiters: set[HostQueue] = set()
        self._held_by_total: dict[HostQueue, None] = {}  # a set that keeps its order
        self._arrivals = count()
        self._poll_timer: CallLaterResult | None = None
        crawler.signals.connect(self._closed, signals.spider_closed)

    @cached_property
    def _shared(self) -> SharedPace | None:
        run = run_of(self._crawler)
        return SharedPace(run.store) if run and not run.store.is_scratch else None

    async def process_request(self, request: Request) -> None:
        if not request.url.startswith("http"):
            return
        queue = self._queue_for(request)
        now = time.monotonic()
        refusal = self._refusal(queue, now)
        if refusal is None:
            if not queue.waiting and not self._time_to_wait(queue, request, now):
                self._admit(queue, request, now)
                return
            refusal = await self._wait_in(queue, request)
        if refusal is not None:
            # The pages that wait for a robots.txt are refused in its place, and counted then.
            raise refusal if IS_ROBOTS in request.meta else refusal.counted(self._crawler.stats)

    def process_response(self, request: Request, response: Response) -> Response:
        if request in self._in_flight:
            status = response.status
            retry_after = _retry_after(response) if status >= 400 else None
            cause = f"it answers {status}" if is_trouble(status) else None
            self._ended(request, cause, status, retry_after)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if request in self._in_flight:
            is_ours = isinstance(exception, IgnoreRequest | DownloadCancelledError | StopDownload)
            self._ended(request, None if is_ours else cause_of(exception))
        if isinstance(exception, Stopping) and self._must_return_to_jobdir(request):
            return request.replace(dont_filter=True)
        return None

    def _queue_for(self, request: Request) -> HostQueue:
        host = host_of(request.url)
        if (queue := self._queues.get(host)) is None:
            hostname = origin_of(request.url)[1]
            queue = self._queues[host] = self._factory.build(host, hostname)
            switch_off_slot_delay(self._crawler, hostname)
        scheme, crawl_delay = request.url[:5], request.meta.pop(CRAWL_DELAY, None)
        if crawl_delay is not None and queue.crawl_delays.get(scheme) != crawl_delay:
            queue.crawl_delays[scheme] = crawl_delay
            queue.pace.crawl_delay = max(queue.crawl_delays.values())
            if self._shared:
                self._shared.learned_crawl_delay(queue)
            if NOTEWORTHY_WAIT <= crawl_delay <= queue.longest_wait:
                logger.warning(
                    "%s asks for %s between requests", host, format_duration(crawl_delay)
                )
        return queue

    def _refusal(self, queue: HostQueue, now: float) -> RefusedRequest | None:
        if self._budget.is_spent:
            return self._budget.refusal()
        if (reason := queue.reason_to_give_up(now)) is None:
            return None
        if reason != queue.reported_reason:
            queue.reported_reason = reason
            self._crawler.stats.inc_value("webmine/hosts_given_up")
            logger.warning("Giving up on %s: %s", queue.host, reason)
        return HostGivenUp(f"gave up on {queue.host}: {reason}")

    def _time_to_wait(self, queue: HostQueue, request: Request, now: float) -> float:
        """Return 0 if the request may go now, and infinity if it must wait for a response."""
        if (ready_at := queue.ready_at()) > now:
            return ready_at - now
        if queue.is_full:
            return math.inf
        if len(self._in_flight) >= self._max_in_flight:
            self._held_by_total[queue] = None
            return math.inf
        if self._budget.waits_for_store:
            return STORE_RETRY_SECONDS
        if self._shared:
            return self._shared.time_to_wait(queue, IS_ROBOTS in request.meta, now)
        return 0.0

    def _admit(self, queue: HostQueue, request: Request, now: float) -> None:
        queue.pace.sent(now, random.random())
        self._in_flight[request] = queue, now
        request.meta["autothrottle_dont_adjust_delay"] = True
        if IS_ROBOTS not in request.meta:
            self._budget.spend()

    async def _wait_in(self, queue: HostQueue, request: Request) -> RefusedRequest | None:
        decision: Deferred[RefusedRequest | None] = Deferred()
        heapq.heappush(queue.waiting, (-request.priority, next(self._arrivals), request, decision))
        self._with_waiters.add(queue)
        self._poll_timer = self._poll_timer or call_later(POLL_SECONDS, self._poll)
        self._advance(queue)
        return await maybe_deferred_to_future(decision)

    def _advance(self, queue: HostQueue) -> None:
        """Let through or refuse all of a queue's requests that need wait no longer."""
        if queue.timer:
            queue.timer.cancel()
            queue.timer = None
        decided = []
        while queue.waiting:
            request, now = queue.waiting[0][2], time.monotonic()
            refusal = self._refusal(queue, now)
            if refusal is None and is_closing(self._crawler):
                refusal = Stopping("the crawl is stopping")
            if refusal is None:
                if wait := self._time_to_wait(queue, request, now):
                    if wait < math.inf:
                        queue.timer = call_later(wait, self._advance, queue)
                    break
                self._admit(queue, request, now)
            decided.append((heapq.heappop(queue.waiting)[3], refusal))
        if not queue.waiting:
            self._with_waiters.discard(queue)
        # Only requests that wait for a delay give up their place in CONCURRENT_REQUESTS. If those
        # behind a fast host did, the engine would just send more to wait with them.
        is_slow = queue.timer or queue.pace.gap or queue.health.is_paused
        uncounted = len(queue.waiting) if is_slow and queue not in self._held_by_total else 0
        if uncounted != queue.uncounted:
            self._waiting_requests.add(uncounted - queue.uncounted)
            queue.uncounted = uncounted
        for decision, refusal in decided:
            decision.callback(refusal)

    def _ended(
        self, request: Request, cause: str | None, status: int = 0, retry_after: float | None = None
    ) -> None:
        queue, sent_at = self._in_flight.pop(request)
        now, health = time.monotonic(), queue.health
        is_good = bool(status) and cause is None
        latency = request.meta.get("download_latency", now - sent_at) if is_good else None
        queue.pace.ended(sent_at, now, latency)
        if is_good:
            health.answered(sent_at)
        if cause or retry_after:
            rested_until = max(health.rests_until, now)
            if cause:
                health.failed(request.url, cause, sent_at, now, too_many=status == 429)
            if retry_after:
                health.asked_to_wait(retry_after, now)
            self._crawler.stats.inc_value("webmine/rests")
            if health.rests_until - rested_until >= NOTEWORTHY_WAIT and not queue.reason_to_give_up(
                now
            ):
                rest = format_duration(health.rests_until - now)
                logger.warning("%s rests for %s: %s", queue.host, rest, cause or "it asks for that")
        if self._shared:
            self._shared.ended(
                queue, sent_at, health.rests_until - now if cause or retry_after else 0.0
            )
        while self._held_by_total and len(self._in_flight) < self._max_in_flight:
            held = next(iter(self._held_by_total))
            del self._held_by_total[held]
            self._advance(held)
        if queue.waiting:
            self._advance(queue)

    def _poll(self) -> None:
        """Look for replaced requests and for the crawl's end, of which no signal tells."""
        active = requests_in_downloader(self._crawler)
        for request in [each for each in self._in_flight if each not in active]:
            self._ended(request, None)  # a later middleware replaced it
        if self._budget.is_spent or is_closing(self._crawler):
            for queue in list(self._with_waiters):
                self._advance(queue)
        self._poll_timer = call_later(POLL_SECONDS, self._poll) if self._with_waiters else None

    def _must_return_to_jobdir(self, request: Request) -> bool:
        """Scrapy's own JOBDIR forgets a request once it is handed out, so it has to go back."""
        is_scrapys = isinstance(self._crawler.engine.scheduler, Scheduler)
        has_job = is_scrapys and bool(self._crawler.settings.get("JOBDIR"))
        return has_job and request.callback is not NO_CALLBACK

    def _closed(self) -> None:
        if self._poll_timer:
            self._poll_timer.cancel()


def _retry_after(response: Response) -> float | None:
    value, date = (response.headers.get(name) or b"" for name in ("Retry-After", "Date"))
    return parse_retry_after(value.decode("latin-1"), date.decode("latin-1"), time.time())
