"""Scripted shops whose API, read as it is, would give a secret, wrong values or other records."""

import base64

from tests.support.scripted_sites import (
    BUTTON,
    FIRST,
    NEXT,
    NUMBERS,
    PRODUCTS,
    SHORT_TOKEN,
    TOKEN,
    WITH_CURSOR,
    Shop,
    body_of,
    data,
    guarded,
    numbered,
    only_if,
    paged,
    part,
    with_a_gap,
)

BY_PAGE = "get('/api/list?page=' + (n + 1))"
WITH_TOKEN = f"get('/api/list?page=' + (n + 1), {{Authorization: 'Bearer {TOKEN}'}})"

AWKWARD_SHOPS = {
    "a token that is not checked": Shop(
        f"post('/api/list?access_token={TOKEN}', {{page: n + 1, ctx: '{TOKEN[::-1]}'}},"
        f"{{'X-Shop': 'uk', Authorization: 'Bearer {TOKEN}'}})",
        "a.items",
        lambda hit: only_if(hit.headers["X-Shop"], data({"items": numbered(body_of(hit)["page"])})),
        BUTTON,
    ),
    "a Referer that is checked": Shop(
        "get('/api/list?page=' + (n + 1))",
        "a.items",
        lambda hit: only_if(hit.headers["Referer"], data({"items": numbered(hit.query["page"])})),
        BUTTON,
    ),
    "a token that is checked": Shop(
        f"get('/api/list?t={TOKEN}&page=' + (n + 1))",
        "a.items",
        lambda hit: only_if(hit.query.get("t"), data({"items": numbered(hit.query["page"])})),
        BUTTON,
        needs_browser=True,
    ),
    "a token in the path": Shop(
        f"get('/api/{TOKEN}/list?page=' + (n + 1))",
        "a.items",
        lambda hit: data({"items": numbered(hit.query["page"])}),
        NEXT,
        replaces=True,
        needs_browser=True,
    ),
    "a cookie that is checked": Shop(
        "get('/api/list?page=' + (n + 1))",
        "a.items",
        lambda hit: only_if(hit.headers["Cookie"], data({"items": numbered(hit.query["page"])})),
        first=FIRST,
        needs_browser=True,
    ),
    "a scrambled page number": Shop(
        "get('/api/list?q=' + btoa('p' + (n + 1)))",
        "a.items",
        lambda hit: data({"items": numbered(base64.b64decode(hit.query.get("q", "cDE="))[1:])}),
        NUMBERS,
        replaces=True,
        needs_browser=True,
    ),
    "an API on another host": Shop(
        "get(`http://localhost:${location.port}/api/list?page=${n + 1}`)",
        "a.items",
        lambda hit: data(
            {"items": [{**p, "url": f"/p/{p['slug']}"} for p in numbered(hit.query["page"])]},
            **{"Access-Control-Allow-Origin": "*"},
        ),
        BUTTON,
    ),
    "short keys, and cents": Shop(
        BY_PAGE,
        "a.items.map(p => ({name: p.n, slug: p.s, brand: p.b, price: p.c / 100}))",
        paged(
            lambda p: {
                "n": p["name"],
                "s": p["slug"],
                "b": p["brand"],
                "c": round(100 * p["price"]),
            }
        ),
        BUTTON,
    ),
    "links to routes": Shop(
        BY_PAGE,
        "a.items",
        paged(),
        BUTTON,
        setup="link = p => '#/item/' + p.id",
        link="/shop#/item/{id}",
    ),
    "the API's own links": Shop(
        BY_PAGE,
        "a.items",
        paged(lambda p: {**p, "url": f"https://api.example/v1/{p['id']}/"}),
        BUTTON,
    ),
    "banners among the products": Shop(
        "get('/api/list?offset=' + n * 10)",
        "a.items.filter(p => p.name)",
        lambda hit: data(
            {"items": [{"banner": "sale.png", "slot": 1}, *part(hit.query["offset"])]}
        ),
        BUTTON,
    ),
    "a button with no known word": Shop(
        BY_PAGE, "a.items", paged(), "<button id=go>Keep them coming</button>"
    ),
    "an empty page in the middle": Shop(
        f"get('/api/list?limit=10' + {WITH_CURSOR})",
        "a.items",
        lambda hit: data(with_a_gap(hit.query.get("after"))),
        BUTTON,
        after_load="if (a.meta.has_more && !found.length) { done = false; setTimeout(load) }",
    ),
    "an API that ends early": Shop(BY_PAGE, "a.items", paged(total=570), BUTTON, warning="570"),
    "a token in web storage": Shop(
        "get('/api/list?page=' + (n + 1) + '&u=' + localStorage.u)",
        "a.items",
        paged(),
        BUTTON,
        setup=f"localStorage.u = '{SHORT_TOKEN}'",
    ),
    "a short key in a header": Shop(
        f"get('/api/list?page=' + (n + 1), {{'X-Shop': '{SHORT_TOKEN}'}})",
        "a.items",
        paged(),
        BUTTON,
    ),
    "tax that the page adds": Shop(
        BY_PAGE,
        "a.items.map(p => ({...p, price: p.price * 1.25}))",
        paged(lambda p: {**p, "price": p["price"] / 1.25}),
        BUTTON,
        needs_browser=True,
    ),
    "a few discounts that the page takes off": Shop(
        BY_PAGE,
        "a.items.map(p => ({...p, price: p.price - p.off}))",
        paged(lambda p: {**p, "off": (off := 2 * (p["id"] % 11 == 0)), "price": p["price"] + off}),
        BUTTON,
        needs_browser=True,
    ),
    "prices from a second call": Shop(
        BY_PAGE,
        "await (await get('/api/prices?page=' + (n + 1))).json()"
        ".then(prices => a.items.map((p, i) => ({...p, price: prices[i]})))",
        lambda hit: (
            data([p["price"] for p in numbered(hit.query["page"])])
            if "prices" in hit.path
            else paged(lambda p: {**p, "price": None})(hit)
        ),
        BUTTON,
        needs_browser=True,
    ),
    "prices that depend on a cookie": Shop(
        BY_PAGE,
        "a.items",
        lambda hit: paged(
            lambda p: p if hit.headers["Cookie"] else {**p, "price": p["price"] + 100}
        )(hit),
        BUTTON,
        needs_browser=True,
    ),
    "a filter in the page's script": Shop(
        "get('/products.json')",
        "a.filter(p => p.brand == 'Alder')",
        lambda hit: data(PRODUCTS),
        needs_browser=True,
        products=PRODUCTS[::3],
    ),
    "a filter that looks like a token": Shop(
        "get('/api/list?in=zQ4xK9vB2nM7wR5t&page=' + (n + 1))",
        "a.items",
        lambda hit: data(
            {
                "items": PRODUCTS[: 25 if "in" in hit.query else 57][
                    (int(hit.query["page"]) - 1) * 10 :
                ][:10]
            }
        ),
        BUTTON,
        needs_browser=True,
        products=PRODUCTS[:25],
    ),
    "a call for each section": Shop(
        "Promise.all([1, 2, 3].map(s => get('/api/list?section=' + s).then(r => r.json())))"
        ".then(all => new Response(JSON.stringify(all.flat())))",
        "a",
        lambda hit: data(numbered(hit.query["section"])),
        after_load="done = true",
        needs_browser=True,
        products=PRODUCTS[:30],
    ),
    "a range": Shop(
        "get(`/api/list?from=${n * 10}&to=${n * 10 + 10}`)",
        "a",
        lambda hit: data(PRODUCTS[int(hit.query["from"]) : int(hit.query.get("to", 10))]),
        BUTTON,
        needs_browser=True,
    ),
    "scrolling, then a button": Shop(
        WITH_TOKEN,
        "a.items",
        guarded,
        BUTTON,
        setup="mayScroll = () => n < 5",
        after_load="control.hidden = n < 5",
        needs_browser=True,
    ),
    "scrolling and a button in turn": Shop(
        WITH_TOKEN,
        "a.items",
        guarded,
        BUTTON,
        setup="mayScroll = () => n % 2",
        after_load="control.hidden = n % 2",
        needs_browser=True,
    ),
    "a token, and a button with no known word": Shop(
        WITH_TOKEN,
        "a.items",
        guarded,
        "<button id=go>Keep them coming</button>",
        needs_browser=True,
        products=PRODUCTS[:10],
        warning="57",
    ),
}
