"""What webmine's feed storages share: a feed is drafted aside, and delivered after the verdict."""

import logging
import os
import random
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred

from webmine.errors import OutputError, StoreError
from webmine.feed_uris import APPEND
from webmine.output.destination import Destination, WriteConflictError, cause_of
from webmine.run.run import Run, run_of

if TYPE_CHECKING:
    from webmine.output.appending import FeedFormat

logger = logging.getLogger(__name__)

# The key of a feed's `FeedDelivery` in its options.
DELIVERY = "webmine_delivery"
MAX_ATTEMPTS = 30
_BLOCK_BYTES = 1024 * 1024

T = TypeVar("T")


class HeldBatches:
    """Keeps full batches until the verdict, all in one file, since open files are limited."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._waiting: list[Deferred[None]] = []

    async def hold(self, draft: IO[bytes], new_file: Callable[[], IO[bytes]]) -> tuple[int, int]:
        """Take the draft and close it. Once released, return where it is kept."""
        self._file = self._file or new_file()
        start = self._file.seek(0, os.SEEK_END)
        with draft:
            draft.seek(0)
            shutil.copyfileobj(draft, self._file)
        self._file.flush()
        span = start, self._file.tell()
        self._waiting.append(Deferred())
        await maybe_deferred_to_future(self._waiting[-1])
        return span

    def copy(self, span: tuple[int, int], draft: IO[bytes]) -> None:
        assert self._file is not None
        start, end = span
        self._file.seek(start)
        for place in range(start, end, _BLOCK_BYTES):
            draft.write(self._file.read(min(_BLOCK_BYTES, end - place)))

    def release(self) -> None:
        while self._waiting:
            self._waiting.pop(0).callback(None)


@dataclass
class FeedDelivery:
    """What the feed exporter and the storages of one feed tell each other."""

    # Set if the draft is an `ItemSpool`, whose items are to go into the output in this format.
    format: "FeedFormat | None" = None
    batches: HeldBatches | None = None
    # This process has all the records that the run will ever have.
    is_whole: bool = False
    files_written: int = 0
    # The items that an earlier attempt of the run had added.
    items_present: int = 0


class GuardedStorage:
    """A feed storage that touches the output only if the run has not failed, and in one step."""

    destination_class: ClassVar[type[Destination]]
    overwrites_by_default: ClassVar[bool] = True
    can_hold_table: ClassVar[bool] = False

    def __init__(self, crawler: Crawler, uri: str, feed_options: dict[str, Any] | None) -> None:
        options = feed_options or {}
        self._crawler = crawler
        self.destination = self.destination_class(crawler, uri)
        self._appends = self.appends(options)
        self._delivery: FeedDelivery = options.get(DELIVERY) or FeedDelivery()

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None
    ) -> Self:
        return cls(crawler, uri, feed_options)

    @classmethod
    def appends(cls, options: dict[str, Any]) -> bool:
        return not options.get("overwrite", cls.overwrites_by_default and APPEND not in options)

    @classmethod
    def streams_to(cls, uri: str) -> bool:
        """Tell whether records go there as they come, so that none can be taken back."""
        return False

    def open(self, spider: Spider) -> IO[bytes]:
        return self.destination.temporary_file()

    def store(self, file: IO[bytes]) -> Deferred[None] | None:
        run = run_of(self._crawler)
        if run and run.verdict is None:
            return deferred_from_coro(self._store_batch(file, run))
        self._store_judged(file, run)
        return None

    async def _store_batch(self, draft: IO[bytes], run: Run) -> None:
        batches = self._delivery.batches
        try:
            if batches is None:
                with draft:
                    await run_in_thread(self._deliver, draft, None)
            elif run.verdict:
                self._store_judged(draft, run)
            else:
                span = await batches.hold(draft, self.destination.temporary_file)
                draft = self.destination.temporary_file()
                batches.copy(span, draft)
                self._store_judged(draft, run)
        except Exception as error:
            self._abort(run, error)

    def _store_judged(self, draft: IO[bytes], run: Run | None) -> None:
        # This blocks on purpose. The crawl is over, and no signal can stop it between two steps.
        try:
            if not has_failed(run):
                self._deliver(draft, run if run and not run.store.is_scratch else None)
        except Exception as error:
            if run is None:
                raise
            self._abort(run, error)
        finally:
            with suppress(OSError):  # on a full disk, closing repeats the error
                draft.close()

    def _abort(self, run: Run, error: Exception) -> None:
        logger.debug("%s cannot be written", self.destination.label, exc_info=error)
        failure = OutputError(f"{self.destination.label}: cannot be written: {cause_of(error)}")
        run.abort(error if isinstance(error, StoreError) else failure)

    def _deliver(self, draft: IO[bytes], run: Run | None) -> None:
        delivery = self._delivery
        draft.flush()
        if delivery.format and delivery.format.is_table:
            from webmine.output.tables import TableDelivery

            table = TableDelivery(self.destination, delivery.format)
            delivery.items_present += table.deliver(draft, self._appends, run, delivery.is_whole)
        elif delivery.format:
            from webmine.output.appending import Addition

            addition = Addition(self.destination, delivery.format, draft, run, delivery.is_whole)
            delivery.items_present += despite_conflicts(addition.write)
        else:
            despite_conflicts(lambda: self._copy(draft))
        delivery.files_written += 1

    def _copy(self, draft: IO[bytes]) -> None:
        destination = self.destination
        with destination.locked():
            if not self._appends:
                destination.replace(draft)
                return
            # Under Scrapy's own feed exporter, adding means what it does in Scrapy.
            with destination.temporary_file() as merged:
                with destination.read() as present:
                    shutil.copyfileobj(present, merged)
                draft.seek(0)
                shutil.copyfileobj(draft, merged)
                destination.replace(merged, if_unchanged=True)


def has_failed(run: Run | None) -> bool:
    return bool(run and run.verdict and not run.verdict.keeps_output)


def despite_conflicts(action: Callable[[], T]) -> T:
    for attempt in range(1, MAX_ATTEMPTS + 1):
        with suppress(WriteConflictError):
            return action()
        time.sleep(random.uniform(0, 0.1 * attempt))
    raise OutputError(f"other writers came first {MAX_ATTEMPTS} times in a row")
