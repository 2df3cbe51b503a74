"""Find what may be records in JSON: arrays, objects keyed by id, rows, and single objects.

The walk treats all entries of an array as one, so its cost follows the number of different paths.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from webmine.extractors.json_fields import Expression
from webmine.learning.json_records.columns import JsonColumn, columns_of
from webmine.learning.json_records.mixed_entries import kinds_among, likeness
from webmine.learning.json_records.paths import (
    Each,
    JsonPath,
    expression,
    is_changing,
    keys_of,
    quoted_key,
    spelled,
)
from webmine.learning.json_records.sources import JsonSource
from webmine.learning.json_records.standard_names import StandardColumn, standard_columns
from webmine.page.selector_terms import sample_evenly

MAX_PATH_LENGTH, MAX_PATHS = 16, 5_000
# Columns are learned from this many records. The walk follows fewer objects of each shape.
SAMPLED_RECORDS, WALKED_OF_A_SHAPE = 120, 12

_WRAPPING_KEYS = re.compile(r"cursor|typename|kind|type|position|index|key|score|highlight")
_HEADER_KEY = re.compile(r"col|(?:column|field|header|heading)(?:_name|_header)?|label|key|schema")
_HEADER_NAMES = ("fieldName", "name", "label", "title", "text", "id", "key", "field")


@dataclass(eq=False)
class JsonList:
    """The records that a selector finds in a source, or the one object that it finds."""

    source: JsonSource
    # Where the records are, before any condition or function in the selector.
    path: JsonPath
    selector: str
    records: list[Any]
    is_item: bool = False
    # For records that are arrays, the name of each place.
    header: dict[int, str] = field(default_factory=dict)
    # Set by the ranking: whether the records belong to other records, and how good they are.
    is_part: bool = False
    score: float = 0
    # The paths of standard columns that are known by their values, and not by their keys.
    known: dict[str, JsonPath] = field(default_factory=dict)

    @cached_property
    def sample(self) -> list[Any]:
        return list(sample_evenly(self.records, SAMPLED_RECORDS))

    @cached_property
    def columns(self) -> list[JsonColumn]:
        return columns_of(self.sample, self.header)

    @property
    def noun(self) -> str:
        """What the JSON calls these records."""
        keys = [key for key in map(spelled, keys_of(self.path)) if key not in ("edge", "node")]
        return keys[-1] if keys else spelled(self.source.name.rpartition(".")[2])

    @cached_property
    def standard(self) -> dict[str, StandardColumn]:
        return standard_columns(self.columns, self.noun, known=self.known)

    def learn_columns(self, known: dict[str, JsonPath]) -> None:
        self.known = known
        self.standard = standard_columns(self.columns, self.noun, known=known)

    @cached_property
    def identity(self) -> JsonColumn | None:
        """The column by which a person tells the records apart."""
        for name in ("title", "text", "description"):
            if name in self.standard and self.standard[name].column.presence > 0.5:
                return self.standard[name].column
        worded = (c for c in self.columns if c.is_text and not c.many and not c.may_be_address)
        varied = [c for c in worded if c.variety > 0.7 and c.presence > 0.7]
        return max(varied, key=lambda c: sum(" " in text for text in c.texts), default=None)

    @property
    def preview(self) -> str:
        """The first record's values, by which a person knows the list."""
        columns = dict.fromkeys(filter(None, [self.identity, *self.columns[:6]]))
        shown = (str(column.firsts[0]) for column in columns if column.firsts[0] is not None)
        return "JSON: " + " ".join(" ".join(shown)[:200].split())


@dataclass
class JsonPlace:
    """A path at which the walk met objects or rows, with some of them."""

    source: JsonSource
    path: JsonPath
    values: list[Any]
    # An estimate, since the walk follows only a sample of the values above.
    count: float


def places_in(source: JsonSource) -> Iterator[JsonPlace]:
    """Yield the places of a source, outer ones first."""
    places = [JsonPlace(source, (), source.documents, len(source.documents))]
    for place in places:
        yield place
        if len(place.path) < MAX_PATH_LENGTH and len(places) < MAX_PATHS:
            places += _places_below(place)


def _places_below(place: JsonPlace) -> Iterator[JsonPlace]:
    by_shape = defaultdict(list)
    for value in place.values:
        by_shape[tuple(value)[:30] if isinstance(value, dict) else None].append(value)
    below, counts = defaultdict(list), defaultdict[Any, float](float)
    for values in by_shape.values():
        walked = sample_evenly(values, WALKED_OF_A_SHAPE)
        weight = len(values) / len(walked) * place.count / len(place.values)
        for value in walked:
            for step, member in _containers_in(value):
                below[step].append(member)
                counts[step] += weight
    for step, values in below.items():
        yield JsonPlace(place.source, (*place.path, step), values, counts[step])


