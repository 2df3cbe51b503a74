"""Write the rules that read a step's old fields from the data of its new pages, and try them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median

from webmine.config.fields import Field
from webmine.config.model import Config
from webmine.config.validation import as_list
from webmine.drift.repair.changes import UNLIKELY, VALUES_SHOWN, RuleChange, StepRepair
from webmine.drift.repair.meanings import text_key
from webmine.drift.repair.page_data import (
    BY_VALUES,
    DataColumn,
    DataTable,
    SoughtField,
    table_of_step,
    tables_of,
)
from webmine.drift.repair.step_json import records_of_step, standalone
from webmine.drift.repair.writing import FINDING_KEYS, Keys, locating_keys
from webmine.drift.value_shapes import shape_of
from webmine.page.page import Page

# The share of the old field's fill rate that its new column must have.
MIN_FILL = 0.6
# The log2 of the most that the lengths of its old and new values may differ.
MAX_SIZE_GAP = 2.5
# A field that had more entries than this in a record is not found in a single value.
MIN_ENTRIES = 3
# The confidence in a column that only its key speaks for, when all the fields were found.
ALL_FOUND = 0.85
SELECTING_KEYS = ("extractor", "options", "selector")
_MARKUP_KEYS = (*FINDING_KEYS, "hidden", "lines", "from_link")
# These were written for the text on the page, and may not fit the same value in the data.
_TEXT_KEYS = ("regex", "format", "year")


@dataclass
class DataSearch:
    """Looks for the `sought` fields, by name, of a step that read `old_count` records on `old`."""

    step_id: str
    config: Config
    sought: dict[str, SoughtField]
    old: Page
    old_count: int
    new: Sequence[Page]
    is_list: bool

    def move_field(self, written: Keys) -> tuple[Keys, RuleChange] | None:
        """Return the JSON of one field of a page, with an extractor of its own."""
        sought = self.sought.get(written["field"])
        offers = []
        for table in self.tables:
            column = sought and table.column_for(sought, self._before(table))
            if column and (column.confidence >= BY_VALUES or self._is_the_pages_own(table)):
                offers.append((table, column))
        for table, column in sorted(offers, key=lambda offer: -offer[1].confidence):
            selector, finds = table.step.get("selector"), as_list(column.keys["find"])
            finds = [f"{selector} | {find}" if selector else find for find in finds]
            where = {"extractor": table.step["extractor"], "find": finds if finds[1:] else finds[0]}
            if table.place != "metadata" and "options" in table.step:
                where["options"] = table.step["options"]
            if keys := self._moved({}, written, where):
                return keys, self._change(table, column, written, keys)
        return None

    def move_step(
        self, written: Keys, tables: Sequence[DataTable], least: float
    ) -> StepRepair | None:
        """Return the step that reads the best of the tables, if that has `least` of its fields."""
        repairs = (self._step_for(table, written, least) for table in tables)

        def worth(repair: StepRepair) -> float:
            return sum(c.confidence * (c.outcome == "repaired") - 1 for c in repair.changes)

        return max(filter(None, repairs), key=worth, default=None)

    @cached_property
    def tables(self) -> list[DataTable]:
        return tables_of(self.new[0], not self.is_list)

    @cached_property
    def _old_tables(self) -> list[DataTable]:
        return tables_of(self.old, not self.is_list)

    def _before(self, table: DataTable) -> DataTable | None:
        same = (old for old in self._old_tables if old.step == table.step)
        return next(same, None) or table_of_step(self.old, table.step)

    def _is_the_pages_own(self, table: DataTable) -> bool:
        """A page's scripts also describe the site, the visitor and related items."""
        title = table.found.standard.get("title")
        if table.place == "metadata" or title is None:
            return table.place == "metadata"
        key, root = text_key(str(title.column.firsts[0])), table.page.root
        if key and any(text_key(node.text()).startswith(key) for node in root.css("title, h1")):
            return True
        titled = (t for t in self.tables if t.place != "metadata" and "title" in t.found.standard)
        return root.css_first("h1") is None and table is next(titled, None)

    def _step_for(self, table: DataTable, written: Keys, least: float) -> StepRepair | None:
        before, data, changes, kept = self._before(table), [], [], 0
        was_selected_by = {key: written[key] for key in SELECTING_KEYS if key in written}
        is_same_table = was_selected_by == table.step
        for old in written["data"]:
            sought = self.sought.get(old["field"])
            is_written_for_it = written.get("extractor") == table.step["extractor"]
            if "value" in old or (is_written_for_it and not sought):
                data.append(old)
            elif is_written_for_it and self._reads_alike(table.step, old):
                data.append(old)
                kept += 1
            else:
                column = table.column_for(sought, before) if sought else None
                keys = column and self._moved(table.step, old, {"find": column.keys["find"]})
                data.append(keys or _nothing(old))
                if sought:
                    changes.append(self._change(table, column if keys else None, old, data[-1]))
        found = [change for change in changes if change.outcome == "repaired"]
        is_known = is_same_table or any(change.confidence >= BY_VALUES for change in found)
        if kept + len(found) < least or not self._may_be_the_records(table, is_known, before):
            return None
        for change in found if kept + len(found) == len(self.sought) > 1 else ():
            change.confidence = max(change.confidence, ALL_FOUND)
        if not is_same_table:
            confidence = max((change.confidence for change in found), default=ALL_FOUND)
            reason = f"they are in the page's {table.place}"
            records = RuleChange(self.step_id, "records", None, "repaired", confidence, reason)
            records.old, records.new, records.was = was_selected_by, table.step, [self.old_count]
            changes.insert(0, records)
        dropped = (*SELECTING_KEYS, "wrapper", "hidden", "data")
        rest = {key: value for key, value in written.items() if key not in dropped}
        return StepRepair(rest | table.step | {"data": data}, changes)

    def _may_be_the_records(self, table: DataTable, is_known: bool, was: DataTable | None) -> bool:
        count = len(table.found.records)
        if is_known:  # metadata often lists only the first few
            return count >= 0.9 * max(len(each.shown) for each in self.sought.values())
        if not self.is_list:
            return self._is_the_pages_own(table)
        # A list that the healthy page had too, with other values, is a menu or the like.
        return was is None and 4 * count >= self.old_count

    def _moved(self, step: Keys, old: Keys, where: Keys) -> Keys | None:
        """Return the field's JSON for its new place, if it reads values like the old ones there."""
        declared = self.sought[old["field"]].field
        kept = {key: value for key, value in old.items() if key not in _MARKUP_KEYS}
        # Without a type, a number or a list would stay as the JSON has it.
        typed = {} if declared.data or self.sought[old["field"]].is_raw else _type_of(old)
        keys = {"field": old["field"]} | where | kept | typed
        attempts = (keys, {key: value for key, value in keys.items() if key not in _TEXT_KEYS})
        readable = (each for each in attempts if self._reads_alike(step, each))
        return None if declared.data else next(readable, None)

    def _reads_alike(self, step: Keys, keys: Keys) -> bool:
        name, sought = keys["field"], self.sought[keys["field"]]
        plain = {key: value for key, value in keys.items() if key not in ("default", "download")}
        reader = standalone(step | {"data": [plain]}, self.config)
        cells = [record[name] for record in records_of_step(reader, self.new, typed=True)]
        filled = [cell for cell in cells if cell not in (None, [])]
        least = MIN_FILL * min(1.0, len(sought.values) / self.old_count) * len(cells)
        is_list = len(sought.values) > MIN_ENTRIES * self.old_count
        if is_list and not any(isinstance(cell, list) and cell[1:] for cell in cells):
            return False
        return len(filled) > least and _are_alike(sought, filled)

    def _change(
        self, table: DataTable, column: DataColumn | None, old: Keys, new: Keys
    ) -> RuleChange:
        name, reason = old["field"], f"nothing in the page's {table.place} is like it"
        change = RuleChange(self.step_id, "field", name, "gone", UNLIKELY, reason)
        if column:
            change.outcome, change.confidence = "repaired", column.confidence
            change.reason = f"it is in the page's {table.place}, where {column.reason}"
        change.old, change.new = locating_keys(old), locating_keys(new)
        change.was = self.sought[name].values[:VALUES_SHOWN]
        return change


