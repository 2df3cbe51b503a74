"""Choose the JSON records of an answer or a page, as `suggest` does for a visible list."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from webmine.errors import InputError, PageError
from webmine.extractors.json import api_error
from webmine.extractors.more_pages import MorePage
from webmine.learning.examples import Example, not_found
from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.examples import JsonExample
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.own_items import outweighs, own_items
from webmine.learning.json_records.page_values import ShownValues
from webmine.learning.json_records.paging import PagingChoice, PagingFinder
from webmine.learning.json_records.plans import JsonPlan, plan_for
from webmine.learning.json_records.ranking import MAX_LISTS, is_empty_envelope, ranked_lists
from webmine.learning.json_records.sources import JsonSource, answer_sources, embedded_sources
from webmine.learning.json_records.visible_records import VisibleRecords
from webmine.learning.json_records.weighing import (
    differences,
    is_convincing,
    is_fuller,
    may_be_fuller,
    possible_content,
)
from webmine.page.page import Page
from webmine.paging import next_page, pager_selector
from webmine.rules import Rules
from webmine.values.json_values import find_all

CANDIDATES_WEIGHED = 2

_CUT_SHORT = 'it says that the list goes on, but not how. Add "paginate" to the config'
_FULL = "it has just as many records as were asked for, and no way to further ones was found"


@dataclass
class JsonQuery:
    """What the user has given and asked for."""

    pages: Sequence[Page]
    example: Example | None = None
    wanted: Sequence[str] | None = None
    # The body of the request that the first page answers.
    body: Any = None


@dataclass
class JsonCandidate:
    """Records that could be taken, and the columns that the example names in them."""

    found: JsonList
    named: dict[str, JsonColumn] = field(default_factory=dict)


@dataclass
class JsonProposal:
    """A json step for a candidate, with the ways in which its list may go on."""

    query: JsonQuery
    candidate: JsonCandidate
    plan: JsonPlan
    choices: list[PagingChoice]
    # The way that the step takes.
    paging: PagingChoice | None
    # Whether the answer says that it is not the whole list.
    says_more: bool
    # How its values differ from those that the page shows.
    differences: list[str]
    # Whether the answer says which page it is, and whether a second page has been read.
    has_page_number: bool = False
    is_continued: bool = False
    # Whether the answer has just as many records as its request asks for.
    is_full: bool = False
    # The page that shows the records of an answer, if that is known.
    shown_on: Page | None = None

    @property
    def step(self) -> dict[str, Any]:
        return self.step_with(self.paging)

    def step_with(self, paging: PagingChoice | None) -> dict[str, Any]:
        body = paging.body if paging and paging.body else self.query.body
        request = {} if body is None else {"body": body} | ({} if body else {"method": "POST"})
        return request | self.plan.step | ({"paginate": paging.paginate} if paging else {})

    def rules_with(self, paging: PagingChoice | None) -> Rules:
        return Rules({"scraping": [self.step_with(paging)]})

    def next_request(self, paging: PagingChoice, page: Page) -> MorePage | None:
        """Return the page that follows one, if the list goes on in this way."""
        return next(iter(self.rules_with(paging).first_steps[0].read(page).more_pages), None)

    def has_records(self, page: Page) -> bool:
        with suppress(PageError):
            return bool(self.rules_with(None).first_steps[0].read(page).records)
        return False

    def unreached(self, pages: Sequence[Page]) -> list[Page]:
        """Leave out the pages that paging will reach, which need not be start URLs."""
        if self.paging is None or len(pages) == 1:
            return list(pages)
        reached = {more.url for page in pages if (more := self.next_request(self.paging, page))}
        return [pages[0], *(page for page in pages[1:] if page.link_base not in reached)]

    @property
    def warnings(self) -> list[str]:
        """Every reason to think that a value is wrong, or that records are missing."""
        cut = [_CUT_SHORT] if self.says_more else [_FULL] if self.is_full else []
        return [*self.plan.doubts, *self.differences, *([] if self.paging else cut)]

    def continued(self, paging: PagingChoice, following: Page) -> "JsonProposal | None":
        """Return the proposal with this paging, if the page it leads to has further records."""
        pages = [*self.query.pages, following]
        shown = ShownValues([self.shown_on]) if self.shown_on else None
        plan = plan_for(self.candidate.found, pages, self.query.wanted, self.candidate.named, shown)
        # A record's rank or time of reading may differ between two answers with the same records.
        first, later = (
            [str(record[plan.key] if plan.key else record) for record in plan.records.get(page, ())]
            for page in (pages[0], following)
        )
        if 2 * len(set(later) - set(first)) <= len(set(later)):
            return None
        return replace(self, plan=plan, paging=paging, is_continued=True)


def answer_candidates(query: JsonQuery) -> list[JsonCandidate]:
    """Return the records of a JSON answer, the best first."""
    try:
        sources = answer_sources(query.pages[0])
    except PageError as error:
        raise PageError(f"{query.pages[0].url}: {error}") from None
    lists = ranked_lists(sources)
    if not any("title" in found.standard or len(found.records) > 1 for found in lists):
        _check_for_error(query.pages[0], sources)
        # An envelope around an empty list is no record.
        lists = [found for found in lists if not (found.is_item and is_empty_envelope(found))]
    if not query.example:
        return [JsonCandidate(found) for found in _distinct(lists)]
    documents = [source.documents for source in sources]
    example = JsonExample(query.example, query.pages[0])
    for name in example.missing_in(documents)[:1]:
        texts = (text[:200] for text in find_all(documents, str))
        raise not_found(name, example.values[name].value, texts, query.pages[0].url)
    if candidates := holding(example, lists):
        return candidates
    raise InputError(f"{query.pages[0].url}: the example's values are not in one record of it")


def _check_for_error(page: Page, sources: Sequence[JsonSource]) -> None:
    for source in sources:
        if message := api_error(source.documents[0]):
            raise PageError(f"{page.url}: the API answered with an error: {message}")


def embedded_candidates(query: JsonQuery, visible: VisibleRecords | None) -> list[JsonCandidate]:
    """Return the records in a page's scripts and attributes that may be its content."""
    page = query.pages[0]
    sources = embedded_sources(page, visible.signs if visible and is_convincing(visible) else ())
    lists = [found for found in ranked_lists(sources) if not found.is_item]
    if visible or not query.example:
        lists = possible_content(lists, page, visible)
    items = [] if visible else own_items(sources, page)[:1]
    is_first = items and (not lists or outweighs(items[0], lists[0]))
    lists = [*items, *lists] if is_first else [*lists, *items]
    if query.example:
        return holding(JsonExample(query.example, page), lists)
    return [JsonCandidate(found) for found in _distinct(lists)]


