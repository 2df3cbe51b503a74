"""The requests that look for missing records at the end of a crawl, and what their pages give."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from scrapy import Request

from webmine import counters
from webmine.errors import ForeignPageError, PageError
from webmine.evidence.observing import PageObserver, answer_of
from webmine.evidence.own_pages import OwnPages, page_hash
from webmine.evidence.removals import MissingRecord
from webmine.evidence.review import CrawlShape, review_of
from webmine.page.page import Page
from webmine.rules import Rules
from webmine.run.run import Run
from webmine.run.visit import Visit
from webmine.store.differences import StoredRecord
from webmine.store.observations import Observation
from webmine.traversal.joining import Found, Join, LeftOut, NextRequest
from webmine.traversal.reading import read_page
from webmine.traversal.request_state import CrawledRecord, RequestState
from webmine.traversal.sitemaps_and_forms import follow_sitemap_or_form, is_sitemap_or_form
from webmine.values.comparing import comparable_hash


def page_check(missing: MissingRecord, own_pages: OwnPages) -> NextRequest:
    """Ask for a record's own page: as its step would, if a step read it."""
    assert missing.own_page is not None
    values, step = json.loads(missing.stored.data), own_pages.last_step
    if step and missing.own_page == own_pages.last_page(values):
        return NextRequest(missing.own_page, RequestState(step.id, "0", values, check="page"))
    return NextRequest(missing.own_page, RequestState("0", "0", values, check="link"))


def list_check(start: Observation) -> NextRequest:
    state = RequestState.from_json(json.loads(start.detail))
    return NextRequest(start.url, replace(state, check="list"))


class RecordChecker:
    """Reads the answers to those requests. They count as no page of the run."""

    def __init__(self, rules: Rules, join: Join, shape: CrawlShape, run: Callable[[], Run]) -> None:
        self._rules, self._join, self._shape, self._run = rules, join, shape, run
        self._sought: SoughtRecords | None = None

    def forget_sought(self) -> None:
        """More has been read since the missing records were looked up."""
        self._sought = None

    def read(
        self, state: RequestState, visit: Visit, request: Request | None, page: Page | None
    ) -> list[CrawledRecord | NextRequest]:
        """Return what the run gains by the page, which is None if the request failed."""
        visit.is_page = False
        visit.counts.clear()
        visit.counts[counters.CHECKS] += 1
        if state.check != "list":
            visit.observations.append(answer_of(visit, state, page))
            return []
        step = self._rules.steps[state.step]
        observer = PageObserver(step, state, visit, request)
        if page is None:
            observer.note_loss()
            return []
        try:
            if is_sitemap_or_form(step, state):
                within, arguments = observer.state_within(), self._join.arguments
                return [*follow_sitemap_or_form(step, page, within, arguments, visit.url)]
            extraction, template = read_page(step, page, state, self._join.arguments)
        except PageError as error:
            visit.lose("foreign" if isinstance(error, ForeignPageError) else "failed", str(error))
            observer.note_loss(page)
            return []
        visit.content = comparable_hash([extraction.records, extraction.links])
        observer.note_page(page, extraction, set())
        within = observer.state_within()
        found = self._join.page_read(within, page.url, extraction, visit.content, template)
        return list(self._sought_records().among(found))

    def _sought_records(self) -> SoughtRecords:
        if self._sought is None:
            review = review_of(self._run(), self._shape, is_complete=True)
            missing = review.missing if review else []
            self._sought = SoughtRecords(self._rules, self._shape.own_pages, missing)
        return self._sought


class SoughtRecords:
    """Picks out of a list's second reading the rows of the records that the first one lacked."""

    def __init__(self, rules: Rules, own_pages: OwnPages, missing: Iterable[StoredRecord]) -> None:
        self._key = rules.config.key
        self._names = [column.name for column in rules.columns if column.name != "_url"]
        self._pages: set[int] = set()
        self._marks: set[int] = set()
        for record in missing:
            values = json.loads(record.data)
            self._pages |= own_pages.hashes(values)
            self._marks.add(self._mark(values))

    def among(self, found: Iterable[Found]) -> Iterator[CrawledRecord | NextRequest]:
        """Yield those rows, and the requests for the list's further pages."""
        for output in found:
            if isinstance(output, LeftOut):
                continue
            if not isinstance(output, NextRequest):
                is_sought = self._mark(output) in self._marks
            elif output.state.check:
                is_sought = True
            else:
                is_sought = page_hash(output.url) in self._pages
                is_sought = is_sought or self._mark(output.state.fields) in self._marks
            if is_sought:
                yield output

    def _mark(self, values: Mapping[str, Any]) -> int:
        key = list(map(values.get, self._key))
        if key and None not in key:
            return comparable_hash(key)
        names = self._names or sorted(name for name in values if not name.startswith("_"))
        return comparable_hash(list(map(values.get, names)))
