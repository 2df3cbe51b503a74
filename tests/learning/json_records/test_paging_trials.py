"""Paging that an answer does not spell out is tried before it is written."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.cli import NO_DELAY
from tests.support.json_pages import answer, column, products
from tests.support.site import Reply
from webmine.learning.json_records.paging_trials import with_paging_tried
from webmine.learning.suggest import propose

STOCK = products(25)
API = "https://shop.example/api"


def tried(api):
    def fetch(url, _body=None):
        query = dict(parse_qsl(urlsplit(url).query))
        return answer(api(query), url)

    return with_paging_tried(propose(fetch(API)).json, fetch)


def ten_from(start):
    return STOCK[start : start + 10]


@pytest.mark.parametrize(
    ("api", "paginate"),
    [
        (lambda q: ten_from(10 * int(q.get("page", 1)) - 10), {"by": "page"}),
        (lambda q: ten_from(10 * int(q.get("page", 0))), {"by": "page", "start": 0}),
        (
            lambda q: {"total": 25, "items": ten_from(int(q.get("skip", 0)))},
            {"by": "offset", "param": "skip"},
        ),
        (
            lambda q: {"items": ten_from(10 * ("after" in q)), "next_cursor": "a1"},
            {"by": "cursor", "param": "after", "find": "next_cursor"},
        ),
    ],
    ids=["from 1", "from 0", "skip", "cursor under another name"],
)
def test_the_parameter_that_brings_further_records_is_taken(api, paginate):
    proposal = tried(api)
    assert (proposal.step["paginate"], proposal.warnings) == (paginate, [])


def test_an_api_that_ignores_every_parameter_gets_no_paging():
    assert "paginate" not in tried(lambda _: ten_from(0)).step
    proposal = tried(
        lambda q: {"page": 1, "pages": 3, "items": [r | {"took": len(q)} for r in ten_from(0)]}
    )
    assert "paginate" not in proposal.step
    assert "goes on" in proposal.warnings[0]


def test_a_list_of_one_page_keeps_the_paging_that_it_names():
    proposal = tried(lambda _: {"page": 1, "total_pages": 1, "items": STOCK[:4]})
    assert proposal.step["paginate"] == {"by": "page", "more": "page < total_pages"}


def test_one_command_pages_through_graphql(cli, site):
    def graphql(hit):
        start = int(json.loads(hit.body).get("variables", {}).get("c", "c0")[1:])
        paging = {"endCursor": f"c{start + 10}", "hasNextPage": start + 10 < 25}
        data = {"data": {"products": {"nodes": ten_from(start), "pageInfo": paging}}}
        return Reply(json.dumps(data), headers={"Content-Type": "application/json"})

    site["/graphql"] = graphql
    fields = "nodes { id name price } pageInfo { endCursor hasNextPage }"
    cli.write("q.graphql", f"query($c: String) {{\r\n products(after: $c) {{ {fields} }} }}")
    result = cli("auto", site.url("/graphql"), "--body", "@q.graphql", *NO_DELAY)
    assert (result.code, result.column("title")) == (0, column(STOCK, "name")), result.err
