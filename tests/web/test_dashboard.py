"""The dashboard in Chromium."""

import json

import pytest

import webmine
from tests.support.feeds import item, rss
from tests.support.shop import Shop
from tests.support.site import Hit
from tests.support.storefront import Storefront
from webmine.store import focus, runs
from webmine.store.database import Store

expect = pytest.importorskip("playwright.sync_api", reason="needs the browser extra").expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_run_browse_search_compare_schedule_and_delete(app, site, page):
    shop = Shop(site, count=60, per_page=30)
    app.save("browsed", shop.config(details=False))
    page.goto(app.url)
    press(page, "Run now")
    expect(page.get_by_role("row", name="browsed")).to_contain_text("Healthy")
    page.get_by_role("link", name="browsed").click()
    press(page, "Next")
    expect(page.get_by_text("51–60 of 60")).to_be_visible()
    page.get_by_label("Search the records").fill("p42")
    expect(page.locator(".records tbody tr")).to_have_count(1)

    shop.products["p7"] = 9
    page.get_by_role("link", name="Changes").click()
    expect(page.get_by_role("table", name="Changes")).to_be_visible()
    press(page, "Run now")
    expect(page.get_by_role("row", name="p7")).to_contain_text("price 8.00 → 9.00")
    page.get_by_role("link", name="Runs", exact=True).click()
    expect(page.locator(".bars.tall .records")).to_have_count(2)
    page.get_by_label("Schedule").select_option("daily")
    expect(page.get_by_text("in 24 h")).to_be_visible()
    press(page, "Delete this config")
    press(page, "Delete")
    expect(page.get_by_text("Turn a website into a table")).to_be_visible()


def test_a_changed_site_is_repaired_in_one_click(app, site, page):
    shop = Storefront(site, count=20, per_page=20)
    fields = [{"field": "title", "find": "h3"}, {"field": "price", "find": ".price"}]
    step = {"url": site.url("/books"), "selector": ".book", "data": fields}
    app.save("drifting", {"key": ["title"], "scraping": [step]})
    app.run("drifting")
    shop.renamed = {"price": "cost"}
    assert app.run("drifting")["status"] == "partial"
    page.goto(f"{app.url}#/configs/drifting")
    press(page, "Find a repair")
    expect(page.get_by_role("dialog")).to_contain_text(".price → .cost")
    press(page, "Accept and run")
    expect(page.get_by_text("Healthy", exact=True)).to_be_visible()

    shop.renamed = {"price": "gone"}
    app.run("drifting")
    assert all(record["price"] for record in app.records("drifting"))
    press(page, "The change is right")
    expect(page.get_by_role("dialog")).to_contain_text("price will be emptied in 20 records")
    press(page, "Accept")
    expect(page.get_by_label("Records", exact=True).get_by_text("missing")).to_have_count(20)
    expect(page.get_by_text("Healthy", exact=True)).to_be_visible()
    assert not any(record["price"] for record in app.records("drifting"))


def test_an_imported_wrappers_fields_are_renamed_and_dropped(app, site, page):
    shop = Storefront(site)
    hits = [Hit("GET", f"/book/{number}.html", None, b"", 0, None) for number in range(5)]
    pages = [webmine.Page(site.url(hit.path), shop.book_page(hit).encode()) for hit in hits]
    path = app.cli.folder / "learned.json"
    webmine.learn(pages).save(path)
    page.goto(app.url)
    press(page, "Or import rules that you have")
    page.get_by_label("From a file").set_input_files(path)
    page.get_by_label("The pages to read").fill(site.url("/book/[0-1].html"))
    press(page, "Import")
    page.get_by_role("link", name="Fields").click()
    page.get_by_label("Name of isbn").fill("code")
    page.get_by_label("Keep pages").uncheck()
    press(page, "Save fields")
    expect(page.get_by_text("Saved.")).to_be_visible()
    app.run("learned")
    record = app.records("learned")[1]
    assert record["code"] == shop.isbn(1)
    assert not {"isbn", "pages"} & set(record)


def test_another_scrapers_rules_are_imported_with_their_differences(app, site, page):
    site["/"] = "<li><b>One</b>"
    field = {"name": "title", "selector": "b", "type": "text", "transform": "uppercase"}
    page.goto(app.url)
    press(page, "Or import rules that you have")
    schema = {"name": "converted", "baseSelector": "li", "fields": [field]}
    page.get_by_label("Or paste its JSON").fill(json.dumps(schema))
    page.get_by_label("The pages to read").fill(site.url())
    press(page, "Import")
    expect(page.get_by_text('the transform "uppercase" is left out')).to_be_visible()
    data = [{"field": "title", "hidden": True, "find": "b"}]
    step = {"url": site.url(), "selector": "li", "hidden": True, "data": data}
    assert app.api.get("configs/converted").json()["scraping"] == [step]


def test_feeds_focused_crawls_and_the_api_have_their_pages(app, site, page):
    site["/"] = '<link rel="alternate" type="application/rss+xml" href="/feed.xml"><p>Home'
    site["/feed.xml"] = rss(
        item("First post", "/1", text="&lt;b&gt;Hello&lt;/b&gt; there"), item("Second post", "/2")
    )
    page.goto(f"{app.url}#/feeds")
    page.get_by_label("Address of a site or a feed").fill(site.url())
    press(page, "Add")
    expect(page.get_by_text("Found 1 feed")).to_be_visible()
    page.get_by_label("Search the entries").fill("hello")
    expect(page.get_by_role("list", name="Entries").get_by_role("listitem")).to_have_count(1)
    expect(page.get_by_text("Hello there")).to_be_visible()
    site["/feed.xml"] = rss(item("Hello again", "/3"))
    press(page, "Poll now")
    expect(page.get_by_text("1 new entry")).to_be_visible()
    expect(page.get_by_role("link", name="Hello again")).to_be_visible()
    page.get_by_role("link", name="3 entries").click()
    press(page, "Remove this feed")
    press(page, "Remove")
    expect(page.get_by_text("No feeds yet")).to_be_visible()

    with Store(app.cli.folder / ".webmine/store.sqlite") as store:
        run, _ = runs.begin(store, runs.RunPlan("bees", "focused"))
        result = {"url": site.url("/hive"), "title": "Hives", "score": 0.9, "related": False}
        with store.writing() as connection:
            focus.begin(connection, run.id, "learner", 50, 0.5)
            focus.add_visit(
                connection, run.id, 0, result, focus.PageScore(0.9, result), spent=4, waiting=9
            )
    page.get_by_role("link", name="Topics").click()
    expect(page.get_by_role("img", name="1 page on topic after 4 requests")).to_be_visible()
    expect(page.get_by_role("link", name="Hives")).to_be_visible()

    page.goto(f"{app.url}docs")
    page.get_by_text("/api/configs/{name}/records", exact=True).click()
    expect(page.get_by_text("Words that a record must hold.")).to_be_visible()
