"""Take a recorded request apart into its parameters, change them, and write it as a step's keys."""

import json
import re
from contextlib import suppress
from copy import deepcopy
from typing import Any, Literal, NamedTuple, Self
from urllib.parse import parse_qsl, quote, unquote, unquote_plus, urlsplit

from webmine.config.steps import MAX_BODY_DEPTH
from webmine.page.recording import Call
from webmine.page.submission import FORM_TYPE, JSON_TYPE
from webmine.values.json_values import Keys, leaves, nests_deeper_than

# A config would read brackets in a URL as ranges and parameters.
ESCAPED_BRACKETS = {ord(bracket): f"%{ord(bracket):02X}" for bracket in "[]{}"}

# The browser or the crawl sends these by itself, or they hold for one request only.
_UNWRITTEN_HEADER = re.compile(
    r"accept-encoding|cache-control|connection|content-length|dnt|host|if-.*|origin|pragma|priority"
    r"|referer|sec-.*|upgrade-insecure-requests|user-agent|baggage|.*trace.*|newrelic|:.*"
)


class Parameter(NamedTuple):
    """Where a value stands in a request. Further keys lead into JSON."""

    part: Literal["path", "query", "body", "header"]
    keys: Keys

    @property
    def name(self) -> str:
        """The innermost name; a segment of the path has none."""
        return next((key for key in reversed(self.keys) if isinstance(key, str)), "")


class ApiRequest:
    """A request whose parameters can be read, set and removed. Those left keep their spelling."""

    def __init__(self, call: Call) -> None:
        parts = urlsplit(call.url)
        self.method = call.method
        self._origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        self._segments = parts.path.split("/")
        self._query = [pair for pair in parts.query.split("&") if pair]
        self.headers = {
            name: value
            for name, value in call.headers.items()
            if not _UNWRITTEN_HEADER.fullmatch(name) and (name, value) != ("accept", "*/*")
        }
        self._is_form = "urlencoded" in self.headers.get("content-type", "")
        self.body = self._parse_body(call.body)
        # A body that cannot be taken apart may hide a token.
        has_known_body = self.body is not None or not call.body
        self.is_writable = has_known_body and self.method in ("GET", "POST", "PUT")

    @property
    def url(self) -> str:
        query = "&".join(self._query)
        return self._origin + "/".join(self._segments) + (f"?{query}" if query else "")

    def values(self) -> dict[Parameter, Any]:
        found = {Parameter("path", (i,)): unquote(s) for i, s in enumerate(self._segments) if s}
        for pair in self._query:
            name, _, text = map(unquote_plus, pair.partition("="))
            for keys, value in leaves(_parsed(text) or text, (name,)):
                found[Parameter("query", keys)] = value
        for keys, value in leaves(self.body or {}):
            found[Parameter("body", keys)] = value
        return found | {Parameter("header", (name,)): text for name, text in self.headers.items()}

    def with_value(self, parameter: Parameter, value: Any) -> Self:
        """Return a copy with another value. With None, the parameter is left out."""
        changed, (first, *inner) = deepcopy(self), parameter.keys
        if parameter.part == "path":
            changed._segments[int(first)] = quote(str(value), "")
        elif parameter.part == "header":
            changed.headers.pop(str(first), None)
            changed.headers |= {} if value is None else {str(first): value}
        elif parameter.part == "body":
            _set(changed.body, parameter.keys, value)
        else:
            pairs = (_changed_pair(pair, str(first), tuple(inner), value) for pair in self._query)
            changed._query = [pair for pair in pairs if pair]
        return changed

    def step_keys(self) -> dict[str, Any]:
        """Return the `url`, `method`, `headers` and `body` of a step that sends this request."""
        step: dict[str, Any] = {"url": self.url.translate(ESCAPED_BRACKETS)}
        if self.method != ("POST" if self.body else "GET"):
            step["method"] = self.method
        headers = {name.title(): value for name, value in self.headers.items()}
        if self._is_form:
            headers["Content-Type"] = FORM_TYPE
        elif self.body is None or JSON_TYPE in headers.get("Content-Type", ""):
            headers.pop("Content-Type", None)
        step |= {"headers": headers} if headers else {}
        return step | ({} if self.body is None else {"body": deepcopy(self.body)})

    def _parse_body(self, body: bytes) -> Any:
        try:
            text = body.decode()
        except UnicodeDecodeError:
            return None
        if (document := _parsed(text)) is not None:
            if self._is_form:  # as jQuery labels any text that it sends
                self._is_form, self.headers["content-type"] = False, JSON_TYPE
            return document
        if "multipart/form-data" in self.headers.get("content-type", ""):
            pairs = re.findall(r'; name="([^"]*)"\r\n\r\n(.*?)\r\n--', text, re.DOTALL)
            self._is_form = True  # servers that take the one kind of form mostly take the other
        elif self._is_form:
            pairs = parse_qsl(text, keep_blank_values=True)
        else:
            return None
        by_name: dict[str, list[str]] = {}
        for name, value in pairs:
            by_name.setdefault(name, []).append(value)
        return {name: texts if texts[1:] else texts[0] for name, texts in by_name.items()} or None


def _parsed(text: str) -> Any:
    """Return the object or the list that a text spells, or else None."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            document = json.loads(text)
            return None if nests_deeper_than(document, MAX_BODY_DEPTH) else document
    return None


def _set(document: Any, keys: Keys, value: Any) -> None:
    *parents, last = keys
    with suppress(LookupError, TypeError):  # this request does not have it
        for key in parents:
            document = document[key]
        if value is None and isinstance(document, dict):
            del document[last]
        else:
            document[last] = value


def _changed_pair(pair: str, name: str, inner: Keys, value: Any) -> str:
    key, _, text = pair.partition("=")
    if unquote_plus(key) != name:
        return pair
    if inner:
        document = _parsed(unquote_plus(text))
        _set(document, inner, value)
        value = json.dumps(document, separators=(",", ":"), ensure_ascii=False)
    return "" if value is None else f"{key}={quote(str(value), '')}"