def holding(example: JsonExample, lists: Sequence[JsonList]) -> list[JsonCandidate]:
    """Return the lists that have the example as one of their records."""
    candidates = [JsonCandidate(*found) for found in map(example.locate, lists) if found]
    # A value in a record's own list, such as a variant's name, more likely means that list.
    candidates.sort(key=lambda candidate: all(column.many for column in candidate.named.values()))
    return candidates[:MAX_LISTS]


def _distinct(lists: Sequence[JsonList]) -> list[JsonList]:
    """Leave out further ways to read the same records, and objects that are parts of them."""
    kept: list[JsonList] = []
    for found in lists:
        is_repeat = any(found.records == other.records for other in kept)
        is_slight = kept and found.is_item and "title" not in found.standard
        is_member = kept and found.is_part and isinstance(found.path[-1], str)
        if not (is_repeat or is_slight or is_member):
            kept.append(found)
    return kept[:MAX_LISTS]


def propose_json(
    query: JsonQuery, candidate: JsonCandidate, visible: VisibleRecords | None = None
) -> JsonProposal:
    """Write the step for a candidate. Its paging is the best that needs no trying."""
    page, found = query.pages[0], candidate.found
    if visible and (known := visible.shown_columns(found)):
        found.learn_columns(known)
    plan = plan_for(found, query.pages, query.wanted, candidate.named)
    finder = PagingFinder(page, found, query.body)
    choices = finder.choices()
    if found.source.is_embedded and not found.is_item and next_page(page):
        choices.insert(0, PagingChoice(pager_selector(page) or "auto"))
    paging = next((choice for choice in choices if not choice.is_guess), None)
    says_more = not found.is_item and finder.signs.says_more
    differing = differences(plan, visible) if visible else []
    proposal = JsonProposal(query, candidate, plan, choices, paging, says_more, differing)
    return replace(proposal, has_page_number=finder.signs.page is not None, is_full=finder.is_full)


def fuller_than_visible(
    query: JsonQuery, candidates: Sequence[JsonCandidate], visible: VisibleRecords | None
) -> JsonProposal | None:
    """Return the proposal to take in place of the visible list, if there is one."""
    hopeful = (c for c in candidates if visible is None or may_be_fuller(c.found, visible))
    for candidate in islice(hopeful, CANDIDATES_WEIGHED):
        proposal = propose_json(query, candidate, visible)
        plan = proposal.plan
        if len(plan.report.missing) == len(plan.step["data"]):
            continue
        if visible is None or is_fuller(plan, visible, bool(query.wanted)):
            return proposal
    return None
