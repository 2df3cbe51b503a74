"""A shop whose script loads its products, and the parts from which its variants are made."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from urllib.parse import parse_qsl

from tests.support.site import Reply

SIZE = 10
TOKEN = "k8Jq2ZxV9mB4nR7tW1yC5pLs"
SHORT_TOKEN = "pk7f3a9c21"
TOKENS = (TOKEN, TOKEN[::-1], SHORT_TOKEN)
_ADJECTIVES = "Copper Enamel Glass Steel Travel Rustic Nordic Slim".split()  # noqa: SIM905
_NOUNS = "kettle teapot skillet grater ladle colander whisk tray".split()  # noqa: SIM905
PRODUCTS = [
    {
        "id": 9_000 - 7 * number,
        "name": f"{adjective} {noun}",
        "slug": f"{adjective.lower()}-{noun}",
        "brand": ("Alder", "Birch & Co", "Cedar Works")[number % 3],
        "price": 5.25 + (number * 37) % 90,
    }
    for number, (noun, adjective) in enumerate(product(_NOUNS, _ADJECTIVES))
][:57]
PICKS = [{**each, "id": n, "name": f"Gift set {'ABCD'[n]}"} for n, each in enumerate(PRODUCTS[:4])]

_PAGE = """<!doctype html><html lang=en><title>Shop</title>{head}
<nav><ul><li><a href=/>Home</a><li><a href=/about>About us</a><li><a href=/help>Help</a></ul></nav>
<main><h1>Products</h1>{box}{control}</main><script src=/app.js></script>"""
_APP = """
const list = document.querySelector('#list'), control = document.querySelector('#more, #go');
let link = p => '/p/' + p.slug, mayScroll = () => !control;
const card = p => `<li class=card style="height:150px"><h3><a href="${link(p)}">${p.name}</a></h3>
  <p class=brand>${p.brand}</p><span class=price>$${p.price.toFixed(2)}</span></li>`;
const get = (url, headers) => fetch(url, {headers});
const post = (url, body, headers) => fetch(url, {method: 'POST', body: JSON.stringify(body),
  headers: {'Content-Type': 'application/json', ...headers}});
