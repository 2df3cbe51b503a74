"""Compare a finished run with the healthy ones before it, and add the result to its facts."""

from __future__ import annotations

import re
import shlex
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from webmine import counters
from webmine.drift import stored_profiles
from webmine.drift.auto_repair import REPAIR_OF, AutoRepair
from webmine.drift.profile import Profile
from webmine.run.verdict import DriftFacts, Verdict, judge
from webmine.store.profiles import ProfileEntry

if TYPE_CHECKING:
    from webmine.drift.comparison import Finding
    from webmine.drift.sampling import PageSampler
    from webmine.rules import Rules
    from webmine.run.run import Run

FINDINGS_SHOWN = 8

_REFUSING_STATUS = re.compile(r"\b(?:401|403|429|451)\b(?![/.:])")
_HEADLINES = {
    "drifted": "the site has changed",
    "blocked": "the site is blocking this crawl",
    "outage": "the site is out of order",
    "empty": "the site lists nothing",
}


class RunCheck:
    """The drift check of one run. What it finds is stored as `run.details["drift"]`."""

    def __init__(
        self, run: Run, rules: Rules, sampler: PageSampler, auto_repair: AutoRepair | None
    ) -> None:
        self._run, self._rules, self._sampler = run, rules, sampler
        self._auto_repair = auto_repair
        self._repair_of = run.crawler.settings.get(REPAIR_OF)

    def examine(self) -> None:
        self._sampler.write()
        run, verdict = self._run, judge(self._run.facts)
        dataset, scope = run.stored.dataset, run.stored.scope
        if not run.counts[counters.PAGES_READ] + run.counts[counters.PAGES_FOREIGN]:
            causes = (loss.rpartition(": ")[2] for loss in run.journal.losses)
            state = "blocked" if any(map(_REFUSING_STATUS.search, causes)) else "outage"
            run.details["drift"] = {"state": state, "findings": []}
            return
        history = run.look_up(lambda db: stored_profiles.history(db, dataset, scope)) or []
        samples = None
        if history:
            samples = run.look_up(lambda db: stored_profiles.samples_of(db, run.id))
        now = Profile.of(self._rules, run.counts, samples or {})
        findings, notes = self._compare(history, now, verdict) if history else ([], [])
        if findings:
            self._hold_back(findings, verdict)
        elif verdict.enters_history:
            run.details["drift"] = {"state": "healthy", "findings": [], "notes": notes}
            run.add_facts(drift=DriftFacts(notes=tuple(notes)))
        else:
            self._explain_failure(now)
            return
        if self._repair_of:
            run.details["drift"]["repair_of"] = self._repair_of
        # An empty day says nothing of what the records look like.
        if findings or run.counts[counters.RECORDS_MATCHED]:
            entry = ProfileEntry(run.id, scope, healthy=not findings)
            run.transact(lambda db: stored_profiles.save(db, dataset, entry, now))
        if self._auto_repair and run.details["drift"]["state"] == "drifted":
            self._try_repair(self._auto_repair)

    def _compare(
        self, history: list[Profile], now: Profile, verdict: Verdict
    ) -> tuple[list[Finding], list[str]]:
        # These are slow to import, and a first run needs none of them.
        from webmine.drift.comparison import NEW_FORM, compare, remarks
        from webmine.drift.examining import examine

        if self._repair_of:
            from webmine.drift.proposal import as_if_unedited

            found = compare(as_if_unedited(history, now), now)
            findings = [finding for finding in found if finding.kind != NEW_FORM]
        else:
            findings = examine(self._rules, history, now)
        notes = list(remarks(history, now)) if verdict.complete else []
        return [replace(f, url=f.url or self._sampler.lost_url) for f in findings], notes

    def _hold_back(self, findings: list[Finding], verdict: Verdict) -> None:
        from webmine.drift.comparison import state_of

        state, steps = state_of(findings), self._rules.steps
        self._run.details["drift"] = {
            "state": state,
            "findings": list(map(asdict, findings)),
            "complete": verdict.complete,
        }
        lines = [
            f"{steps[finding.step].place}: {finding}" if len(steps) > 1 else str(finding)
            for finding in findings[:FINDINGS_SHOWN]
        ]
        if len(findings) > FINDINGS_SHOWN:
            lines.append(f"and {len(findings) - FINDINGS_SHOWN} more")
        advice = []
        if state == "drifted":
            source = "CONFIG" if self._rules.source == "config" else shlex.quote(self._rules.source)
            advice.append(f"To mend the rules: webmine repair {source} -o new.json")
        if verdict.keeps_output:
            advice.append(
                f"If this is right: webmine accept {shlex.quote(self._run.stored.dataset)}"
            )
        advice.append("The stored records stay as they were")
        self._run.add_facts(drift=DriftFacts(_HEADLINES[state], tuple(lines), tuple(advice)))

    def _try_repair(self, auto_repair: AutoRepair) -> None:
        drift = self._run.facts.drift
        assert drift is not None
        if obstacle := auto_repair.attempt():
            drift = replace(drift, advice=(*drift.advice, f"No repair was applied: {obstacle}"))
        self._run.add_facts(drift=replace(drift, is_repaired=not obstacle))

    def _explain_failure(self, now: Profile) -> None:
        """A first run has no profile, but a block page is still worth naming."""
        for state in (counters.STEP_BLOCKED, counters.STEP_OUTAGE):
            if any(step.counts[state] for step in now.steps.values()):
                self._run.details["drift"] = {"state": state, "findings": []}
                self._run.add_facts(drift=DriftFacts(_HEADLINES[state]))
                return
