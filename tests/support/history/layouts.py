"""The ways in which the simulated shop shows its catalogue, each with the config that reads it."""

import json
from dataclasses import dataclass

from tests.support.site import Reply

ROWS_PER_PAGE, CATEGORIES = 7, 3

_ROW = [
    {"field": "sku", "find": ".sku"},
    {"field": "name", "find": "h2"},
    {"field": "price", "find": ".price", "type": "integer"},
]
_LINK = {"field": "url", "find": "h2 a", "attr": "href"}
_STOCK = {"field": "stock", "find": ".stock", "type": "integer"}
_MAKER = {"field": "maker", "find": ".maker"}


@dataclass(frozen=True)
class Layout:
    """`entry` is "list", "categories", "discover", "sitemap" or "api"."""

    entry: str
    key: str = ""
    has_links: bool = True
    reads_details: bool = True

    @property
    def columns(self):
        """The values that change."""
        return ("price", "stock") if self.reads_details else ("price",)

    def config(self, root):
        return {
            "name": "shop",
            "key": [self.key] if self.key else [],
            "scraping": [self._step(root)],
        }

    def _step(self, root):
        if self.entry == "sitemap":
            data = [*_ROW, _STOCK, _MAKER]
            return {"url": f"{root}/sitemap.xml", "sitemap": {"match": "/item/"}, "data": data}
        if self.entry == "discover":
            patterns = {"items": "/item/*", "lists": "/category-#/#", "has": ".stock"}
            return {"url": f"{root}/", "discover": patterns, "data": [*_ROW, _STOCK, _MAKER]}
        if self.entry == "api":
            return {
                "url": f"{root}/api?page=1",
                "extractor": "json",
                "selector": "items",
                "data": [{"field": name, "find": name} for name in ("sku", "name", "price")],
                "paginate": {"by": "page", "param": "page"},
            }
        step = {"selector": ".product", "data": _ROW, "paginate": "a.next"}
        if self.has_links:
            step["data"] = [*_ROW, _LINK]
        if self.reads_details:
            step["next"] = {"data": [_STOCK, _MAKER]}
        if self.entry == "list":
            return {"url": f"{root}/list/1", **step}
        link = {"field": "url", "attr": "href"}
        return {"url": f"{root}/", "selector": "nav a", "data": [link], "next": step}

    def lists(self, products):
        """Return the rows of each page of each list, by the page's address."""
        if self.entry == "sitemap":
            return {"/sitemap.xml": products}
        groups = {"/api?page=" if self.entry == "api" else "/list/": products}
        if self.entry in ("categories", "discover"):
            groups = {
                f"/category-{n}/": [p for p in products if p.number % CATEGORIES == n]
                for n in range(CATEGORIES)
            }
        return {
            f"{prefix}{1 + start // ROWS_PER_PAGE}": rows[start : start + ROWS_PER_PAGE]
            for prefix, rows in groups.items()
            for start in range(0, len(rows) or 1, ROWS_PER_PAGE)
        }

    def page(self, root, target, products, has_pager=True):
        if target == "/":
            links = (f'<a href="/category-{n}/1">Aisle {n}</a>' for n in range(CATEGORIES))
            return Reply(framed(f"<nav>{''.join(links)}</nav>"))
        if target.startswith("/item/"):
            found = [_details(each) for each in products if target == f"/item/{each.sku}"]
            return Reply(framed(found[0])) if found else Reply(framed("No such product"), 404)
        lists = self.lists(products)
        if self.entry == "api":
            rows = [{"sku": p.sku, "name": p.name, "price": p.price} for p in lists.get(target, ())]
            return Reply(json.dumps({"items": rows}), headers={"Content-Type": "application/json"})
        if target not in lists:
            return Reply(framed("No such page"), 404)
        if self.entry == "sitemap":
            urls = "".join(f"<url><loc>{root}/item/{p.sku}</loc></url>" for p in products)
            return Reply(f"<urlset>{urls}</urlset>", headers={"Content-Type": "application/xml"})
        prefix, _, number = target.rpartition("/")
        after = f"{prefix}/{int(number) + 1}"
        pager = f'<a class="next" href="{after}">Next</a>' if has_pager and after in lists else ""
        return Reply(framed("".join(map(self._card, lists[target])) + pager))

    def _card(self, product):
        name = f'<a href="/item/{product.sku}">{product.name}</a>'
        values = _values(product, name if self.has_links else product.name)
        return f'<div class="product">{values}</div>'


def framed(content):
    return f"<html><head><title>Shop</title></head><body><main>{content}</main></body></html>"


def _values(product, name):
    return f'<h2>{name}</h2><p class="sku">{product.sku}</p><p class="price">{product.price}</p>'


def _details(product):
    more = f'<p class="maker">Forge</p><p class="stock">{product.stock}</p>'
    return _values(product, product.name) + more


LAYOUTS = {
    "details": Layout("list", "url"),
    "rows": Layout("list", "sku", has_links=False, reads_details=False),
    "categories": Layout("categories", "sku"),
    "rows with links": Layout("list", "url", reads_details=False),
    "details, no key": Layout("list"),
    "api": Layout("api", "sku", has_links=False, reads_details=False),
    "sitemap": Layout("sitemap", "sku"),
    "rows, no key": Layout("list", has_links=False, reads_details=False),
    "whole site": Layout("discover", "sku"),
}
