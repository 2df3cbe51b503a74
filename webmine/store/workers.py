"""The processes that work on a run, and the recovery of what a dead one had leased."""

import os
import socket
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.frontier import IN_RUN, is_among
from webmine.store.schema import IS_LEASED, frontier, workers

# A worker that has not been heard from for this long loses its leases.
SILENCE_SECONDS = 20.0

_PROCESS = (workers.c.machine, workers.c.pid)


def join(store: Store, connection: sa.Connection, run_id: int) -> int:
    values = {"run_id": run_id, "machine": _machine(), "pid": os.getpid(), "beat_at": store.clock}
    worker_id: int = connection.execute(
        workers.insert().values(values).returning(workers.c.id)
    ).scalar_one()
    return worker_id


def beat(store: Store, connection: sa.Connection, worker_id: int) -> bool:
    """Record the worker's heartbeat. Return False if another worker has ended its run."""
    update = workers.update().where(workers.c.id == worker_id).values(beat_at=store.clock)
    return connection.execute(update).rowcount > 0


def living(store: Store, connection: sa.Connection, run_id: int) -> list[int]:
    joined = sa.select(workers.c.id, *_PROCESS, _has_heartbeat(store).label("has_heartbeat"))
    rows = connection.execute(joined.where(workers.c.run_id == run_id)).all()
    present = [row for row in rows if not _has_died(row)]
    heard = [row.id for row in present if row.has_heartbeat]
    if len(heard) < len(present) and store.keeps_writers_waiting(connection):
        return [row.id for row in present]  # none of them can send a heartbeat
    return heard


def release(connection: sa.Connection, run_id: int, worker_id: int) -> None:
    """Put all that the worker has leased back in the queue."""
    _requeue(connection, run_id, frontier.c.worker_id == worker_id)


def leave(connection: sa.Connection, run_id: int, worker_id: int) -> None:
    release(connection, run_id, worker_id)
    connection.execute(workers.delete().where(workers.c.id == worker_id))


def recover_leases(store: Store, connection: sa.Connection, run_id: int) -> None:
    """Requeue the leases of dead workers. A death on this machine is seen at once."""
    responsive = _with_heartbeat(store, run_id)
    dead = [
        row.id for row in connection.execute(responsive.add_columns(*_PROCESS)) if _has_died(row)
    ]
    # A subquery, so that a worker that has joined this very moment counts as alive.
    _requeue(
        connection, run_id, frontier.c.worker_id.not_in(responsive.where(~workers.c.id.in_(dead)))
    )


def _with_heartbeat(store: Store, run_id: int) -> sa.Select[Any]:
    return sa.select(workers.c.id).where(workers.c.run_id == run_id, _has_heartbeat(store))


def _has_heartbeat(store: Store) -> sa.ColumnElement[bool]:
    allowed = SILENCE_SECONDS + store.wait.pause_within(SILENCE_SECONDS)
    return workers.c.beat_at > store.clock - allowed


def _has_died(worker: sa.Row[*tuple[Any, ...]]) -> bool:
    return bool(worker.machine == _machine()) and not _is_running(worker.pid)


def _requeue(connection: sa.Connection, run_id: int, whose: sa.ColumnElement[bool]) -> None:
    # A frozen worker may hold rows locked, and waiting for it would freeze this one too.
    leased = sa.select(frontier.c.id).where(IN_RUN, IS_LEASED, whose)
    free = is_among(connection.dialect.name, leased.with_for_update(skip_locked=True))
    update = frontier.update().where(free).values(state=0, worker_id=None)
    connection.execute(update, {"run": run_id})


@cache
def _machine() -> str:
    """Identify the namespace of process ids. Containers may share a host name, but not this."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return socket.gethostname()


def _is_running(pid: int) -> bool:
    if os.name != "posix":  # On Windows, signal 0 would end the process.
        return True
    try:
        os.kill(pid, 0)
        # A killed process that its parent has not yet collected still takes signals.
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except ProcessLookupError:
        return False
    except OSError:
        return True
