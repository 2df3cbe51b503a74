"""Bound the store's growth. Current records are never deleted, unless a dataset is forgotten."""

from typing import NamedTuple

import sqlalchemy as sa

from webmine.store import hosts, workers
from webmine.store.database import Store
from webmine.store.schema import metadata, pages, records, runs

_IDLE_HOST_SECONDS = 7 * 86_400


class Pruned(NamedTuple):
    """How many rows of each kind `prune` deleted."""

    runs: int
    record_versions: int
    pages: int


def prune(store: Store, dataset: str, keep_runs: int, keep_seconds: float | None) -> Pruned:
    """Delete runs beyond the newest `keep_runs` and older than `keep_seconds`, with all that only
    they needed: the record versions that they ended, and pages that no later run has seen.

    With `keep_runs` 0 and no age, the whole dataset goes.
    """
    forget = keep_runs == 0 and keep_seconds is None
    with store.writing() as connection:
        now = connection.scalar(sa.select(store.clock)) or 0.0
        listed = runs.select().where(runs.c.dataset == dataset).order_by(runs.c.id.desc())
        rows = connection.execute(listed).all()
        baseline = None if forget else next((row.id for row in rows if row.in_history), None)
        old = [
            row.id
            for row in rows[keep_runs:]
            if row.id != baseline
            and (keep_seconds is None or row.started_at < now - keep_seconds)
            and not (row.status == "running" and workers.living(store, connection, row.id))
        ]
        kept = {row.id for row in rows} - set(old)
        # Versions that a kept run began or ended are what `changes` shows for it.
        versions = records.delete().where(records.c.dataset == dataset)
        unseen = pages.delete().where(pages.c.dataset == dataset)
        if kept:
            versions = versions.where(records.c.until_run < min(kept))
            unseen = unseen.where(pages.c.run_id < min(kept))
        counts = [connection.execute(statement).rowcount for statement in (versions, unseen)]
        for table in metadata.tables.values():
            if "run_id" in table.c and "dataset" not in table.c:
                for run_id in old:
                    connection.execute(table.delete().where(table.c.run_id == run_id))
            elif not kept and "dataset" in table.c:
                connection.execute(table.delete().where(table.c.dataset == dataset))
        for run_id in old:
            connection.execute(runs.delete().where(runs.c.id == run_id))
        hosts.forget_idle(store, connection, _IDLE_HOST_SECONDS)
    return Pruned(len(old), *counts)


def reclaim_space(store: Store) -> None:
    """Give freed space back to the file system. PostgreSQL's autovacuum sees to its own."""
    if store.is_sqlite:
        store.patiently(store.reading, lambda connection: connection.exec_driver_sql("VACUUM"))
        with store.reading() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
