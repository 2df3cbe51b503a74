"""One step of a config, ready to run: a page goes in, records and links come out."""

from __future__ import annotations

import copy
import dataclasses
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webmine.config.fields import Field
from webmine.config.files import read_json
from webmine.config.model import Config
from webmine.config.render import REPEATING_VERBS
from webmine.config.secrets import masked
from webmine.config.steps import Step
from webmine.config.url_templates import PARAMETER, UrlTemplate
from webmine.config.validation import json_path
from webmine.errors import ConfigError, InputError, did_you_mean
from webmine.extractors.cleaning import Cleaning, RecordCleaner
from webmine.extractors.field_sources import (
    page_readers,
    with_other_fields,
    without_other_fields,
)
from webmine.extractors.more_pages import FIRST_PAGE, MorePage, PagePosition
from webmine.extractors.page_dates import dates_of
from webmine.extractors.pager import Pager
from webmine.extractors.protocol import OWN_LINK, UNREADABLE, Extractor
from webmine.extractors.registry import ExtraExtractors, find_extractor
from webmine.extractors.shaping import TemplateField, exploded, flattened
from webmine.extractors.written_tree import extract_from_either_tree
from webmine.page.page import Page
from webmine.page.submission import sending_codec
from webmine.page.urls import is_web_url
from webmine.values.columns import Record
from webmine.values.conventions import Conventions

if TYPE_CHECKING:
    from webmine.extractors.api_pager import ApiPager

# The topic of the remark that a list goes on, by a pager that could not be followed.
UNFOLLOWED_PAGER = "pager"

_TYPES_WITH_CONVENTIONS = frozenset(
    {"integer", "number", "price", "currency", "date", "datetime", "duration"}
)


@dataclass
class Extraction:
    """Everything that one step read from one page."""

    records: list[Record]
    """The cleaned records, in page order."""
    links: list[list[tuple[str, str]]]
    """For each record, pairs of a `next` step's id and the URL to run it on. If that step has its
    own `url`, this is the template as written, since earlier pages may supply its values."""
    more_pages: list[MorePage]
    """The further pages of the same list that this page leads to."""
    unreadable: list[tuple[str, str]]
    """A field's name and a message, for each value that could not be converted to its type."""
    codec: str = "utf-8"
    """The encoding in which the page's site expects query strings."""
    remarks: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """What else the user should know about how the page was read, by topic."""


@dataclass(frozen=True)
class StepContext:
    """What a step needs from outside itself."""

    config: Config
    document: Any
    # Where files that the config names are looked for; None if it may name none.
    folder: Path | None
    extractors: ExtraExtractors


