"""The default extractor: records by CSS, and their fields by CSS, XPath or label."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from webmine.config.fields import URL_ATTRIBUTES, Field
from webmine.config.steps import Step
from webmine.errors import ConfigError, SelectorError
from webmine.extractors.data_fields import DataFieldReader
from webmine.extractors.enclosing import OuterReader, with_empty_groups
from webmine.extractors.headings import ANY_HEADING, Headings
from webmine.extractors.protocol import OWN_LINK
from webmine.extractors.text_reading import reading_of
from webmine.page.css import Css, compile_css
from webmine.page.images import image_address_of
from webmine.page.labels import Label
from webmine.page.page import Page
from webmine.page.text import collapse, visible_text
from webmine.page.tree import Node
from webmine.page.visibility import (
    CONCEALED,
    HIDDEN,
    UNDISPLAYED,
    Concealment,
    least_concealed,
    markup_of,
)
from webmine.wording import plural

if TYPE_CHECKING:
    from webmine.page.xpath import XPath

T = TypeVar("T")
M = TypeVar("M", Node, Node | str)
JsonPath = tuple[str | int, ...]
# A match, after how far it is concealed.
_Match = tuple[int, Node | str]

_NAMES_CONCEALED = re.compile(r"hidden|display|(?<![\w.#=\"'-])(?:del|s|strike)(?![\w-])", re.I)
_NEGATION = re.compile(r"not\([^()]*\)")


class CssExtractor:
    """Reads one record from each element that the step's `selector` matches."""

    def __init__(self, step: Step) -> None:
        if not step.data and not step.next:
            raise ConfigError('a step needs "data", the list of its fields, or "next"')
        if step.options:
            raise ConfigError("the css extractor has no options", ["options"])
        self._selector = checked(compile_css, step.selector, "selector") if step.selector else None
        self._readers = field_readers(step.data)
        self._outer = [reader.outer for reader in self._readers if reader.outer]
        self._gives_link = bool(step.next)
        self._reads_hidden = step.hidden or asks_for_concealed(step.selector)

    def extract(self, page: Page) -> Iterator[dict[str, Any]]:
        nodes = self._selector.select(page.root) if self._selector else [page.root]
        if not self._reads_hidden:
            nodes = shown_records(page, nodes)
        for reader in self._readers:
            if reader.any_headings:
                reader.any_headings.index(page, nodes)
        matches: dict[Css, list[list[Node]]] = {}
        columns = {reader.name: reader.read_each(page, nodes, matches) for reader in self._readers}
        if self._gives_link:
            columns[OWN_LINK] = [read_attribute(page, node, "href") for node in nodes]
        records = (
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        )
        if self._outer:
            found = list(zip(nodes, records, strict=True))
            yield from with_empty_groups(page, found, self._outer, self._reads_hidden)
        else:
            yield from records


def asks_for_concealed(*selectors: str | None) -> bool:
    """Tell whether a selector names hidden or struck-out elements, as `tr, tr[hidden]` does."""
    return any(_NAMES_CONCEALED.search(_NEGATION.sub("", source or "")) for source in selectors)


def shown_records(page: Page, nodes: list[Node]) -> list[Node]:
    """Pass over hidden records with a remark, unless all are hidden."""
    if len(nodes) < 2:
        return nodes
    concealment = Concealment(page.root)
    # A record that is merely invisible keeps its space, and waits to fade in.
    shown = [node for node in nodes if not concealment.of(node) & UNDISPLAYED] or nodes
    remark_on_hidden(page, len(nodes) - len(shown))
    return shown


def remark_on_hidden(page: Page, count: int) -> None:
    if count:
        advice = 'set "hidden": true in the step to read hidden records too'
        page.remarks["hidden"] = f"passed over {plural(count, 'hidden record')}; {advice}"


def checked(compile_selector: Callable[[str], T], source: str, *path: str | int) -> T:
    """Compile a selector of a config, so that a mistake in it names its JSON path."""
    try:
        return compile_selector(source)
    except SelectorError as error:
        raise ConfigError(str(error), path) from None


