"""Ordinary jobs in the picker, with no CSS typed, by mouse and by keyboard."""

import json

import pytest

from tests.support.site import Reply, redirect
from tests.support.storefront import Storefront
from tests.web.test_picker import Picker, expect

WORDS = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fig", "Gorse", "Hazel", "Ivy", "Juniper"]


class KeyboardPicker(Picker):
    """Reaches each control with Tab, and each element of the page with the arrow keys."""

    def click(self, locator):
        target = locator.first
        target.wait_for()
        is_in_menu = target.get_attribute("role") == "menuitem"
        for _ in range(200):
            if target.evaluate("element => element === document.activeElement"):
                return self.page.keyboard.press("Enter")
            self.page.keyboard.press("ArrowDown" if is_in_menu else "Tab")
        raise AssertionError(f"the keyboard does not reach {locator}")

    def choose(self, text, item):
        self.frame.get_by_text(text).first.wait_for()
        self.click(self.page.get_by_role("button", name="Pick by keyboard"))
        spoken = self.page.locator(".viewport [aria-live]")
        expect(spoken).not_to_be_empty()
        while text not in (said := spoken.text_content()):
            self.page.keyboard.press("ArrowDown")
            expect(spoken).not_to_have_text(said)
        self.page.keyboard.press("Enter")
        self.click(self.page.get_by_role("menuitem", name=item))


@pytest.fixture(params=[Picker, KeyboardPicker], ids=["mouse", "keyboard"])
def picker(request, app, page):
    return request.param(page, app.url)


def rows(names):
    return "".join(f'<li><a href="/{n}">{n} tree</a> <b class="price">£{len(n)}</b>' for n in names)


def product(name):
    data = {
        "@type": "Product",
        "name": name,
        "offers": {"price": len(name), "priceCurrency": "GBP"},
    }
    return (
        f'<script type="application/ld+json">{json.dumps(data)}</script><title>{name}</title>'
        f'<main><h1>{name}</h1><p class="cost">£{len(name)}.00</p><button>Add to basket</button>'
        f"<p>The {name} is a fine tree for any garden.</p></main>"
        f"<aside><h2>Related products</h2><ul>{rows(WORDS[5:])}</ul></aside>"
    )


def test_a_linked_page_that_is_a_list_gives_all_its_records(picker, site):
    site["/"] = "<ul>" + "".join(f'<li><a href="/{c}">Letter {c}</a>' for c in "ABC") + "</ul>"
    site.fallback = lambda hit: f"<h1>{hit.path}</h1><ul>{rows(w + hit.path[1] for w in WORDS[:4])}"
    picker.open(site.url()).choose("Letter B", "Follow this link")
    expect(picker.preview).to_contain_text("DamsonB tree")
    assert len(picker.run_and_download()) == 12


def test_a_button_is_pressed_until_all_is_loaded(picker, site):
    site["/"] = (
        f"<ul>{rows(WORDS[:4])}</ul><button class=more>Load more</button><script>"
        f"const rest = {json.dumps([rows(WORDS[4:7]), rows(WORDS[7:])])};"
        "document.querySelector('button').onclick = ({target}) => {"
        "document.querySelector('ul').innerHTML += rest.shift();"
        " target.hidden = !rest.length}</script>"
    )
    picker.open(site.url())
    expect(picker.page.get_by_text("This may be only a part of the list")).to_be_visible()
    picker.choose("Load more", "Press this until all is loaded")
    expect(picker.preview).to_contain_text("Juniper")
    assert len(picker.run_and_download()) == 10


def test_an_endless_list_is_scrolled(picker, site):
    site["/"] = (
        f"<p>Showing 4 of 10</p><ul style='margin-bottom: 3000px'>{rows(WORDS[:4])}</ul><script>"
        f"const rest = {json.dumps([rows(WORDS[4:])])};"
        "addEventListener('scroll', () =>"
        " document.querySelector('ul').innerHTML += rest.pop() ?? '')"
        "</script>"
    )
    picker.open(site.url()).press("Scroll to the end")
    expect(picker.preview).to_contain_text("Juniper")


def test_pasted_addresses_of_products_give_a_record_each(picker, site):
    site.fallback = lambda hit: product(hit.path[1:])
    picker.open(" ".join(site.url(f"/{name}") for name in WORDS[:5]))
    expect(picker.page.get_by_role("button", name="The whole page")).to_have_attribute(
        "aria-pressed", "true"
    )
    found = picker.run_and_download()
    assert [(row["title"], float(row["price"])) for row in found] == [
        (n, len(n)) for n in WORDS[:5]
    ]


