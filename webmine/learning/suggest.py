"""From one list page to a config: find the list, write its fields, its key and its paging."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote, urlsplit

from webmine.config.model import CONFIG_VERSION
from webmine.errors import InputError, PageError
from webmine.extractors.field_report import FieldReport
from webmine.learning.examples import Example, clean_example
from webmine.learning.garbage_collection import collection_paused
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.paging_trials import Fetch, with_paging_tried
from webmine.learning.json_records.proposal import (
    JsonProposal,
    JsonQuery,
    answer_candidates,
    embedded_candidates,
    fuller_than_visible,
    propose_json,
)
from webmine.learning.json_records.sources import is_json_answer
from webmine.learning.json_records.templates import template_proposal
from webmine.learning.json_records.visible_records import VisibleRecords
from webmine.learning.kinds import wanted_fields
from webmine.learning.lists import DataList, ListColumn, find_lists, merge_lists, pages_as_list
from webmine.learning.lists.asked_fields import standard_field
from webmine.learning.lists.by_example import LocatedExample
from webmine.learning.lists.steps import ListStep, best_segmentation, write_step
from webmine.learning.page_index import PageIndex
from webmine.page.page import Page
from webmine.page.script_shells import may_need_scripts
from webmine.page.urls import is_web_url, without_www
from webmine.page_sources import PageSource, page_from, pages_from
from webmine.paging import next_page, pager_selector
from webmine.rules import Rules

logger = logging.getLogger(__name__)

MAX_NAME_LENGTH = 40

_ESCAPED_BRACKETS = {ord(bracket): f"%{ord(bracket):02X}" for bracket in "[]{}"}
_KEY_NAME = re.compile(r"(?:^|_)(?:id|sku|isbn|code|ref|reference|title|name)$|_(?:no|number)$")


class NoListError(PageError):
    """The page has no list, or none that holds the example."""


@dataclass
class Suggestion:
    """A suggested config, with what a person needs to judge it or to choose another list."""

    rules: Rules
    # The page's lists, best first, and the number (from 1) of the one that the config reads.
    lists: list[DataList]
    number: int
    # The field that links to each record's own page.
    link: str | None
    # The pages that have the list.
    pages: list[Page]
    # The further pages that were given, and that lack it.
    other_pages: list[Page]
    # Whether the records link to pages of their own, even if no field reads that.
    has_links: bool
    # The lists in the page's JSON. Their numbers follow those of `lists`.
    json_lists: list[JsonList] = field(default_factory=list)
    # Set if the config reads one of those.
    json: JsonProposal | None = None

    @property
    def all_lists(self) -> list[DataList | JsonList]:
        return [*self.lists, *self.json_lists]

    @property
    def warnings(self) -> list[str]:
        return self.json.warnings if self.json else []

    def with_paging_tried(self, fetch: Fetch) -> "Suggestion":
        """For JSON records, return the suggestion with the paging that brings further ones."""
        tried = self.json and with_paging_tried(self.json, fetch)
        return self.with_json(tried) if tried and tried is not self.json else self

    def with_json(self, proposal: JsonProposal) -> "Suggestion":
        """Return the suggestion that reads the same JSON records by a better step."""
        better = _json_suggestion(proposal, self.rules.name)
        return replace(better, lists=self.lists, json_lists=self.json_lists, number=self.number)

    def warn_of_other_pages(self) -> None:
        for page in self.other_pages:
            logger.warning("%s: it does not have this list, and was left out", page.url)


def suggest(
    page: PageSource,
    example: Mapping[str, Any] | None = None,
    *,
    number: int | None = None,
    more_pages: Sequence[PageSource] = (),
    name: str | None = None,
    fields: Sequence[str] | None = None,
    kind: str | None = None,
    body: Any = None,
) -> Rules:
    """Find the main list on `page`, and return an editable config for it as `Rules`.

    `page` is a `Page`, a URL, which is fetched, or the path of a saved page.

    The page may be an API's answer. Give the `body` that it was asked for with, if any, and the
    config sends and pages that. JSON inside a page is taken if it is fuller than the visible list.

    `example` holds some values of one record by field name; it picks the list and names those
    fields. `number`, counted from 1, takes another list than the best. `more_pages` are other
    pages of the same list, which show fields and variants that this one lacks. `name` names the
    config, which is otherwise named after the URL.

    `fields` asks for exactly these columns, by standard names or in your own words, and `kind` for
    the standard columns of a kind, such as "product". One that the page lacks is null, and a
    warning is logged. The result's `report` has the confidence of each field.

    Raises `NoListError`, a `PageError`, if there is no such list, and `InputError` if an example
    value is not on the page or `number` is out of range.

    >>> import webmine
    >>> html = b'''<ul><li><a href="/dune">Dune</a> <b class="price">$9.99</b>
    ...   <li><a href="/emma">Emma</a> <b class="price">$4.50</b>
    ...   <li><a href="/kim">Kim</a> <b class="price">$6.25</b></ul>'''
    >>> page = webmine.Page("https://shop.example/books", html)
    >>> rules = webmine.suggest(page, example={"cost": "$4.50"})
    >>> [record["cost"] for record in rules.extract(page)]
    [9.99, 4.5, 6.25]
    >>> webmine.suggest(page, fields=["name", "price"]).extract(page)[0]
    {'name': 'Dune', 'price': 9.99, '_url': 'https://shop.example/books'}
    """
    page, more_pages = page_from(page), pages_from(more_pages)
    suggestion = propose(
        page,
        example,
        number=number,
        more_pages=more_pages,
        name=name,
        fields=fields,
        kind=kind,
        body=body,
    )
    suggestion.warn_of_other_pages()
    for warning in suggestion.warnings:
        logger.warning("%s: %s", page.url, warning)
    if suggestion.rules.report:
        suggestion.rules.report.warn_of_missing(page.url)
    return suggestion.rules


@collection_paused()
def propose(
    page: Page,
    example: Mapping[str, Any] | None = None,
    *,
    number: int | None = None,
    more_pages: Sequence[Page] = (),
    following: Page | None = None,
    name: str | None = None,
    fields: Sequence[str] | None = None,
    kind: str | None = None,
    needs_link: bool = False,
    body: Any = None,
) -> Suggestion:
    """Like `suggest`, but also return the other lists. With a `number`, a menu is accepted.

    `following` is the page that this one's "next" link leads to. If it lacks the list, the config
    does not page. With `needs_link`, the field `url` is added to those that were asked for.
    """
    wanted = wanted_fields(fields, kind)
    if wanted and needs_link and "url" not in map(standard_field, wanted):
        wanted.append("url")
    values = clean_example(example) if example else None
    query = JsonQuery([page, *more_pages], values, wanted, body)
    if is_json_answer(page):
        return _for_answer(query, number, name)
    if body is not None:
        raise InputError(f"{page.url}: a body is for an API, and this answer is not JSON")
    return _for_page(query, number, following, name)


def _for_answer(query: JsonQuery, number: int | None, name: str | None) -> Suggestion:
    page, candidates = query.pages[0], answer_candidates(query)
    if not candidates:
        raise NoListError(f"{page.url}: its JSON holds no records.")
    number = _checked_number(page, number, len(candidates))
    suggestion = _json_suggestion(propose_json(query, candidates[number - 1]), name)
    return replace(suggestion, json_lists=[entry.found for entry in candidates], number=number)


def _for_page(
    query: JsonQuery, number: int | None, following: Page | None, name: str | None
) -> Suggestion:
    """Take the visible list or the embedded one, whichever is asked for or else is fuller."""
    page, lists = query.pages[0], list[DataList]()
    try:
        visible, failure = _for_markup(query, lists, number, following, name), None
    except (NoListError, InputError) as error:
        visible, failure = None, error
    if visible and number is not None and 1 <= number <= len(lists):
        return visible
    shown = VisibleRecords(page, visible.rules) if visible else None
    candidates = embedded_candidates(query, shown)
    proposal = fuller_than_visible(query, candidates, shown) if number is None else None
    if number is not None and (lists or candidates):
        place = _checked_number(page, number, len(lists) + len(candidates)) - len(lists)
        proposal = propose_json(query, candidates[place - 1], shown) if place > 0 else None
    if proposal and following and proposal.paging:
        continued = proposal.continued(proposal.paging, following)
        # Some pages embed their first records only, while their markup goes on.
        goes_on = visible is not None and following in visible.pages and not (continued or number)
        is_cut = goes_on and shown and len(proposal.plan.records[page]) < 2 * len(shown.records)
        proposal = None if is_cut else continued or replace(proposal, paging=None)
    json_lists = [candidate.found for candidate in candidates]
    if proposal:
        number = len(lists) + candidates.index(proposal.candidate) + 1
        suggestion = _json_suggestion(proposal, name)
        return replace(suggestion, lists=lists, json_lists=json_lists, number=number)
    if visible is None:
        raise failure or NoListError(page.url)
    return replace(visible, json_lists=json_lists)


def _json_suggestion(proposal: JsonProposal, name: str | None) -> Suggestion:
    plan, query = proposal.plan, proposal.query
    if len(plan.report.missing) == len(plan.step["data"]):
        if query.wanted:
            raise _no_fields(query.pages[0], query.wanted, plan.report)
        raise NoListError(f"{query.pages[0].url}: its JSON holds no records.")
    starts = [page for page in query.pages if page in plan.records]
    rules = _rules(proposal.step, proposal.unreached(starts), name, plan.key)
    rules.report = plan.report
    has_links = plan.link is not None or "url" in plan.report.left_out
    pages, others = list(plan.records), plan.other_pages
    return Suggestion(rules, [], 1, plan.link, pages, others, has_links, json=proposal)


def _checked_number(page: Page, number: int | None, count: int) -> int:
    if number is not None and not 1 <= number <= count:
        raise InputError(f"{page.url}: there is no list {number}; choose from 1 to {count}")
    return number or 1


def _for_markup(
    query: JsonQuery,
    lists: list[DataList],
    number: int | None,
    following: Page | None,
    name: str | None,
) -> Suggestion:
    """Suggest a config for a visible list. It fills `lists` with the page's, even if it fails."""
    (page, *more_pages), values, wanted = query.pages, query.example, query.wanted
    page_index = PageIndex(page.root)
    located = LocatedExample(page, page_index, values) if values else None
    lists += located.lists() if located else find_lists(page, page_index)
    # A higher number means a list in the page's JSON.
    number = number if number and 1 <= number <= len(lists) else None
    if not lists or not (located or number or lists[0].is_content):
        raise _no_list(page, example_given=bool(located), has_menus=bool(lists))
    number = number or 1
    keep = located.record_in if located else None
    found = lists[number - 1] = best_segmentation(lists[number - 1], keep)
    found, other_pages = merge_lists(found, page_index, more_pages)
    starts = [page for page, _ in found.parts]
    pager = (pager_selector(page) or "auto") if next_page(page) else None
    if following:
        found, lacking = merge_lists(found, page_index, [following])
        pager = None if lacking else pager
    if len(found.parts) > 1:
        found = found.pruned(located.record_in(found) if located else None)
    if located and values:
        plan = _step_for_example(found, located, values, wanted)
    else:
        plan = write_step(found, wanted=wanted)
    if wanted and not plan.step["data"]:
        raise _no_fields(page, wanted, plan.report)
    if not plan.step["data"]:
        raise _no_list(page, example_given=False, has_menus=False)
    pages = [page for page, _ in found.parts]
    step = plan.step | {"paginate": pager} if pager else plan.step
    rules = _rules(step, starts, name, _key(plan, pages))
    rules.report = plan.report
    return Suggestion(rules, lists, number, plan.link, pages, other_pages, plan.has_links)


