"""Scrapy's CLOSESPIDER_* limits, counting only the pages and records that the user means."""

from typing import Any

from scrapy import Request, Spider
from scrapy.extensions.closespider import CloseSpider
from scrapy.http import Response

from webmine.meta_keys import IS_ROBOTS, SIGNING_IN
from webmine.traversal.request_state import CrawledRecord


class CloseSpiderLimits(CloseSpider):
    """Counts neither robots.txt and a sign-in as pages, nor a resumed run's earlier records."""

    def page_count(self, response: Response, request: Request, spider: Spider) -> None:
        if IS_ROBOTS not in request.meta and SIGNING_IN not in request.meta:
            super().page_count(response, request, spider)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if not (isinstance(item, CrawledRecord) and item.origin.replayed):
            super().item_scraped(item, spider)
