"""Answer one browser page's requests through the crawl's own downloader.

So robots.txt, the pace, the budget, the address guard, proxies, cookies and private headers hold
for every script and API call, and for each hop of their redirects.
"""

import asyncio
import json
import logging
from collections import Counter, OrderedDict, defaultdict
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Frame, Route
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from webmine.browser.cookies import CookieBridge
from webmine.browser.event_loops import run_on
from webmine.config.render import Render
from webmine.downloader.failure_messages import cause_of
from webmine.downloader.refusals import OverBudget, RefusedRequest, Stopping
from webmine.meta_keys import FROM_BROWSER, MAY_BE_PRIVATE, REVISIT_POLICY
from webmine.page.recording import Call
from webmine.page.urls import is_web_url, is_within, origin_of, site_of, without_www
from webmine.run.spider_protocol import config_spider_of

logger = logging.getLogger(__name__)

# For the load, and anew for each action and each round of one.
MAX_REQUESTS_PER_PHASE = 500
MAX_ASSET_BYTES = 64 * 1024 * 1024
MAX_WARNINGS = 10
MAX_RECORDED_CALLS = 500
MAX_RECORDED_BYTES = 128 * 1024 * 1024
# A path that is asked for this often, each time after its last answer, is being polled.
POLLING_REPEATS = 10
AT_ONCE_PER_HOST = 4

_HEAVY = frozenset({"image", "font", "media"})
_USELESS = frozenset({"ping", "eventsource", "manifest", "texttrack", "cspviolationreport"})
_ASSETS = frozenset({"script", "stylesheet", "image", "font"})
_DATA = frozenset({"xhr", "fetch", "document"})
_OWN_REQUEST_HEADERS = ("cookie", "host", "content-length", "accept-encoding", "user-agent")
_OWN_RESPONSE_HEADERS = ("set-cookie", "content-length", "content-encoding", "transfer-encoding")
_ALLOW_ORIGIN = "access-control-allow-origin"
# Before pages that are not begun, so that an open page is soon done.
_PRIORITY = 500


