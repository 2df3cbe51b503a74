"""The process in which `webmine.crawl` runs a command."""

import os
import signal
import sys
import threading

from webmine.child_process import read_job
from webmine.commands.main import main


def _interrupt_when_parent_leaves() -> None:
    """The parent closes the pipe to stop the crawl, and so does its death."""
    os.read(0, 1)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    words = read_job()
    # A notebook's kernel may ignore the signal, and its children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_interrupt_when_parent_leaves, daemon=True).start()
    sys.exit(main(words))
