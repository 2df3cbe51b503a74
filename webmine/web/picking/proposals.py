"""Steps that the picker proposes: for a mined list, for clicked records, or for whole pages."""

from collections.abc import Sequence
from typing import Any

from webmine.extractors.field_report import FieldReport
from webmine.learning.json_records.sources import is_json_answer
from webmine.learning.lists import DataList
from webmine.learning.lists.regions import runs_from
from webmine.learning.lists.steps import ListStep, write_step
from webmine.learning.single_items import kind_of_item
from webmine.learning.suggest import (
    NoListError,
    Suggestion,
    config_name,
    propose,
    suggest_for_pages,
)
from webmine.rules import Rules
from webmine.scheduling.reports import ApiModel
from webmine.web.picking import formats
from webmine.web.picking.api_requests import ApiRequests
from webmine.web.picking.page_cache import CachedPage
from webmine.web.picking.selecting import RecordSelection
from webmine.web.picking.single_pages import are_lists, page_step

SAMPLE_LENGTH = 60


class ListSummary(ApiModel):
    """One of the lists that were found on a page."""

    number: int
    records: int
    sample: str


class ProposalResponse(ApiModel):
    """A proposed step, and what goes with it in the config."""

    step: dict[str, Any] | None
    """Null if there is nothing to propose."""
    name: str
    """A name for the config."""
    key: list[str] = []
    lists: list[ListSummary] = []
    """The page's lists, the main one first."""
    needs_scripts: bool = False
    """The page looks drawn by its scripts."""
    larger_site: str | None = None
    """Why the page looks like a small part of its site, if it does."""
    confidence: dict[str, float] = {}
    """By field, the probability that it holds what its name says."""
    left_out: dict[str, str] = {}
    """By name, a sample of each column that the step does not read."""
    missing: list[str] = []
    """The columns that were asked for, and that the pages lack."""
    warnings: list[str] = []
    """Why a value that is read from JSON may be wrong, or its list cut short."""


def propose_step(
    pages: Sequence[CachedPage],
    number: int | None,
    api: ApiRequests | None = None,
    shape: str | None = None,
    fields: Sequence[str] | None = None,
) -> ProposalResponse:
    """With `api`, the one page is an API's answer, whose paging is tried."""
    first = pages[0]
    name = config_name(first.page.url)
    if step := formats.feed_step(first.page):
        return ProposalResponse(step=step, name=name)
    lists, warnings = _list_summaries(first), []
    is_page = _is_one_record(pages, shape) and not number
    if is_page and not pages[1:]:
        step, report = page_step(first.page, fields)
        return ProposalResponse(
            step=step, name=name, lists=lists, confidence=report.confidence, missing=report.missing
        )
    try:
        if is_page:
            rules = suggest_for_pages([opened.page for opened in pages], wanted=fields)
        else:
            body, more = api.body if api else None, [opened.page for opened in pages[1:]]
            suggestion = propose(
                first.page, number=number, more_pages=more, fields=fields, body=body
            )
            suggestion = suggestion.with_paging_tried(api.fetch) if api else suggestion
            rules, warnings = suggestion.rules, suggestion.warnings
            lists += _json_summaries(suggestion)
    except NoListError as error:
        return ProposalResponse(
            step=None, name=name, lists=lists, needs_scripts="--render" in str(error)
        )
    step = {key: value for key, value in rules.document["scraping"][0].items() if key != "url"}
    report = rules.report or FieldReport()
    return ProposalResponse(
        step=step,
        name=name,
        key=rules.config.key,
        lists=lists,
        confidence=report.confidence,
        left_out=report.left_out,
        warnings=warnings,
        missing=report.missing,
    )


def _is_one_record(pages: Sequence[CachedPage], shape: str | None) -> bool:
    if shape != "auto":
        return shape == "page" if shape else len(pages) > 1
    if len(pages) > 1:
        return not are_lists(pages)
    return kind_of_item(pages[0].page, None, has_list=bool(pages[0].lists)) is not None


def for_selection(opened: CachedPage, selection: RecordSelection) -> ProposalResponse:
    plan = ListStep({}, None)
    if boxes := opened.boxes_of(selection.nodes):
        records = runs_from(boxes) if selection.spans_siblings else boxes
        plan = write_step(DataList([(opened.page, records)]))
    data = plan.step.get("data") or [{"field": "text"}]
    step = plan.step | {"selector": selection.css, "data": data}
    name, key = config_name(opened.page.url), _key(opened, step, plan.link)
    return ProposalResponse(
        step=step,
        name=name,
        key=key,
        lists=_list_summaries(opened),
        confidence=plan.report.confidence,
        left_out=plan.report.left_out,
    )


def _key(opened: CachedPage, step: dict[str, Any], link: str | None) -> list[str]:
    """Use the link to a record's detail page as the key, if every record has a different one."""
    if link is None:
        return []
    links = [record[link] for record in Rules({"scraping": [step]}).extract(opened.page, False)]
    return [link] if all(links) and len(set(map(str, links))) == len(links) else []


def _list_summaries(opened: CachedPage) -> list[ListSummary]:
    summaries = []
    for number, found in enumerate([] if is_json_answer(opened.page) else opened.lists, 1):
        sample = found.records[0].text[:SAMPLE_LENGTH]
        summaries.append(ListSummary(number=number, records=len(found.records), sample=sample))
    return summaries


def _json_summaries(suggestion: Suggestion) -> list[ListSummary]:
    return [
        ListSummary(number=number, records=len(found.records), sample=found.preview[:SAMPLE_LENGTH])
        for number, found in enumerate(suggestion.json_lists, len(suggestion.lists) + 1)
    ]
