"""Find the JSON records that hold a user's example, and the column of each of its values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from webmine.extractors.json_fields import without_markup
from webmine.learning.examples import EQUIVALENT, Example, ExampleValue, fold
from webmine.learning.json_records.columns import JsonColumn, columns_of
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.paths import spelled
from webmine.learning.name_matching import name_fit
from webmine.page.page import Page
from webmine.values.json_values import find_all

MAX_RECORDS_SEARCHED = 20_000


class JsonExample:
    """An example, ready to be looked for in the records of a page."""

    def __init__(self, example: Example, page: Page) -> None:
        self._page = page
        given = {name: v[0] if isinstance(v, list) else v for name, v in example.items() if v}
        self.values = {name: ExampleValue(value) for name, value in given.items()}

    def is_in(self, value: Any) -> bool:
        """Tell whether each of the example's values is somewhere in a piece of JSON."""
        return not self.missing_in(value)

    def missing_in(self, value: Any) -> list[str]:
        plain = [v for v in find_all(value, object) if not isinstance(v, dict | list | None)]
        return [
            name
            for name, wanted in self.values.items()
            if not any(self._quality(name, wanted, entry) for entry in plain)
        ]

    def locate(self, found: JsonList) -> tuple[JsonList, dict[str, JsonColumn]] | None:
        """Return the list, with the example's record in its sample, and each name's column."""
        record = next(filter(self.is_in, found.records[:MAX_RECORDS_SEARCHED]), None)
        if record is None:
            return None
        if not any(record is sampled for sampled in found.sample):
            sample, found = [record, *found.sample], replace(found)
            found.sample = sample
        own = columns_of([record], found.header)
        by_path = {column.path: column for column in found.columns}
        named = {}
        for name, wanted in self.values.items():
            offers = list(self._offers(name, wanted, [c for c in own if c.path in by_path], found))
            if not offers:
                return None
            named[name] = by_path[max(offers, key=lambda offer: offer[0])[1].path]
        return found, named

    def _offers(
        self, name: str, wanted: ExampleValue, columns: Sequence[JsonColumn], found: JsonList
    ) -> Iterator[tuple[float, JsonColumn]]:
        """Of several columns with the value, the one with a fitting key is meant."""
        standard = found.standard.get(spelled(name))
        for column in columns:
            values = column.values[0] if column.many and column.filled else column.filled
            if quality := max((self._quality(name, wanted, value) for value in values), default=0):
                is_standard = standard is not None and standard.column.path == column.path
                fit = max(is_standard, name_fit(name, " ".join(column.keys)))
                yield quality + fit / 5 - len(column.path) / 100 - column.many / 20, column

    def _quality(self, name: str, wanted: ExampleValue, value: Any) -> float:
        """Only a whole value counts, as a field reads it whole."""
        text = without_markup(value) if isinstance(value, str) else str(value).lower()
        if "/" in text and " " not in text and wanted.is_address(self._page.absolute(text) or text):
            return EQUIVALENT
        match = wanted.find(text, fold(text)) if len(text) < 100_000 else None
        if match and (match.quality >= EQUIVALENT or len(text) - (match.end - match.start) < 5):
            return match.quality
        is_day = len(text) > 10 and text[10] in "T " and wanted.find(text[:10])
        is_cents = "price" in name and text.isdecimal() and len(text) < 12
        is_cents = is_cents and bool(wanted.find(f"{int(text) / 100:.2f}"))
        return EQUIVALENT - 0.1 if is_day or is_cents else 0
