"""Write records to a file with no crawl, through the exporters that a crawl uses."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, BinaryIO

from webmine.errors import InputError, OutputError
from webmine.exporters.formats import DATABASES, EXPORTERS, check_format, is_postgresql_url
from webmine.exporters.shapes import TypedRecords
from webmine.feed_uris import label_of
from webmine.replacing import is_device, replacing
from webmine.values.columns import Column, Record

STDOUT = "-"


def write_records(
    target: str,
    records: Iterable[Record],
    columns: Sequence[Column],
    *,
    format: str | None = None,
    key: Sequence[str] = (),
    title: str = "",
) -> int:
    """Write to a path, `path:format` or `-`; return the count. A failure spares the old file."""
    path, format = parse_target(target, format)
    if format in DATABASES:
        return _write_table(path, format, records, columns, title)
    try:
        with _opened(path) as file:
            return export_to(file, format, records, columns, key=key, title=title)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from None


def export_to(
    file: BinaryIO,
    format: str,
    records: Iterable[Record],
    columns: Sequence[Column],
    *,
    key: Sequence[str] = (),
    title: str = "",
) -> int:
    """Write records to an open file, in the way that a crawl would.

    :param file: A binary file, which stays open.
    :param format: `json`, `jsonl`, `csv`, `tsv`, `xml`, `xlsx`, `parquet` or `atom`.
    :param records: The records, as dicts.
    :param columns: The declared columns, which set the order and the types. Other keys follow.
    :param key: The columns that identify a record. Atom makes its ids from them.
    :param title: The name of an Atom feed or an XLSX sheet.
    :return: The number of records written.
    :raises WebmineError: If the format is unknown, its extra is missing, or a record does not fit.

    >>> from io import BytesIO
    >>> file = BytesIO()
    >>> export_to(file, "jsonl", [{"title": "Emma"}], [Column("title")])
    1
    >>> file.getvalue().decode().strip()
    '{"title":"Emma"}'
    """
    check_format(format)
    exporter = resolve_name(EXPORTERS[format])(
        file, columns=columns, key=key, title=title, indent=0
    )
    count = _export(exporter, records)
    file.flush()
    return count


def _export(exporter: Any, records: Iterable[Record]) -> int:
    exporter.start_exporting()
    count = 0
    for record in records:
        exporter.export_item(record)
        count += 1
    exporter.finish_exporting()
    return count


def _write_table(
    location: str, format: str, records: Iterable[Record], columns: Sequence[Column], title: str
) -> int:
    from webmine.databases.loading import open_table

    def load(table: TypedRecords) -> None:
        # Only now, since the records may come from a store in the same database.
        with open_table(format, os.path.expanduser(location), title) as writer:  # noqa: PTH111
            writer.replace(table)
            writer.commit()

    exporter = resolve_name(EXPORTERS[format])(io.BytesIO(), columns=columns, title=title)
    exporter.load = None if location == STDOUT else load
    try:
        return _export(exporter, records)
    except (OutputError, OSError) as error:
        raise OutputError(f"{label_of(location)}: cannot be written: {error}") from None


def parse_target(target: str, format: str | None = None) -> tuple[str, str]:
    """Return the path and a checked format: after a colon, else `format`, else the suffix's."""
    if is_postgresql_url(target):
        check_format("postgresql")
        return target.removesuffix(":postgresql"), "postgresql"
    named = re.fullmatch(r"(.+):(\w+)", target)
    path = named[1] if named else target
    default = "jsonl" if path == STDOUT else Path(path).suffix.removeprefix(".")
    format = (named[2] if named else format or default).lower()
    if not format:
        raise InputError(f"{path}: its name tells no format. Write {path}.csv, or {path}:csv")
    check_format(format)
    return path, format


def check_file_target(target: str) -> None:
    """Raise `InputError` if `write_records` cannot work, so that no work is done in vain."""
    name = parse_target(target)[0]
    if is_postgresql_url(name):
        return
    if "://" in name:
        scheme = name.partition("://")[0]
        raise InputError(f"{scheme}://: only a crawl writes to a URI. Give -O the path of a file")
    path = Path(os.path.realpath(Path(name).expanduser()))
    if name == STDOUT or (is_device(Path(name)) and not path.is_dir()):
        return
    folder = next(parent for parent in (path.parent, *path.parents) if os.path.lexists(parent))
    if path.is_dir():
        raise InputError(f"{name}: cannot be written: it is a folder")
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"{name}: cannot be written: no file can be made in {folder}")


@contextmanager
def _opened(name: str) -> Iterator[BinaryIO]:
    if name == STDOUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    with replacing(Path(name).expanduser()) as file:
        yield file
