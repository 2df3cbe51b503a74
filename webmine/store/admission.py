"""A run's records enter the dataset's history: the only statements that change it."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from webmine.store import doubts
from webmine.store.overlap import Overlap
from webmine.store.postgresql import advisory_lock
from webmine.store.records import ALL_EDITED, IS_CURRENT, NO_KEY, FoundRecord, has_history
from webmine.store.schema import records, run_records, runs
from webmine.store.tokens import renew_hashes

_COPIED = ("identity", "key", "position", "incomplete", "data", "listing")


class ChangeTotals(NamedTuple):
    """How many records a run added, changed and removed."""

    added: int
    changed: int
    removed: int


def lock_history(connection: sa.Connection, dataset: str) -> None:
    """Let no other transaction change the dataset's history until this one ends."""
    advisory_lock(connection, sa.func.hashtext(dataset))


def enter_history(
    connection: sa.Connection,
    run_id: int,
    overlap: Overlap,
    may_remove: bool,
    plan: doubts.HistoryPlan | None,
) -> ChangeTotals:
    """Make the run's records the current ones. With no plan, it removes all that it lacks."""
    run = connection.execute(runs.select().where(runs.c.id == run_id)).one()
    if connection.dialect.name != "sqlite":
        # The query planner must know how many rows the run has added.
        connection.exec_driver_sql("ANALYZE (SKIP_LOCKED) run_records, records")
    if not overlap.run_ids and not has_history(connection, run.dataset):
        return ChangeTotals(_begin_versions(connection, run, sa.true()), 0, 0)
    renew_hashes(connection, run_id, run.dataset, run.details.get("key") or [])
    _follow_key(connection, run)
    if overlap.run_ids:
        is_outdated = run_records.c.key.in_(overlap.changed_keys(run.dataset, run.scope))
        doubts.withhold(connection, run_id, is_outdated)
    for identities in doubts.batches(plan.withheld if plan else ()):
        doubts.withhold(connection, run_id, run_records.c.identity.in_(identities))
    _take_versions(connection, run)

    found, newer = run_records.c, records.alias("newer")
    is_seen = sa.exists().where(found.run_id == run_id, found.identity == records.c.identity)
    ending = records.update().where(overlap.may_end(run.dataset), ~is_seen.correlate(records))
    ending = ending.values(until_run=run_id)
    new_keys = sa.select(newer.c.key).where(newer.c.since_run == run_id)
    connection.execute(ending.where(records.c.key.in_(new_keys)))
    if may_remove and run.scope not in overlap.newer_scopes:
        if plan is None:
            connection.execute(ending.where(records.c.scope == run.scope))
        for ids in doubts.batches(plan.removed if plan else ()):
            connection.execute(ending.where(records.c.id.in_(ids)))
    if plan and plan.edits:
        _mark_edits(connection, run, plan.edits)
    doubts.renew(connection, run.dataset, run_id, plan.doubts if plan else {})
    return count_changes(connection, run_id, bool(run.details.get("key")))


def settle_doubts(connection: sa.Connection, run_id: int) -> set[int]:
    """Make the changes that a run in the history held back, and return their records' keys."""
    run = connection.execute(runs.select().where(runs.c.id == run_id)).one()
    taken = doubts.take_all(connection, run_id)
    new = {found for group in taken.values() for found in group}
    keys = {found.key for found in new}
    for ids in doubts.batches(taken):
        ending = records.update().where(records.c.id.in_(ids)).values(until_run=run_id)
        keys.update(connection.scalars(ending.returning(records.c.key)))
    _insert(connection, run, new)
    return keys


