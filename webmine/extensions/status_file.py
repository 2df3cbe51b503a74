"""Keep a crawl's progress and its verdict in a file, for the program that started the crawl."""

import json
from collections.abc import Sized
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from webmine import counters
from webmine.crawler_component import CrawlerComponent
from webmine.run.run import Run, required_run_of
from webmine.signals import run_ended


class StatusFile(CrawlerComponent):
    """Adds lines of JSON to the file that WEBMINE_STATUS_FILE names. `webmine.crawl` reads them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._path = Path(crawler.settings["WEBMINE_STATUS_FILE"])
        self._last: dict[str, Any] = {}
        crawler.signals.connect(self._opened, signals.spider_opened)

    def _opened(self) -> None:
        run = required_run_of(self._crawler)
        if not run.facts.is_pool_worker:
            run.on_tick.append(lambda: self._write(self._progress(run)))
            self._crawler.signals.connect(self._ended, run_ended)

    def _progress(self, run: Run) -> dict[str, Any]:
        counts, scheduler = run.counts_before + run.journal.counts, self._crawler.engine.scheduler
        return {
            "name": run.stored.dataset,
            "pages": sum(n for name, n in counts.items() if name in _PAGE_COUNTERS),
            "records": counts[counters.RECORDS_KEPT],
            "waiting": len(scheduler) if isinstance(scheduler, Sized) else 0,
        }

    def _ended(self, run: Run) -> None:
        assert run.verdict is not None
        stored = run.stored
        self._write(
            {
                "name": stored.dataset,
                "pages": sum(run.counts[name] for name in _PAGE_COUNTERS),
                "records": run.counts[counters.RECORDS_KEPT],
                "waiting": 0,
                "run": stored.name,
                "verdict": asdict(run.verdict),
                "columns": stored.details["columns"],
            }
        )

    def _write(self, status: dict[str, Any]) -> None:
        if status != self._last:
            self._last = status
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(status) + "\n")


_PAGE_COUNTERS = tuple(map(counters.pages, ("read", "foreign", "missing", "skipped", "failed")))
