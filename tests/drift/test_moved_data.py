"""Repairs that follow values into a page's metadata or JSON, and pages that now need scripts."""

import json

import pytest

from tests.drift.test_repair import DAYS, OLD, RULES, URL, listed, outcomes, read, repaired
from tests.support.bookshop import CARDS, FRAME, book
from webmine import Page, load
from webmine.drift.profile import profile_of_pages
from webmine.drift.proposal import propose
from webmine.errors import ConfigError

SHELL = '<title>Books</title><div id="root"></div><script src="/app.js"></script>'
ITEM = '<h1>{title}</h1><p class="by">{author}</p><p class="cost">£{price}</p>'
ITEM_FIELDS = [
    {"field": "title", "find": "h1"},
    {"field": "author", "find": ".by"},
    {"field": "price", "find": ".cost", "type": "price"},
]
ITEM_RULES = load({"scraping": [{"data": ITEM_FIELDS}]})
NO_PRICE = ITEM.replace('<p class="cost">£{price}</p>', "")


def json_ld(entity):
    return f'<script type="application/ld+json">{json.dumps(entity)}</script>'


def next_data(**props):
    state = json.dumps({"props": {"pageProps": props}})
    return f'<script id="__NEXT_DATA__" type="application/json">{state}</script>'


def entry(n):
    b = book(n)
    prices = {"shippingCost": float(b["shipping"]), "price": float(b["price"])}
    return {"id": n, "name": b["title"], "author": b["author"], "href": f"/book/{n}", **prices}


def product(n):
    offer = {"@type": "Offer", "price": book(n)["price"], "priceCurrency": "GBP"}
    return json_ld({"@type": "Product", "name": book(n)["title"], "offers": offer})


def state(n):
    return next_data(book=entry(n), related=[entry(n + k) for k in (50, 51, 52)])


def items(template, numbers, data=lambda n: ""):
    bodies = ((n, FRAME.format(template.format(**book(n))) + data(n)) for n in numbers)
    return [Page(f"{URL}/{n}", body.encode()) for n, body in bodies]


@pytest.mark.parametrize("numbers", [range(4), range(100, 104)], ids=["same", "new"])
@pytest.mark.parametrize("data", [product, state])
def test_a_field_is_followed_into_the_data_and_the_others_keep_their_rules(data, numbers):
    proposal = repaired(ITEM_RULES, items(ITEM, range(4)), items(NO_PRICE, numbers, data))
    assert outcomes(proposal) == {"price": "repaired"}
    assert proposal.rules.document["scraping"][0]["data"][:2] == ITEM_FIELDS[:2]
    unseen = range(200, 204)
    mended = items(NO_PRICE, unseen, data)
    assert read(proposal.rules, mended) == read(ITEM_RULES, items(ITEM, unseen))
    assert repaired(proposal.rules, items(NO_PRICE, numbers, data), mended).changes == []


def test_a_key_that_held_something_else_before_is_not_the_field():
    def slogan(n):
        return json_ld({"@type": "Book", "name": book(n)["title"], "author": "The Bookshop"})

    new = items(ITEM.replace('<p class="by">{author}</p>', ""), range(100, 104), slogan)
    assert outcomes(repaired(ITEM_RULES, items(ITEM, range(4), slogan), new)) == {"author": "gone"}


def test_the_price_of_a_related_item_is_not_the_pages():
    new = items(NO_PRICE, range(100, 104), lambda n: next_data(teaser=entry(n + 50)))
    assert outcomes(repaired(ITEM_RULES, items(ITEM, range(4)), new)) == {"price": "gone"}


def test_a_page_that_became_a_shell_is_read_from_its_state():
    new = [Page(f"{URL}/{n}", (SHELL + state(n)).encode()) for n in range(100, 104)]
    proposal = repaired(ITEM_RULES, items(ITEM, range(4)), new)
    assert read(proposal.rules, new) == read(ITEM_RULES, items(ITEM, range(100, 104)))


@DAYS
def test_a_list_is_followed_into_its_json(numbers):
    menu = [{"name": name, "href": f"/{name}"} for name in ("Home", "Help", "Jobs", "Press", "Map")]
    new = [Page(URL, (SHELL + next_data(links=menu, hits=list(map(entry, numbers)))).encode())]
    proposal = repaired(RULES, listed(CARDS, OLD), new)
    assert read(proposal.rules, new) == read(RULES, listed(CARDS, numbers))
    assert proposal.passes


@DAYS
@pytest.mark.parametrize("key", ["results", "books"])
def test_a_json_step_follows_its_renamed_keys(key, numbers):
    data = [{"field": "name"}, {"field": "price", "type": "price"}]
    rules = load({"scraping": [{"extractor": "json", "selector": "results", "data": data}]})

    def answer(numbers):
        return json.dumps({"results": list(map(entry, numbers))})

    renamed = answer(numbers).replace('"price"', '"currentPrice"').replace("results", key)
    new = [Page(URL, renamed.encode())]
    proposal = repaired(rules, [Page(URL, answer(OLD).encode())], new)
    assert proposal.rules.document["scraping"][0]["data"][0] == data[0]
    assert read(proposal.rules, new) == read(rules, [Page(URL, answer(numbers).encode())])


def test_a_guess_that_the_data_confirms_keeps_its_selector():
    card, numbers = (
        '<li><a href="/book/{id}">{title}</a><p>£{price}<p>{author} and {translator}',
        range(100, 120),
    )
    books = [entry(n) | {"author": "{author} and {translator}".format(**book(n))} for n in numbers]
    new = [Page(URL, listed(card, numbers)[0].body + next_data(books=books).encode())]
    proposal = repaired(RULES, listed(CARDS, OLD), new)
    assert "extractor" not in proposal.rules.document["scraping"][0]
    assert all(change.is_confident for change in proposal.changes)
    assert [r["author"] for r in read(proposal.rules, new)] == [b["author"] for b in books]


def test_a_shell_without_data_is_said_to_need_its_scripts():
    (change,) = repaired(RULES, listed(CARDS, OLD), [Page(URL, SHELL.encode())]).changes
    assert change.outcome == "unsolved"
    assert "needs its scripts" in change.reason


def test_a_shell_is_repaired_from_its_rendered_page_but_not_unseen():
    def fetch(rules, step, urls):
        return listed(CARDS, OLD) if rules.steps[step].step.render else [Page(URL, SHELL.encode())]

    proposal = propose(RULES, [profile_of_pages(RULES, {"0": listed(CARDS, OLD)})], fetch)
    assert proposal.rules.document["scraping"] == [RULES.document["scraping"][0] | {"render": True}]
    assert (outcomes(proposal), proposal.passes) == ({"render": "repaired"}, False)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (
            {"data": [{"field": "a", "extractor": "json", "find": "a["}]},
            r"data\[0\].find.*JMESPath",
        ),
        ({"data": [{"field": "a", "extractor": "json", "attr": "id"}]}, "no meaning beside"),
        (
            {"data": [{"field": "a", "extractor": "json", "options": {"x": 1}}]},
            r"data\[0\].options",
        ),
        ({"data": [{"field": "a", "options": {"script": "#a"}}]}, 'needs "extractor"'),
        ({"extractor": "table", "data": [{"field": "a", "extractor": "json"}]}, "of a css step"),
    ],
)
def test_a_mistake_in_a_fields_own_extractor_is_named(step, message):
    with pytest.raises(ConfigError, match=message):
        load({"scraping": [step]})
