"""Paging that an answer does not spell out is tried before it is written."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.cli import NO_DELAY
from tests.support.jobs import as_json
from tests.support.json_pages import answer, column, products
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


def posted(api, body):
    """Return the proposal for an API that is asked by a body."""

    def fetch(url, sent):
        return answer(api(sent), url)

    return with_paging_tried(propose(fetch(API, body), body=body).json, fetch)


def relay(body):
    """Like a real server, it takes only the variables that the query declares and uses."""
    used = re.search(r"\$(\w+): String.*after: \$\1\b", body["query"], re.DOTALL)
    start = int(body.get("variables", {}).get(used and used[1], "c0")[1:])
    paging = {"endCursor": f"c{start + 10}", "hasNextPage": start + 10 < 25}
    return {"data": {"products": {"nodes": ten_from(start), "pageInfo": paging}}}


FIELDS = "{ nodes { id name price } pageInfo { endCursor hasNextPage } }"


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("{ products %s }", "query($after: String) { products(after: $after) %s }"),
        (
            "query All($n: Int) { products: goods(first: $n) %s }",
            "query All($n: Int, $after: String) { products: goods(first: $n, after: $after) %s }",
        ),
    ],
)
def test_a_query_gets_the_variable_for_its_cursor(query, written):
    proposal = posted(relay, {"query": query % FIELDS})
    assert (proposal.step["body"]["query"], proposal.warnings) == (written % FIELDS, [])
    assert proposal.step["paginate"]["param"] == "variables.after"


def test_a_number_in_a_query_becomes_a_variable():
    def api(body):
        return {"data": {"products": ten_from(body.get("variables", {}).get("skip", 0))}}

    step = posted(api, {"query": "{ products(first: 10, skip: 0) { id name } }"}).step
    assert step["paginate"] == {"by": "offset", "param": "variables.skip"}
    assert step["body"] == {
        "query": "query($skip: Int!) { products(first: 10, skip: $skip) { id name } }",
        "variables": {"skip": 0},
    }


@pytest.mark.parametrize(("asked", "is_warned"), [(10, True), (11, False)])
def test_an_answer_that_fills_its_limit_does_not_pass_for_the_whole_list(asked, is_warned):
    body = {"query": f"{{ products(first: {asked}) {{ id name }} }}"}
    proposal = posted(lambda _: {"data": {"products": ten_from(0)}}, body)
    assert ("paginate" in proposal.step, bool(proposal.warnings)) == (False, is_warned)


def test_a_search_engine_is_paged_beside_its_size():
    def api(body):
        hits = [{"_source": each} for each in ten_from(body["search"].get("from", 0))]
        return {"hits": {"total": {"value": 25}, "hits": hits}}

    step = posted(api, {"search": {"size": 10}}).step
    assert step["paginate"] == {"by": "offset", "param": "search.from"}


def test_one_command_pages_through_graphql_and_points_out_a_key(cli, site):
    site["/graphql"] = lambda hit: as_json(relay(json.loads(hit.body)))
    cli.write("q.graphql", f"query($c: String) {{\r\n products(after: $c) {FIELDS} }}")
    result = cli("auto", site.url("/graphql?api_key=k1"), "--body", "@q.graphql", *NO_DELAY)
    assert (result.code, result.column("title")) == (0, column(STOCK, "name")), result.err
    assert 'holds the "api_key"' in result.err


def test_learn_sends_a_body_and_tries_the_paging(cli, site):
    site["/graphql"] = lambda hit: as_json(relay(json.loads(hit.body)))
    body = f"{{ products {FIELDS} }}"
    cli("learn", site.url("/graphql"), "--body", body, "-o", "c.json", *NO_DELAY)
    arguments = ("-a", "config=c.json", "-a", f"url={site.url('/graphql')}")
    result = cli("crawl", "generic", *arguments, *NO_DELAY)
    assert result.column("title") == column(STOCK, "name"), result.err


def test_a_json_file_that_is_not_json_is_not_sent_as_text(site, cli):
    cli.write("body.json", '// exported\n{"size": 3}')
    result = cli("suggest", site.url("/api"), "--body", "@body.json")
    assert (result.code, "body.json: line 1" in result.err, site.hits) == (2, True, [])
