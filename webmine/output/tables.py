"""Deliver a run's records to a table of a database, once."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import IO, Any, cast

from webmine.databases.loading import TableWriter, open_table
from webmine.errors import Exit
from webmine.exporters.shapes import TypedRecords
from webmine.exporters.table import TableExporter
from webmine.feed_uris import local_path
from webmine.output.appending import FeedFormat
from webmine.output.destination import Destination
from webmine.output.item_spool import spooled_items
from webmine.output.receipts import Receipt, item_hash, pack_hashes
from webmine.run.run import Run
from webmine.store import outputs


class TableDelivery:
    """One feed's table.

    An update by key can be repeated. An addition cannot, so the run stores a receipt before it
    commits: the table's size with the records in it. After a kill, the size tells what happened.
    """

    def __init__(self, destination: Destination, format: FeedFormat) -> None:
        self._identity, self._format = destination.identity, format
        path = local_path(destination.uri)
        self._path, self._location = path, str(path or destination.uri)
        self._exporter = cast("TableExporter", format.build(io.BytesIO()))

    def check(self) -> None:
        """Raise if the table cannot be written. No file is made for this."""
        if self._path is None or self._path.exists():
            with self._open() as writer:
                writer.check()

    def deliver(self, spool: IO[bytes], appends: bool, run: Run | None, is_whole: bool) -> int:
        """Return how many of the items an earlier attempt of the run had added."""
        exporter = self._exporter
        needs_receipt = appends and run is not None and not exporter.key
        is_partial = bool(run and run.verdict and run.verdict.exit_code == Exit.PARTIAL)
        with self._open() as writer:
            size = writer.count() if needs_receipt else 0
            held = [r for r in self._receipts(run) if r.end <= size] if needs_receipt else []
            had = Counter(value for receipt in held for value in receipt.record_hashes)
            if any(receipt.records is None for receipt in held):
                return sum(1 for _ in spooled_items(spool))
            known, added = had.total(), 0
            hashes: list[int] | None = [] if needs_receipt and not is_whole else None
            for added, item in enumerate(_besides(spool, had, hashes), 1):  # noqa: B007
                exporter.export_item(item)
            exporter.load = lambda table: _write(writer, table, appends, is_partial)
            exporter.finish_exporting()
            if run and needs_receipt and added:
                packed = None if hashes is None else pack_hashes(hashes)
                receipt = asdict(Receipt(size, size + added, "", packed))
                outputs.add_receipt(run.store, run.id, self._identity, receipt)
            writer.commit()
        return known - had.total()

    def _open(self) -> Any:
        return open_table(self._format.options["format"], self._location, self._exporter.title)

    def _receipts(self, run: Run | None) -> set[Receipt]:
        stored = outputs.receipts_of(run.store, run.id, self._identity) if run else ()
        return {Receipt(**values) for values in stored}


def _write(writer: TableWriter, table: TypedRecords, appends: bool, is_partial: bool) -> None:
    if appends:  # in a partial run, a null may stand for a page that was not read
        writer.update(table, keeps_values=is_partial)
    else:
        writer.replace(table)


def _besides(spool: IO[bytes], had: Counter[int], hashes: list[int] | None) -> Iterator[Any]:
    for item in spooled_items(spool):
        if had or hashes is not None:
            value = item_hash(item)
            if had[value]:
                had[value] -= 1
                continue
            if hashes is not None:
                hashes.append(value)
        yield item
