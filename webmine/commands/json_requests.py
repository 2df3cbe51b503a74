"""The requests that `suggest` and `auto` make for JSON: with a body, for a payload, for paging."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webmine.commands.settings_argument import settings_of
from webmine.config.bodies import is_graphql
from webmine.config.files import parse_json, read_bytes
from webmine.errors import InputError
from webmine.page.page import Page

if TYPE_CHECKING:
    from webmine.learning.suggest import Suggestion
    from webmine.rules import Rules

MAX_BODY_BYTES = 1_000_000


def add_body_option(parser: argparse.ArgumentParser) -> None:
    purpose = "POST this to an API: JSON, a GraphQL query, a form's a=1&b=2, or @FILE"
    parser.add_argument("--body", metavar="TEXT", help=purpose)


def body_of(args: argparse.Namespace) -> Any:
    """Return what --body gives, as a step's `body`."""
    if args.body is None:
        return None
    text, place = args.body, "--body"
    if text.startswith("@"):
        place = text[1:]
        text = Page("file:///", read_bytes(Path(place).expanduser(), MAX_BODY_BYTES)).text
    text = text.strip()
    if not text:
        raise InputError(f"{place}: the body is empty. For an empty JSON object, write {{}}")
    if is_graphql(text):
        return {"query": text}
    is_json = text.startswith(("{", "[")) or place.lower().endswith(".json")
    return parse_json(text, place) if is_json else text


def rules_sending(body: Any) -> Rules | None:
    """Return rules whose step sends the body, for `fetch_pages`."""
    from webmine.rules import Rules

    if body is None:
        return None
    step = {"method": "POST", "body": body, "extractor": "json"}
    return Rules({"name": "sample", "scraping": [step]}, "--body")


def with_json_fetched(
    propose: Callable[..., Suggestion], pages: Sequence[Page], args: argparse.Namespace
) -> Suggestion:
    """Suggest a config, with the data that the first page links to and with its paging tried."""
    suggestion = _from_payload(propose, pages, args) or propose(pages[0], more_pages=pages[1:])
    if args.max_pages == 1:
        return suggestion
    return suggestion.with_paging_tried(partial(fetch_with_body, args=args))


def _from_payload(
    propose: Callable[..., Suggestion], pages: Sequence[Page], args: argparse.Namespace
) -> Suggestion | None:
    from webmine.learning.json_records import linked_payloads
    from webmine.learning.json_records.sources import is_json_answer
    from webmine.learning.suggest import NoListError

    page = pages[0]
    url = None if pages[1:] or is_json_answer(page) else linked_payloads.payload_url(page)
    payload = fetch_with_body(url, None, args) if url else None
    if payload is None:
        return None
    try:
        suggestion = propose(linked_payloads.with_payload(page, payload), following=None)
    except NoListError:
        return None
    if suggestion.json is None or not linked_payloads.reads_payload(suggestion.json):
        return None
    proposal = linked_payloads.on_payload(suggestion.json, payload)
    # Markup that goes on is better than a payload that does not.
    if proposal.says_more and not proposal.choices and suggestion.lists:
        return None
    return suggestion.with_json(proposal)


def fetch_with_body(url: str, body: Any, args: argparse.Namespace) -> Page | None:
    from webmine.fetching import fetch_pages

    return fetch_pages([url], rules=rules_sending(body), settings=settings_of(args)).pages.get(url)
