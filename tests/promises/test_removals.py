"""A removal needs evidence."""

import re
import sqlite3
from contextlib import closing

import pytest

from tests.support.history.faults import ITEM_FAULTS, LIST_FAULTS, Faults

EIGHT_DAYS = 8 * 86_400


def values(outcome):
    return sorted(
        (record["sku"], record["price"], record.get("stock")) for record in outcome.stored
    )


def delete(shop, *numbers):
    for number in numbers:
        shop.catalogue.delete(shop.catalogue.get(f"P{number:04}"))
    return [("removed", f"P{number:04}") for number in sorted(numbers)]


@pytest.mark.parametrize("layout", ["details", "rows, no key"])
def test_a_list_that_ends_early_removes_nothing(crawled_shop, layout):
    shop = crawled_shop(layout)
    for fault in LIST_FAULTS:
        spoilt = shop.crawl(Faults({"/list/3": fault}))
        assert (spoilt.code, spoilt.news, values(spoilt)) == (4, [], values(shop.first)), fault
        assert "/list/" in spoilt.err
        if fault in ("no pager", "no rows"):  # these look like a smaller site, so they add up
            healthy = shop.crawl()
            assert (healthy.code, healthy.news) == (0, [])


def test_a_lost_page_of_a_whole_site_removes_nothing(crawled_shop):
    shop = crawled_shop("whole site")
    for fault in ("404", "404", "404", "error page", "no pager"):
        spoilt = shop.crawl(
            Faults({"/category-1/1" if fault == "no pager" else "/category-1/2": fault})
        )
        assert (spoilt.code, spoilt.news) == (4, []), fault


def test_a_visible_fault_is_no_evidence_until_it_has_lasted_a_week(crawled_shop):
    shop = crawled_shop("rows")
    broken = Faults({"/list/6": "404"})
    assert [(done.code, done.news) for done in map(shop.crawl, [broken] * 4)] == [(4, [])] * 4
    with closing(sqlite3.connect(shop.cli.env["WEBMINE_STORE"])) as store, store:
        store.execute("UPDATE doubts SET since = since - ?", [EIGHT_DAYS])
    done = shop.crawl(broken)
    assert (done.code, done.news) == (0, [("removed", f"P00{n}") for n in (36, 37, 38)])


def test_half_a_row_of_a_page_that_is_cut_off_is_no_record(crawled_shop):
    shop = crawled_shop("rows")
    for page, share in [("/list/1", 0.2), ("/list/2", 0.62), ("/list/6", 0.905)]:
        spoilt = shop.crawl(Faults({page: "cut off"}, share_sent=share))
        assert (spoilt.code, spoilt.news, values(spoilt)) == (4, [], values(shop.first)), page
        shop.crawl()


@pytest.mark.parametrize("layout", ["details", "rows", "api"])
def test_pages_that_shift_give_only_true_news(crawled_shop, layout):
    shop = crawled_shop(layout)
    third = list(shop.layout.lists(shop.catalogue.products))[2]
    shifted, later = shop.crawl(Faults(shifts={third: "deletion"})), shop.crawl()
    assert (shifted.code, later.code) == (0, 0)
    assert shifted.news + later.news == [("removed", "P0004")]
    assert '"P0015"' in shifted.out  # the row that moved onto a page that had been read


def test_a_wave_of_lost_pages_keeps_the_stored_values(crawled_shop):
    shop = crawled_shop("details")
    shop.catalogue.add()
    pages = [f"/item/P{number:04}" for number in (1, 9, 17, 25, 39)]
    for fault in (fault for fault in ITEM_FAULTS if fault != "500"):
        spoilt = shop.crawl(Faults(dict.fromkeys(pages, fault), share_sent=0.85))
        assert (spoilt.code, spoilt.news, values(spoilt)) == (4, [], values(shop.first)), fault
    healthy = shop.crawl()
    assert (healthy.code, healthy.news) == (0, [("added", "P0039")])


def test_only_changed_does_not_write_what_is_held_back(crawled_shop):
    shop = crawled_shop("details")
    shop.catalogue.edit(shop.catalogue.get("P0002"), "stock")
    done = shop.crawl(Faults({"/item/P0001": "404"}), "-a", "only=changed")
    assert done.news == [("changed", "P0002")]
    assert len(done.out.splitlines()) == 1


@pytest.mark.parametrize("layout", ["details", "rows", "rows with links", "sitemap", "whole site"])
def test_one_product_that_is_gone_is_reported_at_once(crawled_shop, layout):
    shop = crawled_shop(layout)
    for number in (12, 38):
        gone = delete(shop, number)
        done = shop.crawl()
        assert (done.code, done.news) == (0, gone)


