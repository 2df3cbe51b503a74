"""The choice of a source and its config, from traffic that Chromium was recorded making."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.recordings import load_recording
from tests.support.scripted_shops import SHOPS
from tests.support.scripted_sites import PRODUCTS, TOKENS, data, numbered
from webmine.apis import checking
from webmine.apis.fields import ListChoice
from webmine.apis.finding import list_behind_scripts
from webmine.config.bodies import content_type_of, encode_body, parameter_in_body
from webmine.extractors.more_pages import PagePosition
from webmine.learning.examples import clean_example
from webmine.page.page import Page


def fetch_list(rules, count, settings=None):
    """Page as the sample spider does, without the second that its process takes to start."""
    rules_of_step = rules.first_steps[0]
    step, url, cursor, pages = rules_of_step.step, rules_of_step.step.url[0], None, []
    for number in range(count):
        request = Request(url, headers=step.headers)
        if step.body is not None:
            in_body = cursor if parameter_in_body(step, url)[0] else None
            request.data = encode_body(step, {}, in_body, "utf-8")
            request.add_header("Content-Type", content_type_of(step))
        try:
            with build_opener(ProxyHandler({})).open(request) as answer:
                headers = {name.lower(): value for name, value in answer.headers.items()}
                page = Page(url, answer.read(), headers=headers)
        except HTTPError as error:
            error.close()
            return pages, "" if number and error.code == 404 else f"HTTP {error.code}"
        extraction = rules_of_step.read(page, place=PagePosition(number, cursor))
        pages += [page] if extraction.records else []
        if not extraction.more_pages:
            break
        url, cursor = extraction.more_pages[0].url, extraction.more_pages[0].cursor
    return pages, ""


@pytest.fixture
def find(site, monkeypatch):
    monkeypatch.setattr(checking, "fetch_list", fetch_list)

    def find(name, answer=None, must_render=False, **choice):
        url = SHOPS[name].serve(site)
        site.fallback = answer or site.fallback
        source, recording = load_recording(name, site)
        return list_behind_scripts(url, source, recording, ListChoice(**choice), {}, must_render)

    return find


def all_records(found):
    rules = found.suggestion.rules
    records = [record for page in fetch_list(rules, 9)[0] for record in rules.extract(page)]
    key = rules.config.key
    return list({record[key[0]]: record for record in records}.values()) if key else records


def step_of(found):
    return found.suggestion.rules.document["scraping"][0]


@pytest.mark.parametrize("name", SHOPS)
def test_a_shop_gives_its_products_by_the_cheapest_right_way(find, site, name):
    shop, found = SHOPS[name], find(name)
    told = json.dumps(found.suggestion.rules.document) + found.explanation
    assert found.source == ("browser" if shop.needs_browser else "api"), told
    assert ("render" in step_of(found)) == shop.needs_browser
    assert not [token for token in TOKENS if token in told]
    assert len(found.warnings) == bool(shop.warning), found.warnings
    assert shop.warning in "".join(found.warnings)
    if not shop.needs_browser:
        records = all_records(found)
        assert [(r["title"], r["url"], r["price"]) for r in records] == shop.wanted(site), told


@pytest.mark.parametrize(
    ("name", "render", "cause"),
    [
        ("a token that is checked", {"load_more": "button#more"}, "HTTP 403"),
        ("a cookie that is checked", {"scroll": True}, "fails without the browser"),
        ("tax that the page adds", {"load_more": "button#more"}, 'another "price"'),
        ("prices from a second call", {"load_more": "button#more"}, "lacks the page's price"),
        ("a filter in the page's script", True, "records that the page does not show"),
        (
            "scrolling, then a button",
            {"actions": [{"scroll": True}, {"load_more": "button#more"}]},
            "authorization",
        ),
    ],
)
def test_a_rendered_config_loads_the_whole_list_and_says_why(find, name, render, cause):
    found = find(name)
    assert step_of(found)["render"] == render
    assert cause in found.explanation


def test_the_user_may_insist_on_the_browser(find, site):
    assert step_of(find("cursor", must_render=True))["render"] == {"scroll": True}
    assert site.targets() == []


def test_asked_fields_are_found_by_their_shown_values(find):
    found = find("short keys, and cents", fields=["price", "brand", "name", "isbn"])
    first = PRODUCTS[0]
    assert found.source == "api"
    assert list(all_records(found)[0].items())[:4] == [
        *((name, first[name]) for name in ("price", "brand", "name")),
        ("isbn", None),
    ]


def test_an_example_from_the_page_names_a_column_of_the_api(find):
    found = find("short keys, and cents", example=clean_example({"maker": "Birch & Co"}))
    assert [record["maker"] for record in all_records(found)] == [p["brand"] for p in PRODUCTS]


def test_an_api_that_ignores_its_paging_without_the_browser_is_not_taken(find):
    found = find("links to routes", answer=lambda hit: data({"items": numbered(1)}))
    assert found.source == "browser"
    assert "other records" in found.explanation
