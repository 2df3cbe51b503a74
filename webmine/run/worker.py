"""A process of `--workers`: the same crawl as its parent's, with no output and no summary.

It stops when its stdin closes, which also happens if the parent is killed.
"""

import os
import sys
from threading import Event, Thread

from scrapy.cmdline import execute
from scrapy.utils.project import get_project_settings

from webmine.child_process import read_job
from webmine.components import FEED_EXPORT, NO_OUTPUT, REPORTING
from webmine.run import worker_pool
from webmine.store.waiting import KNOWN_STORE


def main() -> None:
    spider, arguments, from_command_line = read_job()
    stop_event = worker_pool.stop_event = Event()

    def wait_for_end_of_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop_event.set()

    Thread(target=wait_for_end_of_input, daemon=True).start()
    os.environ.update(KNOWN_STORE)
    settings = get_project_settings()
    settings.setdict({**from_command_line, "LOG_FILE_APPEND": True}, "cmdline")
    FEED_EXPORT.disable(settings, "cmdline")
    REPORTING.disable(settings, "cmdline")
    NO_OUTPUT.enable(settings, "cmdline")
    words = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    execute(["scrapy", "crawl", spider, *words], settings)


if __name__ == "__main__":
    main()
