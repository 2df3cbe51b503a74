"""Have the writer of field rules write the keys with which a field reads a matched column."""

from collections.abc import Sequence

from webmine.config.fields import Field
from webmine.drift.repair.columns import BODY, OWN, Column, ValueLocation
from webmine.drift.repair.layout import RecordSpan, children_of
from webmine.drift.repair.reading import attribute_of, full_text
from webmine.learning.selectors.writing import FieldWriter, Keys, WantedField, WantedValue

__all__ = ["FINDING_KEYS", "NOTHING", "Keys", "locating_keys", "write_field"]

# The keys that say where a field is. All others are kept as they were written.
FINDING_KEYS = (
    "find",
    "xpath",
    "label",
    "without",
    "heading",
    "within",
    "attr",
    "extractor",
    "options",
)
# A selector that matches nothing: a field that is gone keeps its column, and stays null.
NOTHING = ":not(*)"


def locating_keys(written: Keys) -> Keys:
    return {key: written[key] for key in FINDING_KEYS if key in written}


def write_field(field: Field, spans: Sequence[RecordSpan], column: Column) -> tuple[Keys, float]:
    """Return the best keys, and the share of the column that they read rightly."""
    writer = FieldWriter([span.head.node for span in spans], [span.layout.page for span in spans])
    cells = [list(map(_wanted, cell)) for cell in column]
    attribute = attribute_of(column)
    needs_elements = bool(field.data) or field.type == "html"
    wanted = WantedField(cells, attribute, field.many, None, needs_elements, bool(field.label))
    written = writer.write(wanted)
    if written is None:
        return {}, 0.0
    # The type `url` reads a link's or an image's address by itself.
    is_implied = not field.attr and field.type == "url" and attribute in ("href", "src")
    implied = {"attr"} if is_implied and "label" not in written.keys else set()
    keys = {key: value for key, value in written.keys.items() if key not in ("many", *implied)}
    return keys, written.share


def _wanted(loc: ValueLocation) -> WantedValue:
    shown = [child for child in children_of(loc.element) if child.text_count > 0]
    if loc.read_by == BODY:
        shown = [child for child in shown if not loc.start <= child.text_start < loc.end]
    left_out = [child.node for child in shown] if loc.read_by in (OWN, BODY) else []
    return WantedValue(loc.tree.node, full_text(loc), left_out)
