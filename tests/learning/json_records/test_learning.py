"""`learn` and the picker read JSON too."""

import pytest

import webmine
from tests.support.json_pages import NAMES, answer, cards, column, html_page, next_data, products
from webmine.learning.json_records.details import detail_rules
from webmine.web.picking.page_cache import CachedPage
from webmine.web.picking.proposals import propose_step

STOCK = [r | {"brand": f"Maker {r['id'] % 3}", "sku": f"A-{r['id']}"} for r in products(12)]


def item_page(record, shown=""):
    body = shown.format(**record) + next_data({"product": record, "related": STOCK[8:]})
    return html_page(body, f"https://shop.example/p/{record['slug']}")


PAGES = {
    "answers": [answer({"ok": True, "product": record}) for record in STOCK[:4]],
    "shells": [item_page(record) for record in STOCK[:4]],
    "pages that show less": [item_page(r, "<h1>{name}</h1><p>${price:.2f}") for r in STOCK[:4]],
}


@pytest.mark.parametrize("kind", PAGES)
def test_learned_rules_read_another_page(kind):
    *sample, other = PAGES[kind]
    (record,) = webmine.learn(sample).extract(other)
    assert (record["title"], record["price"], record["sku"]) == ("Pine shelf", 19.5, "A-1004")


@pytest.mark.parametrize("kind", PAGES)
def test_an_example_names_the_fields(kind):
    *sample, other = PAGES[kind]
    rules = webmine.learn(sample, [{}, {"what": "Brass lamp", "code": "A-1002"}])
    assert rules.extract(other) == [{"what": "Pine shelf", "code": "A-1004", "_url": other.url}]


def test_pages_that_show_as_much_as_they_embed_get_a_wrapper():
    shown = "<h1>{name}</h1><p>${price:.2f}<dl><dt>Brand<dd>{brand}<dt>SKU<dd>{sku}</dl>"
    assert webmine.learn([item_page(record, shown) for record in STOCK[:4]]).is_wrapper


def test_lists_are_learned_from_their_json():
    pages = [html_page(next_data({"products": STOCK[start : start + 4]})) for start in (0, 4, 8)]
    assert column(webmine.learn(pages[:2]).extract(pages[2]), "title") == NAMES[8:]


def test_the_picker_proposes_the_fuller_list_and_offers_the_visible_one():
    page = html_page(cards(STOCK[:6]) + next_data({"products": STOCK}))
    opened = [CachedPage(page.url, page)]
    proposal = propose_step(opened, None)
    assert proposal.step["selector"] == "props.pageProps.products"
    assert (proposal.lists[0].records, proposal.lists[-1].records) == (6, 12)
    assert "extractor" not in propose_step(opened, 1).step
    assert propose_step(opened, proposal.lists[-1].number).step == proposal.step


def test_the_picker_pages_an_api_and_passes_on_its_doubts():
    page = answer({"next": "/api?page=2", "results": [r | {"price": 1999} for r in STOCK]})
    proposal = propose_step([CachedPage(page.url, page)], None)
    assert (proposal.step["paginate"], proposal.key) == ({"by": "next", "find": "next"}, ["id"])
    assert "may be in cents" in proposal.warnings[0]


@pytest.mark.parametrize("kind", ["answers", "shells"])
def test_details_add_only_what_the_list_lacks(kind):
    pages = [webmine.Page(f"{p.url}?n={n}", p.body) for n, p in enumerate(PAGES[kind])]
    listed = {
        page.url: {"title": r["name"], "price": f"${r['price']:.2f}", "brand": "Sale"}
        for page, r in zip(pages, STOCK, strict=False)
    }
    (record,) = detail_rules(pages, listed, None).extract(pages[0])
    assert (record["sku"], record["detail_brand"]) == ("A-1001", "Maker 2")
    assert not {"title", "price", "detail_title", "detail_price"} & record.keys()
