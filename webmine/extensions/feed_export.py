"""Scrapy's feed exporter, changed so that an output never fails unseen and holds a run once."""

import logging
import os
import sys
from typing import IO, Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, StdoutFeedStorage
from scrapy.utils.misc import build_from_crawler

from webmine.crawler_component import CrawlerComponent
from webmine.errors import OutputError
from webmine.feed_uris import identity_of, label_of, local_path, scheme_of
from webmine.output.appending import FeedFormat
from webmine.output.checks import WRITTEN_TO, has_no_copy, records_written, uri_of_batch
from webmine.output.destination import cause_of
from webmine.output.item_spool import ItemSpool
from webmine.output.storage import DELIVERY, FeedDelivery, GuardedStorage, HeldBatches, has_failed
from webmine.run.run import Run, run_of
from webmine.scrapy_internals import finish_feeds
from webmine.wording import plural

logger = logging.getLogger(__name__)

_SPOOLED = "webmine_spooled"


class GuardedFeedExporter(FeedExporter):
    """Fails the run on an exporter's error, which Scrapy would only log.

    It also tells each `GuardedStorage` how its feed is to be delivered.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pipe_closed = False
        self._items = self._files_closed = 0
        self._batches = HeldBatches() if self.settings.getbool("WEBMINE_HOLD_BATCHES") else None
        # By the feed's URI. A feed that streams, or has another project's storage, has none.
        self.deliveries: dict[str, FeedDelivery] = {}
        for uri in self.feeds:
            self._plan_delivery(uri)
        self._builders = {name: _ExporterBuilder(cls) for name, cls in self.exporters.items()}
        self.exporters = dict(self._builders)  # type: ignore[arg-type]
        self.storages = {name: _guarded(cls, crawler) for name, cls in self.storages.items()}
        crawler.signals.connect(self._file_closed, signals.feed_slot_closed)
        logging.getLogger(FeedExporter.__module__).addFilter(_correct_scrapys_message)

    def open_spider(self, spider: Spider) -> None:
        run = run_of(self.crawler)
        try:
            if not (run and has_no_copy(run)):
                super().open_spider(spider)
        except Exception as error:
            self._fail(error)

    def item_scraped(self, item: Any, spider: Spider) -> None:
        self._items += 1
        try:
            super().item_scraped(item, spider)
        except Exception as error:
            self._fail(error)

    async def close_spider(self, spider: Spider) -> None:
        # Formats with a footer or a spool do most of their writing here.
        for error in finish_feeds(self):
            self._fail(error)
        run = run_of(self.crawler)
        for delivery in self.deliveries.values():
            delivery.is_whole = run is not None and self._has_all_records(run)
        if self._batches:
            self._batches.release()
        await super().close_spider(spider)
        if run is not None:
            self._report_to(run)

    def _plan_delivery(self, uri: str) -> None:
        storage, options = self.storages[scheme_of(uri)], self.feeds[uri]
        if not _is_subclass(storage, GuardedStorage):
            return
        guarded: type[GuardedStorage] = storage  # type: ignore[assignment]
        if guarded.streams_to(uri):
            return
        delivery = self.deliveries[uri] = FeedDelivery(batches=self._batches)
        self.feeds[uri] = {**options, DELIVERY: delivery}
        format = FeedFormat(self.crawler, self.exporters[options["format"]], options)
        if guarded.appends(options) or format.is_table:
            delivery.format = format
            self.feeds[uri].pop("postprocessing", None)
            self.feeds[uri]["item_export_kwargs"] = {_SPOOLED: True}

    def _has_all_records(self, run: Run) -> bool:
        is_over = run.facts.close_reason == "finished" and not run.facts.is_left_to_others
        return is_over and self._items >= records_written(run)

    def _file_closed(self) -> None:
        self._files_closed += 1
        if run := run_of(self.crawler):
            written = (uri for uri, each in self.deliveries.items() if each.files_written)
            run.details[WRITTEN_TO] = list(map(identity_of, written))

    def _report_to(self, run: Run) -> None:
        run.add_facts(is_output_unread=self._pipe_closed)
        # An exporter that fails as Scrapy closes its file leaves no trace but the missing signal.
        opened = sum(builder.count for builder in self._builders.values())
        is_unfinished = self._files_closed < opened and not self._pipe_closed
        stats = self.crawler.stats.get_stats()
        if is_unfinished or any(key.startswith("feedexport/failed") for key in stats):
            run.abort(OutputError("the output could not be stored; the log has the cause"))
        for uri, delivery in self.deliveries.items():
            if delivery.items_present:
                present = plural(delivery.items_present, "record")
                logger.warning("%s had %s of this run; not added again", label_of(uri), present)
            if delivery.files_written and not delivery.format and not has_failed(run):
                self._warn_of_older_batches(uri, delivery.files_written)

    def _warn_of_older_batches(self, template: str, written: int) -> None:
        """Whoever reads `part-*.csv` would take them for this run's. None is deleted."""
        options = self.feeds[template]
        if options["batch_item_count"] and "%(batch_id)" in template:
            path = local_path(uri_of_batch(self.crawler, template, options, written + 1))
            if path and path.exists():
                logger.warning("%s and any later batches are left from an earlier run", path)

    def _fail(self, error: Exception) -> None:
        run = run_of(self.crawler)
        if run is None:
            raise error
        if isinstance(error, OSError) and "stdout:" in self.feeds:
            # Python flushes stdout as it exits, and would fail there again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError) and len(self.feeds) == 1:
            # The reader, such as `head`, has all that it wants.
            self._pipe_closed = True
            run.stop("output_closed")
            return
        names = ", ".join(map(label_of, self.feeds))
        run.abort(OutputError(f"{names}: cannot be written: {cause_of(error)}"))


def _correct_scrapys_message(record: logging.LogRecord) -> bool:
    """Scrapy logs a feed's URI with its password, and "Stored" even if the run has failed."""
    spider = getattr(record, "spider", None)
    if spider is None or record.msg not in ("Stored %s", "Error storing %s"):
        return True
    is_stored = record.msg == "Stored %s"
    feed, _, uri = record.getMessage().partition(" in: ")
    record.msg, record.args = "%s in: %s", (feed, label_of(uri))
    return not (is_stored and has_failed(run_of(spider.crawler)))


class NoOutput(CrawlerComponent, FeedExporter):
    """Replaces the feed exporter in a worker, so that Scrapy does not warn of a missing one."""


class _ExporterBuilder:
    """Builds a format's exporter, or a spool for a feed whose items are added at the end."""

    def __init__(self, exporter: Any) -> None:
        self._exporter = exporter
        self.count = 0

    def from_crawler(self, crawler: Crawler, file: IO[bytes], **options: Any) -> Any:
        self.count += 1
        if options.get(_SPOOLED):
            return ItemSpool(file)
        return build_from_crawler(self._exporter, crawler, file, **options)


def _guarded(storage: Any, crawler: Crawler) -> Any:
    """Keep another project's storage from storing the feed of a run that has failed."""
    if not isinstance(storage, type) or issubclass(storage, GuardedStorage | StdoutFeedStorage):
        return storage

    def store(self: Any, file: IO[bytes]) -> Any:
        return None if has_failed(run_of(crawler)) else storage.store(self, file)  # type: ignore[attr-defined]

    return type(storage.__name__, (storage,), {"store": store})


def _is_subclass(candidate: Any, base: type) -> bool:
    return isinstance(candidate, type) and issubclass(candidate, base)
