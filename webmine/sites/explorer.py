"""Decide which of a site's pages to fetch next, and when enough is known. There is no I/O here.

A page is worth fetching if it may lead to many items, or if it is a sample of many addresses. The
crawl that follows reuses what was fetched, so only pages that it has no use for are a cost. The
more of those there have been for the size of the site, the more a further one has to promise.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

from webmine.errors import PageError
from webmine.learning.kinds import KINDS
from webmine.page.address_patterns import PAGE_EXTENSION, Address
from webmine.page.page import Page
from webmine.page.sitemaps import read_sitemap, sitemaps_in_robots
from webmine.page.urls import is_web_url, resolve, site_of
from webmine.sites.kinds import SiteGroups
from webmine.sites.limits import DEFAULT_BUDGET
from webmine.sites.roles import list_word
from webmine.sites.routes import KindReach, sitemap_form
from webmine.sites.shapes import LAST_NUMBER, is_later_page, is_narrowed, plain_address, segments_of
from webmine.sites.site_map import KnownPage, SiteMap
from webmine.sites.summaries import summarise
from webmine.sites.survey import SitemapSummary, Survey
from webmine.sites.words import concepts_in_name, concepts_of
from webmine.traversal.discovering import on_site_of

PAGES_AT_ONCE = 2
MAX_SITEMAPS = 8
MIN_ITEMS = 2
# The items to learn from: where their addresses tell them from other pages, and where not.
SAMPLES, SAMPLES_IF_AMBIGUOUS = 8, 14
# So many pages may be of no use to the crawl before the bar rises: a few, and a share of the items.
SPARE_PAGES, SPARE_SHARE = 6, 0.1
# A kind with fewer items may be a mere showcase, so the search goes on for longer.
FEW_ITEMS, SPARE_PAGES_IF_FEW = 15, 22


class _Candidate(NamedTuple):
    page: KnownPage
    # From 1 on, it is worth a request.
    promise: float
    # Two candidates of one group answer the same question.
    group: object
    # The crawl will need the page in any case.
    is_needed: bool = False


def ranked_kinds(groups: SiteGroups, wanted: str | None = None) -> list[KindReach]:
    """Return the site's kinds of item: that of an example or the wanted type, then by score."""

    def rank(reach: KindReach) -> tuple[bool, bool, float]:
        return reach.has_example, wanted is not None and is_called(reach, wanted), reach.score

    return sorted((KindReach(groups, kind) for kind in groups.kinds), key=rank, reverse=True)


def is_called(reach: KindReach, name: str) -> bool:
    """A kind answers to its standard type, and to the folders of its addresses."""
    folders = {part.lower() for page in reach.kind.fetched for part in segments_of(page.shape)}
    return name == reach.type or bool({name, f"{name}s", name.removesuffix("s")} & folders)


