"""Repair whole rules, step by step, and check the result against the profile."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from webmine.drift.comparison import ERROR_PAGES, NEW_FORM, Finding, compare
from webmine.drift.error_pages import obstacle_on
from webmine.drift.profile import WHOLE_PAGES, Profile, profile_of_pages
from webmine.drift.repair import RuleChange, StepRepair, repair_step
from webmine.drift.repair.changes import NEEDS_SCRIPTS
from webmine.drift.repair.matching import DOUBTFUL
from webmine.errors import PageError, WebmineError
from webmine.page.page import Page
from webmine.page.selector_terms import sample_evenly
from webmine.rule_documents import as_config, written_step
from webmine.rules import Rules
from webmine.traversal.step_pages import links_to, parent_of
from webmine.values.columns import Record

# Pages of a list that are fetched. Detail pages hold one record each, so more of them are.
LIST_PAGES = 3

# Given the rules so far, a step's id and URLs, it returns the pages that could be read.
Fetch = Callable[[Rules, str, Sequence[str]], list[Page]]


@dataclass
class RepairProposal:
    """Repaired rules, with each change that was made to them."""

    rules: Rules
    changes: list[RuleChange] = field(default_factory=list)
    # How the proposed rules still depart from the profile, on the pages that were fetched.
    findings: list[Finding] = field(default_factory=list)
    pages: int = 0

    @property
    def passes(self) -> bool:
        """It may be applied unseen: every change is a confident repair, and the profile holds."""
        are_sure = all(c.outcome == "repaired" and c.is_confident for c in self.changes)
        return bool(self.changes) and are_sure and not self.findings

    def to_json(self) -> dict[str, Any]:
        return {
            "document": self.rules.document,
            "passes": self.passes,
            "changes": [asdict(c) | {"confidence": round(c.confidence, 4)} for c in self.changes],
            "findings": [asdict(finding) for finding in self.findings],
        }


def propose(
    rules: Rules,
    history: Sequence[Profile],
    fetch: Fetch,
    stored: Sequence[Record] = (),
    starts: Sequence[str] = (),
) -> RepairProposal:
    """`history[0]` has the healthy pages. `starts` replace the URLs that they came from."""
    baseline, proposal = history[0], RepairProposal(rules)
    old_rules = _rules_like(rules, baseline.document)
    config = as_config(rules.document)
    pages: dict[str, list[Page]] = {}
    for step in rules.steps.values():
        old = baseline.steps[step.id].whole_pages if step.id in baseline.steps else []
        if not old:
            continue
        urls = _urls(proposal.rules, step.id, baseline, pages, starts)
        new = _real_pages(fetch(proposal.rules, step.id, urls) if urls else [], old)
        if not new:
            parent = parent_of(rules, step)
            if parent is None:
                raise PageError(
                    "none of the pages can be read now, so there is nothing to repair from"
                )
            if parent.id in pages:
                reason = "no link leads to a page of this step"
                proposal.changes.append(
                    RuleChange(step.id, "records", None, "unsolved", 0.0, reason)
                )
            continue
        pages[step.id] = new
        written, was = written_step(config, step.id), old_rules.steps.get(step.id)
        repair = repair_step(rules.config, step, written, old, new, stored, was)
        if any(change.reason == NEEDS_SCRIPTS for change in repair.changes):
            rendering = deepcopy(config)
            written_step(rendering, step.id)["render"] = True
            with suppress(WebmineError):  # there may be no browser
                shown = fetch(_rules_like(rules, _document(rules, rendering)), step.id, urls)
                again = repair_step(rules.config, step, written, old, shown, stored, was)
                if shown and all(change.outcome != "unsolved" for change in again.changes):
                    repair, pages[step.id] = _with_rendering(again, step.id), shown
        if repair.changes:
            written.clear()
            written.update(repair.written)
            proposal.changes += repair.changes
            proposal.rules = _rules_like(rules, _document(rules, config))
    now = profile_of_pages(proposal.rules, pages)
    proposal.pages = sum(map(len, pages.values()))
    findings = compare(as_if_unedited(history, now), now)
    gone = {(c.step, c.name) for c in proposal.changes if c.outcome != "repaired"}
    changed = {(c.step, c.name) for c in proposal.changes}
    # A new form casts doubt on a new rule, but not on one that was found to work.
    findings = [f for f in findings if f.kind != NEW_FORM or (f.step, f.field) in changed]
    proposal.findings = [f for f in findings if (f.step, f.field) not in gone]
    return proposal


def _with_rendering(repair: StepRepair, step_id: str) -> StepRepair:
    """A browser makes a crawl far slower, so this change always waits for the user."""
    reason = "the page now needs its scripts, and is read in a browser"
    change = RuleChange(step_id, "render", None, "repaired", DOUBTFUL, reason, new={"render": True})
    return StepRepair(repair.written | change.new, [change, *repair.changes])


def as_if_unedited(history: Sequence[Profile], now: Profile) -> list[Profile]:
    """Let repaired rules be compared with the old rules' profiles, since they should read alike."""
    newest = history[0].steps
    return [
        Profile(
            profile.document,
            {
                name: replace(step, signatures=now.steps[name].signatures)
                for name, step in profile.steps.items()
                if name in now.steps
                and name in newest
                and step.signatures == newest[name].signatures
            },
        )
        for profile in history
    ]


def _rules_like(rules: Rules, document: Any) -> Rules:
    extractors = {s.step.extractor: type(s.extractor) for s in rules.steps.values()}
    return Rules(
        document, rules.source, default_name=rules.name, folder=rules.folder, extractors=extractors
    )


def _document(rules: Rules, config: dict[str, Any]) -> Any:
    first = written_step(config, "0")
    if rules.is_wrapper and "wrapper" in first and "render" not in first:
        return deepcopy(first["wrapper"])
    # The name ties the new file to the history of the old one.
    return deepcopy(config if config.get("name") else {"name": ""} | config | {"name": rules.name})


def _urls(
    rules: Rules,
    step_id: str,
    baseline: Profile,
    pages: dict[str, list[Page]],
    starts: Sequence[str],
) -> list[str]:
    samples = [sample for sample in baseline.steps[step_id].samples if sample.page]
    is_list = sum(sample.count for sample in samples) > 4 * len(samples)
    count = LIST_PAGES if is_list else WHOLE_PAGES
    known = [sample.url for sample in samples]
    step = rules.steps[step_id]
    if step.is_first:
        return list(starts or known)[:count]
    urls = links_to(rules, step, pages)
    # Pages that were sampled before show the same record in both designs.
    same = [url for url in urls if url in known]
    others = sample_evenly([url for url in urls if url not in known], max(2, count - len(same)))
    return (same + others)[:count]


def _real_pages(pages: list[Page], old: Sequence[Page]) -> list[Page]:
    usual = {obstacle_on(page) for page in old} | {None}
    real = [page for page in pages if obstacle_on(page) in usual]
    if pages and not real:
        called = ERROR_PAGES[obstacle_on(pages[0]) or "outage"]
        raise PageError(f"{pages[0].url} answers with {called}, which no repair can help")
    return real
