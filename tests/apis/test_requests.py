"""A recorded request is taken apart, and what belongs to one visit is taken out."""

import json
import random
import string
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest

from webmine.apis.parameters import ApiRequest
from webmine.apis.visit_values import VisitValues
from webmine.page.credentials import hide_credentials
from webmine.page.page import Page
from webmine.page.recording import Call, Recording

URL = "https://shop.example/c/5f3a9c21d4e8b7a6c5d4e3f2"
PAGE = Page(URL, b'<meta name="csrf-token" content="plainwords123">')


def cleaned(query=(), headers=(), body=None):
    sent = json.dumps(body).encode() if body else b""
    url = f"https://shop.example/api?{urlencode(query)}"
    call = Call("POST" if body else "GET", url, dict(headers), sent, Page(url, b"[]"))
    recording = Recording(PAGE, PAGE, calls=[call], stored_values=["guest-4711"])
    recording.time = datetime(2025, 6, 1, tzinfo=UTC)
    visit = VisitValues(URL, PAGE, recording)
    step = visit.removed_from(ApiRequest(call))[0].step_keys()
    return None if visit.are_in(step) else json.dumps(step)


@pytest.mark.parametrize(
    ("name", "value", "is_kept"),
    [
        ("api_key", "abc", False),
        ("x", "plainwords123", False),
        ("who", "guest-4711", False),
        ("since", "2025-05-02", False),
        ("_", "1748736000123", False),
        ("visitorId", "0b9e2c1a-7f3d-4e5a-9c8b-1d2e3f4a5b6c", False),
        ("collectionId", "0b9e2c1a-7f3d-4e5a-9c8b-1d2e3f4a5b6c", True),
        ("c", "5f3a9c21d4e8b7a6c5d4e3f2", True),
        ("api-version", "2025-05-02", True),
        ("sort_key", "best-selling", True),
        ("session", "2024", True),
        ("tag", "summer-sale-2024-kettles", True),
    ],
)
def test_a_filter_stays_and_a_value_of_the_visit_goes(name, value, is_kept):
    assert (value in cleaned({name: value})) == is_kept
    assert (value in cleaned(body={"a": {name: value}, "b": 1})) == is_kept


def test_a_token_inside_a_longer_text_rules_the_request_out():
    assert cleaned(body={"query": '{ list(token: "k8Jq2ZxV9mB4") { name } }'}) is None


def test_a_generated_token_is_never_written_under_any_plain_name():
    rng = random.Random(19)
    for _ in range(300):
        alphabet = rng.choice([string.ascii_letters + string.digits, "0123456789abcdef"])
        token, name = "".join(rng.choices(alphabet, k=rng.randint(24, 64))), rng.choice("tkxz")
        nested = json.dumps({name: token})
        places = [{"query": {name: token}}, {"query": {"variables": nested}}]
        places += [{"headers": {name: token}}, {"body": {"a": [{name: token}]}}]
        assert token not in (cleaned(**rng.choice(places)) or "")
        assert token not in hide_credentials(f"GET https://a.example/?{name}={token}&page=2")


def test_changing_one_parameter_leaves_the_others():
    rng = random.Random(19)
    for _ in range(100):
        query = {f"p{n}": "".join(rng.choices("a &=%+é/?#1", k=5)) for n in range(4)}
        url = f"https://a.example/x?{urlencode(query)}"
        request = ApiRequest(Call("GET", url, {}, b"", PAGE))
        parameter = rng.choice([each for each in request.values() if each.part == "query"])
        changed = request.with_value(parameter, "a&b=c")
        assert changed.values() == request.values() | {parameter: "a&b=c"}
