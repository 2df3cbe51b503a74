"""Short runs of the simulation that `benchmarks/history.py` runs at length."""

import random

from tests.support.history.catalogue import Catalogue
from tests.support.history.layouts import LAYOUTS
from tests.support.history.oracle import Oracle
from tests.support.history.simulation import Simulation
from webmine.store.history import Change


def test_no_news_is_false_or_lost(site, cli, store_location):
    seed = 9 if store_location.startswith("postgresql") else 7
    done = Simulation(seed, site, cli, store_location).run(16)
    assert done.oracle.false + done.oracle.lost == [], "\n".join(done.log)
    assert done.oracle.counts["removed"] > 0
    assert done.events["faulty"] > 0


def test_the_oracle_notices_false_and_lost_news():
    catalogue = Catalogue(random.Random(1), newest_first=False)
    oracle = Oracle(catalogue, LAYOUTS["details"])
    first, second, *others = (
        {"sku": each.sku, "name": each.name, "price": each.price, "stock": each.stock}
        for each in catalogue.products
    )
    oracle.hear([Change("added", None, record) for record in (first, second, *others)])
    oracle.check_nothing_is_lost(0, doubt_was_told=False)
    assert oracle.false + oracle.lost == []

    oracle.hear(
        [Change("removed", first, None), Change("changed", second, second | {"stock": None})]
    )
    catalogue.delete(catalogue.products[-1])
    oracle.check_nothing_is_lost(0, doubt_was_told=False)

    assert (len(oracle.false), len(oracle.lost)) == (2, 4)
