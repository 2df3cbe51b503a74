"""Send configured headers and a URL's user:password to their own origin, and nowhere else.

They are on the request only while it is on the wire. So no redirect, retry, stored request,
Referer or log line can carry them.
"""

from base64 import b64encode
from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar
from urllib.parse import unquote_to_bytes, urlsplit
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.python import to_bytes

from webmine.crawler_component import CrawlerComponent
from webmine.page.urls import is_web_url, origin_of
from webmine.run.spider_protocol import CrawlSpider, spider_of
from webmine.scrapy_internals import use_bundled_suffix_list

_Origin = tuple[str, str, int]
_T = TypeVar("_T")


class CredentialsMiddleware(CrawlerComponent):
    """Adds private headers to a request as it is sent, and takes them off again."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        use_bundled_suffix_list()
        self._from_urls: dict[_Origin, bytes] = {}
        self._replaced: WeakKeyDictionary[Request, dict[str, list[bytes]]] = WeakKeyDictionary()

    @cached_property
    def _spider(self) -> CrawlSpider:
        return spider_of(self._crawler)

    def take_from_url(self, request: Request, is_user_given: bool) -> Request:
        """Remember a URL's user:password, and return the request without it."""
        if "@" not in request.url or not is_web_url(request.url):
            return request
        parts = urlsplit(request.url)
        user, at, host = parts.netloc.rpartition("@")
        if not at:
            return request
        origin = origin_of(request.url)
        if user and (is_user_given or origin not in self._from_urls):
            pair = unquote_to_bytes(user if ":" in user else f"{user}:")
            self._from_urls[origin] = b"Basic " + b64encode(pair)
        return request.replace(url=parts._replace(netloc=host).geturl())

    def user_agent_for(self, request: Request) -> str | None:
        headers = (
            _for_origin(self._spider.private_headers_of(request), origin_of(request.url)) or {}
        )
        return next((headers[name] for name in headers if name.lower() == "user-agent"), None)

    def process_request(self, request: Request) -> None:
        configured = self._spider.private_headers_of(request)
        if not (configured or self._from_urls) or not request.url.startswith("http"):
            return
        origin = origin_of(request.url)
        added: dict[str, str | bytes] = {}
        basic = _for_origin(self._from_urls, origin)
        if basic and "Authorization" not in request.headers:
            added["Authorization"] = basic
        for name, value in (_for_origin(configured, origin) or {}).items():
            added[name.title()] = value
        self._replaced[request] = {name: request.headers.getlist(name) for name in added}
        if "Cookie" in added and (from_jar := request.headers.get("Cookie")):
            added["Cookie"] = to_bytes(added["Cookie"]) + b"; " + from_jar
        for name in added:
            request.headers[name] = added[name]

    def process_response(self, request: Request, response: Response) -> Response:
        self._restore(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._restore(request)

    def _restore(self, request: Request) -> None:
        for name, values in self._replaced.pop(request, {}).items():
            if values:
                request.headers.setlist(name, values)
            else:
                request.headers.pop(name, None)


def _for_origin(by_origin: Mapping[_Origin, _T], origin: _Origin) -> _T | None:
    """What was given for http also serves the same host over https, never the reverse."""
    scheme, host, port = origin
    if origin in by_origin or scheme != "https":
        return by_origin.get(origin)
    return by_origin.get(("http", host, 80 if port == 443 else port))
