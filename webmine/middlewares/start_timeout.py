"""Fail soon when a start page hangs, on a host that has not yet served any page."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError, NotConfigured
from scrapy.http import Response

from webmine.crawler_component import CrawlerComponent
from webmine.meta_keys import FULL_TIMEOUT, IS_ROBOTS, USER_GIVEN_URL
from webmine.page.urls import host_of
from webmine.setting_values import is_set_by_user

# Enough for a server that was only waking up, or had lost the first request.
SHARE_FOR_LAST_TRY = 1 / 3


class StartTimeoutMiddleware(CrawlerComponent):
    """Gives such a page one more try, and a short one. Scrapy's RetryMiddleware then makes it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if is_set_by_user(crawler.settings, "RETRY_TIMES"):
            raise NotConfigured
        self._answering_hosts: set[str] = set()

    def process_response(self, request: Request, response: Response) -> Response:
        if IS_ROBOTS not in request.meta and "Location" not in response.headers:
            self._answering_hosts.add(host_of(request.url))
        if FULL_TIMEOUT in request.meta:  # a redirect or a retry would inherit the short one
            request.meta["download_timeout"] = request.meta.pop(FULL_TIMEOUT)
            del request.meta["max_retry_times"]
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        meta = request.meta
        if not (isinstance(exception, DownloadTimeoutError) and meta.get(USER_GIVEN_URL)):
            return
        has_own_limit = "max_retry_times" in meta or "download_timeout" not in meta
        if has_own_limit or host_of(request.url) in self._answering_hosts:
            return
        meta["max_retry_times"] = 1
        meta[FULL_TIMEOUT] = meta["download_timeout"]
        meta["download_timeout"] *= SHARE_FOR_LAST_TRY
