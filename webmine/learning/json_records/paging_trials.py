"""Try the ways in which JSON records may go on, by asking for the second page of each."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from webmine.config.bodies import encode_body, parameter_in_body, query_value
from webmine.learning.json_records.paging import PagingChoice
from webmine.learning.json_records.proposal import JsonProposal
from webmine.page.page import Page
from webmine.page.urls import is_web_url

MAX_TRIALS = 6

# Takes a URL and the body to send, if any. Gives None if the request fails.
Fetch = Callable[[str, Any], Page | None]


def with_paging_tried(proposal: JsonProposal, fetch: Fetch) -> JsonProposal:
    """Return the proposal with the first paging that brings further records, or with none."""
    first, kept = proposal.query.pages[0], None
    if proposal.is_continued or not proposal.choices or not is_web_url(first.url):
        return proposal
    for choice in islice(_with_first_numbers(proposal), MAX_TRIALS):
        more = proposal.next_request(choice, first)
        later = more and fetch(more.url, _body_for(proposal, choice, more.cursor))
        if later and (continued := proposal.continued(choice, later)):
            return continued
        # A list that has one page today keeps the paging that its answer names.
        is_repeat = later is not None and proposal.has_records(later)
        is_link = isinstance(choice.paginate, str) or choice.paginate["by"] in ("next", "link")
        if not (kept or choice.is_guess or is_repeat) and (is_link or not proposal.says_more):
            kept = choice
            if more is None:
                break
    return replace(proposal, paging=kept)


def _with_first_numbers(proposal: JsonProposal) -> Iterator[PagingChoice]:
    """Where nothing tells the first page's number, try 0 before 1, or a page would be skipped."""
    for choice in proposal.choices:
        paginate = choice.paginate
        if isinstance(paginate, dict) and paginate["by"] == "page" and "start" not in paginate:
            url, step = proposal.query.pages[0].url, proposal.rules_with(choice).first_steps[0].step
            written = (
                parameter_in_body(step, url)[1],
                query_value(url, paginate.get("param", "page")),
            )
            if written == (None, None) and not proposal.has_page_number:
                yield PagingChoice(paginate | {"start": 0}, is_guess=True)
        yield choice


def _body_for(proposal: JsonProposal, choice: PagingChoice, cursor: str | int | None) -> Any:
    body, step = choice.body or proposal.query.body, proposal.rules_with(choice).first_steps[0].step
    if body is None or not parameter_in_body(step, proposal.query.pages[0].url)[0]:
        return body
    text = encode_body(step, {}, cursor, "utf-8").decode()
    return text if isinstance(body, str) else json.loads(text)
