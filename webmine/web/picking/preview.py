"""The records that a step gives on the open pages, read by the code that crawls."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from webmine.errors import InputError, UnreadableValueError
from webmine.extractors.css import field_readers
from webmine.extractors.step_rules import Extraction, StepRules
from webmine.rules import Rules
from webmine.scheduling.reports import ApiModel
from webmine.traversal.link_templates import built_links
from webmine.traversal.step_pages import parent_of
from webmine.values.columns import Record
from webmine.web.picking.drafts import PLACEHOLDER
from webmine.web.picking.element_map import ElementMap
from webmine.web.picking.page_cache import CachedPage
from webmine.web.picking.shortfalls import Shortfall, shortfall_of

ROWS_SHOWN = 200
LINKS_SHOWN = 20


class PreviewColumn(ApiModel):
    """A column of the preview, with the number of records that have a value in it."""

    name: str
    type: str
    filled: int
    inherited: bool
    """It comes from a step above."""
    problem: str | None
    """Why a value could not be given its type."""


class Highlights(ApiModel):
    """Elements of the step's first page, by their numbers."""

    records: list[list[int]]
    fields: dict[str, list[int]]
    pager: list[int]


class PreviewResponse(ApiModel):
    """The records that a step reads from the open pages."""

    columns: list[PreviewColumn]
    records: list[dict[str, Any]]
    """The first 200."""
    total: int
    links: dict[str, list[str]]
    """For each `next` step, some of the pages that it would read."""
    more_pages: list[str]
    pickable: bool
    """False when the step's extractor finds its values without selectors."""
    marks: Highlights
    left_out: int
    """The records that the config's `where` drops. They are not among the others."""
    shortfall: Shortfall | None


def preview(
    rules: Rules, step: StepRules, pages: Mapping[str, Sequence[CachedPage]]
) -> PreviewResponse:
    if step.id not in pages:
        raise InputError(f"no page is open for step {step.id}")
    parents = _parents(rules, step, pages)
    extractions = [
        (opened, step.read(opened.page, above=parents.get(opened.asked)))
        for opened in pages[step.id]
    ]
    every = [
        (record, _joined(parents.get(opened.asked, {}), record))
        for opened, extraction in extractions
        for record in extraction.records
    ]
    try:
        kept = [(record, row) for record, row in every if rules.may_keep(row, step)]
    except UnreadableValueError as error:
        raise InputError(f"where: {error}") from None
    step_records, rows = [record for record, _ in kept], [row for _, row in kept]
    problems = {name: cause for _, e in extractions for name, cause in reversed(e.unreadable)}
    types = {column.name: column.type for column in rules.columns}
    step_fields = dict.fromkeys(chain((field.field for field in step.fields), *step_records))
    columns = [
        PreviewColumn(
            name=name,
            type=types.get(name, "text"),
            filled=_count_filled(name, step_records if name in step_fields else rows),
            inherited=name not in step_fields,
            problem=problems.get(name),
        )
        for name in step_fields | dict.fromkeys(chain(*rows))
        if name != PLACEHOLDER
    ]
    first, links = extractions[0][1], {child.id: dict[str, None]() for child in step.next}
    shown = pages[step.id][0]
    for child_id, url, _ in _next_links(rules, shown, first, parents.get(shown.asked, {})):
        links[child_id][url] = None
    elements = ElementMap(step.step, [shown])
    return PreviewResponse(
        columns=columns,
        records=rows[:ROWS_SHOWN],
        total=len(rows),
        links={child_id: list(urls)[:LINKS_SHOWN] for child_id, urls in links.items()},
        more_pages=[more.url for more in first.more_pages[:LINKS_SHOWN]],
        pickable=elements.is_pickable,
        marks=_marks(step, shown, elements, {more.url for more in first.more_pages}),
        left_out=len(every) - len(kept),
        shortfall=shortfall_of(step, shown.page, [r.node for r in elements.shown_records]),
    )


def _count_filled(name: str, records: list[Record]) -> int:
    return sum(record.get(name) not in (None, []) for record in records)


def _parents(
    rules: Rules, step: StepRules, pages: Mapping[str, Sequence[CachedPage]]
) -> dict[str, Record]:
    """Return, for each link that leads to the step, the parent record that it inherits."""
    above = parent_of(rules, step)
    if above is None:
        return {}
    found: dict[str, Record] = {}
    inherited = _parents(rules, above, pages)
    for opened in pages.get(above.id, ()):
        extraction = above.read(opened.page)
        parent = inherited.get(opened.asked, {})
        for child, url, row in _next_links(rules, opened, extraction, parent):
            if child == step.id:
                found.setdefault(url, row)
    return found


def _next_links(
    rules: Rules, opened: CachedPage, extraction: Extraction, parent: Record
) -> Iterator[tuple[str, str, Record]]:
    """Yield each link's step, its URL, and the record so far."""
    for record, links in zip(extraction.records, extraction.links, strict=True):
        row = _joined(parent, record)
        for child, link in links:
            urls = [link]
            if rules.steps[child].step.url:
                values = {**rules.config.parameters, **row}
                urls = list(built_links(link, values, opened.page.url, extraction.codec))
            yield from ((child, url, row) for url in urls)


def _joined(parent: Record, record: Record) -> Record:
    kept = {name: v for name, v in record.items() if v is not None or name not in parent}
    return {name: value for name, value in (parent | kept).items() if name != PLACEHOLDER}


def _marks(
    step: StepRules, opened: CachedPage, elements: ElementMap, more_pages: set[str]
) -> Highlights:
    records = elements.shown_records
    fields = {
        field.field: opened.numbers_of(
            elements.as_shown(node)
            for record in records
            for node in reader.elements(opened.page, record.node)
        )
        for field, reader in zip(step.step.data, field_readers(step.step.data), strict=True)
        if field.field != PLACEHOLDER and elements.is_pickable
    }
    page = opened.page
    links = page.root.css("a[href]") if more_pages else []
    pager = (a for a in links if page.absolute(a.attributes["href"] or "") in more_pages)
    return Highlights(
        records=[opened.numbers_of(r.shown) for r in records] if step.step.selector else [],
        fields=fields,
        pager=opened.numbers_of(pager),
    )
