"""Judge a run: its exit code, and what becomes of its output and its records.

`judge` is the one place that decides this. The rest of the crawl only collects `RunFacts`.
"""

import shlex
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from webmine import counters
from webmine.errors import Exit
from webmine.wording import plural

WARNINGS_SHOWN = 5

# These leave part of the site unseen, so that no record can be called removed.
_CUT_SHORT = (
    counters.PAGES_CUT,
    counters.SKIPPED_BUDGET,
    counters.SKIPPED_DEPTH,
    counters.SKIPPED_TRAP,
)
_DROPPED_ON_PURPOSE = (
    counters.DROPPED_BY_WHERE,
    counters.DROPPED_BY_HOOK,
    counters.DROPPED_BY_PIPELINE,
)
_INTERRUPTIONS = {"shutdown": "interrupted", "memusage_exceeded": "stopped at MEMUSAGE_LIMIT_MB"}
_EXIT_CODES = {"partial": Exit.PARTIAL, "failed": Exit.FAILED}


@dataclass(frozen=True)
class Verdict:
    """How a run went, and what is to become of what it found."""

    exit_code: Exit
    """0 for a run that is done, 4 for a partial result, and 3 for a failure."""
    message: str = ""
    """The cause, in words for the user."""
    complete: bool = False
    """The run saw all that it was meant to see, so a record that it lacks has been removed."""
    resumable: bool = False
    """The run is not over: the same `run=` goes on with it."""
    enters_history: bool = True
    """Its records become the dataset's current ones."""

    @property
    def keeps_output(self) -> bool:
        """Whether the run's output is written. Otherwise an existing file is left as it was."""
        return self.exit_code in (Exit.DONE, Exit.PARTIAL)


@dataclass(frozen=True)
class SpiderFacts:
    """What the spider knows about its run."""

    # "records" are compared with those of the run before. A "ranking" replaces the earlier one
    # whole. "entries" of feeds are kept with their feeds, and not in the history.
    product: Literal["records", "ranking", "entries"] = "records"
    needs_records: bool = False
    failure: str = ""


@dataclass(frozen=True)
class DriftFacts:
    """What the drift check found. A run with `findings` is held back from the history."""

    headline: str = ""
    findings: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    # Remarks on a healthy run.
    notes: tuple[str, ...] = ()
    # An automatic repair was found, so a second crawl will take this run's place.
    is_repaired: bool = False


@dataclass(frozen=True)
class DoubtFacts:
    """What the removal check found. A run with `warnings` is partial, but enters the history."""

    warnings: tuple[str, ...] = ()
    # The stored records that stay as they are for now.
    held: int = 0
    dataset: str = ""


@dataclass(frozen=True)
class RunFacts:
    """All that a verdict depends on."""

    # Scrapy's reason for closing the spider; None if the spider never closed.
    close_reason: str | None = None
    counts: Counter[str] = field(default_factory=Counter)
    # The first page that was not read, with its cause.
    first_loss: str = ""
    has_store: bool = True
    named_by_user: bool = False
    is_under_redis: bool = False
    spider: SpiderFacts = SpiderFacts()
    # A failure outside the site, such as that of the store or of the output.
    error: str | None = None
    # The stored status and message of a run that another process has ended.
    earlier_ending: tuple[str, str] | None = None
    is_left_to_others: bool = False
    # Another process started this one, for `--workers`.
    is_pool_worker: bool = False
    # A verdict that the user's code gave, in `review` or on the signal `run_judged`.
    override: Verdict | None = None
    doubts: DoubtFacts | None = None
    drift: DriftFacts | None = None
    # The reader of stdout, such as `head`, left before the end.
    is_output_unread: bool = False
    # It read stored pages only, which say nothing of the site today.
    is_offline: bool = False


def judge(facts: RunFacts) -> Verdict:
    if facts.error is not None:
        return failed(facts.error, resumable=facts.has_store)
    verdict = facts.override or _by_ending(facts) or _by_results(facts)
    if facts.doubts and not (facts.drift and facts.drift.findings):
        verdict = _with_doubts(verdict, facts.doubts)
    if facts.drift:
        verdict = _with_drift(verdict, facts.drift)
    # Records that nobody read must be news in the next run too.
    if facts.is_output_unread or facts.is_offline:
        verdict = replace(verdict, complete=False, enters_history=False)
    return verdict


def depends_on_results(facts: RunFacts) -> bool:
    """False if the way in which the crawl ended settles the verdict, whatever it found."""
    return facts.error is None and _by_ending(facts) is None


def failed(message: str, resumable: bool = False) -> Verdict:
    return Verdict(Exit.FAILED, message, resumable=resumable, enters_history=False)


def is_cut_short(counts: Counter[str]) -> bool:
    return any(counts[name] for name in _CUT_SHORT)


def _by_ending(facts: RunFacts) -> Verdict | None:
    reason = facts.close_reason
    if reason is None:
        return failed("the crawl did not start")
    if facts.earlier_ending:
        status, message = facts.earlier_ending
        return Verdict(_EXIT_CODES.get(status, Exit.DONE), message)
    if facts.is_left_to_others:
        # A pool worker must clear nothing away: its parent still has to write the run's records.
        return Verdict(Exit.DONE, "other workers finish the run", resumable=facts.is_pool_worker)
    if cause := _INTERRUPTIONS.get(reason):
        if not facts.has_store and facts.counts[counters.RECORDS_KEPT]:
            return Verdict(Exit.PARTIAL, cause)  # it cannot be resumed, so keep what there is
        return failed(cause, resumable=facts.has_store)
    if reason == "start_error":
        return failed("the spider's start() failed")
    if reason.startswith("closespider_") and facts.named_by_user:
        return Verdict(Exit.DONE, f"stopped by {reason.upper()}", resumable=True)
    return None


