"""Repair one step: from its healthy pages and its new ones, work out how it should be written.

1. `baseline` runs the old rules on the healthy pages, to see what each field was.
2. `record_choice` finds the records on the new pages.
3. `matching` matches each field with one of their columns, by the model's view of their `evidence`.
4. `fields` rewrites only the rules that no longer read their column.
5. `moved_data` looks in the pages' metadata and JSON for what their markup has lost.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy

from webmine.config.fields import CLEANING_KEYS
from webmine.config.model import Config
from webmine.drift.repair.baseline import OWN_LINK, Baseline
from webmine.drift.repair.changes import NEEDS_SCRIPTS, VALUES_SHOWN, RuleChange, StepRepair
from webmine.drift.repair.column_features import ColumnFeatures
from webmine.drift.repair.fields import MIN_READ, MISREAD_POWER, FieldRewriter
from webmine.drift.repair.layout import TextLayout
from webmine.drift.repair.moved_data import follow_into_data, repair_data_step
from webmine.drift.repair.paging import repair_paging
from webmine.drift.repair.reading import read_column
from webmine.drift.repair.record_choice import RecordChooser, RecordMatch
from webmine.drift.repair.step_json import as_css_step, names_link, records_of_step, standalone
from webmine.drift.repair.writing import Keys, write_field
from webmine.extractors.step_rules import StepRules
from webmine.page.page import Page
from webmine.page.script_shells import may_need_scripts, needs_scripts
from webmine.values.columns import Record
from webmine.values.conventions import Conventions
from webmine.wording import plural

# The extractors whose steps can be repaired.
MARKUP_EXTRACTORS = ("css", "wrapper", "table", "list")
DATA_EXTRACTORS = ("json", "metadata")

# A new wrapper may misread this much more of a field than its new selector does.
WRAPPER_SLACK = 0.05


def repair_step(
    config: Config,
    step: StepRules,
    written: Keys,
    old: Sequence[Page],
    new: Sequence[Page],
    stored: Iterable[Record] = (),
    was: StepRules | None = None,
) -> StepRepair:
    """Return the step as it should be written for the `new` pages.

    `written` is the step's JSON, `old` are its healthy pages, and `stored` are further records of
    earlier runs. `was` is the step as it was in the healthy run, if it has been edited since.
    """
    repair, extractor = StepRepair(deepcopy(written)), step.step.extractor.lower()
    if extractor not in (*MARKUP_EXTRACTORS, *DATA_EXTRACTORS) or not old or not new:
        return repair
    is_shaped = any(f.explode or f.template or f.from_page or f.lookup for f in step.step.data)
    if is_shaped and extractor != "css":  # only selectors are rewritten in place, key by key
        return repair
    step, was = step.unshaped(), was and was.unshaped()
    if config.encoding:
        old, new = ([page.read_as(config.encoding) for page in pages] for pages in (old, new))
    if extractor in DATA_EXTRACTORS:
        repair = repair_data_step(written, config, step, old[0], new) or repair
        _add_sample_values(repair, config, step, new)
        return repair
    baseline = Baseline(step, was or step, old, stored)
    if baseline.spans:
        _repair_markup(repair, written, config, baseline, new)
        if repair.lost and not is_shaped:
            repair = follow_into_data(repair, written, config, baseline, new) or repair
        if repair.lost and not step.step.render:
            _blame_scripts(repair, old, new)
        if repair.has_no_records:
            return StepRepair(deepcopy(written), repair.changes)
        _add_sample_values(repair, config, step, new)
    if paging := repair_paging(step, was or step, old, new):
        repair.written.update(paging.new)
        repair.changes.append(paging)
    return repair


def _repair_markup(
    repair: StepRepair, written: Keys, config: Config, baseline: Baseline, new: Sequence[Page]
) -> None:
    step = baseline.step
    conventions = Conventions(config.locale, config.timezone, new[0].language, new[0].base_url)
    choice = RecordChooser(baseline, list(map(TextLayout, new)), conventions).choose()
    matches = choice.matches.values() if choice else ()
    if choice is None or (matches and not any(match.new for match in matches)):
        reason = "nothing on the pages is like the old records"
        repair.changes.append(RuleChange(step.id, "records", None, "unsolved", 0.0, reason))
    elif baseline.is_css or baseline.is_list or not all(match.is_intact for match in matches):
        has_moved = baseline.is_css and choice.selector != step.step.selector
        rewriter = FieldRewriter(step.id, conventions, not baseline.is_css, has_moved)
        if not baseline.is_css:
            repair.written = as_css_step(written, baseline)
        repair.changes += _rewrite(repair.written, baseline, choice, rewriter)
        if not baseline.is_css:
            _keep_extractor(repair, written, config, step, new)
        # A wrapper cannot have a field that is nowhere.
        if repair.changes and step.step.wrapper and all(match.new for match in matches):
            _keep_wrapper(repair, written, config, step, choice, rewriter.shares, new)


def _blame_scripts(repair: StepRepair, old: Sequence[Page], new: Sequence[Page]) -> None:
    """What a page lacks before its scripts have run is not known to be gone."""
    tests = (needs_scripts, may_need_scripts) if repair.has_no_records else (needs_scripts,)
    if not any(all(map(test, new)) and not all(map(test, old)) for test in tests):
        return
    if None in repair.lost:
        step_id = repair.changes[0].step
        repair.changes = [RuleChange(step_id, "records", None, "unsolved", 0.0, NEEDS_SCRIPTS)]
    for change in repair.changes:
        if change.outcome == "gone":
            change.outcome, change.confidence, change.reason = "unsolved", 0.0, NEEDS_SCRIPTS


def _rewrite(
    written: Keys, baseline: Baseline, choice: RecordMatch, rewriter: FieldRewriter
) -> Iterable[RuleChange]:
    step = baseline.step
    if choice.selector != written.get("selector"):
        paired = sum(span.known_id is not None for span in choice.all_spans)
        reason = "they show what the old ones showed"
        if paired:
            reason = f"{paired} of them are known from before"
        if choice.unlinked:
            rows = plural(choice.unlinked, "row")
            reason += f"; {rows} without a link, which every old record had, left out"
        change = RuleChange(step.id, "records", None, "repaired", choice.confidence, reason)
        change.old, change.new = {"selector": step.step.selector}, {"selector": choice.selector}
        change.was = [len(baseline.all_spans)]
        _set_selector(written, choice.selector)
        yield change
    for keys, declared in zip(written.get("data", ()), baseline.all_fields, strict=False):
        if match := choice.matches.get(declared.field):
            old = baseline.features[declared.field]
            for change in rewriter.rewrite(keys, declared, old, match, choice.spans):
                change.confidence = min(change.confidence, choice.confidence)
                yield change
    if step.next and baseline.is_css and not names_link(step):
        yield from _repair_link(written, baseline, choice)


def _repair_link(written: Keys, baseline: Baseline, choice: RecordMatch) -> Iterable[RuleChange]:
    """The records were links themselves. If they are no longer, the link needs a field."""
    old = ColumnFeatures(read_column(OWN_LINK, baseline.spans))
    match = choice.matcher.match(OWN_LINK, old, read_column(OWN_LINK, choice.spans))
    if old.fill and match.new and not match.is_intact:
        keys, share = write_field(OWN_LINK, choice.spans, match.new.column)
        written.setdefault("data", []).append({"field": "url", **keys})
        reason = 'a record is no longer a link itself, so the new field "url" holds its link'
        confidence = match.confidence * share
        change = RuleChange(baseline.step.id, "link", None, "repaired", confidence, reason)
        change.new, change.after = keys, [v for v in match.new.values if v][:VALUES_SHOWN]
        yield change


def _set_selector(written: Keys, selector: str | None) -> None:
    if selector is None:
        written.pop("selector", None)
    elif "selector" in written:
        written["selector"] = selector
    else:
        later = {key: written.pop(key) for key in list(written) if key != "url"}
        written.update({"selector": selector, **later})


def _add_sample_values(
    repair: StepRepair, config: Config, step: StepRules, new: Sequence[Page]
) -> None:
    if not repair.changes:
        return
    before = records_of_step(step, new)
    after = records_of_step(standalone(repair.written, config), new)
    for change in repair.changes:
        if change.part == "records":
            change.before, change.after = [len(before)], [len(after)]
        elif change.part == "field":
            name = change.name or ""
            if name not in (after or before or [{}])[0]:
                name = name.partition(".")[0]  # a nested field is shown with its parent
            rows = [n for n, record in enumerate(after) if record.get(name)] or range(len(after))
            if len(before) == len(after):
                pairs = [(a.get(name), b.get(name)) for a, b in zip(before, after, strict=True)]
                filled = sum(bool(one or other) for one, other in pairs)
                change.extent = sum(one != other for one, other in pairs) / max(1, filled)
            change.after = [after[n].get(name) for n in rows[:VALUES_SHOWN]]
            change.before = [before[n].get(name) for n in rows[:VALUES_SHOWN] if n < len(before)]


def _keep_extractor(
    repair: StepRepair, written: Keys, config: Config, step: StepRules, new: Sequence[Page]
) -> None:
    """Go back from selectors to the step's own extractor, where that can read the same."""
    before, after = (
        records_of_step(step, new),
        records_of_step(standalone(repair.written, config), new),
    )

    def still_reads(change: RuleChange) -> bool:
        if change.name is None:
            return 0.9 * len(after) <= len(before) <= 1.1 * len(after)
        wanted = [str(record[change.name]) for record in after]
        read = {str(record.get(change.name)) for record in before}
        is_gone = change.outcome == "gone"
        return not is_gone and sum(value in read for value in wanted) >= 0.9 * len(wanted)

    repair.changes = [change for change in repair.changes if not still_reads(change)]
    if not repair.changes:
        repair.written = deepcopy(written)
        return
    for change in repair.changes:
        change.old = {"extractor": step.step.extractor}