class StepRules:
    """One step of a config, checked and ready to read pages.

    `Rules` builds these, and hooks and signals receive them. `id` is the step's position in the
    config: `"0"` is the first step and `"0.1"` the second entry of its `next`. `depth` is 0 for a
    step that stands directly in `scraping`, and `is_first` is then true. `step` is the step's
    validated config, `fields` are its fields, and `next` holds the steps directly below it. `place`
    is its JSON path, for messages.
    """

    def __init__(
        self, step: Step, step_id: str, path: tuple[str | int, ...], context: StepContext
    ) -> None:
        self.id = step_id
        self.depth = step_id.count(".")
        self.is_first = self.depth == 0
        self._config = context.config
        self.path = path
        self.place = json_path(path, context.document)
        self.forces_encoding = context.config.encoding is not None
        self.allows_empty = context.config.allow_empty
        try:
            if self.is_first:
                _check_start_urls(step)
            self.step = _with_wrapper_read(step, context.folder)
            self.extractor = _extractor_for(self.step, context.extractors)
            self._page_readers = page_readers(step)
            self._pager = _pager_for(step, self.extractor)
        except ConfigError as error:
            raise ConfigError(error.cause, (*path, *error.path)) from None
        # An extractor that reads numbers or dates itself needs the config's say in them.
        if hasattr(self.extractor, "conventions"):
            self.extractor.conventions = Conventions(self._config.locale, self._config.timezone)
        self.pages_automatically = self._pager is not None and self._pager.is_auto
        self._declared = with_other_fields(getattr(self.extractor, "fields", ()), step)
        self.fields: Sequence[Field] = [field for _, field in flattened(self._declared)]
        self._unread_values = self._defaults_and_constants()
        self._cleaner = RecordCleaner(self._declared)
        self._explodes = any(field.explode for field in self._declared)
        self._made = [TemplateField(field) for field in self.fields if field.template]
        self._types = {field.type for field in _with_nested(self.fields)}
        self._needs_page_dates = any(isinstance(f.year, str) for f in _with_nested(self.fields))
        if hasattr(self.extractor, "timezone"):
            self.extractor.timezone = context.config.timezone
        self.next = [
            StepRules(child, f"{step_id}.{index}", (*path, "next", index), context)
            for index, child in enumerate(step.next)
        ]
        self._link_fields = [(c.id, self._link_field(c)) for c in self.next if not c.step.url]
        self._templates = [(c.id, masked(url.strip())) for c in self.next for url in c.step.url]
        if step.follow and self.is_first and not self._has_field(step.follow):
            raise self._unknown_follow(step.follow, path)

    def is_below(self, other: StepRules) -> bool:
        """Tell whether this step is a descendant of `other`. No step is below itself."""
        return self.id.startswith(f"{other.id}.")

    def walk(self) -> Iterator[StepRules]:
        """Yield this step and all below it, parents first."""
        yield self
        for child in self.next:
            yield from child.walk()

    def unshaped(self) -> StepRules:
        """Return the step as it reads its elements: one record for each, with no template."""
        if not (self._explodes or self._made):
            return self
        plain = copy.copy(self)
        plain.fields, plain._explodes, plain._made = self._declared, False, []
        plain._unread_values = plain._defaults_and_constants()
        return plain

    def read(
        self,
        page: Page,
        typed: bool = True,
        place: PagePosition = FIRST_PAGE,
        above: Mapping[str, Any] | None = None,
    ) -> Extraction:
        """Return the `Extraction` of a page. Raises `PageError` if the page cannot be read.

        With `typed=False`, values stay text. `place` says which page of its list this is. `above`
        has the values of the steps above, for templates.
        """
        page = self._as_configured(page)
        page.remarks.clear()  # a learner may have tried other rules on it
        cleaning = self.cleaning_for(page, typed)
        records, links = [], []
        outside = {**self._config.parameters, **(above or {}), "_url": page.url}
        for raw in self._with_page_values(page):
            record = self._cleaner.clean(raw, cleaning)
            if UNREADABLE in raw:
                cleaning.unreadable += map(tuple, raw[UNREADABLE])
            is_shaped = self._explodes or self._made
            for row in self._rows(record, outside, cleaning) if is_shaped else (record,):
                records.append(row)
                links.append(self._links(page, row, raw.get(OWN_LINK)) if self.next else [])
        more_pages = self._more_pages(page, records, place, cleaning)
        codec = sending_codec(page.decoded.codec) if self._templates else "utf-8"
        return Extraction(
            records, links, more_pages, cleaning.unreadable, codec, page.take_remarks()
        )

    def raw_rows(self, page: Page) -> Iterator[Mapping[str, Any]]:
        """Yield the page's rows as the extractor gives them, before any value is cleaned."""
        for raw in self._with_page_values(self._as_configured(page)):
            yield from exploded(raw, self._declared) if self._explodes else (raw,)

    def cleaning_for(self, page: Page, typed: bool = True) -> Cleaning:
        """Return how the step's values are to be read on this page."""
        cleaning = Cleaning(self._conventions(page), typed)
        if self._needs_page_dates:
            cleaning.page_dates = dates_of(page)
        return cleaning

    def matched(self, extraction: Extraction) -> bool:
        """Tell whether the page gave any link, or any value but defaults and constants."""
        defaults, constants = self._unread_values
        return any(extraction.links) or any(
            value not in (None, [], defaults.get(name))
            for record in extraction.records
            for name, value in record.items()
            if name not in constants
        )

    def _defaults_and_constants(self) -> tuple[dict[str, Any], set[str]]:
        is_read = any(field.reads_record for field in self.fields)
        return {field.field: field.default for field in self.fields}, {
            field.field
            for field in self.fields
            if not field.reads_record and (is_read or not field.from_page)
        }

    def _rows(self, record: Record, outside: Record, cleaning: Cleaning) -> Iterator[Record]:
        for found in exploded(record, self._declared) if self._explodes else (record,):
            row = {f.field: found[f.field] for f in self.fields}
            own = {name: value for name, value in row.items() if value is not None}
            for made in self._made:
                own.pop(made.name, None)  # its default is no part of it
                row[made.name] = value = made.value(ChainMap(own, outside), cleaning)
                own |= {} if value is None else {made.name: value}
            yield row

    def _more_pages(
        self, page: Page, records: list[Record], place: PagePosition, cleaning: Cleaning
    ) -> list[MorePage]:
        if self._pager is None:
            return []
        more_pages = self._pager.more_pages(page, records, place)
        leads_on = any(more.number is None or more.number > place.number for more in more_pages)
        if records and not leads_on and not self._pages_in_browser():
            obstacle = self._pager.obstacle(page, records, place)
            page.remarks.update({UNFOLLOWED_PAGER: obstacle} if obstacle else {})
        cleaners = self._cleaner.by_name
        for fields in (more.fields for more in more_pages if more.fields):
            fields.update(
                {name: cleaners[name].clean(raw, cleaning) for name, raw in fields.items()}
            )
        return more_pages

    def _pages_in_browser(self) -> bool:
        plan = self.step.render.plan if self.step.render else []
        return any(action.verb in REPEATING_VERBS for action in plan)

    def _as_configured(self, page: Page) -> Page:
        encoding = self._config.encoding
        return page.read_as(encoding) if encoding and page.forced_encoding != encoding else page

    def _with_page_values(self, page: Page) -> Iterable[Mapping[str, Any]]:
        of_page = {reader.name: reader.read(page, page.root) for reader in self._page_readers}
        found = self._raw_records(page)
        return ({**raw, **of_page} for raw in found) if of_page else found

    def _raw_records(self, page: Page) -> Iterable[Mapping[str, Any]]:
        if self.step.render:
            from webmine.extractors.collecting import collected_records

            if (collected := collected_records(self.step, page)) is not None:
                return collected
        return extract_from_either_tree(self.extractor, page, self.step.extractor == "wrapper")

    def _conventions(self, page: Page) -> Conventions:
        config = self._config
        language = page.language if self._types & _TYPES_WITH_CONVENTIONS else None
        base_url = page.base_url if "url" in self._types else page.url
        return Conventions(config.locale, config.timezone, language, base_url)

    def _links(self, page: Page, record: Record, own_link: Any) -> list[tuple[str, str]]:
        links = []
        for step_id, name in self._link_fields:
            value = own_link if name is None else record.get(name)
            for text in value if isinstance(value, list) else [value]:
                if not isinstance(text, str) or not text:
                    continue
                url = text if text.startswith(("http://", "https://")) else page.absolute(text)
                if url and is_web_url(url):
                    links.append((step_id, url))
        for step_id, template in self._templates:
            if all(record.get(name, "") is not None for name in PARAMETER.findall(template)):
                links.append((step_id, template))
        return list(dict.fromkeys(links))

    def _has_field(self, name: str) -> bool:
        declares_none = not self.fields and self.step.extractor != "css"
        return declares_none or any(field.field == name for field in self.fields)

    def _link_field(self, child: StepRules) -> str | None:
        """Return the field whose link `child` runs on, or None for the element's own href.

        `follow` may stand in either of the two steps that a link joins.
        """
        parent_follow, child_follow = self.step.follow, child.step.follow
        parent_names_one = parent_follow is not None and self._has_field(parent_follow)
        if child_follow:
            is_for_grandchild = bool(child.next) and child._has_field(child_follow)
            if self._has_field(child_follow) and not (is_for_grandchild and parent_names_one):
                return child_follow
            if not is_for_grandchild:
                raise self._unknown_follow(child_follow, child.path)
        if parent_names_one:
            return parent_follow
        if any(field.field == "url" for field in self.fields):
            return "url"
        hrefs = [f.field for f in self.fields if (f.attr or "").lower() == "href"]
        hrefs = hrefs or [f.field for f in self.fields if f.type == "url" and not f.attr]
        if len(hrefs) > 1:
            cause = f'has several links ({", ".join(hrefs)}); say which in "follow"'
            raise ConfigError(cause, (*self.path, "next"))
        return hrefs[0] if hrefs else None

    def _unknown_follow(self, name: str, path: tuple[str | int, ...]) -> ConfigError:
        hint = did_you_mean(name, (field.field for field in self.fields))
        return ConfigError(f'there is no field "{name}" to follow.{hint}', (*path, "follow"))


