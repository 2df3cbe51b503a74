"""Check a run for drift: by its profile, and where that is not conclusive, by a trial repair.

Counts and shapes cannot tell two columns of names apart, nor a short list from half of a long one.
A repair of the sampled pages can: if it would confidently change something, the rules have drifted.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from webmine.config.validation import as_list
from webmine.drift.comparison import NEW_FORM, Finding, comparable, compare, filled, lost_fields
from webmine.drift.error_pages import says_it_is_empty
from webmine.drift.profile import PageSample, Profile, StepProfile
from webmine.drift.shape_changes import chance
from webmine.drift.value_shapes import MIN_LOST, is_garbled
from webmine.errors import PageError
from webmine.extractors.step_rules import StepRules
from webmine.learning.vocabulary import concepts_named
from webmine.page.page import Page
from webmine.rule_documents import as_config, written_step
from webmine.rules import Rules
from webmine.wording import plural

# A field that keeps these shares of its old values and of its fill rate needs no trial repair.
KEPT_VALUES, KEPT_FILL = 0.4, 0.9
# A trial repair takes pages until it has this many records.
ENOUGH_RECORDS = 8
# If a repair would alter a smaller share of the records, the rule is imperfect but has not drifted.
MIN_EXTENT = 0.5
# A fall in fill rate among few records proves nothing alone. It counts if its p-value is below the
# first number and the repair's confidence reaches the second, or if the third share of the
# template's markup is gone.
SUSPECT_FALL, LIKELY, NEW_MARKUP = 0.2, 0.5, 0.25
# The one value of a page is lost, and not just absent, if it is found with this confidence.
POSSIBLE = 0.3
# A value with more entries or characters than this is a main part of its page.
MAX_OPTIONAL_ENTRIES, LONG_TEXT = 2, 100


def examine(rules: Rules, history: Sequence[Profile], now: Profile) -> list[Finding]:
    """Return the signs of drift in a run. `history` holds the healthy profiles, newest first."""
    findings = compare(history, now)
    if any(finding.kind in ("blocked", "outage") for finding in findings):
        return findings
    for step in rules.steps.values():
        new = now.steps[step.id]
        if not history or history[0].steps.get(step.id) not in comparable(history, now, step.id):
            continue
        old = history[0].steps[step.id]
        of_step = [finding for finding in findings if finding.step == step.id]
        if of_step and of_step[0].kind == "records" and step.is_first:
            says_so = all(map(says_it_is_empty, new.whole_pages))
            if (says_so or step.allows_empty) and not any(_trial_repair(rules, step, old, new)):
                findings.remove(of_step[0])
                if not step.allows_empty:
                    evidence = "the page says that it has no entries"
                    findings.append(replace(of_step[0], kind="empty", evidence=evidence))
        elif all(f.kind == NEW_FORM for f in of_step) and not _looks_unchanged(old, new):
            # A new form is drift only if a repair would read something else.
            reformed = {finding.field: finding for finding in of_step}
            findings = [finding for finding in findings if finding not in of_step]
            lost = set(lost_fields(history, now, step.id))
            findings += _trial_repair(rules, step, old, new, reformed, lost)
    return findings


def _looks_unchanged(old: StepProfile, new: StepProfile) -> bool:
    before = {sample.url: sample for sample in old.samples}
    for sample in new.samples:
        same = before.get(sample.url)
        if same and same.has_more and not sample.has_more:
            return False
        if same and sample.count < KEPT_FILL * same.count:
            return False
    for name in old.names:
        if _share_garbled(name, before, new) >= MIN_LOST:
            return False
        (had, of), (has, total) = filled(old, name), filled(new, name)
        known = {str(value) for value, _ in old.values(name)}
        values = [str(value) for value, _ in new.values(name) if value is not None]
        is_familiar = sum(value in known for value in values) >= KEPT_VALUES * len(values)
        if not is_familiar or has * of < KEPT_FILL * had * total:
            return False
    return True


def _share_garbled(name: str, before: Mapping[str, PageSample], new: StepProfile) -> float:
    pairs = []
    for sample in new.samples:
        same = before.get(sample.url)
        if same and same.count == sample.count == 1:
            both = zip(same.records, sample.records, strict=False)
            pairs += [(str(a[name]), str(b.get(name) or "")) for a, b in both if a.get(name)]
    return sum(is_garbled(*pair) for pair in pairs) / max(1, len(pairs))


def _trial_repair(
    rules: Rules,
    step: StepRules,
    old: StepProfile,
    new: StepProfile,
    reformed: Mapping[str | None, Finding] = {},
    lost: Collection[str] = (),
) -> Iterator[Finding]:
    """`reformed` are the fields with a new form, and `lost` those that no record has any more."""
    from webmine.drift.repair import repair_step
    from webmine.drift.repair.changes import NEEDS_SCRIPTS, READS_ANOTHER

    pages = _some_pages(new, {sample.url for sample in old.samples if sample.page})
    healthy = _some_pages(old, {page.url for page in pages})
    written = written_step(as_config(rules.document), step.id)
    try:
        changes = repair_step(rules.config, step, written, healthy, pages).changes
    except PageError:
        return
    has_new_markup = bool(changes) and _has_new_markup(healthy, pages)
    for change in changes:
        part = f"field/{change.name}" if change.part == "field" else change.part
        if old.signatures.get(part) != new.signatures.get(part):
            continue
        if change.outcome == "unsolved" and change.name is None:
            yield from (_lost_value(step, name, old, new, pages[0].url) for name in sorted(lost))
        if change.name in reformed:
            yield reformed[change.name]
            continue
        is_found = change.outcome == "repaired" and change.confidence >= LIKELY
        is_sure = change.is_confident or (is_found and has_new_markup)
        is_clear = change.lost >= MIN_LOST or (is_sure and change.extent >= MIN_EXTENT)
        fall = 1.0 if is_clear else _chance_of_fall(change.name or "", old, new)
        has_fallen = fall < SUSPECT_FALL and change.confidence >= LIKELY
        has_fallen |= fall < 1 and has_new_markup
        if change.name in lost and new.records <= new.pages:
            is_elsewhere = change.outcome == "repaired" and change.confidence >= POSSIBLE
            is_elsewhere |= change.reason == NEEDS_SCRIPTS
            has_fallen |= is_elsewhere or _is_main_content(change.name or "", old)
        if not (is_clear or has_fallen):
            continue
        url, now = pages[0].url, next(filter(None, change.before), None)
        reads = f'it reads "{str(now)[:60]}"' if now else "it reads nothing"
        if change.reason == READS_ANOTHER:
            evidence = f"{reads}, which was there before as something else"
            yield Finding(step.id, change.name, "moved", evidence, url)
        elif has_fallen:
            yield _lost_value(step, change.name or "", old, new, url)
        elif change.lost >= MIN_LOST and not change.is_confident:
            evidence = f"it misses {change.lost:.0%} of the known values, which are still there"
            yield Finding(step.id, change.name, "moved", evidence, url)
        elif change.outcome != "repaired":
            continue
        elif change.part == "field":
            evidence = f'{reads}, and its value is elsewhere: "{str(change.after[0])[:60]}"'
            yield Finding(step.id, change.name, "moved", evidence, url)
        elif change.part == "paginate":
            evidence = f'"paginate" misses the link to the next page, {change.after[0]}'
            yield Finding(step.id, None, "paging", evidence, url)
        elif change.part == "records" and change.before != change.after:
            found, there = change.before[0], change.after[0]
            evidence = f"the rules find {found:,} records where there are {there:,}"
            yield Finding(step.id, None, "records", evidence, url)


def _lost_value(
    step: StepRules, name: str, old: StepProfile, new: StepProfile, url: str
) -> Finding:
    (had, of), (has, total) = filled(old, name), filled(new, name)
    evidence = f"filled in {has:,} of {plural(total, 'record')}, was {had:,} of {of:,}"
    return Finding(step.id, name, "fill", evidence, url)


def _is_main_content(name: str, old: StepProfile) -> bool:
    """A price or a badge may come and go, but no item is without its title, text or list."""
    values = [value for value, _ in old.values(name)]
    is_long = all(len(as_list(v)) > MAX_OPTIONAL_ENTRIES or len(str(v)) > LONG_TEXT for v in values)
    return is_long or "title" in concepts_named(name)


def _chance_of_fall(name: str, old: StepProfile, new: StepProfile) -> float:
    """Return the p-value of a field's fall in fill rate, or 1 if it has not halved."""
    (had, of), (has, total) = filled(old, name), filled(new, name)
    return chance(had, of, has, total) if 2 * has * of < had * total else 1.0


def _has_new_markup(old: Sequence[Page], new: Sequence[Page]) -> bool:
    def markup(page: Page) -> set[tuple[str | None, ...]]:
        pairs = ((node.parent or node, node) for node in page.root.css("body *"))
        return {
            (a.tag, a.attributes.get("class"), b.tag, b.attributes.get("class")) for a, b in pairs
        }

    template = set.intersection(*map(markup, old))
    return len(template.difference(*map(markup, new))) > NEW_MARKUP * len(template)


def _some_pages(profile: StepProfile, preferred: set[str]) -> list[Page]:
    pages: list[Page] = []
    records = 0
    for sample in sorted(profile.samples, key=lambda sample: sample.url not in preferred):
        if sample.page and records < ENOUGH_RECORDS:
            pages.append(sample.page)
            records += sample.count
    return pages
