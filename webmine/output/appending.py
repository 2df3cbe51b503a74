"""Add a run's records to an output that other crawls may add to, once."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import IO, Any, cast

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.misc import build_from_crawler

from webmine.errors import OutputError
from webmine.exporters.base import RecordExporter
from webmine.exporters.csv import CsvExporter
from webmine.exporters.json import JsonLinesExporter
from webmine.exporters.parquet import ParquetExporter
from webmine.exporters.spool import SpoolingExporter
from webmine.exporters.table import TableExporter
from webmine.output.destination import Destination, WriteConflictError
from webmine.output.item_spool import spooled_items
from webmine.output.local_file import LocalFile
from webmine.output.receipts import (
    Layout,
    Receipt,
    checksum_of,
    item_hash,
    pack_hashes,
    stable_form,
)
from webmine.run.run import Run
from webmine.store import outputs


@dataclass(frozen=True)
class FeedFormat:
    """A feed's exporter class and its options, with which to write items into any file."""

    crawler: Crawler
    exporter: type[BaseItemExporter]
    options: dict[str, Any]

    @property
    def is_filtered(self) -> bool:
        return bool(self.options.get("postprocessing"))

    @property
    def is_table(self) -> bool:
        return issubclass(self.exporter, TableExporter)

    @property
    def only_grows(self) -> bool:
        return issubclass(self.exporter, JsonLinesExporter)

    @property
    def layout(self) -> Layout:
        if self.is_filtered:
            return "bytes"
        if issubclass(self.exporter, CsvExporter) and not self._lacks_header:
            return "csv"
        return "parquet" if issubclass(self.exporter, ParquetExporter) else "bytes"

    @property
    def _lacks_header(self) -> bool:
        return not self.options["item_export_kwargs"].get("include_headers_line", True)

    def build(self, file: IO[bytes]) -> BaseItemExporter:
        return build_from_crawler(
            self.exporter,
            self.crawler,
            file,
            fields_to_export=self.options["fields"],
            encoding=self.options["encoding"],
            indent=self.options["indent"],
            **self.options["item_export_kwargs"],
        )

    def write(self, file: IO[bytes], items: Iterable[Any]) -> tuple[int, int]:
        """Add items to what the file holds. Return the span of bytes that they take up."""
        size = file.seek(0, os.SEEK_END)
        is_ours = issubclass(self.exporter, RecordExporter)
        is_rows = self.only_grows or (issubclass(self.exporter, CsvExporter) and self._lacks_header)
        if size and is_ours and self.is_filtered and not is_rows:
            raise OutputError("of post-processed files, only JSON Lines can be added to. Use -O")
        target = file
        if self.is_filtered:
            plugins = self.options["postprocessing"]
            target = cast("IO[bytes]", PostProcessingManager(plugins, file, self.options))
        exporter = self.build(target)
        exporter.start_exporting()
        start = file.tell()
        for item in items:
            exporter.export_item(item)
        end = file.tell()
        exporter.finish_exporting()
        if self.is_filtered:
            target.close()
        elif is_ours and not isinstance(exporter, SpoolingExporter):
            return start, end  # without the closing mark, which the next addition takes off
        return size, file.seek(0, os.SEEK_END)


def try_adding(destination: Destination, format: FeedFormat) -> None:
    """Add no records to a copy of the output, which raises if its content does not allow that."""
    if format.only_grows and isinstance(destination, LocalFile):
        return
    with destination.temporary_file() as copy:
        with destination.read() as present:
            shutil.copyfileobj(present, copy)
        format.write(copy, ())


class Addition:
    """The items of one spool, on their way into an output. With no `run` there are no receipts.

    `is_whole` says that they are all that the run will ever have for this output.
    """

    def __init__(
        self,
        destination: Destination,
        format: FeedFormat,
        spool: IO[bytes],
        run: Run | None,
        is_whole: bool,
    ) -> None:
        self._destination, self._format, self._spool = destination, format, spool
        self._run, self._is_whole = run, is_whole
        self._hashes: list[int] = []
        self._added = 0

    def write(self) -> int:
        """Add what the output lacks, and return the number of items that it had already."""
        destination, format = self._destination, self._format
        self._hashes, self._added = [], 0
        with destination.locked(), destination.temporary_file() as merged:
            with destination.read() as present:
                size = present.seek(0, os.SEEK_END)
                in_place = size > 0 and format.only_grows and isinstance(destination, LocalFile)
                # To grow a file in place, the exporter needs to see only its last byte.
                offset = size - 1 if in_place else 0
                present.seek(offset)
                shutil.copyfileobj(present, merged)
                held, form_size = self._receipts_in(present)
            had = Counter(value for receipt in held for value in receipt.record_hashes)
            if any(receipt.records is None for receipt in held):
                return sum(1 for _ in spooled_items(self._spool))
            known = had.total()
            span = format.write(merged, self._items_besides(had))
            if size and not self._added:
                return known - had.total()
            receipt = self._save_receipt(merged, span, offset, form_size)
            try:
                if in_place:
                    cast("LocalFile", destination).extend(merged, size - offset)
                else:
                    destination.replace(merged, if_unchanged=True)
            except Exception as error:
                # Another crawl may add the very same bytes there, and they are not this run's.
                if receipt and (destination.fails_cleanly or isinstance(error, WriteConflictError)):
                    self._drop_receipt(receipt)
                raise
            return known - had.total()

    def _receipts_in(self, present: IO[bytes]) -> tuple[list[Receipt], int]:
        """Return the run's receipts that the content bears out, and the size of its stable form."""
        if (run := self._run) is None:
            return [], 0
        stored = outputs.receipts_of(run.store, run.id, self._destination.identity)
        with stable_form(present, self._format.layout, self._format.options) as form:
            receipts = {Receipt(**values) for values in stored}
            held = [receipt for receipt in receipts if receipt.is_in(form)]
            return held, form.seek(0, os.SEEK_END)

    def _items_besides(self, had: Counter[int]) -> Iterator[Any]:
        needs_hashes = self._run is not None and not self._is_whole
        for item in spooled_items(self._spool):
            if had or needs_hashes:
                value = item_hash(item)
                if had[value]:
                    had[value] -= 1
                    continue
                self._hashes.append(value)
            self._added += 1
            yield item

    def _save_receipt(
        self, merged: IO[bytes], span: tuple[int, int], offset: int, form_size: int
    ) -> Receipt | None:
        if (run := self._run) is None or not self._added:
            return None
        with stable_form(merged, self._format.layout, self._format.options) as form:
            start, end = span if form is merged else (form_size, form.seek(0, os.SEEK_END))
            checksum = checksum_of(form, start, end)
        records = None if self._is_whole else pack_hashes(self._hashes)
        receipt = Receipt(offset + start, offset + end, checksum, records)
        outputs.add_receipt(run.store, run.id, self._destination.identity, asdict(receipt))
        return receipt

    def _drop_receipt(self, receipt: Receipt) -> None:
        assert self._run is not None
        identity = self._destination.identity
        outputs.drop_receipt(self._run.store, self._run.id, identity, asdict(receipt))
