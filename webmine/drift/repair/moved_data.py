"""Follow fields that a page no longer shows into the data that it carries, or within that data.

On a page with one record, each such field gets an extractor of its own, and the others keep their
rules. A list's data cannot be joined with its markup, so its whole step moves, and only if the data
gives more of its fields than the markup does.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from webmine.config.fields import Field
from webmine.config.model import Config
from webmine.config.validation import as_list
from webmine.drift.repair.baseline import Baseline
from webmine.drift.repair.changes import UNLIKELY, RuleChange, StepRepair
from webmine.drift.repair.data_search import SELECTING_KEYS, DataSearch
from webmine.drift.repair.fields import mark_as_gone
from webmine.drift.repair.page_data import SoughtField, table_of_step
from webmine.drift.repair.reading import full_text
from webmine.drift.repair.step_json import as_css_step, names_link, records_of_step, standalone
from webmine.drift.repair.writing import Keys, locating_keys
from webmine.extractors.step_rules import StepRules
from webmine.learning.vocabulary import concepts_named
from webmine.page.page import Page
from webmine.values.columns import Record

# A field is also sought under a standard name that it has with this probability.
LIKELY_MEANING = 0.5
# The markup and the data agree on a field if they share more than this of their values.
AGREEING = 0.8


def follow_into_data(
    repair: StepRepair, written: Keys, config: Config, baseline: Baseline, new: Sequence[Page]
) -> StepRepair | None:
    """Return a better repair than `repair`, if the pages' data has what their markup has lost."""
    step, layout = baseline.step, baseline.spans[0].layout
    sought = {each.field.field: each for each in _sought_fields(baseline)}
    lost = {name for name in sought if repair.lost & {None, name}}
    if not lost:
        return None
    shown = records_of_step(standalone(repair.written, config), new[:1])
    for name in sought.keys() - lost:
        sought[name].shown = _values(shown, name)
    count = sum(span.layout is layout for span in baseline.spans)
    is_list = len(baseline.all_spans) > len(baseline.layouts)
    search = DataSearch(step.id, config, sought, layout.page, count, new, is_list)
    as_css = deepcopy(written) if baseline.is_css else as_css_step(written, baseline)
    if is_list:
        # The records' own links, which `next` follows, are elements.
        if step.next and not names_link(step):
            links = [url for span in baseline.spans[:count] for url in span.links[:1]]
            sought["url"] = SoughtField(Field(field="url", type="url"), links, ["url"])
            as_css["data"] = [*as_css.get("data", ()), {"field": "url", "type": "url"}]
        least = max(len(sought) - len(lost) + 1, len(sought) / 2)
        moved = search.move_step(as_css, search.tables, least)
    else:
        moved = _move_fields(repair, as_css, search, lost)
    if moved is None:
        return None
    stated = records_of_step(standalone(moved.written, config), new[:1])
    if None in repair.lost or not all(_agree(shown, stated, name) for name in lost):
        return moved
    return _confirmed(repair, moved)


def _agree(shown: Sequence[Record], stated: Sequence[Record], name: str) -> bool:
    ones, others = (set(_values(records, name)) for records in (shown, stated))
    return len(ones & others) > AGREEING * len(ones | others)


def _confirmed(repair: StepRepair, moved: StepRepair) -> StepRepair:
    """The data has the values that the markup was guessed to have, so the selectors stay."""
    by_data, guessed = {change.subject: change for change in moved.changes}, repair.lost
    for change in repair.changes:
        if change.name in guessed and (found := by_data.get(change.subject)):
            change.confidence = found.confidence
            change.reason = "the page's data has the same values"
    return repair


def _move_fields(
    repair: StepRepair, old: Keys, search: DataSearch, lost: set[str]
) -> StepRepair | None:
    is_whole = None in repair.lost
    written = deepcopy(old if is_whole else repair.written)
    changes = {} if is_whole else {change.subject: change for change in repair.changes}
    moved = {
        keys["field"]: search.move_field(keys) for keys in old["data"] if keys["field"] in lost
    }
    found = sum(map(bool, moved.values()))
    if "extractor" in written or not found or (is_whole and 2 * found < len(moved)):
        return None
    for place, keys in enumerate(written["data"]):
        if entry := moved.get(keys["field"]):
            written["data"][place], change = entry
        elif is_whole and keys["field"] in lost:
            reason, was = "nothing looks like it", locating_keys(keys)
            change = RuleChange(
                search.step_id, "field", keys["field"], "gone", UNLIKELY, reason, was
            )
            mark_as_gone(keys, change)
        else:
            continue
        changes[change.subject] = change
    if is_whole:
        written.pop("selector", None)
    return StepRepair(written, list(changes.values()))


def repair_data_step(
    written: Keys, config: Config, step: StepRules, old: Page, new: Sequence[Page]
) -> StepRepair | None:
    """Repair a json or metadata step whose records have moved, or whose keys were renamed."""
    before, now = records_of_step(step, [old]), records_of_step(step, new)
    sought = {}
    for field in step.fields:
        if not field.is_constant and (values := _values(before, field.field)):
            names = [field.field, *(find.rpartition(".")[2] for find in field.find)]
            is_raw = "type" not in field.model_fields_set
            sought[field.field] = SoughtField(field, values, names, is_raw=is_raw)
    usual = (name for name, each in sought.items() if 2 * len(each.values) > len(before))
    lost = {name for name in usual if not _values(now, name)}
    if not lost:
        return None
    search = DataSearch(step.id, config, sought, old, len(before), new, len(before) > 1)
    own = table_of_step(new[0], {key: written[key] for key in SELECTING_KEYS if key in written})
    tables = [own] if own and lost != set(sought) else [*filter(None, [own]), *search.tables]
    if step.step.paging:  # the pager reads the answer as JSON
        tables = [table for table in tables if table.step["extractor"] == written["extractor"]]
    return search.move_step(written, tables, max(len(sought) - len(lost) + 1, len(sought) / 2))


def _sought_fields(baseline: Baseline) -> Iterator[SoughtField]:
    first = baseline.spans[0].layout
    for field in baseline.fields:
        old = baseline.features[field.field]
        locations = (loc for cell in old.column for loc in cell if loc.span.layout is first)
        if values := list(map(full_text, locations)):
            standard = baseline.column_cache.meanings.of(old).standard
            meant = sorted(name for name, p in standard.items() if p >= LIKELY_MEANING)
            # A standard name finds the best of several like keys, so it leads if it is sure.
            agreed = [name for name in meant if name in concepts_named(field.field)]
            names = [*agreed, field.field, *sorted(old.explicit_labels), *meant]
            yield SoughtField(field, values, names)


def _values(records: Sequence[Record], name: str) -> list[str]:
    values = (value for record in records for value in as_list(record.get(name)))
    return [str(value) for value in values if value is not None]