def _containers_in(value: Any) -> list[tuple[str | Each, Any]]:
    if isinstance(value, list):
        return [(Each.ENTRY, entry) for entry in value if entry and isinstance(entry, dict | list)]
    if not isinstance(value, dict):
        return []
    members = [(k, v) for k, v in value.items() if v and isinstance(v, dict | list)]
    is_map = len(members) > 1 and len(members) >= 0.8 * len(value) and _are_keyed(members[:8])
    return [(Each.MEMBER if is_map or is_changing(k) else k, v) for k, v in members]


def _are_keyed(members: Sequence[tuple[str, Any]]) -> bool:
    """Tell whether an object's members are records under their ids, and not its own parts."""
    if not all(isinstance(value, dict) for _, value in members):
        return False
    if not all(likeness(members[0][1], value) >= 0.6 for _, value in members[1:]):
        return False
    have_ids = all(key in value.values() or re.search(r"\d", key) for key, value in members)
    return have_ids or len(members) > 2


def lists_at(place: JsonPlace) -> Iterator[JsonList]:
    """Yield each way to read records at a place."""
    source, path = place.source, place.path
    if not any(isinstance(step, Each) for step in path):
        yield from _at_single_place(place)
        return
    selector = expression(path).removesuffix("[*]")
    entries = selected(source, selector)
    if isinstance(place.values[0], list):
        yield from _rows(JsonList(source, path, selector, entries))
        return
    for condition, records in kinds_among(entries, _groups(place), path[-1] is Each.MEMBER):
        plain = selector.endswith(("]", "*")) or path[-1] is not Each.ENTRY
        kept = f"{selector}{' | ' if plain else ''}[?{condition}]" if condition else selector
        found = JsonList(source, path, kept, records)
        if len(records) == 1 and path[-1] is not Each.ENTRY:
            found.is_item = True
        yield _with_keys(found) or _unwrapped(found)
    if len(_groups(place)) > 1 and source.is_embedded:
        longest = f"max_by({expression(path[:-1])}, &length(@))"
        records = selected(source, longest)
        if len(records) > 2 and all(isinstance(record, dict) for record in records):
            yield _unwrapped(JsonList(source, path, longest, records))


def selected(source: JsonSource, selector: str) -> list[Any]:
    """Return the entries that the json extractor would make records of."""
    search = Expression(selector or "@").search
    entries = []
    for found in map(search, source.documents):
        entries += found if isinstance(found, list) else [found]
    return [entry for entry in entries if entry is not None and entry != {}]


def _groups(place: JsonPlace) -> list[list[Any]]:
    """Return the arrays whose entries a place joins, if it joins any."""
    above = place.path[:-1]
    if place.path[-1] is not Each.ENTRY or not any(isinstance(step, Each) for step in above):
        return []
    return [v for v in selected(place.source, expression(above)) if v and isinstance(v, list)]


def _at_single_place(place: JsonPlace) -> Iterator[JsonList]:
    source, path, value = place.source, place.path, place.values[0]
    selector = expression(path)
    if isinstance(value, list):
        if value and not source.is_embedded and not any(map(_is_container, value)):
            yield JsonList(source, (*path, Each.ENTRY), selector, selected(source, selector))
        return
    if not isinstance(value, dict) or not value:
        return
    records = [record for record in selected(source, selector) if isinstance(record, dict)]
    yield _unwrapped(JsonList(source, path, selector, records, is_item=len(records) == 1))
    # Arrays of one length, side by side, are the columns of a table.
    arrays = {k: v for k, v in value.items() if isinstance(v, list) and len(v) > 2}
    is_table = len(arrays) > 1 and len(arrays) >= 0.7 * len(value) and len(arrays) < 100
    if is_table and len({len(array) for array in arrays.values()}) == 1:
        if not any(_is_container(array[0]) for array in arrays.values()):
            call = f"zip({', '.join(map(quoted_key, arrays))})"
            call = f"{selector} | {call}" if selector else call
            header = dict(enumerate(arrays))
            yield JsonList(source, (*path, Each.ENTRY), call, selected(source, call), False, header)
    elif len(value) > 4 and not source.is_embedded and _is_lookup_table(value):
        call, header = f"items({selector or '@'})", {0: "key", 1: "value"}
        yield JsonList(source, (*path, Each.MEMBER), call, selected(source, call), False, header)


