"""Choose and write the fields of a json step: the standard columns, then the records' own."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from webmine.extractors.field_report import FieldReport
from webmine.learning.examples import shortened
from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.page_values import (
    ShownValues,
    with_doubted_addresses,
    with_shown_addresses,
)
from webmine.learning.json_records.paths import Each, expression
from webmine.learning.json_records.prices import with_prices_settled
from webmine.learning.json_records.standard_names import (
    LIKELY,
    StandardColumn,
    converts,
    field_keys,
    is_picture,
    is_timestamp,
    standard_columns,
    without_zero,
)
from webmine.learning.kinds import STANDARD_COLUMNS
from webmine.learning.lists.asked_fields import standard_field
from webmine.learning.lists.steps import SAMPLE_LENGTH, null_field
from webmine.learning.name_matching import SYNONYM, form_fit, name_fit
from webmine.learning.naming import snake_case, unique_names

Keys = dict[str, Any]

# The most columns beside the standard ones. A page's JSON is full of what only its scripts need.
MAX_OWN_OF_ANSWER, MAX_OWN_OF_PAGE = 50, 15
MAX_NESTED_FIELDS, MAX_LEFT_OUT = 12, 60

_NO_DATA = re.compile(r"(?:\w+_)?(?:typename|cursor|highlight_result\w*|snippet_result\w*|context)")
_FOR_SCRIPTS = re.compile(
    r"(?:^|_)(?:id|uid|uuid|guid|key|hash|token|class|style|width|height|srcset|blur\w*|tracking"
    r"|analytic|placeholder|index|position|ratio|layout|theme|icon|target|alt|template|component"
    r"|mime|beacon|seo|config|ad|css|hex|rev|type|enabled|show|hide)(?:_|$)"
)
_ID = re.compile(r"(?:\w+_)?(?:id|uid|uuid|guid)")
_COUNT = re.compile(r"(?:\w+_)?(?:id|count|year|rank)|(?:num|number)_\w+")
_TIME = re.compile(
    r"\w*(?:_at|_on|_utc|_t|_ms|time|timestamp|date|epoch|_since|_until)|(?:date|time)_\w+|t"
    r"|(?:last_)?(?:created|updated|modified|edited|published|posted|added|expire|expiry|start|end)"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?: ?Z| ?[+-][\d:]{2,5})?)?")
_TIME_OF_DAY = re.compile(r"(?<![\d:+-])(?!00:00(?::00)?(?![\d:]))\d\d?:\d\d")


@dataclass
class JsonField:
    """A field's keys in the config, and the column that it reads."""

    keys: Keys
    column: JsonColumn | None = None
    confidence: float | None = None
    # Further columns that it reads.
    others: tuple[JsonColumn, ...] = ()
    doubt: str = ""


