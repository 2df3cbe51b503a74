"""Shops whose scripts load their products, one for each way in which real sites do that."""

import json

from tests.support.awkward_shops import AWKWARD_SHOPS
from tests.support.scripted_sites import (
    BUTTON,
    FIRST,
    NEXT,
    NUMBERS,
    PRODUCTS,
    SIZE,
    WITH_CURSOR,
    Shop,
    after_id,
    body_of,
    by_cursor,
    cards,
    connection,
    cursor_at,
    data,
    form_of,
    numbered,
    only_if,
    part,
    rows,
    start_of,
)

QUERY = "query Products($after: String) { products(after: $after) { edges { node { name } } } }"
EDGES, END_CURSOR = (
    "a.data.products.edges.map(e => e.node)",
    "last?.data.products.pageInfo.endCursor",
)

SHOPS = {
    "cursor": Shop(
        f"get('/api/list?limit=10' + {WITH_CURSOR})",
        "a.items",
        lambda hit: data(by_cursor(hit.query.get("after"))),
    ),
    "cursor in a header": Shop(
        "get('/api/list' + (n ? '?c=' + encodeURIComponent(reply.headers.get('X-Next')) : ''))",
        "a",
        lambda hit: data(
            (found := by_cursor(hit.query.get("c")))["items"],
            **{"X-Next": found["meta"]["next"] or ""},
        ),
        BUTTON,
    ),
    "last record's id": Shop(
        "get('/api/list' + (n ? '?older=' + last.at(-1).id : ''))",
        "a",
        lambda hit: data(after_id(hit.query.get("older"))),
        BUTTON,
    ),
    "offset, and the time": Shop(
        "get(`/api/list?skip=${n * 10}&take=10&_=${Date.now()}&r=${Math.random()}`)",
        "a.items",
        lambda hit: data({"items": part(hit.query["skip"]), "take": 10}),
    ),
    "page from 0, by next": Shop(
        "get('/api/list' + (n ? '?page=' + n : ''))",
        "a.items",
        lambda hit: data({"items": numbered(hit.query.get("page", 0), first=0)}),
        NEXT,
        replaces=True,
    ),
    "page numbers": Shop(
        "get('/api/list?seite=' + (n + 1))",
        "a.items",
        lambda hit: data({"items": numbered(hit.query["seite"])}),
        NUMBERS,
        replaces=True,
    ),
    "page in the path": Shop(
        "get(`/api/v2/list/page-${n + 1}.json`)",
        "a.items",
        lambda hit: only_if(found := numbered(hit.path[18:-5]), data({"items": found}), 404),
        "<div id=more>Show more</div>",
    ),
    "growing limit": Shop(
        "get('/api/list?limit=' + (n + 1) * 10)",
        "a.items",
        lambda hit: data({"items": part(0, hit.query["limit"])}),
        BUTTON,
        replaces=True,
    ),
    "next link": Shop(
        "get(last ? last.links.next : '/api/list')",
        "a.items",
        lambda hit: data(
            {
                "items": part(start := int(hit.query.get("a", 0))),
                "links": {"next": f"/api/list?a={start + 10}&b={start}" if start < 50 else None},
            }
        ),
    ),
    "offset in a JSON body": Shop(
        "post('/api/search', {filter: {inStock: true}, window: {from: n * 10, size: 10}})",
        "a.hits.hits.map(hit => hit._source)",
        lambda hit: data(
            {"hits": {"hits": [{"_source": p} for p in part(body_of(hit)["window"]["from"])]}}
        ),
        BUTTON,
    ),
    "page in a form": Shop(
        "form('/ajax', {action: 'list', paged: n + 1})",
        "a.items",
        lambda hit: data({"items": numbered(form_of(hit)["paged"])}),
        BUTTON,
    ),
    "GraphQL": Shop(
        f"post('/graphql', {{query: '{QUERY}', variables: {{after: {END_CURSOR} ?? null}}}})",
        EDGES,
        lambda hit: connection(body_of(hit)["variables"]),
    ),
    "GraphQL by GET": Shop(
        "get('/graphql?' + new URLSearchParams({"
        f"variables: JSON.stringify({{first: 10, after: {END_CURSOR}}}),"
        f"extensions: JSON.stringify({{persistedQuery: {{sha256Hash: '{'9f3c' * 16}'}}}})}}))",
        EDGES,
        lambda hit: only_if(
            "9f3c" in hit.query["extensions"], connection(json.loads(hit.query["variables"]))
        ),
        BUTTON,
    ),
    "all in one answer": Shop(
        "get('/products.json')", "a", lambda hit: data(PRODUCTS), replaces=True
    ),
    "one answer, shown in parts": Shop(
        "n ? new Response(JSON.stringify(last)) : get('/products.json')",
        "a.slice(n * 10, n * 10 + 10)",
        lambda hit: data(PRODUCTS),
        BUTTON,
    ),
    "first page in HTML, then JSON": Shop(
        "get('/api/list?page=' + (n + 1))",
        "a.items",
        lambda hit: data({"items": numbered(hit.query["page"])}),
        first=FIRST,
    ),
    "first page in HTML, then a cursor": Shop(
        f"get('/api/list?after=' + encodeURIComponent(last?.meta.next ?? '{cursor_at(10)}'))",
        "a.items",
        lambda hit: data(by_cursor(hit.query.get("after"))),
        BUTTON,
        FIRST,
    ),
    "first page only in HTML": Shop(
        "get('/api/list?page=' + (n + 1))",
        "a.items",
        lambda hit: only_if(
            hit.query["page"] != "1", data({"items": numbered(hit.query["page"])}), 404
        ),
        BUTTON,
        FIRST,
        needs_browser=True,
    ),
    "HTML fragments": Shop(
        "get('/more?offset=' + n * 10)",
        "a",
        lambda hit: cards(part(hit.query["offset"])),
        BUTTON,
        FIRST,
    ),
    "table rows": Shop(
        "get('/rows/' + (n + 1))",
        "a",
        lambda hit: rows(numbered(hit.path[6:])),
        BUTTON,
        box="<table><tbody id=list>{}</tbody></table>",
    ),
    "fragments with a cursor": Shop(
        "get('/more?from=' + encodeURIComponent(list.lastChild.dataset.cursor))",
        "a",
        lambda hit: cards(part(start := start_of(hit.query["from"]))).replace(
            "<li ", f'<li data-cursor="{cursor_at(start + SIZE) or ""}" '
        ),
        BUTTON,
        FIRST.replace("<li ", f'<li data-cursor="{cursor_at(SIZE)}" '),
    ),
    "HTML inside JSON": Shop(
        "form('/admin-ajax.php', {action: 'more', page: n + 1})",
        "a.data.html",
        lambda hit: data(
            {"success": True, "data": {"html": cards(numbered(form_of(hit)["page"]))}}
        ),
        BUTTON,
        FIRST,
    ),
    "Link header": Shop(
        "get(n ? reply.headers.get('Link').match(/<(.*)>/)[1] : '/api/list')",
        "a",
        lambda hit: data(
            part(at := int(hit.query.get("at", 0))), Link=f'</api/list?at={at + 10}>; rel="next"'
        ),
        BUTTON,
    ),
    "two pages, the first in HTML": Shop(
        "get('/api/list?limit=10&offset=10')",
        "a.items",
        lambda hit: data({"items": PRODUCTS[:17][int(hit.query["offset"]) :][:10]}),
        BUTTON,
        FIRST,
        products=PRODUCTS[:17],
    ),
    "fragments that need a cursor": Shop(
        "get('/more?from=' + encodeURIComponent(list.lastChild.dataset.cursor))",
        "a",
        lambda hit: only_if(
            hit.query.get("from"),
            cards(part(start := start_of(hit.query.get("from")))).replace(
                "<li ", f'<li data-cursor="{cursor_at(start + SIZE) or ""}" '
            ),
            400,
        ),
        BUTTON,
        FIRST.replace("<li ", f'<li data-cursor="{cursor_at(SIZE)}" '),
    ),
    **AWKWARD_SHOPS,
}
