"""Write the fields of a step that reads an API, so that they give the values that the page shows.

An API often sends parts, such as a slug or cents, from which the page's script makes the value.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from webmine.apis.answers import CallSeries
from webmine.extractors.field_report import FieldReport
from webmine.extractors.json_fields import Expression
from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.page_values import (
    AddressIndex,
    ShownValues,
    built_address,
)
from webmine.learning.json_records.paths import literal
from webmine.learning.json_records.plans import plan_for
from webmine.learning.kinds import STANDARD_COLUMNS
from webmine.learning.suggest import Suggestion, propose
from webmine.page.page import Page
from webmine.page.text import collapse
from webmine.page.urls import origin_of, origin_text
from webmine.rules import Rules
from webmine.values.columns import Record

# The share of a shown column's values that an API's column must have, to be the same.
MIN_AGREEMENT = 0.8
MAX_ADDRESS_PARTS = 30


@dataclass(frozen=True)
class ListChoice:
    """The user's say in which list is read, and in its columns. See `suggest`."""

    example: Mapping[str, Any] | None = None
    number: int | None = None
    fields: Sequence[str] | None = None
    needs_link: bool = False

    def propose(self, page: Page, number: int | None, more: Sequence[Page] = ()) -> Suggestion:
        return propose(
            page,
            self.example,
            number=number,
            more_pages=more,
            fields=self.fields,
            needs_link=self.needs_link,
        )


@dataclass
class AnswerFields:
    """The keys by which a step reads an API's answers, and what goes with them in a config."""

    keys: dict[str, Any]
    key: list[str]
    report: FieldReport
    # Reasons to check a field. Each starts with its name, in quotes.
    doubts: list[str] = field(default_factory=list)

    def read(self, *answers: Page) -> list[Record]:
        step = Rules({"scraping": [self.keys]}).first_steps[0]
        return [record for answer in answers for record in step.read(answer).records]


class ShownColumns:
    """The typed values that the rendered page shows, by column. `suggestion` is for that page."""

    def __init__(self, suggestion: Suggestion) -> None:
        self.suggestion = suggestion
        step = suggestion.rules.first_steps[0]
        records = [record for view in suggestion.pages for record in step.read(view).records]
        self.names = [declared.field for declared in step.fields]
        self.values = {name: values for name in self.names if (values := _values(records, name))}

    def count_absent(self, name: str, records: Sequence[Record]) -> int:
        """Count the shown values of a column that none of the records has."""
        read = _values(records, name)
        # A page may add to a link where in the list it was clicked.
        is_bare = name == "url" and not any("?" in str(value) for value in read)
        shown = self.values.get(name, ())
        return sum((str(v).partition("?")[0] if is_bare else v) not in read for v in shown)


def _values(records: Sequence[Mapping[str, Any]], name: str) -> set[Any]:
    """Return a column's values, in a spelling that a page and its API share."""
    found: set[Any] = set()
    for value in (record.get(name) for record in records):
        if isinstance(value, str):
            found.add(collapse(unquote(value)))
        elif isinstance(value, int | float):
            found.add(round(value, 2))
        elif value:
            found.add(repr(value))
    return found - {""}


def write_fields(series: CallSeries, shown: ShownColumns, choice: ListChoice) -> AnswerFields:
    """Raises `WebmineError` if the answers give no step."""
    if series.reader.found:
        return _JsonFields(series, series.reader.found, shown, choice).write()
    # A fragment has the page's markup, and so is read by the page's fields.
    rules = shown.suggestion.rules
    keys = series.reader.keys | {"data": deepcopy(rules.document["scraping"][0]["data"])}
    return AnswerFields(keys, list(rules.config.key), rules.report or FieldReport())


