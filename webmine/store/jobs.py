"""The queue of runs that the schedule or a user has asked for.

A job outlives the dispatcher that supervises it. The dispatcher holds a lease, and when the lease
expires another takes the job over. A job's name is also the name of its run.
"""

import socket
import time
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from webmine.store import workers
from webmine.store.database import Store, insert
from webmine.store.runs import new_name
from webmine.store.schema import jobs, runs
from webmine.store.schema import workers as worker_rows

LEASE_SECONDS = 10.0

Status = Literal["queued", "running", "done", "partial", "failed", "interrupted"]
Trigger = Literal["schedule", "request"]

_IS_ACTIVE = jobs.c.ended_at.is_(None)
_WITHOUT_DOCUMENT = sa.select(*(column for column in jobs.c if column.name != "document"))


@dataclass(frozen=True)
class Job:
    """A queued, running or finished request to run a saved config."""

    id: int
    name: str
    dataset: str
    trigger: Trigger
    status: Status
    message: str
    stop_wanted: bool
    queued_at: float
    ended_at: float | None
    owner: str | None
    leased_until: float
    host: str | None
    pid: int | None


def enqueue(store: Store, dataset: str, document: Any) -> Job:
    """Queue a run and return it. If the dataset has one queued or running, return that."""

    def add(connection: sa.Connection) -> Job:
        _add(connection, dataset, document, "request")
        return _newest(connection, dataset, 1)[0]

    return store.transact(add)


def enqueue_due(store: Store, dataset: str, document: Any, last_run: float | None) -> Job | None:
    """Queue the run that follows `last_run`, unless another scheduler was quicker."""

    def add(connection: sa.Connection) -> Job | None:
        if last_run_at(connection, dataset) != last_run:
            return None
        added = _add(connection, dataset, document, "schedule")
        return _newest(connection, dataset, 1)[0] if added else None

    return store.transact(add)


def last_run_at(connection: sa.Connection, dataset: str) -> float | None:
    """Return when the dataset's last run was queued, or else begun by `webmine crawl`."""
    job = next(iter(_newest(connection, dataset, 1)), None)
    started = sa.select(runs.c.name, runs.c.started_at).where(runs.c.dataset == dataset)
    run = connection.execute(started.order_by(runs.c.id.desc()).limit(1)).first()
    times = [job.queued_at] if job else []
    if run and not (job and job.name == run.name):
        times.append(run.started_at)
    return max(times, default=None)


def active(store: Store) -> list[Job]:
    with store.reading() as connection:
        return _jobs(connection, _WITHOUT_DOCUMENT.where(_IS_ACTIVE).order_by(jobs.c.id))


def newest(store: Store, dataset: str, limit: int) -> list[Job]:
    with store.reading() as connection:
        return _newest(connection, dataset, limit)


def find(store: Store, name: str) -> Job | None:
    with store.reading() as connection:
        return next(iter(_jobs(connection, _WITHOUT_DOCUMENT.where(jobs.c.name == name))), None)


def document_of(store: Store, job: Job) -> Any:
    with store.reading() as connection:
        return connection.scalar(sa.select(jobs.c.document).where(jobs.c.id == job.id))


def lease(store: Store, job: Job, owner: str) -> bool:
    """Take or renew the job's lease. False if another holds it, or if the job has ended."""

    def take(connection: sa.Connection) -> bool:
        has_expired = jobs.c.leased_until < store.clock - store.wait.pause_within(LEASE_SECONDS)
        is_free = sa.or_(jobs.c.owner == owner, has_expired)
        update = jobs.update().where(jobs.c.id == job.id, _IS_ACTIVE, is_free)
        until = store.clock + LEASE_SECONDS
        return connection.execute(update.values(owner=owner, leased_until=until)).rowcount > 0

    return store.transact(take)


def mark_started(store: Store, job: Job, pid: int) -> None:
    _update(store, job, _IS_ACTIVE, status="running", host=socket.gethostname(), pid=pid)


def put_back(store: Store, job: Job) -> None:
    _update(store, job, _IS_ACTIVE, status="queued", owner=None, leased_until=0)


def ask_to_stop(store: Store, job: Job) -> None:
    """A job that nobody has taken ends at once; the others are stopped by their dispatcher."""
    ended = {"status": "interrupted", "message": "stopped", "ended_at": store.clock}
    if not _update(store, job, _IS_ACTIVE, jobs.c.owner.is_(None), stop_wanted=True, **ended):
        _update(store, job, _IS_ACTIVE, stop_wanted=True)


def reopen(store: Store, job: Job) -> bool:
    """Queue an interrupted job again. False unless it is its dataset's newest."""
    later = jobs.alias("later")
    is_newest = ~sa.exists().where(later.c.dataset == job.dataset, later.c.id > job.id)
    fresh = {"message": "", "stop_wanted": False, "ended_at": None, "owner": None}
    was_interrupted = jobs.c.status == "interrupted"
    return _update(store, job, was_interrupted, is_newest, status="queued", leased_until=0, **fresh)


def end(connection: sa.Connection, job: Job, status: Status, message: str) -> bool:
    """Return False if another dispatcher has ended it already."""
    update = jobs.update().where(jobs.c.id == job.id, _IS_ACTIVE)
    ended = update.values(status=status, message=message, ended_at=time.time())
    return connection.execute(ended).rowcount > 0


def local_process(store: Store, job: Job, run_id: int) -> int | None:
    """Return the id of the job's crawl, if that is alive on this machine."""
    if job.host != socket.gethostname():
        return None
    with store.reading() as connection:
        alive = worker_rows.c.id.in_(workers.living(store, connection, run_id))
        query = sa.select(worker_rows.c.pid).where(alive, worker_rows.c.pid == job.pid)
        pid: int | None = connection.scalar(query)
        return pid


def _add(connection: sa.Connection, dataset: str, document: Any, trigger: Trigger) -> bool:
    values = {
        "name": new_name(random_bytes=3),
        "dataset": dataset,
        "trigger": trigger,
        "document": document,
        "status": "queued",
        "message": "",
        "stop_wanted": False,
        "queued_at": time.time(),
        "leased_until": 0,
    }
    statement = insert(connection, jobs).values(values).on_conflict_do_nothing()
    added = connection.scalar(statement.returning(jobs.c.id))
    if added is not None:
        # Only the newest job can be resumed, and rules that hold a wrapper are large.
        for earlier in _newest(connection, dataset, 2)[1:]:
            connection.execute(jobs.update().where(jobs.c.id == earlier.id).values(document={}))
    return added is not None


def _update(store: Store, job: Job, *conditions: sa.ColumnElement[bool], **values: Any) -> bool:
    update = jobs.update().where(jobs.c.id == job.id, *conditions).values(values)
    return store.transact(lambda connection: connection.execute(update).rowcount > 0)


def _newest(connection: sa.Connection, dataset: str, limit: int) -> list[Job]:
    query = _WITHOUT_DOCUMENT.where(jobs.c.dataset == dataset).order_by(jobs.c.id.desc())
    return _jobs(connection, query.limit(limit))


def _jobs(connection: sa.Connection, query: sa.Select[Any]) -> list[Job]:
    return [Job(**row._mapping) for row in connection.execute(query)]