def count_changes(
    connection: sa.Connection, run_id: int, keyed: bool, by_edit: bool = False
) -> ChangeTotals:
    """Count the site's changes, or those that an edit of the rules made."""
    other, is_edit = records.alias("other"), sa.func.coalesce(records.c.edited, "") == ALL_EDITED
    begun = sa.and_(records.c.since_run == run_id, is_edit if by_edit else ~is_edit)
    ended = sa.and_(records.c.until_run == run_id, records.c.ended_by_edit == by_edit)
    had_older = records.c.key.in_(sa.select(other.c.key).where(other.c.until_run == run_id))
    has_newer = records.c.key.in_(sa.select(other.c.key).where(other.c.since_run == run_id))

    def count(*conditions: sa.ColumnElement[bool]) -> int:
        return connection.scalar(sa.select(sa.func.count(records.c.id)).where(*conditions)) or 0

    all_begun, renewed = count(begun), count(begun, had_older)
    removed = count(ended) - count(ended, has_newer)
    return ChangeTotals(all_begun - renewed, renewed if keyed else 0, removed)


def _mark_edits(connection: sa.Connection, run: sa.Row[Any], edits: doubts.RuleEdits) -> None:
    begun = records.update().where(records.c.since_run == run.id)
    connection.execute(begun.values(edited=ALL_EDITED))
    by_key = begun.where(
        records.c.dataset == run.dataset, IS_CURRENT, records.c.key == sa.bindparam("wanted")
    )
    if rows := [{"wanted": key, "edited": json.dumps(names)} for key, names in edits.news.items()]:
        connection.execute(by_key, rows)
    ended = records.update().where(records.c.until_run == run.id).values(ended_by_edit=True)
    for ids in doubts.batches(edits.removed):
        connection.execute(ended.where(records.c.id.in_(ids)))


def _follow_key(connection: sa.Connection, run: sa.Row[Any]) -> None:
    """An edit of the config's `key` gives an unchanged record another key."""
    found = run_records.c
    same = sa.select(found.key).where(found.run_id == run.id, found.identity == records.c.identity)
    new_key = same.where(found.key != NO_KEY).correlate(records).scalar_subquery()
    is_rekeyed = sa.and_(records.c.dataset == run.dataset, IS_CURRENT, records.c.key != new_key)
    connection.execute(records.update().where(is_rekeyed).values(key=new_key))


def _take_versions(connection: sa.Connection, run: sa.Row[Any]) -> None:
    """Refresh the versions that the run found again, and begin its new ones."""
    found, stored = run_records.c, records.c
    same_key = sa.and_(stored.dataset == run.dataset, IS_CURRENT, stored.key == found.key)
    same_version = sa.and_(same_key, stored.identity == found.identity)
    refreshed: dict[str, Any] = {name: found[name] for name in ("position", "data", "listing")}
    refreshed |= {"scope": run.scope, "incomplete": sa.and_(stored.incomplete, found.incomplete)}
    differs = sa.or_(*(stored[name] != value for name, value in refreshed.items()))
    update = records.update().where(found.run_id == run.id, same_version, differs)
    connection.execute(update.values(refreshed))
    # A record whose nulls come from a failed page must not count as a change.
    doubtful = sa.or_(found.key == NO_KEY, sa.exists().where(same_key).correlate(run_records))
    is_known = sa.exists().where(same_version).correlate(run_records)
    _begin_versions(connection, run, ~is_known & ~(found.incomplete & doubtful))


def _begin_versions(
    connection: sa.Connection, run: sa.Row[Any], is_new: sa.ColumnElement[bool]
) -> int:
    found, constants = run_records.c, _constants(run)
    rows = sa.select(
        *(found[name] for name in _COPIED),
        *(sa.literal(value, records.c[name].type) for name, value in constants.items()),
    ).where(found.run_id == run.id, is_new)
    return connection.execute(
        records.insert().from_select([*_COPIED, *constants], rows.order_by(found.id)),
        execution_options={"preserve_rowcount": True},
    ).rowcount


def _insert(connection: sa.Connection, run: sa.Row[Any], new: Iterable[FoundRecord]) -> None:
    rows: Sequence[dict[str, Any]] = [
        {name: getattr(found, name) for name in _COPIED} | _constants(run) for found in new
    ]
    if rows:
        connection.execute(records.insert(), rows)


def _constants(run: sa.Row[Any]) -> dict[str, Any]:
    return {"dataset": run.dataset, "scope": run.scope, "since_run": run.id}
