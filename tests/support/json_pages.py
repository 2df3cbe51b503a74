"""Records as APIs give them, and pages that embed them."""

import json

import webmine

NAMES = """Oak desk, Brass lamp, Wool rug, Pine shelf, Linen chair, Glass vase, Cork stool,
Steel clock, Clay bowl, Cane basket, Silk cushion, Teak bench""".replace("\n", " ").split(", ")


def products(count=8, start=0):
    return [
        {
            "id": 1001 + n,
            "name": NAMES[n % 12] + (f" {n // 12 + 1}" if n > 11 else ""),
            "slug": NAMES[n % 12].lower().replace(" ", "-") + (f"-{n}" if n > 11 else ""),
            "price": 10.5 + 3 * n,
        }
        for n in range(start, start + count)
    ]


def answer(document, url="https://shop.example/api/products", **headers):
    return webmine.Page(url, json.dumps(document).encode(), headers=headers)


def html_page(body, url="https://shop.example/all"):
    menu = "".join(f'<li><a href="/{w}">{w.title()}</a>' for w in ("home", "about", "contact"))
    markup = f"<html><head><title>Shop</title><body><nav><ul>{menu}</ul></nav>{body}</body></html>"
    return webmine.Page(url, markup.encode())


def next_data(properties):
    document = {"props": {"pageProps": properties}, "page": "/all", "buildId": "b1"}
    return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(document)}</script>'


def cards(records):
    card = (
        '<li class="card"><a href="/p/{slug}"><h3>{name}</h3></a><b class="price">${price:.2f}</b>'
    )
    return f'<main><ul class="grid">{"".join(card.format(**r) for r in records)}</ul></main>'


def suggested(page, *args, **options):
    """Return the step, and the records that it reads once it has been saved and loaded."""
    document = json.loads(json.dumps(webmine.suggest(page, *args, **options).document))
    return document["scraping"][0], webmine.load(document).extract(page)


def column(records, name):
    return [record[name] for record in records]
