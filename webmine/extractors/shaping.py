"""Shape a step's records: one row for each nested item, and fields that are made of others."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from webmine.config.fields import Field
from webmine.config.validation import as_list
from webmine.extractors.cleaning import Cleaning, FieldCleaner
from webmine.values.columns import Record

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
_ABSENT: tuple[Any, ...] = (None, "", [])

FieldPath = tuple[str | int, ...]


def flattened(fields: Sequence[Field], path: FieldPath = ()) -> Iterator[tuple[FieldPath, Field]]:
    """Yield the fields of a row, with their places. An exploded field gives way to its own."""
    for index, field in enumerate(fields):
        place = (*path, "data", index)
        if not field.explode:
            yield place, field
        elif field.data:
            yield from flattened(field.data, place)
        else:
            yield place, field.model_copy(update={"explode": False, "many": False})


def exploded(record: Mapping[str, Any], fields: Sequence[Field]) -> Iterator[Record]:
    """Yield a row for each item of the exploded field. With no item, one row has nulls for it."""
    row = {field.field: record.get(field.field) for field in fields}
    outer = next((field for field in fields if field.explode), None)
    if outer is None:
        yield row
        return
    for item in as_list(row.pop(outer.field) or [None]):
        if outer.data:
            values = item if isinstance(item, Mapping) else {}
            yield from (row | inner for inner in exploded(values, outer.data))
        else:
            yield row | {outer.field: item}


def names_in(template: str) -> list[str]:
    return [name for name in _PLACEHOLDER.findall(template) if name]


class TemplateField:
    """Fills the first of a field's templates whose parts all have a value, and cleans the text."""

    def __init__(self, field: Field) -> None:
        self.name = field.field
        self._templates = [(template, names_in(template)) for template in field.template]
        self._cleaner = FieldCleaner(field)

    def text(self, values: Mapping[str, Any]) -> str | None:
        return self._filled(values)[0]

    def value(self, values: Mapping[str, Any], cleaning: Cleaning) -> Any:
        text, has_decimals = self._filled(values)
        if has_decimals:  # they are spelled with a point, whatever the page's language
            cleaning = replace(cleaning, conventions=replace(cleaning.conventions, locale="en"))
        return self._cleaner.clean(text, cleaning)

    def _filled(self, values: Mapping[str, Any]) -> tuple[str | None, bool]:
        for template, names in self._templates:
            parts = [values.get(name) for name in names]
            if not any(part in _ABSENT for part in parts):
                text = _PLACEHOLDER.sub(
                    lambda found: _spelled(values[found[1]]) if found[1] else found[0][0], template
                )
                return text, any(isinstance(part, float) and part % 1 for part in parts)
        return None, False


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spelled, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
