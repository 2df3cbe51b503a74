"""Begin or resume the run when the spider opens, and judge and end it when the spider closes."""

from collections import Counter
from dataclasses import replace

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call, sleep

from webmine.crawler_component import CrawlerComponent
from webmine.errors import Exit, StoreError
from webmine.output.checks import check_ended_run, check_outputs
from webmine.output.shared import SharedOutput, needs_store_order
from webmine.run import worker_pool
from webmine.run.run import Run
from webmine.run.spider_protocol import spider_of
from webmine.run.verdict import depends_on_results, judge
from webmine.scrapy_internals import adapt_to_redis
from webmine.signals import run_ended, run_judged
from webmine.store import records, runs, workers
from webmine.store.doubts import HistoryPlan

TICK_SECONDS = 0.5

_STATUSES: dict[Exit, runs.Status] = {Exit.DONE: "done", Exit.PARTIAL: "partial"}


class RunLifecycle(Run, CrawlerComponent):
    """The extension that takes a `Run` from its beginning to its verdict, and runs its timer."""

    def __init__(self, crawler: Crawler) -> None:
        check_outputs(crawler)
        self._pool_size = worker_pool.wanted_size(crawler)
        super().__init__(crawler, self._pool_size)
        check_ended_run(self)
        self._pool: worker_pool.WorkerPool | None = None
        self._output: SharedOutput | None = None
        self.has_ended = False
        self._timer = create_looping_call(self._tick)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._closed, signals.spider_closed)
        crawler.signals.connect(self._stopped, signals.engine_stopped)

    def _opened(self) -> None:
        self.crawler.stats.set_value("webmine/run", self.stored.name)
        self.add_facts(
            named_by_user=self.stored.named_by_user,
            is_under_redis=adapt_to_redis(self.crawler),
            is_pool_worker=worker_pool.stop_event is not None,
        )
        if (self.is_shared or needs_store_order(self)) and not self.facts.is_pool_worker:
            is_alone = self._pool_size == 1 or self.worker_id is None
            self._output = SharedOutput(self, passes_replayed=is_alone)
            if is_alone:
                self.journal.on_accepted = self._output.write
                self.before_judging.append(self._output.finish)
            else:
                others = self._pool_size - 1
                self._pool = worker_pool.WorkerPool(self.crawler, others, self.stored.name)
                self.on_tick += [self._pool.report_deaths, self._take_over_counts]
        self._is_crawling = True
        self._timer.start(TICK_SECONDS, now=False)

    def _tick(self) -> None:
        if self.facts.error is not None:
            self.stop("aborted")
        elif worker_pool.stop_event and worker_pool.stop_event.is_set():
            self.stop("shutdown")
        with self.store.wait.without_blocking():
            self.journal.write()
        if not self.store.wait.is_under_way:
            for action in self.on_tick:
                action()

    def _take_over_counts(self) -> None:
        """The first of `--workers` reports on the work of all, as it writes the records of all."""
        if counts := self.look_up(lambda db: runs.counts_of(db, self.id)):
            self.journal.counts = counts - self.counts_before

    def _closed(self, reason: str) -> None:
        self._is_crawling = False
        if self._timer.running:
            self._timer.stop()
        for action in self.before_judging:
            action()
        if self._pool:
            self._stop_pool(self._pool, reason)
        self._gather_facts(reason)
        self._is_judged = True
        ends_here = not (self.facts.earlier_ending or self.facts.is_left_to_others)
        if ends_here and not judge(self.facts).resumable:
            self.crawler.signals.send_catch_log(run_judged, run=self)
        if self._pool and self._output and judge(self.facts).keeps_output:
            output = self._output
            self._or_abort(lambda: output.write(records.found_in(self.store, self.id)))
        self._publish_exit_code()

    def _stop_pool(self, pool: worker_pool.WorkerPool, reason: str) -> None:
        if reason == "budget":  # they finish what has been paid for, and then stop by themselves
            self.transact(lambda db: workers.release(db, self.id, self.worker_id or 0))
            pool.wait(worker_pool.SECONDS_TO_STOP)
        is_idle = reason == "finished"
        pool.stop(worker_pool.SECONDS_TO_EXIT if is_idle else worker_pool.SECONDS_TO_STOP)
        self._take_over_counts()
        self.has_other_workers = False

    def _gather_facts(self, reason: str) -> None:
        if self._has_ended_elsewhere and self.is_shared:
            self.stored = self.look_up(lambda db: runs.by_id(db, self.id)) or self.stored
        if self.worker_id is None or self._has_ended_elsewhere:
            self.add_facts(earlier_ending=(self.stored.status, self.stored.message))
        elif self.is_shared:
            self.add_facts(is_left_to_others=self._leave_to_others(reason, self.worker_id))
        self.counts = self.look_up(lambda db: runs.counts_of(db, self.id)) or Counter()
        spider = spider_of(self.crawler)
        self.add_facts(
            close_reason=reason,
            counts=self.counts,
            first_loss=next(iter(self.journal.losses), ""),
            spider=spider.verdict_facts(),
        )
        if depends_on_results(self.facts):
            self.add_facts(override=spider.review(judge(self.facts), self.counts))

    def _leave_to_others(self, reason: str, worker_id: int) -> bool:
        if self.facts.is_pool_worker:
            return True
        if reason == "budget" or (reason == "finished" and self.facts.is_under_redis):
            # Others may still have pages under way, which ending the run would throw away.
            return bool(
                self.transact(lambda db: runs.leave_to_others(self.store, db, self.id, worker_id))
            )
        return False

    async def _stopped(self) -> None:
        # After a Ctrl-C, Scrapy does not wait for a close that is under way, nor so for the output.
        while self.crawler.engine.spider is not None:
            await sleep(TICK_SECONDS / 10)
        self.end()

    def end(self) -> None:
        self._is_judged = self.has_ended = True
        try:
            if self.worker_id is not None and not self._store_is_broken:
                self._store_ending(self.worker_id)
        except StoreError as error:
            self.add_facts(error=str(error))
        self._publish_exit_code()
        self.crawler.signals.send_catch_log(run_ended, run=self)
        self.store.close()

    def _store_ending(self, worker_id: int) -> None:
        verdict = judge(self.facts)
        if verdict.resumable or self.facts.is_left_to_others:
            runs.leave(self.store, self.id, worker_id, verdict.message)
            return
        ending = runs.Ending(
            _STATUSES.get(verdict.exit_code, "failed"),
            verdict.message,
            verdict.complete,
            verdict.enters_history,
            {**self.details, "losses": self.journal.losses},
            self._allowed_plan(),
        )
        self.stored = runs.end(self.store, self.id, ending)

    def _allowed_plan(self) -> HistoryPlan | None:
        """The user's code may have found the run incomplete since the plan was made."""
        if self.history_plan is None or judge(replace(self.facts, doubts=None)).complete:
            return self.history_plan
        return replace(self.history_plan, removed=[])
