"""The picker in Chromium, used as a person would."""

import csv
import json
from pathlib import Path

import pytest

from tests.support.department_store import DepartmentStore
from tests.support.jobs import as_json
from tests.support.json_pages import column, products
from tests.support.storefront import TITLES, Storefront

expect = pytest.importorskip("playwright.sync_api", reason="needs the browser extra").expect


class Picker:
    def __init__(self, page, url):
        self.page, self.frame, self.clicks = page, page.frame_locator("iframe"), 0
        self.json = page.get_by_label("The config as JSON")
        self.preview = page.get_by_label("Previewed records")
        page.goto(url)

    def open(self, url):
        self.page.get_by_label("Address of a page").fill(url)
        self.press("Pick records")
        self.wait_for_marks()
        return self

    def wait_for_marks(self):
        self.frame.locator("[data-wm-field]").first.wait_for(state="attached")

    def click(self, locator):
        self.clicks += 1
        locator.first.click()

    def press(self, name):
        self.click(self.page.get_by_role("button", name=name, exact=True))

    def choose(self, target, item):
        self.click(self.frame.get_by_text(target) if isinstance(target, str) else target)
        self.click(self.page.get_by_role("menuitem", name=item))

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).first.fill(text)
        self.page.keyboard.press("Enter")

    def run_and_download(self):
        self.press("Save and run")
        with self.page.expect_download(timeout=240_000) as download:
            self.page.get_by_label("Download CSV").wait_for(timeout=240_000)
            self.click(self.page.get_by_label("Download CSV"))
        with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    @property
    def config(self):
        return json.loads(self.json.input_value())


def test_clicks_alone_build_a_paged_two_level_config_from_nothing(app, site, page):
    shop = Storefront(site)
    app.save("clicked", {"scraping": [{"url": site.url("/books"), "data": [{"field": "all"}]}]})
    picker = Picker(page, f"{app.url}#/edit/clicked")
    picker.wait_for_marks()
    picker.press("Remove all")
    picker.press("Pick the records")
    picker.click(picker.frame.get_by_text("£7.50"))
    expect(page.get_by_text("8 records.")).to_be_visible()
    picker.press("Done")
    assert picker.config["key"] == ["url"]
    picker.press("Remove price")
    picker.choose("£11.20", "Text £11.20")
    expect(picker.preview).to_contain_text("11.2")
    picker.choose("Next", "This is the next page")
    picker.choose("Night Trains", "Follow this link")
    picker.choose(shop.isbn(6), "Text")
    expect(picker.preview).to_contain_text(shop.isbn(0))

    rows = picker.run_and_download()
    assert [(row["title"], float(row["price"]), row["isbn"]) for row in rows] == [
        (TITLES[n], pytest.approx(price), shop.isbn(n)) for n, price in shop.prices.items()
    ]


def test_the_sql_commands_take_under_ten_clicks(app, postgresql_manual, page):
    picker = Picker(page, app.url).open(postgresql_manual.url("/sql-commands.html"))
    picker.choose(picker.frame.get_by_role("link", name="ABORT"), "Follow this link")
    picker.choose(picker.frame.locator("pre.synopsis"), "Text")
    expect(picker.preview).to_contain_text("ALTER AGGREGATE name")
    rows = picker.run_and_download()
    assert picker.clicks < 10
    source = Path(postgresql_manual.folder, "sql-commands.html").read_text()
    assert len(rows) == source.count('class="refentrytitle"')
    assert all(row["synopsis"] for row in rows)
    assert rows[0]["synopsis"].startswith("ABORT [ WORK")
    assert "VALUES" in rows[-1].values()


