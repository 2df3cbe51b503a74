"""Find an old field among the data that a page carries: its metadata, and the JSON in its scripts.

`learning.json_records` finds the records there, and knows what their keys mean. A column is the
field if it has the field's values, if it had them on the healthy page, or else if its key means the
same. A key that held something else on the healthy page is not the field, whatever it is called.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from webmine.config.fields import Field
from webmine.config.validation import as_list
from webmine.drift.repair.meanings import text_key
from webmine.drift.repair.writing import Keys
from webmine.drift.value_shapes import shape_of
from webmine.errors import PageError, UnreadableValueError
from webmine.extractors.json_fields import without_markup
from webmine.learning.items.comparing import overlap, word_counts
from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.fields import JsonTable
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.page_values import ShownValues
from webmine.learning.json_records.ranking import is_frame, ranked_lists
from webmine.learning.json_records.sources import (
    JsonSource,
    answer_sources,
    embedded_sources,
    is_json_answer,
)
from webmine.page.page import Page
from webmine.rules import Rules
from webmine.traversal.step_pages import read_safely
from webmine.values.conventions import Conventions
from webmine.values.conversion import convert

# The confidence in a column that has or had the field's values, and in one that is named like it.
BY_VALUES, BY_NAME = 0.95, 0.75
# A column has a field's values if they share this much of their values, or of their words.
SHARED_VALUES, SHARED_WORDS = 0.4, 0.75
# In a list, fewer different values than this may be shared by chance.
MIN_SHARED = 3
MAX_TABLES = 10

_METADATA_STEP = {"extractor": "metadata", "options": {"variants": False}}


@dataclass
class SoughtField:
    """An old field, with its values on the first healthy page and the names that it goes by."""

    field: Field
    values: list[str]
    names: list[str]
    # What the new page still shows of it.
    shown: Sequence[str] = ()
    # It took its values from JSON as they are, with no type.
    is_raw: bool = False


class DataColumn(NamedTuple):
    """The keys that read a field from a table's records, and why that is the field."""

    keys: Keys
    confidence: float
    reason: str


@dataclass(eq=False)
class DataTable:
    """Records in a page's data. `step` has the keys of a step that selects them."""

    page: Page
    step: Keys
    found: JsonList

    @property
    def place(self) -> str:
        return "metadata" if self.step["extractor"] == "metadata" else "JSON"

    @cached_property
    def _shown(self) -> ShownValues | None:
        return ShownValues([self.page]) if self.found.source.is_embedded else None

    def column_for(self, sought: SoughtField, before: "DataTable | None") -> DataColumn | None:
        """`before` is the same table on the healthy page, if it was there."""
        by_path = {column.path: column for column in self.found.columns}
        was = before and before.holding(sought.field, sought.values)
        if was and was.path in by_path:
            return self._named(sought, by_path[was.path], "it had the field's values before")
        for values in (sought.shown, sought.values):
            if column := self.holding(sought.field, values):
                return self._named(sought, column, "it has the known values")
        others = {c.find for c in before.found.columns if c.filled} if before else set()
        for name in sought.names:
            (keys,), report = JsonTable(self.found, self.page.url, self._shown).write([name])
            keys = {"find": name} | keys
            if not report.missing and others.isdisjoint(as_list(keys["find"])):
                return DataColumn(keys, BY_NAME, "its key means the same")
        return None

    def holding(self, declared: Field, values: Sequence[str]) -> JsonColumn | None:
        """Return the column that has these values of a field."""
        if not values:
            return None
        is_amount = shape_of(values[0]).kind == "a number" and declared.type != "url"
        value_type = "price" if is_amount and declared.type == "text" else declared.type
        wanted = {self._key(value, value_type) for value in values}
        words = word_counts(" ".join(values))

        def share(column: JsonColumn) -> float:
            cells = [value for cell in column.values for value in as_list(cell) if value]
            if self.found.is_item and value_type == "text":
                text = " ".join(without_markup(str(value)) for value in cells)
                return overlap(words, word_counts(text)) / SHARED_WORDS
            own = {self._key(value, value_type) for value in cells}
            least = 1 if self.found.is_item else MIN_SHARED
            return len(own & wanted) / max(least, SHARED_VALUES * min(len(own), len(wanted)))

        shares = {column: share(column) for column in self.found.columns if column.filled}
        best = max(shares, key=lambda c: (shares[c], -len(c.path)), default=None)
        return best if best and shares[best] >= 1 else None

    def _key(self, value: Any, value_type: Any) -> Any:
        if isinstance(value, str):
            if value_type == "url" or value.startswith(("/", "http://", "https://")):
                return self.page.absolute(value)
            if value_type not in ("text", "html") and len(value) < 40:
                with suppress(UnreadableValueError):
                    return convert(value, value_type, Conventions(language=self.page.language))
            return text_key(without_markup(value))
        return value

    def _named(self, sought: SoughtField, column: JsonColumn, reason: str) -> DataColumn:
        name = sought.field.field
        (keys,), _ = JsonTable(self.found, self.page.url, self._shown, {name: column}).write([name])
        return DataColumn({"find": name} | keys, BY_VALUES, reason)


def tables_of(page: Page, are_items: bool) -> list[DataTable]:
    """Return the page's lists of records or, with `are_items`, its single objects."""
    found: list[DataTable] = []
    with suppress(PageError):
        is_answer = is_json_answer(page)
        stated = None if is_answer else table_of_step(page, _METADATA_STEP)
        found += [stated] if stated else []
        for each in ranked_lists(answer_sources(page) if is_answer else embedded_sources(page)):
            options = each.source.options
            if "ld+json" not in str(options.get("script")) and not is_frame(each):
                step = {"extractor": "json", "options": options, "selector": each.selector}
                found.append(DataTable(page, {k: v for k, v in step.items() if v}, each))
    return [table for table in found if table.found.is_item == are_items][:MAX_TABLES]


def table_of_step(page: Page, step: Keys) -> DataTable | None:
    """Return the records that a json or metadata step selects, with all their keys."""
    read = read_safely(Rules({"scraping": [step]}).first_steps[0], page).records
    records = [{key: record[key] for key in record if key != "_url"} for record in read]
    found = JsonList(JsonSource({}, records), (), "", records, is_item=len(records) == 1)
    return DataTable(page, step, found) if records else None
