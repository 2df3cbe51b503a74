"""Look through parsed JSON. Nothing here recurses, since a page chooses how deep it goes."""

from collections.abc import Iterator
from typing import Any

Keys = tuple[str | int, ...]


def objects_in(value: Any) -> list[dict[str, Any]]:
    """Return the objects of a list. One object stands for a list of one."""
    return [v for v in (value if isinstance(value, list) else [value]) if isinstance(v, dict)]


def find_all(value: Any, kind: type) -> Iterator[Any]:
    """Yield the values of one type at any depth, outer ones first."""
    stack = [value]
    while stack:
        value = stack.pop()
        if isinstance(value, kind):
            yield value
        if isinstance(value, dict | list):
            stack += reversed(value.values() if isinstance(value, dict) else value)


def leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Yield each text, number, truth value and null in JSON, with the keys that lead to it."""
    stack = [(keys, value)]
    while stack:
        keys, value = stack.pop()
        if isinstance(value, dict):
            stack += [((*keys, key), entry) for key, entry in reversed(value.items())]
        elif isinstance(value, list):
            stack += [((*keys, index), value[index]) for index in reversed(range(len(value)))]
        else:
            yield keys, value


def nests_deeper_than(value: Any, limit: int) -> bool:
    level = [value]
    for _ in range(limit + 1):
        containers = [v for v in level if isinstance(v, dict | list)]
        if not containers:
            return False
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    return True
