"""Records as Arrow tables. It needs pyarrow."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypeVar

import pyarrow as pa

from webmine.exporters.shapes import Shape, fit
from webmine.values.columns import Record

# Memory holds about this much of the rows' text at a time.
GROUP_BYTES = 8 * 1024 * 1024
_ROWS_MEASURED_TOGETHER = 20

T = TypeVar("T")


def schema_of(shapes: Mapping[str, Shape]) -> Any:
    return pa.schema([(name, arrow_type(shape)) for name, shape in shapes.items()])


def arrow_tables(records: Iterable[Record], shapes: Mapping[str, Shape]) -> Iterator[Any]:
    """Yield a table for each group of records."""
    schema = schema_of(shapes)
    for group in in_groups(records):
        columns = [[fit(row.get(name), shape) for row in group] for name, shape in shapes.items()]
        yield pa.table(columns, schema=schema)


def in_groups(rows: Iterable[T]) -> Iterator[list[T]]:
    rest, size = iter(rows), 0
    parts: list[list[T]] = []
    while part := list(islice(rest, _ROWS_MEASURED_TOGETHER)):
        parts.append(part)
        size += len(repr(part))
        if size >= GROUP_BYTES:
            yield list(chain(*parts))
            parts, size = [], 0
    if parts:
        yield list(chain(*parts))


def arrow_type(shape: Shape) -> Any:
    if isinstance(shape, list):
        return pa.list_(arrow_type(shape[0]))
    if shape and isinstance(shape, dict):
        return pa.struct([(name, arrow_type(inner)) for name, inner in shape.items()])
    scalars = {
        "integer": pa.int64(),
        "float": pa.float64(),
        "boolean": pa.bool_(),
        "date": pa.date32(),
        "time": pa.timestamp("us", "UTC"),
        "zoned time": pa.timestamp("us", "UTC"),
        "local time": pa.timestamp("us"),
    }
    return scalars.get(str(shape), pa.string())
