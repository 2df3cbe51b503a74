"""Read a dataset: its current records, and what each run changed."""

import json
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.records import IS_CURRENT, ROWS_PER_READ
from webmine.store.schema import records
from webmine.values.columns import Record
from webmine.values.comparing import comparable

# A record's position and row id. Reading goes on after it.
Cursor = tuple[str, int]


@dataclass(frozen=True)
class Change:
    """One record that a run added, changed or removed, before and after that run."""

    kind: Literal["added", "changed", "removed"]
    old: Record | None
    new: Record | None

    @property
    def differences(self) -> dict[str, tuple[object, object]]:
        """The old and the new value of each field that differs by more than a link's tokens."""
        old, new = self.old or {}, self.new or {}
        before, after = comparable(old), comparable(new)
        names = (name for name in {**after, **before} if not name.startswith("_"))
        return {n: (old.get(n), new.get(n)) for n in names if before.get(n) != after.get(n)}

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


def changes_of(store: Store, run_id: int) -> Generator[Change]:
    """Yield what a run added and changed, in the site's order, and then what it removed."""
    older, newer = records.alias("older"), records.alias("newer")
    ended = sa.select(older.c.data).where(older.c.until_run == run_id)
    previous = ended.where(older.c.key == newer.c.key).limit(1).scalar_subquery()
    begun = sa.select(previous, newer.c.data).where(newer.c.since_run == run_id)
    renewed = sa.select(newer.c.key).where(newer.c.since_run == run_id)
    with store.reading() as connection:
        streaming = connection.execution_options(yield_per=ROWS_PER_READ)
        for old, new in streaming.execute(begun.order_by(newer.c.position, newer.c.id)):
            if old is None:
                yield Change("added", None, json.loads(new))
                continue
            change = Change("changed", json.loads(old), json.loads(new))
            if change.differences:
                yield change
        gone = ended.add_columns(older.c.key.in_(renewed)).order_by(older.c.position, older.c.id)
        for old, was_renewed in streaming.execute(gone):
            if not was_renewed:
                yield Change("removed", json.loads(old), None)
