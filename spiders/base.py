"""What all of webmine's spiders share: arguments, the run, lost pages and resuming."""

import json
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from webmine import counters
from webmine.config.url_lists import given_urls
from webmine.downloader.failure_messages import loss_of_error
from webmine.downloader.responses import page_of
from webmine.errors import InputError, did_you_mean
from webmine.meta_keys import STATE, USER_GIVEN_URL
from webmine.output.shared import replays
from webmine.page.page import Page
from webmine.page.urls import login_headers, origin_of, without_user
from webmine.run.job_folder import run_kept_in
from webmine.run.run import Run, required_run_of
from webmine.run.spider_protocol import ConfigSpider, CrawlSpider, HeadersByOrigin
from webmine.run.visit import Visit
from webmine.store.records import found_in
from webmine.store.runs import RunPlan
from webmine.traversal.request_state import CrawledRecord, RecordOrigin
from webmine.values.columns import Record
from webmine.values.hashing import stable_hash

_ADDON = "webmine.addon.Addon"
_MAX_RUN_NAME = 200


class WebmineSpider(Spider, CrawlSpider):
    """The base of webmine's spiders: a spider whose run is stored, judged and can be resumed.

    A subclass reads `self.arguments` in `prepare`, and gives its first requests in `begin`.
    It makes requests with `request`, so that they can be stored, resumed and shared by workers.
    """

    # The `-a` names that the spider takes, besides `run` and `only`.
    argument_names: ClassVar[Sequence[str]] = ()
    # True refuses other arguments. It is not inherited, since a subclass may read any argument.
    refuses_other_arguments: ClassVar[bool] = False

    # The name of the records' history in the store.
    dataset = ""
    # Changes whenever the spider would read a page differently.
    rules_digest = ""
    takes_workers = True

    def __init__(self, *args: Any, **arguments: Any) -> None:
        super().__init__(*args)
        self.arguments: dict[str, Any] = arguments
        # Headers for one origin alone, added at the last moment so that they are never stored.
        self.private_headers: dict[tuple[str, str, int], dict[str, str]] = {}
        self._urls_in_file: list[str] = []
        for name, value in arguments.items():
            # As in any spider, arguments are attributes, but none may replace a part of ours.
            if not hasattr(WebmineSpider, name) and not callable(getattr(type(self), name, None)):
                vars(self).setdefault(name, value)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        if not any(_ADDON in f"{addon}" for addon in settings["ADDONS"]):
            # The setting as a whole needs the priority, or a command's own would replace it.
            priority = max(settings.getpriority("ADDONS") or 0, SETTINGS_PRIORITIES["spider"])
            settings.set("ADDONS", {**settings["ADDONS"], _ADDON: 0}, priority)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **arguments)
        spider.prepare(crawler.settings)
        spider._check_arguments(crawler.settings)
        if not crawler.settings.getdict("FEEDS") and (feeds := spider.default_feeds()):
            crawler.settings.set("FEEDS", feeds, "spider")
        return spider

    def prepare(self, settings: BaseSettings) -> None:
        """Check the arguments, raising `InputError`, and change settings while that is possible."""

    def begin(self) -> Iterable[Any]:
        """Give the first requests. A resumed run calls this again, and repeats none of them."""
        return ()

    def page_lost(self, request: Request, visit: Visit) -> Iterable[Any]:
        """Give what should be written for a page that was not read; `visit.outcome` says why."""
        return ()

    def private_headers_of(self, request: Request) -> HeadersByOrigin:
        return self.private_headers

    def default_feeds(self) -> dict[str, dict[str, Any]]:
        """Where records go with no -o or -O."""
        # Scrapyd, which passes `_job`, would copy stdout into its own log.
        by_command = "WEBMINE_COMMAND" in self.settings and "_job" not in self.arguments
        return {"stdout:": {"format": "jsonl"}} if by_command else {}

    def accepted_arguments(self) -> Iterable[str]:
        return (*self.argument_names, "run", "only")

    def plan_run(self) -> RunPlan:
        # Runs with other arguments cover another part of the site, and have another scope.
        scoping = {
            name: value
            for name, value in self.arguments.items()
            if name not in ("run", "only", "config", "wrapper") and not name.startswith("_")
        }
        return RunPlan(
            self.dataset or self.name,
            self.name,
            self.arguments.get("run") or run_kept_in(self.settings.get("JOBDIR")),
            stable_hash(sorted(scoping.items())),
            self.rules_digest,
            self.columns,
            self.key,
            {name: stable_hash(value) for name, value in self.fixed_inputs().items()},
        )

    def fixed_inputs(self) -> dict[str, Any]:
        """Give what else must not change until a run ends, by the name to tell the user."""
        return {
            "the URLs in the urls= file": list(map(without_user, self._urls_in_file)),
            "only=": self.settings.get("WEBMINE_ONLY") or None,
        }

    async def start(self) -> AsyncIterator[Any]:
        run = self.current_run()
        if replays(run):
            for found in found_in(run.store, run.id, run.last_record_before):
                if found.written:
                    yield CrawledRecord.of(json.loads(found.data), RecordOrigin(replayed=True))
        if run.worker_id is not None:
            for output in self.begin():
                yield output

    def request(
        self,
        url: str,
        callback: Callable[..., Any],
        state: Mapping[str, Any] | None = None,
        *,
        is_start: bool = False,
        meta: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Request:
        """Make a request. `state` is JSON, and comes back as `response.meta["webmine"]`."""
        meta = {STATE: state or {}, **(meta or {})}
        if is_start:
            meta[USER_GIVEN_URL] = True
            url = self.without_credentials(url)
        return Request(url, callback, errback=self.request_failed, meta=meta, **options)

    def request_failed(self, failure: Failure) -> Iterable[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        visit, error = self.visit_of(request), failure.value
        assert error is not None
        visit.lose(*loss_of_error(error))
        if visit.outcome == "skipped":
            visit.counts[counters.skipped(getattr(error, "reason", "ignored"))] += 1
        outputs = () if visit.outcome == "stopped" else self.page_lost(request, visit)
        # Only for an HTTP error does Scrapy pass an errback's outputs to the spider middlewares.
        is_seen = isinstance(error, HttpError)
        return outputs if is_seen else self.current_run().journal.track(visit, outputs)

    def record(self, values: Record, position: str = "") -> CrawledRecord:
        """Mark values as clean, with the text by which `webmine export` sorts them."""
        return CrawledRecord.of(values, RecordOrigin(position))

    def current_run(self) -> Run:
        return self._run

    @cached_property
    def _run(self) -> Run:
        return required_run_of(self.crawler)

    def visit_of(self, request: Request | None) -> Visit:
        assert request is not None
        return self.current_run().journal.visit_of(request)

    def page_of(self, response: Response) -> Page:
        """Return the response as a `Page`, which decodes and parses it as a browser would."""
        return page_of(response)

    def listed_urls(self) -> list[str]:
        """The URLs in the file that `urls=` names, else a subclass's `start_urls`."""
        if file := self.arguments.get("urls"):
            self._urls_in_file = given_urls(file)
            return list(self._urls_in_file)
        return [] if self.arguments.get("url") else list(self.start_urls)

    def without_credentials(self, url: str) -> str:
        """Move a URL's user and password into a header for its origin, out of logs and records."""
        if not (headers := login_headers(url)):
            return url
        self.private_headers.setdefault(origin_of(url), {}).update(headers)
        return without_user(url)

    def _check_arguments(self, settings: BaseSettings) -> None:
        if settings.getbool("WEBMINE_OFFLINE") and not isinstance(self, ConfigSpider):
            raise InputError(f"--offline is for a config, and not for the {self.name} spider")
        only = str(self.arguments.get("only") or "").lower()
        if only not in ("", "new", "changed"):
            hint = did_you_mean(only, ("new", "changed"))
            raise InputError(f'only={only}: it takes "new" or "changed".{hint}')
        if only:
            settings.set("WEBMINE_ONLY", only, "spider")
        if len(str(self.arguments.get("run") or "")) > _MAX_RUN_NAME:
            raise InputError(f"run= may have at most {_MAX_RUN_NAME} characters")
        if not vars(type(self)).get("refuses_other_arguments"):
            return
        known, feeds = list(self.accepted_arguments()), " ".join(map(str, settings["FEEDS"]))
        for name in self.arguments:
            if name not in known and not name.startswith("_") and f"%({name})" not in feeds:
                hint = did_you_mean(name, known) or f" It takes: {', '.join(known)}."
                raise InputError(f'the {self.name} spider has no argument "{name}".{hint}')
