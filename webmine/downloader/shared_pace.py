"""Agree on each host's pace with the other runs and workers that use the store.

A paced request costs two small writes. With no delay nothing is written, and the host's row is
read a few times a second, to learn of a rest.
"""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from webmine.downloader.host_queue import NOTEWORTHY_WAIT, HostQueue
from webmine.errors import StoreError
from webmine.store import hosts
from webmine.store.database import Store
from webmine.store.waiting import PassingStoreError
from webmine.values.durations import format_duration

logger = logging.getLogger(__name__)

LOOK_INTERVAL = 0.25
SHORTEST_WAIT = 0.005
# Time for the worker that reads robots.txt first to tell the others of a Crawl-delay.
GAP_BEFORE_ROBOTS = 0.1
STORE_RETRY_SECONDS = 0.5
UNSHARED_SECONDS = 60.0


@dataclass
class _SharedHost:
    state: hosts.HostState = field(default_factory=hosts.HostState)
    looked_at: float = -math.inf
    turn: float | None = None
    turn_sent_at: float | None = None


class SharedPace:
    """Takes turns at each host with other processes, through the host's row in the store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_queue: dict[HostQueue, _SharedHost] = defaultdict(_SharedHost)
        self._unshared_until = -math.inf

    def time_to_wait(self, queue: HostQueue, is_robots: bool, now: float) -> float:
        """Return 0 if the request may go now, in which case it has taken the host's turn."""
        if now < self._unshared_until:
            return 0.0
        with self._best_effort():
            if not self._store.wait.is_under_way:
                return self._time_to_wait(queue, is_robots, now)
        return 0.0 if now < self._unshared_until else STORE_RETRY_SECONDS

    def learned_crawl_delay(self, queue: HostQueue) -> None:
        # An absurd delay is not stored: it would keep later runs from seeing it corrected.
        seconds = queue.pace.crawl_delay if queue.pace.crawl_delay <= queue.longest_wait else 0.0
        if seconds != self._by_queue[queue].state.crawl_delay:
            with self._best_effort():
                hosts.set_crawl_delay(self._store, queue.host, seconds)

    def ended(self, queue: HostQueue, sent_at: float, rest: float) -> None:
        shared = self._by_queue[queue]
        if rest > 0 and time.monotonic() >= self._unshared_until:
            with self._best_effort():
                hosts.rest(self._store, queue.host, rest)
        if shared.turn is not None and shared.turn_sent_at == sent_at:
            turn, shared.turn = shared.turn, None
            with self._best_effort():
                hosts.end_turn(self._store, queue.host, turn)

    def _time_to_wait(self, queue: HostQueue, is_robots: bool, now: float) -> float:
        shared, gap = self._by_queue[queue], queue.pace.gap
        if not gap and not is_robots and now - shared.looked_at < LOOK_INTERVAL:
            return 0.0
        state = shared.state = hosts.look(self._store, queue.host)
        if state.rest:
            queue.health.asked_to_wait(state.rest, time.monotonic())
            if NOTEWORTHY_WAIT <= state.rest <= queue.longest_wait:
                rest = format_duration(state.rest)
                logger.warning("%s rests for %s more, as another run was told", queue.host, rest)
            return SHORTEST_WAIT  # from here on, the queue's own health holds it back or gives up
        shared.looked_at = now
        if is_robots:
            gap = max(gap, state.crawl_delay, GAP_BEFORE_ROBOTS)
        if not gap:
            return 0.0
        if state.idle < gap and state.last_turn != shared.turn:
            # An answer may end another's turn at any moment, but then a whole gap follows.
            return max(min(gap - state.idle, gap), SHORTEST_WAIT)
        if (turn := hosts.take_turn(self._store, queue.host, gap, shared.turn)) is None:
            return SHORTEST_WAIT
        shared.turn, shared.turn_sent_at = turn, now
        return 0.0

    @contextmanager
    def _best_effort(self) -> Iterator[None]:
        """Whether the run survives a broken store is not the pace's to decide."""
        try:
            with self._store.wait.without_blocking(), suppress(PassingStoreError):
                yield
        except StoreError as error:
            if (now := time.monotonic()) >= self._unshared_until:
                self._unshared_until = now + UNSHARED_SECONDS
                logger.warning("The pace is not shared with other runs for now: %s", error)
