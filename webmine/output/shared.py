"""The output of a run that can be shared or resumed. It holds only what the store has accepted.

So a record is in one worker's output at most, even if two of them found it or read its page. And
records come in the store's order, so that a resumed run fills the same batches.
"""

import json
from collections.abc import Iterable
from itertools import islice
from typing import Any

from scrapy import signals
from scrapy.extensions.feedexport import FeedExporter

from webmine.errors import StoreError
from webmine.output.checks import feeds_of, records_written
from webmine.run.run import Run
from webmine.run.spider_protocol import has_own_spider, spider_of
from webmine.scrapy_internals import detach_from_items
from webmine.store.records import FoundRecord, found_in
from webmine.traversal.request_state import CrawledRecord


class SharedOutput:
    """Passes records to the feed exporter once the store has accepted them, and not before.

    With `passes_replayed`, the records of a resumed run's earlier part are written as they come.
    """

    def __init__(self, run: Run, passes_replayed: bool) -> None:
        self._run, crawler = run, run.crawler
        exporter = crawler.get_extension(FeedExporter)
        self._export = detach_from_items(crawler, exporter) if exporter else lambda item: None
        self._replayed = 0
        self._to_replay = records_written(run) if passes_replayed and replays(run) else 0
        # New records that have come before the last of the earlier ones.
        self._waiting: list[FoundRecord] = []
        if passes_replayed:
            crawler.signals.connect(self._pass_if_replayed, signals.item_scraped)

    def write(self, accepted: Iterable[FoundRecord]) -> None:
        if self._replayed < self._to_replay:
            self._waiting += accepted
            return
        for found in accepted:
            if found.written:
                self._export(json.loads(found.data))

    def finish(self) -> None:
        """Write the earlier records that the spider did not get to, as when a limit closed it."""
        if self._replayed < self._to_replay:
            earlier = found_in(self._run.store, self._run.id, self._run.last_record_before)
            self._to_replay = 0
            written = (found for found in earlier if found.written)
            try:
                self.write(islice(written, self._replayed, None))
            except StoreError as error:
                self._run.abort(error)
            self._write_waiting()

    def _pass_if_replayed(self, item: Any) -> None:
        if isinstance(item, CrawledRecord) and item.origin.replayed:
            self._export(item)
            self._replayed += 1
            if self._replayed == self._to_replay:
                self._write_waiting()

    def _write_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        self.write(waiting)


def replays(run: Run) -> bool:
    """A resumed run first writes its earlier records again, unless other workers write theirs."""
    # A Scrapyd job that waited for a slot until the run was over writes nothing.
    is_late_job = run.worker_id is None and "_job" in spider_of(run.crawler).arguments
    return bool(run.last_record_before) and not run.has_other_workers and not is_late_job


def needs_store_order(run: Run) -> bool:
    """Batches that are added to must hold the same records when the run is resumed."""
    return (
        has_own_spider(run.crawler)
        and not run.store.is_scratch
        and any(
            options["batch_item_count"]
            and not options.get("overwrite")
            and not options.get("item_classes")  # stored records have no class
            for options in feeds_of(run.crawler.settings).values()
        )
    )
