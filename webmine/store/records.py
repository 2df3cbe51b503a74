"""The records that a run has found, and what the dataset knows of them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.postgresql import insert_new
from webmine.store.schema import records, run_records
from webmine.values.hashing import json_encoder

ROWS_PER_READ = 2_000
# An entry of a PostgreSQL index holds 2,704 bytes. Longer positions sort by their beginning.
MAX_POSITION_BYTES = 1_800

encode_record = json_encoder(json.encoder.encode_basestring, ":", ",")

IS_CURRENT = records.c.until_run.is_(None)
# In the column `edited`: an edit of the rules alone made this version.
ALL_EDITED = "true"
# The key of an incomplete record that has none of its own, and so may stand for any other.
NO_KEY = 0
_WITH_KEY = sa.select(records.c.id).where(
    records.c.dataset == sa.bindparam("of_dataset"),
    records.c.key == sa.bindparam("of_key"),
    IS_CURRENT,
)
_KNOWN = sa.select(
    _WITH_KEY.exists(),
    _WITH_KEY.where(~records.c.incomplete).exists(),
    _WITH_KEY.where(records.c.identity == sa.bindparam("of_identity")).exists(),
)


class FoundRecord(NamedTuple):
    """A record of an unfinished run, as a row of `run_records`."""

    # Equal for two records when one is a duplicate of the other.
    identity: int
    # Equal for two versions of one record.
    key: int
    # Sorts records into the site's own order.
    position: str
    written: bool
    incomplete: bool
    data: str
    # The list that it stood in.
    listing: int = 0


class RecordPresence(NamedTuple):
    """What a dataset holds of a record: its key, a whole record with that key, this version."""

    key: bool = False
    whole: bool = False
    version: bool = False


def add_found(
    connection: sa.Connection, run_id: int, found: Sequence[FoundRecord]
) -> list[FoundRecord]:
    """Add records to the run. Return those that it already had, as from another worker."""
    if not found:
        return []
    if connection.dialect.name == "sqlite":
        # This runs for every record, and SQLAlchemy's work on a row costs more than SQLite's.
        columns = ", ".join(FoundRecord._fields)
        marks = ", ".join("?" * len(FoundRecord._fields))
        statement = (
            f"INSERT OR IGNORE INTO run_records (run_id, {columns}) VALUES ({run_id:d}, {marks})"
        )
        added = connection.exec_driver_sql(statement, list(found)).rowcount
        if added == len(found):
            return []
        newest = sa.select(run_records.c.identity).order_by(run_records.c.id.desc())
        new = set(connection.scalars(newest.limit(added)))
    else:
        rows = [record._replace(position=indexable(record.position)) for record in found]
        new = insert_new(connection, run_records, FoundRecord._fields, "identity", run_id, rows)
    repeated = []
    for record in found:
        if record.identity in new:
            new.remove(record.identity)
        else:
            repeated.append(record)
    return repeated


def indexable(position: str) -> str:
    packed = position.encode(errors="replace").replace(b"\0", b"\1")
    return packed[:MAX_POSITION_BYTES].decode(errors="ignore")


def storable(text: str) -> str:
    """A text may quote a site, and PostgreSQL's text holds no NUL."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def last_found_id(connection: sa.Connection, run_id: int) -> int:
    newest = sa.select(sa.func.max(run_records.c.id)).where(run_records.c.run_id == run_id)
    return connection.scalar(newest) or 0


def found_in(store: Store, run_id: int, up_to_id: int | None = None) -> Iterator[FoundRecord]:
    """Yield a run's records as they were found. No transaction stays open between batches."""

    def read(query: sa.Executable) -> Sequence[Any]:
        return store.patiently(store.glancing, lambda connection: connection.execute(query).all())

    span = sa.select(sa.func.min(run_records.c.id), sa.func.max(run_records.c.id))
    first, last = read(span.where(run_records.c.run_id == run_id))[0]
    if first is None:
        return
    last = last if up_to_id is None else min(last, up_to_id)
    columns = sa.select(*(run_records.c[name] for name in FoundRecord._fields))
    # `+ 0` makes the planner scan by row id, and not through the index of the whole run.
    in_run = columns.where(run_records.c.run_id + 0 == run_id).order_by(run_records.c.id)
    for start in range(first, last + 1, ROWS_PER_READ):
        batch = run_records.c.id.between(start, min(start + ROWS_PER_READ - 1, last))
        yield from map(FoundRecord._make, read(in_run.where(batch)))


def is_known(connection: sa.Connection, dataset: str, key: int, identity: int) -> RecordPresence:
    values = {"of_dataset": dataset, "of_key": key, "of_identity": identity}
    return RecordPresence(*map(bool, connection.execute(_KNOWN, values).one()))


def has_history(connection: sa.Connection, dataset: str) -> bool:
    current = sa.select(records.c.id).where(records.c.dataset == dataset, IS_CURRENT)
    return bool(connection.scalar(sa.select(current.exists())))


def discard_found(connection: sa.Connection, run_id: int) -> None:
    connection.execute(run_records.delete().where(run_records.c.run_id == run_id))
