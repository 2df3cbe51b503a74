"""Divide JSON records into columns: one for each path to a plain value."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webmine.learning.json_records.paths import Each, JsonPath, expression, is_changing, spelled

MAX_DEPTH, MAX_COLUMNS, MAX_ENTRIES = 7, 600, 20

# Keys that only wrap a record or its parts, and so are no part of a column's name.
WRAPPERS = frozenset(
    """attribute field source node edge data propertie item frontmatter document relationship
    embedded acf""".split()  # noqa: SIM905
)
_NAME_KEY = re.compile(r"title|name|headline|title_text")
_ADDRESS = re.compile(r"(?:https?:)?//[^\s/]\S*|\.{0,2}/[^\s/][^\n<>]*", re.IGNORECASE)
_RELATIVE_ADDRESS = re.compile(r"[\w%~-]+(?:/[^\s/]+)+/?|[\w%~/-]+\.(?:html?|php|aspx?)(?:\?\S*)?")


@dataclass(eq=False)
class JsonColumn:
    """The values at one path of each sampled record. Past an array, each value is a list."""

    path: JsonPath
    # The keys that say what the values are, without those that only wrap them.
    keys: tuple[str, ...]
    values: list[Any]

    @property
    def many(self) -> bool:
        return Each.ENTRY in self.path

    @cached_property
    def find(self) -> str:
        """JMESPath for the value, or for the list of values."""
        return expression(self.path).removesuffix("[*]") or "@"

    @property
    def find_first(self) -> str:
        """JMESPath for the value, or for the first of the list."""
        return expression(tuple(0 if step is Each.ENTRY else step for step in self.path)) or "@"

    @cached_property
    def name(self) -> str:
        """The keys' words in the one spelling that names are compared in."""
        return "_".join(filter(None, map(spelled, self.keys)))

    @cached_property
    def firsts(self) -> list[Any]:
        """Each record's value, or the first of its list."""
        return [value[0] if isinstance(value, list) else value for value in self.values]

    @cached_property
    def filled(self) -> list[Any]:
        return [value for value in self.firsts if value is not None]

    @cached_property
    def texts(self) -> list[str]:
        return [value for value in self.filled if isinstance(value, str)]

    @property
    def presence(self) -> float:
        return len(self.filled) / len(self.values)

    @cached_property
    def variety(self) -> float:
        """The share of the values that differ from all before them."""
        return len(set(self.filled)) / max(len(self.filled), 1)

    @cached_property
    def is_constant(self) -> bool:
        return len(self.values) > 1 and len(set(map(str, self.values))) == 1

    @property
    def is_text(self) -> bool:
        return len(self.texts) >= 0.8 * len(self.filled) > 0

    @cached_property
    def is_number(self) -> bool:
        return bool(self.filled) and all(type(value) in (int, float) for value in self.filled)

    @property
    def is_boolean(self) -> bool:
        return bool(self.filled) and all(isinstance(value, bool) for value in self.filled)

    @property
    def is_place(self) -> bool:
        """Whether the values are points, as GeoJSON writes them."""
        return self.is_number and self.name.endswith("coordinate")

    @cached_property
    def is_address(self) -> bool:
        """Whether the values are URLs, or paths from a site's root."""
        return self._all_match(_ADDRESS)

    @cached_property
    def may_be_address(self) -> bool:
        """Whether the values may also be paths relative to the page."""
        return self.is_address or self._all_match(_RELATIVE_ADDRESS)

    def _all_match(self, pattern: re.Pattern[str]) -> bool:
        matching = sum(bool(pattern.fullmatch(text)) for text in self.texts)
        return matching >= 0.9 * len(self.filled) > 0


def columns_of(records: Sequence[Any], header: Mapping[int, str]) -> list[JsonColumn]:
    """Return the columns in the records' own order. `header` names the places of a row."""
    cells: dict[JsonPath, list[Any]] = {}

    def gather(value: Any, path: JsonPath, row: int) -> None:
        if isinstance(value, dict | list):
            if len(path) < MAX_DEPTH:
                for step, member in _members(value, path):
                    gather(member, (*path, step), row)
        elif path in cells or len(cells) < MAX_COLUMNS or len(path) == 1:
            column = cells.get(path) or cells.setdefault(path, [None] * len(records))
            if value is not None and value != "":
                column[row] = [*(column[row] or ()), value] if Each.ENTRY in path else value

    for row, record in enumerate(records):
        gather(record, (), row)
    # A null is no column where other records have an object or a list.
    inner = {path[:end] for path in cells for end in range(len(path))}
    paths = [p for p in cells if p not in inner or any(v is not None for v in cells[p])]
    wrapper = _main_member(paths)
    return [JsonColumn(path, _naming_keys(path, header, wrapper), cells[path]) for path in paths]


def _members(value: dict[str, Any] | list[Any], path: JsonPath) -> list[tuple[Any, Any]]:
    if isinstance(value, dict):
        # Below the record itself, a key that is an id would give each record columns of its own.
        return [item for item in value.items() if not (path and is_changing(item[0]))]
    if not path:
        return list(enumerate(value))
    return (
        [(Each.ENTRY, entry) for entry in value[:MAX_ENTRIES]] if path.count(Each.ENTRY) < 2 else []
    )


def _main_member(paths: Sequence[JsonPath]) -> str | int | Each | None:
    """Return the key that holds most of a record and its name, as `job` in `{job, score}`."""
    named = [
        p for p in paths if p and isinstance(p[-1], str) and _NAME_KEY.fullmatch(spelled(p[-1]))
    ]
    sizes = Counter(path[0] for path in paths if len(path) > 1 and Each.ENTRY not in path[:2])
    if not sizes or any(len(path) == 1 for path in named):
        return None
    key, size = sizes.most_common(1)[0]
    has_name = any(path[0] == key and len(path) == 2 for path in named)
    return key if has_name and size > 3 and size >= 0.7 * len(paths) else None


def _naming_keys(path: JsonPath, header: Mapping[int, str], wrapper: object) -> tuple[str, ...]:
    steps = path[1:] if len(path) > 1 and path[0] == wrapper else path
    keys = [
        header.get(step, f"column_{step + 1}") if isinstance(step, int) else step
        for step in steps
        if not isinstance(step, Each)
    ]
    is_in_array = Each.ENTRY in path[:2]
    kept = [
        key
        for place, key in enumerate(keys[:-1])
        if key and (spelled(key) not in WRAPPERS or (is_in_array and not place))
    ]
    return (*kept, *filter(None, keys[-1:])) or ("value",)
