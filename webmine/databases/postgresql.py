"""PostgreSQL as an output. The table is in the first schema of the connection's search path."""

from collections.abc import Iterable, Sequence
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from webmine.databases.database import WAIT_SECONDS, Database, Kinds, listed, quoted
from webmine.errors import OutputError

CONNECT_SECONDS = 10


class PostgresqlDatabase(Database):
    """A PostgreSQL database, by a URL as libpq reads it."""

    types = {
        "text": "TEXT",
        "integer": "BIGINT",
        "float": "DOUBLE PRECISION",
        "boolean": "BOOLEAN",
        "date": "DATE",
        "local time": "TIMESTAMP WITHOUT TIME ZONE",
        "zoned time": "TIMESTAMP WITH TIME ZONE",
        "json": "JSONB",
    }
    other_types = dict.fromkeys(("INTEGER", "SMALLINT"), "integer")
    errors = (psycopg.Error,)
    max_name_bytes = 63

    def __init__(self, location: str) -> None:
        try:
            self._options: dict[str, Any] = conninfo_to_dict(location)
        except psycopg.Error:  # its message would quote the password
            raise OutputError("it is not a valid PostgreSQL URL") from None

    def connect(self) -> psycopg.Connection:
        options = {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8", **self._options}
        return psycopg.connect(autocommit=True, **options)

    def begin(self, table: str) -> None:
        self.run("BEGIN")
        self.run(f"SET LOCAL lock_timeout = '{WAIT_SECONDS * 10}s'")
        # A table that does not exist yet cannot be locked.
        self.run("SELECT pg_advisory_xact_lock(hashtext('webmine output'), hashtext(%s))", table)

    def columns_of(self, table: str) -> dict[str, str]:
        query = (
            "SELECT column_name, upper(data_type) FROM information_schema.columns "
            "WHERE table_name = %s AND table_schema = current_schema() ORDER BY ordinal_position"
        )
        return dict(self.run(query, table))

    def insert(self, table: str, kinds: Kinds, rows: Iterable[Sequence[Any]]) -> None:
        statement = f"COPY {quoted(table)} ({listed(kinds)}) FROM STDIN"
        with self.connection.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
        self.run(f"ANALYZE {quoted(table)}")  # or the update by key may be planned as quadratic

    def same_name(self, name: str) -> str:
        return name
