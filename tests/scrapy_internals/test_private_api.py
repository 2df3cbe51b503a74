"""One test for each use of Scrapy's private API. If one fails, Scrapy has changed that part."""

import inspect
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.downloadermiddlewares import cookies
from scrapy.settings import Settings
from twisted.internet.task import Clock
from twisted.internet.testing import StringTransport
from twisted.web.client import HTTP11ClientProtocol, HTTPConnectionPool

from tests.support.cli import REPOSITORY, Cli
from tests.support.site import Reply, Site
from webmine import scrapy_internals


@pytest.fixture(scope="module")
def run_probe(tmp_path_factory):
    site = Site()
    site.fallback = Reply("<p>page", headers={"Set-Cookie": "visitor=1"})

    def run(slots):
        cli = Cli(tmp_path_factory.mktemp("probe"))
        (cli.folder / "tests").symlink_to(REPOSITORY / "tests")
        root = site.root.replace("127.0.0.1", "localhost")
        result = cli(root, json.dumps(slots), module="tests.support.internals_probe")
        written = (cli.folder / "good.jsonl").read_text()
        return json.loads(result.out) | {"log": result.err, "written": written}

    yield run
    site.close()


@pytest.fixture(scope="module")
def seen(run_probe):
    return run_probe({})


def test_wake_engine(seen):
    assert seen["wake"] == [True]


def test_is_closing(seen):
    assert seen["closing"] == [False, True]


def test_is_scraping(seen):
    assert seen["scraping"] == [False, True, True]


def test_requests_in_downloader(seen):
    assert seen["downloader"] == [True]


def test_change_total_concurrency(seen):
    assert seen["concurrency"] == [False, True]


def test_switch_off_slot_delay(seen, run_probe):
    assert seen["delay"] == [0, 0]
    assert run_probe({"localhost": {"delay": 0.5}})["delay"] == [0, 0]


def test_cached_address(seen):
    assert seen["address"] == ["127.0.0.1"]


def test_cookie_jar(seen):
    assert seen["cookies"] == ["visitor"]


def test_unlist_disabled_extensions(seen):
    assert seen["unlisted"] == []


def test_process_item_methods(seen):
    assert seen["pipelines"] == ["Pipeline.process_item"]


def test_finish_feeds(seen):
    assert seen["finish"] == ["no footer"]


def test_detach_from_items(seen):
    assert (seen["detached"], seen["written"]) == ([], '{"by": "hand"}\n')


def test_edit_log_messages(seen):
    assert "warning: the word is ***" in seen["log"]


def test_use_quick_signals(seen):
    assert seen["sent quickly"] == 2
    assert seen["signals"].count(["spider", 200, "probe"]) == seen["signals"].count("awaited") == 2


def test_use_bundled_suffix_list(monkeypatch):
    extractor, asked = cookies._split_domain, []
    library = sys.modules[type(extractor).__module__]
    monkeypatch.setattr(extractor, "suffix_list_urls", ("https://list.example/",))
    monkeypatch.setattr(extractor, "_extractor", None)

    def get_suffix_lists(urls, **options):
        asked.append(urls)
        return ["co.uk"], []

    monkeypatch.setattr(library, "get_suffix_lists", get_suffix_lists)
    scrapy_internals.use_bundled_suffix_list()
    assert cookies._is_public_domain("co.uk")
    assert asked == [()]


TRIAL_SPIDER = """
import sys
import scrapy
from webmine.scrapy_internals import is_trial_command

class Tried(scrapy.Spider):
    name = "tried"

    def parse(self, response):
        pass

    def closed(self, reason):
        print("trial:", is_trial_command(self.crawler), file=sys.stderr)
"""


@pytest.mark.parametrize("command", ["crawl", "parse", "fetch", "check"])
def test_is_trial_command(cli, site, command):
    site["/"] = "<p>page"
    contract = f'"""@url {site.url()}"""'
    cli.write("tried.py", TRIAL_SPIDER.replace("pass", contract))
    cli.write("project.py", 'SPIDER_MODULES = ["tried"]; REMOTE_CONTROL_ENABLED = False')
    cli.env["SCRAPY_SETTINGS_MODULE"] = "project"
    words = ("--spider", "tried", site.url()) if command in ("parse", "fetch") else ("tried",)
    result = cli(command, *words, "--nolog", "-s", "TELNETCONSOLE_ENABLED=0", module="scrapy")
    assert f"trial: {command != 'crawl'}" in result.err


def test_adapt_to_redis(redis_url):
    from redis import Redis
    from scrapy.utils.request import RequestFingerprinter
    from scrapy_redis.scheduler import Scheduler

    class ByMeta(RequestFingerprinter):
        def fingerprint(self, request):
            return request.meta["row"]

    scheduler = Scheduler(Redis.from_url(redis_url), flush_on_start=True)
    settings = {"REDIS_URL": redis_url}
    scheduler.open(SimpleNamespace(name="adapted", settings=Settings(settings), log=print))
    engine = SimpleNamespace(scheduler=scheduler)
    crawler = SimpleNamespace(engine=engine, request_fingerprinter=ByMeta())
    assert scrapy_internals.adapt_to_redis(crawler)
    requests = [Request("https://shop.example/", meta={"row": row}) for row in (b"a", b"b", b"a")]
    assert list(map(scheduler.enqueue_request, requests)) == [True, True, False]


def test_limit_idle_connections():
    clock, closed = Clock(), []
    pool = HTTPConnectionPool(clock)
    scrapy_internals.limit_idle_connections(SimpleNamespace(_pool=pool), 2)
    for host in "abc":
        connection = HTTP11ClientProtocol()
        connection.makeConnection(StringTransport())
        connection.transport.abortConnection = lambda host=host: closed.append(host)
        pool._putConnection(host, connection)
    assert (closed, len(clock.getDelayedCalls())) == (["a"], 2)
    assert "self._pool" in inspect.getsource(HTTP11DownloadHandler.__init__)


def test_import_http_handler():
    code = """
import inspect
from scrapy.utils import deprecate
from webmine.scrapy_internals import import_http_handler

inspect.stack = None
import_http_handler()
from scrapy.core.downloader import contextfactory
print(contextfactory.ScrapyClientContextFactory.__module__, deprecate.inspect is inspect)
"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True)
    assert done.stdout.split() == [b"scrapy.core.downloader.contextfactory", b"True"], done.stderr


def test_each_function_has_a_test():
    module = scrapy_internals
    functions = {n for n, f in vars(module).items() if inspect.isfunction(f) and n[0] != "_"}
    ours = {name for name in functions if getattr(module, name).__module__ == module.__name__}
    assert {f"test_{name}" for name in ours} <= globals().keys()
