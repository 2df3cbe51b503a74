"""Take a request through Scrapy's downloader with fewer coroutines, tasks and Deferreds.

Every middleware is called, in the same order and with the same arguments, and slots keep their
limits. Set DOWNLOADER to `scrapy.core.downloader.Downloader` for Scrapy's own.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Coroutine
from inspect import isawaitable
from typing import TYPE_CHECKING, Any

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.exceptions import _InvalidOutput
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, ensure_awaitable
from scrapy.utils.python import global_object_name

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from twisted.internet.defer import Deferred


class QuickDownloader(Downloader):
    """The DOWNLOADER. A request whose slot is free is sent at once, with no turn in its queue."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Scrapy builds the manager here, from no setting.
        if not self.middleware._mw_methods_requiring_spider:
            self.middleware.__class__ = _QuickMiddlewares

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        def leave(result: Any) -> Any:
            self.active.remove(request)
            return result

        self.active.add(request)
        fetching = self.middleware.download_async(self._enqueue_request, request)
        # In a callback, so that the engine never sees the request in neither of its two places.
        return deferred_from_coro(fetching).addBoth(leave)

    async def _enqueue_request(self, request: Request) -> Response:
        key, slot = self._get_slot(request)
        if slot.delay or slot.queue or slot.free_transfer_slots() <= 0:
            return await super()._enqueue_request(request)
        request.meta[self.DOWNLOAD_SLOT], slot.lastseen = key, time.monotonic()
        slot.active.add(request)
        spider = self.crawler.spider
        self.signals.send_catch_log(
            signals.request_reached_downloader, request=request, spider=spider
        )
        try:
            return await self._download(slot, request)
        finally:
            slot.active.remove(request)


class _QuickMiddlewares(DownloaderMiddlewareManager):
    """Awaits only what a middleware gives to be awaited. Scrapy wraps every result."""

    async def _process_request(
        self, request: Request, download_func: Callable[[Request], Coroutine[Any, Any, Response]]
    ) -> Response | Request:
        method: Any
        for method in self.methods["process_request"]:
            result = method(request=request)
            if result is not None and isawaitable(result):
                result = await _awaitable(result, method)
            if result is not None:
                return _checked(result, method, "None, Response or Request")
        return await download_func(request)

    async def _process_response(
        self, response: Response | Request, request: Request
    ) -> Response | Request:
        method: Any
        for method in self.methods["process_response"]:
            if isinstance(response, Request):
                break
            result = method(request=request, response=response)
            if result is not response:
                result = await _awaitable(result, method)
                response = _checked(result, method, "Response or Request")
        return response


def _awaitable(result: Any, method: Any) -> Any:
    is_coroutine = isinstance(result, Coroutine)
    return result if is_coroutine else ensure_awaitable(result, _warn=global_object_name(method))


def _checked(result: Any, method: Any, allowed: str) -> Response | Request:
    if isinstance(result, Response | Request):
        return result
    kind = type(result).__name__
    raise _InvalidOutput(f"Middleware {method.__qualname__} must return {allowed}, got {kind}")
