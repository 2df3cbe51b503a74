"""Exploded fields, templates, lookups and values from the page."""

import json

import pytest

import webmine
from webmine.errors import ConfigError


def read(body, *fields, config=None, **step):
    rules = webmine.load({**(config or {}), "scraping": [{"data": list(fields), **step}]})
    text = body if isinstance(body, str) else json.dumps(body)
    records = rules.extract(webmine.Page("https://site.example/a", text.encode()))
    assert all([*record] == [column.name for column in rules.columns] for record in records)
    return [tuple(record.values())[:-1] for record in records]


def test_a_record_with_no_item_keeps_its_row_unless_the_item_is_required():
    page, name = "<p><b>A</b><i>1</i><i>2</i><p><b>B</b>", {"field": "name", "find": "b"}
    size = {"field": "size", "find": "i", "explode": True, "type": "integer"}
    assert read(page, size, name, selector="p") == [(1, "A"), (2, "A"), (None, "B")]
    assert read(page, name, size | {"required": True}, selector="p") == [("A", 1), ("A", 2)]


def test_a_list_of_the_parent_stays_a_list_beside_an_exploded_one():
    answer = [{"tags": ["a", "b"], "offers": [{"price": 1}, {"price": 2}]}]
    offers = {"field": "offers", "explode": True, "data": [{"field": "price"}]}
    rows = read(answer, {"field": "tags"}, offers, extractor="json")
    assert rows == [(["a", "b"], 1), (["a", "b"], 2)]


@pytest.mark.parametrize(
    ("entries", "by"),
    [
        ([{"id": 7, "name": "Ann"}, {"id": "8", "name": "Bo"}, {"name": "None"}], None),
        ({"7": {"name": "Ann"}, "8": {"name": "Bo"}}, None),
        ({"x": {"k": {"n": 7.0}, "name": "Ann"}, "y": {"k": {"n": 8}, "name": "Bo"}}, "k.n"),
    ],
)
def test_a_lookup_finds_one_id_or_several(entries, by):
    answer = {"people": entries, "posts": [{"by": "7"}, {"by": [8, 9, 7]}, {"by": 9}, {"x": 1}]}
    author = {"field": "author", "lookup": {"id": "by", "in": "people", "by": by}, "find": "name"}
    rows = read(answer, author, extractor="json", selector="posts")
    assert rows == [("Ann",), (["Bo", "Ann"],), (None,), (None,)]


def test_a_template_with_a_missing_part_gives_no_value_or_falls_back():
    parts = [{"field": n, "find": n, "output": False} for n in ("b", "i")]
    both = {"field": "both", "template": "{b} {{{i}}}"}
    either = {"field": "either", "template": ["{both}!", "{b}"], "default": "none"}
    page = "<p><b>{i}</b><i>y</i><p><b>x</b><p><i>y</i>"
    rows = read(page, *parts, both, either, selector="p")
    assert rows == [("{i} {y}", "{i} {y}!"), (None, "x"), (None, "none")]


def test_a_number_in_a_template_is_not_read_by_the_pages_locale():
    weight = {"field": "weight", "type": "number", "output": False}
    again = {"field": "again", "template": "{weight}", "type": "number"}
    assert read("1,125", weight, again, config={"locale": "de"}) == [(1.125,)]


def test_a_value_of_the_page_makes_no_record_of_an_empty_list():
    heading = {"field": "shop", "find": "h1", "from_page": True}
    assert read("<h1>Shop</h1>", heading, {"field": "name"}, selector="li") == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([{"field": "a", "template": "{nmae}"}, {"field": "name"}], 'Did you mean "name"'),
        ([{"field": "a", "template": "{b}"}, {"field": "b", "template": "x"}], '"b" before it'),
        ([{"field": "a", "template": "x", "find": "b"}], r"data\[0\].find: has no meaning"),
        ([{"field": n, "explode": True} for n in "ab"], "only one field"),
        ([{"field": "a"}, {"field": "b", "explode": True, "data": [{"field": "a"}]}], "second"),
        ([{"field": "a", "data": [{"field": "b", "explode": True}]}], 'needs "explode"'),
        ([{"field": "a", "lookup": {"id": "x", "in": "y"}}], '"extractor": "json"'),
        ([{"field": "a", "output": False, "required": True}], "required: has no meaning"),
        ([{"field": "a", "value": 1}, {"field": "b", "find": "[["}], r"data\[1\].find"),
    ],
)
def test_a_mistake_is_named_with_its_place(fields, message):
    with pytest.raises(ConfigError, match=message):
        read("", *fields)