def _is_lookup_table(value: dict[str, Any]) -> bool:
    """Tell whether an object gives a number for each code or day, as exchange rates do."""
    are_codes = all(key.isupper() or is_changing(key) for key in value)
    return are_codes and all(type(member) in (int, float) for member in value.values())


def _is_container(value: Any) -> bool:
    return isinstance(value, dict | list)


def _unwrapped(found: JsonList) -> JsonList:
    """Step from GraphQL's edges to their nodes, and through any other entry that only wraps."""
    if not all(isinstance(record, dict) for record in found.sample):
        return found
    keys = {key for record in found.sample for key in record}
    inner = [key for key in keys if not _WRAPPING_KEYS.fullmatch(spelled(key))]
    if len(inner) != 1 or is_changing(inner[0]):
        return found
    records = [record.get(inner[0]) for record in found.records if isinstance(record, dict)]
    if not any(records) or not all(isinstance(record, dict | None) for record in records):
        return found
    is_projected = found.selector.endswith(("]", "*")) or found.path[-1:] != (Each.ENTRY,)
    selector = f"{found.selector}{'' if is_projected else '[*]'}.{quoted_key(inner[0])}"
    selector = selector.removeprefix(".")
    path = (*found.path, inner[0])
    return _unwrapped(
        replace(found, path=path, selector=selector, records=[*filter(None, records)])
    )


def _with_keys(found: JsonList) -> JsonList | None:
    """Read an object's members together with their keys, if the members do not repeat those."""
    *above, last = found.path
    if last is not Each.MEMBER or found.is_item or "[?" in found.selector:
        return None
    if any(isinstance(step, Each) for step in above):
        return None
    selector = f"items({expression(tuple(above)) or '@'})"
    pairs = selected(found.source, selector)
    if not all(isinstance(member, dict) for _, member in pairs):
        return None
    if all(key.rpartition(":")[2] in map(str, member.values()) for key, member in pairs[:20]):
        return None
    name = "key" if "id" in pairs[0][1] else "id"
    if all(re.match(r"\d{4}-\d\d-\d\d", key) for key, _ in pairs):
        name = "date"
    return replace(found, selector=selector, records=pairs, header={0: name, 1: ""})


def _rows(found: JsonList) -> Iterator[JsonList]:
    """Read an array of arrays as a table, if its rows have one length and hold plain values."""
    rows = found.records
    if found.path[-1] is not Each.ENTRY or not rows or not all(isinstance(r, list) for r in rows):
        return
    width = len(rows[0])
    if width < 2 or any(len(row) != width for row in rows):
        return
    if 2 * sum(map(_is_container, rows[0])) > width:
        return
    if names := _header_beside(found, width):
        yield replace(found, header=dict(enumerate(names)))
    elif _is_header(rows[0], rows[1:]) and found.path.count(Each.ENTRY) == 1:
        header = dict(enumerate(rows[0]))
        yield replace(found, selector=f"{found.selector}[1:]", records=rows[1:], header=header)
    else:
        yield found


def _header_beside(found: JsonList, width: int) -> list[str] | None:
    for place in places_in(found.source):
        keys, entries = keys_of(place.path), place.values[0]
        is_named = keys and _HEADER_KEY.fullmatch(spelled(keys[-1]))
        if is_named and isinstance(entries, list) and len(entries) == width:
            names = [_name_in(entry) for entry in entries]
            if all(names):
                return names
    return None


def _name_in(entry: Any) -> str:
    names = (entry.get(key) for key in _HEADER_NAMES) if isinstance(entry, dict) else [entry]
    return next((name for name in names if name and isinstance(name, str)), "")


def _is_header(first: list[Any], rows: list[list[Any]]) -> bool:
    """A header has a word above a column that has only numbers, dates or addresses."""
    are_names = all(isinstance(cell, str) and re.match(r"[^\W\d]", cell) for cell in first)
    if not rows or not are_names or len(set(first)) < len(first):
        return False
    no_word = re.compile(r"\W{0,2}\d|https?://|True$|False$")
    for place, name in enumerate(first):
        cells = [str(row[place]) for row in rows[:50] if row[place] not in (None, "")]
        if cells and not no_word.match(name) and all(map(no_word.match, cells)):
            return True
    return sum(spelled(name) in ("id", "name", "title", "url", "date") for name in first) > 0
