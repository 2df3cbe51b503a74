"""A value from JSON is right, or is warned of."""

import pytest

from tests.support.json_pages import (
    answer,
    cards,
    column,
    html_page,
    next_data,
    products,
    suggested,
)

STOCK = products(6)
PRICES = column(STOCK, "price")


def with_members(members, **options):
    """Suggest for records that have `members(cents)` in the place of a price."""
    records = [{"id": r["id"], "name": r["name"]} | members(int(100 * r["price"])) for r in STOCK]
    return suggested(answer(records, **options))[1]


@pytest.mark.parametrize(
    "members",
    [
        lambda cents: {"price_cents": cents},
        lambda cents: {"unit_amount": cents, "currency": "usd"},
        lambda cents: {"price": {"centAmount": cents, "fractionDigits": 2}},
        lambda cents: {"prices": {"price": str(cents), "currency_minor_unit": 2}},
        lambda cents: {"price": {"amount": cents, "divisor": 100}},
        lambda cents: {"priceMicros": cents * 10_000},
        lambda cents: {"price": cents, "price_varies": False},
        lambda cents: {"price": cents, "formattedPrice": f"${cents / 100:.2f}"},
        lambda cents: {"price": cents / 50, "salePrice": cents / 100},
        lambda cents: {"price": cents / 100, "salePrice": 0},
        lambda cents: {"variants": [{"price": f"{cents / 100:.2f}"}, {"price": "99.00"}]},
    ],
)
def test_a_price_is_what_one_pays_in_whole_units(members, caplog):
    assert column(with_members(members), "price") == PRICES
    assert not caplog.text


def test_a_price_that_may_be_cents_stays_and_is_warned_of(caplog):
    assert with_members(lambda cents: {"price": cents})[0]["price"] == 1050
    assert '"price" may be in cents (1050). If so, give it "find": "divide(price' in caplog.text


def test_yen_have_no_cents(caplog):
    records = with_members(lambda cents: {"unit_amount": cents, "currency": "jpy"})
    assert (records[0]["price"], caplog.text) == (1050, "")


@pytest.mark.parametrize("spell", [int, str, lambda seconds: 1000 * seconds])
def test_seconds_since_1970_are_a_time_and_an_id_is_not(spell):
    record = with_members(lambda n: {"expiresAt": spell(1767225600 + n), "ref": 1767225600 + n})[0]
    assert (record["expires_at"], record["ref"]) == ("2026-01-01T00:17:30+00:00", 1767226650)


def test_zero_is_no_time_no_rating_and_no_old_price():
    def members(n):
        return {
            "price": 2.5,
            "oldPrice": n - 1050,
            "rating": n % 7,
            "sold_at": (n > 1050) * 1767225600,
        }

    first, second = with_members(members)[:2]
    assert (first["old_price"], first["rating"], first["sold_at"]) == (None, None, None)
    assert (second["old_price"], second["rating"]) == (300, 6)


def test_a_slug_is_no_address_and_an_id_is_no_name():
    record = with_members(lambda n: {"url": f"desk-{n}", "author": n, "image": f"{n}.jpg"})[0]
    assert not {"url", "author", "image"} & record.keys()
    assert (record["url_raw"], record["author_id"]) == ("desk-1050", 1050)


@pytest.mark.parametrize(
    ("members", "url", "is_doubted"),
    [
        (lambda n: {"url": f"/p/{n}"}, "https://shop.example/api/list", False),
        (lambda n: {"url": f"/p/{n}"}, "https://api.shop.example/list", True),
        (lambda n: {"url": f"p/{n}"}, "https://shop.example/api/list", True),
        (lambda n: {"poster_path": f"/{n}.jpg"}, "https://shop.example/api/list", True),
    ],
)
def test_a_relative_address_is_doubted_if_its_base_is(members, url, is_doubted, caplog):
    with_members(members, url=url)
    assert ("its base is a guess" in caplog.text) == is_doubted


def test_the_page_says_whether_its_links_are_made_of_ids_or_slugs():
    shown = cards([r | {"slug": f"{r['id']}/{r['slug']}"} for r in STOCK])
    _, records = suggested(html_page(shown + next_data({"products": products(12)})))
    assert records[11]["url"] == "https://shop.example/p/1012/teak-bench"


def test_the_price_is_the_column_that_the_page_shows():
    stock = [r | {"price": r["price"] - 2, "withTax": r["price"]} for r in products(12)]
    _, records = suggested(html_page(cards(STOCK) + next_data({"products": stock})))
    assert column(records, "price") == column(products(12), "price")


def test_a_price_that_differs_from_the_shown_one_is_warned_of(caplog):
    stock = [r | {"price": r["price"] - 2} for r in products(12)]
    suggested(html_page(cards(STOCK) + next_data({"products": stock})))
    assert '"price" is 8.5 in its JSON, where the page shows 10.5' in caplog.text