def suggest_for_pages(
    pages: Sequence[Page], name: str | None = None, wanted: Sequence[str] | None = None
) -> Rules:
    """Return a config that reads one record from each page of one template."""
    if len(pages) < 2:
        raise InputError("one record a page needs at least two pages to compare")
    plan = write_step(pages_as_list(pages), wanted=wanted) if not is_json_answer(pages[0]) else None
    rules = _rules(plan.step, pages, name, None) if plan and plan.step["data"] else None
    if proposal := template_proposal(JsonQuery(pages, wanted=wanted), "page", rules):
        return _json_suggestion(proposal, name).rules
    if plan and wanted and not rules:
        raise _no_fields(pages[0], wanted, plan.report)
    if plan is None or rules is None:
        raise NoListError("the pages show the same text, so there is nothing to extract")
    rules.report = plan.report
    return rules


def _step_for_example(
    found: DataList, located: LocatedExample, example: Example, wanted: Sequence[str] | None
) -> ListStep:
    outside = located.outside(found)
    inside = {field: value for field, value in example.items() if field not in outside}

    def columns_of(
        data: DataList, page_index: PageIndex | None
    ) -> tuple[DataList, list[ListColumn]]:
        try:
            current = (
                located if page_index is None else LocatedExample(data.page, page_index, inside)
            )
            return current.columns(data)
        except InputError:
            return data, []

    plan = write_step(found, columns_of, wanted)
    written = {keys["field"] for keys in plan.step["data"]}
    for name in (name for name, value in example.items() if value and name not in written):
        cause = "is not in one record with the rest" if name in outside else "cannot be selected"
        logger.warning('the example\'s "%s" %s, and was left out', name, cause)
    return plan


