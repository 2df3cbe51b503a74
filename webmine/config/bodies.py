"""A step's `body`: filling its `{name}` parameters, setting its paging value, and encoding it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote_plus

from webmine.config.secrets import masked
from webmine.config.url_templates import PARAMETER
from webmine.page.submission import FORM_TYPE, JSON_TYPE, encode_pairs
from webmine.values.json_values import find_all

if TYPE_CHECKING:
    from webmine.config.steps import Step

# Braces in a GraphQL document are its own; its values go in "variables".
_GRAPHQL = re.compile(r"\s*(?:(?:query|mutation|fragment)\b[^{}]*)?\{[^{}\"]*[({]")


def is_graphql(text: str) -> bool:
    return bool(_GRAPHQL.match(text))


def parameters_in(value: Any) -> list[str]:
    texts = (text for text in find_all(value, str) if not _GRAPHQL.match(text))
    return list(dict.fromkeys(name for text in texts for name in PARAMETER.findall(text)))


def filled(value: Any, values: Mapping[str, Any], spell: Callable[[str], str] = str) -> Any:
    """Put `values` into every text. A text that is one parameter takes the value's own type."""
    if isinstance(value, dict):
        return {name: filled(entry, values) for name, entry in value.items()}
    if isinstance(value, list):
        return [filled(entry, values) for entry in value]
    if not isinstance(value, str):
        return value
    text = masked(value)
    if _GRAPHQL.match(text):
        return text
    whole = PARAMETER.fullmatch(text)
    if whole and spell is str:
        return values.get(whole[1])
    return PARAMETER.sub(lambda found: spell(as_text(values.get(found[1]))), text)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value)


def escaper(content_type: str, codec: str) -> Callable[[str], str]:
    """Return the function that escapes a value for a body of this type."""
    if "json" in content_type:
        return lambda text: json.dumps(text)[1:-1]
    if "urlencoded" in content_type:
        return lambda text: quote(text, "", codec, "xmlcharrefreplace")
    return escape if "xml" in content_type else lambda text: text


def content_type_of(step: Step) -> str:
    for name, value in step.headers.items():
        if name.lower() == "content-type":
            return value
    body = step.body
    if isinstance(body, str) and not body.lstrip().startswith(("{", "[")):
        return "application/xml" if body.lstrip().startswith("<") else FORM_TYPE
    return JSON_TYPE


def encode_body(step: Step, values: Mapping[str, Any], cursor: Any, codec: str) -> bytes:
    """`cursor` is the paging parameter's value, if it has one and belongs in the body."""
    kind = content_type_of(step).lower()
    name = (step.paging.param or step.paging.by) if step.paging else ""
    body = _parsed(step)
    if isinstance(body, str):
        text: str = filled(body, values, escaper(kind, codec))
        if cursor is not None:
            text = with_query_value(f"?{text}", name, str(cursor), codec)[1:]
        return text.encode("utf-8" if "json" in kind else codec, "xmlcharrefreplace")
    body = filled(body or {}, values)
    place = None if cursor is None else _place_of(body, name, is_flat="urlencoded" in kind)
    if place:
        parent, key = place
        parent[key] = str(cursor) if isinstance(parent.get(key), str) else cursor
    if "urlencoded" in kind and isinstance(body, dict):
        lists = ((n, v if isinstance(v, list) else [v]) for n, v in body.items() if v is not None)
        pairs = ((n, as_text(entry)) for n, entries in lists for entry in entries)
        return encode_pairs(pairs, codec).encode()
    return json.dumps(body, separators=(",", ":")).encode()


def parameter_in_body(step: Step, url: str) -> tuple[bool, Any]:
    """Tell whether the paging parameter goes in the body, and what the first page has there."""
    paging = step.paging
    if paging is None or paging.url or paging.place == "query":
        return False, None
    name, body = paging.param or paging.by, _parsed(step)
    if paging.place is None and (body is None or query_value(url, name) is not None):
        return False, None
    if isinstance(body, str):
        return True, query_value(f"?{body}", name)
    place = _place_of(deepcopy(body or {}), name, is_flat=False)
    if place is None:
        return True, None
    parent, key = place
    return True, parent.get(key)


def query_value(url: str, name: str) -> str | None:
    pairs = (pair.partition("=") for pair in url.partition("?")[2].split("&"))
    return next((unquote_plus(value) for key, _, value in pairs if unquote_plus(key) == name), None)


def with_query_value(url: str, name: str, value: str, codec: str) -> str:
    """The other parameters keep their bytes, whatever their charset."""
    path, _, query = url.partition("?")
    pairs = [pair for pair in query.split("&") if pair]
    places = [i for i, pair in enumerate(pairs) if unquote_plus(pair.partition("=")[0]) == name]
    place = places[0] if places else len(pairs)
    pairs[place : place + 1] = [encode_pairs([(name, value)], codec)]
    return f"{path}?{'&'.join(pairs)}"


def _parsed(step: Step) -> Any:
    """JSON that is written as a string is read, so that its paging value can be set."""
    if isinstance(step.body, str) and "json" in content_type_of(step).lower():
        with suppress(ValueError, RecursionError):
            return json.loads(step.body)
    return step.body


def _place_of(body: Any, name: str, is_flat: bool) -> tuple[dict[str, Any], str] | None:
    """Follow a dotted name to the object that holds its last part, making what is missing."""
    if not isinstance(body, dict | list):
        return None
    *parents, key = [name] if is_flat or name in body else name.split(".")
    for part in parents:
        if isinstance(body, list) and part.isdecimal() and int(part) < len(body):
            body = body[int(part)]
        elif isinstance(body, dict):
            body[part] = body.get(part) or {}
            body = body[part]
    return (body, key) if isinstance(body, dict) else None