const form = (url, body) => fetch(url, {method: 'POST', body: new URLSearchParams(body)});
let n = list.children.length ? 1 : 0, last = null, busy = false, done = false, reply;
async function load() {
  if (busy || done) return;
  busy = true;
  reply = await (ASK);
  if (!reply.ok) return;
  const text = await reply.text(), a = last = /^[[{]/.test(text) ? JSON.parse(text) : text;
  const found = READ, html = typeof found == 'string' ? found : found.map(card).join('');
  const before = list.children.length;
  if (REPLACES && html) list.innerHTML = html; else list.insertAdjacentHTML('beforeend', html);
  n++;
  done = !html.trim() || (REPLACES ? found.length : list.children.length - before) % 10 > 0;
  MORE;
  if (done) control?.remove();
  fetch('/collect', {method: 'POST', body: list.innerText});
  busy = false;
}
fetch('/api/menu'); fetch('/api/picks');
if (control) control.onclick = event => {
  if (event.target.dataset.n) { n = +event.target.dataset.n; done = false; }
  load();
};
onscroll = () => mayScroll() && innerHeight + scrollY > document.body.offsetHeight - 99 && load();
SETUP;
if (!n) load();
"""
BUTTON = "<button id=more>Load more</button>"
NEXT = "<div class=pagination><button disabled>Previous</button><button id=more>Next</button></div>"
NUMBERS = "<div id=more class=pager>{}</div>".format(
    "".join(f"<button data-n={n}>{n + 1}</button>" for n in range(6))
)


def data(value, **headers):
    return Reply(json.dumps(value), 200, {"Content-Type": "application/json", **headers})


def part(start, size=SIZE):
    return PRODUCTS[int(start) :][: int(size)]


def numbered(page, first=1):
    return part((int(page) - first) * SIZE)


def cursor_at(start):
    return base64.b64encode(f"after:{start}?>".encode()).decode() if start < len(PRODUCTS) else None


def start_of(cursor):
    return int(base64.b64decode(cursor)[6:-2]) if cursor else 0


def by_cursor(cursor):
    start = start_of(cursor)
    return {"items": part(start), "meta": {"next": cursor_at(start + SIZE), "total": len(PRODUCTS)}}


def connection(variables):
    start = start_of(variables.get("after"))
    edges = [{"node": each} for each in part(start)]
    info = {"hasNextPage": start + SIZE < len(PRODUCTS), "endCursor": cursor_at(start + len(edges))}
    return data({"data": {"products": {"edges": edges, "pageInfo": info}}})


def cards(products):
    return "".join(
        f'<li class=card style="height:150px"><h3><a href="/p/{each["slug"]}">{each["name"]}</a>'
        f"</h3><p class=brand>{each['brand']}</p><span class=price>${each['price']:.2f}</span></li>"
        for each in products
    )


def rows(products):
    return "".join(
        f'<tr><td><a href="/p/{each["slug"]}">{each["name"]}</a></td><td>{each["brand"]}</td>'
        f"<td class=price>${each['price']:.2f}</td></tr>"
        for each in products
    )


def after_id(last_id):
    ids = [str(each["id"]) for each in PRODUCTS]
    return part(ids.index(last_id) + 1 if last_id else 0)


def only_if(is_allowed, reply, status=403):
    return reply if is_allowed else Reply("no", status)


def paged(sent=dict, **beside):
    return lambda hit: data({"items": list(map(sent, numbered(hit.query["page"]))), **beside})


def guarded(hit):
    return only_if(hit.headers["Authorization"], paged(total=len(PRODUCTS))(hit), 401)


def with_a_gap(cursor):
    """An API that filters after it pages may have nothing on a page, and more after it."""
    if cursor == cursor_at(50):
        return {"items": [], "meta": {"next": "past-the-gap", "has_more": True}}
    answer = by_cursor(cursor_at(50) if cursor == "past-the-gap" else cursor)
    answer["meta"]["has_more"] = answer["meta"]["next"] is not None
    return answer


def body_of(hit):
    return json.loads(hit.body)


def form_of(hit):
    return dict(parse_qsl(hit.body.decode()))


@dataclass
class Shop:
    """`ask` and `read` are JavaScript, in which `n` counts the calls and `last` is an answer."""

    ask: str
    read: str
    answer: Callable
    control: str = ""
    # The markup of the products that come with the page.
    first: str = ""
    replaces: bool = False
    needs_browser: bool = False
    box: str = "<ul id=list>{}</ul>"
    # JavaScript that runs once, and after each load.
    setup: str = ""
    after_load: str = ""
    # What a person sees there, as products and the form of their links.
    products: list = field(default_factory=PRODUCTS.copy)
    link: str = "/p/{slug}"
    # A part of the warning that is due.
    warning: str = ""

    def wanted(self, site):
        return [(p["name"], site.url(self.link.format(**p)), p["price"]) for p in self.products]

    def serve(self, site):
        head = f'<meta name="csrf-token" content="{TOKEN}">'
        page = _PAGE.format(head=head, box=self.box.format(self.first), control=self.control)
        app = _APP.replace("ASK", self.ask).replace("READ", self.read)
        app = app.replace("REPLACES", json.dumps(self.replaces))
        app = app.replace("SETUP", self.setup).replace("MORE", self.after_load)
        site["/shop"] = Reply(page, headers={"Set-Cookie": f"visit={TOKEN[::-1]}"})
        site["/app.js"] = Reply(app, headers={"Content-Type": "text/javascript"})
        site["/api/menu"] = data({"items": [{"name": f"Aisle {n}", "id": n} for n in range(30)]})
        site["/api/picks"], site["/collect"] = data({"items": PICKS}), data({"ok": True})
        site.fallback = self.answer
        return site.url("/shop")


FIRST = cards(part(0))
WITH_CURSOR = "(last ? '&after=' + encodeURIComponent(last.meta.next) : '')"
