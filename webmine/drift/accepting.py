"""Take what a run held back as right: a departure from the profile, or a loss of records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from webmine.errors import InputError
from webmine.store import alerts, profiles, runs
from webmine.store.database import Store
from webmine.store.history import changes_in

if TYPE_CHECKING:
    from sqlalchemy import Connection

_RUNS_LOOKED_AT = 100


class Consequences(NamedTuple):
    """What accepting would do: the changes by kind, and by field the values that it would empty."""

    changes: Counter[str]
    emptied: Counter[str]


class _UndoError(Exception):
    pass


def accept_run(store: Store, dataset: str) -> runs.StoredRun:
    """Make the changes that the newest run held back, and make it the baseline."""
    latest = runs.list_runs(store, dataset, _RUNS_LOOKED_AT)
    with store.writing() as connection:
        return runs.by_id(connection, _accept(connection, dataset, latest).id)


def consequences(store: Store, dataset: str) -> Consequences:
    """Accept the run in a transaction that is rolled back."""
    latest, found = (
        runs.list_runs(store, dataset, _RUNS_LOOKED_AT),
        Consequences(Counter(), Counter()),
    )
    with suppress(_UndoError), store.writing() as connection:
        last = _last_of_account(latest)
        told = {c.row_id for c in changes_in(connection, last.id)} if last else set()
        for change in changes_in(connection, _accept(connection, dataset, latest).id):
            if change.row_id not in told:
                found.changes[change.kind] += 1
                differences = change.differences if change.kind == "changed" else {}
                found.emptied.update(n for n, (_, new) in differences.items() if new in (None, []))
        raise _UndoError
    return found


def _last_of_account(latest: Sequence[runs.StoredRun]) -> runs.StoredRun | None:
    ended = (run for run in latest if run.finished_at is not None)
    return next(
        (run for run in ended if run.in_history or run.details.get("drift", {}).get("findings")),
        None,
    )


def _accept(
    connection: Connection, dataset: str, latest: Sequence[runs.StoredRun]
) -> runs.StoredRun:
    last = _last_of_account(latest)
    if last and last.in_history and last.details.get("held"):
        runs.accept_doubts(connection, last.id)
        return last
    entries = profiles.entries(connection, dataset)
    newest = {entry.scope: entry for entry in reversed(entries)}
    held = {entry.run_id: entry for entry in newest.values() if not entry.healthy}
    run = next((run for run in latest if run.finished_at is not None and run.id in held), None)
    if run is None:
        raise InputError(f'no run of "{dataset}" is held back, so there is nothing to accept')
    if run.status == "failed":
        raise InputError(
            f'the run "{run.name}" has no records to accept: {run.message.partition(". ")[0]}. '
            "`webmine repair` finds the records again"
        )
    note = {**run.details["drift"], "state": "accepted"}
    profiles.accept(connection, dataset, held[run.id], note)
    runs.admit_to_history(connection, run.id)
    alerts.add_run(connection, dataset, run.id, run.details.get("alerts"))
    return run
