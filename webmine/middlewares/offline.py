"""Answer every request from the store of pages, and send none."""

from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from webmine import counters
from webmine.crawler_component import CrawlerComponent
from webmine.downloader.refusals import NotStored
from webmine.downloader.stored_responses import bodiless_key, storage_key, stored_response
from webmine.errors import InputError
from webmine.run.run import required_run_of
from webmine.store import pages


class OfflineMiddleware(CrawlerComponent):
    """Gives the last answer that a run of this dataset got. A page that none has read fails."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._run = required_run_of(crawler)
        if self._run.store.is_scratch:
            raise InputError("--offline needs the store, and WEBMINE_STORE is off")

    def process_request(self, request: Request) -> Response:
        run = self._run
        key = storage_key(run.stored.dataset, request)
        page, other = (run.look_up(partial(pages.find, key=k)) for k in (key, bodiless_key(key)))
        # A site may send a visitor away and back, as to set a cookie.
        has_passed = request.url in request.meta.get("redirect_urls", ())
        is_later = other and not (page and page.history.checked_at > other.history.checked_at)
        if other and is_later and not (page and has_passed):
            return stored_response(request, other.content, other.headers, b"")
        if page is None:
            cause = f"no earlier run of {run.stored.dataset} has stored it, and this one is offline"
            raise NotStored(cause).counted(self._crawler.stats)
        run.journal.visit_of(request).counts[counters.OFFLINE] += 1
        return stored_response(request, 200, page.headers, page.body)
