"""Find and poll feeds for the web app, one process at a time.

All that a process learns is in the store, so one that is cut off needs no resuming: its feeds
stay due.
"""

import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Literal

from webmine.errors import InputError, OutputError
from webmine.feeds.addresses import feed_address
from webmine.feeds.logins import refuse_variables
from webmine.feeds.opml import Subscription
from webmine.page.urls import without_user
from webmine.scheduling.dispatcher import STOP_GRACE_SECONDS
from webmine.scheduling.launching import start_webmine
from webmine.scheduling.library import ConflictError
from webmine.scheduling.reports import ApiModel
from webmine.scheduling.workspace import Workspace
from webmine.store import feeds
from webmine.wording import plural

# Someone is waiting for the answer, so a site is searched only near the given page.
SEARCH_DEPTH, SEARCH_REQUESTS = 1, 30


class FeedActivity(ApiModel):
    """A search for feeds or a poll that the web app has started."""

    kind: Literal["finding", "polling"]
    status: Literal["running", "done", "failed"] = "running"
    message: str = ""
    """How it ended."""


class FeedTasks:
    """Starts the child process that finds or polls feeds, and keeps its status."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # The options of `feeds poll` that make it alert.
        self.alert_options: list[str] = []
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        # The running activity, or else the last one.
        self.activity: FeedActivity | None = None

    def find(self, address: str) -> FeedActivity:
        """Watch the feed at an address, or the feeds of the site there."""
        refuse_variables(address)
        if (url := feed_address(address)) is None:
            raise InputError(f'"{address[:200]}" is not an http or https URL')
        if without_user(url) == url:
            search = ("crawl", "feeds", "-a", f"url={url}", "-a", f"budget={SEARCH_REQUESTS}")
            # Most sites declare their feed, and guessing takes a minute.
            further = (*search, "-a", f"depth={SEARCH_DEPTH}")
            return self._start("finding", *search, "-a", "depth=0", "-a", "guess=no", then=further)
        # A password must not stand in a command line, which any user of the machine can read.
        with self._workspace.store.writing() as connection:
            feeds.subscribe(connection, [Subscription(url)], time.time())
        return self._start("polling", "feeds", "poll", without_user(url))

    def poll_all(self) -> FeedActivity:
        return self._start("polling", "feeds", "poll", "--all", *self.alert_options)

    def poll_due(self) -> None:
        with self._workspace.store.reading() as connection:
            _, first_due = feeds.overview(connection)
        if first_due is not None and first_due <= time.time():
            with suppress(ConflictError):
                self._start("polling", "feeds", "poll", *self.alert_options)

    def close(self) -> None:
        if process := self._process:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_GRACE_SECONDS)
            process.kill()

    def _start(
        self, kind: Literal["finding", "polling"], *words: str, then: Sequence[str] = ()
    ) -> FeedActivity:
        """`then` is a second command, for when the first gives no record."""
        with self._starting:
            if self.activity and self.activity.status == "running":
                raise ConflictError(
                    f"the server is still {self.activity.kind} feeds; try again soon"
                )
            parts = self._launch(words)
            self.activity = activity = FeedActivity(kind=kind)
        threading.Thread(
            target=self._await_exit, args=(activity, then, *parts), daemon=True
        ).start()
        return activity

    def _launch(self, words: Sequence[str]) -> tuple[subprocess.Popen[bytes], IO[bytes], IO[bytes]]:
        try:
            records, log = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
            self._process = start_webmine(self._workspace, words, records, log)
        except OSError as error:
            raise OutputError(f"the crawl cannot be started: {error}") from None
        return self._process, records, log

    def _await_exit(
        self,
        activity: FeedActivity,
        then: Sequence[str],
        process: subprocess.Popen[bytes],
        records: IO[bytes],
        log: IO[bytes],
    ) -> None:
        with records, log:
            code = process.wait()
            records.seek(0)
            log.seek(0)
            count = sum(1 for _ in records)
            errors = [line.removeprefix(b"error: ") for line in log if line.startswith(b"error: ")]
        if then and not (count or errors or code < 0):
            with suppress(OutputError):
                return self._await_exit(activity, (), *self._launch(then))
        if errors or code < 0:
            cause = errors[-1].decode(errors="replace").strip() if errors else "it was killed"
            ending = {"status": "failed", "message": cause}
        elif activity.kind == "polling":
            entries = f"{count:,} new {'entry' if count == 1 else 'entries'}"
            ending = {"status": "done", "message": entries}
        elif count:
            ending = {"status": "done", "message": f"found {plural(count, 'feed')}"}
        else:
            ending = {"status": "failed", "message": "no feed was found there"}
        self.activity = activity.model_copy(update=ending)
        return None
