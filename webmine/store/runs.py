"""Begin, resume, end and list runs."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import sqlalchemy as sa

from webmine.errors import InputError, StoreError, did_you_mean
from webmine.store import admission, alerts, history, records, workers
from webmine.store.database import Store, insert
from webmine.store.doubts import HistoryPlan
from webmine.store.overlap import overlap_of
from webmine.store.schema import frontier, observations, run_counts, runs
from webmine.store.schema import workers as worker_rows
from webmine.values.columns import Column, columns_from_json

Status = Literal["running", "interrupted", "done", "partial", "failed"]
UNFINISHED = ("running", "interrupted")


@dataclass(frozen=True)
class RunPlan:
    """What is about to be crawled. `name` is the user's, or None to make one up."""

    dataset: str
    spider: str
    name: str | None = None
    scope: int = 0
    rules: str = ""
    columns: Sequence[Column] = ()
    key: Sequence[str] = ()
    # A hash of each further input that must not change until the run ends, by its name.
    inputs: Mapping[str, int] = field(default_factory=dict)
    # The name of the config. It is not the dataset's if a subclass crawls with it.
    config: str = ""
    is_offline: bool = False
    # Anything else that is stored with the run from its start, as JSON.
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Ending:
    """How a run ended, as it is to be stored."""

    status: Status
    message: str = ""
    complete: bool = False
    # False keeps the run's records aside, out of the dataset's history.
    enters_history: bool = True
    details: Mapping[str, Any] = field(default_factory=dict)
    # What the evidence allows. With no plan, a complete run removes every record that it lacks.
    plan: HistoryPlan | None = None


@dataclass(frozen=True)
class StoredRun:
    """A run's row in the store."""

    id: int
    dataset: str
    name: str
    named_by_user: bool
    spider: str
    scope: int
    rules: str
    status: Status
    message: str
    complete: bool
    in_history: bool
    started_at: float
    finished_at: float | None
    details: dict[str, Any]

    @property
    def columns(self) -> tuple[Column, ...]:
        return columns_from_json(self.details["columns"])

    @property
    def key(self) -> list[str]:
        return list(self.details["key"])

    @property
    def version(self) -> tuple[int, int]:
        """For the last run in the history: differs whenever the current records do."""
        return self.id, self.details.get("held", 0)

    @property
    def ignored(self) -> list[str]:
        """The fields whose change alone is no news."""
        return list(self.details.get("ignore_changes", ()))

    @property
    def counts(self) -> Counter[str]:
        return Counter(self.details.get("counts", {}))


def new_name(random_bytes: int = 2) -> str:
    """Make up a run's name, which sorts by time."""
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(random_bytes)}"


def begin(store: Store, plan: RunPlan) -> tuple[StoredRun, int | None]:
    """Begin or rejoin a run. Return it with this worker's id, which is None if it has ended."""
    name = plan.name or new_name()
    details: dict[str, Any] = {
        "columns": [asdict(column) for column in plan.columns],
        "key": list(plan.key),
    }
    details |= {**plan.details, **({"offline": True} if plan.is_offline else {})}
    values = {
        "dataset": plan.dataset,
        "name": name,
        "named_by_user": plan.name is not None,
        "spider": plan.spider,
        "scope": plan.scope,
        "rules": plan.rules,
        "details": {**details, "inputs": dict(plan.inputs), "config": plan.config},
        "status": "running",
        "message": "",
        "complete": False,
        "in_history": False,
        "started_at": store.clock,
    }
    named = sa.and_(runs.c.dataset == plan.dataset, runs.c.name == name)

    def join(connection: sa.Connection) -> tuple[StoredRun, int | None]:
        # A failed run left nothing to go on from, so its name is free for another try.
        failed = runs.delete().where(named, runs.c.status == "failed").returning(runs.c.id)
        for run_id in connection.scalars(failed).all():
            records.discard_found(connection, run_id)
        connection.execute(insert(connection, runs).values(values).on_conflict_do_nothing())
        run = StoredRun(
            **connection.execute(runs.select().where(named).with_for_update()).one()._mapping
        )
        if (run.spider, run.scope, run.rules) != (plan.spider, plan.scope, plan.rules):
            raise InputError(
                f'the run "{name}" of {plan.dataset} began with other rules or arguments. '
                "Resume it with those, or give this run another name"
            )
        for what, value in plan.inputs.items():
            if run.details.get("inputs", {}).get(what, value) != value:
                raise InputError(
                    f'{what} changed after the run "{name}" of {plan.dataset} began. '
                    "Undo the change to resume it, or give this run another name"
                )
        if run.status not in UNFINISHED:
            return run, None
        connection.execute(runs.update().where(named).values(status="running", message=""))
        workers.recover_leases(store, connection, run.id)
        return run, workers.join(store, connection, run.id)

    return store.transact(join)


