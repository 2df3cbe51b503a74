"""Read the table in which the library turbo-stream packs the data of Remix and React Router.

The table is a JSON array, whose first entry is the root. An array in it holds the positions of its
entries. An object is `{"_3": 4}`, with the positions of a key and of its value. An array that
begins with a letter is a typed value, such as `["D", 1772582400000]`.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from webmine.extractors.json_text import TOKEN, read_document, unquoted

_ENQUEUE = re.compile(r"streamController\.enqueue\(")


def enqueued_table(source: str) -> list[Any] | None:
    """Return the table that a script hands to the router. Later chunks hold only promises."""
    call = _ENQUEUE.search(source)
    token = call and TOKEN.match(source, call.end())
    with suppress(ValueError):
        if token and token["string"]:
            table = read_document(unquoted(token["string"]).partition("\n")[0])
            return table if isinstance(table, list) else None
    return None


def read_turbo_table(table: list[Any]) -> Any:
    """Return the root, with members in place of positions. It may share values, and have cycles."""
    entries = [_without_collection_type(entry) for entry in table]
    values = [_empty_or_plain(entry) for entry in entries]

    def value_at(position: Any) -> Any:
        # A negative position stands for null, undefined, NaN and the like.
        is_known = type(position) is int and 0 <= position < len(values)
        return values[position] if is_known else None

    for entry, value in zip(entries, values, strict=True):
        if isinstance(entry, dict):
            for key, position in entry.items():
                name = value_at(int(key[1:])) if re.fullmatch(r"_[0-9]{1,9}", key) else key
                if isinstance(name, str | int):
                    value[str(name)] = value_at(position)
        elif isinstance(value, list):
            value.extend(map(value_at, entry))
    return value_at(0)


def _without_collection_type(entry: Any) -> Any:
    """Write a set as an array, and a map or an object with no prototype as an object."""
    kind, *content = entry if entry and isinstance(entry, list) else [None]
    if kind == "M":
        return {f"_{key}": value for key, value in zip(content[::2], content[1::2], strict=False)}
    if kind == "N" and content and isinstance(content[0], dict):
        return content[0]
    return content if kind == "S" else entry


def _empty_or_plain(entry: Any) -> Any:
    if not isinstance(entry, list):
        return {} if isinstance(entry, dict) else entry
    if not entry or not isinstance(entry[0], str):
        return []
    kind, content = entry[0], entry[min(1, len(entry) - 1)]
    with suppress(TypeError, ValueError, OverflowError, OSError):
        if kind == "D":
            return datetime.fromtimestamp(content / 1000, UTC).isoformat()
        if kind == "B":
            return int(content)
    return content if kind == "U" and entry[1:] and isinstance(content, str) else None
