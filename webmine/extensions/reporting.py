"""What a crawl tells its user: a progress line while it runs, and a short summary at the end."""

import logging
import shlex
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sized

from scrapy import signals
from scrapy.crawler import Crawler

from webmine import counters
from webmine.crawler_component import CrawlerComponent
from webmine.errors import Exit
from webmine.feed_uris import identity_of, label_of
from webmine.output.checks import WRITTEN_TO, has_no_copy
from webmine.run.fill_rates import FillRates
from webmine.run.run import Run, run_of
from webmine.run.spider_protocol import ConfigSpider, has_own_spider, spider_of
from webmine.signals import run_ended
from webmine.store import runs
from webmine.terminal import printable
from webmine.traversal.step_counts import count_line
from webmine.values.durations import format_duration
from webmine.wording import listed_counts, plural

logger = logging.getLogger(__name__)

CLEAR_LINE = "\r\x1b[K"
# A log file gets a line now and then, where a terminal's line is redrawn.
SECONDS_BETWEEN_LINES = 60.0

_PAGE_NOTES = {
    counters.NOT_MODIFIED: "unchanged",
    counters.NOT_DUE: "not due",
    counters.OFFLINE: "from the store",
    counters.PAGES_FOREIGN: "of another template",
    counters.PAGES_MISSING: "not found",
    counters.PAGES_SKIPPED: "skipped",
    counters.PAGES_FAILED: "failed",
}
_DROP_NOTES = {
    counters.DROPPED_DUPLICATE: "as duplicates",
    counters.DROPPED_REQUIRED: "for a missing required field",
    counters.DROPPED_KNOWN: "as already known",
    counters.DROPPED_BY_WHERE: 'by "where"',
    counters.DROPPED_BY_HOOK: "by the spider",
    counters.DROPPED_BY_PIPELINE: "by a pipeline",
}


