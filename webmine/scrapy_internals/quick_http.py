"""Send a plain GET over an idle connection of Scrapy's handler, and parse the answer with llhttp.

Twisted's client costs as much for a page as reading the page does. It still makes every connection
and its first request, so proxies, DNS, TLS and their errors are Scrapy's. Signals, size limits and
cut-off bodies are handled by the base of Scrapy's streaming handlers. A server whose head llhttp
refuses is asked again, and from then on, through Twisted, which forgives more.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from ipaddress import ip_address
from time import monotonic
from typing import TYPE_CHECKING, Any

import httptools
from scrapy import Request
from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler
from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError
from scrapy.http import Headers, Response
from twisted.internet.ssl import Certificate
from twisted.web import http_headers
from twisted.web._newclient import HTTPParser

from webmine.page.urls import origin_of

if TYPE_CHECKING:
    from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler

_OF_CONNECTION = {name.title() for name in HTTPParser.CONNECTION_CONTROL_HEADERS}
_OTHER_ROUTES = frozenset({"proxy", "bindaddress", "verbatim_url"})
_USUAL_PORTS = {"http": 80, "https": 443}
# More hosts than this that llhttp refuses are forgotten, and each costs one more request.
MAX_REFUSED_HOSTS = 10_000


class _CutOffError(Exception):
    pass


class QuickHttp(BaseStreamingDownloadHandler["_Exchange"]):
    """Downloads what it can through the connections of `handler`."""

    def __init__(self, handler: HTTP11DownloadHandler) -> None:
        super().__init__(handler.crawler)
        self._pool: Any = handler._pool
        self._refused: set[tuple[Any, ...]] = set()

    async def download(self, request: Request) -> Response | None:
        """Return None if the request must go the usual way."""
        if request.method != "GET" or request.body or not _OTHER_ROUTES.isdisjoint(request.meta):
            return None
        scheme, host, port = origin_of(request.url)
        key = (scheme.encode(), host.encode(), port, self._bind_address)
        if key in self._refused or (connection := self._idle_connection(key)) is None:
            return None
        seconds, began = request.meta.get("download_timeout") or 10, monotonic()
        exchange = _Exchange(connection, request.url, seconds)
        try:
            connection.transport.write(_head_of(request, scheme, host, port))
            if not await exchange.has_head():
                return None
            request.meta["download_latency"] = monotonic() - began
            response = await self._read_response(exchange, request)
            if exchange.is_delimited_by_close and "download_stopped" not in response.flags:
                response.flags.append("partial")
            return response
        finally:
            if exchange.is_malformed:
                self._refused = self._refused if len(self._refused) < MAX_REFUSED_HOSTS else set()
                self._refused.add(key)
            if exchange.end():
                self._pool._putConnection(key, connection)

    def _idle_connection(self, key: tuple[Any, ...]) -> Any:
        idle = self._pool._connections.get(key)
        while idle:
            connection = idle.pop(0)
            self._pool._timeouts.pop(connection).cancel()
            if connection.state == "QUIESCENT":
                return connection
        return None

    def _make_request(self, request: Request, timeout: float) -> Any:
        raise NotImplementedError("`download` takes the place of `download_request`")

    @staticmethod
    def _extract_headers(response: _Exchange) -> Headers:
        return response.headers

    @staticmethod
    def _build_base_response_args(response: _Exchange, request: Request, headers: Headers) -> Any:
        url = request.url.partition("#")[0]
        return {"url": url, "status": response.status, "headers": headers, **response.route()}

    @staticmethod
    def _iter_body_chunks(response: _Exchange) -> AsyncIterator[bytes]:
        return response.chunks()

    @staticmethod
    def _is_dataloss_exception(exc: Exception) -> bool:
        return isinstance(exc, _CutOffError)


def _head_of(request: Request, scheme: str, host: str, port: int) -> bytes:
    address = request.url.partition("#")[0].split("://", 1)[1]
    start = min(at for at in (address.find("/"), address.find("?"), len(address)) if at >= 0)
    target = address[start:] if address[start : start + 1] == "/" else f"/{address[start:]}"
    # Twisted's class spells the names as on other connections, and takes out line breaks.
    headers = http_headers.Headers(request.headers)
    if not headers.hasHeader(b"Host"):
        name = f"[{host}]" if ":" in host else host
        headers.addRawHeader(b"Host", name if port == _USUAL_PORTS[scheme] else f"{name}:{port}")
    lines = [b"%b: %b\r\n" % (n, v) for n, values in headers.getAllRawHeaders() for v in values]
    return b"GET %b HTTP/1.1\r\n%b\r\n" % (target.encode("ascii"), b"".join(lines))


class _Exchange:
    """One answer. It hears the connection in place of Twisted's protocol, until `end`."""

    def __init__(self, connection: Any, url: str, seconds: float) -> None:
        self._connection, self._loop = connection, asyncio.get_running_loop()
        self._parser: Any = httptools.HttpResponseParser(self)
        self._timer = self._loop.call_later(seconds, self._time_out, url, seconds)
        self._news: asyncio.Future[None] | None = None
        self._chunks: deque[bytes] = deque()
        self._error: Exception | None = None
        self._is_complete = self._is_reusable = False
        self.status, self.headers = 0, Headers()
        self.is_malformed = self.is_delimited_by_close = False
        connection.dataReceived, connection.connectionLost = self._received, self._lost

    async def has_head(self) -> bool:
        """False if the server had closed the idle connection, or llhttp refuses its answer."""
        while not (self.status or self._error):
            await self._more()
        if not self.status and isinstance(self._error, DownloadTimeoutError):
            raise self._error
        return bool(self.status)

    async def chunks(self) -> AsyncIterator[bytes]:
        while self._chunks or not self._is_complete:
            if self._chunks:
                yield self._chunks.popleft()
            elif self._error:
                raise self._error
            else:
                await self._more()

    def route(self) -> dict[str, Any]:
        known = vars(self._connection)
        return {"protocol": f"HTTP/{self._parser.get_http_version()}", **known["webmine_peer"]}

    def end(self) -> bool:
        """Give the connection back to Twisted. Return True if it can take another request."""
        self._timer.cancel()
        self._parser = None
        del self._connection.dataReceived, self._connection.connectionLost
        is_open = self._connection.state == "QUIESCENT"
        if is_open and not self._is_reusable:
            self._connection.transport.abortConnection()
        return is_open and self._is_reusable

    def on_message_begin(self) -> None:
        if self._is_complete:
            raise ValueError("an answer that nobody asked for")

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # else it is a trailer
            dict.setdefault(self.headers, name.title(), []).append(value.strip())

    def on_headers_complete(self) -> None:
        status, headers = self._parser.get_status_code(), self.headers
        if status < 200:  # such as 103 Early Hints, which another head follows
            headers.clear()
            return
        length = dict.get(headers, b"Content-Length")
        is_chunked = dict.__contains__(headers, b"Transfer-Encoding")
        if is_chunked and headers.getlist(b"Transfer-Encoding")[-1].lower() != b"chunked":
            raise ValueError("an unusual coding")
        for name in _OF_CONNECTION.intersection(headers):
            del headers[name]
        if length := [b"0"] if status in (204, 304) else length:
            dict.__setitem__(headers, b"Content-Length", length)
        self.is_delimited_by_close = not (length or is_chunked)
        if "webmine_peer" not in vars(self._connection):
            self._connection.webmine_peer = _peer_of(self._connection.transport)
        self.status = status

    def on_body(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    def on_message_complete(self) -> None:
        if self.status:
            self._is_complete, self._is_reusable = True, self._parser.should_keep_alive()

    def _received(self, data: bytes) -> None:
        try:
            if self._error is None:
                self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.is_malformed, self._is_reusable = not self._is_complete, False
            self._error = DownloadFailedError(f"the answer is malformed: {error}")
        self._wake()

    def _lost(self, reason: Any) -> None:
        type(self._connection).connectionLost(self._connection, reason)
        self._is_complete |= self.is_delimited_by_close and self._error is None
        self._error = self._error or _CutOffError("the connection was lost")
        self._wake()

    def _time_out(self, url: str, seconds: float) -> None:
        self._error = DownloadTimeoutError(f"Getting {url} took longer than {seconds} seconds.")
        self._wake()

    def _more(self) -> asyncio.Future[None]:
        self._news = self._loop.create_future()
        return self._news

    def _wake(self) -> None:
        if self._news and not self._news.done():
            self._news.set_result(None)


def _peer_of(transport: Any) -> dict[str, Any]:
    peer: dict[str, Any] = {"ip_address": ip_address(transport.getPeer().host)}
    with suppress(AttributeError):  # no TLS
        peer["certificate"] = Certificate(transport.getPeerCertificate())  # type: ignore[no-untyped-call]
    return peer
