"""Render the pages of the steps that ask for it.

The page is fetched like any other, and then opened in the browser from those bytes. The re-visit
middleware stores what the browser made of it, so a page that is not due costs no rendering.
"""

import logging
from functools import cache

import webencodings
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import HtmlResponse, Response

from webmine import counters
from webmine.browser.renderer import BrowserError, Rendered, Renderer, RenderJob
from webmine.config.bodies import as_text, filled
from webmine.config.login import LOGIN_STEP
from webmine.crawler_component import CrawlerComponent
from webmine.downloader.decompression import decompressed
from webmine.downloader.refusals import Stopping
from webmine.extractors.collecting import Collector
from webmine.meta_keys import MAY_BE_PRIVATE, RECORDING, RENDER_STEP, STATE, WATCHED_LIST
from webmine.middlewares.login import LoginMiddleware
from webmine.middlewares.revisit import abandon_download
from webmine.page.decoding import codec_for
from webmine.page.submission import sending_codec
from webmine.run.run import required_run_of
from webmine.run.spider_protocol import config_spider_of

logger = logging.getLogger(__name__)

# These describe the source and not the rendered page, or would make the browser download it.
_DROPPED_HEADERS = ("Content-Length", "Content-Disposition", "Etag", "Last-Modified", "Set-Cookie")


class RenderMiddleware(CrawlerComponent):
    """Replaces a response by the page that a browser makes of it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider, self._run = config_spider_of(crawler), required_run_of(crawler)
        self._renderer = Renderer(crawler)
        crawler.signals.connect(self._renderer.close, signals.engine_stopped)

    async def process_response(self, request: Request, response: Response) -> Response:
        if RENDER_STEP not in request.meta or response.status != 200 or "cached" in response.flags:
            return response
        try:
            response = decompressed(self._crawler, request, response)
            is_html = b"html" in (response.headers.get("Content-Type") or b"html").lower()
            return await self._render(request, response) if is_html else response
        except Exception as error:
            abandon_download(self._crawler, request, error)
            if isinstance(error, BrowserError):
                self._run.abort(error)
                raise Stopping(str(error)) from None
            raise

    async def _render(self, request: Request, response: Response) -> Response:
        if cookies := self._crawler.get_downloader_middleware(CookiesMiddleware):
            cookies.process_response(request, response)
        page = self._spider.page_of(response)
        # The page keeps its charset, in which its links' queries and its forms are sent.
        label = _label_of(sending_codec(page.decoded.codec))
        codec = codec_for(label) or "utf-8"
        document = _as_html(response, response.url, page.text, label, codec)
        job = self._job(request, document, codec)
        rendered = await self._renderer.render(job)
        self._crawler.stats.inc_value("webmine/render/pages")
        flags = self._report(request, rendered)
        if rendered.recording:
            request.meta[RECORDING] = self._spider.page_of(response), rendered.recording
        if rendered.document is not document:
            request.meta[MAY_BE_PRIVATE] = rendered.document.meta.get(MAY_BE_PRIVATE) is True
        url = rendered.url if rendered.url.startswith("http") else response.url
        source = job.collector.finish(url, rendered.source)
        result = _as_html(rendered.document, url, source, label, codec)
        return result.replace(flags=[*response.flags, "rendered", *flags], request=None)

    def _job(self, request: Request, document: Response, codec: str) -> RenderJob:
        spider, step_id = self._spider, request.meta[RENDER_STEP]
        values = {**spider.parameters, **request.meta.get(STATE, {}).get("fields", {})}
        is_login = step_id == LOGIN_STEP

        def text_of(value: str, url: str) -> str:
            return str(spider.secrets.typed(as_text(filled(value, values)), url, is_login))

        if is_login:
            assert spider.rules.config.login is not None
            render, collector = spider.rules.config.login.render, Collector(None, None, codec)
        else:
            step = spider.rules.steps[step_id]
            render, collector = step.step.render, Collector(step.step, step.extractor, codec)
        assert render is not None
        login = None if is_login else self._crawler.get_downloader_middleware(LoginMiddleware)

        def shows_guest(url: str, source: str) -> bool:
            page = HtmlResponse(url, body=source.encode(codec, "xmlcharrefreplace"))
            return login is not None and url.startswith("http") and login.shows_guest(page)

        guest_test, watched_list = shows_guest if login else None, request.meta.get(WATCHED_LIST)
        return RenderJob(render, request, document, collector, text_of, guest_test, watched_list)

    def _report(self, request: Request, rendered: Rendered) -> list[str]:
        """A list that was not read to its end must not pass for a whole one."""
        counts = self._run.journal.visit_of(request).counts
        if action := rendered.cut_by:
            counts[counters.PAGES_CUT] += 1
            if "max" not in action.model_fields_set:
                cause = f'{action.verb} stopped after {action.max} rounds; "max" allows more'
                self._renderer.shared.warn("cut", f"{request.url}: {cause}")
        if rendered.cut_by or rendered.broken_by:
            request.meta["dont_cache"] = True  # Scrapy's cache would serve it as a whole list
        if rendered.broken_by:
            counts[counters.PAGES_FAILED] += 1
            logger.warning("%s: its list broke off at %s", request.url, rendered.broken_by)
        # The re-visit middleware stores no page with this flag.
        return ["download_stopped"] if rendered.broken_by else []


@cache
def _label_of(codec: str) -> str:
    names = (name for name in sorted(set(webencodings.LABELS.values())) if codec_for(name) == codec)
    return next(names, "utf-8")


def _as_html(like: Response, url: str, text: str, label: str, codec: str) -> Response:
    headers = like.headers.copy()
    for name in _DROPPED_HEADERS:
        headers.pop(name, None)
    headers["Content-Type"] = f"text/html; charset={label}"
    body = text.encode(codec, "xmlcharrefreplace")
    return HtmlResponse(
        url, status=like.status, headers=headers, body=body, ip_address=like.ip_address
    )