def add_counts(
    connection: sa.Connection, run_id: int, worker_id: int, counts: Mapping[str, int]
) -> None:
    ids = {"run_id": run_id, "worker_id": worker_id}
    if rows := [{**ids, "name": name, "value": value} for name, value in counts.items() if value]:
        statement = insert(connection, run_counts)
        total = {"value": run_counts.c.value + statement.excluded.value}
        connection.execute(
            statement.on_conflict_do_update(index_elements=[*ids, "name"], set_=total), rows
        )


def counts_of(connection: sa.Connection, run_id: int) -> Counter[str]:
    """Return the sum over all workers that the run has had."""
    totals = sa.select(run_counts.c.name, sa.func.sum(run_counts.c.value))
    rows = connection.execute(totals.where(run_counts.c.run_id == run_id).group_by("name"))
    return Counter({name: int(total) for name, total in rows}) or by_id(connection, run_id).counts


def leave(store: Store, run_id: int, worker_id: int, message: str = "") -> None:
    """Stop working on a run that is not over. The last worker to go marks it interrupted."""

    def go(connection: sa.Connection) -> None:
        unfinished = by_id(connection, run_id, lock=True).status in UNFINISHED
        workers.leave(connection, run_id, worker_id)
        if unfinished and not workers.living(store, connection, run_id):
            update = runs.update().where(runs.c.id == run_id)
            connection.execute(
                update.values(status="interrupted", message=records.storable(message))
            )

    store.transact(go)


def leave_to_others(store: Store, connection: sa.Connection, run_id: int, worker_id: int) -> bool:
    """Leave, unless no other worker is there to end the run. Of several, exactly one stays."""
    by_id(connection, run_id, lock=True)
    if not set(workers.living(store, connection, run_id)) - {worker_id}:
        return False
    workers.leave(connection, run_id, worker_id)
    return True


def end(store: Store, run_id: int, ending: Ending) -> StoredRun:
    """End a run, once, however many workers call this."""

    def finish(connection: sa.Connection) -> StoredRun:
        run = by_id(connection, run_id, lock=True)
        if run.status not in UNFINISHED:
            return run
        # Workers go first: one that is in the middle of a write then finishes it, or never does.
        connection.execute(worker_rows.delete().where(worker_rows.c.run_id == run_id))
        details = {**run.details, **ending.details, "counts": counts_of(connection, run_id)}
        for table in (frontier, observations, run_counts):
            connection.execute(table.delete().where(table.c.run_id == run_id))
        connection.execute(
            runs.update()
            .where(runs.c.id == run_id)
            .values(status=ending.status, message=records.storable(ending.message))
            .values(complete=ending.complete, finished_at=store.clock, details=details)
        )
        alerts.add_run(connection, run.dataset, run_id, run.details.get("alerts"))
        if ending.enters_history and not store.is_scratch:
            admit_to_history(connection, run_id, ending.plan)
        elif run.details.get("offline") and not run.named_by_user:  # nobody can accept it later
            records.discard_found(connection, run_id)
        return by_id(connection, run_id)

    return store.transact(finish)


def admit_to_history(
    connection: sa.Connection, run_id: int, plan: HistoryPlan | None = None
) -> None:
    """Make the records of a run that has ended the current ones, unless a newer run's are."""
    run = by_id(connection, run_id)
    admission.lock_history(connection, run.dataset)
    overlap = overlap_of(connection, run_id)
    update = runs.update().where(runs.c.id == run_id)
    if newer := overlap.superseded_by:
        message = "; ".join(filter(None, [run.message, superseded_note(newer)]))
        details = {**run.details, "superseded_by": newer}
        connection.execute(update.values(message=message, details=details))
    else:
        may_remove = run.complete or plan is not None
        changes = admission.enter_history(connection, run_id, overlap, may_remove, plan)
        details = {**run.details, "changes": _news_among(connection, run, changes)}
        if plan and plan.edits:
            edits = admission.count_changes(connection, run_id, bool(run.key), by_edit=True)
            details["edits"] = edits._asdict()
        details["held"] = len(plan.doubts) if plan else 0
        connection.execute(update.values(in_history=True, details=details))
    # A named run can be asked for its output again, so it keeps its own copy.
    if not run.named_by_user:
        records.discard_found(connection, run_id)


def _news_among(
    connection: sa.Connection, run: StoredRun, changes: admission.ChangeTotals
) -> dict[str, int]:
    if run.ignored and changes.changed:
        found = history.changes_in(connection, run.id, run.ignored)
        changes = changes._replace(changed=sum(change.kind == "changed" for change in found))
    return changes._asdict()


