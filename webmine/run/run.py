"""The run: one crawl's entry in the store, as the components of one process use it."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy.utils.defer import deferred_from_coro

from webmine import counters
from webmine.errors import InputError, StoreError, WebmineError
from webmine.run.journal import Journal
from webmine.run.spider_protocol import spider_of
from webmine.run.verdict import RunFacts, Verdict, judge
from webmine.store import records, runs, workers
from webmine.store.database import Store
from webmine.store.doubts import HistoryPlan
from webmine.store.subclass_histories import separate

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from sqlalchemy import Connection

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Run:
    """A crawl's store, journal and verdict. The signals `run_judged` and `run_ended` pass it.

    Components get it from `run_of`. The extension `RunLifecycle` begins and ends it.
    """

    def __init__(self, crawler: Crawler, pool_size: int = 1) -> None:
        self.crawler = crawler
        self.store = Store(crawler.settings.get("WEBMINE_STORE"))
        plan = spider_of(crawler).plan_run()
        if plan.name and self.store.is_scratch:
            raise InputError("run= and JOBDIR need the store, and WEBMINE_STORE is off")
        if not self.store.is_scratch and (
            note := self.store.transact(lambda db: separate(db, plan))
        ):
            logger.warning("%s", note)
        # `worker_id` is None when the run had already ended, and only its output is wanted again.
        self.stored, self.worker_id = runs.begin(self.store, plan)
        self.id = self.stored.id
        with self.store.reading() as connection:
            self.has_other_workers = len(workers.living(self.store, connection, self.id)) > 1
            self.counts_before = runs.counts_of(connection, self.id)
            self.last_record_before = records.last_found_id(connection, self.id)
        # Other processes can join a run only by its name.
        self.is_shared = plan.name is not None or pool_size > 1
        self.journal = Journal(self)
        self.on_tick: list[Callable[[], None]] = []
        self.before_judging: list[Callable[[], None]] = [self.journal.write]
        self.started = time.monotonic()
        self.counts = self.counts_before
        """The whole run's counters, by the names in `webmine.counters`. Final once it is judged."""
        self.details: dict[str, Any] = {}
        """Anything that is to be stored with the run, as JSON."""
        self.history_plan: HistoryPlan | None = None
        self.facts = RunFacts(has_store=not self.store.is_scratch, is_offline=plan.is_offline)
        self._is_crawling = self._is_judged = False
        self._store_is_broken = self._has_ended_elsewhere = False

    @property
    def verdict(self) -> Verdict | None:
        """How the run went, or None while it is under way. `run_judged` may assign another."""
        return judge(self.facts) if self._is_judged else None

    @verdict.setter
    def verdict(self, verdict: Verdict) -> None:
        # Whoever assigns it has seen what the facts so far gave, so they are not applied twice.
        self.facts = replace(self.facts, override=verdict, doubts=None, drift=None, error=None)

    def add_facts(self, **facts: Any) -> None:
        """Set fields of `RunFacts`. This is how a component bears on the verdict."""
        self.facts = replace(self.facts, **facts)
        self._publish_exit_code()

    def transact(self, action: Callable[[Connection], T]) -> T | None:
        """Run `action` in a transaction. If the store fails, abort the run and return None."""
        return self._or_abort(lambda: self.store.transact(action))

    def look_up(self, action: Callable[[Connection], T]) -> T | None:
        """As `transact`, for an action that only reads."""
        return self._or_abort(lambda: self.store.patiently(self.store.glancing, action))

    def write_once(self, statement: Callable[[Connection], T]) -> T | None:
        """As `transact`, for a single statement on a row that all workers write."""
        return self._or_abort(lambda: self.store.patiently(self.store.writing_once, statement))

    def ended_elsewhere(self) -> None:
        """Another worker has ended the run, so this one can write nothing more."""
        if not self._has_ended_elsewhere:
            self._has_ended_elsewhere = True
            self.stop("finished")

    def abort(self, error: WebmineError) -> None:
        """Fail the run for a cause outside the site. What it has stored can be resumed."""
        if self.facts.error is None:
            self.add_facts(error=str(error))
            self.stop("aborted")

    def stop(self, reason: str) -> None:
        """Close the spider. The run ends with what it has, and is not complete."""
        if self._is_crawling:
            deferred_from_coro(self.crawler.engine.close_spider_async(reason=reason))

    def _publish_exit_code(self) -> None:
        """Scrapy logs the stats before the run has ended, and Scrapyd keeps no other exit code."""
        if verdict := self.verdict:
            self.crawler.stats.set_value(counters.STAT_EXIT_CODE, int(verdict.exit_code))

    def _or_abort(self, attempt: Callable[[], T]) -> T | None:
        # Waiting for the store blocks the whole crawl, on purpose: nothing fetched could be kept.
        if not self._store_is_broken:
            try:
                return attempt()
            except StoreError as error:
                self._store_is_broken = True
                self.abort(error)
        return None


def run_of(crawler: Crawler) -> Run | None:
    """Return the crawl's run. It has none if a project lists middlewares without the add-on."""
    return crawler.get_extension(Run)


def required_run_of(crawler: Crawler) -> Run:
    run = run_of(crawler)
    assert run is not None, "this needs the RunLifecycle extension"
    return run
