"""`--offline`, and an edit of the rules that is told from the site's news."""

import gzip
from copy import deepcopy

import pytest

from tests.support.site import Reply, redirect


class Shop:
    """Twelve products on three pages, behind a redirect, with compressed detail pages."""

    def __init__(self, site):
        self.prices = {f"item-{number}": number for number in range(10, 22)}
        self.stock = {}
        site["/"], site["/list"] = redirect("/list?page=0"), self._list
        site.fallback = self._item
        data = [
            {"field": "name", "find": "a"},
            {"field": "price", "find": "b", "type": "price"},
            {"field": "url", "find": "a", "attr": "href"},
        ]
        self.step = {"url": site.url(), "selector": "li", "data": data, "paginate": "a.next"}
        self.step["next"] = {"data": [{"field": "stock", "find": "p", "type": "integer"}]}
        self.config = {"key": "url", "scraping": [self.step]}

    def _list(self, hit):
        page = int(hit.query["page"])
        shown = list(self.prices.items())[page * 5 : page * 5 + 5]
        rows = "".join(f'<li><a href="/{name}">{name}</a><b>{price}</b>' for name, price in shown)
        more = f'<a class="next" href="?page={page + 1}">' * (len(self.prices) > page * 5 + 5)
        return f"<html><body><ul>{rows}</ul>{more}</body></html>"

    def _item(self, hit):
        name = hit.path[1:]
        if name not in self.prices:
            return Reply("gone", 404)
        body = f"<h1>{name}</h1><p>{self.stock.get(name, 1)}</p><i>By {name[::-1]}</i>"
        return Reply(gzip.compress(body.encode()), headers={"Content-Encoding": "gzip"})


@pytest.fixture
def shop(cli, site):
    shop = Shop(site)
    assert cli.crawl(shop.config).code == 0
    site.hits.clear()
    return shop


def news(cli, *words):
    changes = cli("changes", "site", *words).records
    return sorted((c["change"], c["record"]["url"][-2:], *c.get("fields", ())) for c in changes)


def test_offline_runs_edited_rules_with_no_request(cli, site, shop):
    stored = cli("export", "site").records
    shop.step["next"]["data"].append({"field": "maker", "find": "i"})
    result = cli.crawl(shop.config, "--offline")
    assert (result.code, site.hits) == (0, [])
    assert len(set(result.column("maker"))) == 12
    assert cli("export", "site").records == stored


def test_offline_names_a_page_that_was_never_read(cli, site, shop):
    shop.step["url"] = [site.url(), site.url("/other")]
    result = cli.crawl(shop.config, "--offline")
    assert (result.code, len(result.records), site.hits) == (4, 12, [])
    assert "/other: no earlier run of site has stored it" in result.err


def test_offline_has_the_answers_to_forms_posts_and_refreshes(cli, site):
    site["/"] = '<meta http-equiv="refresh" content="0; url=/form">'
    site["/form"] = '<form method="post" action="/found"><input name="q"></form>'
    site["/found"] = site["/api"] = lambda hit: f"<p>{hit.body.decode()}"
    step = {"data": [{"field": "text", "find": "p"}]}
    steps = [step | {"url": site.url(), "form": {"fields": {"q": "a"}}}]
    config = {"scraping": [*steps, step | {"url": site.url("/api"), "body": "b"}]}
    assert sorted(cli.crawl(config).column("text")) == ["b", "q=a"]
    site.hits.clear()
    assert (sorted(cli.crawl(config, "--offline").column("text")), site.hits) == (["b", "q=a"], [])


EDITS = {
    "a new field": lambda s: s.step["next"]["data"].append({"field": "maker", "find": "i"}),
    "another value": lambda s: s.step["data"][0].update(remove="item-"),
    "another key": lambda s: s.config.update(key="name") or s.step["data"][0].update(remove="-"),
    "fewer records": lambda s: s.config.update(where="price < `17` || price > `20`"),
    "no key": lambda s: s.config.pop("key") and s.step["data"][0].update(remove="item-"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_only_what_the_site_changed_is_news(cli, shop, edit, any_store):
    assert cli.crawl(shop.config).code == 0
    EDITS[edit](shop)
    del shop.prices["item-11"]
    shop.prices |= {"item-13": 3, "item-30": 4}
    shop.stock["item-15"] = 9

    result = cli.crawl(shop.config)

    assert result.code == 0, result.err
    assert "by the edit of the rules" in result.err
    if "key" in edit:  # a record that has changed is then another one
        assert {entry[1] for entry in news(cli)} == {"11", "13", "15", "30"}
    else:
        changed = [("changed", "13", "price"), ("changed", "15", "stock")]
        assert news(cli) == [("added", "30"), *changed, ("removed", "11")]
    assert news(cli, "--edits")
    by_url = {"key": lambda record: record["url"]}
    assert sorted(cli("export", "site").records, **by_url) == sorted(result.records, **by_url)
    assert "since the last run: no changes" in cli.crawl(shop.config).err


def test_more_pages_or_a_wider_condition_add_no_news(cli, site):
    shop = Shop(site)
    narrow = deepcopy(shop.config) | {"where": "price != `12`"}
    assert len(cli.crawl(narrow).records) == 11
    assert (len(cli.crawl(shop.config).records), news(cli)) == (12, [])


def test_a_page_that_fails_after_an_edit_removes_nothing(cli, site, shop):
    shop.step["data"][0]["remove"] = "item-"
    site["/list?page=1"] = Reply("", 404)
    assert cli.crawl(shop.config).code == 4
    assert (len(cli("export", "site").records), news(cli)) == (12, [])
