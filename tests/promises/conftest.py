import random

import pytest

from tests.support.history.catalogue import Catalogue
from tests.support.history.layouts import LAYOUTS
from tests.support.history.shop import SimulatedShop


@pytest.fixture
def crawled_shop(site, cli):
    """Give a shop of 38 products, on six pages of a list, that has been crawled once."""

    def make(layout, store=None):
        catalogue = Catalogue(random.Random(1), newest_first=False)
        store = store or str(cli.folder / "store.sqlite")
        shop = SimulatedShop(site, cli, store, LAYOUTS[layout], catalogue)
        shop.first = shop.crawl()
        assert (shop.first.code, len(shop.first.stored)) == (0, 38)
        return shop

    return make
