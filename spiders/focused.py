"""The spider that finds more pages like a topic's examples.

`start` leads through the stages in turn: the examples, the search, the crawl, the downloads, the
results. The results come last because the judge is at its best when it has seen every page.
"""

from __future__ import annotations

import math
import shlex
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy import Request

from webmine.errors import InputError, PageError, WebmineError
from webmine.focus.document import read_page, read_plain
from webmine.focus.downloads import Downloads
from webmine.focus.search import sources_for
from webmine.focus.visits import RESULT_COLUMNS, FetchOutcome, Order, Purpose, Result
from webmine.meta_keys import MAY_BE_PRIVATE, STARTS_SCOPE, STATE
from webmine.page.urls import is_web_url
from webmine.run.job_folder import run_kept_in
from webmine.run.verdict import SpiderFacts
from webmine.store import focus
from webmine.store.database import Store
from webmine.store.runs import RunPlan, find_run
from webmine.values.columns import Column
from webmine.values.hashing import stable_hash
from webmine.wording import plural

from .base import WebmineSpider
from .focused_arguments import TOPIC_ARGUMENTS, crawl_for, file_hashes, take_over, topic_of
from .focused_dispatcher import BudgetedDispatcher, redirect_of, single_request
from .focused_memory import KEPT_IN_STORE, download, remembered_documents
from .focused_search import Hit, search

if TYPE_CHECKING:
    from scrapy.http import Response
    from scrapy.settings import BaseSettings

    from webmine.run.visit import Visit as PageVisit

# A request that is under way cannot profit from the answers to the others. That matters most at
# the start, so the crawl begins with one at a time, and allows one more after so many pages.
PAGES_PER_REQUEST_UNDER_WAY = 100
MAX_UNDER_WAY = 8
HITS_AS_EXAMPLES = 5

_ONE_WORKER = 'the run "{}" has a worker already, and a focused crawl takes only one'
# The keys of a topic that may differ when its run is resumed.
_MAY_CHANGE = {"budget", "wanted", "politeness", "description"}


