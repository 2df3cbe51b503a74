"""Find the narrowest type that holds every value of a column, starting from its declared one."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, TypeAlias

from webmine.exporters.plain import as_text
from webmine.values.columns import Column, Record

logger = logging.getLogger(__name__)

# Deeper values are kept as JSON text, because readers of Parquet refuse very deep schemas.
MAX_LEVELS = 16

# A scalar's name, a list of one shape, or an object of shapes. None: no value has been seen.
Shape: TypeAlias = "str | list[Shape] | dict[str, Shape] | None"

_DECLARED = {
    "integer": "integer",
    "number": "float",
    "price": "float",
    "duration": "float",
    "boolean": "boolean",
    "date": "date",
    "datetime": "time",
}


@dataclass(frozen=True)
class TypedRecords:
    """Records with the shape of each column. `records` can be called several times."""

    name: str
    shapes: dict[str, Shape]
    records: Callable[[], Iterable[Record]]
    key: Sequence[str] = ()


def shapes_of(columns: Sequence[Column], records: Iterable[Record]) -> dict[str, Shape]:
    """Keys that no column declares come last."""
    shapes = {column.name: declared_shape(column) for column in columns}
    for record in records:
        for name, value in record.items():
            shapes[name] = widen(shapes.get(name), value)
    for column in columns:
        if shapes[column.name] == "text" and declared_shape(column) is not None:
            logger.warning('"%s" holds values of several types: written as text', column.name)
    return shapes


def declared_shape(column: Column) -> Shape:
    """Text is left open, because a JSON source gives numbers to a field with no type."""
    one: Shape = {c.name: declared_shape(c) for c in column.children} or _DECLARED.get(column.type)
    return [one] if column.many else one


def widen(shape: Shape, value: Any, level: int = 0) -> Shape:
    """Return `shape` if it holds `value`, else the next wider one. Text holds everything."""
    if value is None:
        return shape
    if shape == "text" or level > MAX_LEVELS:
        return "text"
    if isinstance(value, list) and isinstance(shape, list | None):
        inner = shape[0] if shape else None
        for entry in value:
            inner = widen(inner, entry, level + 1)
        return [inner]
    if isinstance(value, dict) and isinstance(shape, dict | None):
        fields = shape or {}
        for name, entry in value.items():
            fields[name] = widen(fields.get(name), entry, level + 1)
        return fields
    found = _scalar_shape(value, shape)
    if shape in (None, found) or (shape == "time" and found in ("local time", "zoned time")):
        return found
    numbers = ("integer", "float")
    return "float" if shape in numbers and found in numbers else "text"


def fit(value: Any, shape: Shape) -> Any:
    """Return the value as the Python object that Arrow expects for its shape."""
    if value is None:
        return None
    if isinstance(shape, list):
        return [fit(entry, shape[0]) for entry in value]
    if shape and isinstance(shape, dict):
        return {name: fit(entry, shape[name]) for name, entry in value.items()}
    if shape == "date":
        return date.fromisoformat(value)
    if shape in ("local time", "zoned time"):
        return datetime.fromisoformat(value)
    if shape == "float":
        return float(value)
    return value if shape in ("integer", "boolean") else as_text(value)


def _scalar_shape(value: Any, expected: Shape) -> str:
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int):
        return "integer" if -(2**63) <= value < 2**63 else "text"
    if isinstance(value, float):
        return "float"
    try:
        if expected == "date":
            date.fromisoformat(value)
            return "date"
        if expected in ("time", "local time", "zoned time"):
            return "zoned time" if datetime.fromisoformat(value).tzinfo else "local time"
    except (ValueError, TypeError):
        pass
    return "text"
