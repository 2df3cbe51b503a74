"""Decide whether a run departs from the profiles of the healthy runs before it.

It follows Kushmerick, "Regression testing for wrapper maintenance" (AAAI 1999), in comparing
features of the values instead of the values. Where that fits a normal distribution to each feature,
this asks for a large effect and an exact test, so that a handful of records raises no alarm by
chance. The cost is linear in the sampled values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from webmine import counters
from webmine.config.validation import as_list
from webmine.drift.profile import Profile, StepProfile
from webmine.drift.shape_changes import MAX_P_VALUE, MIN_VALUES, chance, change_of_shape
from webmine.wording import plural

# The looser limit for a field that every record had, and that none has.
MAX_P_VALUE_OF_TOTAL_LOSS = 0.051
# A field that is filled at least this often counts as always there.
ALWAYS = 0.97
# An alarm needs a loss of this share of such a field. Of an optional one, at most this share stays.
LOSS_OF_ALWAYS, KEPT_OF_OPTIONAL = 0.25, 0.3
# The kind of a finding about links or codes that are written in a new way. It may be no drift.
NEW_FORM = "form"
SMALLER_SHARE = 0.7

ERROR_PAGES = {
    counters.STEP_BLOCKED: "a block page",
    counters.STEP_OUTAGE: "an error or maintenance page",
}

ValuesWithUrls = Sequence[tuple[Any, str]]


@dataclass(frozen=True)
class Finding:
    """One sign that a step's pages no longer fit its rules. Its fields are keys of stored JSON."""

    step: str
    # A field's name; None when it is about the step's records, pages or links.
    field: str | None
    # One of: records, template, fill, shape, form, moved, links, paging; blocked, outage, empty.
    kind: str
    evidence: str
    url: str

    def __str__(self) -> str:
        subject = f'field "{self.field}": ' if self.field else ""
        return f"{subject}{self.evidence}" + (f", as on {self.url}" if self.url else "")


def state_of(findings: Sequence[Finding]) -> str:
    """Return "blocked", "outage", "empty", "drifted" or "healthy"."""
    kinds = {finding.kind for finding in findings}
    if kinds <= {"empty"}:
        return "empty" if kinds else "healthy"
    return next((kind for kind in ERROR_PAGES if kind in kinds), "drifted")


def comparable(
    history: Sequence[Profile], now: Profile, step: str, part: str = "records"
) -> list[StepProfile]:
    """Return the step's earlier profiles, newest first, that had the same rules for this part."""
    current = now.steps[step].signatures
    return [
        old
        for profile in history
        if (old := profile.steps.get(step)) and old.pages
        if all(old.signatures.get(name) == current.get(name) for name in ("records", part))
    ]


def compare(history: Sequence[Profile], now: Profile) -> list[Finding]:
    findings: list[Finding] = []
    for step, new in now.steps.items():
        olds = comparable(history, now, step)
        if olds and (unread := _unread_pages(step, olds, new, now)):
            findings.append(unread)
        if not olds or not new.pages:
            continue
        if about_pages := list(_lost_pages(step, olds, new)):
            findings += about_pages
            continue
        findings += _lost_links(step, comparable(history, now, step, "links"), new)
        declares = any(part.startswith("field/") for part in new.signatures)
        for name in olds[0].names:
            # Once a step declares its fields, the undeclared ones, such as a table's, may go.
            if declares and f"field/{name}" not in new.signatures and name not in new.names:
                continue
            if alike := comparable(history, now, step, f"field/{name}"):
                findings += _field_findings(step, name, alike, new)
    return findings


def remarks(history: Sequence[Profile], now: Profile) -> Iterator[str]:
    """Yield notes on a healthy run: values of a new form, lost values, and far fewer records."""
    yield from (str(replace(f, url="")) for f in compare(history, now) if f.kind == NEW_FORM)
    for step, new in now.steps.items():
        for name in lost_fields(history, now, step):
            yield f'field "{name}" is empty, and was always filled before'
        if new.parent is None and (olds := comparable(history, now, step)):
            usual, found = median(old.records for old in olds), new.records
            if found < SMALLER_SHARE * usual and usual - found >= MIN_VALUES:
                yield f"{plural(found, 'record')} where {usual:,.0f} are usual, in their usual form"


def lost_fields(history: Sequence[Profile], now: Profile, step: str) -> Iterator[str]:
    """Yield the fields that every earlier record had, and that no record has now."""
    new = now.steps[step]
    for name in new.names:
        olds = comparable(history, now, step, f"field/{name}")
        was_always_filled = all(0 < had == of for had, of in (filled(old, name) for old in olds))
        if olds and was_always_filled and not filled(new, name)[0]:
            yield name


def _has_fallen(before: Sequence[tuple[int, int]], hits: int, total: int) -> bool:
    """Tell whether `hits` of `total` is far below each of the earlier (hits, total)."""
    before = [(old, of) for old, of in before if of]
    if not before or not total:
        return False
    lowest, rate = min(old / of for old, of in before), hits / total
    p = chance(sum(old for old, _ in before), sum(of for _, of in before), hits, total)
    if lowest >= ALWAYS:
        is_significant = p < (MAX_P_VALUE if hits or total < 3 else MAX_P_VALUE_OF_TOTAL_LOSS)
        return rate <= lowest - LOSS_OF_ALWAYS and is_significant
    return rate <= lowest * KEPT_OF_OPTIONAL and rate < lowest and p < MAX_P_VALUE