def test_a_site_is_signed_in_to_and_the_password_stays_out_of_the_config(picker, site, app):
    form = (
        "<form method=post><input name=who><input type=password name=pw><button>Go</button></form>"
    )
    welcome = Reply(status=302, headers={"Location": "/", "Set-Cookie": "member=1"})
    site["/login"] = lambda hit: welcome if hit.body == b"who=ann&pw=open-sesame-1" else form
    inside = f'<nav><a href="/logout">Leave</a></nav><ul>{rows(WORDS)}</ul>'
    site["/"] = lambda hit: inside if hit.headers.get("Cookie") else redirect("/login")
    page = picker.page
    picker.fill("Address of a page", site.url())
    picker.press("Sign in")
    page.get_by_label("User name").fill("ann")
    picker.fill("Password", "wrong-password")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("shows its form again")
    picker.fill("Password", "open-sesame-1")
    expect(picker.preview).to_contain_text("Juniper")
    name = picker.config["name"]
    assert len(picker.run_and_download()) == 10
    saved = app.api.get(f"configs/{name}")
    assert "sesame" not in saved.text
    assert "logout" in saved.json()["login"]["signed_in"]


def test_a_product_page_is_one_record_and_one_click_switches(app, site, page):
    site["/oak"] = product("Oak")
    picker = Picker(page, app.url).open(site.url("/oak"))
    expect(picker.preview.get_by_role("row")).to_have_count(2)
    assert [field["field"] for field in picker.config["scraping"][0]["data"]][:2] == [
        "title",
        "price",
    ]
    picker.press("Each entry of a list")
    expect(picker.preview).to_contain_text("Juniper")
    picker.press("The whole page")
    expect(picker.preview.get_by_role("row")).to_have_count(2)


def test_columns_conditions_and_names_are_edited_without_loss(app, site, page):
    Storefront(site)
    site["/trees"] = f"<ol>{rows(WORDS)}</ol>"
    picker = Picker(page, app.url).open(site.url("/trees"))
    picker.fill("Name of field 1", "tree")
    expect(picker.preview).to_contain_text("tree")
    picker.fill("Address of the page", site.url("/books"))
    expect(picker.preview).to_contain_text("Night Trains")

    picker.fill("Ask for columns by name", "url, title, price")
    expect(picker.preview.get_by_role("columnheader")).to_have_text(["#", "url", "title", "price"])
    picker.press("Add a condition")
    page.get_by_role("dialog").get_by_label("Field").select_option("price")
    page.get_by_label("Test").select_option("lt")
    picker.fill("Value", "8")
    expect(page.get_by_text("left out").last).to_be_visible()
    picker.fill("Name of field 3", "cost")
    expect(page.get_by_text("cost is less than 8")).to_be_visible()

    picker.press("Details of title")
    picker.fill("Replacement", "and")
    picker.fill("Text to replace", "&")
    expect(page.get_by_label("Replacement").first).to_have_value("and")
    picker.fill("Keep what matches", "(")
    expect(page.get_by_role("alert")).to_contain_text("The field “title”, regex")
    picker.press("Undo")

    picker.choose("Night Trains", "Follow this link")
    picker.choose(picker.frame.locator("h1", has_text="Night Trains"), "Text")
    picker.fill("Name of field 1", "title")
    expect(page.get_by_text("Another level has a field “title” too")).to_be_visible()
    picker.press("Start page")
    expect(page.get_by_label("Name of field 1")).to_have_value("url")
    picker.fill("Name of field 1", "link")
    assert picker.config["scraping"][0]["next"]["follow"] == "link"


def test_saving_is_once_renames_and_keeps_a_typed_password_out(app, site, page):
    site["/1"] = site["/2"] = f"<ol>{rows(WORDS)}</ol>"
    picker = Picker(page, app.url).open(site.url("/[1-2]"))
    expect(page.get_by_text("stands for a page for each number")).to_be_visible()
    picker.fill("Name of the config", "once")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    expect(page.get_by_text("Saved once.")).to_be_visible()
    # As after a restart, the server no longer has the page.
    page.route("**/picker/offers", lambda route: route.fulfill(status=404, json={}), times=1)
    picker.choose("Birch tree", "Text")
    login = {"url": "/in", "fields": {"password": "in-the-clear"}, "signed_out": "form"}
    picker.json.fill(json.dumps(picker.config | {"login": login, "name": "twice"}))
    expect(page.get_by_label("Name of the config")).to_have_value("twice")
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saved twice.")).to_be_visible()
    assert [config["name"] for config in app.api.get("configs").json()["configs"]] == ["twice"]
    assert "in-the-clear" not in app.api.get("configs/twice").text
