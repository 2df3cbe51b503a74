"""Sort and filter a dataset's current records by their values, quickly at a million.

A record is stored as JSON, which no index covers. So a column is read once, into an array that is
kept until the dataset changes. After that, a sort or a filter costs milliseconds.
"""

import json
import operator
import re
import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from webmine.errors import InputError
from webmine.store.database import Store
from webmine.store.records import IS_CURRENT
from webmine.store.schema import records

COLUMNS_KEPT = 12
# A text is sorted and searched by its beginning.
CHARACTERS_KEPT = 300
_ROWS_AT_ONCE = 10_000

_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_FILTER = re.compile(
    rf"(.+?):(?:({'|'.join(_COMPARISONS)}|contains):(.*)|(missing|present))", re.DOTALL
)


class Filter(NamedTuple):
    """A test of one field, written as `price:lt:20`, `title:contains:oak` or `price:missing`."""

    field: str
    test: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Filter":
        if not (found := _FILTER.fullmatch(text)):
            tests = ", ".join([*_COMPARISONS, "contains"])
            raise InputError(
                f'filter: "{text[:100]}" is not FIELD:TEST:VALUE with one of {tests}, '
                "nor FIELD:missing or FIELD:present"
            )
        return cls(found[1], found[2] or found[4], found[3] or "")


class _ColumnValues(NamedTuple):
    """`ranks` has each record's place in `distinct`, which is sorted; -1 for a missing value."""

    ids: NDArray[np.int64]
    ranks: NDArray[np.int64]
    distinct: list[Any]
    is_numeric: bool


class RecordOrdering:
    """Keeps the columns that were used last."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._columns: OrderedDict[tuple[str, Hashable, str], _ColumnValues] = OrderedDict()

    def ids(
        self, dataset: str, version: Hashable, sort: str, filters: Sequence[Filter]
    ) -> NDArray[np.int64]:
        """Return the rows' ids. `-price` sorts downwards, and missing values always come last.

        `version` must differ whenever the dataset's current records do.
        """
        name = sort.removeprefix("-")
        names = list(dict.fromkeys([*filter(None, [name]), *(each.field for each in filters)]))
        columns = self._read(dataset, version, names)
        first = columns[names[0]]
        kept = np.ones(len(first.ids), dtype=bool)
        for each in filters:
            kept &= _passing(columns[each.field], each)
        if not name:
            return first.ids[kept]
        ranks, count = first.ranks[kept], len(first.distinct)
        ranks = np.where(ranks < 0, count, count - 1 - ranks if sort != name else ranks)
        return first.ids[kept][np.argsort(ranks, kind="stable")]

    def _read(self, dataset: str, version: Hashable, names: list[str]) -> dict[str, _ColumnValues]:
        with self._lock:
            found = {n: c for n in names if (c := self._columns.get((dataset, version, n)))}
            found |= self._scan(dataset, [name for name in names if name not in found])
            if not all(np.array_equal(c.ids, found[names[0]].ids) for c in found.values()):
                found = self._scan(dataset, names)  # a run has ended since `version` was read
            for name, column in found.items():
                self._columns[dataset, version, name] = column
                self._columns.move_to_end((dataset, version, name))
            while len(self._columns) > COLUMNS_KEPT:
                self._columns.popitem(last=False)
            return found

    def _scan(self, dataset: str, names: list[str]) -> dict[str, _ColumnValues]:
        if not names:
            return {}
        ids: list[int] = []
        values: dict[str, list[Any]] = {name: [] for name in names}
        query = sa.select(records.c.id, records.c.data).where(
            records.c.dataset == dataset, IS_CURRENT
        )
        query = query.order_by(records.c.position, records.c.id)
        with self._store.reading() as connection:
            rows = iter(connection.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}))
            while batch := list(islice(rows, _ROWS_AT_ONCE)):
                batch_ids, texts = zip(*batch, strict=True)
                ids += batch_ids
                parsed = json.loads(f"[{','.join(texts)}]")
                for name, column in values.items():
                    column += [_sortable(record.get(name)) for record in parsed]
        id_array = np.array(ids, dtype=np.int64)
        return {name: _ranked(id_array, column) for name, column in values.items()}


def _sortable(value: Any) -> float | str | None:
    if value is None or type(value) in (int, float):
        return value  # type: ignore[no-any-return]
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return str(value)[:CHARACTERS_KEPT].casefold() or None


def _ranked(ids: NDArray[np.int64], values: list[Any]) -> _ColumnValues:
    distinct = set(values) - {None}
    is_numeric = not any(isinstance(value, str) for value in distinct)
    ordered = sorted(distinct, key=None if is_numeric else str)
    places = {value: place for place, value in enumerate(ordered)} | {None: -1}
    ranks = np.fromiter(map(places.__getitem__, values), np.int64, len(values))
    return _ColumnValues(ids, ranks, ordered, is_numeric and bool(ordered))


def _passing(column: _ColumnValues, wanted: Filter) -> NDArray[np.bool_]:
    if wanted.test in ("missing", "present"):
        return np.equal(column.ranks < 0, wanted.test == "missing")
    text = wanted.value.casefold()
    if wanted.test == "contains":
        answers = [text in str(value) for value in column.distinct]
    elif column.is_numeric:
        number = _number(wanted)
        answers = [_COMPARISONS[wanted.test](value, number) for value in column.distinct]
    else:
        answers = [_COMPARISONS[wanted.test](str(value), text) for value in column.distinct]
    # The last answer is that for a missing value.
    return np.array([*answers, wanted.test == "ne"], dtype=bool)[column.ranks]


def _number(wanted: Filter) -> float:
    text = wanted.value.strip()
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    except ValueError:
        raise InputError(f'filter: "{wanted.field}" holds numbers, such as 12.5') from None
