"""A crawl of stock Scrapy that tries each of `scrapy_internals`, and prints what it saw as JSON."""

import asyncio
import json
import logging
import sys
from contextlib import contextmanager

import scrapy
from scrapy import signals
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exporters import JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedExporter

from webmine import scrapy_internals as internals
from webmine.scrapy_internals.quick_signals import use_quick_signals

SEEN = {}


@contextmanager
def probing(name):
    """One broken probe must fail its own test, and not the others."""
    try:
        yield SEEN.setdefault(name, [])
    except Exception as error:
        SEEN[name].append(repr(error))


async def comes_true(condition, seconds):
    for _ in range(int(seconds * 100)):
        if condition():
            break
        await asyncio.sleep(0.01)
    return bool(condition())


class Addon:
    def update_settings(self, settings):
        with probing("unlisted"):
            internals.unlist_disabled_extensions(settings)


class CountingScheduler(Scheduler):
    asked = 0

    def next_request(self):
        CountingScheduler.asked += 1
        return super().next_request()


class Holding:
    """Keeps requests inside the downloader until they are released."""

    held, released = [], False

    async def process_request(self, request):
        if "hold" in request.meta:
            Holding.held.append(request)
            await comes_true(lambda: Holding.released, 60)


class Pipeline:
    def process_item(self, item):
        return item


class FailingExporter(JsonLinesItemExporter):
    def finish_exporting(self):
        raise OSError("no footer")


class Probe(scrapy.Spider):
    name = "probe"

    async def start(self):
        crawler = self.crawler
        with probing("closing") as seen:
            seen.append(internals.is_closing(crawler))
        with probing("scraping") as seen:
            seen.append(internals.is_scraping(crawler))
        with probing("delay"):
            internals.switch_off_slot_delay(crawler, "localhost")
        with probing("pipelines") as seen:
            methods = internals.process_item_methods(crawler.engine.scraper.itemproc)
            seen += [method.__qualname__ for method in methods]
        with probing("wake") as seen:
            await asyncio.sleep(0.1)
            before = CountingScheduler.asked
            internals.wake_engine(crawler)
            # A few turns of the event loop, and far less than the engine's own five seconds.
            seen.append(await comes_true(lambda: CountingScheduler.asked > before, 0.1))
        for number in range(2):
            yield scrapy.Request(f"{self.root}/{number}", meta={"hold": True})
        with probing("downloader") as seen:
            await comes_true(lambda: Holding.held, 30)
            seen.append(list(internals.requests_in_downloader(crawler)) == Holding.held)
        with probing("concurrency") as seen:
            seen.append(await comes_true(lambda: len(Holding.held) == 2, 0.2))
            internals.change_total_concurrency(crawler, 1)
            seen.append(await comes_true(lambda: len(Holding.held) == 2, 3))
        with probing("detached"):
            self.export = internals.detach_from_items(crawler, crawler.get_extension(FeedExporter))
            self.export({"by": "hand"})
        with probing("finish") as seen:
            seen += map(str, internals.finish_feeds(crawler.get_extension(FeedExporter)))
        Holding.released = True

    def parse(self, response):
        with probing("delay") as seen:
            seen += [slot.delay for slot in self.crawler.engine.downloader.slots.values()]
        with probing("scraping") as seen:
            seen.append(internals.is_scraping(self.crawler))
        yield {"by": "spider"}

    def closed(self, reason):
        with probing("closing") as seen:
            seen.append(internals.is_closing(self.crawler))
        with probing("address") as seen:
            seen.append(internals.cached_address("localhost"))
        with probing("cookies") as seen:
            seen += [cookie.name for cookie in internals.cookie_jar(self.crawler)]
        with probing("unlisted") as seen:
            seen += [name for name in sys.modules if name.endswith((".telnet", ".remote_control"))]
        logging.getLogger(__name__).warning("the word is %s", "hush")


def hear(item, response, spider):
    SEEN["signals"].append([item["by"], response.status, spider.name])


async def hear_later(item):
    await asyncio.sleep(0)
    SEEN["signals"].append("awaited")


def main(root, slots):
    settings = {
        "ADDONS": {Addon: 0},
        "SCHEDULER": CountingScheduler,
        "DOWNLOADER_MIDDLEWARES": {Holding: 1},
        "ITEM_PIPELINES": {Pipeline: 1},
        "FEED_EXPORTERS": {"failing": FailingExporter},
        "FEEDS": {"good.jsonl": {"format": "jsonl"}, "bad.txt": {"format": "failing"}},
        "CONCURRENT_REQUESTS": 1,
        "DOWNLOAD_DELAY": 0.5,
        "DOWNLOAD_SLOTS": json.loads(slots),
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "LOG_LEVEL": "WARNING",
        "LOG_FORMAT": "%(webmine_level)s: %(message)s",
    }
    internals.use_bundled_suffix_list()  # or the cookie would make Scrapy call an outside host
    internals.edit_log_messages(lambda message: message.replace("hush", "***"))
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(Probe)
    crawler.signals.connect(hear, signals.item_scraped)
    with probing("signals"):
        use_quick_signals(crawler)
    crawler.signals.connect(hear_later, signals.item_scraped)
    quick = crawler.signals.send_catch_log_async
    SEEN["sent quickly"] = 0

    def counting(signal, **arguments):
        SEEN["sent quickly"] += signal is signals.item_scraped
        return quick(signal, **arguments)

    crawler.signals.send_catch_log_async = counting
    process.crawl(crawler, root=root)
    process.start()
    print(json.dumps(SEEN))


if __name__ == "__main__":
    main(*sys.argv[1:])