class Reporting(CrawlerComponent):
    """Shows progress and the summary on stderr; without WEBMINE_REPORT, only logs the summary."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._shown = crawler.settings.getbool("WEBMINE_REPORT")
        self._redraws = self._shown and sys.stderr.isatty()
        self._last_line = time.monotonic()
        self._fill_rates = FillRates(())
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._summarise, run_ended)

    def _opened(self) -> None:
        run, spider = run_of(self._crawler), self._crawler.spider
        if isinstance(spider, ConfigSpider):
            self._fill_rates = FillRates(spider.rules.columns)
            self._crawler.signals.connect(self._fill_rates.add, signals.item_scraped)
        if run is None or not self._shown:
            return
        if has_no_copy(run):
            self._say(f'The run "{run.stored.name}" has already ended and written its output.')
        elif run.worker_id is None:
            self._say(f'The run "{run.stored.name}" has already ended; writing its records again.')
        elif run.has_other_workers:
            self._say(f'Joining the run "{run.stored.name}".')
        elif run.counts_before or run.last_record_before:
            self._say(f'Resuming the run "{run.stored.name}".')
        # Records on the same terminal are their own sign of progress.
        if not (sys.stdout.isatty() and "stdout:" in self._crawler.settings.getdict("FEEDS")):
            run.on_tick.append(lambda: self._show_progress(run))

    def _show_progress(self, run: Run) -> None:
        now = time.monotonic()
        if not self._redraws and now - self._last_line < SECONDS_BETWEEN_LINES:
            return
        self._last_line = now
        counts, scheduler = run.counts_before + run.journal.counts, self._crawler.engine.scheduler
        parts = [plural(_pages(counts), "page"), plural(_written(counts), "record")]
        if isinstance(scheduler, Sized):
            parts.append(f"{len(scheduler):,} to go")
        if counts[counters.PAGES_FAILED]:
            parts.append(f"{counts[counters.PAGES_FAILED]:,} failed")
        line = f"{run.stored.dataset}: {', '.join(parts)} ({format_duration(now - run.started)})"
        if self._redraws:
            line = printable(line)[: shutil.get_terminal_size().columns - 1]
            print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
        else:
            self._say(line)

    def _summarise(self, run: Run) -> None:
        for line in summary(run, self._fill_rates.lines()):
            if self._shown:
                self._say(line)
            else:
                logger.log(logging.ERROR if line.startswith("error") else logging.INFO, "%s", line)

    def _say(self, line: str) -> None:
        start = CLEAR_LINE if self._redraws else ""
        print(start + printable(line), file=sys.stderr, flush=True)


def summary(run: Run, remarks: Iterable[str] = ()) -> Iterator[str]:
    verdict, counts, crawler = run.verdict, run.counts, run.crawler
    assert verdict is not None
    uris = [str(uri) for uri in crawler.settings.getdict("FEEDS") if uri != "stdout:"]
    files = list(map(label_of, uris))
    if run.facts.drift and run.facts.drift.is_repaired:
        yield f"{run.stored.dataset}: {verdict.message}"  # the second crawl has the last word
        return
    if verdict.keeps_output:
        target = f" to {', '.join(files)}" if files and _own_share(run) >= _written(counts) else ""
        took = format_duration(time.monotonic() - run.started)
        yield (
            f"{run.stored.dataset}: {plural(_written(counts), 'record')}{target}, "
            f"from {plural(_pages(counts), 'page')} in {took}"
        )
    if verdict.keeps_output or _pages(counts):
        for line in (*_details(run, counts), *spider_of(crawler).summary(counts), *remarks):
            yield f"  {line}"
    if verdict.exit_code == Exit.FAILED:
        first, *more = verdict.message.split("\n")
        written = run.details.get(WRITTEN_TO, ())
        intact = [label_of(uri) for uri in uris if identity_of(uri) not in written]
        kept = f" ({', '.join(intact)} not changed)" if intact else ""
        yield "\n".join([f"error: {first}{kept}", *more])
    elif verdict.message:
        yield f"{'warning: partial result' if verdict.exit_code else 'note'}: {verdict.message}"
    if run.stored.details.get("superseded_by") and run.worker_id is not None:
        yield f"note: {runs.superseded_note(run.stored.details['superseded_by'])}"
    if verdict.resumable and has_own_spider(crawler):
        yield f"To go on from here: {_resume_command(run)}"


def _details(run: Run, counts: Counter[str]) -> Iterator[str]:
    yield from count_line("pages", _PAGE_NOTES, counts)
    yield from count_line("dropped", _DROP_NOTES, counts)
    if checks := counts[counters.CHECKS]:
        yield f"{plural(checks, 'more request')} looked for missing records"
    changes = run.stored.details.get("changes")
    if changes and (changes["added"] != counts[counters.RECORDS_KEPT] or changes["removed"]):
        yield f"since the last run: {listed_counts(changes) or 'no changes'}"
    if edits := listed_counts(run.stored.details.get("edits", {})):
        yield f"by the edit of the rules, and so no news: {edits}"
    if (share := _own_share(run)) < _written(counts):
        command = f"webmine export {shlex.quote(run.stored.dataset)} -O FILE"
        yield f"this worker wrote {share:,} of them, other workers the rest; for all: {command}"


def _own_share(run: Run) -> int:
    """Count the records in this process's output."""
    if run.worker_id is None:
        return _written(run.counts)
    return _written(run.journal.counts) + (
        0 if run.has_other_workers else _written(run.counts_before)
    )


def _resume_command(run: Run) -> str:
    words = list(run.crawler.settings.getlist("WEBMINE_COMMAND"))
    naming = ["-a", f"run={run.stored.name}"]
    if not words:
        return f"the same job, with {shlex.join(naming)}"
    return shlex.join(words if run.stored.named_by_user else [*words, *naming])


def _pages(counts: Counter[str]) -> int:
    return counts[counters.PAGES_READ] + counts[counters.PAGES_FOREIGN]


def _written(counts: Counter[str]) -> int:
    return counts[counters.RECORDS_KEPT] - counts[counters.DROPPED_KNOWN]
