"""Turn a fetched page into the page that its scripts make, with scrapy-playwright's browser."""

import asyncio
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error, Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy_playwright import handler

from webmine.browser import scripts
from webmine.browser.actions import ActionRunner
from webmine.browser.cookies import CookieBridge
from webmine.browser.event_loops import run_on
from webmine.browser.tab import MAX_PAGE_SECONDS, TOO_BUSY, Tab, busy_limit
from webmine.browser.traffic import SharedAssets, Traffic
from webmine.config.render import REPEATING_VERBS, Action, Render
from webmine.errors import PageError, WebmineError
from webmine.extractors.collecting import Collector
from webmine.meta_keys import URL_FRAGMENT
from webmine.page.recording import Recording
from webmine.scrapy_internals import cookie_jar
from webmine.setting_values import is_on

OPEN_SECONDS = 90
CLOSE_SECONDS = 20
# A page is tried once more when the browser or its tab dies under it.
TRIES = 2

# What Playwright cannot intercept (WebSockets, WebRTC, prefetching) finds no host to talk to.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_CONTEXT = {
    "viewport": {"width": 1280, "height": 1024},
    "service_workers": "block",
    "accept_downloads": False,
}

SANDBOX_SETTING = "WEBMINE_BROWSER_SANDBOX"
# In Playwright's words, and in Chromium's own.
_NO_SANDBOX = re.compile(r"sandboxing failed|No usable sandbox|SUID sandbox|without --no-sandbox")
_SANDBOX_ADVICE = (
    "its sandbox cannot work here. It needs a user other than root, and either user namespaces or "
    f"Debian's chromium-sandbox. For sites that you trust, set {SANDBOX_SETTING}=0"
)


class BrowserError(WebmineError):
    """The browser does not start, so no page can be rendered."""


@dataclass(frozen=True)
class RenderJob:
    """One fetched page to render, and what is to be done on it."""

    render: Render
    request: Request
    document: Response
    collector: Collector
    # Gives an action's value its final text, for the page at a URL.
    text_of: Callable[[str, str], str]
    # Tells whether a URL's source is a guest's page, in a crawl that signs in.
    shows_guest: Callable[[str, str], bool] | None = None
    # Chooses a list to watch, in the place of the plan's actions.
    watched_list: Mapping[str, Any] | None = None

    @property
    def address(self) -> str:
        """A redirect keeps the route, as in a browser, unless it names its own."""
        url, route = self.document.url, self.request.meta.get(URL_FRAGMENT)
        return f"{url}#{route}" if route and "#" not in url else url


@dataclass(frozen=True)
class Rendered:
    """The page as the browser left it, and the action or error that cut its list short."""

    url: str
    source: str
    # The last document that the tab went to.
    document: Response
    cut_by: Action | None
    broken_by: str | None
    recording: Recording | None = None