class Explorer:
    """Ask for `next_urls`, report each with `add_page` or `add_loss`, and repeat until it has none.

    The result is its `survey`. `kind` and `examples` say which items the user wants.
    """

    def __init__(
        self,
        home: str,
        budget: int = DEFAULT_BUDGET,
        kind: str | None = None,
        examples: Sequence[str] = (),
    ) -> None:
        names_a_folder = kind is not None and not kind.isdecimal() and kind not in KINDS
        self.survey = Survey(wants_one_section=bool(examples) or names_a_folder)
        self._start, self._budget, self._kind, self._examples = home, budget, kind, list(examples)
        self._queue = [home]
        # By URL, the index that lists a sitemap that has been queued.
        self._sitemaps: dict[str, str | None] = {}
        self._feed: str | None = None

    def next_urls(self) -> list[str]:
        survey = self.survey
        if not self._queue and survey.home:
            self._queue = self._choose()
        left = self._budget - survey.requests
        survey.is_cut_short = bool(self._queue) and left <= 0
        urls, self._queue = self._queue[: max(left, 0)], []
        survey.requests += len(urls)
        return urls

    def is_sitemap(self, url: str) -> bool:
        """Tell a URL that was asked for as a sitemap, a feed or a robots.txt."""
        return url in self._sitemaps

    def add_page(self, asked: str, page: Page) -> None:
        try:
            if self.is_sitemap(asked):
                self._add_sitemap(asked, page)
            else:
                self._add_html(asked, page)
        except PageError as error:
            self.add_loss(asked, str(error))

    def add_loss(self, asked: str, cause: str) -> None:
        self.survey.lost[plain_address(asked).key] = cause
        if asked.endswith("/robots.txt"):
            self._queue_sitemaps(self._usual_sitemaps(), None)

    def _add_html(self, asked: str, page: Page) -> None:
        survey = self.survey
        if survey.home and site_of(page.url) != site_of(survey.home):
            raise PageError("it is on another site than the home page")
        if "html" not in page.headers.get("content-type", "html"):
            raise PageError("it is no HTML page")
        summary = summarise(page)
        key, asked_key = summary.address.key, plain_address(asked).key
        survey.summaries.setdefault(key, summary)
        survey.pages.setdefault(key, page)
        if asked_key != key:
            survey.redirects[asked_key] = key
        if summary.next and is_later_page(summary.next.key) and not is_later_page(key):
            # Page 2 may link back to this one as page 1.
            first = LAST_NUMBER.sub(lambda n: "1" if n[0] == "2" else n[0], summary.next.key)
            if first != summary.next.key and first not in survey.summaries:
                survey.redirects[first] = key
        if not plain_address(asked).ending and not PAGE_EXTENSION.search(summary.address.stem):
            is_added = asked_key == key and summary.address.ending == "/"
            if is_added or not summary.address.ending:
                survey.adds_slashes = is_added and survey.adds_slashes is not False
        if not survey.home:
            survey.home = page.url
            self._queue += self._examples
            self._queue_sitemaps([resolve(page.url, "/robots.txt") or ""], None)
        elif asked in self._examples:
            survey.examples.append(key)

    def _usual_sitemaps(self) -> list[str]:
        """A site that lives in a folder has its sitemap there."""
        return [resolve(self.survey.home, "sitemap.xml") or ""]

    def _add_sitemap(self, asked: str, page: Page) -> None:
        if asked.endswith("/robots.txt"):
            named = [entry.url for entry in sitemaps_in_robots(page)]
            self._queue_sitemaps(named or self._usual_sitemaps(), None)
            return
        site, parent = site_of(self.survey.home), self._sitemaps[asked]
        summary = SitemapSummary.of(read_sitemap(page), site, parent, asked == self._feed)
        self.survey.sitemaps[asked] = summary
        one_of_each = {sitemap_form(url): url for url in reversed(summary.children)}
        promising = [url for url in reversed(one_of_each.values()) if not is_minor_sitemap(url)]
        promising.sort(key=lambda url: "hub" not in concepts_in_name(url.rpartition("/")[2]))
        self._queue_sitemaps(promising, asked)

    def _queue_sitemaps(self, urls: Sequence[str], parent: str | None) -> None:
        for url in urls:
            if url not in self._sitemaps and len(self._sitemaps) <= MAX_SITEMAPS:
                self._sitemaps[url] = parent
                self._queue.append(url)

    def _choose(self) -> list[str]:
        groups = SiteGroups(SiteMap(self.survey))
        kinds = ranked_kinds(groups, self._kind)
        choice = _Choice(groups, kinds, self._kind)
        by_group: dict[object, KnownPage] = {}
        for candidate in sorted(choice.candidates(), key=lambda each: -each.promise):
            if candidate.is_needed or candidate.promise >= choice.bar:
                by_group.setdefault(candidate.group, candidate.page)
        pages = list(dict.fromkeys(by_group.values()))[:PAGES_AT_ONCE]
        if pages:
            return [self._url_of(page.address) for page in pages]
        if self._take_numbered_kind(kinds):
            return self._choose()
        self._try_other_sources(kinds)
        return self._queue

    def _url_of(self, address: Address) -> str:
        is_bare = not address.ending and not PAGE_EXTENSION.search(address.stem)
        if is_bare and self.survey.adds_slashes:
            address = address._replace(ending="/")
        return on_site_of(self.survey.home, address)

    def _take_numbered_kind(self, kinds: list[KindReach]) -> bool:
        """A number refers to what exploring finds by itself. What is left goes to that kind."""
        shown = [reach for reach in kinds if reach.count >= MIN_ITEMS]
        number = int(self._kind) if self._kind and self._kind.isdecimal() else 0
        if self.survey.examples or not 1 <= number <= len(shown):
            return False
        self.survey.examples.append(shown[number - 1].kind.fetched[0].key)
        return True

    def _try_other_sources(self, kinds: list[KindReach]) -> None:
        """The rest of a kind's sitemaps, or the feed of a site that shows only a few items."""
        read = self.survey.sitemaps
        main = kinds[0] if kinds else None
        for url in main.sitemaps if main and not main.is_in_sitemaps else ():
            if parent := read[url].parent:
                siblings = [
                    c for c in read[parent].children if sitemap_form(c) == sitemap_form(url)
                ]
                self._queue_sitemaps(siblings, parent)
        feeds = [
            url for url in self.survey.summaries[self.survey.home_key].feeds if is_web_url(url)
        ]
        is_poor = main is None or (main.count < 2 * FEW_ITEMS and not main.is_in_sitemaps)
        if feeds and is_poor and self._feed is None:
            self._feed = feeds[0]
            self._queue_sitemaps(feeds[:1], None)


