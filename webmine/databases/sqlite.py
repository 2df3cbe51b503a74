"""SQLite as an output. Dates and times are ISO 8601 text, as its date functions read them."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from webmine.databases.database import WAIT_SECONDS, Database, Kinds, as_iso_text, listed, quoted


class SqliteDatabase(Database):
    """A SQLite file."""

    types = {
        "text": "TEXT",
        "integer": "INTEGER",
        "float": "REAL",
        "boolean": "BOOLEAN",
        "date": "DATE",
        "local time": "DATETIME",
        "zoned time": "TIMESTAMP",
        # A type with no TEXT in its name would turn the JSON `1` into a number.
        "json": "JSON TEXT",
    }
    errors = (sqlite3.Error,)

    def __init__(self, location: str) -> None:
        self._path = Path(location)

    def connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return sqlite3.connect(self._path, timeout=WAIT_SECONDS, isolation_level=None)

    def begin(self, table: str) -> None:
        self.run("BEGIN IMMEDIATE")

    def columns_of(self, table: str) -> dict[str, str]:
        return dict(self.run("SELECT name, upper(type) FROM pragma_table_info(?)", table))

    def insert(self, table: str, kinds: Kinds, rows: Iterable[Sequence[Any]]) -> None:
        if {"date", "local time", "zoned time"} & set(kinds.values()):
            rows = (list(map(as_iso_text, row)) for row in rows)
        places = ", ".join("?" * len(kinds))
        statement = f"INSERT INTO {quoted(table)} ({listed(kinds)}) VALUES ({places})"
        self.connection.executemany(statement, rows)

    def widen_to_float(self, table: str, column: str) -> None:
        """An INTEGER column keeps a fraction as it is."""

    def same_name(self, name: str) -> str:
        return name.encode().lower().decode()  # only ASCII letters have a case here
