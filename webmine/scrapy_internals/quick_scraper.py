"""Take a page's items from the spider to the pipelines with less work for each."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware
from scrapy.utils.asyncio import is_asyncio_available
from twisted.python.failure import Failure

from webmine.scrapy_internals.quick_signals import QuickSignals

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

# After so many items of one page, downloads and timers get their turn.
ITEMS_PER_TURN = 256


def pass_items_in_turn(crawler: Crawler) -> None:
    """For pipelines that never wait. Scrapy starts a queue and several tasks for every page."""
    scraper, signals = crawler.engine.scraper, crawler.signals
    if not (isinstance(signals, QuickSignals) and is_asyncio_available()):
        return
    in_parallel = scraper.handle_spider_output_async

    async def in_turn(result: Any, request: Request, response: Any) -> None:
        if signals.has_waited or not hasattr(result, "__anext__"):
            return await in_parallel(result, request, response)
        count = 0
        while True:
            try:
                output = await anext(result)
            except StopAsyncIteration:
                return None
            except Exception:
                scraper.handle_spider_error(Failure(), request, response)  # type: ignore[no-untyped-call]
                continue
            await scraper._process_spidermw_output_async(output, response)
            count += 1
            if not count % ITEMS_PER_TURN:
                await asyncio.sleep(0)

    scraper.handle_spider_output_async = in_turn  # type: ignore[method-assign]


def merge_request_middlewares(crawler: Crawler) -> None:
    """Make one step of neighbouring spider middlewares that look at requests alone.

    Each would take every item through three generators, only to pass it on.
    """
    methods = crawler.engine.scraper.spidermw.methods
    steps, handlers = methods["process_spider_output"], methods["process_spider_exception"]
    places = range(len(steps))
    for is_plain, group in groupby(
        places, lambda at: not handlers[at] and _ignores_items(steps[at])
    ):
        if is_plain:
            first, *others = group
            middlewares = [steps[at].__self__ for at in (first, *others)]  # type: ignore[union-attr]
            steps[first] = _merged([each.get_processed_request for each in middlewares])
            for at in others:
                steps[at] = None


def _ignores_items(step: Any) -> bool:
    kind, base = type(getattr(step, "__self__", None)), BaseSpiderMiddleware
    inherited = ("process_spider_output_async", "_get_processed", "get_processed_item")
    is_inherited = all(getattr(kind, name, None) is getattr(base, name) for name in inherited)
    return is_inherited and step.__func__ is base.process_spider_output_async


def _merged(steps: list[Callable[[Request, Response], Request | None]]) -> Callable[..., Any]:
    async def process(response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            for step in steps:
                if not isinstance(output, Request):
                    break
                output = step(output, response)
            if output is not None:
                yield output

    return process
