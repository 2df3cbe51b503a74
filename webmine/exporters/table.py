"""The exporter of the formats that are databases."""

from collections.abc import Callable

from webmine.errors import OutputError
from webmine.exporters.shapes import TypedRecords, shapes_of
from webmine.exporters.spool import SpoolingExporter
from webmine.values.columns import Column

NOT_IN_PLACE = "a database is written in place, so it must be a local file or a PostgreSQL URL"


class TableExporter(SpoolingExporter):
    """Gathers the records, and hands them to `load` as a typed table. It writes no file itself."""

    load: Callable[[TypedRecords], None] | None = None

    def write_all(self, columns: list[Column]) -> None:
        if self.load is None:
            raise OutputError(NOT_IN_PLACE)
        shapes = shapes_of(columns or [Column("_url")], self.spooled())
        self.load(TypedRecords(self.title, shapes, self.spooled, self.key))
