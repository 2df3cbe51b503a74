"""What a simulated shop truly holds. Values only ever rise, so an older one can be told."""

import threading
from dataclasses import dataclass, replace

WORDS = ("Steel", "Copper", "Oak", "Linen", "Glass", "Clay", "Iron")
THINGS = ("pan", "ladle", "board", "apron", "jar")
FEWEST, USUAL = 26, 38


@dataclass(frozen=True)
class Product:
    number: int
    price: int = 1_000
    stock: int = 100

    @property
    def sku(self):
        return f"P{self.number:04}"

    @property
    def name(self):
        return f"{WORDS[self.number % 7]} {THINGS[self.number % 5]} no. {self.number:04}"


class Catalogue:
    """The products in the order of the list. One that is deleted never comes back."""

    def __init__(self, chance, newest_first):
        self._chance, self._newest_first, self._count = chance, newest_first, 0
        # The server's threads change it, too, for a shift in the middle of a crawl.
        self._lock = threading.Lock()
        self.products = ()
        self.versions = {}
        for _ in range(USUAL):
            self.add()

    def get(self, sku):
        return next((product for product in self.products if product.sku == sku), None)

    def add(self, at_front=False):
        with self._lock:
            self._count += 1
            new = Product(self._count)
            self.versions[new.sku] = [new]
            is_first = at_front or self._newest_first
            self.products = (new, *self.products) if is_first else (*self.products, new)

    def delete(self, product):
        with self._lock:
            self.products = tuple(each for each in self.products if each.sku != product.sku)

    def edit(self, product, name):
        with self._lock:
            new = replace(product, **{name: getattr(product, name) + 1})
            self.versions[new.sku].append(new)
            self.products = tuple(new if each.sku == new.sku else each for each in self.products)

    def pass_a_day(self):
        chance = self._chance
        for _ in range(chance.choice((0, 1, 1, 2))):
            self.edit(chance.choice(self.products), chance.choice(("price", "stock")))
        for _ in range(chance.choice((0, 0, 1, 1, 3) if len(self.products) < USUAL else (0, 0, 1))):
            self.add()
        if len(self.products) <= FEWEST:
            return
        deleted = len(self.products) // 3 if chance.random() < 0.02 else chance.choice((0, 0, 1, 2))
        for product in chance.sample(self.products, deleted):
            self.delete(product)
