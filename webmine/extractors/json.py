"""Records from JSON: an API's answer, or data inside a page's scripts."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from webmine.config.steps import Step
from webmine.config.validation import Model, validate_part
from webmine.errors import PageError
from webmine.extractors.css import checked
from webmine.extractors.flight import FLIGHT_VARIABLE, component_properties, is_flight, stream_in
from webmine.extractors.json_fields import Expression, JsonFieldReader, with_public_keys
from webmine.extractors.json_text import read_document, script_values
from webmine.extractors.lookups import JsonDocument
from webmine.extractors.payloads import is_packed, payloads_in, unpacked
from webmine.extractors.protocol import OWN_LINK
from webmine.extractors.references import resolved
from webmine.page.css import compile_css
from webmine.page.page import MAX_BODY_BYTES, Page
from webmine.values.json_values import find_all, objects_in

_MAX_ERROR_LENGTH = 200


class JsonOptions(Model):
    """The `options` of a step with the json extractor."""

    script: str | None = None
    """CSS for the elements of an HTML page that hold the JSON."""
    attr: str | None = None
    """The attribute of those elements that holds it. Absent: their content."""
    variable: str | None = None
    """The name that a script assigns the data to, such as `window.__STATE__`."""
    resolve: bool = False
    """Replace references, as Apollo and JSON:API write them, by what they stand for."""


class JsonExtractor:
    """Reads one record from each entry of the JSON that the step's `selector` finds."""

    def __init__(self, step: Step) -> None:
        self._options = options = validate_part(JsonOptions, step.options, "options")
        self._scripts = checked(compile_css, options.script or "script", "options", "script")
        self._selector = Expression(step.selector, "selector") if step.selector else None
        self._readers = JsonFieldReader.for_fields(step.data)
        self._gives_link = bool(step.next)

    def extract(self, page: Page) -> Iterator[dict[str, Any]]:
        for document in self.documents(page):
            found = self._selector.search(document) if self._selector else document
            if found is None and (message := api_error(document)):
                # An error must not look like the list's end, or later records would count as
                # removed.
                raise PageError(f"the API answered with an error: {message}")
            whole = JsonDocument(document)
            for entry in found if isinstance(found, list) else [found]:
                if entry not in (None, {}):
                    yield self._record(entry, whole)

    def documents(self, page: Page) -> list[Any]:
        """Return the JSON values that the selector runs on.

        A framework's payload is followed only if the step finds nothing in the JSON as it is
        written, since a config may pick values from the payload's table by their positions.
        """
        text = text_of(page)
        if is_flight(text):
            return self._resolved([component_properties(text.encode(), page.url)], page)
        if not text.lstrip().startswith("<"):
            written = self._resolved(self._of_body(text), page)
            if len(written) == 1 and is_packed(written[0]) and not self._has_values(written[0]):
                return self._first_selected([unpacked(written[0], page.url)]) or written
            return written
        if self._options.variable == FLIGHT_VARIABLE and (stream := stream_in(page.root)):
            return self._resolved([component_properties(stream, page.url)], page)
        written = self._resolved(self._embedded(page), page)
        if any(map(self._has_values, written)):
            return written
        scripts = self._scripts.select(page.root)
        payloads = payloads_in(scripts, self._options.variable, page.url)
        if self._options.resolve:
            payloads = (resolved(payload, page.url) for payload in payloads)
        if found := self._first_selected(payloads) or written:
            return found
        if place := self._options.variable or self._options.script:
            raise PageError(f'it has no JSON in "{place}"')
        raise PageError(
            'it is HTML, not JSON. For JSON inside it, give "script" or "variable" in "options"'
        )

    def _resolved(self, documents: list[Any], page: Page) -> list[Any]:
        if not self._options.resolve:
            return documents
        return [resolved(document, page.url) for document in documents]

    def _has_values(self, document: Any) -> bool:
        if self._selector:
            return _holds_a_value(self._selector.search(document))
        values = (reader.read(entry) for entry in objects_in(document) for reader in self._readers)
        return not self._readers or any(map(_holds_a_value, values))

    def _first_selected(self, documents: Iterable[Any]) -> list[Any]:
        for document in documents:
            if self._selector and self._selector.search(document) is not None:
                return [document]
            if not self._selector and self._has_values(document):
                return [document]
        return []

    def _of_body(self, text: str) -> list[Any]:
        try:
            return [read_document(text)] if text.strip() else []
        except ValueError as error:
            # The page may be a script file.
            variable = self._options.variable
            found = list(script_values(text, variable)) if variable else []
            if found:
                return found
            raise PageError(f"it is not valid JSON: {error}") from None

    def _embedded(self, page: Page) -> list[Any]:
        """Return the JSON at the place that the options name, or else the first selected."""
        values = self._script_values(page)
        if self._options.script or self._options.variable:
            return list(values)
        return self._first_selected(values) if self._selector else []

    def _script_values(self, page: Page) -> Iterator[Any]:
        attribute = self._options.attr
        for node in self._scripts.select(page.root):
            source = node.attributes.get(attribute.lower()) if attribute else node.text()
            yield from script_values(source or "", self._options.variable)

    def _record(self, entry: Any, document: JsonDocument) -> dict[str, Any]:
        if self._readers:
            record = {reader.name: reader.read(entry, document) for reader in self._readers}
        elif isinstance(entry, dict):
            record = with_public_keys(entry)
        elif isinstance(entry, list):
            record = {f"column_{number}": value for number, value in enumerate(entry, 1)}
        else:
            record = {"value": entry}
        if self._gives_link:
            record[OWN_LINK] = entry.get("url") if isinstance(entry, dict) else entry
        return record


def _holds_a_value(found: Any) -> bool:
    return any(isinstance(value, str | int | float) for value in find_all(found, object))


def api_error(document: Any) -> str:
    error = isinstance(document, dict) and (document.get("error") or document.get("errors"))
    return json.dumps(error, ensure_ascii=False)[:_MAX_ERROR_LENGTH] if error else ""


def text_of(page: Page) -> str:
    """JSON is UTF-8, whatever a `<meta>` inside one of its strings says."""
    if not page.forced_encoding and len(page.body) <= MAX_BODY_BYTES and b"\0" not in page.body[:4]:
        with suppress(UnicodeDecodeError):
            return page.body.decode("utf-8-sig")
    return page.text
