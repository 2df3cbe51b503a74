"""Turn the runs that have ended into messages, and send those that are due.

A run is noted here in the transaction that ends it, and a message stays until it is sent. So a
kill loses no alert, and any later crawl, `webmine run` or `webmine serve` goes on with them.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from webmine.alerts import destinations, digests
from webmine.alerts.digests import Digest
from webmine.config.alerts import Alert
from webmine.errors import InputError
from webmine.policies.schedule import WEBHOOK_WAITS, next_delivery
from webmine.store import alerts, feeds_entries, runs
from webmine.store.alerts import WaitingMessage, WaitingRun
from webmine.store.database import Store
from webmine.values.columns import Record
from webmine.values.durations import format_duration

if TYPE_CHECKING:
    from sqlalchemy import Connection

logger = logging.getLogger(__name__)

# A sender that dies with a message holds it for so long.
SECONDS_TO_SEND = 120.0
_IS_BROKEN = "broken"
# Feeds belong to no config, and no config can have this name.
_FEEDS = ""


def send_due(store: Store) -> float | None:
    """Return when the next message is due, or None if none waits."""
    while waiting := store.patiently(store.reading, alerts.first_run):
        _write_messages(store, waiting)
    later, known = dict[str, float](), destinations.destination_names()
    for message in store.patiently(store.reading, alerts.messages):
        name, now = message.destination, time.time()
        if name not in known:
            if message.due_at < now - sum(WEBHOOK_WAITS):  # or another process may know it
                logger.warning('An alert is given up: nobody knows the destination "%s"', name)
                store.transact(partial(alerts.replace_message, old=message, new=None))
        elif name not in later:  # "works again" must not overtake "is broken"
            due = message.due_at if message.due_at > now else _send(store, message)
            later |= {name: due} if due else {}
    return min(later.values(), default=None)


def begin_feed_alerts(store: Store, destination: str, condition: str) -> None:
    """Entries that are stored before the first poll with this alert are no news."""

    def begin(connection: Connection) -> None:
        if alerts.mark_of(connection, _FEEDS, f"{destination} {condition}") is None:
            last = feeds_entries.last_id(connection)
            alerts.set_mark(connection, _FEEDS, f"{destination} {condition}", last)

    store.transact(begin)


def add_feed_entries(
    store: Store, destination: str, condition: str, is_wanted: Callable[[Record], bool]
) -> None:
    """Queue a digest of the entries since the last one, those of a killed poll included."""

    def add(connection: Connection) -> None:
        name, last = f"{destination} {condition}", feeds_entries.last_id(connection)
        told = alerts.mark_of(connection, _FEEDS, name)
        with closing(feeds_entries.list_entries(connection, after_id=told)) as new:
            digest = digests.of_entries(filter(is_wanted, new))
        if digest.total:
            alerts.add_message(connection, destination, asdict(digest), time.time())
        alerts.set_mark(connection, _FEEDS, name, last)

    store.transact(add)


def _write_messages(store: Store, waiting: WaitingRun) -> None:
    wanted = list(map(Alert.model_validate, waiting.alerts))
    keys = None if waiting.only_keys is None else set(waiting.only_keys)
    with store.reading() as connection:  # this may take long, so it holds no lock
        run = runs.with_id(connection, waiting.ended_run) if waiting.ended_run else None
        news = digests.of_changes(connection, run, wanted, keys) if run else {}

    def write(connection: Connection) -> None:
        if not alerts.take_run(connection, waiting):
            return
        health = _health_news(connection, waiting, run)
        told = digests.health_destinations(wanted)
        for name, digest in (*((to, health) for to in told), *news.items()):
            if digest:
                alerts.add_message(connection, name, asdict(digest), time.time())

    store.transact(write)


def _health_news(
    connection: Connection, waiting: WaitingRun, run: runs.StoredRun | None
) -> Digest | None:
    cause = digests.breakage_of(run) if run else waiting.failure
    is_broken = digests.is_broken_after(run) if run else cause is not None or None
    if is_broken in (None, bool(alerts.mark_of(connection, waiting.dataset, _IS_BROKEN))):
        return None
    alerts.set_mark(connection, waiting.dataset, _IS_BROKEN, int(bool(is_broken)))
    return digests.of_health(waiting.dataset, cause)


def _send(store: Store, message: WaitingMessage) -> float | None:
    """Return when to try again, or None if the message has left the outbox."""
    taken, name = message._replace(due_at=time.time() + SECONDS_TO_SEND), message.destination
    if not store.transact(partial(alerts.replace_message, old=message, new=taken)):
        return taken.due_at
    try:
        results = destinations.send(name, Digest(**message.digest), message.done)
    except InputError as error:
        results = {0: str(error)}
    done = [*message.done, *(place for place, cause in results.items() if not cause)]
    failures, now = "; ".join(filter(None, results.values())), time.time()
    retry_at = next_delivery(message.failures + 1, now) if failures else None
    if failures:
        fate = f"is due again in {format_duration(retry_at - now)}" if retry_at else "is given up"
        logger.warning('An alert to "%s" failed, and %s: %s', name, fate, failures)
    again = None
    if retry_at:
        again = message._replace(done=done, failures=message.failures + 1, due_at=retry_at)
    store.transact(partial(alerts.replace_message, old=taken, new=again))
    return retry_at
