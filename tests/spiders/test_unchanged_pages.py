"""An unchanged page is not parsed again, and nothing stale comes of that."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.shop import Shop
from tests.support.site import Reply

COUNTER = """
import sys
from webmine.signals import page_extracted

class Counter:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.note, page_extracted, weak=False)
        return cls()

    @staticmethod
    def note(page):
        assert type(page.headers) is dict
        if "decoded" in vars(page):
            print("parsed", page.url, file=sys.stderr)

class Editor:
    def process_response(self, request, response):
        return response.replace(body=response.body.replace(b"Emma", b"Persuasion"))

class Numbered:
    def __init__(self, step):
        pass

    def extract(self, page):
        return [{"title": open("title.txt").read()}]
"""


@pytest.fixture
def crawl(cli):
    """Return the records, and how many pages were parsed."""
    cli.write("parts.py", COUNTER)

    def run(config, *words):
        result = cli.crawl(config, "-s", 'EXTENSIONS={"parts.Counter": 1}', *words)
        assert result.code == 0, result.err
        run.err = result.err
        return sorted(result.records, key=str), result.err.count("parsed http")

    return run


def fixed(body, **headers):
    def answer(hit):
        is_known = hit.headers.get("If-None-Match") == '"1"'
        return Reply("" if is_known else body, 304 if is_known else 200, {"ETag": '"1"', **headers})

    return answer


def one_page(site, *fields, **step):
    fields = fields or [{"field": "title", "find": "h1"}]
    return {"scraping": [{"url": site.url("/"), "data": list(fields), **step}]}


@pytest.mark.parametrize("validators", [True, False], ids=["304", "the same bytes"])
def test_only_the_changed_pages_are_parsed(site, cli, crawl, store_location, validators):
    cli.env["WEBMINE_STORE"] = store_location
    shop = Shop(site, validators=validators)
    first, parsed = crawl(shop.config())
    assert (len(first), parsed) == (4, 6)
    assert crawl(shop.config()) == (first, 0)
    shop.products["p0"], shop.stock["p3"] = 50, 7
    records, parsed = crawl(shop.config())
    assert (records[0]["price"], records[3]["stock"], parsed) == (50, 7, 2)
    assert crawl(shop.config()) == (records, 0)


def test_an_edit_applies_at_once_and_warnings_are_given_again(site, crawl):
    site["/"] = fixed(b"<meta charset=utf-8><h1>Caf\xe9</h1><h2>Austen</h2><p>ask us</p>")
    price = {"field": "price", "find": "p", "type": "price"}
    config = one_page(site, {"field": "title", "find": "h1"}, price)
    assert crawl(config)[1] == 1
    warnings = [line for line in crawl.err.splitlines() if line.startswith("warning")]
    crawl(config)
    assert len(warnings) == 2
    assert all(line in crawl.err for line in warnings)
    config["scraping"][0]["data"][0]["find"] = "h2"
    assert crawl(config)[0][0]["title"] == "Austen"


def test_a_value_from_above_or_from_an_argument_is_never_stale(site, crawl):
    shop = Shop(site, count=1, validators=True)
    config = shop.config(parameters={"unit": "EUR"})
    config["scraping"][0]["next"]["data"].append({"field": "tag", "template": "{price} {unit}"})
    assert crawl(config)[0][0]["tag"] == "1 EUR"
    shop.products["p0"] = 2
    assert crawl(config)[0][0]["tag"] == "2 EUR"
    assert crawl(config, "-a", "unit=GBP")[0][0]["tag"] == "2 GBP"


def test_a_header_that_was_read_is_part_of_the_page(site, crawl):
    config = one_page(site, {"field": "day", "find": "h1", "type": "date"})
    for language, day in (("en-US", "2026-03-04"), ("en-GB", "2026-04-03")):
        site["/"] = fixed("<h1>03/04/2026</h1>", **{"Content-Language": language})
        assert crawl(config)[0][0]["day"] == day


def test_a_middleware_a_plug_in_and_a_model_may_change_what_is_read(site, cli, crawl):
    site["/"] = fixed("<h1>Emma</h1>")
    config = one_page(site)
    crawl(config)
    editing = ("-s", 'DOWNLOADER_MIDDLEWARES={"parts.Editor": 500}')
    assert crawl(config, *editing)[0][0]["title"] == "Persuasion"

    cli.env["WEBMINE_MODELS"] = str(cli.write("models/a.json", "1").parent)
    assert (crawl(config)[1], crawl(config)[1]) == (1, 0)
    cli.write("models/a.json", "2")
    assert crawl(config)[1] == 1

    config = {"scraping": [{"url": site.url("/"), "extractor": "numbered"}]}
    for title in ("one", "two"):
        cli.write("title.txt", title)
        records, _ = crawl(config, "-s", 'WEBMINE_EXTRACTORS={"numbered": "parts.Numbered"}')
        assert records[0]["title"] == title


def test_a_sale_ends_on_a_page_that_has_not_changed(site, crawl):
    def page(ends):
        prices = [
            {"price": 10, "priceType": "https://schema.org/SalePrice", "validThrough": ends},
            {"price": 15},
        ]
        offer = {"@type": "Offer", "priceSpecification": prices}
        product = {"@type": "Product", "name": "Emma", "offers": offer}
        return fixed(f'<script type="application/ld+json">{json.dumps(product)}</script>')

    field = {"field": "price", "type": "price"}
    config = one_page(site, field, extractor="metadata")
    for attempt, seconds in enumerate((2, 10, 60)):  # a busy machine may miss the sale
        ends = datetime.now(UTC) + timedelta(seconds=seconds)
        site["/"], config["name"] = page(ends.isoformat()), f"sale{attempt}"
        records, _ = crawl(config)
        if datetime.now(UTC) < ends:
            break
    assert records[0]["price"] == 10
    time.sleep(max(ends.timestamp() - time.time(), 0))
    assert crawl(config)[0][0]["price"] == 15
