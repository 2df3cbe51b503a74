"""DuckDB as an output. Rows go in as Arrow tables, since single inserts are slow there."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from webmine.databases.database import WAIT_SECONDS, Database, Kinds, listed, quoted
from webmine.exporters.arrow import arrow_type, in_groups

# Without these it may download an extension.
_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "enable_external_access": False}
_BATCH = "webmine new rows"


class DuckdbDatabase(Database):
    """A DuckDB file."""

    types = {
        "text": "VARCHAR",
        "integer": "BIGINT",
        "float": "DOUBLE",
        "boolean": "BOOLEAN",
        "date": "DATE",
        "local time": "TIMESTAMP",
        "zoned time": "TIMESTAMP WITH TIME ZONE",
        "json": "JSON",
    }
    other_types = dict.fromkeys(("INTEGER", "SMALLINT", "TINYINT", "HUGEINT"), "integer")
    errors = (duckdb.Error,)

    def __init__(self, location: str) -> None:
        self._path = Path(location).absolute()

    def connect(self) -> duckdb.DuckDBPyConnection:
        """One process at a time may have the file open, and DuckDB does not wait for it."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                return duckdb.connect(self._path, config=_SETTINGS)
            except duckdb.IOException as error:
                if "lock" not in str(error).lower() or time.monotonic() > deadline:
                    raise
            time.sleep(0.2)

    def begin(self, table: str) -> None:
        self.run("SET enable_progress_bar = false")
        self.run("BEGIN")

    def columns_of(self, table: str) -> dict[str, str]:
        query = (
            "SELECT column_name, data_type FROM duckdb_columns() "
            "WHERE lower(table_name) = lower(?) AND schema_name = current_schema() "
            "AND database_name = current_database() ORDER BY column_index"
        )
        return dict(self.run(query, table))

    def insert(self, table: str, kinds: Kinds, rows: Iterable[Sequence[Any]]) -> None:
        types = list(map(arrow_type, kinds.values()))
        for group in in_groups(rows):
            arrays = list(map(pa.array, zip(*group, strict=True), types))
            self.connection.register(_BATCH, pa.table(arrays, [*map(str, range(len(kinds)))]))
            self.run(f"INSERT INTO {quoted(table)} ({listed(kinds)}) FROM {quoted(_BATCH)}")
            self.connection.unregister(_BATCH)
