"""What alerts keep: runs that wait to be looked at, messages that wait to be sent, and marks."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from webmine.store.database import insert
from webmine.store.schema import alert_marks, alert_messages, alert_runs


class WaitingRun(NamedTuple):
    """A run whose alerts have not been worked out. One that never began has only a `failure`."""

    id: int
    dataset: str
    ended_run: int | None
    alerts: list[dict[str, Any]]
    # Set if only the changes of these keys are new, as after `webmine accept`.
    only_keys: list[int] | None
    failure: str | None


class WaitingMessage(NamedTuple):
    """A digest for one destination. `done` has the places of the addresses that have it."""

    id: int
    destination: str
    digest: dict[str, Any]
    done: list[int]
    failures: int
    due_at: float


def add_run(
    connection: sa.Connection,
    dataset: str,
    run_id: int | None,
    alerts: Sequence[dict[str, Any]] | None,
    only_keys: Collection[int] | None = None,
    failure: str | None = None,
) -> None:
    if alerts:
        keys = None if only_keys is None else list(only_keys)
        values = {"dataset": dataset, "ended_run": run_id, "only_keys": keys, "failure": failure}
        connection.execute(alert_runs.insert().values(alerts=alerts, **values))


def first_run(connection: sa.Connection) -> WaitingRun | None:
    row = connection.execute(alert_runs.select().order_by(alert_runs.c.id).limit(1)).first()
    return None if row is None else WaitingRun(*row)


def take_run(connection: sa.Connection, run: WaitingRun) -> bool:
    """Return False if another process has taken it."""
    return connection.execute(alert_runs.delete().where(alert_runs.c.id == run.id)).rowcount > 0


def add_message(connection: sa.Connection, to: str, digest: dict[str, Any], now: float) -> None:
    values = {"destination": to, "digest": digest, "done": [], "failures": 0, "due_at": now}
    connection.execute(alert_messages.insert().values(values))


def messages(connection: sa.Connection) -> list[WaitingMessage]:
    rows = connection.execute(alert_messages.select().order_by(alert_messages.c.id))
    return list(map(WaitingMessage._make, rows))


def replace_message(
    connection: sa.Connection, old: WaitingMessage, new: WaitingMessage | None
) -> bool:
    """None deletes it. Return False if another sender has changed it meanwhile."""
    this = (alert_messages.c.id == old.id, alert_messages.c.due_at == old.due_at)
    statement = alert_messages.update().values(new._asdict()) if new else alert_messages.delete()
    return connection.execute(statement.where(*this)).rowcount > 0


def mark_of(connection: sa.Connection, dataset: str, name: str) -> int | None:
    this = (alert_marks.c.dataset == dataset, alert_marks.c.name == name)
    query = sa.select(alert_marks.c.value).where(*this).with_for_update()
    value: int | None = connection.scalar(query)
    return value


def set_mark(connection: sa.Connection, dataset: str, name: str, value: int) -> None:
    statement = insert(connection, alert_marks).values(dataset=dataset, name=name, value=value)
    upsert = statement.on_conflict_do_update(
        index_elements=["dataset", "name"], set_={"value": value}
    )
    connection.execute(upsert)
