"""In a run with edited rules, read each page's stored copy too, and note how the site changed."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from webmine.downloader.stored_responses import stored_response
from webmine.errors import PageError
from webmine.evidence import rereading
from webmine.extractors.step_rules import Extraction, StepRules
from webmine.meta_keys import USER_GIVEN_URL
from webmine.run.visit import Visit
from webmine.store import observations as kinds
from webmine.store import runs
from webmine.traversal.reading import read_page
from webmine.traversal.request_state import RequestState

if TYPE_CHECKING:
    from .generic import GenericSpider


class EditWatcher:
    """Adds to a page's visit what `webmine.evidence.edits` needs. Other runs pay nothing."""

    def __init__(self, spider: GenericSpider) -> None:
        self._spider = spider

    @cached_property
    def _last_run(self) -> runs.StoredRun | None:
        """The newest run in the history, if the rules have been edited."""
        run = self._spider.current_run()
        if run.store.is_scratch or run.facts.is_offline:
            return None
        earlier = run.look_up(lambda db: runs.before(db, run.stored, rereading.RUNS_LOOKED_AT))
        is_edited = rereading.is_edited(self._spider.rules, earlier or ())
        return earlier[0] if earlier and is_edited else None

    @cached_property
    def _has_other_starts(self) -> bool:
        starts = rereading.starts_of(self._spider.rules)
        assert self._last_run is not None
        return bool(self._last_run.details.get(rereading.STARTS, starts) != starts)

    def note(
        self, step: StepRules, state: RequestState, response: Response, now: Extraction
    ) -> None:
        """`state` is that of the page's rows."""
        if self._last_run is None:
            return
        visit, url = self._spider.visit_of(response.request), response.url
        if visit.reused:
            return
        if visit.earlier_copy is None:
            if kind := self._kind_of_new_page(state, response):
                visit.observations.append(rereading.uncompared(kind, step, state, url))
            return
        # A run that was held back may have stored changes that the history has yet to hear of.
        is_usable = visit.earlier_copy.run_id <= self._last_run.id
        before = self._read_copy(step, state, response, visit) if is_usable else None
        if before is None or step.matched(before) != step.matched(now):
            visit.observations.append(rereading.uncompared(kinds.UNCOMPARED, step, state, url))
        elif altered := rereading.compare_readings(step, state, url, before, now):
            visit.observations.append(altered)
        elif visit.suspicion == kinds.SPARSE:  # the edit reads less, and the page is as it was
            visit.suspicion = ""
            visit.observations = [o for o in visit.observations if o.kind != kinds.SPARSE]

    def _kind_of_new_page(self, state: RequestState, response: Response) -> str | None:
        """A new start page is the edit's, and a linked page is as new as the row above it."""
        if self._spider.crawler.settings.get("WEBMINE_REVISIT") in (False, "off"):
            return kinds.UNCOMPARED
        if state.list_id:
            return kinds.NEW_LIST_PAGE
        if response.meta.get(USER_GIVEN_URL):
            return None if self._has_other_starts else kinds.UNCOMPARED
        return None if state.source else kinds.NEW_PAGE

    def _read_copy(
        self, step: StepRules, state: RequestState, response: Response, visit: Visit
    ) -> Extraction | None:
        spider, request, copy = self._spider, response.request, visit.earlier_copy
        assert request is not None and copy is not None
        stored: Response = stored_response(request, 200, copy.headers, copy.body)
        try:
            if unpacker := spider.crawler.get_downloader_middleware(HttpCompressionMiddleware):
                stored = unpacker.process_response(request, stored)  # type: ignore[assignment]
            page = spider.page_of(stored.replace(request=request))
            return read_page(step, page, state, spider.parameters)[0]
        except (PageError, IgnoreRequest):
            return None
