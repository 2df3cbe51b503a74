"""Follow the references in normalised JSON, so that each record holds its own parts.

Apollo and Relay keep each object once, under an id, and write `{"__ref": id}` elsewhere. JSON:API
writes `{"type": ..., "id": ...}` for an object in `included`. Some pages nest JSON in a string, and
Astro writes each value as a pair of its type and itself.
"""

import re
from contextlib import suppress
from typing import Any

from webmine.errors import PageError
from webmine.extractors.json_text import TOO_DEEP, read_document
from webmine.extractors.payloads import copied
from webmine.values.json_values import find_all, objects_in

_MIN_NESTED_JSON = 200
_STORE_ROOTS = ("ROOT_QUERY", "client:root")
_WITH_ARGUMENTS = re.compile(r"(\w+)(?:\(.*\)|:\{.*\})", re.DOTALL)
_JSON_START = ('{"', '[{"')
# Stores and nested JSON are looked for this near the top.
_LEVELS = 7
_MEMBERS = 200


def has_references(document: Any) -> bool:
    """Tell whether `resolved` would give more than the document shows."""
    if _is_json_api(document) or _is_astro(document):
        return True
    level = [document]
    for depth in range(_LEVELS):
        objects = [value for value in level if isinstance(value, dict)]
        if any(root in value for value in objects for root in _STORE_ROOTS):
            return True
        level = [member for value in objects if len(value) < _MEMBERS for member in value.values()]
        if depth < 3 and any(map(_is_nested_json, level)):
            return True
    return False


def resolved(document: Any, url: str) -> Any:
    """Return a copy of the document with each reference replaced by its object."""
    size = sum(len(text) + 4 for text in find_all(document, str))
    try:
        root = _from_astro([0, document]) if _is_astro(document) else _expanded(document)
    except RecursionError:
        raise PageError(TOO_DEEP) from None
    for store in [value for value in find_all(root, dict) if _is_store(value)]:
        _link_store(store)
    if _is_json_api(root):
        _link_included(root)
    return copied(root, size, url)


def _is_nested_json(value: Any) -> bool:
    return (
        isinstance(value, str) and len(value) > _MIN_NESTED_JSON and value.startswith(_JSON_START)
    )


def _expanded(value: Any) -> Any:
    """Copy a value, and read the JSON in its strings."""
    if isinstance(value, str) and value.startswith(_JSON_START):
        with suppress(ValueError):
            return read_document(value)
    if isinstance(value, dict):
        return {key: _expanded(member) for key, member in value.items()}
    return list(map(_expanded, value)) if isinstance(value, list) else value


def _is_store(value: dict[str, Any]) -> bool:
    return any(isinstance(value.get(root), dict) for root in _STORE_ROOTS)


def _link_store(store: dict[str, Any]) -> None:
    """Link the store's objects, and name each field without its arguments where that is clear."""

    def target(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("__refs"), list):
            return [store.get(str(name)) for name in value["__refs"]]
        if value.get("type") == "json" and len(value) == 2:
            return value.get("json")
        is_old_form = value.get("type") == "id" and "generated" in value
        name = value.get("id") if is_old_form else value.get("__ref")
        return store.get(name) if isinstance(name, str) else value

    for holder in [value for value in find_all(store, object) if isinstance(value, dict | list)][
        1:
    ]:
        if isinstance(holder, list):
            holder[:] = map(target, holder)
            continue
        members = [(key, target(value)) for key, value in holder.items()]
        bare = [found[1] if (found := _WITH_ARGUMENTS.fullmatch(k)) else k for k, _ in members]
        if "__ref" not in holder:
            written = set(holder)
            holder.clear()
            for name, (key, value) in zip(bare, members, strict=True):
                holder[key if name in holder or name in written else name] = value


def _is_json_api(document: Any) -> bool:
    if not isinstance(document, dict) or not objects_in(document.get("included")):
        return False
    return any("relationships" in resource for resource in objects_in(document.get("data")))


def _link_included(document: dict[str, Any]) -> None:
    """Give each related resource its attributes. Its own relations stay as they are written."""
    resources = [*objects_in(document["included"]), *objects_in(document["data"])]
    known = {(str(r.get("type")), str(r.get("id"))): r for r in resources}
    for resource in objects_in(document["data"]):
        relations = resource.get("relationships")
        for relation in objects_in(list(relations.values()) if isinstance(relations, dict) else []):
            for link in objects_in(relation.get("data")):
                whole = known.get((str(link.get("type")), str(link.get("id"))), {})
                link.update({key: value for key, value in whole.items() if key != "relationships"})


def _is_astro(document: Any) -> bool:
    if not isinstance(document, dict) or not all(map(_is_pair, document.values())):
        return False
    return any(isinstance(pair[-1], dict | list) for pair in document.values())


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) in (1, 2) and type(value[0]) is int


def _from_astro(pair: Any) -> Any:
    value = [*pair, None][1] if _is_pair(pair) else pair
    if isinstance(value, dict):
        return {key: _from_astro(member) for key, member in value.items()}
    return list(map(_from_astro, value)) if isinstance(value, list) else value
