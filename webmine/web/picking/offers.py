"""The fields that a clicked element can give: its text, and nearby links and images."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

from webmine.apis.controls import control_selector
from webmine.config.fields import Field
from webmine.extractors.css import FieldReader, read_attribute
from webmine.extractors.step_rules import StepRules
from webmine.learning.naming import Namer, unique_names
from webmine.learning.selectors import record_selector
from webmine.learning.selectors.writing import FieldWriter, WantedField, WantedValue
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import Node, ancestors
from webmine.page.urls import is_web_url
from webmine.paging import next_page, pager_selector
from webmine.rules import Rules
from webmine.scheduling.reports import ApiModel
from webmine.values.conventions import Conventions
from webmine.values.guessing import guess_type
from webmine.web.picking.element_map import ElementMap, PlacedRecord
from webmine.web.picking.page_cache import CachedPage
from webmine.web.picking.suggested_fields import suggested_field

MAX_OFFERS = 7
SAMPLE_LENGTH = 200
_NODES_FOR_NAMING = 20
_OTHER_ATTRIBUTES = ("datetime", "title", "value", "content", "aria-label")

Kind = Literal["text", "list", "link", "image", "attribute"]


class FieldOffer(ApiModel):
    """A field that the user could add to the step."""

    kind: Kind
    label: str
    field: dict[str, Any]
    """Ready for the step's `data`, with a name that no other field has."""
    sample: str
    filled: int
    """The records in which it finds a value."""
    elements: list[int]
    taken_as: str | None
    """The step's field that gives these values already."""


class OffersResponse(ApiModel):
    """What can be done with a clicked element."""

    offers: list[FieldOffer]
    """Empty for an element that lies in no record."""
    records: int
    link: str | None
    """The address that the element links to."""
    paginate: str | None
    """The step's `paginate`, should that link be the next page."""
    parent: int | None
    load_more: str | None
    """CSS for the element, if it is a control outside the records that may load more of them."""


class _Source(NamedTuple):
    kind: Kind
    label: str
    node: Node
    attr: str | None = None


def offers_at(
    rules: Rules,
    step: StepRules,
    pages: Sequence[CachedPage],
    picked: Sequence[Node],
    excluded: Sequence[Node] = (),
) -> OffersResponse:
    opened, elements = pages[0], ElementMap(step.step, pages)
    maker = _OfferMaker(rules, step, pages, elements, picked[1:], excluded)
    made = filter(None, map(maker.offer, _sources(elements.as_read(picked[0]), elements)))
    link = _nearby(picked[0], "a", "href")
    url = None if link is None else read_attribute(opened.page, link, "href")
    url = url if url and is_web_url(url) else None
    in_record = not step.step.selector or elements.locate(elements.as_read(picked[0])) is not None
    return OffersResponse(
        offers=list(islice(made, MAX_OFFERS)),
        records=len(elements.records),
        link=url,
        paginate=_paginate(opened.page, link, url) if url and link is not None else None,
        parent=next(iter(opened.numbers_of(islice(ancestors(picked[0]), 1))), None),
        load_more=None if in_record else control_selector(opened.page, picked[0]),
    )


def _sources(node: Node, elements: ElementMap) -> Iterator[_Source]:
    located = elements.locate(node)
    if located is None:
        return
    path = located[1]
    if text := visible_text(node):
        yield _Source("text", "Text", node)
        yield _Source("list", "All like it, as a list", node)
    image = _nearby(node, "img", "src") or _nearby(node, "img", "data-src")
    if image is not None:
        yield _Source("image", "Image address", image, "src")
        yield _Source("attribute", "Image description", image, "alt")
    link = _nearby(node, "a", "href")
    if link is not None:
        yield _Source("link", "Link address", link, "href")
    for holder in reversed(path[-2:]):
        for name in _OTHER_ATTRIBUTES:
            if holder.attributes.get(name) not in (None, "", text):
                yield _Source("attribute", f"Its {name}", holder, name)
    wider = next((above for above in reversed(path[:-1]) if visible_text(above) != text), None)
    if wider is not None and wider.tag not in ("html", "body"):
        yield _Source("text", "Text around it", wider)


def _nearby(node: Node, tag: str, attribute: str) -> Node | None:
    """The element itself, or one that encloses it, or else the first that it encloses."""
    enclosing = (e for e in (node, *ancestors(node)) if e.tag == tag and attribute in e.attributes)
    return next(chain(enclosing, node.css(f"{tag}[{attribute}]")), None)


def _paginate(page: Page, link: Node, url: str) -> str | None:
    if next_page(page) == url:
        return pager_selector(page) or "auto"
    if visible_text(link).strip("[]() ").isdigit():
        return record_selector(page.root, [link])  # A page number needs the others too.
    return record_selector(page.root, [link], exact=True)


