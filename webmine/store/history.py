"""Read a dataset: its current records, and what each run changed."""

import json
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.records import ALL_EDITED, IS_CURRENT, ROWS_PER_READ
from webmine.store.schema import records, runs
from webmine.values.columns import Column, Record
from webmine.values.comparing import comparable

# A record's position and row id. Reading goes on after it.
Cursor = tuple[str, int]

_STREAMED = {"yield_per": ROWS_PER_READ}

VERSION_COLUMNS = (Column("_valid_from", "datetime"), Column("_valid_until", "datetime"))


@dataclass(frozen=True)
class Change:
    """One record that a run added, changed or removed, before and after that run."""

    kind: Literal["added", "changed", "removed"]
    old: Record | None
    new: Record | None
    # Fields whose differences are no news.
    ignored: Collection[str] = ()
    # The hash of the record's key, and the id of the row with its last version.
    key_hash: int = field(default=0, compare=False)
    row_id: int = field(default=0, compare=False)

    @property
    def differences(self) -> dict[str, tuple[object, object]]:
        """The old and the new value of each field that differs by more than a link's tokens."""
        old, new = self.old or {}, self.new or {}
        before, after = comparable(old), comparable(new)
        names = (name for name in {**after, **before} if not name.startswith("_"))
        changed = (n for n in names if before.get(n) != after.get(n) and n not in self.ignored)
        return {name: (old.get(name), new.get(name)) for name in changed}

    def to_json(self, key: Sequence[str]) -> Record:
        record = self.new or self.old or {}
        described: Record = {"change": self.kind, "key": {name: record.get(name) for name in key}}
        if self.kind == "changed":
            described["fields"] = {
                n: {"old": old, "new": new} for n, (old, new) in self.differences.items()
            }
        return {**described, "record": record}


def current_rows(
    store: Store, dataset: str, after: Cursor | None = None, batch_size: int = ROWS_PER_READ
) -> Iterator[Sequence[Any]]:
    """Yield the position, id and JSON of the current records, in the site's order.

    No transaction stays open between batches.
    """
    order = (records.c.position, records.c.id)
    current = sa.select(*order, records.c.data).where(records.c.dataset == dataset, IS_CURRENT)
    while True:
        query = current.order_by(*order).limit(batch_size)
        if after:
            query = query.where(sa.tuple_(*order) > sa.tuple_(*map(sa.literal, after)))
        with store.reading() as connection:
            rows = connection.execute(query).all()
        yield from rows
        if len(rows) < batch_size:
            return
        after = (rows[-1].position, rows[-1].id)


def current_records(store: Store, dataset: str) -> Iterator[Record]:
    return (json.loads(data) for _, _, data in current_rows(store, dataset))


def current_versions(connection: sa.Connection, dataset: str) -> Iterator[tuple[int, int, str]]:
    """Yield the row id, key and JSON of each current record."""
    columns = sa.select(records.c.id, records.c.key, records.c.data)
    yield from connection.execute(columns.where(records.c.dataset == dataset, IS_CURRENT)).tuples()


def version(connection: sa.Connection, record_id: int) -> Record:
    data = connection.scalar(sa.select(records.c.data).where(records.c.id == record_id))
    return dict(json.loads(data or "{}"))


def all_versions(store: Store, dataset: str) -> Iterator[Record]:
    """Yield every version of every record, each record's together and oldest first.

    `_valid_from` and `_valid_until` are the times of the runs that found it and that ended it.
    """
    begun, ended = runs.alias("begun"), runs.alias("ended")
    joined = records.outerjoin(begun, begun.c.id == records.c.since_run).outerjoin(
        ended, ended.c.id == records.c.until_run
    )
    first = sa.func.min(records.c.id).over(partition_by=records.c.key)
    query = sa.select(records.c.data, begun.c.started_at, ended.c.started_at).select_from(joined)
    query = query.where(records.c.dataset == dataset).order_by(first, records.c.id)
    with store.reading() as connection:
        for data, *times in connection.execution_options(yield_per=ROWS_PER_READ).execute(query):
            names = (column.name for column in VERSION_COLUMNS)
            yield json.loads(data) | dict(zip(names, map(_iso_time, times), strict=True))


def _iso_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def changes_of(store: Store, run_id: int, by_edit: bool = False) -> Generator[Change]:
    """Yield what a run added and changed, in the site's order, and then what it removed.

    These are the site's changes. With `by_edit`, they are those that an edit of the rules made.
    """
    with store.reading() as connection:
        details = connection.scalar(sa.select(runs.c.details).where(runs.c.id == run_id)) or {}
        yield from changes_in(connection, run_id, details.get("ignore_changes", ()), by_edit)


def changes_in(
    connection: sa.Connection, run_id: int, ignored: Collection[str] = (), by_edit: bool = False
) -> Iterator[Change]:
    """As `changes_of`. A record that differs only in the `ignored` fields has not changed."""
    older, newer = records.alias("older"), records.alias("newer")
    ended = sa.select(older.c.data).where(older.c.until_run == run_id)
    previous = ended.where(older.c.key == newer.c.key).limit(1).scalar_subquery()
    begun = sa.select(previous, newer.c.data, newer.c.edited, newer.c.key, newer.c.id)
    begun = begun.where(newer.c.since_run == run_id).order_by(newer.c.position, newer.c.id)
    for old, new, edited, *ids in connection.execute(begun, execution_options=_STREAMED):
        if (edited == ALL_EDITED) != by_edit:
            continue
        if old is None:
            yield Change("added", None, json.loads(new), (), *ids)
            continue
        before, after, no_news = json.loads(old), json.loads(new), set(ignored)
        if edited and not by_edit:
            no_news |= {*json.loads(edited), *(before.keys() ^ after.keys())}
        change = Change("changed", before, after, no_news, *ids)
        if change.differences:
            yield change
    renewed = sa.select(newer.c.key).where(newer.c.since_run == run_id)
    gone = ended.add_columns(older.c.key.in_(renewed), older.c.key, older.c.id)
    gone = gone.where(older.c.ended_by_edit == by_edit).order_by(older.c.position, older.c.id)
    for old, was_renewed, *ids in connection.execute(gone, execution_options=_STREAMED):
        if not was_renewed:
            yield Change("removed", json.loads(old), None, (), *ids)


def last_value(
    connection: sa.Connection, dataset: str, run_id: int, change: Change, name: str
) -> Any:
    """Return the last value that a record had in a field before a run, passing over nulls."""
    is_same = sa.and_(records.c.dataset == dataset, records.c.key == change.key_hash)
    query = sa.select(records.c.data).where(is_same, ~IS_CURRENT, records.c.until_run <= run_id)
    texts = connection.scalars(query.order_by(records.c.id.desc()).limit(ROWS_PER_READ)).all()
    return next((v for v in (json.loads(text).get(name) for text in texts) if v is not None), None)


def current_version(connection: sa.Connection, dataset: str, key: int) -> Record | None:
    is_same = sa.and_(records.c.dataset == dataset, records.c.key == key, IS_CURRENT)
    data = connection.scalar(sa.select(records.c.data).where(is_same).limit(1))
    return None if data is None else dict(json.loads(data))
