"""`auto` from the command line, on pages that need their scripts."""

import json
from pathlib import Path

import pytest

from tests.support.cli import NO_DELAY
from tests.support.jobs import needs_browser
from tests.support.json_pages import next_data
from tests.support.scripted_shops import SHOPS
from tests.support.scripted_sites import PICKS, PRODUCTS, cursor_at, data, part, start_of
from tests.support.site import Reply

BUILD = Path(__file__).with_name("preact_shop")


def as_sent(products):
    return [
        {name: each[name] for name in ("id", "name", "slug", "brand")}
        | {"amount": round(100 * each["price"])}
        for each in products
    ]


def products(hit):
    start, size = start_of(hit.query.get("after")), int(hit.query["limit"])
    return data({"data": as_sent(part(start, size)), "paging": {"next": cursor_at(start + size)}})


@needs_browser
def test_one_command_gives_all_records_and_a_config_that_needs_no_browser(site, cli):
    site["/"] = (BUILD / "index.html").read_text()
    for file in (BUILD / "assets").iterdir():
        site[f"/assets/{file.name}"] = Reply(
            file.read_text(), 200, {"Content-Type": "text/javascript"}
        )
    site["/api/menu"] = data({"data": [{"name": f"Aisle {n}", "path": f"/{n}"} for n in range(20)]})
    site["/api/picks"] = data({"data": as_sent(PICKS)})
    site["/api/products"], site["/api/events"] = products, data({})
    wanted = [(p["name"], site.url(f"/products/{p['slug']}"), p["price"]) for p in PRODUCTS]

    first = cli("auto", site.url(), "--config", "shop.json", *NO_DELAY)
    assert [(r["title"], r["url"], r["price"]) for r in first.records] == wanted, first.err
    assert "paged by cursor" in first.err
    assert "warning" not in first.err.lower()
    config = (cli.folder / "shop.json").read_text()
    token = next(filter(None, (hit.headers["X-Visitor-Token"] for hit in site.hits)))
    assert token not in config + first.err

    site.hits.clear()
    again = cli.crawl(json.loads(config), "-s", "WEBMINE_BROWSER=/no/such/browser")
    assert again.records == first.records
    assert {target.partition("?")[0] for target in site.targets()} == {"/api/products"}


@pytest.mark.parametrize("words", [["--no-render"], ["-s", "WEBMINE_BROWSER=/no/such/browser"]])
def test_with_no_browser_an_empty_shell_is_named_as_one(site, cli, words):
    result = cli("auto", SHOPS["cursor"].serve(site), *words, *NO_DELAY)
    assert (result.code, result.records) == (3, [])
    assert "needs its scripts" in result.err


@pytest.mark.parametrize("path", ["/shop", "/embedded"])
def test_with_no_browser_a_first_part_does_not_pass_for_the_whole(site, cli, path):
    SHOPS["HTML fragments"].serve(site)
    site["/embedded"] = (
        next_data({"items": part(0, 7), "total": 57}) + "<script src=/app.js></script>"
    )
    result = cli("suggest", site.url(path), "--no-render", *NO_DELAY)
    assert result.code == 0
    assert "only the first part is read" in result.err