@dataclass
class JsonTable:
    """The fields that a list can give. `shown` is what the page around it shows, if any."""

    found: JsonList
    # The address of the answer or the page.
    url: str
    shown: ShownValues | None = None
    # Columns that an example has named.
    named: Mapping[str, JsonColumn] = field(default_factory=dict)
    # Filled by `write`: why some of the written values may be wrong.
    doubts: list[str] = field(default_factory=list)

    def write(self, wanted: Sequence[str] | None) -> tuple[list[Keys], FieldReport]:
        """Return the fields, after any that an example names, and the report on them."""
        asked = [standard_field(name) or name for name in wanted or ()]
        standard = self._standard(asked)
        written = {name: self._named(name, column, standard) for name, column in self.named.items()}
        report = FieldReport()
        if wanted is None:
            taken = list(self.named.values())
            usual = {n: f for n, f in self._usual(standard).items() if f.column not in taken}
            names = unique_names([*written, *usual])[len(written) :]
            written |= dict(zip(names, usual.values(), strict=True))
        else:
            found = {n: written.pop(n, None) or self._asked(n, standard) for n in wanted}
            report.missing = [name for name, entry in found.items() if entry is None]
            written |= {n: entry or JsonField(null_field(n)) for n, entry in found.items()}
        self.doubts = [f'"{name}" {e.doubt}' for name, e in written.items() if e.doubt]
        read = [entry.column for entry in written.values()]
        for name, entry in (standard | self._own).items():
            column = entry.column
            is_new = column and column.filled and column not in read and name not in written
            if column and is_new and len(report.left_out) < MAX_LEFT_OUT:
                report.left_out[name] = shortened(str(column.filled[0]), SAMPLE_LENGTH)
        report.confidence = {n: e.confidence for n, e in written.items() if e.confidence}
        return [_with_name(name, entry.keys) for name, entry in written.items()], report

    def _standard(self, asked: Sequence[str]) -> dict[str, JsonField]:
        found, shown = self.found, self.shown
        standard = standard_columns(found.columns, found.noun, asked, found.known)
        for name, column in self.named.items():
            if name in ("price", "old_price") and converts(column, "price"):
                standard = {n: s for n, s in standard.items() if n != "sale_price"}
                standard[name] = StandardColumn(column, 1, field_keys(name, column))
        if shown:
            standard = with_shown_addresses(standard, found, shown)
        standard = with_doubted_addresses(standard, self.url, shown)
        standard = with_prices_settled(standard, found.columns, shown.text if shown else "")
        written = {}
        for name in filter(standard.__contains__, STANDARD_COLUMNS):
            entry = standard[name]
            has_times = name == "date" and _has_times(entry.column)
            keys = entry.keys | ({"type": "datetime"} if has_times else {})
            written[name] = JsonField(
                keys, entry.column, entry.confidence, entry.others, entry.doubt
            )
        price = standard["price"].column if "price" in standard and "currency" in asked else None
        if price and price.is_text and converts(price, "currency"):
            keys = field_keys("currency", price)
            written.setdefault("currency", JsonField(keys, None, LIKELY))
        return written

    def _usual(self, standard: dict[str, JsonField]) -> dict[str, JsonField]:
        # An id stays a column, though an address is built from it.
        used = [e.column for e in standard.values() if not _is_built_from_id(e)]
        used += [column for entry in standard.values() for column in entry.others]
        # A field that reads the first of several objects leaves them whole.
        whole = [c for c in used if c and (Each.ENTRY not in c.path[:-1] or _is_list_of_names(c))]
        own = {name: entry for name, entry in self._own.items() if entry.column not in whole}
        if self.found.source.is_embedded:
            own = self._useful_in_a_page(own, [column for column in used if column])
        else:
            own = self._with_lists_nested(own)
        limit = MAX_OWN_OF_PAGE if self.found.source.is_embedded else MAX_OWN_OF_ANSWER
        by_depth = sorted(own, key=lambda name: len(getattr(own[name].column, "keys", ())))
        kept = [name for name in own if name in by_depth[:limit]]
        wanted = [_beside_standard(name, own[name].column, standard) for name in kept]
        names = unique_names([*standard, *wanted])[len(standard) :]
        fields = standard | {new: own[name] for name, new in zip(kept, names, strict=True)}
        # A table keeps its author's order.
        if self.found.header and isinstance(self.found.sample[0], list):
            places = {column: place for place, column in enumerate(self.found.columns)}
            return dict(sorted(fields.items(), key=lambda f: places.get(f[1].column, 0)))  # type: ignore[arg-type]
        return fields

    @cached_property
    def _own(self) -> dict[str, JsonField]:
        """Every column, under a name made of its keys."""
        columns = [column for column in self.found.columns if not _NO_DATA.fullmatch(column.name)]
        names = unique_names(map(own_name, columns))
        return {n: JsonField(own_keys(c), c) for n, c in zip(names, columns, strict=True)}

    def _useful_in_a_page(
        self, own: dict[str, JsonField], used: list[JsonColumn]
    ) -> dict[str, JsonField]:
        useful, seen = {}, [column.values for column in used]
        for name, entry in own.items():
            column = entry.column
            if column is None or column.is_constant or column.presence < 0.2:
                continue
            is_own_id = len(column.keys) == 1 and self.is_id(column)
            is_for_scripts = _FOR_SCRIPTS.search(column.name) and column.name != "type"
            is_part = column.many and (len(column.keys) > 1 and not _is_list_of_names(column))
            is_useful = (
                is_own_id
                or column.is_place
                or not (is_for_scripts or is_part or len(column.keys) > 2)
            )
            if is_useful and column.values not in seen:
                useful[name] = entry
                seen.append(column.values)
        return useful

    def is_id(self, column: JsonColumn) -> bool:
        """Tell whether the key says that this is the record's own id."""
        nouns = (self.found.noun, "object", "item", "product", "job", "post", "event", "listing")
        owner = column.name.rpartition("_")[0]
        return bool(_ID.fullmatch(column.name)) and (not owner or owner in nouns)

    def _with_lists_nested(self, own: dict[str, JsonField]) -> dict[str, JsonField]:
        """Make one field of nested records from the columns inside each array of objects."""
        fields: dict[str, JsonField] = {}
        arrays: dict[str, Keys] = {}
        for name, entry in own.items():
            column = entry.column
            if column is None or not (column.filled or len(column.path) == 1):
                continue
            start = column.path.index(Each.ENTRY) if column.many else len(column.path)
            above, inner = column.path[:start], column.path[start + 1 :]
            if not inner:
                fields[name] = entry
            elif Each.ENTRY not in inner:
                find, count = expression(above), sum(isinstance(step, str) for step in inner)
                part = JsonColumn(inner, column.keys[-min(count, 2) :], column.firsts)
                if inner[0] == "node":
                    part.keys = column.keys[-1:]
                if find not in arrays:
                    arrays[find] = {"find": find, "many": True, "data": []}
                    keys = [step for step in above if isinstance(step, str) and step in column.keys]
                    whole = JsonColumn(above, tuple(keys[:2]) or ("items",), column.firsts)
                    label = unique_names([*fields, own_name(whole)])[-1]
                    fields[label] = JsonField(arrays[find], column)
                data = arrays[find]["data"]
                if len(data) < MAX_NESTED_FIELDS and all(
                    f["field"] != own_name(part) for f in data
                ):
                    data.append(_with_name(own_name(part), own_keys(part)))
        return fields

    def _asked(self, name: str, standard: dict[str, JsonField]) -> JsonField | None:
        spelling = snake_case(name)
        if spelling in standard:
            return standard[spelling]
        own = self._own.get(spelling) or self._own.get(name)
        meant = standard.get(standard_field(name) or "")
        if own and own.column and spelling not in STANDARD_COLUMNS:
            return meant if meant and meant.column is own.column else own
        if meant or spelling in STANDARD_COLUMNS:
            return meant
        if usual := self._usual(standard).get(spelling):
            return usual
        fits = [(_fit(name, entry.column), entry) for entry in self._own.values() if entry.column]
        fit, best = max(fits, key=lambda pair: pair[0], default=(0, None))
        return JsonField(best.keys, best.column, fit) if best and fit >= SYNONYM - 0.1 else None

    def _named(self, name: str, column: JsonColumn, standard: dict[str, JsonField]) -> JsonField:
        same = [entry for entry in standard.values() if entry.column is column]
        if name in standard and standard[name].column is column:
            return replace(standard[name], confidence=None)
        is_built = same and "join(" in str(same[0].keys["find"])
        return JsonField(same[0].keys if same and not is_built else own_keys(column), column)


