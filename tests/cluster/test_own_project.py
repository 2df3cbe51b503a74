"""webmine as an add-on of someone's own Scrapy project, on a real Scrapyd."""

import subprocess
import sys

import pytest

from tests.cluster.test_scrapyd import items_of, post
from tests.support.cli import NO_DELAY

SPIDERS = """
import scrapy
from webmine import spiders

class Plain(scrapy.Spider):
    name = "plain"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"title": response.css("h1::text").get()}

class Mine(spiders.GenericSpider):
    name, config = "mine", "books"
"""


@pytest.fixture
def project(cli, site):
    for number in (1, 2, 3):
        site[f"/{number}"] = f"<h1> Book {number} </h1><p>Pages: {number}00</p>"
    cli.write("scrapy.cfg", "[settings]\ndefault = shop.settings\n")
    settings = 'ADDONS = {"webmine.addon.Addon": 0}\nSPIDER_MODULES = ["shop.spiders"]\n'
    cli.write("shop/settings.py", settings)
    cli.write("shop/__init__.py", "")
    cli.write("shop/spiders.py", SPIDERS)
    cli.write("shop/lists/urls.txt", f"{site.url('/2')}\n{site.url('/3')}")
    (cli.folder / "configs").mkdir()
    assert cli("learn", site.url("/1"), site.url("/2"), "-o", "configs/book.json").code == 0
    step = {"url": site.url("/1"), "extractor": "wrapper", "wrapper": "book.json"}
    cli.write("configs/books.json", {"scraping": [step]})


def test_the_add_on_brings_its_spiders_and_the_egg_the_projects_files(cli, project, make_node):
    assert {"generic", "feeds", "mine"} <= set(cli("list", module="scrapy").out.split())
    node = make_node()
    deploy = f"[deploy]\nproject = shop\nurl = {node.url}\n"
    cli.write("scrapy.cfg", "[settings]\ndefault = shop.settings\n" + deploy)

    def titles(spider, **arguments):
        fields = {"project": "shop", "spider": spider, "setting": NO_DELAY[1::2], **arguments}
        items = items_of(node, post(node, "schedule.json", **fields)["jobid"])
        return sorted(item["title"] for item in items)

    assert cli("cluster", "deploy", "--version", "1").code == 0
    assert titles("generic", wrapper="book", urls="shop/lists/urls.txt") == ["Book 2", "Book 3"]
    # The setup.py that the first deployment has written serves Scrapyd's own tool.
    assert '"status": "ok"' in cli(module="scrapyd_client.deploy").out
    assert titles("mine") == ["Book 1"]
    assert titles("generic", config="books", urls="lists/urls.txt") == ["Book 2", "Book 3"]


@pytest.mark.parametrize(("for_all", "title"), [(False, " Book 1 "), (True, "Book 1")])
def test_other_spiders_are_served_only_on_request(cli, site, project, for_all, title):
    site.hits.clear()
    words = ["-a", f"url={site.url('/1')}", "-s", f"WEBMINE_FOR_ALL_SPIDERS={for_all}"]
    result = cli("crawl", "plain", *words, "-o", "-:jsonl", *NO_DELAY, module="scrapy")
    assert result.column("title") == [title]
    assert (site.hits[0].path == "/robots.txt") is for_all
    assert (cli("export", "plain").out != "") is for_all


def test_scrapys_commands_work_where_an_older_webmine_hides_this_one(cli):
    cli.write("webmine/__init__.py", "")
    done = subprocess.run(
        [sys.executable, "-m", "scrapy", "version"], cwd=cli.folder, capture_output=True, text=True
    )
    assert done.stdout.startswith("Scrapy"), done.stderr
