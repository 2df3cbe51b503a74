"""Show how a field is read on a page: what each stage matched, and what it gave.

The stages that find a value are shown by further fields with only some of its keys, which the
step's own extractor reads. So nothing here repeats how an extractor works.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from webmine.config.fields import Field
from webmine.errors import InputError
from webmine.extractors.cleaning import FieldCleaner
from webmine.extractors.shaping import TemplateField, names_in
from webmine.extractors.step_rules import StepContext, StepRules
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.script_shells import needs_scripts
from webmine.rules import Rules
from webmine.values.columns import Record
from webmine.wording import plural

_EDITS = ("remove", "replace", "regex")
_ABSENT: tuple[Any, ...] = (None, "", [], {})


class Stage(NamedTuple):
    """One key of a field, and what there is after it."""

    key: str
    rule: Any
    gave: Any
    matches: int | None = None
    remark: str = ""


@dataclass
class FieldStages:
    """The stages of one field in one record. Records count from 1."""

    records: int
    empty: int = 0
    record: int = 0
    stages: list[Stage] = field(default_factory=list)
    value: Any = None


class _Probe(NamedTuple):
    key: str
    rule: Any
    field: Field


def explain(
    rules: Rules, step: StepRules, name: str, page: Page, record: int | None = None
) -> FieldStages:
    """Explain the record with that number, or else the first one in which the field is empty."""
    declared = next((f for f in step.fields if f.field == name), None) or Field(field=name)
    probes = list(_probes(declared, step)) if step.step.data else []
    rows = list(_with_probes(rules, step, name, probes).raw_rows(page))
    first = Stage("selector", step.step.selector, None, len(rows))
    if not rows:
        advice = 'the page needs its scripts: set "render"' if needs_scripts(page) else ""
        return FieldStages(0, stages=[first._replace(remark=advice)])
    cleaned = [_cleaned(step, page, row, rules.config.parameters) for row in rows]
    empty = [n for n, values in enumerate(cleaned, 1) if values.get(name) in _ABSENT]
    number = record or next(iter(empty), 1)
    if not 1 <= number <= len(rows):
        raise InputError(f"--record {number}: the page has {plural(len(rows), 'record')}")
    row, values = rows[number - 1], cleaned[number - 1]
    stages = [first] if step.step.selector else []
    stages += [_found(probe, row.get(probe.field.field), step, page) for probe in probes]
    raw = row.get(name)
    if declared.template:
        raw = TemplateField(declared).text(values)
        parts = dict.fromkeys(part for text in declared.template for part in names_in(text))
        stages += [_part(part, values) for part in parts]
        stages.append(Stage("template", declared.template, raw))
    elif declared.is_constant:
        stages.append(Stage("value", declared.value, raw := declared.value))
    else:
        stages.append(Stage("attr" if declared.attr else "read", declared.attr, raw))
    stages += _cleaning_stages(declared, raw, step, page)
    return FieldStages(len(rows), len(empty), number, stages, values.get(name))


def _probes(declared: Field, step: StepRules) -> Iterator[_Probe]:
    extractor = step.step.extractor.lower()
    if declared.template or declared.is_constant or declared.from_link or declared.extractor:
        return
    wanted: list[tuple[str, Any, dict[str, Any]]] = []
    keys: dict[str, Any] = {"many": True, "type": "html", "from_page": declared.from_page}
    if extractor == "json":
        if lookup := declared.lookup:
            wanted.append(("lookup", lookup.id, keys | {"find": [lookup.id]}))
            keys |= {"lookup": lookup}
        wanted.append(("keys", None, keys | {"find": ["keys(@)"]}))
        wanted += [("find", find, keys | {"find": [find]}) for find in declared.find]
    elif extractor == "css" or declared.from_page:
        keys |= {"hidden": True}
        for key in ("within", "heading", "find", "label", "xpath"):
            if written := getattr(declared, key):
                choices = [[one] for one in written] if isinstance(written, list) else [written]
                wanted += [(key, choice, keys | {key: choice}) for choice in choices]
                keys |= {key: written}
    for number, (key, rule, given) in enumerate(wanted):
        yield _Probe(key, rule, Field.model_construct(field=f"_stage {number}", **given))


def _with_probes(rules: Rules, step: StepRules, name: str, probes: Sequence[_Probe]) -> StepRules:
    def beside(fields: Sequence[Field]) -> list[Field]:
        if any(each.field == name and not (each.explode and each.data) for each in fields):
            return [*fields, *(probe.field for probe in probes)]
        return [f.model_copy(update={"data": beside(f.data)}) if f.explode else f for f in fields]

    if not probes:
        return step
    changed = step.step.model_copy(update={"data": beside(step.step.data)})
    extractors = {step.step.extractor: type(step.extractor)}
    context = StepContext(rules.config, rules.document, rules.folder, extractors)
    changed = changed.model_copy(update={"next": [], "follow": None, "paginate": None})
    return StepRules(changed, step.id, step.path, context)


def _cleaned(
    step: StepRules, page: Page, row: Mapping[str, Any], parameters: Mapping[str, str]
) -> Record:
    cleaning, values = step.cleaning_for(page), {**parameters, "_url": page.url, **row}
    values |= {f.field: FieldCleaner(f).clean(row.get(f.field), cleaning) for f in step.fields}
    for made in (TemplateField(f) for f in step.fields if f.template):
        values[made.name] = made.value(values, cleaning)
    return values


def _part(name: str, values: Record) -> Stage:
    remark = "" if name in values else "it comes from a page above, which is not read here"
    return Stage("field", name, values.get(name), remark=remark)


def _found(probe: _Probe, found: Any, step: StepRules, page: Page) -> Stage:
    matches = [match for match in found or () if match is not None]
    if probe.key == "keys":
        return Stage("keys", None, matches)
    remark = ""
    is_css = probe.key == "find" and step.step.extractor.lower() == "css"
    if is_css and not matches and (count := len(compile_css(probe.rule[0]).all(page.root))):
        remark = f"it matches {plural(count, 'element')} elsewhere on the page"
    return Stage(probe.key, probe.rule, next(iter(matches), None), len(matches), remark)


def _cleaning_stages(declared: Field, raw: Any, step: StepRules, page: Page) -> Iterator[Stage]:
    keys: dict[str, Any] = {"field": declared.field, "many": declared.many}
    for key in (*_EDITS, "type", "default"):
        rule = getattr(declared, key)
        if rule == Field.model_fields[key].default or (raw in _ABSENT and key != "default"):
            continue
        keys |= {key: rule}
        if key == "type":
            keys |= {"format": declared.format, "year": declared.year}
        cleaning = step.cleaning_for(page)
        gave = FieldCleaner(Field.model_construct(None, **keys)).clean(raw, cleaning)
        yield Stage(key, rule, gave, remark=next((why for _, why in cleaning.unreadable), ""))
        if gave in _ABSENT:
            raw = None