def _rules(
    step: dict[str, Any], starts: Sequence[Page], name: str | None, key: str | None
) -> Rules:
    # A page that paging will reach need not be a start URL.
    reached = {next_page(page) for page in starts} if "paginate" in step and starts[1:] else set()
    step = start_urls([starts[0], *(p for p in starts[1:] if p.link_base not in reached)]) | step
    document = {"version": CONFIG_VERSION, "name": name or config_name(starts[0].link_base)}
    return Rules(document | ({"key": [key]} if key else {}) | {"scraping": [step]})


def start_urls(pages: Sequence[Page]) -> dict[str, Any]:
    """Return the `url` key of a step that starts at these pages; nothing for saved files."""
    urls = dict.fromkeys(page.link_base for page in pages if is_web_url(page.link_base))
    # A config would read brackets in a URL as ranges and parameters.
    escaped = [url.translate(_ESCAPED_BRACKETS) for url in urls]
    return {"url": escaped if escaped[1:] else escaped[0]} if escaped else {}


def _key(plan: ListStep, pages: Sequence[Page]) -> str | None:
    """Return a link, id or name field that every record has and no two share, if there is one."""
    fields = {
        keys["field"]: keys
        for keys in plan.step["data"]
        if not (keys.get("many") or "value" in keys)
    }
    for name in filter(None, [plan.link, *filter(_KEY_NAME.search, fields)]):
        rules = Rules({"scraping": [plan.step | {"data": [fields[name]]}]})
        columns = ([record[name] for record in rules.extract(page, False)] for page in pages)
        if all(None not in values and len(set(values)) == len(values) for values in columns):
            return name
    return None