class SharedAssets:
    """What all pages of a crawl share: scripts and styles, fetched once, and warnings."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.access = config_spider_of(crawler).access
        self._assets: OrderedDict[tuple[str, bool], asyncio.Task[Response]] = OrderedDict()
        self._sizes: dict[tuple[str, bool], int] = {}
        self._warned: set[str] = set()

    async def download(self, request: Request, is_asset: bool) -> Response:
        # What a private page has loaded is not for a public one.
        key = request.url, request.meta[MAY_BE_PRIVATE]
        task = self._assets.get(key) if is_asset else None
        if task is None:
            task = asyncio.ensure_future(self.crawler.engine.download_async(request))
            if is_asset:
                self._assets[key] = task
                task.add_done_callback(lambda done: self._limit_cache(key, done))
        else:
            self._assets.move_to_end(key)
        return await asyncio.shield(task)

    def warn(self, topic: str, message: str) -> None:
        if topic not in self._warned and len(self._warned) < MAX_WARNINGS:
            self._warned.add(topic)
            logger.warning("%s", message)

    def _limit_cache(self, key: tuple[str, bool], task: asyncio.Task[Response]) -> None:
        if task.cancelled() or task.exception() or task.result().status >= 429:
            self._assets.pop(key, None)
            return
        self._sizes[key] = len(task.result().body) + 10_000  # the objects around it weigh too
        while sum(self._sizes.values()) > MAX_ASSET_BYTES:
            oldest = next(each for each in self._assets if each in self._sizes)
            del self._assets[oldest], self._sizes[oldest]


class Traffic:
    """Answers the requests of one tab.

    `document` is the page, which the crawl has already fetched for `request`.
    """

    def __init__(
        self, shared: SharedAssets, render: Render, request: Request, document: Response
    ) -> None:
        self._shared, self._render, self._request = shared, render, request
        self._crawl_loop = asyncio.get_running_loop()
        self._prefetched: Response | None = document
        self.document = document
        self.cookies: CookieBridge | None = None
        # The calls for data that were answered. They are recorded only if this is a list.
        self.calls: list[Call] | None = None
        self.is_open = True
        # Requests that the page's content may be waiting for.
        self.pending = 0
        # Why the last call for data failed, in this phase.
        self.failure: str | None = None
        # A refusal after which no page can be trusted to be whole.
        self.fatal: RefusedRequest | None = None
        self._may_be_private = request.meta.get(MAY_BE_PRIVATE) is True
        self._host_limits: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(AT_ONCE_PER_HOST)
        )
        self._request_count = 0
        self._repeats: Counter[str] = Counter()
        self._answers: dict[str, int] = {}
        self._under_way: Counter[str] = Counter()

    def begin_phase(self) -> None:
        self._request_count, self.failure = 0, None
        self._repeats.clear()
        self._answers.clear()

    async def answer(self, route: Route, browser_request: BrowserRequest) -> None:
        with suppress(Error):  # the page has closed, or no longer wants it
            if self._prefetched is not None and browser_request.is_navigation_request():
                document, self._prefetched = self._prefetched, None
                await _fulfil(route, document)
            elif self._is_blocked(browser_request):
                self._shared.crawler.stats.inc_value("webmine/render/blocked")
                await route.abort("aborted")
            else:
                await self._relay(route, browser_request)

    def _is_blocked(self, browser_request: BrowserRequest) -> bool:
        kind, url = browser_request.resource_type, browser_request.url
        if kind in _USELESS or (kind in _HEAVY and not self._render.images):
            return True
        if not is_web_url(url) or any(text in url for text in self._render.block):
            return True
        if self._would_borrow_credentials(browser_request):
            return True
        self._request_count += 1
        if self._request_count > MAX_REQUESTS_PER_PHASE:
            cause = f"it makes more than {MAX_REQUESTS_PER_PHASE} requests; the rest are blocked"
            self._shared.warn("many", f"{self.document.url}: {cause}")
        return self._request_count > MAX_REQUESTS_PER_PHASE

    def _would_borrow_credentials(self, browser_request: BrowserRequest) -> bool:
        """The crawl adds its headers and session itself, so the browser cannot withhold them."""
        access, asker = self._shared.access, self._asker(browser_request)
        if not access.has_credentials or site_of(browser_request.url) not in access.member_sites:
            return False
        is_link = _replaces_page(browser_request) and browser_request.method == "GET"
        is_ours = site_of(asker) in access.member_sites or _are_related_hosts(
            browser_request.url, asker
        )
        return not (is_ours or access.may_sign_in_at(asker) or is_link)

    def _asker(self, browser_request: BrowserRequest) -> str:
        frame: Frame | None = browser_request.frame
        while frame and not is_web_url(frame.url):
            frame = frame.parent_frame
        return frame.url if frame else self.document.url

    async def _relay(self, route: Route, browser_request: BrowserRequest) -> None:
        path = browser_request.url.partition("?")[0]
        if path in self._answers and not self._under_way[path]:
            self._repeats[path] += 1
        is_awaited = self._repeats[path] < POLLING_REPEATS
        if not is_awaited and self._under_way[path]:
            return await route.abort("aborted")  # it polls faster than the pace allows
        awaited = 1 if is_awaited else 0
        self.pending += awaited
        self._under_way[path] += 1
        try:
            response = await self._fetch(browser_request)
            answer = hash(response.body) if response else 0
            if self._answers.get(path) == answer and browser_request.resource_type in _DATA:
                self._repeats[path] += POLLING_REPEATS // 2
            self._answers[path] = answer
            if response is None:
                await route.abort(
                    "aborted" if browser_request.is_navigation_request() else "failed"
                )
            else:
                await self._deliver(route, browser_request, response)
        finally:
            self.pending -= awaited
            self._under_way[path] -= 1

    async def _fetch(self, browser_request: BrowserRequest) -> Response | None:
        is_data = browser_request.resource_type in _DATA
        try:
            async with self._host_limits[origin_of(browser_request.url)[1]]:
                if not self.is_open:
                    return None
                if self.cookies and is_data:
                    await self.cookies.from_browser()
                is_asset = (
                    browser_request.resource_type in _ASSETS and browser_request.method == "GET"
                )
                request = self._as_scrapy_request(browser_request)
                response = await run_on(self._crawl_loop, self._shared.download(request, is_asset))
        except Error:
            raise
        except (Stopping, OverBudget) as refusal:
            self.fatal = refusal
            return None
        except Exception as error:
            is_refusal = isinstance(error, IgnoreRequest) and not getattr(error, "is_failure", 0)
            self._note_loss(browser_request, cause_of(error), is_refusal)
            return None
        if response.status >= 429 or response.status == 403:
            self._note_loss(browser_request, f"HTTP {response.status}", is_refusal=False)
        if self.cookies and is_data:
            await self.cookies.to_browser()
        if browser_request.resource_type in ("xhr", "fetch") and response.status < 300:
            self._record(browser_request, response)
        return response

    def _record(self, browser_request: BrowserRequest, response: Response) -> None:
        if self.calls is None or len(self.calls) >= MAX_RECORDED_CALLS:
            return
        if sum(len(call.answer.body) for call in self.calls) > MAX_RECORDED_BYTES:
            return
        answer = config_spider_of(self._shared.crawler).page_of(response)
        method, url, headers = browser_request.method, browser_request.url, browser_request.headers
        self.calls.append(
            Call(method, url, headers, browser_request.post_data_buffer or b"", answer)
        )

    def _as_scrapy_request(self, browser_request: BrowserRequest) -> Request:
        meta: dict[str, Any] = {FROM_BROWSER: self._asker(browser_request), REVISIT_POLICY: False}
        meta[MAY_BE_PRIVATE] = self._may_be_private
        meta |= {k: v for k, v in self._request.meta.items() if k in ("proxy", "cookiejar")}
        is_ours = _are_related_hosts(browser_request.url, self.document.url)
        meta["dont_retry"] = not is_ours
        headers = {
            name: value
            for name, value in browser_request.headers.items()
            if name not in _OWN_REQUEST_HEADERS and not name.startswith(("sec-ch-", ":"))
        }
        return Request(
            browser_request.url,
            NO_CALLBACK,
            method=browser_request.method,
            headers=headers,
            body=browser_request.post_data_buffer,
            meta=meta,
            priority=_PRIORITY,
        )

    async def _deliver(
        self, route: Route, browser_request: BrowserRequest, response: Response
    ) -> None:
        if not _replaces_page(browser_request):
            return await _fulfil(
                route, response, hides=_has_left_its_origin(browser_request, response)
            )
        self.document = response
        self._may_be_private &= response.meta.get(MAY_BE_PRIVATE) is True
        if not response.meta.get("redirect_urls"):
            return await _fulfil(route, response)
        # Chromium would follow a real redirect by itself, past this gate.
        self._prefetched = response
        target = json.dumps(response.url).replace("<", "\\u003c")
        script = f"<script>location.replace({target})</script>"
        return await route.fulfill(content_type="text/html", body=script)

    def _note_loss(self, browser_request: BrowserRequest, cause: str, is_refusal: bool) -> None:
        self._shared.crawler.stats.inc_value("webmine/render/not_loaded")
        path = browser_request.url.partition("?")[0]
        is_ours = _are_related_hosts(browser_request.url, self.document.url)
        if browser_request.resource_type in _DATA and is_ours:
            self.failure = f"{path}: {cause}"
        if browser_request.resource_type in _DATA | {"script"} and (is_ours or not is_refusal):
            self._shared.warn(path, f"{self.document.url} could not load {path}: {cause}")


async def _fulfil(route: Route, response: Response, hides: bool = False) -> None:
    headers = {
        name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
        for name, values in response.headers.items()
    }
    for name in _OWN_RESPONSE_HEADERS:
        headers.pop(name, None)
    # Where this is missing, Playwright would let every origin read the answer.
    headers.setdefault(_ALLOW_ORIGIN, "https://nobody.invalid")
    is_redirect = "location" in headers and 300 <= response.status < 400
    if is_redirect or (hides and "nobody.invalid" in headers[_ALLOW_ORIGIN]):
        await route.abort()
    else:
        await route.fulfill(status=response.status, headers=headers, body=response.body)


def _replaces_page(browser_request: BrowserRequest) -> bool:
    return browser_request.is_navigation_request() and browser_request.frame.parent_frame is None


def _has_left_its_origin(browser_request: BrowserRequest, response: Response) -> bool:
    """The browser saw no redirect, so it would show the page another host's answer as its own."""
    return (
        browser_request.resource_type in _DATA
        and origin_of(browser_request.url)[1] != origin_of(response.url)[1]
    )


def _are_related_hosts(one: str, other: str) -> bool:
    """Tell whether either URL's host is the other's, or lies below it."""
    first, second = (without_www(origin_of(url)[1]) for url in (one, other))
    return is_within(first, [second]) or is_within(second, [first])
