"""A shop whose home page is not its catalogue, with the traps of a real one.

Every list can be sorted and filtered, a product has an address in each of its categories, a pager
answers for any number, and each card has a link that puts it into the basket.
"""

from tests.support.site import Reply

PER_PAGE = 6
GOODS = ["Kettle", "Lantern", "Teapot", "Blanket", "Candle", "Basket", "Mirror", "Vase"]
MATERIALS = ["Copper", "Linen", "Oak", "Glass", "Slate", "Wool"]
STORIES = ["How to descale", "Our spring fair", "Caring for oak", "A visit to the weavers"]


def slug(name):
    return name.lower().replace(" ", "-")


class DepartmentStore:
    def __init__(self, site, sitemap=False):
        self.site, self.has_sitemap = site, sitemap
        names = [f"{material} {good}" for material in MATERIALS for good in GOODS][:39]
        self.prices = {name: 10 + number for number, name in enumerate([*names, "Basket"])}
        everything = list(self.prices)
        self.categories = {
            "kitchen": everything[:16],
            "living": everything[12:30],
            "garden": everything[28:],
        }
        self.product_class = "product-page"
        site.fallback = self.answer

    def add_category(self, name, products):
        self.categories[name] = products
        self.prices |= dict.fromkeys(products, 99)

    def answer(self, hit):
        by_slug = {slug(name): name for name in self.prices}
        match hit.path.strip("/").split("/"):
            case [""]:
                cards = self._cards(list(self.prices)[:3], "")
                return self._page("Home", f"<h1>Things for the house</h1>{cards}")
            case ["collections", name] if name in self.categories:
                return self._list(name, hit.query)
            case ["products", name] | ["collections", _, "products", name] if name in by_slug:
                return self._product(by_slug[name])
            case ["journal"]:
                entries = "".join(
                    f'<li class="story"><h2><a href="/journal/{slug(s)}">{s}</a></h2>'
                    f"<p>What we have learned about it this year.</p></li>"
                    for s in STORIES
                )
                return self._page("Journal", f'<h1>Journal</h1><ul class="stories">{entries}</ul>')
            case ["journal", name] if name in map(slug, STORIES):
                return self._story(next(story for story in STORIES if slug(story) == name))
            case ["sitemap.xml"] if self.has_sitemap:
                urls = [self.site.url(f"/products/{name}") for name in by_slug]
                entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
                return Reply(f"<urlset>{entries}</urlset>", headers={"Content-Type": "text/xml"})
            case ["about" | "basket" | "account", *_]:
                return self._page("Us", "<h1>About us</h1><p>We have kept shop since 1921.</p>")
        return Reply(status=404)

    def _page(self, title, content):
        menu = "".join(f'<a href="/collections/{c}">{c.title()}</a>' for c in self.categories)
        return (
            f'<html lang="en"><title>{title} | Hearth</title>'
            '<meta name="description" content="Hearth sells good things for every house.">'
            f'<nav><a href="/">Hearth</a>{menu}<a href="/journal">Journal</a>'
            '<a href="/basket">Basket</a><a href="/account/login">Sign in</a></nav>'
            f'<main>{content}</main><footer><a href="/about">About us</a></footer>'
        )

    def _cards(self, names, folder):
        cards = "".join(
            f'<li class="card"><img src="/img/{slug(name)}.jpg" alt="">'
            f'<h3><a href="{folder}/products/{slug(name)}?ref=list">{name}</a></h3>'
            f'<span class="price">£{self.prices[name]}.00</span>'
            f'<a class="buy" href="/basket/add/{slug(name)}">Add to basket</a></li>'
            for name in names
        )
        return f'<ul class="cards">{cards}</ul>'

    def _list(self, category, query):
        here, names = f"/collections/{category}", self.categories[category]
        number, last = int(query.get("page", 1)), -(-len(names) // PER_PAGE)
        shown = names[(min(number, last) - 1) * PER_PAGE :][:PER_PAGE]
        choices = ["sort=price", "sort=name", *(f"material={m}" for m in MATERIALS)]
        filters = "".join(f'<a href="{here}?{choice}">{choice}</a>' for choice in choices)
        # Past its end the list repeats its last page, and still links to a next one.
        pager = f'<a rel="next" href="{here}?page={number + 1}">Next</a>' if last > 1 else ""
        content = (
            f'<h1>{category.title()}</h1><div class="filters">{filters}</div>'
            f'{self._cards(shown, here)}<div class="pagination">{pager}</div>'
        )
        return self._page(category.title(), content)

    def _product(self, name):
        sizes = "".join(f'<a href="?variant={size}">{size}</a>' for size in "SML")
        content = (
            f'<div class="{self.product_class}"><h1 class="name">{name}</h1>'
            f'<img src="/img/{slug(name)}.jpg" alt="{name}">'
            f'<p class="price">£{self.prices[name]}.00</p><p class="stock">In stock</p>'
            f'<div class="sizes">{sizes}</div><form method="post" action="/basket/add">'
            '<input name="quantity" value="1"><button>Add to basket</button></form></div>'
        )
        return self._page(name, content)

    def _story(self, title):
        text = f"<p>{title} is a matter that our customers often ask us about in the shop. " * 3
        content = (
            f'<article class="story-page"><h1 class="headline">{title}</h1>'
            f'<p class="byline">By Ada Marsh, <time>4 March 2026</time></p>{text * 3}</article>'
        )
        return self._page(title, content)