def test_rules_and_json_change_the_preview_and_can_be_undone(app, site, page):
    Storefront(site)
    picker = Picker(page, app.url).open(site.url("/books"))
    expect(picker.preview.get_by_text("missing")).to_have_count(2)
    picker.press("Details of title")
    page.get_by_label("(Brackets)").check()
    expect(picker.preview.get_by_role("cell", name="Small Hours", exact=True)).to_be_visible()
    picker.fill("Text to replace", "&")
    picker.fill("Replacement", "and")
    expect(picker.preview).to_contain_text("Maps and Legends")
    picker.press("Undo")
    expect(picker.preview).to_contain_text("Maps Legends")
    picker.press("Redo")
    expect(picker.preview).to_contain_text("Maps and Legends")

    config = picker.config
    picker.json.fill("{")
    expect(page.get_by_text("Not valid JSON")).to_be_visible()
    config["scraping"][0]["selector"] = "article:::"
    picker.json.fill(json.dumps(config))
    expect(page.get_by_role("alert")).to_contain_text("scraping[0].selector")
    config["scraping"][0]["selector"] = "article:nth-child(-n+3)"
    picker.json.fill(json.dumps(config))
    expect(page.get_by_label("Selector of the records")).to_have_value("article:nth-child(-n+3)")
    expect(picker.frame.locator("[data-wm-record]")).to_have_count(3)


def test_a_saved_config_is_mended_by_clicks_and_keeps_its_hand_written_keys(app, site, page):
    Storefront(site).renamed = {"book": "entry", "price": "cost"}
    price = {"field": "amount", "find": ".price", "type": "price", "default": 0}
    step = {"url": site.url("/books"), "selector": ".book", "data": [price], "max_pages": 9}
    config = {"author": "me", "politeness": {"delay": 0}, "scraping": step}
    app.save("mended", config)
    picker = Picker(page, f"{app.url}#/edit/mended")
    expect(page.get_by_text("The selector matches nothing")).to_be_visible()
    picker.choose("Night Trains", "Make records of this")
    expect(page.get_by_text("8 records.")).to_be_visible()
    picker.press("Done")
    picker.press("Details of amount")
    picker.press("Pick amount again")
    picker.choose("£7.50", "Text £7.50")
    expect(picker.preview).to_contain_text("7.5")
    picker.press("Save")
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    step |= {"selector": "article.entry", "data": [{**price, "find": ".cost"}]}
    assert app.api.get("configs/mended").json() == config


def test_a_field_is_taken_and_saved_by_keyboard(app, site, page):
    Storefront(site)
    step = {"url": site.url("/books"), "selector": ".book", "data": [{"field": "t", "find": "a"}]}
    app.save("keys", {"scraping": [step]})
    picker = Picker(page, f"{app.url}#/edit/keys")
    picker.wait_for_marks()
    page.get_by_role("button", name="Pick by keyboard").press("Enter")
    expect(picker.frame.locator("wm-box")).to_be_visible()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("menuitem", name="Text £7.50")).to_be_focused()
    page.keyboard.press("Enter")
    expect(picker.preview).to_contain_text("11.2")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("button", name="Saved")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(picker.preview).not_to_contain_text("11.2")
    assert app.api.get("configs/keys").json()["scraping"][0]["data"][1]["field"] == "price"


def test_a_page_that_is_drawn_by_script_is_rendered_on_request(app, site, page):
    site["/"] = (
        "<div id=app></div><script>app.innerHTML = [1, 2, 3, 4, 5].map(n => `<div class=job>"
        "<h2><a href=/job/${n}>Job number ${n}</a></h2><p>Town ${n}</p></div>`).join('')</script>"
    )
    picker = Picker(page, f"{app.url}#/new?url={site.url('/gone')}")
    picker.press("Open")
    expect(page.get_by_role("alert")).to_contain_text("404")
    picker.fill("Address of the page", site.url("/"))
    picker.press("Run its scripts")
    expect(picker.preview).to_contain_text("Job number 5")
    assert picker.config["scraping"][0]["render"] is True


