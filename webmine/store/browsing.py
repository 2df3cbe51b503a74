"""Read a dataset for the web app. Each call takes a bounded time, however large the dataset is."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.history import Cursor, current_rows
from webmine.store.records import IS_CURRENT, ROWS_PER_READ
from webmine.store.schema import records, runs
from webmine.values.columns import Record

if TYPE_CHECKING:
    from numpy.typing import NDArray

# A search looks at no more records than this in one call, and returns a cursor for the rest.
MAX_SEARCHED = 20_000
MAX_VERSIONS = 2_000

_NUMBER = re.compile(r"[\d,.]+")
_LARGEST_AMOUNT = 1e15


class RecordBatch(NamedTuple):
    """Some records of a dataset, and the cursor for the following ones, or None at the end."""

    records: list[Record]
    next: Cursor | None
    # The id of each record's row, by which `versions` finds its history.
    ids: list[int]


class Version(NamedTuple):
    """A record, with the times of the runs that found it so and that ended it."""

    record: Record
    since: float | None
    until: float | None


def page_of_records(
    store: Store,
    dataset: str,
    limit: int,
    after: Cursor | None = None,
    search: str = "",
    order: "NDArray[Any] | None" = None,
) -> RecordBatch:
    """Return current records in the site's order; with `search`, those that hold all its words.

    `order` has the ids of the rows to take in their place. A cursor then counts along it.
    """
    words = search.casefold().split()
    # A number is also found as it is shown, and so need not stand in the stored text.
    plain = [word for word in words if not _NUMBER.fullmatch(word)]
    as_stored = [json.dumps(word, ensure_ascii=False)[1:-1] for word in plain]
    batch_size = max(limit + 1, ROWS_PER_READ if words else 0)
    found: list[Record] = []
    ids: list[int] = []
    last_found = after
    rows = _rows(store, dataset, after, batch_size, order)
    for seen, (cursor, row_id, data) in enumerate(rows, 1):
        folded = data.casefold() if words else data
        # The stored text also has the fields' names, so a hit in it is only a candidate.
        if all(word in folded for word in as_stored) and holds_all(
            record := json.loads(data), words
        ):
            if len(found) == limit:
                return RecordBatch(found, last_found, ids)
            found.append(record)
            ids.append(row_id)
            last_found = cursor
        if seen >= MAX_SEARCHED:
            return RecordBatch(found, cursor, ids)
    return RecordBatch(found, None, ids)


def versions(store: Store, dataset: str, row_id: int) -> list[Version]:
    """Return the last versions of the record that has this row, the oldest first."""
    begun, ended = runs.alias("begun"), runs.alias("ended")
    joined = records.outerjoin(begun, begun.c.id == records.c.since_run)
    joined = joined.outerjoin(ended, ended.c.id == records.c.until_run)
    columns = sa.select(records.c.id, records.c.data, begun.c.started_at, ended.c.started_at)
    of_dataset = records.c.dataset == dataset
    with store.reading() as connection:
        key = connection.scalar(sa.select(records.c.key).where(of_dataset, records.c.id == row_id))
        query = columns.select_from(joined).where(of_dataset, records.c.key == (key or 0))
        query = query.order_by(records.c.id.desc()).limit(MAX_VERSIONS)
        # Each half has an index of its own.
        rows = [
            r for half in (IS_CURRENT, ~IS_CURRENT) for r in connection.execute(query.where(half))
        ]
    rows = sorted(rows, key=lambda row: row.id)[-MAX_VERSIONS:] if key is not None else []
    return [Version(json.loads(data), since, until) for _, data, since, until in rows]


def count_records(store: Store, dataset: str) -> int:
    query = sa.select(sa.func.count()).where(records.c.dataset == dataset, IS_CURRENT)
    with store.reading() as connection:
        return connection.scalar(query) or 0


def dataset_of_run(store: Store, name: str) -> str | None:
    """Return the dataset of the newest run with this name."""
    query = sa.select(runs.c.dataset).where(runs.c.name == name).order_by(runs.c.id.desc())
    with store.reading() as connection:
        dataset: str | None = connection.scalar(query.limit(1))
        return dataset


def holds_all(value: Any, words: Sequence[str]) -> bool:
    """Tell whether the values in a record, or in a list of such, hold all the words."""
    texts, pending = [], [value] if words else []
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += (entry for name, entry in value.items() if not name.startswith("_"))
        elif isinstance(value, list):
            pending += value
        elif type(value) in (int, float) and abs(value) < _LARGEST_AMOUNT:
            texts.append(f"{value} {value:.2f} {value:,.2f}")
        elif value is not None:
            texts.append(str(value))
    text = " ".join(texts).casefold()
    return all(word in text for word in words)


def _rows(
    store: Store, dataset: str, after: Cursor | None, size: int, order: "NDArray[Any] | None"
) -> Iterator[tuple[Cursor, int, str]]:
    if order is None:
        for position, row_id, data in current_rows(store, dataset, after, size):
            yield (position, row_id), row_id, data
        return
    for start in range(after[1] if after else 0, len(order), size):
        ids = order[start : start + size].tolist()
        query = sa.select(records.c.id, records.c.data).where(records.c.id.in_(ids))
        with store.reading() as connection:
            texts = dict(connection.execute(query).tuples().all())
        for place, row_id in enumerate(ids, start + 1):
            if row_id in texts:
                yield ("", place), row_id, texts[row_id]
