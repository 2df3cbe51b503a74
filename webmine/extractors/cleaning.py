"""Turn an extractor's raw records into clean, typed ones, as their fields say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from webmine.config.fields import Field
from webmine.config.validation import as_list
from webmine.errors import UnreadableValueError
from webmine.extractors.page_dates import PageDates
from webmine.extractors.text_reading import convert_with_edges, has_edges, without_edges
from webmine.values.columns import Record
from webmine.values.conventions import Conventions
from webmine.values.conversion import convert
from webmine.values.editing import compile_edits


@dataclass
class Cleaning:
    """The settings for cleaning one page's values, and the values that could not be converted."""

    conventions: Conventions = field(default_factory=Conventions)
    typed: bool = True
    # A field's name and a message, for each value that became null because it was unreadable.
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    page_dates: PageDates = field(default_factory=PageDates)


class FieldCleaner:
    """Applies one field's edits, type and default to its raw values."""

    def __init__(self, declared: Field) -> None:
        self.name = declared.field
        self._type = declared.type
        self._many = declared.many
        self._default = declared.default
        self._constant = (declared.value,) if declared.is_constant else ()
        self._formats, self._year = tuple(declared.format), declared.year
        self._edits = compile_edits(declared.remove, declared.replace, declared.regex)
        is_untyped = "type" not in declared.model_fields_set
        self._keeps_numbers = not self._edits and (is_untyped or self._type in ("number", "price"))
        self._nested = RecordCleaner(declared.data) if declared.data else None
        self._is_plain_text = self._type == "text" and not (
            self._constant or self._many or self._edits
        )

    def clean(self, raw: Any, cleaning: Cleaning) -> Any:
        """Return the clean value; for a missing one the default, else None or an empty list."""
        if self._is_plain_text and type(raw) is str:
            return raw.strip() or self._default
        if self._constant:
            (raw,) = self._constant
        if self._many:
            cleaned = (self._one(entry, cleaning) for entry in as_list(raw))
            values = [value for value in cleaned if value is not None]
            return values if values or self._default is None else self._default
        value = self._one(raw, cleaning)
        return self._default if value is None else value

    def _one(self, raw: Any, cleaning: Cleaning) -> Any:
        conventions = cleaning.conventions
        if self._formats or self._year:
            rule = self._year
            today = cleaning.page_dates.counted_from(rule) if isinstance(rule, str) else None
            conventions = replace(conventions, formats=self._formats, year=rule, page_date=today)
        if not isinstance(raw, str):
            if isinstance(raw, bool) and self._type == "availability":
                return "InStock" if raw else "OutOfStock"
            if self._nested and isinstance(raw, Mapping):
                return self._nested.clean(raw, cleaning)
            # Numbers from JSON need no parsing, and must not be read by the page's locale.
            is_number = isinstance(raw, int | float) and not isinstance(raw, bool)
            if not is_number or self._keeps_numbers:
                return raw
            raw, conventions = str(raw), replace(conventions, locale="en")
        for edit in self._edits:
            raw = edit(raw)
        text = raw.strip()
        if not text:
            return None
        if self._type == "text" or not (cleaning.typed or self._type == "url"):
            return text if self._type == "text" else without_edges(text)
        try:
            if has_edges(text):
                return convert_with_edges(text, lambda one: convert(one, self._type, conventions))
            return convert(text, self._type, conventions)
        except UnreadableValueError as error:
            cleaning.unreadable.append((self.name, str(error)))
            return None


class RecordCleaner:
    """Cleans each field of a raw record."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.by_name = {declared.field: FieldCleaner(declared) for declared in fields}

    def clean(self, raw: Mapping[str, Any], cleaning: Cleaning) -> Record:
        """Return the declared fields in order; with none declared, the record's own."""
        if not self.by_name:
            return {name: value for name, value in raw.items() if not name.startswith("_")}
        return {name: rule.clean(raw.get(name), cleaning) for name, rule in self.by_name.items()}