class _OfferMaker:
    def __init__(
        self,
        rules: Rules,
        step: StepRules,
        pages: Sequence[CachedPage],
        elements: ElementMap,
        more: Sequence[Node],
        excluded: Sequence[Node],
    ) -> None:
        self._step, self._pages, self._opened = step.step, pages, pages[0]
        self._elements, self._more = elements, more
        self._excluded = [elements.as_read(node) for node in excluded]
        self._heads = [record.node for record in elements.records]
        self._writer = FieldWriter(self._heads, [record.page for record in elements.records])
        self._names = [column.name for column in rules.columns]
        self._conventions = Conventions(rules.config.locale, language=pages[0].page.language)
        fields = step.step.data if elements.is_pickable else []
        self._existing = {field.field: self._values(field) for field in fields}

    def offer(self, source: _Source) -> FieldOffer | None:
        located = self._elements.locate(source.node)
        if located is None:
            return None
        targets = self._targets(source, *located)
        cells = [[] if node is None else [node] for node in targets]
        many = source.kind == "list"
        if many:
            is_itself = source.node.mem_id == located[0].node.mem_id
            if is_itself or len(_same_kind(source.node)) < 2 or source.node.tag in ("td", "th"):
                return None
            cells = [_same_kind(cell[0]) if cell else [] for cell in cells]
        wanted = [list(map(WantedValue, cell)) for cell in cells]
        written = self._writer.write(WantedField(wanted, source.attr, many))
        if written is None or self._reads_excluded(written.keys):
            return None
        keys, nodes = written.keys, list(chain(*cells))
        values = self._values(Field.model_validate({"field": "offer", **keys}))
        sample = values[self._index_of(located[0])]
        if not sample:
            return None
        return FieldOffer(
            kind=source.kind,
            label=source.label,
            field=self._named(source, keys, nodes, values),
            sample=(", ".join(sample) if isinstance(sample, list) else sample)[:SAMPLE_LENGTH],
            filled=sum(map(bool, values)),
            elements=self._opened.numbers_of(map(self._elements.as_shown, nodes)),
            taken_as=next(
                (name for name, known in self._existing.items() if known == values), None
            ),
        )

    def _targets(
        self, source: _Source, record: PlacedRecord, path: list[Node]
    ) -> list[Node | None]:
        targets = self._elements.counterparts(record, path)
        for node in map(self._elements.as_read, self._more):
            if source.attr:
                node = _nearby(node, source.node.tag or "*", source.attr) or node
            if located := self._elements.locate(node):
                others = self._elements.counterparts(*located)
                targets = [t if t is not None else o for t, o in zip(targets, others, strict=True)]
                targets[self._index_of(located[0])] = node
        for node in self._excluded:
            if located := self._elements.locate(node):
                targets[self._index_of(located[0])] = None
        return targets

    def _reads_excluded(self, keys: dict[str, Any]) -> bool:
        reader = FieldReader(Field.model_validate({"field": "offer", **keys}), ())
        for node in self._excluded:
            if located := self._elements.locate(node):
                read = reader.elements(located[0].page, located[0].node)
                if any(element.mem_id == node.mem_id for element in read):
                    return True
        return False

    def _index_of(self, record: PlacedRecord) -> int:
        return next(n for n, other in enumerate(self._elements.records) if other is record)

    def _values(self, field: Field) -> list[Any]:
        reader = FieldReader(field, ())
        return [reader.read(record.page, record.node) for record in self._elements.records]

    def _named(
        self, source: _Source, keys: dict[str, Any], nodes: list[Node], values: list[Any]
    ) -> dict[str, Any]:
        if suggested := suggested_field(self._step, self._pages, values, self._values):
            name = unique_names([*self._names, suggested.pop("field")])[-1]
            return {"field": name, **keys, **suggested}
        texts = list(filter(None, chain(*values) if source.kind == "list" else values))
        name = Namer().name(nodes[:_NODES_FOR_NAMING], attr=source.attr, within=self._heads).text
        if source.kind == "link" and "url" not in self._names:
            name = "url"
        name = unique_names([*self._names, name])[-1]
        is_address = source.kind in ("link", "image")
        kind = "text" if is_address else guess_type(texts, name, self._conventions)
        return {"field": name, **keys, **({} if kind in ("text", "url") else {"type": kind})}


def _same_kind(node: Node) -> list[Node]:
    """Return the siblings with the element's tag and first class, or else its cousins in a list."""

    def kind(element: Node) -> tuple[str | None, str]:
        return element.tag, re.sub(r"\s.*", "", (element.attributes.get("class") or "").strip())

    parent = node.parent
    if parent is None:
        return [node]
    found = [sibling for sibling in parent.iter() if kind(sibling) == kind(node)]
    if len(found) == 1 and parent.tag == "li" and parent.parent is not None:
        items = (item for item in parent.parent.iter() if item.tag == "li")
        found = [child for item in items for child in item.iter() if kind(child) == kind(node)]
    return found