def _pager_for(step: Step, extractor: Extractor) -> Pager | ApiPager | None:
    if step.paging:
        from webmine.extractors.api_pager import ApiPager

        return ApiPager(step, step.paging, extractor)
    if isinstance(step.paginate, str) and step.extractor == "json" and not step.options:
        cause = 'in JSON it is an object, such as {"by": "next", "find": "links.next"}'
        raise ConfigError(cause, ["paginate"])
    return Pager(step, step.paginate) if isinstance(step.paginate, str) else None


def _check_start_urls(step: Step) -> None:
    for index, url in enumerate(step.url):
        try:
            UrlTemplate(url)
        except InputError as error:
            raise ConfigError(str(error), ["url", index]) from None


def _extractor_for(step: Step, extra: ExtraExtractors) -> Extractor:
    factory, (given, places) = find_extractor(step.extractor, extra), without_other_fields(step)
    try:
        return factory(given)
    except ConfigError as error:
        path = list(error.path)
        if path[:1] == ["data"] and len(path) > 1 and isinstance(path[1], int) and places:
            path[1] = places[path[1]]
        raise ConfigError(error.cause, path) from None


def _with_nested(fields: Sequence[Field]) -> Iterator[Field]:
    for field in fields:
        yield field
        yield from _with_nested(field.data)


def _with_wrapper_read(step: Step, folder: Path | None) -> Step:
    """Read a wrapper's file here, so that extractors need no I/O."""
    if not isinstance(step.wrapper, str):
        return step
    if folder is None:
        raise ConfigError("this config may name no file; give the wrapper itself", ["wrapper"])
    try:
        return step.model_copy(update={"wrapper": read_json(folder / step.wrapper)})
    except InputError as error:
        raise ConfigError(str(error), ["wrapper"]) from None
