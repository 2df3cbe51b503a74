"""Read a step's fields from JSON values, by JMESPath."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError

from webmine.config.fields import Field
from webmine.errors import ConfigError, PageError
from webmine.extractors.css import JsonPath
from webmine.extractors.json_functions import AddedFunctions
from webmine.extractors.lookups import IdLookup, JsonDocument
from webmine.page.text import visible_text
from webmine.page.tree import parse

MAX_EXPRESSION_LENGTH = 4_000

OPTIONS = jmespath.Options(custom_functions=AddedFunctions())
_KEYS_FOR_HTML = ("xpath", "label", "attr", "heading", "within", "without")
# "a<b and c>d" is no HTML, so a tag counts only if it closes, or is one that needs no closing.
_MARKUP = r"{lt}(?:/[a-z][a-z0-9]*|(?:br|hr|p|li) ?/?){gt}|{lt}img "
_TAG = re.compile(_MARKUP.format(lt="<", gt=">"), re.IGNORECASE)
_ESCAPED_TAG = re.compile(_MARKUP.format(lt="&lt;", gt="&gt;"), re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,30});", re.IGNORECASE)


class Expression:
    """A checked JMESPath expression. `path` is its place in the step."""

    def __init__(self, source: str, *path: str | int) -> None:
        self._source = source
        try:
            if len(source) > MAX_EXPRESSION_LENGTH:
                raise RecursionError
            self._parsed = jmespath.compile(source)
            self._search(None)  # finds unknown functions
        except RecursionError:
            raise ConfigError("is too long for a JMESPath expression", path) from None
        except (JMESPathError, ValueError) as error:
            raise ConfigError(
                f'"{source}" is not valid JMESPath{_hint(source, error)}', path
            ) from None

    def search(self, value: Any) -> Any:
        try:
            return self._search(value)
        except (JMESPathError, ValueError, ArithmeticError, RecursionError) as error:
            raise PageError(f'the JMESPath "{self._source}" failed: {error}') from None

    def _search(self, value: Any) -> Any:
        try:
            return self._parsed.search(value, OPTIONS)
        except (JMESPathTypeError, TypeError):  # such as join() on a value that this record lacks
            return None


class JsonFieldReader:
    """Reads one field's raw value from a JSON record."""

    def __init__(self, field: Field, path: JsonPath) -> None:
        for key in _KEYS_FOR_HTML:
            if getattr(field, key, None) not in (None, [], "text", False):
                cause = (
                    'has no meaning in JSON. Use "find" with JMESPath, and "type": "url" for a link'
                )
                raise ConfigError(cause, (*path, key))
        self.name = field.field
        self._field = field
        self._finds = [Expression(find, *path, "find", i) for i, find in enumerate(field.find)]
        self._children: Sequence[JsonFieldReader] = self.for_fields(field.data, path)
        self._lookup = None
        if lookup := field.lookup:
            self._lookup = IdLookup(
                Expression(lookup.id, *path, "lookup", "id").search,
                Expression(lookup.entries, *path, "lookup", "in").search,
                Expression(lookup.by, *path, "lookup", "by").search if lookup.by else None,
            )
        is_edited = field.data or field.regex or field.remove or field.replace
        self._keeps_lists = not is_edited and "type" not in field.model_fields_set
        self._wants_text = field.type == "text" and "type" in field.model_fields_set

    @classmethod
    def for_fields(cls, fields: Sequence[Field], path: JsonPath = ()) -> list[Self]:
        return [cls(field, (*path, "data", index)) for index, field in enumerate(fields)]

    def read(self, record: Any, document: JsonDocument | None = None) -> Any:
        """`document` is the JSON that the record stands in."""
        if document and self._field.from_page:
            return document.once(self, lambda top: self._shaped(self._find(top), document))
        if self._lookup:
            entries = self._lookup.entries_for(record, document or JsonDocument(record))
            if isinstance(entries, list):
                return self._shaped(list(map(self._find_in_entry, entries)), document)
            return self._shaped(self._find_in_entry(entries), document)
        return self._shaped(self._find(record), document)

    def _shaped(self, found: Any, document: JsonDocument | None) -> Any:
        if not isinstance(found, list):
            return self._value(found, document)
        values = [self._value(entry, document) for entry in found]
        if self._field.many or self._keeps_lists:
            return values or None
        return values[0] if values else None

    def _find_in_entry(self, entry: Any) -> Any:
        return entry if self._children and not self._finds else self._find(entry)

    def _find(self, record: Any) -> Any:
        if not self._finds:
            return record.get(self.name) if isinstance(record, Mapping) else record
        found = (expression.search(record) for expression in self._finds)
        return next((value for value in found if value not in (None, "", [], {})), None)

    def _value(self, value: Any, document: JsonDocument | None) -> Any:
        if self._children and value is not None:
            return {child.name: child.read(value, document) for child in self._children}
        value = self._simplified(value)
        if isinstance(value, str):
            return value if self._field.type == "html" else without_markup(value)
        if self._wants_text and isinstance(value, int | float):
            return str(value).lower()
        return value

    def _simplified(self, value: Any) -> Any:
        """A subclass may turn an object into one value, for a field with no nested fields."""
        return value


def without_markup(text: str) -> str:
    """Return HTML as it reads on screen, and any other string as it is."""
    if "&" in text and not _TAG.search(text):
        is_escaped_html = _ESCAPED_TAG.search(text)
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if not is_escaped_html:
            return text
    return visible_text(parse(text)) if _TAG.search(text) else text


def with_public_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    """A leading `_` marks webmine's own keys, so `_id` becomes `id`, or `id_` if that is taken."""
    renamed: dict[str, Any] = {}
    for key, value in record.items():
        name = key
        if key.startswith("_"):
            name = key.lstrip("_") or "value"
            while name in record or name in renamed:
                name += "_"
        renamed[name] = value
    return renamed


def _hint(source: str, error: Exception) -> str:
    if source.startswith("$"):
        return '. Leave out the "$." of JSONPath'
    if re.search(r"\w[-:]\w|@\w|[^\x00-\x7f]", source):
        return (
            '. A key with other signs than a-z, digits and _ goes in double quotes: \\"job-title\\"'
        )
    return ": " + str(error).splitlines()[0].removesuffix(", for expression:").rstrip(":")
