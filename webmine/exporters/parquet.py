"""Parquet, with a schema from the declared columns."""

import shutil
from tempfile import TemporaryFile

from webmine.errors import OutputError
from webmine.exporters.formats import check_format
from webmine.exporters.plain import json_value
from webmine.exporters.shapes import shapes_of
from webmine.exporters.spool import SpoolingExporter
from webmine.values.columns import Column

_ROWS_READ_AT_ONCE = 1_000


class ParquetExporter(SpoolingExporter):
    """Writes Parquet, typed by the declared columns. It needs the `sheets` extra."""

    def start_exporting(self) -> None:
        check_format("parquet")
        if self.is_appending:
            self._spool_earlier()

    def write_all(self, columns: list[Column]) -> None:
        from pyarrow.parquet import ParquetWriter

        from webmine.exporters.arrow import arrow_tables, schema_of

        shapes = shapes_of(columns, self.spooled())
        with TemporaryFile() as packed:
            with ParquetWriter(packed, schema_of(shapes), compression="zstd") as writer:
                for table in arrow_tables(self.spooled(), shapes):
                    writer.write_table(table)
            if self.is_appending:
                self.cut_at(0)
            packed.seek(0)
            shutil.copyfileobj(packed, self.file)

    def _spool_earlier(self) -> None:
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile

        with self.earlier_content() as content:
            try:
                earlier = ParquetFile(content)
                declared = {column.name for column in self.columns}
                self.columns += [
                    Column(field.name, "date" if pa.types.is_date(field.type) else "datetime")
                    for field in earlier.schema_arrow
                    if field.name not in declared and pa.types.is_temporal(field.type)
                ]
                for batch in earlier.iter_batches(_ROWS_READ_AT_ONCE):
                    for record in batch.to_pylist():
                        self.spool(json_value(record))
            except pa.ArrowException:
                raise OutputError("records cannot be added to a file that is not Parquet") from None
