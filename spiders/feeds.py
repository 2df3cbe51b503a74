"""The spider that mines sites for feeds. Its four stages are in `webmine.feeds`."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.utils.asyncio import run_in_thread

from webmine import components, counters
from webmine.config.url_lists import given_urls
from webmine.config.url_templates import check_web_url
from webmine.errors import InputError, PageError
from webmine.feeds.addresses import feed_address
from webmine.feeds.arguments import count_argument, yes_or_no
from webmine.feeds.discovery.classifier import LinkClassifier
from webmine.feeds.discovery.crawling import DEFAULT_DEPTH, LinkToVisit, Walk
from webmine.feeds.discovery.dead_ends import DeadEnds
from webmine.feeds.discovery.mining import MinedLink, header_links, link_to, listed_links, mine
from webmine.feeds.discovery.stage_counts import funnel_lines
from webmine.feeds.downloading import Confirmed, address_to_keep, confirm
from webmine.feeds.filtering import Kind, sniff
from webmine.feeds.opml import read_opml
from webmine.meta_keys import (
    DEDUPE_SALT,
    IS_EXPLORED,
    MAY_BE_PRIVATE,
    REVISIT_POLICY,
    STATE,
    WANTED_KINDS,
)
from webmine.page.page import Page
from webmine.page.urls import is_web_url, page_key, resolve, site_of
from webmine.policies.feed_schedule import max_age_of
from webmine.run.request_keys import request_key
from webmine.run.visit import Visit
from webmine.store import feeds_outcomes
from webmine.store.feeds_updates import DiscoveredFeed, FeedDownload, save_finding
from webmine.values.columns import URL_COLUMN, Column, Record

from .base import WebmineSpider

if TYPE_CHECKING:
    from scrapy.http import Response
    from scrapy.settings import BaseSettings

MAX_REDIRECTS = 10
_REDIRECTS = [301, 302, 303, 307, 308]


class FeedsSpider(WebmineSpider):
    """Walks sites, finds their feeds, and stores them to be polled."""

    name = "feeds"
    argument_names = ("url", "urls", "links", "depth", "budget", "other_sites", "guess", "thorough")
    refuses_other_arguments = True
    key = ("url",)
    declares_all_columns = True
    columns = (
        *(Column("url", "url"), Column("title"), Column("link", "url"), Column("description")),
        *(Column("language"), Column("format")),
        *(Column("published", "datetime"), Column("updated", "datetime")),
        *(Column("entries", "integer"), Column("last_post", "datetime")),
        *(Column("found_by"), Column("found_on", "url"), URL_COLUMN),
    )

    def prepare(self, settings: BaseSettings) -> None:
        arguments = self.arguments
        url, links = arguments.get("url"), arguments.get("links")
        given = [check_web_url(feed_address(url) or url)] if url else []
        self._starts = list(map(self.without_credentials, given + self.listed_urls()))
        saved = given_urls(links) if links else []
        self._saved_links = list(map(self.without_credentials, saved))
        if not self._starts and not self._saved_links:
            raise InputError("say where to look: -a url=URL, -a urls=FILE or -a links=FILE")
        self._depth = count_argument(arguments, "depth", DEFAULT_DEPTH)
        self._other_sites = yes_or_no(arguments, "other_sites", default=False)
        self._guesses = yes_or_no(arguments, "guess", default=True)
        if budget := count_argument(arguments, "budget", 0, least=1):
            settings.set("WEBMINE_BUDGET", budget, "spider")
        components.FIRST_BYTES.enable(settings)
        self.dead_ends = DeadEnds()
        if not yes_or_no(arguments, "thorough", default=False):
            components.DEAD_ENDS.enable(settings)

    @cached_property
    def _walk(self) -> Walk:
        run = self.current_run()
        run.transact(feeds_outcomes.forget_old)
        classifier = LinkClassifier(run.look_up(feeds_outcomes.recent) or ())
        return Walk(classifier, self._depth, self._other_sites)

    def fixed_inputs(self) -> dict[str, Any]:
        return super().fixed_inputs() | {"the URLs in the links= file": self._saved_links}

    def begin(self) -> Iterator[Request]:
        yield from self._requests(map(self._walk.start, self._starts))
        yield from self._requests(self._walk.listed(map(link_to, self._saved_links)))

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        target, visit = LinkToVisit.from_json(response.meta[STATE]), self.visit_of(response.request)
        outputs: list[Any] = []
        if response.status in _REDIRECTS:
            outputs += self._follow_redirect(target, response, visit)
        else:
            page, found = self.page_of(response), None
            kind = sniff(page.body, complete=True)
            try:
                if kind is Kind.FEED and (found := await run_in_thread(confirm, page)):
                    outputs += self._report(target, response, found, visit)
                else:
                    outputs += self._requests(self._mine(target, page, kind, visit))
            except PageError as error:
                visit.lose("skipped" if target.detours else "failed", str(error))
            self._note_outcome(target, visit, kind, is_feed=found is not None)
            if kind is Kind.HTML and Kind.HTML.value in target.wanted:
                self.dead_ends.note_page(target, page.body)
            else:
                self.dead_ends.note(target, bool(found) or kind is Kind.OPML or not target.detours)
        for output in outputs:
            yield output

    def page_lost(self, request: Request, visit: Visit) -> Iterable[Any]:
        target = LinkToVisit.from_json(request.meta[STATE])
        if visit.outcome != "skipped":
            self._note_outcome(target, visit, None, is_feed=False)
        if visit.outcome == "missing":
            self.dead_ends.note(target, is_hit=False)
        if target.detours and visit.outcome == "failed":
            # Most candidates are no feeds, and a dead one takes nothing from the walk.
            if not target.is_guess:
                visit.counts[counters.FEEDS_UNREACHABLE] += 1
            self.logger.info("%s: %s", request.url, visit.cause)
        if target.detours and visit.outcome != "skipped":
            visit.is_page = False
        return ()

    def summary(self, counts: Counter[str]) -> Iterable[str]:
        return funnel_lines(counts, listed=len(self._saved_links))

    def _mine(
        self, target: LinkToVisit, page: Page, kind: Kind | None, visit: Visit
    ) -> list[LinkToVisit]:
        links: list[MinedLink]
        guesses: list[LinkToVisit] = []
        if kind is Kind.OPML:
            outline = read_opml(page)
            links = listed_links(outline) if outline else []
        elif Kind.HTML.value in target.wanted:
            # A scrap of HTML with few tags passes for "other", and is short enough to be whole.
            is_page = kind is Kind.HTML or "html" in page.headers.get("content-type", "")
            links = mine(page) if is_page else list(header_links(page))
            guesses += self._walk.guesses(target, page.url) if self._guesses else ()
        else:
            return []
        visit.counts[counters.FEEDS_LINKS] += len(links) + len(guesses)
        return [*self._walk.onward(target, page.url, links), *guesses]

    def _report(
        self, target: LinkToVisit, response: Response, found: Confirmed, visit: Visit
    ) -> Iterator[Record]:
        assert response.request is not None
        run, urls = self.current_run(), [*target.urls[:-1], response.url]
        url = address_to_keep(urls, [status for status, _ in target.redirects])
        is_private = response.meta.get(MAY_BE_PRIVATE) is not False
        key = request_key(response.request)
        finding = DiscoveredFeed([url, *urls], target.link.way, target.found_on, is_private, key)
        max_age = max_age_of(self.page_of(response).headers.get("cache-control", ""))
        download = FeedDownload(found, run.id, time.time(), max_age)
        if feed := run.transact(partial(save_finding, finding=finding, download=download)):
            visit.counts[counters.FEEDS_DISTINCT] += 1
            values = {**feed.description(), "_url": response.url}
            # An address from an earlier run, on another site, may be dead by now.
            values |= {} if site_of(feed.url) == site_of(url) else {"url": url}
            yield self.record(values, position=url)

    def _note_outcome(
        self, target: LinkToVisit, visit: Visit, kind: Kind | None, is_feed: bool
    ) -> None:
        if not target.link.signs and kind is not Kind.FEED:
            return
        stages = {
            counters.FEEDS_LINKS: not target.clicks,  # a start URL that is a feed itself
            counters.FEEDS_CANDIDATES: True,
            counters.FEEDS_PASSED: kind is Kind.FEED,
            counters.FEEDS_VALID: is_feed,
        }
        visit.counts.update(stage for stage, is_reached in stages.items() if is_reached)
        # A server's trouble says nothing of the link, and a list of feeds is no mistake.
        if visit.outcome != "failed" and kind is not Kind.OPML and target.clicks:
            self._walk.classifier.learn(target.link, is_feed)
            visit.writes.append(
                lambda db: feeds_outcomes.save(db, target.link, is_feed, time.time())
            )

    def _follow_redirect(
        self, target: LinkToVisit, response: Response, visit: Visit
    ) -> Iterator[Request]:
        """Redirects go through the frontier, so that many ways to one URL fetch it once."""
        location = (response.headers.get("Location") or b"").decode("utf-8", "replace")
        url = resolve(response.url, location) if location.strip() else None
        if url and not is_web_url(url):
            url = feed_address(url)
        if url is None or len(target.redirects) >= MAX_REDIRECTS:
            cause = "it redirects too many times" if url else "it redirects to no http(s) URL"
            visit.lose("skipped" if target.clicks else "failed", cause)
            return
        visit.is_page = False
        yield from self._requests([target.redirected(response.status, url)])

    def _requests(self, targets: Iterable[LinkToVisit]) -> Iterator[Request]:
        for target in targets:
            *earlier, url = target.urls
            meta: dict[str, Any] = {WANTED_KINDS: target.wanted, REVISIT_POLICY: False}
            meta |= {"handle_httpstatus_list": _REDIRECTS, "allow_offsite": bool(target.detours)}
            meta |= {IS_EXPLORED: bool(target.clicks and not target.detours)}
            if target.is_guess:
                meta["dont_retry"] = True
            if page_key(url) in map(page_key, earlier):  # sent back, as with a cookie now set
                meta[DEDUPE_SALT] = f"redirect {len(earlier)}"
            try:
                yield self.request(
                    url,
                    self.parse,
                    target.to_json(),
                    is_start=not target.clicks,
                    meta=meta,
                    priority=target.priority,
                )
            except ValueError as error:
                self.logger.info("%s cannot be requested: %s", url, error)
