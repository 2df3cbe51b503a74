"""Tell apart the kinds of object in one list, such as products and the banners between them."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from webmine.learning.json_records.paths import literal, quoted_key, spelled

# The share of keys that two arrays, or two entries of one array, have in common if of one kind.
SAME_ARRAYS, SAME_ENTRIES = 0.5, 0.25
MAX_KINDS, KINDS_KEPT = 30, 4

_TYPE_KEYS = ("__typename", "@type", "_type", "type", "kind")
_IDENTIFYING = re.compile(r"(?:\w+_)?(?:id|sku|slug|handle|title|name)")


def likeness(ours: Collection[str], theirs: Collection[str]) -> float:
    return len({*ours} & {*theirs}) / max(len({*ours, *theirs}), 1)


def kinds_among(
    entries: Sequence[Any], arrays: Sequence[Sequence[Any]], is_keyed: bool
) -> Iterator[tuple[str, list[Any]]]:
    """Yield a JMESPath condition, which may be empty, and the objects of each kind.

    `arrays` has the entries by the array that they stand in, if they come from several.
    `is_keyed` says that they are an object's members, which have less reason to be alike.
    """
    objects = [entry for entry in entries if isinstance(entry, dict)]
    groups = [[e for e in array if e and isinstance(e, dict)] for array in arrays]
    kinds = _kinds([*filter(None, groups)], SAME_ARRAYS, False) if len(groups) > 1 else [objects]
    least = SAME_ARRAYS if is_keyed else SAME_ENTRIES
    kinds = [part for kind in kinds for part in _kinds([[e] for e in kind], least, is_keyed)]
    kinds.sort(key=lambda kind: -len(kind) * len(kind[0]))
    for place, kind in enumerate(kinds[:KINDS_KEPT]):
        members = set(map(id, kind))
        others = [entry for entry in entries if id(entry) not in members]
        condition = _condition(kind, others) if others else ""
        if condition is not None:
            yield condition, kind
        elif not place:
            yield "", list(entries)


def _kinds(groups: Sequence[list[Any]], least: float, by_type: bool) -> list[list[Any]]:
    kinds: list[tuple[set[str], Any, list[Any]]] = []
    for group in groups:
        keys = {key for entry in group[:20] for key in entry}
        name = group[0].get("__typename") if by_type else None
        alike = (k for k in kinds if k[1] == name and (name or likeness(k[0], keys) >= least))
        if kind := next(alike, None):
            kind[2].extend(group)
        elif len(kinds) < MAX_KINDS:
            kinds.append((keys, name, list(group)))
    return [members for _, _, members in kinds]


def _condition(kind: list[dict[str, Any]], others: list[Any]) -> str | None:
    """Prefer a condition that a later record with a missing value still meets."""
    strays = [other if isinstance(other, dict) else {} for other in others]
    for key in _TYPE_KEYS:
        name = kind[0].get(key)
        is_shared = isinstance(name, str) and all(entry.get(key) == name for entry in kind)
        if is_shared and all(stray.get(key) != name for stray in strays):
            return f"{quoted_key(key)} == {literal(str(name))}"
    ours, theirs = _telling_keys(kind, strays), _telling_keys(strays, kind)
    identifying = [key for key in ours if _IDENTIFYING.fullmatch(spelled(key))]
    if theirs and not identifying:
        return f"!{quoted_key(theirs[0])}"
    return quoted_key([*identifying, *ours][0]) if ours else None


def _telling_keys(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> list[str]:
    return [
        key
        for key in ours[0]
        if all(_is_true(entry.get(key)) for entry in ours)
        and not any(_is_true(entry.get(key)) for entry in theirs)
    ]


def _is_true(value: Any) -> bool:
    """In JMESPath, zero is true."""
    return value is not False and value not in (None, "", [], {})
