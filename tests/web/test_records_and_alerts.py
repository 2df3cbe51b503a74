"""Sorting, filtering, a record's history, alerts and names, in the API and in Chromium."""

import json

import pytest

from tests.support.site import Reply
from tests.support.web_app import Served
from tests.web.test_dashboard import expect, press

LONG = "A sturdy thing that lasts. " * 20


class Shop:
    def __init__(self, app, site, name):
        prices = [12.5, 1299, None, *range(20, 77)]
        self.records = [
            {"title": f"Item {n}", "url": site.url(f"/{n}"), "price": price, "text": LONG + "Red."}
            for n, price in enumerate(prices)
        ]
        site["/"] = lambda hit: Reply(json.dumps(self.records))
        data = [{"field": name} for name in ("title", "url", "text")]
        data.insert(1, {"field": "price", "type": "price"})
        step = {"url": site.url(), "extractor": "json", "data": data}
        self.config = {"key": ["url"], "scraping": [step]}
        app.save(name, self.config)
        assert app.run(name)["status"] == "done"


def test_the_api_sorts_filters_searches_and_renames(app, site):
    shop = Shop(app, site, "api-sorted")

    def prices(name="api-sorted", **query):
        found, cursor = [], ""
        while cursor is not None:
            asked = {"limit": 7, "cursor": cursor, **query}
            answer = app.api.get(f"configs/{name}/records", params=asked).json()
            found, cursor = found + [r["price"] for r in answer["records"]], answer["next"]
        return found

    assert prices(sort="-price") == [1299, *range(76, 19, -1), 12.5, None]
    assert prices(sort="price", filter=["price:le:21", "title:contains:ITEM"]) == [12.5, 20, 21]
    assert prices(filter="price:missing") == [None]
    assert (prices(q="12.50"), prices(q="1,299.00", sort="title")) == ([12.5], [1299])
    for query, message in [("sort=prise", "Did you mean"), ("filter=price:lt:x", "holds numbers")]:
        assert message in app.api.get(f"configs/api-sorted/records?{query}").json()["error"]

    shop.records[0]["price"] = 99
    app.run("api-sorted")
    assert prices(sort="-price")[:2] == [1299, 99]
    found = app.api.get("configs/api-sorted/change-search", params={"q": "12.50"}).json()
    assert [change["change"] for change in found["changes"]] == ["changed", "added"]
    runs = app.api.get("configs/api-sorted/runs", params={"limit": 1, "offset": 1}).json()
    assert (runs["runs"][0]["id"], runs["has_more"]) == (found["changes"][1]["run"], False)

    assert app.api.post("configs/api-sorted/rename", json={"name": "moved"}).json()["records"] == 60
    assert app.run("moved")["changes"] == {"added": 0, "changed": 0, "removed": 0}
    assert app.api.get("configs/api-sorted").status_code == 404
    assert "cannot name a config" in app.api.put("configs/a/b", json=shop.config).json()["error"]


def test_records_are_sorted_filtered_and_followed_into_their_history(app, site, page):
    shop = Shop(app, site, "followed")
    shop.records[1] |= {"price": 999, "text": LONG + "Blue."}
    app.run("followed")
    page.goto(f"{app.url}#/configs/followed")
    press(page, "Next")
    expect(page.get_by_text("51–60 of 60")).to_be_visible()
    expect(page.get_by_role("button", name="Next")).to_be_focused()
    first = page.locator(".records tbody tr").first
    press(page, "price")
    expect(first).to_contain_text("12.50")
    press(page, "Filter")
    page.get_by_role("dialog").get_by_label("Field").select_option("price")
    page.get_by_label("Test").select_option("gt")
    page.get_by_label("Value").fill("75")
    press(page, "Add")
    expect(page.get_by_text("1–2 of 2")).to_be_visible()
    page.get_by_role("cell", name="Item 1", exact=True).click()
    expect(page.get_by_role("img", name="price over time, from 1,299.00 to 999.00")).to_be_visible()
    expect(page.locator("ins")).to_have_text(["999.00", "Blue"])

    page.go_back()
    expect(page.get_by_text("1–2 of 2")).to_be_visible()
    page.get_by_role("link", name="Changes").press("Enter")
    expect(page.get_by_role("link", name="Changes")).to_be_focused()
    page.get_by_label("Search the changes of all runs").fill("1,299")
    expect(page.get_by_role("table", name="Changes").get_by_role("link")).to_have_count(2)

    page.get_by_label("Schedule").press("ArrowDown")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Alerts").click()
    press(page, "Add an alert")
    page.get_by_label("When").select_option("falls")
    page.get_by_label("By at least").fill("20%")
    page.get_by_label("text", exact=True).check()
    expect(page.get_by_role("list", name="Past messages")).to_contain_text("price fell 23.1%")
    press(page, "Save alerts")
    expect(page.get_by_text("Saved.")).to_be_visible()
    alerts = [{"when": "falls", "field": "price", "by": "20%"}]
    expected = shop.config | {"ignore_changes": ["text"], "alerts": alerts}
    assert app.api.get("configs/followed").json() == expected


def test_a_name_is_changed_or_used_again_and_a_key_is_proposed(app, site, page):
    shop = Shop(app, site, "first")
    page.goto(f"{app.url}#/configs/first")
    press(page, "Rename this config")
    page.get_by_label("New name").fill("second")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="second", exact=True)).to_be_visible()
    expect(page.get_by_text("1–50 of 60")).to_be_visible()
    press(page, "Delete this config")
    press(page, "Delete")

    press(page, "Or import rules that you have")
    page.get_by_label("Or paste its JSON").fill(json.dumps({"scraping": shop.config["scraping"]}))
    page.get_by_label("Name").fill("a/b")
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("A name has letters")
    page.get_by_label("Name").fill("second")
    press(page, "Import")
    expect(page.get_by_text("60 records of an earlier “second”")).to_be_visible()
    press(page, "Go on")
    expect(page.get_by_text("No records yet")).to_be_visible()
    press(page, "Run now")
    press(page, "Identify them by url")
    expect(page.get_by_text("a record is known by url")).to_be_visible()
    assert app.api.get("configs/second").json()["key"] == ["url"]


def test_a_token_has_its_place_in_requests_and_can_be_signed_out_of(cli, page):
    pytest.importorskip("fastapi", reason="needs the web extra")
    with Served(cli, "--token", "long-enough") as app:
        page.goto(f"{app.url}#/api")
        page.get_by_label("Token").fill("long-enough")
        press(page, "Sign in")
        expect(page.locator("pre").first).to_contain_text("Authorization: Bearer $WEBMINE_TOKEN")
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()
