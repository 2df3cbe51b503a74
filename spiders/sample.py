"""The process behind `webmine.fetching`: a job on stdin, and a line for each page on stdout."""

from __future__ import annotations

import base64
import json
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.utils.project import get_project_settings

from webmine import components
from webmine.child_process import read_job
from webmine.component_setup import is_confined
from webmine.config.render import Render
from webmine.config.secrets import masked
from webmine.downloader.dns import known_addresses
from webmine.errors import Exit, PageError, WebmineError
from webmine.extractors.more_pages import PagePosition
from webmine.extractors.step_rules import StepRules
from webmine.meta_keys import MAY_BE_PRIVATE, RECORDING, STATE, WATCHED_LIST
from webmine.page.urls import is_web_url, origin_of
from webmine.policies.addresses import is_private_host
from webmine.rules import Rules
from webmine.run.run import required_run_of
from webmine.run.visit import Visit
from webmine.traversal.exploring import LinkFollower
from webmine.traversal.first_item import FirstItemSearch
from webmine.traversal.joining import NextRequest, list_id
from webmine.traversal.request_state import RequestState, ordinal
from webmine.traversal.sitemaps_and_forms import is_sitemap_or_form
from webmine.traversal.starts import first_sitemap

from .generic import GenericSpider

if TYPE_CHECKING:
    from scrapy.http import Response
    from scrapy.settings import BaseSettings

    from webmine.page.page import Page


