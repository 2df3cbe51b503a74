"""What a record's values are: the value types, and the columns that exporters write."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

ValueType: TypeAlias = Literal[
    "text",
    "integer",
    "number",
    "price",
    "currency",
    "date",
    "datetime",
    "duration",
    "boolean",
    "availability",
    "url",
    "html",
]
# Plain JSON all through: a date is an ISO 8601 string, a price a number.
Record: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Column:
    """One key of a record, as exporters need to know it.

    :param name: The key.
    :param type: The type of its values, as in `convert`.
    :param many: Whether it holds a list.
    :param children: The columns of a nested record, if it holds one.
    :param required: Whether a record with no value here is dropped.
    """

    name: str
    type: ValueType = "text"
    many: bool = False
    children: tuple[Column, ...] = ()
    required: bool = False


URL_COLUMN = Column("_url", "url")


def columns_from_json(stored: Iterable[Mapping[str, Any]]) -> tuple[Column, ...]:
    """Undo `dataclasses.asdict`."""
    return tuple(Column(**{**c, "children": columns_from_json(c["children"])}) for c in stored)


def missing_required(record: Mapping[str, Any], columns: Iterable[Column]) -> str | None:
    """Return the name of the first required column that has no value. 0 and false are values."""
    for column in columns:
        if column.required and record.get(column.name) in (None, "", [], {}):
            return column.name
    return None
