"""Every use of Scrapy's private or undocumented API, and every patch, each with its reason.

No other package may do either. tests/scrapy_internals/ has a test for each, which fails when Scrapy
changes what it relies on. This package is why Scrapy is pinned to one minor version. Its modules
hold the patches that only save time.
"""

from __future__ import annotations

import inspect
import logging
import sys
from collections.abc import Callable, Collection, Iterator
from importlib import import_module
from types import FrameType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.downloadermiddlewares import cookies
from scrapy.resolver import dnscache
from scrapy.utils import deprecate

if TYPE_CHECKING:
    from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
    from scrapy.crawler import Crawler
    from scrapy.extensions.feedexport import FeedExporter
    from scrapy.http.cookies import CookieJar
    from scrapy.pipelines import ItemPipelineManager
    from scrapy.settings import BaseSettings

_SLOW_TO_IMPORT = {
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
}


def import_http_handler() -> None:
    """Its deprecated classes each read the source of the whole stack, to learn a module's name."""

    def two_frames() -> list[list[FrameType]]:
        return [[sys._getframe(1)], [sys._getframe(2)]]

    def module_of(frame: FrameType) -> ModuleType | None:
        return sys.modules.get(frame.f_globals["__name__"])

    quick = {**vars(inspect), "stack": two_frames, "getmodule": module_of}
    vars(deprecate)["inspect"] = SimpleNamespace(**quick)
    try:
        import_module("scrapy.core.downloader.handlers.http11")
    finally:
        vars(deprecate)["inspect"] = inspect


def wake_engine(crawler: Crawler) -> None:
    """Have the engine ask the scheduler now. Left alone, it asks an empty one every 5 seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    """Scrapy signals the close only after every download, so waiting ones would hold it up."""
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


def is_scraping(crawler: Crawler) -> bool:
    """Tell whether a callback or a pipeline is at work. No signal says when the last has ended."""
    slot = crawler.engine.scraper.slot
    return slot is None or not slot.is_idle()


def requests_in_downloader(crawler: Crawler) -> Collection[Request]:
    """No signal says that a request has left the downloader when a middleware replaces it."""
    return crawler.engine.downloader.active


def change_total_concurrency(crawler: Crawler, change: int) -> None:
    """Scrapy counts a request that waits in a middleware against CONCURRENT_REQUESTS."""
    downloader = crawler.engine.downloader
    if change and downloader.total_concurrency:  # 0 means no limit
        downloader.total_concurrency += change
        if change > 0:
            wake_engine(crawler)


def switch_off_slot_delay(crawler: Crawler, hostname: str) -> None:
    """The pace middleware applies DOWNLOAD_DELAY, and Scrapy's slot would wait a second time."""
    downloader = crawler.engine.downloader
    downloader._delay = 0.0
    if slot_settings := downloader.per_slot_settings.get(hostname):
        downloader.per_slot_settings[hostname] = {**slot_settings, "delay": 0.0}


def limit_idle_connections(handler: HTTP11DownloadHandler, most: int) -> None:
    """Twisted's pool limits the idle connections to each host, but not their total."""
    pool: Any = handler._pool
    put_back = pool._putConnection

    def put_back_within_limit(key: Any, connection: Any) -> None:
        put_back(key, connection)
        while len(pool._timeouts) > most:
            oldest, timer = next(iter(pool._timeouts.items()))
            its_key = timer.args[0]
            timer.cancel()
            pool._removeConnection(its_key, oldest)
            oldest.transport.abortConnection()  # TLS would keep it open until the server agrees

    pool._putConnection = put_back_within_limit


def cached_address(host: str) -> str | None:
    """Return the address that Scrapy will connect to, which is the one that must be checked."""
    address = dnscache.get(host)
    return address if isinstance(address, str) else None


def cookie_jar(crawler: Crawler) -> CookieJar | None:
    """Return the crawl's jar. A sign-in and the browser must read it, which no request can."""
    middleware = crawler.get_downloader_middleware(cookies.CookiesMiddleware)
    return middleware.jars[None] if middleware else None


def use_bundled_suffix_list() -> None:
    """To see which hosts may share a cookie, Scrapy would download the Public Suffix List.

    That blocks the crawl, and contacts a host that the user never named. No setting prevents it.
    """
    cookies._split_domain.suffix_list_urls = ()


def is_trial_command(crawler: Crawler) -> bool:
    """Know `scrapy parse`, `check` and `fetch`, whose only trace is their own `start` method."""
    return crawler.spidercls.start.__module__.startswith("scrapy.commands.")


def unlist_disabled_extensions(settings: BaseSettings) -> None:
    """Scrapy imports every listed extension, even one that is set to None, and these are slow."""
    for switch, extension in _SLOW_TO_IMPORT.items():
        if not settings.getbool(switch):
            settings["EXTENSIONS_BASE"].pop(extension, None)


def process_item_methods(manager: ItemPipelineManager) -> list[Callable[[Any], Any]]:
    """Calling the pipelines in a plain loop saves a coroutine for each item and pipeline."""
    return [method for method in manager.methods["process_item"] if method is not None]


def finish_feeds(exporter: FeedExporter) -> Iterator[Exception]:
    """End each feed now and yield its error, which Scrapy would only log. That feed is dropped."""
    for slot in list(exporter.slots):
        try:
            if slot.itemcount:
                slot.finish_exporting()
                if slot.uri == "stdout:" and slot.file:
                    slot.file.flush()
            elif slot.store_empty and slot.batch_id == 1:
                slot.start_exporting()
        except Exception as error:
            exporter.slots.remove(slot)
            yield error


def detach_from_items(crawler: Crawler, exporter: FeedExporter) -> Callable[[Any], None]:
    """Stop the exporter from writing each scraped item, and return the function that writes one.

    Workers that share a run may write only what the store accepts, and a feed's filter cannot wait.
    """
    spider = crawler.spider
    assert spider is not None
    crawler.signals.disconnect(exporter.item_scraped, signals.item_scraped)
    return lambda item: exporter.item_scraped(item, spider)


def adapt_to_redis(crawler: Crawler) -> bool:
    """Give scrapy-redis's filter our fingerprints. Return False if the scheduler is another one.

    That filter ignores REQUEST_FINGERPRINTER_CLASS, and would drop a second row's link to a page.
    """
    scheduler = crawler.engine.scheduler
    if not any(kind.__module__.startswith("scrapy_redis.") for kind in type(scheduler).__mro__):
        return False
    duplicates, fingerprinter = getattr(scheduler, "df", None), crawler.request_fingerprinter
    if duplicates is not None and type(duplicates).__module__.startswith("scrapy_redis."):
        duplicates.request_fingerprint = lambda request: fingerprinter.fingerprint(request).hex()
    return True


def edit_log_messages(edit: Callable[[str], str]) -> None:
    """Pass every log message of the process through `edit`, and add `%(webmine_level)s`.

    A filter on the log's handler would not last, since Scrapy replaces that handler as it starts.
    """
    make_record = logging.getLogRecordFactory()

    def make_edited_record(*args: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*args, **options)
        get_message = record.getMessage
        record.getMessage = lambda: edit(get_message())  # type: ignore[method-assign]
        if record.levelname:
            record.webmine_level = record.levelname.lower()
        return record

    logging.setLogRecordFactory(make_edited_record)
