"""Each target feeds bytes to one parser. Any error but a `WebmineError` is a find."""

import json
import os
import tempfile
from contextlib import suppress
from copy import deepcopy
from functools import cache
from itertools import islice
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import webmine
from webmine.config.files import parse_json
from webmine.config.importers.detection import import_rules
from webmine.config.sources import shipped_configs
from webmine.config.url_templates import UrlTemplate
from webmine.demo.shop import pages
from webmine.extractors.conditions import Condition
from webmine.feeds.filtering import sniff
from webmine.feeds.opml import read_opml
from webmine.learning.json_records.sources import embedded_sources
from webmine.learning.models.trees import MODELS_FOLDER, forget_models, model
from webmine.page.css import Css
from webmine.values.columns import Column, ValueType
from webmine.values.conventions import Conventions
from webmine.values.conversion import convert

SITE = [webmine.Page(f"http://shop.example{path}", html.encode()) for path, html in pages().items()]
SITEMAP = {
    "_id": "shop",
    "startUrl": ["http://shop.example/[1-3]"],
    "selectors": [
        {
            "id": i,
            "type": f"Selector{kind}",
            "selector": css,
            "multiple": True,
            "parentSelectors": up,
        }
        for i, kind, css, up in [
            ("more", "Link", "a.next", ["_root", "more"]),
            ("book", "ElementClick", "article", ["_root", "more"]),
            ("link", "Link", "a:eq(0)", ["book"]),
            ("facts", "Table", "table", ["link"]),
            ("title", "Text", "_parent_", ["book"]),
        ]
    ],
}
SCHEMA = {
    "baseSelector": "article",
    "fields": [
        {"name": "title", "selector": "h2", "type": ["text", "regex"], "pattern": "(.+)"},
        {
            "name": "links",
            "type": "list",
            "source": "+ p",
            "fields": [{"name": "a", "type": "html"}],
        },
    ],
}
MODEL = {
    "kind": "trees",
    "version": 1,
    "features": ["a", "b"],
    "trees": [0.5, [0, 2.5, -1.0, [1, 0.5, 0.25, 1.5]]],
}
SCRIPTS = [
    ('<script id="__NEXT_DATA__" type="application/json">', "</script>"),
    ('<script id="__NUXT_DATA__" type="application/json">', "</script>"),
    ("<script>self.__next_f.push([1,", "])</script>"),
    ("<script>", "</script>"),
    ("<script>window.__reactRouterContext.streamController.enqueue(", ");</script>"),
    ("<script>window.__APOLLO_STATE__ = ", ";</script>"),
    ('<script type="application/ld+json">', "</script>"),
]
COLUMNS = [Column("title"), Column("price", "price"), Column("tags", many=True), Column("offers")]
RECORDS = [
    {"title": "a", "price": 1.5, "tags": ["b"], "offers": [{"price": 1}, {"price": "2"}]},
    {"title": None, "price": None, "tags": [], "offers": None},
]
ODD_VALUES = [None, True, -1, 10**20, 0.5, "", " ", [], {}, [[]], [None], {"": None}, "\ud800"]

SEEDS = {
    "selectors": ["table > tr:has(> th:contains('a')) td:eq(1), + p ~ [a='b' i]:not(.c)"],
    "url_ranges": ["http://a.example/[01-10:2]/{q}?x={q}"],
    "values": [
        "a1.299,00 €",
        "b令和6年4月1日",
        "c3 May 2026 10:00 +02:00",
        "d1億2,000万円",
        "e(12)",
    ],
    "feeds": [
        '<?xml version="1.0"?><rss><channel><item><title>a</title><link>/b</link>'
        "<pubDate>Mon, 01 Jan 2024 00:00:00 GMT</pubDate></item></channel></rss>",
        '{"version": "https://jsonfeed.org/version/1", "items": [{"id": "1", "url": "/a"}]}',
        '<opml><body><outline xmlUrl="http://a.example/feed"/></body></opml>',
    ],
    "html_pages": [SITE[-1].text],
    "conditions": [
        "price < `10` && !contains(title, 'a') || length(tags[?@ == 'b']) > `0`",
        "price >= 10 and not title = 'x'",
        "max_by(offers, &price).price == to_number(title) && join('', sort(tags))[::-1]",
    ],
    "embedded_json": [
        '\x00{"props": {"items": [{"name": "a", "price": 1}, {"name": "b", "price": 2}]}}',
        '\x01[["ShallowReactive",1],{"data":2},[3,5],{"name":4},"a",{"name":6},["Date","2026"]]',
        '\x021:I[2,[],""]\n3:T2,ab4:["$","$L1",null,{"items":[{"name":"$3"},{"name":"$4:3:x"}]}]\n',
        "\x03window.__NUXT__=(function(a,b){b.x=a;return {data:[{name:a},{name:b}]}}('a',{}));",
        "\x03var x = {items: [{name: 'a', on: !0}, {name: `b`, at: new Date(1)},]};",
        "\x03y = JSON.parse('[1]')",
        '\x04[{"_1":2},"items",[3,3],{"_4":5},"name","a"]\n',
        '\x05{"ROOT_QUERY": {"a": [{"__ref": "P:1"}]}, "P:1": {"b": 1, "c": {"__ref": "P:1"}}}',
    ],
}