@pytest.mark.parametrize(("numbers", "runs"), [(range(2, 30, 2), 2), (range(22, 39), 3)])
def test_a_site_that_has_shrunk_is_accepted_once_that_is_confirmed(crawled_shop, numbers, runs):
    shop = crawled_shop("rows")
    gone = delete(shop, *numbers)
    outcomes = [(done.code, done.news) for done in map(shop.crawl, [None] * runs)]
    assert outcomes == [(4, [])] * (runs - 1) + [(0, gone)]


def test_accept_makes_the_removals_at_once(crawled_shop, store_location):
    shop = crawled_shop("rows", store_location)
    gone = delete(shop, *range(22, 39))
    assert "webmine accept shop" in shop.crawl().err
    assert "17 more records" in shop.cli("changes", "shop").err

    assert "17 removed" in shop.cli("accept", "shop").err

    changes = shop.cli("changes", "shop").records
    assert [(each["change"], each["key"]["sku"]) for each in changes] == gone
    later = shop.crawl()
    assert (later.code, later.news) == (0, [])


def test_a_row_that_is_cut_off_behind_its_link_replaces_no_record(crawled_shop):
    shop, page = crawled_shop("categories"), "/category-1/1"
    body = shop.layout.page("", page, shop.catalogue.products).body
    cut = body.rindex('<p class="sku">') + len('<p class="sku">P0')
    spoilt = shop.crawl(Faults({page: "cut off"}, share_sent=cut / len(body)))
    assert (spoilt.code, spoilt.news, values(spoilt)) == (4, [], values(shop.first))


def test_a_held_loss_does_not_hold_up_a_product_that_has_just_gone(crawled_shop):
    shop = crawled_shop("details")
    many = delete(shop, *range(2, 30, 2))
    assert shop.crawl().news == []
    one = delete(shop, 3)
    assert sorted(shop.crawl().news) == sorted(many + one)


def test_a_page_that_its_sitemap_still_lists_gives_no_news_by_failing_once(crawled_shop):
    shop = crawled_shop("sitemap")
    shop.catalogue.add()
    spoilt = shop.crawl(Faults({"/item/P0007": "404", "/item/P0039": "to the start"}))
    assert (spoilt.code, spoilt.news, values(spoilt)) == (0, [], values(shop.first))


def test_a_page_that_is_cut_off_changes_no_value_though_it_is_the_first_to_come(crawled_shop):
    shop = crawled_shop("details")
    first = shop.catalogue.products[0]
    page = f"/item/{first.sku}"
    body = shop.layout.page("", page, shop.catalogue.products).body
    cut = body.rindex(f">{first.stock}<") + len(">10")
    spoilt = shop.crawl(Faults({page: "cut off"}, share_sent=(cut + 0.5) / len(body)))
    assert (spoilt.news, values(spoilt)) == ([], values(shop.first))


def test_a_held_loss_does_not_hold_up_a_product_that_went_behind_a_broken_list(crawled_shop):
    shop = crawled_shop("categories")
    gone = delete(shop, *range(2, 24, 2), 3)
    assert shop.crawl(Faults({"/category-1/1": "404"})).news == []
    assert sorted(shop.crawl().news) == gone


def test_a_page_that_is_cut_off_before_its_first_value_gives_no_record(crawled_shop):
    shop, page = crawled_shop("rows"), "/list/6"
    body = shop.layout.page("", page, shop.catalogue.products).body
    cut = re.search(r"<(?:li|article|div) class=[^>]*>", body).end()
    spoilt = shop.crawl(Faults({page: "cut off"}, share_sent=(cut + 0.5) / len(body)))
    assert '"sku":null' in spoilt.out
    assert (spoilt.news, values(spoilt)) == ([], values(shop.first))


def test_no_value_changes_when_every_linked_page_is_cut_off(crawled_shop):
    shop = crawled_shop("details")
    pages = [f"/item/{product.sku}" for product in shop.catalogue.products]
    body = shop.layout.page("", pages[0], shop.catalogue.products).body
    cut = body.rindex(f">{shop.catalogue.products[0].stock}<") + len(">10")
    spoilt = shop.crawl(Faults(dict.fromkeys(pages, "cut off"), share_sent=(cut + 0.5) / len(body)))
    assert '"stock":10,' in spoilt.out
    assert (spoilt.news, values(spoilt)) == ([], values(shop.first))


def test_two_runs_that_overlap_do_not_confirm_each_other(crawled_shop):
    shop = crawled_shop("rows")
    gone = delete(shop, *range(2, 30, 2))
    both = [shop.start(held_from=2), shop.start(held_from=2)]
    assert [shop.finish(crawl).news for crawl in both] == [[], []]
    assert shop.crawl().news == gone


def test_a_record_whose_page_died_first_goes_with_the_loss_that_is_confirmed(crawled_shop):
    shop = crawled_shop("details")
    gone = delete(shop, *range(2, 30, 2))
    assert shop.crawl(Faults({"/item/P0003": "404"})).news == []
    gone += delete(shop, 3)
    assert shop.crawl().news == sorted(gone)
