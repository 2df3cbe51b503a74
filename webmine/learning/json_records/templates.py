"""Read pages of one template by their JSON, as `learn` and `--details` do by a wrapper."""

from collections.abc import Iterator

from webmine.learning.json_records.examples import JsonExample
from webmine.learning.json_records.own_items import own_items
from webmine.learning.json_records.proposal import (
    JsonCandidate,
    JsonProposal,
    JsonQuery,
    answer_candidates,
    embedded_candidates,
    holding,
    propose_json,
)
from webmine.learning.json_records.ranking import ranked_lists
from webmine.learning.json_records.sources import embedded_sources, is_json_answer
from webmine.learning.json_records.visible_records import VisibleRecords
from webmine.learning.json_records.weighing import is_fuller, may_be_fuller
from webmine.page.page import Page
from webmine.page.script_shells import needs_scripts
from webmine.rules import Rules

# The share of the pages that must have the records.
MIN_SHARE = 0.5
CANDIDATES_TRIED = 3


def template_proposal(query: JsonQuery, per: str, markup: Rules | None) -> JsonProposal | None:
    """Return a json step for the pages, unless the rules for their `markup` read them as fully.

    `per` says what a record is: a "page", an entry of its "list", or "auto".
    """
    page = query.pages[0]
    visible = VisibleRecords(page, markup) if markup and not needs_scripts(page) else None
    if visible and query.example:
        return None  # the wrapper reads what the user has pointed at
    candidates = (
        candidate
        for candidate in _candidates(query, per, visible)
        if per == "auto" or candidate.found.is_item == (per == "page")
    )
    for _, candidate in zip(range(CANDIDATES_TRIED), candidates, strict=False):
        if visible and not (
            visible.are_in(candidate.found) and may_be_fuller(candidate.found, visible)
        ):
            continue
        proposal = propose_json(query, candidate, visible)
        plan = proposal.plan
        is_common = len(plan.records) >= MIN_SHARE * len(query.pages)
        has_fields = len(plan.report.missing) < len(plan.step["data"])
        if (
            is_common
            and has_fields
            and (not visible or is_fuller(plan, visible, bool(query.wanted)))
        ):
            return proposal
    return None


def _candidates(
    query: JsonQuery, per: str, visible: VisibleRecords | None
) -> Iterator[JsonCandidate]:
    page = query.pages[0]
    if is_json_answer(page):
        yield from answer_candidates(query)
    elif visible and len(visible.records) == 1:
        # A wrapper reads linked data itself.
        sources = embedded_sources(page, visible.signs)
        own = [s for s in sources if not any("@context" in str(d)[:200] for d in s.documents[:1])]
        yield from map(JsonCandidate, own_items(own, page))
    else:
        yield from embedded_candidates(query, visible)
        if query.example:
            items = [found for found in ranked_lists(embedded_sources(page)) if found.is_item]
            yield from holding(JsonExample(query.example, page), items)


def has_json_records(page: Page) -> bool:
    """Tell whether a page that shows nothing has a list or an item in its JSON."""
    return bool(embedded_candidates(JsonQuery([page]), None))
