"""`webmine auto HOME --site` as a user runs it, on a shop with the traps of a real one."""

import json
from collections import Counter

import pytest

from tests.support.cli import NO_DELAY
from tests.support.department_store import STORIES, DepartmentStore, slug


def auto(cli, site, *words):
    return cli("auto", site.url(), *words, *NO_DELAY, "--config", "shop.json")


def crawl(cli, *words):
    return cli("crawl", "generic", "-a", "config=shop.json", *NO_DELAY, *words)


def test_a_home_page_gives_every_product_once_and_the_config_stays_fresh(cli, site):
    store = DepartmentStore(site)
    result = auto(cli, site, "--site")
    assert result.code == 0, result.err
    rows = [(row["title"], row["price"], row["url"]) for row in result.records]
    wanted = [(n, price, site.url(f"/products/{slug(n)}")) for n, price in store.prices.items()]
    assert sorted(rows) == sorted(wanted)
    assert set(result.column("description")) == {None}  # the shop's own is no product's
    assert "product" in result.err
    assert "/journal/*" in result.err

    targets = [hit.target for hit in site.hits]
    assert max(Counter(targets).values()) == 1
    assert {hit.method for hit in site.hits} == {"GET"}
    forbidden = ("/basket", "/account")
    assert not [t for t in targets if t.startswith(forbidden) or "sort=" in t or "variant=" in t]
    assert len(targets) <= 1.6 * len(store.prices), targets

    config = json.loads((cli.folder / "shop.json").read_text())
    assert config["key"] == ["url"]
    assert "kitchen" not in json.dumps(config)

    store.add_category("toys", [f"Tin Toy {letter}" for letter in "ABCDEFGH"])
    store.prices["Oak Vase"] = 5
    news = crawl(cli, "-a", "only=changed")
    assert news.code == 0, news.err
    assert sorted(news.column("title")) == ["Oak Vase", *store.categories["toys"]]


def test_a_stopped_crawl_resumes_and_a_redesign_is_noticed(cli, site):
    store = DepartmentStore(site, sitemap=True)
    discover = {"items": "/products/*", "has": ".product-page", "sitemaps": "/sitemap.xml"}
    step = {"url": site.url(), "discover": discover, "data": [{"field": "title", "find": "h1"}]}
    cli.write("shop.json", {"key": ["title"], "scraping": [step]})
    stopped = crawl(cli, "-a", "run=first", "-s", "CLOSESPIDER_ITEMCOUNT=10")
    assert 10 <= len(stopped.records) < len(store.prices)
    resumed = crawl(cli, "-a", "run=first")
    assert sorted(resumed.column("title")) == sorted(store.prices)

    store.product_class = "redesigned"
    broken = crawl(cli)
    assert broken.code == 3
    assert "template" in broken.err


def test_an_example_address_takes_its_kind(cli, site):
    DepartmentStore(site)
    example = site.url(f"/journal/{slug(STORIES[0])}")
    result = auto(cli, site, example, "--site", "--fields", "title,date", "--explore", "12")
    assert sorted(result.column("title")) == sorted(STORIES)
    assert list(result.records[0]) == ["title", "date", "url", "_url"]
    assert set(result.column("date")) == {"2026-03-04"}

    sample = cli("extract", "shop.json", site.url(), *NO_DELAY)
    assert sample.column("title")[0] in STORIES


def test_without_site_auto_says_that_there_is_more(cli, site):
    DepartmentStore(site)
    result = auto(cli, site)
    assert len(result.records) == 3
    assert f"webmine auto {site.url()} --site" in result.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--explore", "9"], "--explore is the budget of --site"),
        (["--site", "--explore", "2"], "from 5 to 500"),
        (["--site", "--list", "2"], "--list is for one list"),
        (["--site", "-e", "title=Dune"], "an example is the address of one item"),
        (["http://127.0.0.2:1/a", "--site"], "the example is not on"),
    ],
)
def test_wrong_arguments_are_refused_before_any_request(cli, site, words, cause):
    result = auto(cli, site, *words)
    assert (result.code, site.hits) == (2, [])
    assert cause in result.err


def test_exploring_obeys_robots_txt_and_names_the_cause(cli, site):
    DepartmentStore(site)
    site["/robots.txt"] = "User-agent: *\nDisallow: /\n"
    result = auto(cli, site, "--site")
    assert result.code != 0
    assert "robots.txt disallows it" in result.err
    assert site.targets() == []