def _keep_wrapper(
    repair: StepRepair,
    written: Keys,
    config: Config,
    step: StepRules,
    choice: RecordMatch,
    by_selectors: Mapping[str, float],
    new: Sequence[Page],
) -> None:
    """Learn the wrapper again, and take it unless it reads a field worse than selectors do."""
    from webmine.drift.repair.wrappers import records_of, relearn

    if choice.selector is None:
        wanted = records_of(choice, {f.field for f in step.fields if f.many})
    else:
        read = (keys for keys in repair.written["data"] if "value" not in keys)
        data = [{k: f[k] for k in f if k not in CLEANING_KEYS} for f in read]
        raw = standalone(repair.written | {"data": data}, config)
        wanted = [records_of_step(raw, [page]) for page in new]
    learned, shares = relearn(step.step.wrapper or {}, new, wanted)
    if not learned or any(f.field not in shares and not f.is_constant for f in step.fields):
        return
    if any(shares.get(name, 0) < share - WRAPPER_SLACK for name, share in by_selectors.items()):
        return
    repair.written = deepcopy(written) | {"wrapper": learned}
    for change in list(repair.changes):
        change.new = {"wrapper": "learned again"}
        match = choice.matches.get(change.name or "")
        if match and match.new and choice.selector is None:
            share = shares[change.name or ""]
            change.confidence = match.confidence * share**MISREAD_POWER
            if share >= MIN_READ:
                change.outcome, change.reason = "repaired", match.reason
            if match.is_intact and share == 1:
                repair.changes.remove(change)
