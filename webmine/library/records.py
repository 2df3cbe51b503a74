"""Records in memory, for a notebook: a sequence of dicts that becomes a data frame."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, overload

from webmine.errors import MissingExtraError
from webmine.exporters.plain import as_text
from webmine.exporters.shapes import shapes_of
from webmine.values.columns import Column, Record
from webmine.wording import plural

if TYPE_CHECKING:
    from webmine.rules import Rules
    from webmine.run.verdict import Verdict

ROWS_SHOWN, COLUMNS_SHOWN, CHARACTERS_SHOWN = 10, 30, 80


class Records(Sequence[Record]):
    """A sequence of records, each a dict of plain JSON values. Jupyter shows it as a table.

    `name` is the dataset's name and `columns` are its declared columns. The records of a crawl also
    have its `verdict`, its `rules`, the name of its `run`, and its `summary` as text.
    """

    def __init__(
        self, records: Iterable[Record], columns: Sequence[Column] = (), name: str = "records"
    ) -> None:
        self._records, self.columns, self.name = list(records), tuple(columns), name
        self.verdict: Verdict | None = None
        self.rules: Rules | None = None
        self.run: str | None = None
        self.summary = ""

    def to_arrow(self) -> Any:
        """Return a `pyarrow.Table`, typed as a Parquet file of the records would be."""
        arrow = _imported("pyarrow", "to_arrow")
        from webmine.exporters.arrow import arrow_tables, schema_of

        shapes = shapes_of(self.columns, self._records)
        return arrow.concat_tables(
            [schema_of(shapes).empty_table(), *arrow_tables(self._records, shapes)]
        )

    def to_pandas(self) -> Any:
        """Return a `pandas.DataFrame`. Integers and booleans stay so when some are missing."""
        pandas, arrow = (_imported(name, "to_pandas") for name in ("pandas", "pyarrow"))
        table = self.to_arrow()
        nullable = {arrow.int64(): pandas.Int64Dtype(), arrow.bool_(): pandas.BooleanDtype()}
        frame = table.to_pandas(types_mapper=nullable.get, date_as_object=False)
        for name, column in zip(table.column_names, table.columns, strict=True):
            if arrow.types.is_nested(column.type):  # or a list would be a NumPy array
                frame[name] = pandas.Series(column.to_pylist(), dtype=object)
        return frame

    def to_polars(self) -> Any:
        """Return a `polars.DataFrame`."""
        return _imported("polars", "to_polars").from_arrow(self.to_arrow())

    @overload
    def __getitem__(self, index: int) -> Record: ...

    @overload
    def __getitem__(self, index: slice) -> Records: ...

    def __getitem__(self, index: int | slice) -> Record | Records:
        if isinstance(index, slice):
            return Records(self._records[index], self.columns, self.name)
        return self._records[index]

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Records) and self._records == list(other)

    def __repr__(self) -> str:
        return f"<Records of {self._caption()}>"

    def _repr_html_(self) -> str:
        shown = self._records[:ROWS_SHOWN]
        names = dict.fromkeys(name for keys in (*shown, *[self._declared()]) for name in keys)
        kept = list(names)[:COLUMNS_SHOWN]
        rows = [_row("th", kept), *(_row("td", map(record.get, kept)) for record in shown)]
        notes = [self._caption()]
        notes += [f"the first {len(shown)} are shown"] if len(shown) < len(self) else []
        notes += [f"{len(kept)} of {len(names)} columns"] if len(kept) < len(names) else []
        # These classes keep a notebook from reading a price's "$" as the start of a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>"
            f"<p>{html.escape('; '.join(notes))}</p></div>"
        )

    def _declared(self) -> list[str]:
        return [column.name for column in self.columns]

    def _caption(self) -> str:
        is_partial = self.verdict is not None and self.verdict.exit_code
        return f"{self.name}: {plural(len(self), 'record')}{', partial' if is_partial else ''}"


def _row(tag: str, values: Iterable[Any]) -> str:
    texts = map(as_text, values)
    short = (t if len(t) <= CHARACTERS_SHOWN else f"{t[:CHARACTERS_SHOWN]}…" for t in texts)
    return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in short) + "</tr>"


def _imported(library: str, feature: str) -> ModuleType:
    try:
        return import_module(library)
    except ImportError:
        raise MissingExtraError(feature, "frames") from None
