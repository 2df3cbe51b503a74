"""The spider behind `webmine feeds poll`. Its records are the entries that are new."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.asyncio import run_in_thread

from webmine import components, counters
from webmine.component_setup import visible_secrets
from webmine.downloader.refusals import MissingLogin
from webmine.errors import InputError, PageError
from webmine.extractors.conditions import given_condition
from webmine.feeds.arguments import count_argument, yes_or_no
from webmine.feeds.discovery.mining import why_no_feed
from webmine.feeds.downloading import confirm, moved_to
from webmine.feeds.model import STORED_ENTRY_COLUMNS
from webmine.meta_keys import MAY_BE_PRIVATE, REVISIT_POLICY, STATE, WANTED_KINDS
from webmine.output.checks import is_all_held_back
from webmine.page.urls import login_headers, origin_of, page_key
from webmine.policies.feed_life import is_due
from webmine.policies.feed_schedule import max_age_of
from webmine.policies.health import parse_retry_after
from webmine.run.run import Run
from webmine.run.spider_protocol import HeadersByOrigin
from webmine.run.verdict import SpiderFacts
from webmine.run.visit import Visit
from webmine.signals import run_ended
from webmine.store import feeds, records, runs
from webmine.store.database import Store
from webmine.store.feeds import StoredFeed
from webmine.store.feeds_updates import FeedDownload, FeedMove, save_failure, save_poll
from webmine.store.location import OFF, store_location
from webmine.store.runs import RunPlan
from webmine.traversal.step_counts import count_line
from webmine.values.columns import URL_COLUMN
from webmine.values.durations import format_duration
from webmine.values.hashing import hash_bytes

from .base import WebmineSpider

if TYPE_CHECKING:
    from scrapy.http import Response
    from scrapy.settings import BaseSettings
    from twisted.python.failure import Failure

# A host that asks for a longer rest is left for the next poll.
MAX_WAIT_SECONDS = 60
# An interrupted poll is looked for among so many of the latest.
POLLS_LOOKED_AT = 200
# Refusals that are no fault of the feed: it was not tried, and stays due.
_PUT_OFF = ("host_given_up", "budget", "stopping")
_NEEDS_LOGIN = "; import its address again, with USER:PASSWORD@ before the host"
_NOTES = {
    counters.FEEDS_CHANGED: "changed",
    counters.FEEDS_UNCHANGED: "unchanged",
    counters.FEEDS_MOVED: "moved",
    counters.FEEDS_GONE: "gone",
    counters.FEEDS_FAILED: "failed",
    counters.FEEDS_PUT_OFF: "put off",
}


class PollSpider(WebmineSpider):
    """Fetches the stored feeds that are due, and gives their new entries."""

    name = "poll"
    argument_names = ("all", "ids", "where")
    refuses_other_arguments = True
    declares_all_columns = True
    columns = (*STORED_ENTRY_COLUMNS, URL_COLUMN)

    def prepare(self, settings: BaseSettings) -> None:
        if store_location(settings.get("WEBMINE_STORE")) == OFF:
            raise InputError("polling needs the store, and WEBMINE_STORE is off")
        self._everything = yes_or_no(self.arguments, "all", default=False)
        ids = str(self.arguments.get("ids") or "").replace(",", " ").split()
        self._ids = [count_argument({"ids": text}, "ids", 0) for text in ids]
        self._where = given_condition(self.arguments.get("where"), self.columns)
        # The next poll is the retry: it honours Retry-After without holding this one up.
        settings.setdict({"RETRY_ENABLED": False, "WEBMINE_MAX_WAIT": MAX_WAIT_SECONDS}, "spider")
        components.FIRST_BYTES.enable(settings)
        self.crawler.signals.connect(self._drop_copies, run_ended)

    def default_feeds(self) -> dict[str, dict[str, Any]]:
        return {} if sys.stdout.isatty() else super().default_feeds()

    def plan_run(self) -> RunPlan:
        """Go on with an interrupted poll: the store knows its entries, and no file has them yet."""
        plan = super().plan_run()
        if plan.name or not is_all_held_back(self.crawler):
            return plan
        with Store(self.settings.get("WEBMINE_STORE")) as store:
            latest = runs.list_runs(store, plan.dataset, POLLS_LOOKED_AT)
        for run in reversed(latest):
            is_alike = (run.scope, run.details.get("inputs")) == (plan.scope, plan.inputs)
            if is_alike and run.status == "interrupted" and not run.named_by_user:
                self.logger.warning("going on with the poll %s, which was interrupted", run.name)
                return replace(plan, name=run.name)
        return plan

    def begin(self) -> Iterator[Request]:
        for feed in self._due_feeds():
            state = {"id": feed.id, "body": feed.body_hash, "sighted": feed.is_only_sighted}
            yield self.request(
                feed.url,
                self.parse,
                state | {"has_login": bool(feed.login)},
                is_start=True,
                meta={
                    WANTED_KINDS: ["feed"],
                    REVISIT_POLICY: "always",
                    MAY_BE_PRIVATE: feed.may_be_private,
                },
                # Failures make a host rest, so its sound feeds go first.
                priority=-feed.life.failures,
            )

    def private_headers_of(self, request: Request) -> HeadersByOrigin:
        """Each feed has its own login, which is read here so that no stored request holds it."""
        state = request.meta.get(STATE, {})
        if not state.get("has_login"):
            return {}
        feed = self.current_run().look_up(partial(feeds.get, feed_id=state["id"]))
        if not (feed and feed.login):
            return {}
        try:
            login = feed.login.filled(visible_secrets(self.settings))
        except InputError as error:
            raise MissingLogin(str(error)) from None
        return {origin_of(login): login_headers(login)}

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        state, visit = response.meta[STATE], self.visit_of(response.request)
        page, run, found = self.page_of(response), self.current_run(), None
        try:
            if hash_bytes(page.body) != state["body"]:
                found = await run_in_thread(confirm, page)
                if found is None:
                    raise PageError(why_no_feed(page))
        except PageError as error:
            self._failed(state, visit, str(error), is_gone=state["sighted"])
            return
        urls = [*response.meta.get("redirect_urls", ()), response.url]
        address = moved_to(urls, response.meta.get("redirect_reasons", ()))
        has_moved = page_key(address) != page_key(urls[0])
        move = (
            FeedMove(address, response.meta.get(MAY_BE_PRIVATE) is not False) if has_moved else None
        )
        max_age = max_age_of(page.headers.get("cache-control", ""))
        download = FeedDownload(found, run.id, time.time(), max_age)
        save = partial(save_poll, feed_id=state["id"], download=download, moved_to=move)
        entries = await run.store.wait.when_ready(lambda: run.transact(save))
        visit.counts[counters.FEEDS_CHANGED if entries else counters.FEEDS_UNCHANGED] += 1
        if has_moved:
            visit.counts[counters.FEEDS_MOVED] += 1
        for entry in entries or ():
            record = {**entry, "_url": response.url}
            if self._where is None or self._where.holds(record):
                yield self.record(record)
            else:
                visit.counts[counters.DROPPED_BY_WHERE] += 1

    def request_failed(self, failure: Failure) -> Iterable[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        outputs, error = super().request_failed(failure), failure.value
        state, visit = request.meta[STATE], self.visit_of(request)
        if getattr(error, "reason", None) in _PUT_OFF:
            visit.counts[counters.FEEDS_PUT_OFF] += 1
            visit.outcome = "skipped" if visit.outcome == "failed" else visit.outcome
        elif isinstance(error, HttpError):
            status, headers = error.response.status, self.page_of(error.response).headers
            asked = headers.get("retry-after", ""), headers.get("date", "")
            is_gone = status == 410 or (status == 404 and state["sighted"])
            cause = visit.cause + _NEEDS_LOGIN if status == 401 else visit.cause
            self._failed(state, visit, cause, is_gone, parse_retry_after(*asked, time.time()))
        else:
            self._failed(state, visit, visit.cause)
        return outputs

    def verdict_facts(self) -> SpiderFacts:
        return SpiderFacts("entries")

    def summary(self, counts: Counter[str]) -> Iterator[str]:
        yield from count_line("feeds", _NOTES, counts)
        _, first_due = self.current_run().look_up(feeds.overview) or (0, None)
        if first_due and first_due > time.time():
            yield f"the next feed is due in {format_duration(first_due - time.time())}"

    def _due_feeds(self) -> Iterator[StoredFeed]:
        run, now = self.current_run(), time.time()
        for feed_id in self._ids:
            feed = run.look_up(partial(feeds.get, feed_id=feed_id))
            if feed and is_due(feed.life, now, everything=True):
                yield feed
            else:
                why = "is gone, or its server asks for a rest" if feed else "does not exist"
                self.logger.warning("feed %d %s", feed_id, why)
        after: int | None = None if self._ids else 0
        while after is not None:
            query = partial(feeds.next_due, after_id=after, now=now, everything=self._everything)
            due, after = run.look_up(query) or ([], None)
            yield from due

    def _failed(
        self,
        state: dict[str, Any],
        visit: Visit,
        cause: str,
        is_gone: bool = False,
        retry_after: float | None = None,
    ) -> None:
        visit.lose("missing" if is_gone else "failed", cause)
        visit.counts[counters.FEEDS_GONE if is_gone else counters.FEEDS_FAILED] += 1
        now = time.time()
        visit.writes.append(
            lambda db: save_failure(db, state["id"], now, cause, retry_after, is_gone)
        )

    def _drop_copies(self, run: Run) -> None:
        """The run's records are copies of entries, which only a resumed run would need."""
        if run.verdict and not run.verdict.resumable and not run.stored.named_by_user:
            run.transact(partial(records.discard_found, run_id=run.id))
