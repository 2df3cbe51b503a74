"""`suggest` weighs the JSON inside a page against the list that the page shows."""

import html
import json

import pytest

import webmine
from tests.support.json_pages import NAMES, cards, column, html_page, next_data, products, suggested

STOCK = products(12)
LEGEND = "<ul>" + "".join(f"<li><b>{c}</b> means {c}-grade timber" for c in "ABCD") + "</ul>"


def apollo(records):
    store = {f"Product:{r['id']}": r | {"__typename": "Product"} for r in records}
    root = {'products({"first":12})': [{"__ref": name} for name in store]}
    return f"<script>window.__APOLLO_STATE__={json.dumps(store | {'ROOT_QUERY': root})}</script>"


def app_router(records):
    stream = f'0:["$","$L2",null,{{"items":"$1"}}]\n1:{json.dumps(records)}\n'
    pushes = (json.dumps([1, part]) for part in (stream[:70], stream[70:]))
    return "".join(f"<script>self.__next_f.push({push})</script>" for push in pushes)


def nuxt_2(records):
    entries = (
        f"{{id:{r['id']},name:{r['name']!r},slug:{r['slug']!r},price:{r['price']},new:a}}"
        for r in records
    )
    data = f"{{data:[{{products:[{','.join(entries)}]}}]}}"
    return f"<script>window.__NUXT__=(function(a){{return {data}}}(false));</script>"


def react_router(records):
    table = []

    def place(value):
        table.append(value)
        own = len(table) - 1
        if isinstance(value, dict):
            table[own] = {f"_{place(key)}": place(member) for key, member in value.items()}
        elif isinstance(value, list):
            table[own] = list(map(place, value))
        return own

    place({"loaderData": {"routes/all": {"products": records}}})
    chunk = json.dumps(json.dumps(table) + "\n")
    return f"<script>window.__reactRouterContext.streamController.enqueue({chunk});</script>"


EMBEDDINGS = {
    "next data": lambda records: next_data({"products": records}),
    "app router": app_router,
    "apollo": apollo,
    "nuxt 2": nuxt_2,
    "react router": react_router,
    "variable": lambda records: f"<script>var stock = {json.dumps(records)}; draw()</script>",
    "pushed": lambda records: "<script>var stock = [];{}</script>".format(
        "".join(f"stock.push({json.dumps(record)});" for record in records)
    ),
    "attribute": lambda records: (
        f'<div data-props="{html.escape(json.dumps({"items": records}))}">'
    ),
}
each_embedding = pytest.mark.parametrize("embed", EMBEDDINGS.values(), ids=EMBEDDINGS)


@each_embedding
def test_embedded_records_are_taken_before_a_legend(embed):
    _, records = suggested(html_page(LEGEND + embed(STOCK)))
    assert column(records, "title") == NAMES
    assert column(records, "price") == column(STOCK, "price")


@each_embedding
def test_a_longer_embedded_list_gets_its_links_from_the_shown_part(embed):
    _, records = suggested(html_page(cards(STOCK[:6]) + embed(STOCK)))
    assert column(records, "url") == [f"https://shop.example/p/{r['slug']}" for r in STOCK]


@pytest.mark.parametrize(
    ("marker", "name"),
    [
        (lambda name, at: [name, *at], "column_2"),
        (lambda name, at: {"name": name, "lat": at[0], "lng": at[1]}, "lat"),
        (
            lambda name, at: {"properties": {"name": name}, "geometry": {"coordinates": at}},
            "geometry_coordinates",
        ),
    ],
    ids=["rows", "objects", "GeoJSON"],
)
def test_the_markers_of_a_map_are_taken_before_its_legend(marker, name):
    markers = [marker(place, [50.25 + n, 3.5 + n]) for n, place in enumerate(NAMES)]
    script = f"<script>var spots = {json.dumps(markers)}</script>"
    _, records = suggested(html_page(LEGEND + script))
    assert [next(iter(record.values())) for record in records] == NAMES
    assert records[1][name] in (51.25, [51.25, 4.5])


def test_the_visible_list_stays_if_the_json_adds_nothing():
    step, records = suggested(html_page(cards(STOCK) + next_data({"products": STOCK})))
    assert ("extractor" in step, len(records)) == (False, 12)


@pytest.mark.parametrize("key", ["recommendations", "navigation", "products"])
def test_other_records_do_not_displace_a_real_list(key):
    others = [r | {"name": f"Garden tool {r['id']}"} for r in products(40, 50)]
    _, records = suggested(html_page(cards(STOCK) + next_data({key: others})))
    assert column(records, "title") == NAMES


@pytest.mark.parametrize("frame", ["{}", '<div id="app">{}</div><footer>' + "All rights. " * 30])
def test_a_list_for_readers_without_scripts_counts(frame):
    _, records = suggested(html_page(frame.format(f"<noscript>{cards(STOCK[:6])}</noscript>")))
    assert column(records, "title") == NAMES[:6]


def test_advice_on_browsers_is_no_list():
    advice = "".join(f'<li><a href="/{n}">Turn on JavaScript in browser {n}</a>' for n in range(6))
    with pytest.raises(webmine.WebmineError, match="no list"):
        suggested(html_page(f'<div id="app"></div><noscript><ul>{advice}</ul></noscript>'))


def test_a_category_is_not_displaced_by_all_that_the_site_sells():
    stock = products(36)
    _, records = suggested(html_page(cards(stock[1::4]) + next_data({"products": stock})))
    assert len(records) == 9


def test_a_sorted_part_with_a_button_for_more_is():
    shown = cards(STOCK[:5:-1]).replace("</main>", "<button>Load more</button></main>")
    assert len(suggested(html_page(shown + next_data({"products": STOCK})))[1]) == 12


def test_the_records_parts_do_not_displace_them():
    stock = [r | {"styles": [r | {"id": n, "colour": n} for n in range(3)]} for r in STOCK]
    assert len(suggested(html_page(cards(STOCK) + next_data({"products": stock})))[1]) == 12


@pytest.mark.parametrize(
    "data",
    [
        {"navigation": [{"title": name, "url": f"/c/{n}"} for n, name in enumerate(NAMES)]},
        {"flags": [{"name": f"newCart{n}", "owner": f"team {n}", "share": n} for n in range(9)]},
        {"countries": [{"name": name, "code": name[:3], "dial": 1} for name in NAMES]},
    ],
)
def test_menus_and_settings_are_no_records(data):
    with pytest.raises(webmine.WebmineError, match="no list"):
        suggested(html_page(next_data(data)))
