"""A project's components see the same crawl with webmine's shortcuts as without them."""

import json
import time

from tests.support.cli import NO_DELAY
from tests.support.shop import Shop

PARTS = """
import asyncio, json
from pydispatch import dispatcher
from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

SEEN = []

def note(what, url):
    SEEN.append([what, url.rpartition("/")[2]])

class Downloads:
    async def process_request(self, request):
        await asyncio.sleep(0)
        note("request", request.url)
        if request.url.endswith("p0"):
            return HtmlResponse(request.url, body=b"<p id=stock>70")
        if request.url.endswith("p1"):
            return "no response"

    def process_response(self, request, response):
        note("response", request.url)
        if request.url.endswith("p2") and "again" not in request.meta:
            return request.replace(meta={**request.meta, "again": True}, dont_filter=True)
        return response.replace(flags=["seen"])

    def process_exception(self, request, exception):
        note(type(exception).__name__, request.url)

class Links(BaseSpiderMiddleware):
    def get_processed_request(self, request, response):
        note("link", request.url)
        return None if request.url.endswith("p3") else request

class Items(BaseSpiderMiddleware):
    def get_processed_item(self, item, response):
        note(f"item {response.flags}", item["url"])
        if item["name"] == "p5":
            raise ValueError("a middleware failed")
        return item

class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        self, connect = cls(), crawler.signals.connect
        for name in ("request_reached_downloader", "request_left_downloader", "response_received"):
            connect(self.any_arguments, getattr(signals, name))
        connect(self.refuse, signals.request_scheduled)
        connect(self.once, signals.item_scraped)
        connect(self.failed, signals.spider_error)
        connect(self.closed, signals.spider_closed)
        dispatcher.connect(self.of_any_sender, signals.item_scraped)
        self.crawler = crawler
        return self

    def any_arguments(self, request, **others):
        note(" ".join(sorted(others)), request.url)

    def refuse(self, request):
        if request.url.endswith("p4"):
            raise IgnoreRequest

    def once(self, signal):
        note("once", "")
        self.crawler.signals.disconnect(self.once, signal)

    def of_any_sender(self, item, sender):
        note(f"scraped {sender is self.crawler}", item["url"])

    def failed(self, failure, response):
        note(str(failure.value), response.url)

    def closed(self):
        stats = self.crawler.stats.get_stats()
        counts = {name: stats[name] for name in stats if name.endswith("count")}
        json.dump([sorted(SEEN), counts], open("seen.json", "w"))
"""
COMPONENTS = (
    'DOWNLOADER_MIDDLEWARES={"parts.Downloads": 500}',
    'SPIDER_MIDDLEWARES={"parts.Links": 800, "parts.Items": 500}',
    'EXTENSIONS={"parts.Listener": 1}',
    "WEBMINE_STORE=off",
)
STOCK = (
    "WEBMINE_QUICK_SIGNALS=0",
    "WEBMINE_QUICK_HTTP=0",
    "DOWNLOADER=scrapy.core.downloader.Downloader",
    "STATS_CLASS=scrapy.statscollectors.MemoryStatsCollector",
)


def test_middlewares_signals_and_stats_are_as_in_stock_scrapy(site, cli):
    cli.write("site.json", Shop(site, count=8).config())
    cli.write("parts.py", PARTS)

    def crawl(*settings):
        words = ("crawl", "generic", "-a", "config=site.json", "--nolog", *NO_DELAY)
        result = cli(*words, *(f"-s{setting}" for setting in (*COMPONENTS, *settings)))
        records = sorted((record["name"], record["stock"]) for record in result.records)
        return result.code, records, json.loads((cli.folder / "seen.json").read_text())

    code, records, (seen, counts) = quick = crawl()
    assert quick == crawl(*STOCK)
    assert (code, records[0], counts["item_scraped_count"]) == (4, ("p0", 70), len(records))
    assert [name for name, _ in records] == ["p0", "p1", "p2", "p6", "p7"]
    for expected in (["_InvalidOutput", "p1"], ["a middleware failed", "p5"], ["link", "p3"]):
        assert expected in seen
    assert (seen.count(["response", "p2"]), seen.count(["once", ""])) == (2, 1)


def test_a_slot_keeps_its_limit(site, cli):
    """Scrapy's slots still count, for requests that a project puts into one of its own."""
    under_way, most = set(), []

    def page(hit):
        under_way.add(hit.path)
        most.append(len(under_way))
        time.sleep(0.02)
        under_way.remove(hit.path)
        return "<h1>a page"

    site.fallback = page
    config = {"scraping": [{"url": site.url("/[1-12]"), "data": [{"field": "title"}]}]}
    slots = json.dumps({"127.0.0.1": {"concurrency": 2}})
    settings = (f"-sDOWNLOAD_SLOTS={slots}", "-sCONCURRENT_REQUESTS_PER_DOMAIN=8")
    assert cli.crawl(config, *settings).code == 0
    assert (len(most), max(most) <= 2) == (12, True)
