"""Count a kind's items, and choose the cheapest lists and sitemaps that reach them all."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from webmine.paging.addresses import parse_paged_url
from webmine.sites.aliases import Aliases
from webmine.sites.kinds import PageGroup, SiteGroups
from webmine.sites.roles import list_word
from webmine.sites.shapes import LAST_NUMBER, without_last_number
from webmine.sites.site_map import KnownPage

# A sitemap is trusted to have all items if it has this share of those that links lead to.
SITEMAP_SHARE = 0.97
# Lists that may add nothing are worth this many pages for each item: after lists that were read to
# their end and held every known item, and otherwise.
SPARE_IF_COMPLETE, SPARE = 0.15, 0.35
# Lists that are known to add items are worth this many.
SPARE_IF_NEEDED = 2.0
# A list whose length is unknown is taken to have this many more pages.
PAGES_AHEAD = 2
MAX_LIST_PAGES = 100_000

_WEIGHT_OF_KIND = {"product": 3.0, "recipe": 2.0, "job": 1.5}


@dataclass
class ListRoute:
    """What one family of lists gives of one kind, and what it costs."""

    family: PageGroup
    # The items on its fetched pages.
    items: set[str]
    pages_left: int
    expected_items: float
    # The pages that continue its fetched lists, and whether a pager hides how many there are.
    next_pages: list[KnownPage]
    is_open_ended: bool
    # It is of tags, dates or filters, which repeat what other lists have.
    is_minor: bool


class KindReach:
    """One kind of item, with its size and the ways to it."""

    def __init__(self, groups: SiteGroups, kind: PageGroup) -> None:
        self.groups, self.site, self.kind = groups, groups.site, kind
        self.aliases = Aliases(self.site, kind)
        self.type_scores = groups.type_scores(kind.fetched)
        self.type = next(iter(self.type_scores))
        if self.type_scores[self.type] < 0.5:  # any page can be read as an article
            self.type = "article"
        self.is_manual = kind.fetched[0].key in groups.manuals
        if self.is_manual:
            self.type = "article"
        self.has_example = any(page.key in self.site.survey.examples for page in kind.fetched)
        self._identities = {page.key: self.aliases.identity(page) for page in kind.pages}
        self._linked = {self._identities[p.key] for p in kind.pages if p.referrers}
        self._mapped = {self._identities[p.key] for p in kind.pages if p.sitemap}
        families = (family for family in groups.families if not family.fetched[0].is_view)
        routes = (self._route(self._own_part(family)) for family in families)
        self.routes = [route for route in routes if route.items]

    @cached_property
    def count(self) -> int:
        weights = {self._identities[page.key]: page.weight for page in self.kind.pages}
        known = sum(weights.values()) + self._in_unread_sitemaps()
        if self.is_in_sitemaps:
            return round(known)
        guesses = [route.expected_items for route in self.routes if not route.is_minor]
        return round(max([known, *guesses]))

    @cached_property
    def score(self) -> float:
        """How well the kind stands for the site: its size, by what its pages are."""
        site, pages = self.site, self.kind.fetched
        score = self.count * _WEIGHT_OF_KIND.get(self.type, 1.0)
        # A list whose end is out of sight is as likely as not to be twice as long.
        if any(route.is_open_ended and not route.is_minor for route in self.chosen):
            score *= 1 if self.is_in_sitemaps else 2
        if all("person" in site.folder_concepts(page) for page in pages):
            score *= 0.25
        if all(page.is_view or site.is_abroad(page) for page in pages):
            score *= 0.1
        if all(site.is_outside(page) for page in pages):
            score *= 0.2
        if all(list_word(page) for page in pages) and self.type == "article":
            score *= 0.5
        if not self.is_manual and all(site.summaries[p.key].types["other"] > 0.8 for p in pages):
            score *= 0.4
        if self.type == "article" and not self.is_manual and self.groups.is_scattered(self.kind):
            score *= 0.7
        if not self._linked:
            score *= 0.7
        # What a site shows on its home page is what it is about.
        is_featured = any(site.home in route_keys(route) for route in self.routes)
        return score * (1.3 if is_featured else 1)

    @cached_property
    def sitemaps(self) -> list[str]:
        """The sitemaps and feeds that list items of this kind."""
        return list(dict.fromkeys(page.sitemap for page in self.kind.pages if page.sitemap))

    @cached_property
    def is_in_sitemaps(self) -> bool:
        """A feed is never trusted so, since it drops its older entries as new ones come."""
        if all(self.site.survey.sitemaps[url].is_feed for url in self.sitemaps):
            return False
        is_covered = len(self._linked & self._mapped) >= SITEMAP_SHARE * len(self._linked)
        known = sum(page.weight for page in self.kind.pages if page.sitemap)
        most = max((r.expected_items for r in self.routes if self._is_counted(r)), default=0)
        return is_covered and known + self._in_unread_sitemaps() >= 0.7 * most

    @cached_property
    def chosen(self) -> list[ListRoute]:
        """The families of lists to crawl, the best first."""
        if self.is_manual:  # its pages lead to each other
            return []
        if self.is_in_sitemaps and len(self._linked) >= min(5, len(self._mapped)):
            return []
        chosen: list[ListRoute] = []
        covered: set[str] = set()
        spent = 0
        for route in sorted(self.routes, key=self._merit, reverse=True):
            is_read = all(not each.pages_left for each in chosen)
            is_complete = is_read and covered >= self._linked
            new = route.items - covered
            if not chosen:
                spare = float("inf")
            elif is_read and new:
                spare = max(SPARE_IF_NEEDED * len(new) / len(route.items), SPARE)
            elif is_complete:
                # A shop's fullest list may be of new or chosen products, so categories stay.
                is_category = len(self._firsts(route.family.pages)) > 1 and not route.is_minor
                spare = SPARE_IF_COMPLETE if is_category and self.type == "product" else -1
            else:
                spare = SPARE_IF_COMPLETE if route.is_minor else SPARE
            if spent + route.pages_left <= spare * self.count:
                spent += route.pages_left if chosen else 0
                chosen.append(route)
                covered |= route.items
        return chosen

    @cached_property
    def is_cut_off(self) -> bool:
        """Only the user's example led to the kind: no known way from the home page does."""
        site = self.site
        referrers = {key for page in self.kind.pages for key in page.referrers}
        return not self.sitemaps and all(
            site.clicks_to(k) == len(site.summaries) for k in referrers
        )

    @cached_property
    def has_unlisted_items(self) -> bool:
        """The chosen lists were read to their end, and yet some known items are on none."""
        if self.is_in_sitemaps or self.is_manual or any(r.pages_left for r in self.chosen):
            return False
        listed = set().union(*(route.items for route in self.chosen))
        return len(self._linked - listed) > 0.05 * len(self._linked)

    def _is_counted(self, route: ListRoute) -> bool:
        return not route.is_minor and len(self._firsts(route.family.pages)) == 1

    def _merit(self, route: ListRoute) -> float:
        reach = min(route.expected_items, self.count) / max(self.count, 1)
        if route.is_open_ended and self._is_counted(route):
            reach = 1  # one list whose end is out of sight is likely to hold everything
        cost = route.pages_left / max(self.count, 1)
        return reach / (1 + 3 * cost) * (0.5 if route.is_minor else 1)

    def _firsts(self, pages: list[KnownPage]) -> list[KnownPage]:
        return [p for p in pages if p.key not in self.site.followers]

    def _items_on(self, key: str) -> set[str]:
        keys = [other for slot in self.site.listed[key].values() for other in slot]
        return {self._identities[other] for other in keys if other in self._identities}

    def _own_part(self, family: PageGroup) -> PageGroup:
        """Sections such as `/news/` and `/gallery/` may share a template, and list other kinds."""
        firsts = self._firsts(family.fetched)
        if any(map(list_word, firsts)) or self.type == "product":
            return family
        own = [page for page in family.fetched if self._items_on(page.key)]
        if len(self._firsts(own)) > 1 or any(self.site.is_telling(page.shape) for page in firsts):
            return PageGroup(True, own, family.expected)
        keys = {page.key for page in own}
        later = (page for page in family.expected if page.key in self.site.followers)
        return PageGroup(True, own, [page for page in later if keys.intersection(page.referrers)])

    def _route(self, family: PageGroup) -> ListRoute:
        site = self.site
        on_page = {page.key: self._items_on(page.key) for page in family.fetched}
        items = set[str]().union(*on_page.values())
        next_pages, ahead, ahead_items, is_open_ended = [], 0, 0, False
        for page in family.fetched:
            following = site.summaries[page.key].next
            is_repeat = any(on_page.get(key) == on_page[page.key] for key in page.referrers[:1])
            is_over = not on_page[page.key] or (is_repeat and page.key in self.site.followers)
            if is_over and page.key in site.followers:  # a pager may go on past its list's end
                within = [p for p in family.expected if p.referrers[:1] != [page.key]]
                family = PageGroup(True, family.fetched, within)
            elif following and not is_over and not site.survey.was_asked(following.key):
                next_pages.append(site.known[following.key])
                left = self._pages_after(page, following.key)
                is_open_ended |= left is None
                ahead += left or PAGES_AHEAD
                ahead_items += (left or PAGES_AHEAD) * len(on_page[page.key])
        lists_read = max(len(self._firsts(family.fetched)), 1)
        lists_unread = len(self._firsts(family.expected))
        pages_a_list = (len(family.fetched) + ahead) / lists_read
        unreached = 0 if next_pages else len(family.expected) - lists_unread
        # Lists that share items among those read will share them with the others too.
        novelty = len(items) / max(sum(map(len, on_page.values())), 1)
        seen = len(items) + ahead_items * novelty
        expected = seen * (1 + 0.5 * novelty**2 * lists_unread / lists_read)
        is_minor = all(
            list_word(page) == "tag" or site.is_filter(page)
            for page in self._firsts(family.fetched) or family.fetched
        )
        pages_left = ahead + unreached + ceil(lists_unread * pages_a_list)
        return ListRoute(family, items, pages_left, expected, next_pages, is_open_ended, is_minor)

    def _pages_after(self, page: KnownPage, following: str) -> int | None:
        """Read from a pager how many pages follow, if it shows more than the next one."""
        found, form = LAST_NUMBER.search(following), without_last_number(following)
        keys = (link.address.key for link in self.site.summaries[page.key].links)
        shown = (LAST_NUMBER.search(key) for key in keys if without_last_number(key) == form)
        number = int(found[0]) if found else 0
        ahead = [int(other[0]) - number for other in shown if other and int(other[0]) > number]
        if not ahead or number > MAX_LIST_PAGES:
            return None
        step = min(ahead) if parse_paged_url(following).offset is not None else 1
        return min(max(ahead) // step + 1, MAX_LIST_PAGES)

    def _in_unread_sitemaps(self) -> float:
        """A long list of items fills several sitemaps, whose names differ in a number."""
        read, total = self.site.survey.sitemaps, 0.0
        counted = set()
        for url in self.sitemaps:
            parent, form = read[url].parent, sitemap_form(url)
            if parent and form not in counted:
                counted.add(form)
                siblings = (c for c in read[parent].children if sitemap_form(c) == form)
                size = sum(page.weight for page in self.kind.pages if page.sitemap == url)
                total += size * sum(child not in read for child in siblings)
        return total


def route_keys(route: ListRoute) -> set[str]:
    return {page.key for page in route.family.fetched}


def sitemap_form(url: str) -> str:
    return re.sub(r"[-_]?\d+", "", url.partition("?")[0])