def _unread_pages(
    step: str, olds: Sequence[StepProfile], new: StepProfile, now: Profile
) -> Finding | None:
    """Report pages that never reached their step: those of another template, and dead links."""
    foreign, missing = new.counts[counters.PAGES_FOREIGN], new.counts[counters.PAGES_MISSING]
    parent = now.steps[new.parent] if new.parent else None
    if parent and parent.records == parent.counts[counters.STEP_UNLINKED]:
        return None

    def read(profile: StepProfile) -> tuple[int, int]:
        return profile.pages, profile.pages + profile.counts[counters.PAGES_FOREIGN]

    has_fewer = new.pages <= olds[0].pages * (1 - LOSS_OF_ALWAYS)
    if foreign and has_fewer and (not read(new)[0] or _has_fallen([*map(read, olds)], *read(new))):
        evidence = f"{plural(foreign, 'page')} no longer of the template that the rules describe"
        return Finding(step, None, "template", evidence, "")
    if parent and not new.pages and missing >= MIN_VALUES:
        return Finding(step, None, "links", f"all its {missing:,} links lead to no page", "")
    return None


def _lost_pages(step: str, olds: Sequence[StepProfile], new: StepProfile) -> Iterator[Finding]:
    pages = new.pages
    url = next((sample.url for sample in new.samples if not sample.matched), "")
    for kind, description in ERROR_PAGES.items():
        usual = max(old.counts[kind] / old.pages for old in olds)
        if new.counts[kind] > 2 * usual * pages or usual < new.counts[kind] / pages == 1:
            evidence = (
                f"{new.counts[kind]:,} of {plural(pages, 'page')} answered with {description}"
            )
            yield Finding(step, None, kind, evidence, url)
            return
    before = [(old.pages - old.counts[counters.STEP_EMPTY], old.pages) for old in olds]
    read = pages - new.counts[counters.STEP_EMPTY]
    # A list may be empty by chance, but a detail page always holds its record.
    is_total = not read and all(hits for hits, _ in before)
    if is_total or (new.parent and _has_fallen(before, read, pages)):
        usual = olds[0].records / olds[0].pages
        evidence = (
            f"nothing matched on {pages - read:,} of {plural(pages, 'page')}, "
            f"where a page gave {plural(round(usual), 'record')}"
        )
        yield Finding(step, None, "records", evidence, url)


def _lost_links(step: str, olds: Sequence[StepProfile], new: StepProfile) -> Iterator[Finding]:
    def linked(profile: StepProfile) -> tuple[int, int]:
        return profile.records - profile.counts[counters.STEP_UNLINKED], profile.records

    if _has_fallen([linked(old) for old in olds], *linked(new)):
        evidence = "{:,} of {:,} records have a link to follow".format(*linked(new))
        url = next((sample.url for sample in new.samples), "")
        yield Finding(step, None, "links", evidence, url)


def filled(profile: StepProfile, name: str) -> tuple[int, int]:
    """Return how many records have a value from the page, and of how many."""
    values = profile.values(name)
    sampled = sum(value is not None for value, _ in values)
    counted, total = profile.counts[counters.filled(name)], profile.records
    # The run's counts include defaults and omit undeclared fields, so the sample is used then.
    if (sampled and not counted) or (counted == total and sampled < len(values)):
        return sampled, len(values)
    return counted, total


def _field_findings(
    step: str, name: str, olds: Sequence[StepProfile], new: StepProfile
) -> Iterator[Finding]:
    hits, total = filled(new, name)
    if _has_fallen([filled(old, name) for old in olds], hits, total):
        before, of = filled(olds[0], name)
        evidence = f"filled in {hits:,} of {plural(total, 'record')}, was {before:,} of {of:,}"
        if unreadable := new.counts[counters.unreadable(name)]:
            evidence += f"; {plural(unreadable, 'value')} not of its type"
        url = next((url for value, url in new.values(name) if value is None), "")
        yield Finding(step, name, "fill", evidence, url)
        return
    earlier = [value for old in olds for value, _ in _scalars(old.values(name))]
    urls = dict(reversed(_scalars(new.values(name))))
    values = [value for value, _ in _scalars(new.values(name))]
    if earlier and values and (change := change_of_shape(earlier, values)):
        # The records that stay would all count as changed, or as new if the field is their key.
        is_form = change.is_only_of_form and not _has_same_records(name, olds[0], new)
        kind = NEW_FORM if is_form else "shape"
        yield Finding(step, name, kind, str(change), urls[change.now])


def _has_same_records(name: str, old: StepProfile, new: StepProfile) -> bool:
    """Tell whether most records are known by their other fields."""

    def others(profile: StepProfile) -> set[str]:
        records = (record for sample in profile.samples for record in sample.records)
        return {str([v for key, v in r.items() if key not in (name, "_url")]) for r in records}

    now = others(new)
    return len(now) > 1 and 2 * len(now & others(old)) > len(now)


def _scalars(values: ValuesWithUrls) -> list[tuple[Any, str]]:
    flat = [(e, url) for v, url in values for e in as_list(v)]
    return [(v, url) for v, url in flat if isinstance(v, str | int | float) and v != ""]
