"""`suggest` finds the records of an API's answer, and how they go on."""

import pytest

import webmine
from tests.support.json_pages import NAMES, answer, column, products, suggested

STOCK = products()
FACETS = [{"name": f"Colour {n}", "count": n} for n in range(30)]
API = "https://shop.example/api/products"
QUERY = "query($c: String) { products(first: 8, after: $c) { edges { node { name } } } }"


def connection(records):
    edges = [{"cursor": f"c{r['id']}", "node": r | {"__typename": "Product"}} for r in records]
    paging = {"hasNextPage": True, "endCursor": edges[-1]["cursor"]}
    return {"data": {"products": {"edges": edges, "pageInfo": paging}}}


SHAPES = {
    "bare": STOCK,
    "envelope": {"status": "ok", "data": {"items": STOCK}},
    "longer facets": {"facets": FACETS, "results": STOCK},
    "graphql": connection(STOCK),
    "elasticsearch": {"hits": {"hits": [{"_id": "a", "_score": 1, "_source": r} for r in STOCK]}},
    "json:api": {"data": [{"type": "products", "id": r["id"], "attributes": r} for r in STOCK]},
    "keyed by id": {"products": {str(r["id"]): r for r in STOCK}},
    "in groups": {
        "groups": [{"label": "A", "items": STOCK[:3]}, {"label": "B", "items": STOCK[3:]}]
    },
    "with banners": {"items": [*STOCK[:4], {"banner": "/sale.png", "slot": 1}, *STOCK[4:]]},
    "with variants": [r | {"variants": [{"title": s, "sku": s} for s in "SML"]} for r in STOCK],
    "rows": {"columns": ["name", "price"], "rows": [[r["name"], r["price"]] for r in STOCK]},
    "columns": {"name": column(STOCK, "name"), "price": column(STOCK, "price")},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_records_are_found_in_any_shape(shape):
    _, records = suggested(answer(SHAPES[shape]))
    assert column(records, "title") == NAMES[:8]
    assert column(records, "price") == column(STOCK, "price")


def test_an_answer_about_one_item_is_one_record():
    reviews = [{"author": f"Reader {n}", "text": "Sturdy and fine."} for n in range(5)]
    _, records = suggested(answer({"product": STOCK[0] | {"reviews": reviews}}))
    assert [(r["title"], r["price"], len(r["reviews"])) for r in records] == [("Oak desk", 10.5, 5)]


def test_an_example_or_a_number_takes_another_list():
    page = answer(SHAPES["longer facets"])
    assert column(suggested(page, {"colour": "Colour 3"})[1], "colour") == column(FACETS, "name")
    assert len(suggested(page, number=2)[1]) == 30


def test_asked_fields_come_in_order_and_a_missing_one_is_null():
    _, records = suggested(answer(STOCK), fields=["price", "name", "brand"])
    assert list(records[0].items())[:3] == [("price", 10.5), ("name", "Oak desk"), ("brand", None)]


@pytest.mark.parametrize(
    ("query", "around", "following"),
    [
        ("", {"next": f"{API}?page=2", "previous": None}, "?page=2"),
        ("", {"links": {"next": "/api/products?p=2"}}, "?p=2"),
        ("", {"page": 1, "total_pages": 3}, "?page=2"),
        ("?page=0", {"nbPages": 3}, "?page=1"),
        ("", {"offset": 0, "total": 30}, "?offset=8"),
        ("?skip=8&limit=8", {}, "?skip=16&limit=8"),
        ("", {"meta": {"next_cursor": "abc1"}}, "?cursor=abc1"),
        ("", {"nextPageToken": "abc1"}, "?pageToken=abc1"),
        ("", {"page": 3, "total_pages": 3}, None),
        ("", {"total": 8}, None),
    ],
)
def test_the_next_request_follows_from_the_answer(query, around, following):
    page = answer(around | {"results": STOCK}, API + query)
    more = webmine.suggest(page).first_steps[0].read(page).more_pages
    assert [each.url for each in more] == ([API + following] if following else [])


def test_a_link_header_is_followed():
    step, _ = suggested(answer(STOCK, link=f'<{API}?page=2>; rel="next"'))
    assert step["paginate"] == {"by": "link"}


def test_graphql_is_paged_by_the_variable_that_its_query_names():
    step, _ = suggested(answer(connection(STOCK)), body={"query": QUERY, "variables": {}})
    assert step["body"]["query"] == QUERY
    assert step["paginate"] == {
        "by": "cursor",
        "param": "variables.c",
        "find": "data.products.pageInfo.endCursor",
        "more": "data.products.pageInfo.hasNextPage",
    }


def test_a_list_that_goes_on_in_an_unknown_way_is_warned_of(caplog):
    step, _ = suggested(answer({"total": 500, "results": STOCK}))
    assert "paginate" not in step
    assert "goes on" in caplog.text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'{"errors": [{"message": "Bad token"}]}', "answered with an error.*Bad token"),
        (b'{"results": [], "total": 0}', "holds no records"),
        (b'{"results": [{"name": "Oak', "not valid JSON"),
    ],
)
def test_an_answer_without_records_is_refused_with_its_cause(body, message):
    with pytest.raises(webmine.WebmineError, match=message):
        webmine.suggest(webmine.Page(API, body))
