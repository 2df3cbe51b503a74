"""Read a step's fields from a schema.org entity, however the page has nested its values."""

import re
from collections.abc import Sequence
from typing import Any

from webmine.config.fields import Field
from webmine.config.validation import as_list
from webmine.extractors.css import JsonPath
from webmine.extractors.json_fields import Expression, JsonFieldReader
from webmine.extractors.lookups import JsonDocument
from webmine.extractors.metadata_amounts import AMOUNT_KEYS
from webmine.extractors.property_shapes import STEP_KEYS, shaped, simplified, steps_in
from webmine.extractors.text_reading import has_edges, without_edges

_PATH = re.compile(r"\w+(?:\[\d+\])?(?:\.\w+(?:\[\d+\])?)*")
_INDEX = re.compile(r"\[\d+\]")
_NAMING_KEYS = ("name", "text", "url", "contentUrl")
_WORD = re.compile(r"\w+")


class MetadataFieldReader(JsonFieldReader):
    """Reads one field from an entity, in the shape that its property has on every page."""

    _children: Sequence["MetadataFieldReader"]

    def __init__(self, field: Field, path: JsonPath) -> None:
        super().__init__(field, path)
        self._sources = field.find or [field.field]
        self.words: set[str] = {word for source in self._sources for word in _WORD.findall(source)}
        self.words.update(*(child.words for child in self._children))
        # Edits, and types such as `currency`, need a price as the page has written it.
        self.needs_text: bool = any(child.needs_text for child in self._children) or bool(
            field.regex
            or field.remove
            or field.replace
            or ("type" in field.model_fields_set and field.type not in ("price", "number"))
        )
        # The property that is read. An expression such as `author[*].name` sets its own shape.
        first = self._sources[0]
        keys = _WORD.findall(_INDEX.sub("", first)) if _PATH.fullmatch(first) else [""]
        self._key = keys[-1]
        # The names of several authors have the shape of the authors.
        self._shape_key = keys[-2] if len(keys) > 1 and keys[-1] in _NAMING_KEYS else keys[-1]

    def read(self, record: Any, document: JsonDocument | None = None) -> Any:
        value = super().read(record, document)
        field = self._field
        if value is None or field.many or not self._key or not self._keeps_lists:
            return value
        if field.field == f"{self._shape_key}s":  # such as `images`, from `image`
            return as_list(value)
        is_one_entry = "[" in self._sources[0] and not isinstance(value, list)
        return value if is_one_entry else shaped(self._shape_key, value)

    def _find(self, record: Any) -> Any:
        if not isinstance(record, dict):
            return super()._find(record)
        if "itemListElement" not in self.words and (self._key or "text" in self.words):
            record = record | {key: steps_in(record[key]) for key in STEP_KEYS & record.keys()}
        if not self._finds:
            return record.get(self.name)
        for source, expression in zip(self._sources, self._finds, strict=True):
            found = expression.search(record)
            if found in (None, []):
                found = _search_other_nesting(source, expression, record)
                if self._key in AMOUNT_KEYS and not self._field.many and isinstance(found, list):
                    # None of several different amounts is the one that was asked for.
                    found = found[0] if found and found.count(found[0]) == len(found) else None
            if found not in (None, "", [], {}):
                return found
        return None

    def _simplified(self, value: Any) -> Any:
        if isinstance(value, str) and self._field.type == "text" and has_edges(value):
            return without_edges(value)
        return simplified(self._key, value)


def _search_other_nesting(source: str, expression: Expression, record: dict[str, Any]) -> Any:
    """`author.name` and `author[0].name` are both right, as pages have it both ways."""
    key = next((word for word in _WORD.findall(source) if word in record), None)
    if key is None:
        return None
    values = as_list(record[key])
    if not source.startswith(f"{key}."):
        found = expression.search(record | {key: values})
        objects = list(map(_as_object, values))
        return expression.search(record | {key: objects}) if found in (None, []) else found
    each = (expression.search({key: _as_object(value)}) for value in values)
    found = [value for value in each if value is not None]
    return found[0] if len(found) == 1 else found


def _as_object(entry: Any) -> Any:
    """A text in place of an object is the object's name, or its address."""
    if not isinstance(entry, str):
        return entry
    return {"url" if entry.startswith(("http://", "https://")) else "name": entry}
