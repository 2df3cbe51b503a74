"""The webhook's outbox: messages wait here until they are delivered or given up."""

from typing import NamedTuple

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.schema import deliveries


class Delivery(NamedTuple):
    """A webhook message in the outbox, with the time of its next attempt."""

    id: int
    body: str
    failures: int
    due_at: float


def add(connection: sa.Connection, body: str, now: float) -> None:
    connection.execute(deliveries.insert().values(body=body, failures=0, due_at=now))


def first(store: Store) -> Delivery | None:
    """Return the message that is due soonest."""
    query = deliveries.select().order_by(deliveries.c.due_at, deliveries.c.id).limit(1)
    with store.reading() as connection:
        row = connection.execute(query).first()
        return None if row is None else Delivery(*row)


def take(store: Store, delivery: Delivery, until: float) -> bool:
    """Reserve the message until a time. Return False if another sender has reserved it."""
    unchanged = (deliveries.c.id == delivery.id, deliveries.c.due_at == delivery.due_at)
    update = deliveries.update().where(*unchanged).values(due_at=until)
    return store.transact(lambda connection: connection.execute(update).rowcount > 0)


def settle(store: Store, delivery: Delivery, try_again_at: float | None) -> None:
    """Count a failure and set the next try; with None, the message leaves the outbox."""
    this = deliveries.c.id == delivery.id
    later = deliveries.update().values(failures=delivery.failures + 1, due_at=try_again_at)
    statement = (deliveries.delete() if try_again_at is None else later).where(this)
    store.transact(lambda connection: connection.execute(statement))