class SampleSpider(GenericSpider):
    """Fetches given pages as one step of a config would, and prints them unread."""

    name = ""  # keeps it out of `scrapy list`
    job: dict[str, Any]

    def __init__(self, **arguments: Any) -> None:
        self.name = "sample"
        super().__init__(**arguments)
        self._list_pages = self.job.get("list_pages")
        self._pages_left = self.job["up_to"] or self._list_pages or len(self.job["urls"])
        # By start URL: that of a step with `discover` stands for the first item that it leads to.
        self._searches: dict[str, FirstItemSearch] = {}
        self._links = LinkFollower(self.job["follow"] or "") if self.job["up_to"] else None

    def prepare(self, settings: BaseSettings) -> None:
        super().prepare(settings)
        if self.job["up_to"]:  # or the links of the first page would all be on their way at once
            settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", 1, "spider")
        # The caller is told of each lost page, and reports it in its own words.
        components.REPORTING.disable(settings)

    def listed_urls(self) -> list[str]:
        """Where the user's crawl starts, which decides who gets the headers and the sign-in."""
        return list(self.job["starts"] or self.job["urls"])

    def process_request(self, request: Request, step: StepRules) -> Request:
        """A link that leaves the start URLs' origins has no more rights than in a crawl."""
        origins = self.access.origins
        if is_web_url(request.url) and origin_of(request.url) not in origins:
            hosts = (known_addresses(host) or () for _, host, _ in origins)
            request.meta[MAY_BE_PRIVATE] = any(map(is_private_host, hosts))
        if self.job.get("watch"):
            request.meta.update({WATCHED_LIST: self.job["watch"], "dont_cache": True})
        return request

    def begin(self) -> Iterator[Any]:
        step, starts = self.rules.steps[self.job["step"]], []
        sitemaps = set(map(masked, step.step.url)) if step.step.sitemap else ()
        for index, url in enumerate(self.job["urls"]):
            state = RequestState(step.id, ordinal(index), source=url, sitemap=int(url in sitemaps))
            if step.step.discover and url in map(masked, step.step.url):
                self._searches[url] = FirstItemSearch(step.step.discover, state)
            starts.append(NextRequest(first_sitemap(url) if state.sitemap else url, state))
        return self._outputs(starts, None, is_start=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        state, page = RequestState.from_json(response.meta[STATE]), self.page_of(response)
        step = self.rules.steps[state.step]
        if search := self._searches.get(state.source or ""):
            item = search.item_on(page, state, self.visit_of(response.request).url)
            if item is None:
                yield from self._search_on(search)
                return
            state, page = search.start, item
        if is_sitemap_or_form(step, state):
            yield from self._pass_through(step, response, state)
            return
        if self._list_pages:
            yield from self._outputs(self._follow_list(step, page, state, response), response)
            return
        if recorded := response.meta.pop(RECORDING, None):
            _answer(state, page.url, recording=base64.b64encode(pickle.dumps(recorded)).decode())
            return
        is_html = "html" in page.headers.get("content-type", "html")
        if self._pages_left <= 0 or (state.hops and not is_html):
            return
        self._pages_left -= 1
        _answer_with_page(state, page)
        if self._links and self._pages_left:
            try:
                yield from self._outputs(self._links.links(page, state), response)
            except PageError as error:
                self.logger.warning("%s: %s", page.url, error)
        elif self._links:
            self.current_run().stop("enough")

    def page_lost(self, request: Request, visit: Visit) -> Iterator[Any]:
        state = RequestState.from_json(request.meta[STATE])
        if state.parent and (search := self._searches.get(state.source or "")):
            return self._search_on(search)
        paging = self.rules.steps[state.step].step.paging
        is_past_last = bool(paging and paging.by == "page") and visit.cause.startswith("HTTP 400")
        is_end = bool(state.list_id) and (visit.outcome == "missing" or is_past_last)
        _answer(state, visit.url, cause=visit.cause, is_end=is_end)
        return iter(())

    def _search_on(self, search: FirstItemSearch) -> Iterator[Any]:
        if request := search.next_request():
            return self._outputs([request], None)
        _answer(search.start, search.start.source or "", cause="it leads to no item")
        return iter(())

    def _follow_list(
        self, step: StepRules, page: Page, state: RequestState, response: Response
    ) -> Iterator[NextRequest]:
        if response.status == 204:
            return
        try:
            extraction = step.read(page, place=PagePosition(state.number, state.cursor))
        except PageError as error:
            _answer(state, page.url, cause=str(error))
            return
        if extraction.records:
            _answer_with_page(state, page)
        self._pages_left -= 1
        for more in extraction.more_pages[:1] if self._pages_left else ():
            later = replace(state, list_id=list_id(state), number=state.number + 1)
            yield NextRequest(more.url, replace(later, cursor=more.cursor), more.submission)

    def _steps_to_run(self) -> Iterable[StepRules]:
        return [self.rules.steps[self.job["step"]]]

    def _pass_through(
        self, step: StepRules, response: Response, state: RequestState
    ) -> Iterator[Any]:
        """Send the form, or take the first page of the sitemap."""
        page, cause = self.page_of(response), "it lists no page that is wanted"
        try:
            requests = self._follow_sitemap_or_form(step, page, state, response)
        except PageError as error:
            requests, cause = [], str(error)
        if not requests:
            _answer(state, page.url, cause=cause)
        return self._outputs(requests[:1], response)


def _answer(state: RequestState, url: str, **parts: Any) -> None:
    line = {"position": state.position, "asked": state.source or url, "url": url, **parts}
    print(json.dumps(line))


def _answer_with_page(state: RequestState, page: Page) -> None:
    body = base64.b64encode(page.body).decode()
    _answer(state, page.url, body=body, encoding=page.encoding, headers=page.headers)


def main(spider: type[SampleSpider] = SampleSpider) -> int:
    job = read_job()
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "webmine.settings")
    settings = get_project_settings()
    quiet = {"LOG_LEVEL": "ERROR", "WEBMINE_STORE": "off", "WEBMINE_REVISIT": "off"}
    settings.set("LOG_VERSIONS", [], "command")
    settings.setdict(quiet | job["settings"] | {"FEEDS": {}}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    try:
        folder = None if is_confined(settings) else job["folder"]
        extractors = settings.getdict("WEBMINE_EXTRACTORS")
        rules = Rules(job["document"], folder=folder, extractors=extractors)
        step = rules.steps[job["step"]]
        if job["render"] and not step.step.render:
            step.step = step.step.model_copy(update={"render": Render()})
        crawler = process.create_crawler(spider)
        crawling = process.crawl(crawler, config=rules, job=job)
        process.start()
        crawling.result()
        if crawler.stats.get_value("finish_reason") == "aborted":  # as when the sign-in fails
            raise WebmineError(required_run_of(crawler).facts.error)
    except WebmineError as error:
        print(json.dumps({"error": str(error)}))
        return error.exit_code
    return Exit.DONE


if __name__ == "__main__":
    sys.exit(main())