def _by_results(facts: RunFacts) -> Verdict:
    spider, counts = facts.spider, facts.counts
    if spider.failure:
        return failed(spider.failure)
    if spider.product == "entries" and not counts[counters.RECORDS_FAILED]:
        return _by_polled_feeds(counts)
    verdict = _with_limit(_by_counts(facts), facts)
    if spider.product == "entries":
        return replace(verdict, enters_history=False)
    if spider.product == "ranking":
        return replace(verdict, complete=verdict.keeps_output)
    return verdict


def _by_counts(facts: RunFacts) -> Verdict:
    if cause := _why_nothing_was_found(facts):
        return failed(cause.removesuffix(": "))
    for name, noun in (
        (counters.PAGES_FAILED, "page"),
        (counters.RECORDS_FAILED, "record"),
        (counters.FILES_FAILED, "file"),
    ):
        if failures := facts.counts[name]:
            return Verdict(Exit.PARTIAL, f"{plural(failures, noun)} failed")
    # Redis may have lost requests, so an empty queue there proves nothing.
    ran_out = facts.close_reason == "finished" and not facts.is_under_redis
    return Verdict(Exit.DONE, complete=ran_out and not is_cut_short(facts.counts))


def _with_limit(verdict: Verdict, facts: RunFacts) -> Verdict:
    """Name the CLOSESPIDER_* setting that stopped the run, if one did."""
    reason = facts.close_reason or ""
    if not reason.startswith("closespider_"):
        return verdict
    stopped = f"stopped by {reason.upper()}"
    if not (verdict.keeps_output or facts.first_loss or facts.counts[counters.RECORDS_MATCHED]):
        return failed(f"{stopped} before it had a record")
    return replace(verdict, message="; ".join(filter(None, [verdict.message, stopped])))


def _why_nothing_was_found(facts: RunFacts) -> str | None:
    counts, needs_records = facts.counts, facts.spider.needs_records
    read, foreign = counts[counters.PAGES_READ], counts[counters.PAGES_FOREIGN]
    failures = counts[counters.PAGES_FAILED]
    lost = failures + counts[counters.PAGES_MISSING] + counts[counters.PAGES_SKIPPED]
    if facts.is_under_redis and not read:  # processes of other runs may have got every request
        needs_records = False
    if lost and not (read or foreign):
        return f"no start page could be read: {facts.first_loss}"
    if needs_records and not counts[counters.RECORDS_MATCHED]:
        if foreign and not read:
            return f"no page is of the template that the rules describe ({foreign:,} seen)"
        return f"the rules matched nothing on {plural(read + foreign, 'page')}"
    if counts[counters.RECORDS_KEPT]:
        return None
    if needs_records and counts[counters.DROPPED_REQUIRED]:
        return "every record lacks a required field"
    if counts[counters.RECORDS_FAILED]:
        return "every record failed in a hook or a pipeline"
    if not needs_records or any(counts[name] for name in _DROPPED_ON_PURPOSE):
        return None
    if failures:
        return f"no records: {plural(failures, 'page')} failed: {facts.first_loss}"
    return "no records: the last step matched nothing"


def _by_polled_feeds(counts: Counter[str]) -> Verdict:
    troubles = []
    if failures := counts[counters.FEEDS_FAILED]:
        troubles.append(f"{plural(failures, 'feed')} failed")
    if put_off := counts[counters.FEEDS_PUT_OFF]:
        troubles.append(f"{plural(put_off, 'feed')} put off until the next poll")
    if not troubles:
        return Verdict(Exit.DONE, enters_history=False)
    answered = (counters.FEEDS_CHANGED, counters.FEEDS_UNCHANGED, counters.FEEDS_GONE)
    if any(counts[name] for name in answered):
        return Verdict(Exit.PARTIAL, ", ".join(troubles), enters_history=False)
    return failed(", ".join(troubles))


def _with_doubts(verdict: Verdict, doubts: DoubtFacts) -> Verdict:
    kept = f"{plural(doubts.held, 'stored record')} will not change until later runs confirm it"
    if not doubts.warnings:
        notes = [verdict.message, kept if doubts.held else ""]
        return replace(verdict, message="; ".join(filter(None, notes)))
    lines = list(filter(None, [verdict.message, *doubts.warnings[:WARNINGS_SHOWN]]))
    if len(doubts.warnings) > WARNINGS_SHOWN:
        lines.append(f"and {len(doubts.warnings) - WARNINGS_SHOWN:,} more like these")
    if doubts.held:
        lines += [kept, f"If this is right: webmine accept {shlex.quote(doubts.dataset)}"]
    return replace(verdict, exit_code=Exit.PARTIAL, message="\n  ".join(lines), complete=False)


def _with_drift(verdict: Verdict, drift: DriftFacts) -> Verdict:
    message = verdict.message
    if drift.is_repaired:  # it fails, so that the output waits for the second crawl
        return failed("\n  ".join([drift.headline, *drift.findings]))
    if drift.findings:
        first = f"{message}. {drift.headline.capitalize()}" if message else drift.headline
        code = Exit.PARTIAL if verdict.keeps_output else verdict.exit_code
        message = "\n  ".join([first, *drift.findings, *drift.advice])
        return Verdict(code, message, resumable=verdict.resumable, enters_history=False)
    if drift.headline:
        return replace(verdict, message=f"{message}: {drift.headline}")
    return replace(verdict, message="; ".join(filter(None, [message, *drift.notes])))
