"""Find the data that Nuxt, SvelteKit and React Router pack into a page, and unpack it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from webmine.extractors.devalue import read_table
from webmine.extractors.json_text import MAX_JSON_DEPTH, bare_values, read_document
from webmine.extractors.script_expressions import built_values
from webmine.extractors.turbo_stream import enqueued_table, read_turbo_table
from webmine.page.tree import Node
from webmine.values.json_values import find_all, objects_in

logger = logging.getLogger(__name__)

# A payload names a value once and may use it without end. Its copy may have one value for each of
# its characters, or this many if that is more. A long text counts as several values.
MIN_ALLOWED_VALUES = 200_000
_CHARACTERS_PER_VALUE = 100

# A word that tells a framework's script, and the variable that holds its data.
_VARIABLES = {"__NUXT__": "__NUXT__", "__sveltekit": "data"}


def payloads_in(scripts: Iterable[Node], variable: str | None, url: str) -> Iterator[Any]:
    """Yield the payloads in a page's scripts; with a `variable`, those that are given to it."""
    for script in scripts:
        attributes, source = script.attributes, script.text()
        if attributes.get("id") == "__NUXT_DATA__" or "data-nuxt-data" in attributes:
            table = next(bare_values(source), None)
            if table and isinstance(table, list) and "__NUXT__" in (variable or "__NUXT__"):
                yield copied(read_table(table), len(source), url)
        elif "data-sveltekit-fetched" in attributes and not variable:
            # The answer of an API, which the server has fetched for the page.
            for answer in objects_in(next(bare_values(source), None)):
                with suppress(ValueError):
                    yield read_document(str(answer.get("body")))
        elif not variable and (table := enqueued_table(source)):
            yield copied(read_turbo_table(table), len(source), url)
        elif name := variable or _variable_in(source):
            for value in filter(None, built_values(source, name)):
                yield copied(value, len(source), url)


def is_packed(answer: Any) -> bool:
    """Tell whether an answer is Nuxt's `_payload.json` or SvelteKit's `__data.json`."""
    if isinstance(answer, dict):
        return answer.get("type") == "data" and isinstance(answer.get("nodes"), list)
    root = answer[0] if isinstance(answer, list) and answer else None
    if isinstance(root, dict):
        return "prerenderedAt" in root and all(type(value) is int for value in root.values())
    return root == ["ShallowReactive", 1]


def unpacked(answer: Any, url: str) -> Any:
    """Return the data of an answer that `is_packed`."""
    size = sum(len(str(value)) for value in find_all(answer, object) if not _has_members(value))
    if isinstance(answer, list):
        return copied(read_table(answer), size, url)
    nodes = []
    for node in answer["nodes"]:
        table = node.get("data") if isinstance(node, dict) else None
        if table and isinstance(table, list):
            node = node | {"data": read_table(table)}
        nodes.append(node)
    return copied(answer | {"nodes": nodes}, size, url)


def _variable_in(source: str) -> str | None:
    return next((variable for word, variable in _VARIABLES.items() if word in source), None)


def _has_members(value: Any) -> bool:
    return isinstance(value, dict | list)


def copied(root: Any, characters: int, url: str) -> Any:
    """Copy a value that shares its parts into a tree. A value inside itself becomes None.

    The copy goes level by level, so that only the deepest values are lost if it grows too large.
    """
    allowed = max(MIN_ALLOWED_VALUES, characters)
    top = [root]
    # The places that still hold an original: a holder, a key, and the ids of the originals above.
    level: list[tuple[Any, Any, tuple[int, ...]]] = [(top, 0, ())] if _has_members(root) else []
    for depth in range(MAX_JSON_DEPTH + 1):
        for holder, key, _ in level:
            allowed -= _size(holder[key])
            if allowed < 0:
                break
        if not level or allowed < 0 or depth == MAX_JSON_DEPTH:
            break
        level = [below for place in level for below in _copy_members(*place)]
    if level:
        message = "%s: its data payload is too large to follow; objects on level %d are left out"
        logger.warning(message, url, depth)
    for holder, key, _ in level:
        holder[key] = None
    return top[0]


def _size(value: Any) -> int:
    members = [*value, *value.values()] if isinstance(value, dict) else value
    characters = sum(len(member) for member in members if isinstance(member, str))
    return len(value) + characters // _CHARACTERS_PER_VALUE


def _copy_members(
    holder: Any, key: Any, above: tuple[int, ...]
) -> Iterator[tuple[Any, Any, tuple[int, ...]]]:
    """Put a shallow copy in one place, and yield the places in it that need a copy in turn."""
    above = (*above, id(holder[key]))
    copy = holder[key] = holder[key].copy()
    for name in copy if isinstance(copy, dict) else range(len(copy)):
        if id(copy[name]) in above:
            copy[name] = None
        elif _has_members(copy[name]):
            yield copy, name, above