def field_readers(fields: Sequence[Field], path: JsonPath = ()) -> list[FieldReader]:
    return [FieldReader(field, (*path, "data", index)) for index, field in enumerate(fields)]


def read_attribute(page: Page, node: Node, name: str) -> str | None:
    attributes = node.attributes
    key = name if name in attributes else name.lower()
    if key == "src":
        value = image_address_of(node) or ""
    elif key in attributes:
        value = attributes[key] or ""
    else:
        return None
    if key in URL_ATTRIBUTES:
        return page.absolute(value) if value.strip() else None
    return collapse(value)


class FieldReader:
    """Finds one field below a record's element, and reads its raw value."""

    def __init__(self, field: Field, path: JsonPath) -> None:
        self.name = field.field
        self._from_data = DataFieldReader(field, path) if field.extractor else None
        if self._from_data:  # its `find` is no CSS
            field = field.model_copy(update={"find": [], "data": []})
        self._many = field.many
        self._type = field.type
        self._attribute = None if (field.attr or "text").lower() == "text" else field.attr
        self._finds = [
            checked(compile_css, css, *path, "find", index)
            for index, css in enumerate(field.find)
            if css.strip()
        ]
        self._how = reading_of(field)
        self._reads_hidden = field.hidden or asks_for_concealed(*field.find, field.xpath)
        self._labels = [Label(text, self._how) for text in field.label if text.strip(" :：")]
        self._without: Css | None = None
        if field.without:
            self._without = checked(compile_css, field.without, *path, "without")
        self._xpath: XPath | None = None
        self._xpath_gives_url = False
        if field.xpath:
            from webmine.page.xpath import XPath

            self._xpath = checked(XPath, field.xpath, *path, "xpath")
            last = re.search(r"@([\w-]+)\s*$", field.xpath)
            self._xpath_gives_url = last is not None and last[1] in URL_ATTRIBUTES
        self._children = field_readers(field.data, path)
        self._headings = None
        if field.heading:
            css = ANY_HEADING if field.heading is True else field.heading
            self._headings = Headings(checked(compile_css, css, *path, "heading"))
        # With `"heading": true` any heading matches, so those inside records must be left out.
        self.any_headings = self._headings if field.heading is True else None
        self.outer: OuterReader | None = None
        if field.within:
            inner = FieldReader(field.model_copy(update={"within": None}), path)
            within = checked(compile_css, field.within, *path, "within")
            self.outer = OuterReader(self.name, within, inner)
        self._is_from_link = field.from_link
        has_search = self._many or self._labels or self._xpath or self._headings
        is_elsewhere = field.within or field.from_link or field.extractor
        self._is_simple = not (has_search or is_elsewhere) and len(self._finds) < 2
        is_other = self._children or self._attribute or self._without
        self._is_text = not is_other and self._type not in ("html", "url")

    def read(self, page: Page, record: Node) -> Any:
        if not self._is_simple:
            return self._read_alternatives(page, record)
        if not self._finds:
            return self._value(page, record)
        return self._best_value(page, record, self._finds[0].all(record))

    def read_each(
        self, page: Page, records: list[Node], matches: dict[Css, list[list[Node]]]
    ) -> list[Any]:
        """As `read`, for all of a page's records. Fields with one selector share its `matches`."""
        if not (self._is_simple and self._finds):
            return [self.read(page, record) for record in records]
        css = self._finds[0]
        if css not in matches:
            matches[css] = css.all_in_each(records)
        is_text, how = self._is_text, self._how
        return [
            visible_text(nodes[0], (), how)
            if is_text and len(nodes) == 1
            else self._best_value(page, record, nodes)
            for record, nodes in zip(records, matches[css], strict=True)
        ]

    def _best_value(self, page: Page, record: Node, nodes: list[Node]) -> Any:
        if len(nodes) < 2:  # nothing else matches, so it does not matter whether this is seen
            return self._value(page, nodes[0]) if nodes else None
        return self._first(page, self._ranked(record, nodes))[1]

    def elements(self, page: Page, record: Node) -> list[Node]:
        """Return the elements that the field is read from, for the picker to show."""
        if self._from_data:
            return []
        scopes = next(filter(None, (css.all(record) for css in self._finds)), [])
        matches = self._matches(
            page, record, scopes if self._finds else [record], next(iter(self._labels), None)
        )
        nodes = [match for match in least_concealed(matches)[1] if not isinstance(match, str)]
        return nodes if self._many else nodes[:1]

    def _read_alternatives(self, page: Page, record: Node) -> Any:
        """Return the first value that a `find` and a `label` give. A hidden one comes last."""
        if self._from_data:
            return self._from_data.read(page)
        if self.outer:
            return self.outer.read(page, record)
        if self._is_from_link:  # the pager has read it, on the page before
            return None
        if self._headings:
            if (heading := self._headings.above(page, record)) is None:
                return [] if self._many else None
            record = heading
        finds: Sequence[Css | None] = self._finds
        labels: Sequence[Label | None] = self._labels
        hidden_value = None
        for css in finds or [None]:
            scopes = [record] if css is None else css.all(record)
            for label in labels or [None]:
                matches = self._matches(page, record, scopes, label)
                concealment, value = (self._all if self._many else self._first)(page, matches)
                if value and not concealment & HIDDEN:
                    return value
                hidden_value = hidden_value or value
        return hidden_value or ([] if self._many else None)

    def _first(self, page: Page, matches: Iterable[_Match]) -> tuple[int, Any]:
        concealed = []
        for concealment, match in matches:
            if concealment:
                concealed.append((concealment, match))
                continue
            value = self._value(page, match)
            if value is not None or not concealed:  # only a hidden one may have the attribute
                return 0, value
            break
        if not concealed:
            return 0, None
        concealment, match = min(concealed, key=lambda pair: pair[0])
        return concealment, self._value(page, match)

    def _all(self, page: Page, matches: Iterable[_Match]) -> tuple[int, list[Any]]:
        concealment, best = least_concealed(matches)
        return concealment, [self._value(page, match) for match in best]

    def _ranked(self, scope: Node, matches: Iterable[M]) -> Iterator[tuple[int, M]]:
        concealment = Concealment(scope)
        for match in matches:
            if self._reads_hidden or isinstance(match, str):
                yield 0, match
            elif self._attribute or self._children:  # these are not struck out with a text
                yield concealment.of(match) & HIDDEN, match
            else:
                yield concealment.of_content(match), match

    def _matches(
        self, page: Page, record: Node, scopes: list[Node], label: Label | None
    ) -> Iterator[_Match]:
        counted = 0 if self._reads_hidden else CONCEALED
        for outer, scope in self._ranked(record, scopes):
            found: Iterable[_Match] = [(0, scope)] if label is None else label.values(page, scope)
            for inner, match in found:
                concealment = (outer | inner) & counted
                if self._xpath is None or isinstance(match, str):
                    yield concealment, match
                    continue
                for own, result in self._ranked(match, self._xpath.all(page, match)):
                    is_text = isinstance(result, str) and not self._xpath_gives_url
                    yield concealment | own, collapse(str(result)) if is_text else result

    def _value(self, page: Page, match: Node | str) -> Any:
        if isinstance(match, str):
            if self._children or (self._attribute and not self._xpath):
                return None
            return page.absolute(match) if self._xpath_gives_url else match
        if self._children:
            return {child.name: child.read(page, match) for child in self._children}
        if self._attribute:
            return self._read_attribute(page, match, self._attribute)
        if self._type == "html":
            return markup_of(match)
        if self._type == "url" and match.tag in ("a", "link", "img"):
            address = read_attribute(page, match, "src" if match.tag == "img" else "href")
            if address or match.tag != "link":  # in XML, a `link` holds its address as text
                return address
        left_out = {node.mem_id for node in self._without.all(match)} if self._without else ()
        return visible_text(match, left_out, self._how)

    def _read_attribute(self, page: Page, node: Node, name: str) -> str | None:
        value = read_attribute(page, node, name)
        if value is None and self._labels:
            # A label leads to a cell, and the link or image is inside it.
            inside = (read_attribute(page, inner, name) for inner in node.traverse())
            return next(filter(None, inside), None)
        # A boolean attribute, such as `disabled`, has no value and is true by being present.
        return "true" if value == "" and self._type == "boolean" else value
