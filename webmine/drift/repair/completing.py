"""Fill the gaps in a column of detail pages, where differing layouts split a field over columns."""

from collections.abc import Iterator, Sequence
from functools import partial

from webmine.drift.repair.column_features import ColumnFeatures, value_of
from webmine.drift.repair.columns import Cell, Column
from webmine.drift.repair.context_features import template_context_of
from webmine.drift.repair.evidence import cell_score
from webmine.drift.repair.layout import RecordSpan
from webmine.drift.repair.reading import without_spaces

# An added cell may score this much lower than the cell that it replaces, or than the worst cell.
SLACK = 3.0


def completions(
    best: ColumnFeatures,
    old: ColumnFeatures,
    spans: Sequence[RecordSpan],
    columns: Sequence[Column],
) -> Iterator[ColumnFeatures]:
    """Yield `best` with the known values that it lacks, and then with its gaps filled."""

    def cells_of(row: int) -> list[Cell]:
        return list(dict.fromkeys(column[row] for column in columns if column[row]))

    def with_known(row: int, found: Cell) -> Cell:
        number = spans[row].known_id
        wanted = "" if number is None else without_spaces(old.known_values.get(number, ""))
        if not wanted or (found and without_spaces(value_of(found)) == wanted):
            return found
        # The value may have changed while its old text stands elsewhere, so context must agree.
        having = (cell for cell in cells_of(row) if without_spaces(value_of(cell)) == wanted)
        cell = max(having, key=partial(cell_score, old), default=found)
        is_close = not found or cell_score(old, cell) > cell_score(old, found) - SLACK
        return cell if is_close else found

    known = tuple(with_known(row, cell) for row, cell in enumerate(best.column))
    usual = ColumnFeatures(known)
    if known != best.column:
        yield usual
    if old.fill < 1 or all(known):
        return
    least = min(cell_score(usual, cell) for cell in known if cell) - SLACK

    def filling(row: int) -> Cell:
        context = usual.template_context.keys()
        near = (cell for cell in cells_of(row) if context & set(template_context_of(cell[0])))
        cell = max(near, key=partial(cell_score, usual), default=())
        return cell if cell and cell_score(usual, cell) >= least else ()

    filled = tuple(cell or filling(row) for row, cell in enumerate(known))
    if filled != known:
        yield ColumnFeatures(filled)
