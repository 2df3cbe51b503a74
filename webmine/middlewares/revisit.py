"""Come back to a known page cheaply: ask whether it changed, or do not ask at all.

The spider always gets a whole 200 response, from the store if need be, to read with today's
rules. So the output is whole after a 304, and an edited config applies at once.
"""

import asyncio
import time
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache

from webmine import counters
from webmine.crawler_component import CrawlerComponent
from webmine.downloader import stored_headers
from webmine.downloader.stored_responses import bodiless_key, storage_key, stored_response
from webmine.meta_keys import (
    FETCH_VARIANT,
    IS_CONDITIONAL,
    IS_ROBOTS,
    LAST_MODIFIED,
    NEEDS_COOKIES,
    REUSE_DOWNLOAD,
    REVISIT_POLICY,
    STATE,
    WANTED_KINDS,
)
from webmine.page.urls import host_of
from webmine.policies.revisit import after_check, first_visit, is_due
from webmine.run.page_finder import PageFinder
from webmine.run.run import run_of
from webmine.run.spider_protocol import ConfigSpider
from webmine.run.visit import Visit
from webmine.store import pages, runs
from webmine.values.hashing import hash_bytes

# Flags of a response that came from the store.
UNCHANGED = "unchanged"
REUSED = "reused"

ANSWERS_REMEMBERED = 10_000