def _is_built_from_id(entry: JsonField) -> bool:
    is_built = "join('', " in str(entry.keys["find"])
    return is_built and entry.column is not None and not is_picture(entry.column)


def _beside_standard(name: str, column: JsonColumn | None, standard: Collection[str]) -> str:
    """Keep a standard name from values that are something else, as an `author` that is a number."""
    if name in standard:
        return f"{name}_raw"
    if name not in STANDARD_COLUMNS or column is None or len(column.keys) > 1:
        return name
    if column.is_number and name in ("author", "category", "brand", "company", "location"):
        return f"{name}_id"
    is_no_address = STANDARD_COLUMNS[name].type == "url" and not column.is_address
    return f"{name}_raw" if is_no_address and column.filled else name


def own_name(column: JsonColumn) -> str:
    words = "_".join(snake_case(key) for key in column.keys).split("_")
    # `author.author_name` is `author_name`.
    kept = [word for place, word in enumerate(words) if word and words[place - 1 : place] != [word]]
    return "_".join(kept) or "value"


def own_keys(column: JsonColumn) -> Keys:
    """Return the `find` and the type of a column that is no standard one."""
    keys: Keys = {"find": column.find} | ({"many": True} if column.many else {})
    is_iso_date = column.is_text and all(map(_ISO_DATE.fullmatch, column.texts))
    if column.is_boolean:
        keys["type"] = "boolean"
    elif (is_iso_date and converts(column, "date")) or (
        is_timestamp(column) and _TIME.fullmatch(column.name)
    ):
        keys["type"] = "datetime" if _has_times(column) else "date"
        keys["find"] = keys["find"] if column.many else without_zero(column)
    elif column.is_number:
        # A measure that is whole on this page may have decimals on the next.
        is_whole = all(type(value) is int for value in column.filled)
        keys["type"] = "integer" if is_whole and _COUNT.fullmatch(column.name) else "number"
    elif column.is_address and not re.search(r"\{[^{}]*\}", column.texts[0]):
        keys["type"] = "url"
    return keys


def _with_name(name: str, keys: Keys) -> Keys:
    return {"field": name} | {
        k: v for k, v in keys.items() if (k, v) != ("find", name) and k != "field"
    }


def _has_times(column: JsonColumn) -> bool:
    # Midnight in a few values may be chance. In many, it stands for the day.
    is_few = len(column.texts) < 5 and any(":" in text for text in column.texts)
    return is_few or is_timestamp(column) or any(map(_TIME_OF_DAY.search, column.texts))


def _is_list_of_names(column: JsonColumn) -> bool:
    return len(column.keys) == 2 and column.keys[-1] in ("name", "title", "label")


def _fit(name: str, column: JsonColumn) -> float:
    """Return how well a user's own name fits a column. A key counts less without its owner."""
    if not column.filled:
        return 0
    keys = column.keys
    fit = name_fit(name, " ".join(keys))
    if len(keys) > 1 and keys[-1] in ("name", "title", "value", "text", "label", "amount"):
        fit = max(fit, 0.98 * name_fit(name, " ".join(keys[:-1])))
    elif len(keys) > 1 and Each.ENTRY not in column.path[:-1] and keys[-1] not in ("id", "url"):
        fit = max(fit, 0.9 * name_fit(name, keys[-1]))
    is_impossible = column.is_text and fit < 1 and not form_fit(name, column.texts[0])
    return 0 if is_impossible else round(fit, 2)