class Renderer:
    """Opens pages in tabs of one browser, which starts when it is first needed."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._handler = handler.ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        config = self._handler.config
        # Ctrl-C is Scrapy's to handle: it lets the pages under way end in order.
        ours = {"handle_sigint": False, "chromium_sandbox": _wants_sandbox(crawler.settings)}
        config.launch_options = ours | config.launch_options
        config.launch_options["args"] = [*config.launch_options.get("args", ()), *_NO_NETWORK]
        self._tabs = asyncio.Semaphore(config.max_pages_per_context)
        self.shared = SharedAssets(crawler)
        self._cookies: CookieBridge | None = None
        self._has_worked = False

    async def render(self, job: RenderJob) -> Rendered:
        async with self._tabs:
            for tries_left in reversed(range(TRIES)):
                try:
                    return await asyncio.wait_for(self._in_new_tab(job), MAX_PAGE_SECONDS)
                except TimeoutError:
                    if not self._has_worked:
                        raise BrowserError("the browser does not start: it timed out") from None
                    raise PageError(TOO_BUSY) from None
                except Error as error:
                    cause = error.message.partition("\n")[0]
                    if not self._has_worked:
                        cause = _SANDBOX_ADVICE if _NO_SANDBOX.search(error.message) else cause
                        raise BrowserError(f"the browser does not start: {cause}") from None
                    if not tries_left or not ("closed" in cause or "crashed" in cause):
                        raise PageError(f"the browser says: {cause}") from None
        raise AssertionError

    async def close(self) -> None:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self._handler.close(), CLOSE_SECONDS)

    async def _in_new_tab(self, job: RenderJob) -> Rendered:
        traffic = Traffic(self.shared, job.render, job.request, job.document)
        traffic.calls = None if job.watched_list is None else []
        pages: list[Page] = []
        crawl_loop = browser_loop = asyncio.get_running_loop()

        def start_deadline() -> None:
            if traffic.is_open and not deadline.expired():
                deadline.reschedule(crawl_loop.time() + busy_limit(job.render.timeout))

        async def prepare(page: Page, request: Request) -> None:
            nonlocal browser_loop
            browser_loop = asyncio.get_running_loop()
            pages.append(page)
            self._has_worked = True
            page.on("popup", lambda popup: pages.append(popup))
            traffic.cookies = await self._session_of(page)
            await page.add_init_script(scripts.WATCH)
            await page.route("**", traffic.answer)  # the later route wins over the handler's
            crawl_loop.call_soon_threadsafe(start_deadline)

        try:
            async with asyncio.timeout(OPEN_SECONDS) as deadline:
                await self._handler.download_request(self._opening(job.address, prepare))
            tab = Tab(pages[0], traffic, job.render.timeout, job.render.frames)
            work = self._read(tab, job) if job.watched_list is None else self._watch(tab, job)
            return await run_on(browser_loop, work)
        finally:
            traffic.is_open = False
            for page in pages:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(run_on(browser_loop, page.close()), CLOSE_SECONDS)

    async def _read(self, tab: Tab, job: RenderJob) -> Rendered:
        traffic, actions = tab.traffic, ActionRunner(tab, job.collector, job.text_of)
        try:
            await actions.perform(job.render.plan)
        except PageError as error:
            # An action fails on a guest's page. The login middleware then signs in again.
            is_busy = str(error) == TOO_BUSY
            if (
                is_busy
                or not job.shows_guest
                or not job.shows_guest(tab.page.url, await tab.source())
            ):
                raise
        source = await tab.source()
        if not job.render.frames and job.collector.selector:
            await self._warn_of_frames(tab, job.collector)
        verbs = [action.verb for action in job.render.plan if action.verb in REPEATING_VERBS]
        if verbs == ["scroll"] and not actions.cut_by:
            self._warn_of_button(tab.page.url, source)
        if traffic.cookies:
            await traffic.cookies.from_browser()
        if traffic.fatal:
            raise traffic.fatal
        return Rendered(tab.page.url, source, traffic.document, actions.cut_by, actions.broken_by)

    async def _watch(self, tab: Tab, job: RenderJob) -> Rendered:
        from webmine.browser.watching import Watcher  # it loads the learners

        recording = await Watcher(tab, job.watched_list or {}).record()
        return Rendered(tab.page.url, await tab.source(), job.document, None, None, recording)

    def _warn_of_button(self, url: str, source: str) -> None:
        """Some lists load a few times by scrolling, and then ask for a click."""
        from webmine.apis.shown_lists import view_of
        from webmine.paging.script_pagers import any_script_control

        if control := any_script_control(view_of(url, source), 0, ()):
            label = next(iter(control.labels()), "more")[:30]
            advice = 'add "load_more" to "render" to press it'
            self.shared.warn("button", f'{url}: scrolling ended at a button "{label}"; {advice}')

    async def _warn_of_frames(self, tab: Tab, collector: Collector) -> None:
        async for url, source in tab.frame_sources():
            if collector.finds_any(url, source):
                advice = 'set "frames": true in "render" to read them'
                self.shared.warn("frames", f"{tab.page.url}: its frame {url} has records; {advice}")

    def _opening(self, url: str, prepare: Callable[..., Any]) -> Request:
        context = _CONTEXT | {"user_agent": self._crawler.settings["USER_AGENT"]}
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": prepare,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        return Request(url, meta=meta)

    async def _session_of(self, page: Page) -> CookieBridge | None:
        jar = cookie_jar(self._crawler)
        if jar is None:
            return None
        if self._cookies is None or self._cookies.context is not page.context:
            self._cookies = CookieBridge(jar.jar, page.context)
        await self._cookies.to_browser()
        return self._cookies


def _wants_sandbox(settings: BaseSettings) -> bool:
    """Playwright leaves it off. It cannot work for root, so there it is off unless asked for."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    written = settings.get(SANDBOX_SETTING, os.environ.get(SANDBOX_SETTING) or not is_root)
    return is_on(BaseSettings({SANDBOX_SETTING: written}), SANDBOX_SETTING)