def superseded_note(newer: str) -> str:
    return f'the newer run "{newer}" has ended first, so this one is not in the history'


def accept_doubts(connection: sa.Connection, run_id: int) -> None:
    """Make the changes that a run held back for want of evidence."""
    run = by_id(connection, run_id, lock=True)
    admission.lock_history(connection, run.dataset)
    keys = admission.settle_doubts(connection, run_id)
    alerts.add_run(connection, run.dataset, run_id, run.details.get("alerts"), keys)
    changes = admission.count_changes(connection, run_id, bool(run.key))
    details = {**run.details, "changes": _news_among(connection, run, changes), "held": 0}
    # Only a complete run has doubts, so they were all that was wrong with it.
    accepted = {"status": "done", "message": "", "complete": True, "details": details}
    connection.execute(runs.update().where(runs.c.id == run_id).values(accepted))


def last_in_history(connection: sa.Connection, dataset: str, scope: int) -> StoredRun | None:
    query = runs.select().where(runs.c.dataset == dataset, runs.c.scope == scope, runs.c.in_history)
    row = connection.execute(query.order_by(runs.c.id.desc()).limit(1)).first()
    return None if row is None else StoredRun(**row._mapping)


def before(connection: sa.Connection, run: StoredRun, limit: int) -> list[StoredRun]:
    """Return the newest of the earlier runs in the history that had the same arguments."""
    is_alike = sa.and_(runs.c.dataset == run.dataset, runs.c.scope == run.scope)
    query = runs.select().where(is_alike, runs.c.in_history, runs.c.id < run.id)
    rows = connection.execute(query.order_by(runs.c.id.desc()).limit(limit))
    return [StoredRun(**row._mapping) for row in rows]


def list_runs(store: Store, dataset: str | None = None, limit: int = 20) -> list[StoredRun]:
    """Return the newest first. A run whose workers have all died reads as interrupted."""
    query = runs.select().order_by(runs.c.id.desc()).limit(limit)
    if dataset is not None:
        query = query.where(runs.c.dataset == dataset)
    with store.reading() as connection:
        return [
            _with_live_status(store, connection, row) for row in connection.execute(query).all()
        ]


def find_run(store: Store, dataset: str, name: str | None = None) -> StoredRun | None:
    """Return the run of that name, or with no name the last one that entered the history."""
    which = runs.c.in_history if name is None else runs.c.name == name
    query = runs.select().where(runs.c.dataset == dataset, which)
    with store.reading() as connection:
        row = connection.execute(query.order_by(runs.c.finished_at.desc()).limit(1)).first()
        return None if row is None else _with_live_status(store, connection, row)


def last_online(store: Store, dataset: str) -> StoredRun | None:
    """Return the newest run that asked the site itself."""
    return next(
        (run for run in list_runs(store, dataset, 200) if "offline" not in run.details), None
    )


def newest_named(store: Store, spider: str, name: str) -> StoredRun | None:
    """Find a run whose dataset is not known. It outlasts a restart of the server."""
    query = runs.select().where(runs.c.spider == spider, runs.c.name == name)

    def find(connection: sa.Connection) -> StoredRun | None:
        unfinished_first = (runs.c.finished_at.desc().nulls_first(), runs.c.id.desc())
        row = connection.execute(query.order_by(*unfinished_first).limit(1)).first()
        return None if row is None else _with_live_status(store, connection, row)

    return store.patiently(store.glancing, find)


def datasets(store: Store) -> list[str]:
    with store.reading() as connection:
        return list(connection.scalars(sa.select(runs.c.dataset).distinct().order_by("dataset")))


def check_dataset(store: Store, name: str) -> None:
    known = datasets(store)
    if name not in known:
        hint = did_you_mean(name, known) or f" It has: {', '.join(known[:20]) or 'none'}."
        raise InputError(f'the store {store.label} has no runs of "{name}".{hint}')


def with_id(connection: sa.Connection, run_id: int) -> StoredRun | None:
    row = connection.execute(runs.select().where(runs.c.id == run_id)).first()
    return None if row is None else StoredRun(**row._mapping)


def by_id(connection: sa.Connection, run_id: int, lock: bool = False) -> StoredRun:
    query = runs.select().where(runs.c.id == run_id)
    row = connection.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise StoreError(
            "the run is no longer in the store: it was pruned, or failed and began anew"
        )
    return StoredRun(**row._mapping)


def _with_live_status(store: Store, connection: sa.Connection, row: sa.Row[Any]) -> StoredRun:
    run = StoredRun(**row._mapping)
    if run.status not in UNFINISHED:
        return run
    status: Status = "running" if workers.living(store, connection, run.id) else "interrupted"
    details = {**run.details, "counts": counts_of(connection, run.id)}
    return replace(run, status=status, details=details)
