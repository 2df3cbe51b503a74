"""Show the journal all that a spider gives for a page, and when it has finished."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.http import Response

from webmine.crawler_component import CrawlerComponent
from webmine.downloader.failure_messages import loss_of_status
from webmine.frontier.scheduler import FrontierScheduler
from webmine.run.run import run_of

STARTS_PER_TURN = 64


class JournalMiddleware(CrawlerComponent):
    """Reports a callback's outputs to the journal. It is last, so it sees only what is kept."""

    def __init__(self, crawler: Crawler) -> None:
        run = run_of(crawler)
        if run is None:
            raise NotConfigured
        super().__init__(crawler)
        self._journal = run.journal

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Queue most start requests here. The engine takes one in three turns of the event loop."""
        engine, count = self._crawler.engine, 0
        has_frontier = isinstance(engine.scheduler, FrontierScheduler)
        async for output in start:
            is_queued_here = has_frontier and count % STARTS_PER_TURN and engine.running
            count += 1
            if is_queued_here and isinstance(output, Request):
                engine.crawl(output)
            else:
                yield output

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        assert response.request is not None
        visit, take = self._journal.visit_of(response.request), self._journal.take
        if response.status >= 400 and response.request.errback is None:
            visit.lose(*loss_of_status(response))
        try:
            async for output in result:
                if take(visit, output):
                    yield output
        except Exception as error:
            self.process_spider_exception(response, error)
            raise
        self._journal.spider_finished(visit)

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        assert response.request is not None
        visit = self._journal.visit_of(response.request)
        if not isinstance(exception, CloseSpider):
            visit.reused, visit.is_page = False, True
            visit.lose("failed", f"{type(exception).__name__}: {exception}")
        self._journal.spider_finished(visit)
