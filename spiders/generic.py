"""The spider that runs a config or a wrapper."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from inspect import isasyncgenfunction, iscoroutinefunction
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from webmine import counters
from webmine.component_setup import (
    apply_config,
    enable_components,
    file_stem,
    is_confined,
    run_details,
    visible_secrets,
)
from webmine.config.sources import read_source
from webmine.errors import ForeignPageError, InputError, PageError
from webmine.evidence.left_out import left_out
from webmine.evidence.observing import PageObserver
from webmine.evidence.rechecks import RecordChecker
from webmine.evidence.review import CrawlShape
from webmine.extractors.step_rules import StepRules
from webmine.feed_uris import local_path
from webmine.meta_keys import STATE
from webmine.page.page import Page
from webmine.page.urls import origin_of, without_user
from webmine.rules import Rules
from webmine.run.verdict import is_cut_short
from webmine.run.visit import Visit
from webmine.signals import page_extracted
from webmine.store.runs import RunPlan
from webmine.traversal.access import SiteAccess
from webmine.traversal.exploring import LinkFollower
from webmine.traversal.joining import Found, Join, LeftOut, NextRequest
from webmine.traversal.request_builder import RequestBuilder
from webmine.traversal.request_state import RequestState, ordinal
from webmine.traversal.sitemaps_and_forms import follow_sitemap_or_form, is_sitemap_or_form
from webmine.traversal.starts import StartUrls
from webmine.traversal.step_counts import count_extraction, file_remark, remarks
from webmine.traversal.step_meta import check_meta, meta_for
from webmine.values.columns import Record
from webmine.values.comparing import comparable_hash

from .base import WebmineSpider
from .edit_watcher import EditWatcher
from .kept_extractions import KeptExtractions
from .record_hook import HookResult, through_hook

_FIRST_STEP = {"step": "0", "position": ordinal(0)}


class GenericSpider(WebmineSpider):
    """Crawls a site as a config or a wrapper describes it.

    To add Python, subclass it with a `name` and a `config`, and override the two `process_` hooks.
    A subclass keeps its history under its own name, or under `dataset` if it sets that.
    """

    name = "generic"
    argument_names = ("config", "wrapper", "url", "urls", "follow")
    refuses_other_arguments = True
    warns_of = ("failed", "missing")

    config: Any = None
    """A path, a name in configs/, JSON text, a dict, or `Rules`."""

    def process_request(self, request: Request, step: StepRules) -> Request | None:
        """Hook: return the request, a changed one, or None to skip its page."""
        return request

    def process_record(self, record: Record, response: Response | None) -> HookResult:
        """Hook: return the record, a changed one, or None to drop it; or yield several.

        `response` is None for a row whose linked page was not read.
        """
        return record

    def prepare(self, settings: BaseSettings) -> None:
        for hook in (self.process_request, self.process_record):
            if iscoroutinefunction(hook) or isasyncgenfunction(hook):
                cause = "cannot be async. Wait in an item pipeline or a downloader middleware"
                raise InputError(f"{hook.__qualname__} {cause}")
        self.rules = rules = self._load_rules(settings)
        config = rules.config
        self.dataset, self.rules_digest, self.key = self._dataset_name(), rules.digest, config.key
        self.fields = [f for step in rules.steps.values() for f in step.fields if f.output]
        added = {field.field: field.file_columns for field in self.fields if field.download}
        self.columns = []
        for column in rules.columns:
            self.columns += [column, *added.get(column.name, ())]
        self.declares_all_columns = rules.declares_all_columns
        self.needs_records = not config.allow_empty
        self._starts = StartUrls(
            rules, self.arguments, self.arguments.get("url"), self.listed_urls()
        )
        # Kept apart from the arguments, of which some name files: a config may not set those.
        self.parameters = {**config.parameters, **self.arguments}
        self._requests = RequestBuilder(rules, self.parameters, self._starts.codec)
        self._requests.check(self._steps_to_run())
        self._join = Join(rules, self.parameters)
        self.access = SiteAccess(rules, self._starts, visible_secrets(settings))
        self.secrets = self.access.secrets
        enable_components(settings, rules, self.secrets)
        follow = self.arguments.get("follow")
        self._link_follower = LinkFollower(follow) if follow else None
        self._has_record_hook = type(self).process_record is not GenericSpider.process_record
        self._closing_steps: set[str] = set()
        self._warned: set[str] = set()
        self._set_private_headers()
        for uri in settings.getdict("FEEDS"):
            output = local_path(str(uri))
            if output and self._is_input(output):
                raise InputError(
                    f"{output}: is an input of this crawl; give the output another name"
                )
        apply_config(settings, config)
        # A hook may change what a row is known by, and only the dedupe pipeline drops a repeat.
        can_read_again = settings.getbool("WEBMINE_DEDUPE", True) and not self._has_record_hook
        self.crawl_shape = CrawlShape.of(rules, can_read_again, follows_links=bool(follow))
        self._checker = RecordChecker(rules, self._join, self.crawl_shape, self.current_run)
        self._edits = EditWatcher(self)
        has_own_pages = type(self).page_of is not GenericSpider.page_of
        self._extractions = KeptExtractions(rules, self.parameters, is_on=not has_own_pages)

    def plan_run(self) -> RunPlan:
        return replace(
            super().plan_run(),
            config=self.rules.name,
            is_offline=self.settings.getbool("WEBMINE_OFFLINE"),
            details=run_details(self.rules, self.settings),
        )

    def accepted_arguments(self) -> Iterable[str]:
        in_requests = (*self._starts.parameters, *self._requests.parameters)
        return (*super().accepted_arguments(), *in_requests, *self.rules.template_parameters)

    def fixed_inputs(self) -> dict[str, Any]:
        config = self.rules.config
        starts = [list(map(without_user, step.url)) for step in config.scraping]
        return super().fixed_inputs() | {
            "the config's start URLs": starts,
            "the config's parameters": sorted(config.parameters.items()),
            "the config's key": config.key,
            "the removal of duplicates": self.settings.getbool("WEBMINE_DEDUPE", True),
            "--offline": self.settings.getbool("WEBMINE_OFFLINE"),
            "the locale": self.settings.get("WEBMINE_LOCALE"),
            "the time zone": self.settings.get("WEBMINE_TIMEZONE"),
        }

    def default_feeds(self) -> dict[str, dict[str, Any]]:
        kind = self.rules.config.format
        if kind is None:
            return super().default_feeds()
        name = f"{file_stem(self.rules.name)}.{kind}"
        if self._is_input(Path(name)):  # x.json with "name": "x" and "format": "json"
            name = f"{file_stem(self.rules.name)}.records.{kind}"
        return {name: {"format": kind, "overwrite": True}}

    def begin(self) -> Iterator[Any]:
        return self._outputs(self._starts, None, is_start=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        # A request that is not ours, such as that of `scrapy parse`, is for the first step.
        state = RequestState.from_json(response.meta.get(STATE) or _FIRST_STEP)
        visit = self.visit_of(response.request)
        step, page = self.rules.steps[state.step], self.page_of(response)
        if state.check:
            return self._outputs(
                self._checker.read(state, visit, response.request, page), response, visit
            )
        observer = PageObserver(step, state, visit, response.request)
        observer.note_start()
        found: list[Found] = []
        try:
            if is_sitemap_or_form(step, state):
                found += self._follow_sitemap_or_form(step, page, observer.state_within(), response)
            elif step.step.discover:
                found += self._discover(step, page, state, response, observer)
            elif not (state.list_id and response.status == 204):  # past the last page
                if self._link_follower and step.is_first:
                    found += self._link_follower.links(page, state)
                found += self._read(step, page, state, response, observer)
        except PageError as error:
            visit.lose("foreign" if isinstance(error, ForeignPageError) else "failed", str(error))
            visit.reused = False  # the loss is this step's own, and counts
            if not state.hops:
                visit.to_stored_page = None
            observer.note_loss(page)
            found += self._join.page_lost(state, failed=visit.outcome == "failed")
        return self._outputs(found, response, visit)

    def page_lost(self, request: Request, visit: Visit) -> Iterator[Any]:
        state = RequestState.from_json(request.meta[STATE])
        step = self.rules.steps[state.step]
        if state.sitemap and visit.outcome == "missing":  # its pages are not known to be gone
            visit.lose("failed", visit.cause)
        paging = step.step.paging
        if state.list_id and paging and paging.by == "page" and visit.cause.startswith("HTTP 400"):
            visit.lose("missing", visit.cause)  # how WordPress and others say "no such page"
        if state.check:
            return iter(self._checker.read(state, visit, request, None))
        PageObserver(step, state, visit, request).note_loss()
        if visit.outcome == "skipped" and (state.list_id or not (state.source or state.hops)):
            # A list was not read, so its rows are not known to be gone.
            visit.counts[counters.PAGES_CUT] += 1
        # Nulls for a page that another run may well read must not replace what is stored.
        is_temporary = visit.outcome == "failed" or is_cut_short(visit.counts)
        return self._outputs(self._join.page_lost(state, is_temporary), None, visit)

    def requests_for(self, wanted: Iterable[NextRequest]) -> Iterator[Request]:
        self._checker.forget_sought()
        return (o for o in self._outputs(wanted, None) if isinstance(o, Request))

    def page_of(self, response: Response) -> Page:
        page, encoding = super().page_of(response), self.rules.config.encoding
        return page.read_as(encoding) if encoding else page

    def without_credentials(self, url: str) -> str:
        return super().without_credentials(self.access.with_user(url))

    def summary(self, counts: Counter[str]) -> Iterable[str]:
        yield from file_remark(counts, self.settings.get("WEBMINE_FILES"))
        yield from remarks(self.rules, counts)

    def _dataset_name(self) -> str:
        if type(self).dataset or self.name == GenericSpider.name:
            return type(self).dataset or self.rules.name
        takes_any_config = self.arguments.get("config") or self.arguments.get("wrapper")
        return f"{self.name}-{self.rules.name}" if takes_any_config else self.name

    def _is_input(self, path: Path) -> bool:
        wrappers = (step.wrapper for step in self.rules.config.scraping)
        names = (self.rules.source, self.arguments.get("urls"), *wrappers)
        inputs = [os.path.realpath(name) for name in names if isinstance(name, str)]
        return os.path.isfile(path) and os.path.realpath(path) in inputs  # noqa: PTH113

    def _steps_to_run(self) -> Iterable[StepRules]:
        return self.rules.steps.values()

    def _follow_sitemap_or_form(
        self, step: StepRules, page: Page, state: RequestState, response: Response
    ) -> list[NextRequest]:
        asked = response.meta.get("redirect_urls", [response.url])[0]
        requests = follow_sitemap_or_form(step, page, state, self.parameters, asked)
        if state.sitemap:
            visit = self.visit_of(response.request)
            visit.counts[counters.of_step(step.id, counters.STEP_SITEMAPS)] += 1
            visit.counts[counters.of_step(step.id, counters.STEP_LISTED)] += sum(
                not r.state.sitemap for r in requests
            )
        return requests

    def _discover(
        self,
        step: StepRules,
        page: Page,
        state: RequestState,
        response: Response,
        observer: PageObserver,
    ) -> Iterator[Found]:
        from webmine.traversal.discovering import discover

        assert step.step.discover is not None
        visit = self.visit_of(response.request)
        found = discover(step.step.discover, page, state, visit.url)
        yield from found.requests
        if found.item:
            yield from self._read(step, found.item, state, response, observer)
        elif found.objection:
            raise ForeignPageError(found.objection)
        else:
            visit.content = comparable_hash([request.url for request in found.requests])
            if not found.requests:
                observer.note_dead_end(page)

    def _read(
        self,
        step: StepRules,
        page: Page,
        state: RequestState,
        response: Response,
        observer: PageObserver,
    ) -> Iterator[Found]:
        visit = self.visit_of(response.request)
        extraction, template, content, warning = self._extractions.read(step, page, state, visit)
        visit.content = content
        count_extraction(step, extraction, visit.counts)
        if not step.matched(extraction):
            visit.to_stored_page = None  # a notice of an outage must not be served until it is due
        if warning:
            self._warn_once("", f"{page.url} {warning}")
        for topic, remark in extraction.remarks.items():
            self._warn_once(f"_{step.id} {topic}", f"{page.url}: {remark}")
        for name, message in extraction.unreadable:
            self._warn_once(name, f'{page.url}: field "{name}": {message}')
        self.crawler.signals.send_catch_log(
            page_extracted, step=step, page=page, extraction=extraction, visit=visit
        )
        observer.note_page(page, extraction, self._closing_steps)
        state = observer.state_within(len(extraction.records))
        self._edits.note(step, state, response, extraction)
        return self._join.page_read(state, page.url, extraction, visit.content, template)

    def _outputs(
        self,
        found: Iterable[Found],
        response: Response | None,
        visit: Visit | None = None,
        is_start: bool = False,
    ) -> Iterator[Any]:
        for output in found:
            if isinstance(output, NextRequest):
                step = self.rules.steps[output.state.step]
                request = self.process_request(self._request(output, step, is_start), step)
                if request is not None:
                    yield request
                elif not output.state.check:
                    yield from self._outputs(self._join.page_lost(output.state), None, visit)
            elif isinstance(output, LeftOut):
                self._leave_out(output, visit or Visit(""))
            elif not self._has_record_hook:
                yield output
            else:
                yield from through_hook(self, output, response, visit or Visit(""))

    def _leave_out(self, row: LeftOut, visit: Visit) -> None:
        if row.error:
            self._warn_once("_where", f"{row.values['_url']}: {row.error}")
            visit.counts[counters.RECORDS_FAILED] += 1
            return
        visit.counts[counters.DROPPED_BY_WHERE] += 1
        self.crawler.stats.inc_value(counters.as_stat(counters.DROPPED_BY_WHERE))
        if row.is_certain:
            visit.observations.append(left_out(row, self.crawl_shape.own_pages))

    def _request(self, next_request: NextRequest, step: StepRules, is_start: bool) -> Request:
        state = next_request.state
        if state.check == "link":  # no step reads that page
            return self.request(next_request.url, self.parse, state.to_json(), meta=check_meta())
        sent = self._requests.submission(step, next_request)
        depth = step.depth + state.forms
        return self.request(
            sent.url,
            self.parse,
            state.to_json(),
            is_start=is_start,
            meta=meta_for(
                self.rules, step, next_request, self._requests.variant(step, next_request)
            ),
            method=sent.method,
            headers=self._requests.headers(step, next_request, sent),
            body=sent.body,
            encoding=sent.codec,
            # Deeper steps go first, so records come early and the frontier stays short.
            priority=depth - 1 if state.sitemap else depth,
        )

    def _load_rules(self, settings: BaseSettings) -> Rules:
        wrapper = self.arguments.get("wrapper")
        if wrapper and self.arguments.get("config"):
            raise InputError("give config= or wrapper=, not both")
        source = wrapper or self.config
        if not source:
            raise InputError("say what to crawl: -a config=FILE, or -a wrapper=FILE -a url=URL")
        if isinstance(source, Rules):
            return source
        found = read_source(source)
        return Rules(
            found.document,
            found.label,
            default_name=found.name,
            folder=None if is_confined(settings) else found.folder,
            extractors=settings.getdict("WEBMINE_EXTRACTORS"),
        )

    def _set_private_headers(self) -> None:
        headers = self.access.headers
        # All are needed at once: a resumed run sends stored requests before it has begun again.
        if headers or self._starts.may_hold_credentials:
            for start in self._starts:
                self.private_headers.setdefault(origin_of(start.url), dict(headers))
                self.without_credentials(start.url)

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self.logger.warning("%s", message)