class FocusedSpider(WebmineSpider):
    """Spends a budget of requests on the links most likely to lead to a topic's pages."""

    name = "focused"
    argument_names = ("config", "url", "urls", *TOPIC_ARGUMENTS)
    refuses_other_arguments = True
    key = ("url",)
    declares_all_columns = True
    takes_workers = False

    # A path, a name in configs/, JSON text or a dict.
    config: Any = None

    def prepare(self, settings: BaseSettings) -> None:
        arguments = {**self.arguments, "listed": self.listed_urls()}
        topic = topic_of(self.config, arguments, settings)
        self.rules_digest = f"{stable_hash(topic.model_dump(exclude=_MAY_CHANGE)):x}"
        plain = {
            key: [self.without_credentials(url) if is_web_url(url) else url for url in urls]
            for key, urls in topic.model_dump(include={"examples", "negatives", "start"}).items()
        }
        self.topic = topic = topic.model_copy(update=plain)
        self.dataset = topic.name
        self.columns = (*RESULT_COLUMNS, *([Column("file")] if topic.download else []))
        self._deadline = time.monotonic() + (take_over(settings, "CLOSESPIDER_TIMEOUT") or math.inf)
        # It only names the run: Scrapy's queue on disk would send requests outside the budget.
        self._job_folder = settings.get("JOBDIR")
        settings.set("JOBDIR", None, settings.getpriority("JOBDIR") or 0)
        self._sources = sources_for(topic)
        self._crawl = crawl_for(topic)
        self._downloads = Downloads(topic) if topic.download else None
        self._dispatcher: BudgetedDispatcher | None = None
        self._written: set[str] = set()
        self._failure = self._first_loss = ""
        self._notes: list[str] = []

    def plan_run(self) -> RunPlan:
        plan = replace(super().plan_run(), scope=0)  # the digest covers the arguments
        plan = replace(plan, name=plan.name or run_kept_in(self._job_folder))
        if plan.name:
            with Store(self.settings.get("WEBMINE_STORE")) as store:
                earlier = find_run(store, plan.dataset, plan.name)
            if earlier and earlier.status == "running":
                raise InputError(_ONE_WORKER.format(plan.name))
        return plan

    def fixed_inputs(self) -> dict[str, Any]:
        return super().fixed_inputs() | {"the example files or the model": file_hashes(self.topic)}

    async def start(self) -> AsyncIterator[Any]:
        run = self.current_run()
        async for replayed in super().start():
            self._written.add(replayed["url"])
            yield replayed
        try:
            if run.has_other_workers:  # two began at the same moment
                raise InputError(_ONE_WORKER.format(run.stored.name))
            if run.worker_id is not None:
                async for output in self._stages():
                    yield output
        except WebmineError as error:
            run.abort(error)

    def parse(self, response: Response, **kwargs: Any) -> None:
        assert response.request is not None
        try:
            self._record_outcome(response.request, response)
        except PageError as error:
            is_user_given = response.meta[STARTS_SCOPE]
            self.visit_of(response.request).lose(
                "failed" if is_user_given else "skipped", str(error)
            )
            self._record_outcome(response.request, None)
        except WebmineError as error:
            self.current_run().abort(error)
        finally:
            self._answered(response.request)

    def page_lost(self, request: Request, visit: PageVisit) -> Iterable[Any]:
        try:
            self._record_outcome(request, None)
        finally:
            self._answered(request)
        return ()

    def closed(self, reason: str) -> None:
        if self._dispatcher:
            self._dispatcher.close()

    def verdict_facts(self) -> SpiderFacts:
        return SpiderFacts("ranking", failure=self._failure)

    def summary(self, counts: Counter[str]) -> Iterable[str]:
        return self._notes

    async def _stages(self) -> AsyncIterator[Any]:
        run, topic, crawl = self.current_run(), self.topic, self._crawl
        terms = topic.strategy, topic.budget, topic.min_score
        if not (begun := run.transact(lambda db: focus.begin(db, run.id, *terms))):
            return
        spent, hits = begun
        dispatcher = self._dispatcher = BudgetedDispatcher(run, spent, self._deadline)
        for purpose, entries in (
            (Purpose.EXAMPLE, topic.examples),
            (Purpose.NEGATIVE, topic.negatives),
        ):
            for url in filter(is_web_url, entries):
                crawl.ask_for(url, purpose)
        for state in focus.visits_of(run.store, run.id):
            crawl.record(FetchOutcome.from_json(state))
        async for request in self._fetch(crawl.next_asked):
            yield request
        if hits is None:
            hits = await self._search(dispatcher)
        if not crawl.examples or not (topic.examples or topic.model):
            for url, may_be_private in hits[:HITS_AS_EXAMPLES] if topic.query else ():
                crawl.ask_for(url, Purpose.HIT_EXAMPLE, may_be_private)
            async for request in self._fetch(crawl.next_asked):
                yield request
        if self._add_start_pages(hits):
            async for request in self._fetch(crawl.next_order):
                yield request
            async for output in self._conclude(dispatcher):
                yield output

    async def _search(self, dispatcher: BudgetedDispatcher) -> list[Hit]:
        from webmine.focus.model import top_terms

        run, query = (
            self.current_run(),
            self.topic.query or " ".join(top_terms(self._crawl.examples)),
        )
        if not (self._sources and query):
            return []
        hits = await search(self.topic, self._sources, query, dispatcher)
        run.transact(lambda db: focus.set_hits(db, run.id, hits))
        self._notes.append(f'search: {plural(len(hits), "hit")} to crawl for "{query}"')
        return hits

    def _add_start_pages(self, hits: list[Hit]) -> bool:
        """Give the crawl its start pages. False if it has nothing to go by."""
        from webmine.focus.graph import Role

        topic, crawl = self.topic, self._crawl
        if not crawl.examples and topic.query and topic.start:
            self.logger.warning("No example could be read, so pages are judged by the query alone")
            crawl.add(read_plain("file:///query", topic.query), Role.EXAMPLE)
        if not crawl.examples:
            loss = self._first_loss or "the search found nothing"
            self._failure = f"no example could be read: {loss}"
            return False
        for url in topic.start:
            crawl.ask_for(url, Purpose.START)
        for url, may_be_private in hits:
            crawl.ask_for(url, Purpose.HIT, may_be_private)
        if crawl.strategy.remembers:
            sites = filter(is_web_url, [*topic.start, *topic.examples])
            for document in remembered_documents(self, sites):
                node = crawl.graph.find(document.url)
                if node is None or crawl.graph.page_of[node] < 0:
                    crawl.add(document, Role.REMEMBERED)
        return True

    async def _conclude(self, dispatcher: BudgetedDispatcher) -> AsyncIterator[Any]:
        from webmine.focus.model import model_json

        run, topic, crawl = self.current_run(), self.topic, self._crawl
        if not crawl.pages_crawled:
            loss = self._first_loss or 'give "start", or an "allow" that fits the links'
            self._failure = f"no page but the examples could be read: {loss}"
            return
        judged, model = list(crawl.verdicts()), model_json(crawl)
        verdicts = {at: focus.PageScore(score, r and r._asdict()) for at, score, r in judged}
        run.transact(lambda db: focus.conclude(db, run.id, verdicts, model))
        results = [result for _, _, result in judged if result]
        self._notes.append(self._result_summary(results, dispatcher))
        if (downloads := self._downloads) is not None:
            for result in results:
                if not result.related:
                    downloads.add_result(result.url, crawl.is_private(result.url))
            async for request in download(self, downloads, dispatcher, topic.budget):
                yield request
            self._notes.append(downloads.conclude())
        if not run.store.is_scratch:
            self._notes.append(f"report: webmine focus report {shlex.quote(topic.name)} -o FILE")
        for place, result in enumerate(results):
            record = result._asdict()
            if downloads is not None:
                file = downloads.files.get(result.url)
                record["file"] = str(file) if file else None
            if result.url not in self._written:
                yield self.record(record, f"{place:06d}")

    def _result_summary(self, results: list[Result], dispatcher: BudgetedDispatcher) -> str:
        related = sum(result.related for result in results)
        if self._crawl.has_enough():
            ending = "as many as wanted"
        elif dispatcher.spent >= self.topic.crawl_budget:
            ending = f"the budget is spent, and {plural(len(self._crawl.frontier), 'link')} left"
        else:
            ending = "the time is up" if dispatcher.is_late else "no link is left"
        found = f"{len(results) - related:,} on topic"
        if related:
            found += f", {related:,} related"
        return f"{self.topic.strategy}: {found} in {plural(dispatcher.spent, 'request')}; {ending}"

    def _fetch(self, next_order: Callable[[], Order | None]) -> AsyncIterator[Request]:
        def next_request() -> Request | None:
            if (order := next_order()) is None:
                return None
            is_user_given = order.purpose in (Purpose.EXAMPLE, Purpose.NEGATIVE, Purpose.START)
            state = {"url": order.url, "purpose": order.purpose}
            meta = {"depth": order.depth, **(KEPT_IN_STORE if self.topic.download else {})}
            return single_request(self, order.url, state, meta, order.may_be_private, is_user_given)

        def width() -> int:
            return min(1 + self._crawl.pages_crawled // PAGES_PER_REQUEST_UNDER_WAY, MAX_UNDER_WAY)

        assert self._dispatcher is not None
        return self._dispatcher.deliver(next_request, self.topic.crawl_budget, width)

    def _record_outcome(self, request: Request, response: Response | None) -> None:
        state, is_private = request.meta[STATE], request.meta.get(MAY_BE_PRIVATE) is True
        moved_to = redirect_of(response) if response else None
        page = self.page_of(response) if response and not moved_to else None
        if (wish := state.get("wish")) and self._downloads is not None:
            if moved_to:
                self._downloads.moved(wish, moved_to)
            elif page:
                self._downloads.save(wish, page, is_private)
            return
        document = read_page(page) if page else None
        purpose, run, crawl = Purpose(state["purpose"]), self.current_run(), self._crawl
        if document and not document.counts and purpose.is_example:
            raise PageError("it holds no text")
        if moved_to and purpose is Purpose.START and not self.topic.allows(moved_to):
            raise PageError(f'it redirects to {moved_to}, which "allow" does not match')
        visit, number = (
            FetchOutcome(state["url"], purpose, document, moved_to, is_private),
            crawl.visits,
        )
        crawl.record(visit)
        score, result = crawl.last_verdict()
        assert self._dispatcher is not None
        progress = {"spent": self._dispatcher.spent, "waiting": len(crawl.frontier)}
        verdict = focus.PageScore(score, result and result._asdict())
        run.transact(
            lambda db: focus.add_visit(db, run.id, number, visit.to_json(), verdict, **progress)
        )

    def _answered(self, request: Request) -> None:
        if (cause := self.visit_of(request).cause) and not self._first_loss:
            self._first_loss = f"{request.url}: {cause}"
        assert self._dispatcher is not None
        self._dispatcher.answered(request)
