"""Let other schedulers than the frontier agree with it on which requests are duplicates."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy.utils.request import RequestFingerprinter

from webmine.crawler_component import CrawlerComponent
from webmine.meta_keys import DEDUPE_SALT, FETCH_VARIANT
from webmine.page.urls import is_web_url, page_key
from webmine.values.hashing import hash_bytes


class PageDupeFilter(RFPDupeFilter):
    """Takes URLs that differ only in a session id or in tracking for one page."""

    def request_seen(self, request: Request) -> bool:
        url = request.url
        # A site that redirects to the same page with a session id must not lose that page.
        if is_web_url(url) and "redirect_urls" not in request.meta:
            _, mark, fragment = url.partition("#")  # a custom fingerprinter may want it
            if (key := page_key(url) + mark + fragment) != url:
                request = request.replace(url=key)
        return super().request_seen(request)


class Fingerprinter(CrawlerComponent):
    """Scrapy's fingerprint, with the request's dedupe salt and its way of fetching added.

    The HTTP cache stores pages by it, and must not give the plain page for the rendered one.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._stock = RequestFingerprinter(crawler)

    def fingerprint(self, request: Request) -> bytes:
        salt = request.meta.get(DEDUPE_SALT, "") + request.meta.get(FETCH_VARIANT, "")
        suffix = hash_bytes(salt.encode()).to_bytes(8, signed=True) if salt else b""
        return self._stock.fingerprint(request) + suffix