def _type_of(written: Keys) -> Keys:
    return {"type": Field.model_validate(written).column.type}


def _nothing(old: Keys) -> Keys:
    """A field that is gone keeps its column, and stays null."""
    kept = {key: value for key, value in old.items() if key not in (*_MARKUP_KEYS, "required")}
    if "data" in old:
        return kept | {"find": "`null`", "data": list(map(_nothing, old["data"]))}
    return kept | {"find": "`null`"} | _type_of(old)


def _are_alike(sought: SoughtField, cells: Sequence[object]) -> bool:
    """A typed field has been read as its type. A text must be of a like kind and length."""
    if sought.field.column.type == "url":  # any text can be read as a relative address
        had, has = (fmean("%20" in str(url) for url in side) for side in (sought.values, cells))
        return has - had < 0.5
    if sought.field.column.type != "text" or sought.field.data:
        return True
    values = [value for cell in cells for value in as_list(cell)]
    if not sought.is_raw and any(isinstance(value, dict | list) for value in values):
        return False
    sides = [[shape_of(str(value)) for value in side] for side in (sought.values, values)]
    links = [fmean(shape.kind == "a link" for shape in side) for side in sides]
    sizes = [median(shape.size for shape in side) for side in sides]
    return abs(links[0] - links[1]) < 0.5 and abs(sizes[0] - sizes[1]) <= MAX_SIZE_GAP
