"""Replace a table by a run's records, or update it by their key, in one transaction."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pkgutil import resolve_name
from typing import Any

from webmine.databases.database import Database, listed, quoted
from webmine.errors import OutputError
from webmine.exporters.formats import DATABASES, check_format
from webmine.exporters.plain import as_text
from webmine.exporters.shapes import Shape, TypedRecords, fit

_NUL_IN_JSON = re.compile(r"(?<!\\)((?:\\\\)*+)\\u0000")
_STAGING = "webmine staging"
# The store's own tables, in a database that has this one, must never be replaced.
_MARK_OF_STORE = "webmine_version"


@contextmanager
def open_table(format: str, location: str, name: str) -> Iterator["TableWriter"]:
    """Lock a table. Its writer changes nothing until `commit`."""
    check_format(format)
    database: Database = resolve_name(DATABASES[format])(location)
    table = database.safe_name(name or "records")
    with database.transaction(table):
        yield TableWriter(database, table)


class TableWriter:
    """Writes one table, and leaves the rest of the database alone."""

    def __init__(self, database: Database, name: str) -> None:
        self._db, self._name, self._table = database, name, quoted(name)
        self._present = database.columns_of(name)
        if self._present and database.columns_of(_MARK_OF_STORE):
            from webmine.store.schema import metadata

            if name.lower() in (*metadata.tables, _MARK_OF_STORE):
                raise OutputError(f'"{name}" is a table of webmine\'s store. Rename the config')

    def check(self) -> None:
        """Raise unless the table may be written. Nothing of this is committed."""
        if self._present:
            self._db.run(f"DELETE FROM {self._table} WHERE 1 = 0")
        else:
            self._db.run(f"CREATE TABLE {self._table} (a TEXT)")

    def count(self) -> int:
        counting = f"SELECT count(*) FROM {self._table}"
        return int(self._db.run(counting)[0][0]) if self._present else 0

    def commit(self) -> None:
        self._db.run("COMMIT")

    def replace(self, table: TypedRecords) -> None:
        """A table that keeps its columns also keeps its indexes, its views and its grants."""
        names = self._names(table, {})
        kinds = {names[name]: _kind(shape) for name, shape in table.shapes.items()}
        types = {name: self._db.types[kind] for name, kind in kinds.items()}
        if list(self._present.items()) == list(types.items()):
            self._db.run(f"DELETE FROM {self._table}")
        else:
            if self._present:
                self._db.run(f"DROP TABLE {self._table}")
            columns = ", ".join(f"{quoted(name)} {type}" for name, type in types.items())
            self._db.run(f"CREATE TABLE {self._table} ({columns})")
        self._db.insert(self._name, kinds, _rows(table, kinds.values()))

    def update(self, table: TypedRecords, keeps_values: bool = False) -> None:
        """Add the records, each in the place of the row with its key.

        With `keeps_values`, a null does not replace a value.
        """
        if not self._present:
            self.replace(table)
            return
        names = self._names(table, self._present)
        kinds = {names[name]: self._prepare(names[name], s) for name, s in table.shapes.items()}
        rows = _rows(table, kinds.values())
        if not table.key or not set(table.key) <= set(names):
            self._db.insert(self._name, kinds, rows)
            return
        # Made from the table, so that the values are compared in its own types.
        copy = f"SELECT {listed(kinds)} FROM {self._table} WHERE 1 = 0"
        self._db.run(f"CREATE TEMPORARY TABLE {quoted(_STAGING)} AS {copy}")
        self._db.insert(_STAGING, kinds, rows)
        self._merge([names[name] for name in table.key], list(kinds), keeps_values)

    def _merge(self, key: list[str], names: list[str], keeps_values: bool) -> None:
        """It needs no unique index, which a user's own table may lack."""
        run, old, new = self._db.run, self._table, quoted(_STAGING)
        keys, columns = listed(key), listed(names)
        has_key = " AND ".join(f"{new}.{name} IS NOT NULL" for name in map(quoted, key))
        is_same = " AND ".join(f"{old}.{name} = {new}.{name}" for name in map(quoted, key))
        # Of several records with one key, none is the new version of the row: all of them are.
        repeated = f"SELECT {keys} FROM {new} GROUP BY {keys} HAVING count(*) > 1"
        is_repeated = " AND ".join(f"{old}.{name} = r.{name}" for name in map(quoted, key))
        if run(f"{repeated} LIMIT 1"):
            run(
                f"DELETE FROM {old} WHERE EXISTS (SELECT 1 FROM ({repeated}) r WHERE {is_repeated})"
            )
        changes = [
            f"{name} = coalesce({new}.{name}, {old}.{name})"
            if keeps_values
            else f"{name} = {new}.{name}"
            for name in map(quoted, (name for name in names if name not in key))
        ]
        if changes:
            run(f"UPDATE {old} SET {', '.join(changes)} FROM {new} WHERE {is_same}")
        chosen = ", ".join(f"{new}.{name}" for name in map(quoted, names))
        is_new = f"{old}.{quoted(key[0])} IS NULL AND {has_key}"
        joined = f"{new} LEFT JOIN {old} ON {is_same}"
        run(f"INSERT INTO {old} ({columns}) SELECT {chosen} FROM {joined} WHERE {is_new}")
        # A record with no key is known only by all its values.
        keyless = f"SELECT {columns} FROM {new} WHERE NOT ({has_key})"
        if run(f"{keyless} LIMIT 1"):
            run(f"INSERT INTO {old} ({columns}) {keyless} EXCEPT SELECT {columns} FROM {old}")

    def _prepare(self, name: str, shape: Shape) -> str:
        """Make a column ready for values of this shape, and return the kind to send them as."""
        kind, database = _kind(shape), self._db
        if name not in self._present:
            definition = f"{quoted(name)} {database.types[kind]}"
            database.run(f"ALTER TABLE {self._table} ADD COLUMN {definition}")
            return kind
        present = database.kind_of(self._present[name])
        if present in ("text", "json") or (present and shape in (None, "time")):
            return present
        if (present, kind) == ("integer", "float"):
            database.widen_to_float(self._name, name)
        elif present not in (None, kind) and (present, kind) != ("float", "integer"):
            raise OutputError(
                f'the column "{name}" is {self._present[name]}, and the new values are '
                f"{database.types[kind]}. Change its type, or replace the table with -O"
            )
        return kind

    def _names(self, table: TypedRecords, present: Iterable[str]) -> dict[str, str]:
        """Give each field a column's name. Some databases take `Price` and `price` for one."""
        same = self._db.same_name
        spelled, taken = {same(name): name for name in present}, set()
        names = {}
        exact_first = sorted(table.shapes, key=lambda name: spelled.get(same(name)) != name)
        for name in exact_first:
            numbered = (name if number == 1 else f"{name}_{number}" for number in count(1))
            free = next(n for n in map(self._db.safe_name, numbered) if same(n) not in taken)
            taken.add(same(free))
            names[name] = spelled.get(same(free), free)
        return names


def _kind(shape: Shape) -> str:
    if isinstance(shape, list | dict):
        return "json"
    return "zoned time" if shape == "time" else shape or "text"


def _rows(table: TypedRecords, kinds: Iterable[str]) -> Iterator[list[Any]]:
    columns = list(zip(table.shapes, kinds, strict=True))
    for record in table.records():
        yield [_cell(record.get(name), kind) for name, kind in columns]


def _cell(value: Any, kind: str) -> Any:
    """PostgreSQL holds no NUL in a text, and SQLite's functions stop at one."""
    if value is None:
        return None
    if kind == "text":
        return as_text(value).replace("\0", "\ufffd")
    if kind == "json":
        return _NUL_IN_JSON.sub(r"\1\\ufffd", json.dumps(value, ensure_ascii=False))
    return fit(value, kind)
