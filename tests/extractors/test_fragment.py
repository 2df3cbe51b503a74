import json

import pytest

import webmine
from webmine.errors import ConfigError

ROWS = "<tr><td><a href=p/1>One</a></td></tr><tr><td><a href=p/2>Two</a></td></tr>"
DATA = [{"field": "name", "find": "a"}, {"field": "url", "find": "a", "attr": "href"}]


def step(**options):
    return {"extractor": "fragment", "options": options, "selector": "tr", "data": DATA}


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        (ROWS, {}),
        (f"<turbo-stream action=append><template>{ROWS}</template></turbo-stream>", {}),
        (json.dumps({"data": {"html": ROWS}}), {"html": "data.html"}),
        (json.dumps({"rows": ROWS.replace("><tr", ">|<tr").split("|")}), {"html": "rows"}),
    ],
)
def test_rows_are_read_as_if_they_stood_in_their_page(answer, options):
    rules = webmine.load({"scraping": [step(base="https://a.example/shop/", **options)]})
    records = rules.extract(webmine.Page("https://api.a.example/more", answer.encode()))
    assert [(record["name"], record["url"]) for record in records] == [
        ("One", "https://a.example/shop/p/1"),
        ("Two", "https://a.example/shop/p/2"),
    ]


def test_a_base_must_be_a_web_address():
    with pytest.raises(ConfigError, match="base"):
        webmine.load({"scraping": [step(base="shop/")]})


def test_a_crawl_ends_well_at_an_empty_answer(site, cli):
    site["/more"] = lambda hit: ROWS if hit.query["page"] == "1" else ""
    paged = step() | {"url": site.url("/more?page=1"), "paginate": {"by": "page"}}
    result = cli.crawl({"scraping": [paged]})
    assert (result.code, result.column("name")) == (0, ["One", "Two"])
