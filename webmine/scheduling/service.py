"""Keep a dispatcher with its webhook and alerts going in the background of the web app."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from webmine.alerts.outbox import send_due
from webmine.errors import WebmineError
from webmine.scheduling.dispatcher import Dispatcher
from webmine.scheduling.feed_tasks import FeedTasks

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.25
SCHEDULE_SECONDS = 1.0
FEED_SECONDS = 60.0
PAUSE_AFTER_ERROR_SECONDS = 5.0


@contextmanager
def in_background(
    dispatcher: Dispatcher, feed_tasks: FeedTasks, scheduling: bool, polling: bool
) -> Iterator[None]:
    """Without `scheduling` and `polling`, only the runs and polls that are asked for take place."""
    stop = threading.Event()
    tasks: list[tuple[Callable[[], object], float]] = [(dispatcher.tick, TICK_SECONDS)]
    tasks.append((lambda: send_due(dispatcher.workspace.store), SCHEDULE_SECONDS))
    if scheduling:
        tasks.append((dispatcher.queue_due, SCHEDULE_SECONDS))
    if polling:
        tasks.append((feed_tasks.poll_due, FEED_SECONDS))
    if webhook := dispatcher.webhook:
        tasks.append((lambda: webhook.deliver_due(dispatcher.workspace.store), SCHEDULE_SECONDS))
    threads = [threading.Thread(target=_repeat, args=(*task, stop), daemon=True) for task in tasks]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        dispatcher.workspace.store.wait.cut_short()
        for thread in threads:
            thread.join()
        dispatcher.close()
        feed_tasks.close()


def _repeat(task: Callable[[], object], seconds: float, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            task()
        except Exception as error:  # The schedule must survive an outage of the store.
            logger.error("%s", error, exc_info=not isinstance(error, WebmineError))
            stop.wait(PAUSE_AFTER_ERROR_SECONDS)
        stop.wait(seconds)