class _JsonFields:
    def __init__(
        self, series: CallSeries, found: JsonList, shown: ShownColumns, choice: ListChoice
    ) -> None:
        self._series, self._found, self._shown, self._choice = series, found, shown, choice
        others = (call.answer for call in series.calls if call is not series.example)
        self._answers = [series.example.answer, *others]
        entries = [entry for answer in self._answers for entry in series.reader.entries(answer)]
        self._merged = replace(found, records=entries)
        self._view = shown.suggestion.pages[0]
        self._site = origin_text(self._view.url)
        self._is_same_site = origin_of(series.example.url) == origin_of(self._view.url)
        # Its text tells prices in cents. Addresses are built later, and only where they differ.
        self._page_values = ShownValues(shown.suggestion.pages)
        self._page_values.links = self._page_values.pictures = AddressIndex([])
        self._order = shown.names

    def write(self) -> AnswerFields:
        fields = self._planned({})
        chosen = {*STANDARD_COLUMNS, *(self._choice.example or ()), *(self._choice.fields or ())}
        found = {name: self._column_for(name) for name in self._differing(fields) if name in chosen}
        if named := {name: column for name, column in found.items() if column}:
            fields = self._planned(named)
        for name in {"url", "image"}.intersection(self._differing(fields)):
            self._build_address(fields, name)
        places = {name: place for place, name in enumerate(self._order) if name in chosen}
        fields.keys["data"].sort(key=lambda keys: places.get(keys["field"], len(self._order)))
        agreeing = self._shown.values.keys() - self._differing(fields)
        fields.doubts = [doubt for doubt in fields.doubts if doubt.split('"')[1] not in agreeing]
        links = [record.get("url") for record in fields.read(*self._answers)]
        if not fields.key and all(links) and len(set(links)) == len(links):
            fields.key = ["url"]
        return fields

    def _planned(self, named: Mapping[str, JsonColumn]) -> AnswerFields:
        wanted = self._order if self._choice.fields else None
        plan = plan_for(self._found, self._answers, wanted, named, self._page_values)
        fields = AnswerFields(plan.step, [plan.key] if plan.key else [], plan.report, plan.doubts)
        for keys in () if self._is_same_site else plan.step["data"]:
            if keys.get("type") == "url" and not keys.get("many"):
                self._keep_on_the_site(keys)
        return fields

    def _differing(self, fields: AnswerFields) -> list[str]:
        records = fields.read(*self._answers)
        return [name for name in self._shown.values if not self._has(name, records)]

    def _has(self, name: str, records: Sequence[Record]) -> bool:
        """The calls lack the first records, if those came with the page."""
        shown = len(self._shown.values[name])
        due = shown if self._series.has_first else min(shown, len(records)) / 2
        return shown - self._shown.count_absent(name, records) >= MIN_AGREEMENT * due

    def _column_for(self, name: str) -> JsonColumn | None:
        """Find a shown column by its values, whatever the API calls it."""
        for column in self._merged.columns:
            values = list(map(Expression(column.find_first).search, self._merged.records))
            spellings = [values]
            with suppress(ValueError, TypeError):
                numbers = [float(value) for value in values if value is not None]
                spellings.append(numbers)
                spellings += [[n / 100 for n in numbers]] if name in ("price", "old_price") else []
            if any(self._has(name, [{name: value} for value in each]) for each in spellings):
                return column
        return None

    def _keep_on_the_site(self, keys: dict[str, Any]) -> None:
        """A browser resolves `/p/1` against the page, and a step would against the API's host."""
        find = keys.get("find", keys["field"])
        links = map(Expression(find).search, self._merged.records) if isinstance(find, str) else ()
        if any(str(link).startswith("/") and str(link)[1:2] != "/" for link in links):
            is_relative = f"{find} && starts_with({find}, '/') && !starts_with({find}, '//')"
            keys["find"] = f"{is_relative} && join('', [{literal(self._site)}, {find}]) || {find}"

    def _build_address(self, fields: AnswerFields, name: str) -> None:
        """Make the page's links, or its pictures' addresses, from the records' own values."""
        data = fields.keys["data"]
        known = self._merged.standard.get(name)
        if name == "image" and known and known.column.texts[0].startswith(("http", "//")):
            return  # the page shows a smaller copy
        prefix = self._site if self._is_same_site else ""
        addresses = sorted(str(url).removeprefix(prefix) for url in self._shown.values[name])
        parts = [c for c in self._merged.columns if c.presence > 0.8 and c.variety > 0.1]
        if built := built_address(parts[:MAX_ADDRESS_PARTS], AddressIndex(addresses)):
            keys = {"field": name, **built.keys}
            trial = replace(fields, keys=fields.keys | {"data": [keys]})
            if self._has(name, trial.read(*self._answers)):
                data[:] = [*(each for each in data if each["field"] != name), keys]
                fields.report.missing = [each for each in fields.report.missing if each != name]
                fields.report.confidence.pop(name, None)
