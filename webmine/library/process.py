"""One crawl in a process of its own, as the program that started it sees it."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from webmine.child_process import start_child

# After an interrupt, so long is given to the pages that are under way.
SECONDS_TO_STOP = 10
_SECONDS_BETWEEN_LOOKS = 0.1
_BAR = "{desc}: {n_fmt} of {total_fmt} pages |{bar}| {elapsed}{postfix}"


class CrawlProcess:
    """Runs a `webmine` command. `status` is the newest line of its status file."""

    def __init__(self, words: Sequence[str], folder: Path, shows_progress: bool) -> None:
        self.status: dict[str, Any] = {}
        self._log = folder / "log"
        self._statuses = (folder / "status").open("a+b")
        self._bar = tqdm(
            desc="starting", bar_format=_BAR, file=sys.stderr, disable=not shows_progress
        )
        with self._log.open("wb") as log:
            # In a session of its own, a terminal's Ctrl-C reaches it once: through `stop`.
            self._child = start_child(
                "webmine.commands.library_child",
                job=[*words, "-s", f"WEBMINE_STATUS_FILE={self._statuses.name}"],
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )

    @property
    def output(self) -> IO[bytes]:
        assert self._child.stdout is not None
        return self._child.stdout

    @property
    def messages(self) -> str:
        return self._log.read_text("utf-8", "replace")

    def wait(self) -> int:
        while self._child.poll() is None:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            self.look()
        self.look()
        return self._child.returncode

    def look(self) -> None:
        """Take in the newest status, and show it."""
        start = self._statuses.tell()
        whole, found, _ = self._statuses.read().rpartition(b"\n")
        self._statuses.seek(start + len(whole) + len(found))
        if whole:
            self.status = status = json.loads(whole.rpartition(b"\n")[2])
            self._bar.total, self._bar.n = status["pages"] + status["waiting"], status["pages"]
            self._bar.set_description_str(status["name"], refresh=False)
            self._bar.set_postfix_str(f"{status['records']:,} records")

    def stop(self) -> None:
        """Let the crawl close its run, and leave no process behind. A second interrupt kills it."""
        child = self._child
        try:
            assert child.stdin is not None
            with suppress(OSError):
                child.stdin.close()
            self.output.close()  # or it could wait for ever to write
            with suppress(subprocess.TimeoutExpired):
                child.wait(SECONDS_TO_STOP)
        finally:
            child.kill()
            child.wait()
            self.look()
            self._bar.close()
            self._statuses.close()