def config_name(url: str) -> str:
    """Name a config after its page: the last word of the path, else the site."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "records"
    steps = [step.rpartition(".")[0] or step for step in unquote(parts.path).split("/")]
    host = without_www(parts.hostname or "").partition(".")[0]
    for word in [*reversed(steps), host]:
        word = re.sub(r"[\W_]+", "-", word.lower()).strip("-")[:MAX_NAME_LENGTH]
        if re.search(r"[^\W\d]{2}", word) and not re.fullmatch(r"(index|default|page)[-\d]*", word):
            return word
    return "records"


def _no_fields(page: Page, wanted: Sequence[str], report: FieldReport) -> NoListError:
    message = f"{page.url}: its records have none of the fields {', '.join(wanted)}."
    offered = f" They have: {', '.join(report.left_out)}." if report.left_out else ""
    return NoListError(message + offered)


def _no_list(page: Page, example_given: bool, has_menus: bool) -> NoListError:
    if example_given:
        cause = "the example is on it, but in no list. For one record a page, use `webmine learn`."
        return NoListError(f"{page.url}: {cause}")
    message = f"{page.url}: no list of records was found on it."
    if may_need_scripts(page):
        message += " It looks rendered by script: try --render, or save it from a browser."
    else:
        message += " For one record a page, use `webmine learn`."
    if has_menus:
        message += " It has menus, and --list 1 takes the first."
    return NoListError(message)