def test_an_api_with_a_parameter_is_proposed_saved_and_run(app, site, page):
    site["/api"] = lambda hit: as_json(
        {"tags": [{"a": 1}], "the-hits": [{"_id": n, "city": hit.query["in"]} for n in (1, 2)]}
    )
    picker = Picker(page, app.url)
    page.get_by_label("Address of a page").fill(site.url("/api?in={city}"))
    picker.press("Pick records")
    expect(page.get_by_text("{city} needs a value")).to_be_visible()
    picker.fill("city", "A&B")
    expect(picker.frame.locator("pre")).to_contain_text('"city": "A&B"')
    expect(picker.preview).to_contain_text("A&B")
    picker.fill("Name of the config", "with-parameter")
    rows = picker.run_and_download()
    assert [(row["id"], row["city"]) for row in rows] == [("1", "A&B"), ("2", "A&B")]


def test_a_graphql_query_gets_its_fields_and_paging(app, site, page):
    def graphql(hit):
        start = json.loads(hit.body).get("variables", {}).get("skip", 0)
        return as_json({"data": {"products": products(25)[start : start + 10]}})

    site["/graphql"] = lambda hit: graphql(hit) if hit.body else as_json({"errors": ["no query"]})
    picker = Picker(page, app.url)
    page.get_by_label("Address of a page").fill(site.url("/graphql"))
    picker.press("Pick records")
    expect(picker.frame.locator("pre")).to_contain_text("no query")
    config = picker.config
    config["scraping"][0]["body"] = {"query": "{ products(first: 10, skip: 0) { id name price } }"}
    picker.json.fill(json.dumps(config))
    picker.json.blur()
    expect(picker.frame.locator("pre")).to_contain_text("Oak desk")
    picker.press("Suggest fields")
    expect(picker.preview).to_contain_text("Oak desk")
    picker.fill("Name of the config", "graphql")
    assert [row["title"] for row in picker.run_and_download()] == column(products(25), "name")


def test_a_linked_pages_suggestions_do_not_repeat_the_list(app, site, page):
    names = ["Alder", "Birch", "Cedar", "Damson"]
    site["/"] = "".join(f'<li><a href="/{name}">{name}</a> <b>£3</b>' for name in names)
    site.fallback = lambda hit: f"<h1>{hit.path[1:]}</h1><p class=soil>Not {hit.path[2:]}</p>"
    picker = Picker(page, app.url).open(site.url())
    picker.choose("Birch", "Follow this link")
    expect(picker.frame.get_by_text("Not irch")).to_be_visible()
    picker.press("Suggest fields")
    expect(picker.preview).to_contain_text("irch")
    expect(page.get_by_text("Added 1 field.")).to_be_visible()


def test_a_proposal_shows_its_confidences_and_what_it_left_out(app, site, page):
    def with_report(route):
        report = {"confidence": {"price": 0.42}, "left_out": {"ribbon": "New in"}}
        route.fulfill(json=route.fetch().json() | report)

    Storefront(site)
    page.route("**/picker/proposal", with_report)
    picker = Picker(page, app.url).open(site.url("/books"))
    expect(page.locator("[data-field=price] .confidence.warn")).to_have_text("42%")
    picker.click(page.get_by_text("1 column left out"))
    expect(page.locator(".left-out li")).to_have_text("ribbon “New in”")
    picker.click(page.locator("[data-field=price] input"))
    page.keyboard.type("_paid\n")
    expect(page.locator(".confidence")).to_have_count(0)


def test_a_home_page_leads_to_the_whole_site(app, site, page):
    store = DepartmentStore(site)
    picker = Picker(page, app.url).open(site.url())
    expect(page.get_by_text("This page looks like a small part of its site")).to_be_visible()
    picker.press("Explore the whole site")
    kinds = page.get_by_role("radiogroup", name="Kinds of item")
    expect(kinds.get_by_role("radio", name="product, ")).to_be_checked()
    expect(kinds.get_by_role("radio", name="article, about 4")).to_be_visible()
    picker.press("Take this kind")
    expect(picker.preview).to_contain_text("InStock")
    assert picker.config["scraping"][0]["discover"]["items"][0] == "/products/{id}"
    assert sorted(row["title"] for row in picker.run_and_download()) == sorted(store.prices)
