"""Note, page by page, what will later tell a real loss of records from a mishap."""

import json
from dataclasses import replace

from scrapy import Request

from webmine.drift.error_pages import obstacle_on, says_it_is_empty
from webmine.evidence.own_pages import is_same_page, leads_up, shows
from webmine.extractors.step_rules import UNFOLLOWED_PAGER, Extraction, StepRules
from webmine.page.page import Page
from webmine.page.urls import page_key
from webmine.run.verdict import is_cut_short
from webmine.run.visit import Visit
from webmine.store import observations as kinds
from webmine.store.observations import CLOSED, FRAGMENT, UNCLOSED, Observation
from webmine.traversal.request_state import RequestState
from webmine.values.hashing import hash_bytes

# Stands for the list of the pages that `follow=` or `discover` leads to.
FOLLOWED_LINKS = 1

_OBSTACLES = {"blocked": "it is a block page", "outage": "it is an error page"}


class PageObserver:
    """Adds observations to the visit of one page. `state` is that of the page's request."""

    def __init__(
        self, step: StepRules, state: RequestState, visit: Visit, request: Request | None
    ) -> None:
        self._step, self._state, self._visit = step, state, visit
        self._begins_step = not (state.list_id or state.forms or state.sitemap > 1)
        self._listing = state.listing
        if self._begins_step:
            body = request.body if request else b""
            text = f"{step.id} {page_key(visit.url)} "
            self._listing = hash_bytes(text.encode(errors="replace") + body)

    def state_within(self, rows: int = 0) -> RequestState:
        """Return the state for what the page gives, which names the nearest list above that."""
        state = self._state
        if self._is_list(rows):
            return replace(state, listing=self._listing)
        is_reached_by_links = state.hops or self._step.step.discover
        return replace(state, listing=FOLLOWED_LINKS) if is_reached_by_links else state

    def note_start(self) -> None:
        state = self._state
        if self._begins_step and self._step.step.paginate and not (state.sitemap or state.check):
            self._note(kinds.START, detail=json.dumps(state.to_json()))

    def note_page(self, page: Page, extraction: Extraction, closing_steps: set[str]) -> None:
        """`closing_steps` collects the steps whose pages have been seen to close their HTML."""
        step, state, ending = self._step, self._state, _ending_of(page)
        if ending == CLOSED:
            closing_steps.add(step.id)
        is_repeat = self._visit.content in state.signatures
        rows = len(extraction.records) if step.matched(extraction) and not is_repeat else 0
        kind = kinds.PAGE if self._is_list(rows) else kinds.ITEM
        self._note(kinds.PAGE_AGAIN if state.check else kind, rows, ending, page.url)
        if UNFOLLOWED_PAGER in extraction.remarks:
            self._note(kinds.BLOCKED, detail="its pager cannot be followed")
        is_paged = bool(step.step.paginate)
        if state.list_id:
            if not rows and (cause := self._why_no_rows(page, extraction)):
                self._note_fault(cause)
        elif not (is_paged or state.forms or is_same_page(self._visit.url, page.url)):
            self._suspect(kinds.REDIRECTED, f"it redirects to {page.url}")
        elif not rows:
            self._note_empty(page)
        elif rows == 1 and not is_paged:
            if ending == UNCLOSED and step.id in closing_steps:
                self._suspect(kinds.CUT_OFF, "it is cut off")
            elif _is_sparse(extraction):
                self._suspect(kinds.SPARSE, "most of its values are missing")

    def note_loss(self, page: Page | None = None) -> None:
        """Note a page that was not read. `page` is given if it came, but could not be read."""
        visit, state = self._visit, self._state
        if is_cut_short(visit.counts):  # by a limit of the user's own
            return
        if visit.outcome == "skipped" and (state.list_id or not (state.source or state.hops)):
            self._note(kinds.BLOCKED, detail=visit.cause)
        elif not state.list_id:
            if visit.outcome != "failed":  # whose row is marked as incomplete
                kind = kinds.DEAD if visit.outcome == "missing" else kinds.SPARSE
                self._suspect(kind, visit.cause)
                self._note_unread(visit.cause)
        elif page is not None and visit.outcome == "foreign":
            if obstacle := obstacle_on(page):
                self._note_fault(_OBSTACLES[obstacle])
        elif not (visit.outcome == "missing" and self._is_guessed()):
            self._note_fault(visit.cause)

    def note_dead_end(self, page: Page) -> None:
        """Note a page that is no item and leads to none."""
        if obstacle := obstacle_on(page):
            self._note_unread(_OBSTACLES[obstacle])

    def _is_list(self, rows: int) -> bool:
        step, state = self._step.step, self._state
        is_start = not (state.listing or state.hops or step.discover)
        return bool(
            is_start or rows > 1 or step.paginate or step.next or step.form or state.sitemap
        )

    def _note_empty(self, page: Page) -> None:
        if obstacle := obstacle_on(page):
            self._suspect(kinds.SPARSE, _OBSTACLES[obstacle])
            self._note_unread(_OBSTACLES[obstacle])
        elif not (self._step.step.selector and says_it_is_empty(page)):
            self._suspect(kinds.SPARSE, "the rules match nothing on it")

    def _note_unread(self, cause: str) -> None:
        if self._state.check:
            return
        if self._is_list(0):
            self._note(kinds.UNREAD, detail=cause)
        elif self._may_lead_on():
            unread = Observation(kinds.UNREAD, FOLLOWED_LINKS, self._visit.url, detail=cause)
            self._visit.observations.append(unread)

    def _may_lead_on(self) -> bool:
        """Tell whether a page that following links has reached may be what leads to others."""
        if discover := self._step.step.discover:
            place = discover.patterns.place(self._visit.url)
            return place is None or place.role != "item"
        return bool(self._state.hops) and self._visit.outcome == "missing"

    def _why_no_rows(self, page: Page, extraction: Extraction) -> str:
        """Return "" where a list may well end so."""
        if obstacle := obstacle_on(page):
            return _OBSTACLES[obstacle]
        if self._is_guessed():
            return ""
        if not is_same_page(self._visit.url, page.url):
            # A pager's link to the first page often leads to that page's shorter address.
            return f"it redirects to {page.url}" if self._state.number > 0 else ""
        is_list_page = extraction.records or extraction.more_pages or self._step.step.paging
        return "" if is_list_page or says_it_is_empty(page) else "it holds no list"

    def _is_guessed(self) -> bool:
        """A page that is found by counting up need not exist."""
        paging = self._step.step.paging
        return paging is not None and paging.by in ("page", "offset")

    def _suspect(self, kind: str, cause: str) -> None:
        if not self._state.check:
            self._visit.suspicion = kind
            self._note(kind, detail=cause)

    def _note_fault(self, cause: str) -> None:
        self._note(kinds.FAULT_AGAIN if self._state.check else kinds.FAULT, detail=cause)

    def _note(self, kind: str, size: int = 0, detail: str = "", url: str = "") -> None:
        state, url = self._state, url or self._visit.url
        self._visit.observations.append(
            Observation(kind, self._listing, url, state.number, size, state.position, detail)
        )


def _ending_of(page: Page) -> str:
    body = page.body
    if any(body.rfind(tag) >= 0 for tag in (b"</html", b"</body", b"</HTML", b"</BODY")):
        return CLOSED
    return UNCLOSED if b"<html" in body[:2_000].lower() else FRAGMENT


def answer_of(visit: Visit, state: RequestState, page: Page | None) -> Observation:
    """Judge the own page of a missing record, whose values are the state's fields."""
    if page is None:
        kind = kinds.GONE if visit.outcome == "missing" else kinds.UNCLEAR
    elif leads_up(visit.url, page.url):
        kind = kinds.GONE
    else:
        kind = kinds.PRESENT if shows(page, state.fields) else kinds.UNCLEAR
    return Observation(kind, 0, visit.url)


def _is_sparse(extraction: Extraction) -> bool:
    values = list(extraction.records[0].values())
    return 2 * (values.count(None) + values.count([])) >= len(values)