def text_of(data):
    return data.decode("utf-8", "replace")


def places(value):
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    for key, entry in entries:
        yield value, key
        if isinstance(entry, dict | list):
            yield from places(entry)


def damaged(documents, data):
    """Raw bytes rarely stay JSON, so the bytes choose edits to a sound document instead."""
    document = deepcopy(documents[data[0] % len(documents)] if data else documents[0])
    for edit in data[1:].split(b"\xff")[:4]:
        if len(edit) > 2 and (spots := list(places(document))):
            owner, key = spots[int.from_bytes(edit[:2]) % len(spots)]
            other, other_key = spots[int.from_bytes(edit[3:5]) % len(spots)]
            choices = [*ODD_VALUES, text_of(edit[3:]), other[other_key], other[other_key]]
            if edit[2] % 8:
                owner[key] = deepcopy(choices[edit[2] % len(choices)])
            else:
                del owner[key]
    return document


def run_rules(document):
    rules = webmine.Rules(document, folder=None)
    for step in rules.steps.values():
        step.read(SITE[0]), step.read(SITE[-1])
    json.dumps([rules.digest, rules.extract(SITE[0])])


@cache
def sound_configs():
    return [json.loads(file.read_bytes()) for _, file in sorted(shipped_configs().items())]


@cache
def sound_wrappers():
    return [webmine.learn(SITE[:4]).document, webmine.learn(SITE[-3:], per="list").document]


@cache
def json_rules():
    steps = [{"extractor": "metadata"}, {"extractor": "json", "options": {"script": "script"}}]
    return [webmine.load({"scraping": [step]}) for step in steps]


def configs(data):
    run_rules(damaged(sound_configs(), data))


def wrappers(data):
    run_rules(damaged(sound_wrappers(), data))


def importers(data):
    run_rules(import_rules(damaged([SITEMAP, SCHEMA], data), "file").config)


def json_text(data):
    parse_json(text_of(data), "file")


def selectors(data):
    css = Css(text_of(data))
    css.select(SITE[0].root), css.first(SITE[0].root.css_first("td"))


def url_ranges(data):
    list(islice(UrlTemplate(text_of(data)).urls({"q": "a b"}), 3))


def values(data):
    locale = [None, "de", "en-GB", "ja", "fr"][data[0] % 5] if data else None
    for kind in get_args(ValueType):
        try:
            value = convert(text_of(data[1:]), kind, Conventions(locale, "Europe/Berlin"))
        except webmine.WebmineError:
            continue
        json.dumps(value, allow_nan=False)


def feeds(data):
    page = webmine.Page("http://a.example/feed", data)
    sniff(data), webmine.read_feed(page), read_opml(page)


def html_pages(data):
    page = webmine.Page("http://a.example/", data)
    webmine.next_page(page), webmine.load("demo").steps["0.0"].read(page)
    webmine.suggest(page).extract(page)


def embedded_json(data):
    """The first byte chooses how a page holds the rest."""
    text, before, after = text_of(data[1:]), *SCRIPTS[data[0] % len(SCRIPTS) if data else 0]
    written = json.dumps(text) if before.endswith(("[1,", "enqueue(")) else text
    page = webmine.Page("http://a.example/", f"<h1>a</h1>{before}{written}{after}".encode())
    embedded_sources(page)
    for rules in json_rules():
        with suppress(webmine.WebmineError):
            json.dumps(rules.extract(page))


def conditions(data):
    condition = Condition(text_of(data))
    condition.check_against(COLUMNS)
    for record in RECORDS:
        condition.holds(record, ["tags"]), condition.holds(record)


def models(data):
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, {MODELS_FOLDER: folder}):
        Path(folder, "a.json").write_text(json.dumps(damaged([MODEL], data)))
        forget_models()
        rows = [{}, {"a": 1.0}, {"a": 9.0, "b": 9.0}, {"b": 9.0}]
        json.dumps(model("a").probabilities(rows), allow_nan=False)


TARGETS = {
    target.__name__: target
    for target in (
        *(configs, wrappers, importers, json_text, selectors),
        *(url_ranges, values, feeds, html_pages),
        *(embedded_json, conditions, models),
    )
}
