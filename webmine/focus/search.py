"""Meta search: ask several sources, and merge their hits by rank.

The merge is reciprocal rank fusion (Cormack, Clarke and Büttcher, SIGIR 2009), which needs no
scores that compare across sources. These are calls to APIs that the user has named, so they go
straight out rather than through the crawler and its robots.txt rules.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any, Protocol
from urllib.error import HTTPError
from urllib.parse import urlencode

from webmine.errors import InputError, MissingExtraError, WebmineError
from webmine.focus.topic import Search, Topic
from webmine.page.urls import canonical, is_web_url, without_user
from webmine.plain_http import open_url

FUSION_CONSTANT = 60
MAX_PAGES = 10
MAX_ANSWER_BYTES = 8 * 1024 * 1024
TIMEOUT_SECONDS = 20
SEARXNG_VARIABLE = "WEBMINE_SEARXNG_URL"
BRAVE_VARIABLE = "WEBMINE_BRAVE_KEY"


class SearchError(WebmineError):
    """One source failed. The search goes on with the others."""


class SearchSource(Protocol):
    """A search engine that can be asked for pages of hits."""

    @property
    def name(self) -> str: ...

    def search(self, query: str, page: int) -> list[str]:
        """Return a page's URLs, or none past the end. Pages count from 0. Raises SearchError."""


@dataclass(frozen=True)
class SearxNG:
    """A SearXNG instance, asked through its JSON API."""

    url: str = field(repr=False)

    @property
    def name(self) -> str:
        # Not by parsing: an address whose password holds a bare "/" must not be shown either.
        host = self.url.rpartition("@")[2].rpartition("://")[2].partition("/")[0]
        return f"SearXNG at {host}"

    def search(self, query: str, page: int) -> list[str]:
        url = self.url.partition("?")[0].rstrip("/").removesuffix("/search") + "/search"
        hints = {
            401: "it needs the right USER:PASSWORD@ before the host of its address",
            403: 'add "json" to search.formats in its settings.yml',
        }
        answer = _get_json(url, {"q": query, "format": "json", "pageno": page + 1}, {}, hints)
        hits = _hits(answer.get("results"), "url")
        failed = answer.get("unresponsive_engines")
        if failed and not hits and page == 0:
            raise SearchError(f"its engines did not answer: {json.dumps(failed)[:200]}")
        return hits


@dataclass(frozen=True)
class Brave:
    """The Brave Search API."""

    key: str = field(repr=False)
    url: str = "https://api.search.brave.com/res/v1/web/search"
    name: str = "Brave"

    def search(self, query: str, page: int) -> list[str]:
        if not (self.key.isascii() and self.key.isprintable()):
            raise SearchError("the key holds characters that no key has")
        hints = dict.fromkeys((401, 403, 422), "check the key") | {429: "the quota is used up"}
        words = {"q": query, "count": 20, "offset": page}
        web = _get_json(self.url, words, {"X-Subscription-Token": self.key}, hints).get("web")
        return _hits(web.get("results") if isinstance(web, dict) else [], "url")


class Ddgs:
    """The search engines that the `ddgs` library queries, which need no key."""

    name = "ddgs"

    def search(self, query: str, page: int) -> list[str]:
        try:
            from ddgs import DDGS
        except ImportError:
            raise SearchError(str(MissingExtraError("It", "focus"))) from None
        try:
            found = DDGS(timeout=TIMEOUT_SECONDS).text(query, max_results=20, page=page + 1)
        except Exception as error:  # it passes on whatever its back ends raise
            if "no results" not in str(error).lower():
                raise SearchError(str(error)[:200]) from None
            found = []
        # ddgs takes an engine's 429 or 403 for an empty page, so the two cannot be told apart.
        if not found and page == 0:
            raise SearchError("no engine gave a hit; they may all be limiting this address's rate")
        return _hits(found, "href")


def sources_for(topic: Topic, environment: Mapping[str, str] = os.environ) -> list[SearchSource]:
    """Return the sources that the topic names, or else those that the environment does.

    ddgs is the default only for a `query`, because the terms of examples may come from private
    files.
    """
    if topic.search is None and topic.start and not topic.query:
        return []
    named = topic.search or Search()
    sources: list[SearchSource] = [SearxNG(url) for url in named.searxng]
    if named.brave:
        variable = named.brave.removeprefix("${env:").removesuffix("}")
        if not environment.get(variable):
            raise InputError(f"search.brave: the variable {variable} is not set")
        sources.append(Brave(environment[variable].strip()))
    if named.ddgs:
        sources.append(Ddgs())
    if not sources:
        if url := environment.get(SEARXNG_VARIABLE):
            sources.append(SearxNG(url))
        if key := environment.get(BRAVE_VARIABLE):
            sources.append(Brave(key.strip()))
    may_default = topic.query and "ddgs" not in named.model_fields_set
    return sources or ([Ddgs()] if may_default else [])


def meta_search(
    sources: Sequence[SearchSource],
    query: str,
    wanted: int,
    warn: Callable[[str], object],
    spend: Callable[[], bool] = lambda: True,
) -> list[str]:
    """Return the merged hits, best first. `spend` is asked before each request, and may refuse.

    Every source gives its first page before any gives a second.
    """
    rankings: list[dict[str, str]] = [{} for _ in sources]
    active = list(range(len(sources)))
    for page in range(MAX_PAGES):
        for index in list(active):
            ranking, hits = rankings[index], []
            try:
                hits = sources[index].search(query, page) if spend() else []
            except SearchError as error:
                warn(f"The search source {sources[index].name} failed: {error}")
            before = len(ranking)
            for hit in hits:
                ranking.setdefault(canonical(hit), hit)
            if not before < len(ranking) < wanted:
                active.remove(index)
    return merge(ranking.values() for ranking in rankings)


def merge(rankings: Iterable[Iterable[str]]) -> list[str]:
    votes: defaultdict[str, float] = defaultdict(float)
    hits: dict[str, str] = {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking, 1):
            key = canonical(hit)
            votes[key] += 1 / (FUSION_CONSTANT + rank)
            hits.setdefault(key, hit)
    return [hits[key] for key in sorted(votes, key=lambda key: -votes[key])]


def _get_json(
    url: str, query: dict[str, Any], headers: dict[str, str], hints: dict[int, str]
) -> dict[str, Any]:
    if not is_web_url(url):
        raise SearchError("its address is not an http(s) URL")
    headers = {"Accept": "application/json", **headers}
    try:
        with open_url(f"{url}?{urlencode(query)}", headers, TIMEOUT_SECONDS) as response:
            body = response.read(MAX_ANSWER_BYTES)
    except HTTPError as error:
        moved = without_user(error.headers.get("Location", "")).partition("?")[0]
        hint = f"it has moved to {moved}" if moved else hints.get(error.code, error.reason)
        error.close()
        raise SearchError(f"HTTP {error.code}: {hint}") from None
    except (OSError, HTTPException, ValueError) as error:
        raise SearchError(str(getattr(error, "reason", error))) from None
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise SearchError("its answer is not a JSON object")
    return answer


def _hits(results: Any, url_key: str) -> list[str]:
    entries = results if isinstance(results, list) else []
    urls = (str(entry.get(url_key)) for entry in entries if isinstance(entry, dict))
    return list(filter(is_web_url, urls))