_VALIDATORS = {"Etag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_LASTING_STATUSES = frozenset({301, 302, 303, 307, 308, 404, 410})
_CUT_OFF = frozenset({"dataloss", "download_stopped"})


class _Pending(NamedTuple):
    key: int
    before: pages.StoredPage | None


class RevisitMiddleware(CrawlerComponent):
    """Answers from the store of pages, or asks conditionally. A stored answer costs no wait."""

    def __init__(self, crawler: Crawler) -> None:
        run = run_of(crawler)
        if run is None:
            raise NotConfigured
        self._run, self._stats = run, crawler.stats
        self._finder = PageFinder(run)
        self._policy = crawler.settings.get("WEBMINE_REVISIT")
        if self._policy not in (False, "off"):
            is_due(self._policy, first_visit(0), 1)  # refuses a mistyped policy before any request
        self._is_first_run = len(runs.list_runs(run.store, run.stored.dataset, 2)) < 2
        is_stored = not run.store.is_scratch and self._policy not in (False, "off")
        self._keeps_all = is_stored and isinstance(crawler.spider, ConfigSpider)
        self._keeps_cookies = crawler.settings.getbool("COOKIES_ENABLED")
        self._cookies_received: set[tuple[str, str]] = set()
        self._pending: dict[Request, _Pending] = {}
        self._downloading: dict[int, asyncio.Event] = {}
        # Answers that the store does not have: redirects, dead links, and pages still being read.
        self._bodiless: LocalCache[int, tuple[int, dict[str, str]]] = LocalCache(ANSWERS_REMEMBERED)
        self._being_read: LocalCache[int, tuple[dict[str, str], bytes]] = LocalCache(256)

    async def process_request(self, request: Request) -> Response | None:
        policy = request.meta.get(REVISIT_POLICY, self._policy)
        reuse = request.meta.get(REUSE_DOWNLOAD)
        if request.meta.get("redirect_reasons", [None])[-1] == "meta refresh":
            refreshing = request.replace(url=request.meta["redirect_urls"][-1])
            self._keep_bodiless(refreshing, 302, {"Location": request.url})
        if not self._applies_to(request, policy, reuse):
            if self._keeps_copy_of(request):
                key = storage_key(self._run.stored.dataset, request)
                before = self._earlier_copy(request, key, await self._look_up(request, key))
                self._pending[request] = _Pending(key, before)
            return None
        for header in _VALIDATORS.values():  # a redirect copies them from the hop before
            if request.meta.get(IS_CONDITIONAL):
                request.headers.pop(header, None)
        request.meta.pop(IS_CONDITIONAL, None)
        key = storage_key(self._run.stored.dataset, request)
        written = await self._look_up(request, key)
        # Nothing may wait between the end of this loop and the entry in `_downloading`.
        while reuse and (event := self._downloading.get(key)):
            await event.wait()
            written = await self._look_up(request, key)
        if reuse and (response := self._remembered(request, key)):
            return response
        before = self._earlier_copy(request, key, written)
        if before and reuse and before.run_id == self._run.id:
            return self._reused(request, 200, before.headers, before.body)
        if before and request.method == "GET" and not self._is_due(request, policy, before):
            confirm = partial(replace, before, run_id=self._run.id)
            visit = self._run.journal.visit_of(request)
            visit.to_stored_page = lambda done: confirm(extraction=done.extraction)
            return self._unchanged(request, counters.NOT_DUE, key, before)
        needs_cookies = request.meta.pop(NEEDS_COOKIES, False)
        if before and request.method == "GET" and not needs_cookies:
            self._make_conditional(request, before)
        self._pending[request] = _Pending(key, before)
        if reuse:
            self._downloading[key] = asyncio.Event()
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if "Set-Cookie" in response.headers:
            names = stored_headers.cookies_set_by(response.headers)
            self._cookies_received.update((host_of(request.url), name) for name in names)
        pending = self._finish(request)
        if pending is None:
            return response
        key, before = pending
        if response.status == 304 and before:
            if request.meta.get(IS_CONDITIONAL) and self._misses_cookies(request, before):
                return request.replace(dont_filter=True, meta={**request.meta, NEEDS_COOKIES: True})
            before = replace(
                before, headers=stored_headers.renewed(before.headers, response.headers)
            )
            self._save_later(request, key, before, before.headers, None)
            whole = self._unchanged(request, counters.NOT_MODIFIED, key, before)
            if cookies := response.headers.getlist("Set-Cookie"):
                whole.headers.setlist("Set-Cookie", cookies)
            return whole
        headers = stored_headers.to_store(response.headers)
        if response.status == 200 and _CUT_OFF.isdisjoint(response.flags):
            self._save_later(request, key, before, headers, response.body)
            self._remember(request, key, headers, response.body)
        elif response.status in _LASTING_STATUSES:
            self._keep_bodiless(request, response.status, headers)
            if "Set-Cookie" not in response.headers:
                self._bodiless[key] = response.status, headers
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._finish(request)

    def _applies_to(self, request: Request, policy: object, reuse: object) -> bool:
        meta = request.meta
        if policy in (False, "off") or meta.get("dont_cache") or meta.get(IS_ROBOTS):
            return False
        if any(header in request.headers for header in _VALIDATORS.values()):
            return bool(meta.get(IS_CONDITIONAL))  # else the spider revalidates by itself
        return bool(reuse) or (request.method == "GET" and not self._run.store.is_scratch)

    async def _look_up(self, request: Request, key: int) -> pages.StoredPage | None:
        may_be_stored = request.meta.get(REUSE_DOWNLOAD) or not self._is_first_run
        return await self._finder.find(key) if may_be_stored else None

    def _earlier_copy(
        self, request: Request, key: int, written: pages.StoredPage | None
    ) -> pages.StoredPage | None:
        journal = self._run.journal
        before = journal.visit_of(request).earlier_copy = journal.unwritten_pages.get(key, written)
        return before

    def _keeps_copy_of(self, request: Request) -> bool:
        """A form or a POST is always sent, but edited rules may want to read its answer again."""
        return self._keeps_all and STATE in request.meta and not request.meta.get("dont_cache")

    def _keep_bodiless(self, request: Request, status: int, headers: dict[str, str]) -> None:
        """An offline run must find its way to the stored pages, and know the dead links."""
        run, dataset = self._run, self._run.stored.dataset
        if not self._keeps_copy_of(request):
            return
        key, history = bodiless_key(storage_key(dataset, request)), first_visit(time.time())
        answer = pages.StoredPage(
            key, request.url, run.id, run.stored.rules, status, history, headers, pages.pack(b"")
        )
        run.journal.visit_of(request).writes.append(lambda db: pages.save(db, dataset, [answer]))

    def _is_due(self, request: Request, policy: str, before: pages.StoredPage) -> bool:
        if self._misses_cookies(request, before):
            return True
        modified = request.meta.get(LAST_MODIFIED)
        if modified is not None and policy != "always":
            return bool(modified >= before.history.checked_at)
        return is_due(policy, before.history, time.time())

    def _misses_cookies(self, request: Request, before: pages.StoredPage) -> bool:
        """Tell whether the page sets a cookie that this crawl lacks, and later pages may need."""
        leads_nowhere = WANTED_KINDS in request.meta  # as a feed
        if not self._keeps_cookies or leads_nowhere or request.meta.get("dont_merge_cookies"):
            return False
        names = stored_headers.cookies_set_with(before.headers)
        return any((host_of(request.url), name) not in self._cookies_received for name in names)

    def _make_conditional(self, request: Request, before: pages.StoredPage) -> None:
        if request.meta.get(FETCH_VARIANT, "").startswith("rendered"):
            return  # a page's scripts can show new data while its source stays the same
        if stored_headers.lacks_paging_headers(before.headers) and WANTED_KINDS not in request.meta:
            return
        for validator, header in _VALIDATORS.items():
            if validator in before.headers:
                request.headers[header] = before.headers[validator].encode("latin-1")
                request.meta[IS_CONDITIONAL] = True

    def _finish(self, request: Request) -> _Pending | None:
        pending = self._pending.pop(request, None)
        if pending and (event := self._downloading.pop(pending.key, None)):
            event.set()
        return pending

    def _remember(self, request: Request, key: int, headers: dict[str, str], body: bytes) -> None:
        if request.meta.get(REUSE_DOWNLOAD):
            self._being_read[key] = headers, body

    def _remembered(self, request: Request, key: int) -> Response | None:
        if key in self._being_read:
            return self._reused(request, 200, *self._being_read[key])
        # A URL that this request has passed already is asked anew: it may answer otherwise now.
        if key in self._bodiless and request.url not in request.meta.get("redirect_urls", ()):
            return self._reused(request, *self._bodiless[key], b"")
        return None

    def _reused(
        self, request: Request, status: int, headers: dict[str, str], body: bytes
    ) -> Response:
        if not 300 <= status < 400:
            self._run.journal.visit_of(request).reused = True
        return stored_response(request, status, headers, body, REUSED)

    def _unchanged(
        self, request: Request, counter: str, key: int, page: pages.StoredPage
    ) -> Response:
        self._stats.inc_value(counters.as_stat(counter))
        self._run.journal.visit_of(request).counts[counter] += 1
        body = page.body
        self._remember(request, key, page.headers, body)
        return stored_response(request, 200, page.headers, body, UNCHANGED)

    def _save_later(
        self,
        request: Request,
        key: int,
        before: pages.StoredPage | None,
        headers: dict[str, str],
        body: bytes | None,
    ) -> None:
        """Validators are saved only with the page's records, or a crash could hide a change."""
        run, url = self._run, request.url

        def to_stored_page(visit: Visit) -> pages.StoredPage:
            self._being_read.pop(key, None)
            now, rules, content = time.time(), run.stored.rules, visit.content
            if content is None:
                content = before.content if before and body is None else hash_bytes(body or b"")
            if before is None:
                history = first_visit(now)
            elif before.rules != rules:  # what other rules found says nothing about change
                history = replace(before.history, checked_at=now)
            else:
                history = after_check(before.history, content != before.content, now)
            packed = before.packed_body if before and body is None else pages.pack(body or b"")
            return pages.StoredPage(
                key, url, run.id, rules, content, history, headers, packed, visit.extraction
            )

        run.journal.visit_of(request).to_stored_page = to_stored_page


def abandon_download(crawler: Crawler, request: Request, error: Exception) -> None:
    """Report an error in a response, which Scrapy passes to no other downloader middleware.

    Other requests for the same page may be waiting for this download, and would wait for ever.
    """
    if revisit := crawler.get_downloader_middleware(RevisitMiddleware):
        revisit.process_exception(request, error)
