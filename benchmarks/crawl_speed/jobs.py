"""The jobs: their sites, their start pages, and webmine's configs for them."""

from pathlib import Path

from benchmarks.crawl_speed.site import write_shop

POSTGRESQL_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
PYTHON_MANUAL = Path("/usr/share/doc/python3.11/html")

_SHOP = {
    "selector": "article.product",
    "data": [
        {"field": "title", "find": "h3 a", "required": True},
        {"field": "url", "find": "h3 a", "attr": "href"},
        {"field": "summary", "find": ".summary"},
        {"field": "price", "find": ".price", "type": "price"},
        {"field": "stock", "find": ".stock", "type": "integer"},
    ],
}
_MANUAL = {
    "data": [
        {"field": "title", "find": "title"},
        {"field": "next", "find": "a[accesskey=n]", "attr": "href"},
        {"field": "sections", "find": "h3.title", "many": True},
    ]
}
_LIBRARY = {
    "selector": "li.toctree-l2 > a:not([href*='#'])",
    "data": [{"field": "title"}, {"field": "url", "attr": "href"}],
    "next": {
        "data": [
            {"field": "heading", "find": "h1"},
            {"field": "summary", "find": "section > p"},
            {"field": "names", "find": "dt.sig .descname", "many": True},
        ]
    },
}
CONFIGS = {
    "shop": {"key": ["url"], "scraping": [_SHOP]},
    "manual": {"scraping": [_MANUAL]},
    "library": {"key": ["url"], "scraping": [_LIBRARY]},
}


def shop(folder, pages):
    write_shop(folder / "shop", pages)
    return "shop", folder / "shop", [f"{page}.html" for page in range(1, pages + 1)]


def manual(folder, pages):
    return "manual", POSTGRESQL_MANUAL, sorted(f.name for f in POSTGRESQL_MANUAL.glob("*.html"))


# Each gives the name of its config, the folder to serve, and the paths to start at.
JOBS = {
    "shop": shop,
    "manual": manual,
    "library": lambda folder, pages: ("library", PYTHON_MANUAL, ["library/index.html"]),
    "one-page": lambda folder, pages: shop(folder, 1),
}
