"""The records that a run has found, and their entry into the dataset's history."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.postgresql import advisory_lock, insert_new
from webmine.store.schema import records, run_records, runs
from webmine.store.tokens import renew_hashes

ROWS_PER_READ = 2_000
# An entry of a PostgreSQL index holds 2,704 bytes. Longer positions sort by their beginning.
MAX_POSITION_BYTES = 1_800

encode_record = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode

IS_CURRENT = records.c.until_run.is_(None)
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


class ChangeTotals(NamedTuple):
    """How many records a run added, changed and removed."""

    added: int
    changed: int
    removed: int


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


def enter_history(connection: sa.Connection, run_id: int, complete: bool) -> ChangeTotals:
    """Make the run's records the current ones. Only a `complete` run removes any."""
    run = connection.execute(runs.select().where(runs.c.id == run_id)).one()
    advisory_lock(connection, sa.func.hashtext(run.dataset))
    if connection.dialect.name != "sqlite":
        # The query planner must know how many rows the run has added.
        connection.exec_driver_sql("ANALYZE (SKIP_LOCKED) run_records, records")
    found, keyed = run_records.c, bool(run.details.get("key"))
    in_run = found.run_id == run_id
    current = sa.and_(records.c.dataset == run.dataset, IS_CURRENT)
    same_key = sa.and_(current, records.c.key == found.key)
    same_version = sa.and_(same_key, records.c.identity == found.identity)
    is_new = in_run
    had_history = has_history(connection, run.dataset)
    if had_history:
        renew_hashes(connection, run_id, run.dataset, run.details.get("key") or [])
        # An edit of the config's `key` gives an unchanged record another key.
        rekeyed = sa.select(found.key).where(in_run, found.identity == records.c.identity)
        new_key = rekeyed.where(found.key != NO_KEY).correlate(records).scalar_subquery()
        connection.execute(
            records.update().where(current, records.c.key != new_key).values(key=new_key)
        )
        # A record whose nulls come from a failed page must not count as a change.
        doubtful = sa.or_(found.key == NO_KEY, sa.exists().where(same_key).correlate(run_records))
        is_known_version = sa.exists().where(same_version).correlate(run_records)
        is_new = sa.and_(in_run, ~is_known_version, ~sa.and_(found.incomplete, doubtful))
        moved = sa.or_(
            records.c.position != found.position,
            records.c.data != found.data,
            records.c.scope != run.scope,
            sa.and_(records.c.incomplete, ~found.incomplete),
        )
        refreshed = {"position": found.position, "data": found.data, "scope": run.scope}
        refreshed["incomplete"] = sa.and_(records.c.incomplete, found.incomplete)
        connection.execute(records.update().where(in_run, same_version, moved).values(refreshed))
    copied = ["identity", "key", "position", "incomplete", "data"]
    constants = {"dataset": run.dataset, "scope": run.scope, "since_run": run_id}
    rows = sa.select(
        *(found[name] for name in copied),
        *(sa.literal(value, records.c[name].type) for name, value in constants.items()),
    ).where(is_new)
    begun = connection.execute(
        records.insert().from_select([*copied, *constants], rows.order_by(found.id)),
        execution_options={"preserve_rowcount": True},
    ).rowcount
    if not had_history:
        return ChangeTotals(begun, 0, 0)
    newer = records.alias("newer")
    replaced = records.c.key.in_(sa.select(newer.c.key).where(newer.c.since_run == run_id))
    seen = sa.exists().where(in_run, found.identity == records.c.identity).correlate(records)
    ends = sa.or_(replaced, records.c.scope == run.scope) if complete else replaced
    connection.execute(records.update().where(current, ~seen, ends).values(until_run=run_id))
    return _count_changes(connection, run_id, keyed)


def _count_changes(connection: sa.Connection, run_id: int, keyed: bool) -> ChangeTotals:
    other = records.alias("other")
    begun, ended = records.c.since_run == run_id, records.c.until_run == run_id
    had_older = records.c.key.in_(sa.select(other.c.key).where(other.c.until_run == run_id))
    has_newer = records.c.key.in_(sa.select(other.c.key).where(other.c.since_run == run_id))

    def count(*conditions: sa.ColumnElement[bool]) -> int:
        return connection.scalar(sa.select(sa.func.count(records.c.id)).where(*conditions)) or 0

    all_begun, renewed = count(begun), count(begun, had_older)
    removed = count(ended) - count(ended, has_newer)
    return ChangeTotals(all_begun - renewed, renewed if keyed else 0, removed)


def discard_found(connection: sa.Connection, run_id: int) -> None:
    connection.execute(run_records.delete().where(run_records.c.run_id == run_id))
