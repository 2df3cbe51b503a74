"""Report the feeds that the pages of any crawl name, with no request of its own.

They are stored as new feeds, and `webmine feeds poll` confirms them.
"""

import logging
import sys
import time

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache

from webmine.crawler_component import CrawlerComponent
from webmine.errors import PageError, StoreError
from webmine.feeds.discovery.mining import MinedLink, link_to, mine
from webmine.feeds.filtering import Kind, sniff
from webmine.feeds.opml import Subscription
from webmine.meta_keys import MAY_BE_PRIVATE
from webmine.page.decoding import charset_of
from webmine.page.page import Page
from webmine.page.urls import origin_of, without_user
from webmine.policies.addresses import fixed_address, is_private
from webmine.run.run import run_of
from webmine.store import feeds
from webmine.store.database import Store
from webmine.terminal import printable
from webmine.wording import plural

logger = logging.getLogger(__name__)

SWITCH = "WEBMINE_FIND_FEEDS"
# With no request to confirm it, a link must be more likely a feed than not.
LEAST_PATTERN_SCORE = 0.0
URLS_REMEMBERED = 100_000
URLS_SHOWN = 10


class FeedDiscoveryMiddleware(CrawlerComponent):
    """Stores the feeds that pages name. It works with or without webmine's add-on."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        if not settings.getbool(SWITCH, True):
            raise NotConfigured
        self._stats, self._run = crawler.stats, run_of(crawler)
        self._store = self._run.store if self._run else Store(settings.get("WEBMINE_STORE"))
        self._is_shown = settings.getbool("WEBMINE_REPORT")
        self._seen: LocalCache[str, None] = LocalCache(URLS_REMEMBERED)
        self._first: list[str] = []
        crawler.signals.connect(self._closed, signals.spider_closed)

    def process_spider_input(self, response: Response) -> None:
        links = [link for link in _feeds_named(response) if link.url not in self._seen]
        if not links:
            return
        for link in links:
            self._seen[link.url] = None
            logger.info("Feed: %s (on %s)", without_user(link.url), response.url)
        self._first += (without_user(link.url) for link in links[: URLS_SHOWN - len(self._first)])
        self._stats.inc_value("webmine/feeds/sighted", len(links))
        found = [Subscription(link.url, link.text or None) for link in links]
        try:
            seen = (found, time.time(), response.url, _is_private(response))
            self._store.transact(lambda connection: feeds.subscribe(connection, *seen))
        except StoreError as error:  # this is a side job, and must not stop the crawl
            logger.warning("The feeds on %s were not stored: %s", response.url, error)

    def _closed(self) -> None:
        count = self._stats.get_value("webmine/feeds/sighted", 0)
        lines = [f"{plural(count, 'feed')} sighted", *(f"  {url}" for url in self._first)]
        if count and not self._store.is_scratch:
            lines[0] += "; `webmine feeds poll` confirms and reads them"
        if self._is_shown:
            print(printable("\n".join(lines)), file=sys.stderr)
        else:
            logger.info("%s", lines[0])
        if self._run is None:
            self._store.close()


def _feeds_named(response: Response) -> list[MinedLink]:
    kind = sniff(response.body, complete=True) if response.status == 200 else None
    if kind is Kind.FEED:
        return [link_to(response.url)]
    if kind is None:
        return []
    content_type, link = (
        b", ".join(response.headers.getlist(name)).decode("latin-1")
        for name in ("Content-Type", "Link")
    )
    body = response.body if kind is Kind.HTML or "html" in content_type else b""
    try:
        links = mine(Page(response.url, body, charset_of(content_type), headers={"link": link}))
    except PageError:
        return []
    return [link for link in links if link.pattern_score >= LEAST_PATTERN_SCORE]


def _is_private(response: Response) -> bool:
    """Only a page of a private host may lead a later poll to one."""
    if MAY_BE_PRIVATE in response.meta:
        return response.meta[MAY_BE_PRIVATE] is True
    address = fixed_address(origin_of(response.url)[1])
    return address is not None and is_private(address)
