"""What loading a table needs of a database."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any, ClassVar

from webmine.errors import OutputError
from webmine.values.hashing import stable_hash

# How long another writer is waited for.
WAIT_SECONDS = 60

# A column's kind is one of the scalar shapes of `webmine.exporters.shapes`, or "json".
Kinds = Mapping[str, str]


class Database(ABC):
    """One connection. Its errors become `OutputError`, with no password in them."""

    # The SQL type for each kind of column.
    types: ClassVar[Mapping[str, str]]
    # The kind for each further type that a user's own table may have.
    other_types: ClassVar[Mapping[str, str]] = {}
    errors: tuple[type[Exception], ...]
    max_name_bytes: ClassVar[int] = 1_000
    connection: Any

    @abstractmethod
    def connect(self) -> Any: ...

    @abstractmethod
    def begin(self, table: str) -> None:
        """Begin a transaction in which nobody else writes the table."""

    @abstractmethod
    def columns_of(self, table: str) -> dict[str, str]:
        """Return each column's SQL type, in upper case. A table that is not there has none."""

    @abstractmethod
    def insert(self, table: str, kinds: Kinds, rows: Iterable[Sequence[Any]]) -> None: ...

    def widen_to_float(self, table: str, column: str) -> None:
        alter = f"ALTER TABLE {quoted(table)} ALTER COLUMN {quoted(column)}"
        self.run(f"{alter} TYPE {self.types['float']}")

    def kind_of(self, sql_type: str) -> str | None:
        """Return None for a type that the database is left to convert to."""
        kinds = {name: kind for kind, name in self.types.items()} | dict(self.other_types)
        return kinds.get(sql_type)

    def same_name(self, name: str) -> str:
        """Spell alike the names that the database takes for one."""
        return name.lower()

    def message_of(self, error: Exception) -> str:
        return " ".join(str(error).split())

    def run(self, statement: str, *values: Any) -> list[Any]:
        cursor = self.connection.execute(statement, *([values] if values else []))
        return list(cursor.fetchall()) if cursor.description else []

    def safe_name(self, name: str) -> str:
        name = name.replace("\0", "\ufffd") or "column"
        if len(name.encode()) <= self.max_name_bytes:
            return name
        start = name.encode()[: self.max_name_bytes - 9].decode(errors="ignore")
        return f"{start}_{stable_hash(name) & 0xFFFFFFFF:08x}"

    @contextmanager
    def transaction(self, table: str) -> Iterator[None]:
        """Nothing is kept unless the block runs COMMIT."""
        try:
            self.connection = self.connect()
            try:
                self.begin(table)
                yield
            finally:
                self.connection.close()
        except self.errors as error:
            raise OutputError(self.message_of(error)) from None


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def as_iso_text(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date | datetime) else value