def is_minor_sitemap(url: str) -> bool:
    """Tell by its name a sitemap of tags, authors or categories."""
    name = url.partition("?")[0].rpartition("/")[2]
    is_named = bool(concepts_in_name(name) & {"tag", "category"}) or "taxonom" in name
    return is_named or is_feed_of_a_tag(url)


def is_feed_of_a_tag(url: str) -> bool:
    """An index may list feeds too, such as `/tags/tea.xml`."""
    folder, name = ["", "", *segments_of(Address.of(url))][-2:]
    return bool(concepts_of(folder) & {"tag", "category"}) and "sitemap" not in name


class _Choice:
    """The candidates for one round."""

    def __init__(self, groups: SiteGroups, kinds: list[KindReach], wanted: str | None) -> None:
        self._groups, self._site, self._kinds = groups, groups.site, kinds
        site = self._site
        is_found = bool(kinds) and (
            wanted is None or wanted.isdigit() or is_called(kinds[0], wanted)
        )
        self._main = main = kinds[0] if is_found or (kinds and site.survey.examples) else None
        self._size = main.count if main else 0
        useful = {page.key for page in main.kind.fetched} if main else set()
        for route in main.chosen if main else ():
            useful.update(page.key for page in route.family.fetched)
        spare = SPARE_PAGES + SPARE_SHARE * self._size
        spare = SPARE_PAGES_IF_FEW if self._size < FEW_ITEMS else spare
        self.bar = 1 + max(len(site.summaries) + len(site.survey.lost) - len(useful) - spare, 0) / 4
        self._folders = Counter(
            "/".join(parts[:depth]) + "/"
            for parts in (page.address.stem.split("/") for page in site.known.values())
            for depth in range(2, len(parts))
        )

    def candidates(self) -> Iterator[_Candidate]:
        site = self._site
        for reach in self._kinds:
            yield from self._for_kind(reach)
        by_group = defaultdict(list)
        for page in site.known.values():
            if not (site.is_action(page) or site.is_abroad(page) or is_later_page(page.key)):
                by_group[self._group_of(page)].append(page)
        for group, pages in by_group.items():
            unasked = [page for page in pages if not site.survey.was_asked(page.key)]
            if unasked:
                yield self._sample(group, pages, unasked)
            if sum(page.key in site.survey.lost for page in pages) > 1 + len(pages) // 10:
                continue
            for page in unasked:
                if page.referrers and (
                    page.is_menu_entry or len(pages) <= 8 or "menu" in page.places
                ):
                    yield _Candidate(page, self._promise_as_hub(page), page.key)

    def _group_of(self, page: KnownPage) -> object:
        if self._site.is_telling(page.shape):
            return page.shape
        if page.is_menu_entry:
            return page.key
        return page.shape, min(page.slots or page.frame_slots or {page.sitemap or ""})

    def _sample(
        self, group: object, pages: list[KnownPage], unasked: list[KnownPage]
    ) -> _Candidate:
        """Propose one more page of a group of addresses, to learn what they are."""
        site, main = self._site, self._main
        page = min(unasked, key=lambda p: (p.is_menu_entry, not p.slots, crc32(p.key.encode())))
        read = sum(each.key in site.summaries for each in pages)
        dead = len(pages) - len(unasked) - read
        size = sum(each.weight for each in pages)
        if main and self._groups.group_of.get(page.key) is main.kind:
            return _Candidate(page, 0 if read or dead > 2 else 1.3, group, not read and dead <= 2)
        needs_lists = main is None or self._size < FEW_ITEMS or main.has_unlisted_items
        needs_lists |= main is not None and not main.chosen and not main.is_in_sitemaps
        word = list_word(page)
        if size < 2 or page.is_view or dead > 2 + 3 * read:
            promise = 0.0
        elif site.is_filter(page):
            promise = 1.1 if not read and (main is None or not main.routes) else 0
        elif word == "tag":
            promise = 2.0 if needs_lists and read < 2 else 0
        elif word == "category":
            is_mapped = main is not None and main.is_in_sitemaps and not needs_lists
            promise = 0 if is_mapped else [3.2, 2.0, 1.5 * needs_lists, 0][min(read, 3)]
        else:
            share = min(size / max(self._size, 6), 1)
            is_featured = any(site.home in each.referrers and each.slots for each in pages)
            first = 0.6 + 4.5 * share + 0.8 * is_featured + 0.3 * (not page.sitemap)
            promise = [first, 3.5 * share, 2.2 * share, 0][min(read, 3)]
            promise *= 0.6 if "about" in site.folder_concepts(page) else 1
        return _Candidate(page, promise * (0.6 if site.is_outside(page) else 1), group)

    def _promise_as_hub(self, page: KnownPage) -> float:
        """Guess from its links whether a page leads to items that are not known yet."""
        site, main = self._site, self._main
        concepts = site.concepts(page).union(*map(concepts_of, page.texts))
        group = self._groups.group_of.get(page.key)
        is_hub = "hub" in concepts and not page.is_view
        is_expected = group is not None and site.is_telling(page.shape)
        if site.is_filter(page):
            return 0
        if list_word(page) == "tag" or (is_expected and not is_hub and not self._folders[page.key]):
            return 0
        if "menu" in page.places:
            promise = 1.6
        elif site.home in page.referrers:
            promise = 1.1 if "footer" in page.places else 1.4
        else:
            promise = 0.8 if self._size >= FEW_ITEMS else 1.2
        below = self._folders[page.key]
        promise += 1.5 * is_hub + (1.0 if below else 0) + min(3 * below / max(self._size, 10), 1.5)
        if ("about" in concepts or "about" in site.folder_concepts(page)) and not is_hub:
            promise -= 1.5
        if main and main.is_in_sitemaps and self._size >= FEW_ITEMS and (page.sitemap or below):
            promise -= 2.5 if main.routes else 1.5
        promise -= 0.15 * max(len(segments_of(page.address)) - site.top - 1, 0)
        promise -= 0.8 * is_narrowed(page.address)
        return promise * (0.6 if site.is_outside(page) else 1)

    def _pages_above(self, item: KnownPage) -> Iterator[_Candidate]:
        for page in self._site.known.values():
            is_above = item.key.startswith(PAGE_EXTENSION.sub("", page.address.stem) + "/")
            is_plain = not (page.address.query or self._site.is_action(page))
            if is_above and is_plain and not self._site.survey.was_asked(page.key):
                yield _Candidate(page, 4.0, "above", is_needed=True)

    def _for_kind(self, reach: KindReach) -> Iterator[_Candidate]:
        site, kind, is_main = self._site, reach.kind, reach is self._main
        is_rival = self._main is None or reach.score >= 0.1 * self._main.score
        best = max(reach.routes, key=lambda r: (not r.is_minor, r.expected_items), default=None)
        if best and best.is_open_ended and not is_main and is_rival and not reach.is_in_sitemaps:
            yield _Candidate(best.next_pages[0], 3.0, best.family)
        if not is_main:
            return
        if reach.is_cut_off:
            yield from self._pages_above(kind.fetched[0])
        for page in () if reach.is_manual else reach.aliases.pages_to_compare():
            yield _Candidate(page, 4.0, page.key, is_needed=True)
        for page in kind.fetched[:2]:
            proper = site.summaries[page.key].canonical
            if proper and proper.key in site.known and not site.survey.was_asked(proper.key):
                yield _Candidate(site.known[proper.key], 1.3, "canonical", is_needed=True)
        is_plain = all(site.is_telling(page.shape) for page in kind.fetched)
        if kind.expected and len(kind.fetched) < (SAMPLES if is_plain else SAMPLES_IF_AMBIGUOUS):
            seen = {reach.aliases.identity(page) for page in kind.fetched}
            unseen = [page for page in kind.expected if reach.aliases.identity(page) not in seen]
            unseen.sort(key=lambda page: (page.shape.stem.count("/"), crc32(page.key.encode())))
            promise = 2.5 if len(kind.fetched) < 3 else 1.05
            yield from (
                _Candidate(page, promise, page.key, True) for page in unseen[:PAGES_AT_ONCE]
            )
        # One family at a time: once it has been read, the others may prove to be of no use.
        for route in [route for route in reach.chosen if route.pages_left][:1]:
            for page in route.next_pages[:1]:
                yield _Candidate(page, 1.02, route.family, is_needed=True)
            lists = [page for page in route.family.expected if not is_later_page(page.key)]
            for page in (lists or ([] if route.next_pages else route.family.expected))[:1]:
                yield _Candidate(page, 1.01, (route.family, "member"), is_needed=True)
