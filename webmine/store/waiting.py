"""How long a process waits for a store that is locked or down, and what it remembers of that."""

import asyncio
import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from webmine.errors import InputError, StoreError
from webmine.values.durations import format_duration, parse_duration

logger = logging.getLogger(__name__)

# Replaces the next three limits.
WAIT_VARIABLE = "WEBMINE_STORE_WAIT"
# How long a database server may be down, as for a restart.
MAX_OUTAGE_SECONDS = 120.0
# A server that has never answered this process may as well have a mistyped address.
MAX_OPENING_SECONDS = 10.0
# Longer than it takes to end a run of millions of records.
MAX_LOCKED_SECONDS = 600.0
# For a process that has been told to stop.
MAX_STOPPING_SECONDS = 5.0
WARN_AFTER_SECONDS = 3.0
# Failures that lie further apart than one slow try belong to different waits.
_LONGEST_TRY_SECONDS = 60.0
RETRY_SECONDS = 0.5

# The environment of a child process, whose parent has shown that the store's address is right.
KNOWN_STORE = {"_WEBMINE_STORE_IS_KNOWN": "1"}

T = TypeVar("T")


class PassingStoreError(StoreError):
    """A transient error: the server is unreachable, or it aborted the transaction. Retry it."""


class LockedStoreError(PassingStoreError):
    """Another transaction holds a lock."""


class _WouldWait(Exception):  # noqa: N818 (it is no error)
    """Ends a `without_blocking` block. It is no `StoreError`, which would fail a run."""


class StoreWait:
    """One process's wait for its store. All its threads share it, since all are kept waiting."""

    def __init__(self) -> None:
        self._chosen_limit = _chosen_limit()
        self.is_server_known = KNOWN_STORE.keys() <= os.environ.keys()
        self._error: PassingStoreError | None = None
        self._since = self._failed_at = -math.inf
        self._has_warned = self._is_stopping = False
        self._pause = (-math.inf, -math.inf)
        self._thread = threading.local()

    @property
    def is_under_way(self) -> bool:
        """True from a try that failed until one succeeds."""
        return self._error is not None

    @property
    def may_block(self) -> bool:
        return getattr(self._thread, "may_block", True)

    @contextmanager
    def without_blocking(self) -> Iterator[None]:
        """Leave the block at the first call that would have to wait. That call changes nothing."""
        before, self._thread.may_block = self.may_block, False
        try:
            yield
        except _WouldWait:
            if not before:
                raise
        finally:
            self._thread.may_block = before

    async def when_ready(self, call: Callable[[], T]) -> T:
        """Make a call to the store, and let the event loop run for as long as that must wait."""
        while True:
            with self.without_blocking():
                return call()
            await asyncio.sleep(RETRY_SECONDS)

    def cut_short(self) -> None:
        """From now on, give up soon: someone is waiting for this process to end."""
        self._is_stopping = True

    def failed(self, error: PassingStoreError) -> None:
        """Return if the caller is to try again. Past the limit, raise a final error."""
        now = time.monotonic()
        if type(error) is not type(self._error) or now - self._failed_at > _LONGEST_TRY_SECONDS:
            self._since, self._has_warned = now, False
        self._error, self._failed_at = error, now
        waited, limit = now - self._since, self._limit_for(error)
        if waited >= (min(limit, MAX_STOPPING_SECONDS) if self._is_stopping else limit):
            raise StoreError(f"{error} (waited {format_duration(waited)})") from error
        if waited >= WARN_AFTER_SECONDS and not self._has_warned:
            self._has_warned = True
            logger.warning("Waiting up to %s for %s", format_duration(limit), error)
        if not self.may_block:
            raise _WouldWait

    def succeeded(self, has_written: bool) -> None:
        # Reading is possible all through another's write, so it says nothing of the lock.
        if self._error and (has_written or not isinstance(self._error, LockedStoreError)):
            self._error = None
            self.note_pause(self._since)

    def note_pause(self, since: float) -> None:
        """Remember that no other process could write from `since` until now."""
        now, (start, end) = time.monotonic(), self._pause
        if now - since >= WARN_AFTER_SECONDS:
            self._pause = (min(start, since) if since - end < WARN_AFTER_SECONDS else since, now)

    def pause_within(self, seconds: float) -> float:
        """Return the length of a pause that is under way or ended in the last `seconds`, else 0.

        No worker could send a heartbeat or renew a lease in it, so it does not count against them.
        """
        now, (start, end) = time.monotonic(), self._pause
        ended = end - start if now - end < seconds else 0.0
        return ended + (self._failed_at - self._since if self._error else 0.0)

    def _limit_for(self, error: PassingStoreError) -> float:
        if self._chosen_limit is not None:
            return self._chosen_limit
        if isinstance(error, LockedStoreError):
            return MAX_LOCKED_SECONDS
        return MAX_OUTAGE_SECONDS if self.is_server_known else MAX_OPENING_SECONDS


def _chosen_limit() -> float | None:
    written = os.environ.get(WAIT_VARIABLE, "").strip()
    seconds = parse_duration(written) if written else None
    if written and seconds is None:
        raise InputError(f'{WAIT_VARIABLE} is "{written}", but must be a time such as 90s or 1h')
    return seconds
