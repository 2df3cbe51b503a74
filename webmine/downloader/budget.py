"""Count the requests that go to the network, and end the crawl at WEBMINE_BUDGET.

A run pays for each request in the store before it is sent, so its workers share one budget.
"""

import logging
from functools import cached_property

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from webmine import counters
from webmine.downloader.refusals import OverBudget
from webmine.run.run import run_of
from webmine.scrapy_internals import is_closing
from webmine.setting_values import number
from webmine.store import budgets

logger = logging.getLogger(__name__)


class Budget:
    """The requests that a crawl may still send. The pace middleware spends it as they go."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._stats = crawler, crawler.stats
        self._limit = int(number(crawler.settings, "WEBMINE_BUDGET"))
        self._has_closed = self._is_paid = self._ran_out = False
        self._run = run_of(crawler) if self._limit else None
        if self._run:
            self._run.journal.counts_requests = False
            self._run.before_judging.append(self._refund)

    @property
    def is_spent(self) -> bool:
        """True if no further request may go. Otherwise it pays for the next one, if it can."""
        if not self._limit or self._is_paid:
            return False
        if (run := self._run) is None:
            return bool(self._stats.get_value(counters.STAT_REQUESTS, 0) >= self._limit)
        if not (self._ran_out or run.store.wait.is_under_way):
            with run.store.wait.without_blocking():
                limit = self._stored_limit
                self._is_paid = bool(run.write_once(lambda db: budgets.pay(db, run.id, limit)))
                self._ran_out = not self._is_paid
        return self._ran_out

    @property
    def waits_for_store(self) -> bool:
        """True if `is_spent` could not pay, since the store is locked or down."""
        return self._run is not None and not self._is_paid

    @cached_property
    def _stored_limit(self) -> int:
        run = self._run
        assert run is not None
        return run.transact(lambda db: budgets.open_account(db, run.id, self._limit)) or 0

    def spend(self) -> None:
        self._is_paid = False
        self._stats.inc_value(counters.STAT_REQUESTS)

    def _refund(self) -> None:
        if self._is_paid and (run := self._run):
            self._is_paid = False
            run.transact(lambda db: budgets.refund(db, run.id))

    def refusal(self) -> OverBudget:
        """The crawl closes at the first refusal, so one that just fits its budget is finished."""
        cause = f"the budget of {self._limit:,} requests is spent (WEBMINE_BUDGET)"
        if not self._has_closed and not is_closing(self._crawler):
            self._has_closed = True
            logger.warning("Stopping: %s", cause)
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="budget"))
        return OverBudget(cause)
