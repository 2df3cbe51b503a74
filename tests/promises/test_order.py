"""The history only moves forward."""

import time

from tests.support.history.faults import Faults
from tests.support.history.simulation import SECONDS_FOR_THE_JOURNAL


def change_the_first_page(shop):
    catalogue = shop.catalogue
    catalogue.edit(catalogue.get("P0001"), "price")
    catalogue.delete(catalogue.get("P0002"))
    catalogue.add(at_front=True)


def test_a_resumed_run_does_not_undo_a_newer_one(crawled_shop, store_location):
    shop = crawled_shop("rows", store_location)
    older = shop.start(held_from=4)
    time.sleep(SECONDS_FOR_THE_JOURNAL)
    older.process.kill()
    shop.finish(older)
    change_the_first_page(shop)
    newer = shop.crawl()
    assert newer.news == [("added", "P0039"), ("changed", "P0001"), ("removed", "P0002")]

    resumed = shop.crawl(name=older.name)

    assert (resumed.code, resumed.news, resumed.stored) == (0, [], newer.stored)
    assert len(resumed.out.splitlines()) == 38
    assert "is not in the history" in resumed.err


def test_an_older_run_does_not_undo_a_newer_partial_one(crawled_shop, store_location):
    shop = crawled_shop("rows", store_location)
    older = shop.start(held_from=4)
    change_the_first_page(shop)
    shop.catalogue.edit(shop.catalogue.get("P0038"), "price")
    newer = shop.crawl(Faults({"/list/5": "500"}))
    assert newer.news == [("added", "P0039"), ("changed", "P0001")]

    assert shop.finish(older).news == [("changed", "P0038")]
    assert shop.crawl().news == [("removed", "P0002")]
