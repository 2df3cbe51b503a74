"""Tell which of a site's fetched pages are lists.

The model of page types sees one page. Here its opinion is added to what only the site shows: where
the page's links lead, how it is linked to, and what the pages of its template are. The weights are
log-odds, set by reasoning and not trained.
"""

from collections import Counter
from math import log
from statistics import fmean

from webmine.page.address_patterns import Address
from webmine.sites.shapes import is_date_archive, is_later_page, saved_query, segments_of
from webmine.sites.site_map import KnownPage, SiteMap
from webmine.sites.words import concepts_of

SAME_TEMPLATE = 0.6
# Pages that little else joins must be this alike.
EQUAL_TEMPLATE = 0.8

MODEL = 0.7
LATER_PAGE = 4.0
HAS_PAGER = 2.0
NAMED_AS_LIST = 3.0
TITLE_LEADS_ELSEWHERE = 2.0
LISTS_ITS_FOLDER = 1.5
IN_MENU = 0.7
LINKED_BY_HEADING = -1.0
LISTS_ITS_PEERS = -1.5
LISTS_LITTLE = -2.0
LISTS_NOTHING = -3.0
HAS_ONLY_LINKS = 2.5
IN_PAGED_LIST = -3.0

# A page of a list has at least this many items.
FULL_LIST = 5


def list_pages(site: SiteMap) -> set[str]:
    """Return the keys of the fetched pages that are there to lead to others."""
    followers = {site.survey.final(s.next.key) for s in site.summaries.values() if s.next}
    odds = {key: _list_odds(site, site.known[key], key in followers) for key in site.summaries}
    paged = _shapes_in_paged_lists(site)
    for key in odds:
        page = site.known[key]
        if page.shape in paged and not list_word(page) and not site.summaries[key].has_cards:
            odds[key] += IN_PAGED_LIST
    lists = {site.home}
    for key, own in odds.items():
        page = site.known[key]
        is_telling = site.is_telling(page.shape)
        alike = [
            odds[other]
            for other in odds
            if site.known[other].shape == page.shape
            and (site.known[other].is_menu_entry == page.is_menu_entry or is_telling)
            and site.similarity(key, other) >= SAME_TEMPLATE
        ]
        if own + 2 * fmean(alike) > 0 or own > LATER_PAGE:
            lists.add(key)
    return {key for key in lists if not _is_like_an_example(site, site.known[key])}


def _is_like_an_example(site: SiteMap, page: KnownPage) -> bool:
    may_be = site.is_telling(page.shape) and not is_later_page(page.key)
    return page.key in site.survey.examples or any(
        may_be
        and site.known[key].shape == page.shape
        and site.similarity(key, page.key) >= SAME_TEMPLATE
        for key in site.survey.examples
    )


def list_word(page: KnownPage) -> str | None:
    """Return "category" or "tag" if the address names a list of that sort, as `/tag/x` does."""
    query = page.address.query or saved_query(page.address.stem)
    names = [*segments_of(page.address)[-2:-1], *dict(query)]
    concepts = frozenset().union(*map(concepts_of, names))
    if "category" in concepts:
        return "category"
    # `/archives/12` and `/topic/12` are as often items.
    is_numbered = page.shape.stem.endswith("#")
    return (
        "tag" if ("tag" in concepts and not is_numbered) or is_date_archive(page.address) else None
    )


def _shapes_in_paged_lists(site: SiteMap) -> set[Address]:
    """What fills a list of several pages is its items, however many links they have."""
    shapes = set[Address]()
    for key, summary in site.summaries.items():
        if is_later_page(key) or (summary.next and is_later_page(summary.next.key)):
            for keys in site.listed[key].values():
                pages = map(site.known.__getitem__, keys)
                sizes = Counter(page.shape for page in pages if "heading" in page.places)
                shapes.update(shape for shape, size in sizes.items() if size >= FULL_LIST)
    return {shape for shape in shapes if site.is_telling(shape)}


def _list_odds(site: SiteMap, page: KnownPage, follows_a_page: bool) -> float:
    summary = site.summaries[page.key]
    chance = min(max(summary.types["list"], 0.02), 0.98)
    odds = MODEL * log(chance / (1 - chance))
    slots = site.listed[page.key].values()
    longest = [site.known[key] for key in max(slots, key=len, default=[])]
    has_headings = any(link.place == "heading" for link in summary.links)
    if is_later_page(page.key) or (follows_a_page and has_headings and len(longest) > 2):
        odds += LATER_PAGE
    if summary.next and is_later_page(summary.next.key) and len(longest) > 2:
        odds += HAS_PAGER
    if list_word(page) and not (page.address.query and chance < 0.3):
        odds += NAMED_AS_LIST
    if summary.title_link and summary.title_link != site.home:
        is_own = summary.canonical is not None and summary.canonical.key == summary.title_link
        odds += 0 if is_own else TITLE_LEADS_ELSEWHERE
    if any(sum(key.startswith(page.key) for key in keys) >= 3 for keys in slots):
        odds += LISTS_ITS_FOLDER
    if page.is_menu_entry:
        odds += IN_MENU
    elif "heading" in page.places:
        odds += LINKED_BY_HEADING
    others = (site.known[key] for keys in slots for key in keys)
    leads_on = any(o.shape != page.shape and not (o.is_menu_entry or list_word(o)) for o in others)
    has_text = site.own_passages(page.key) > 0
    if leads_on and not has_text and "heading" not in page.places:
        odds += HAS_ONLY_LINKS
    elif len(longest) < 2 and not has_headings:
        odds += LISTS_NOTHING
    elif len(longest) < FULL_LIST and not has_headings and page.is_listed and has_text:
        odds += LISTS_LITTLE
    elif not page.is_menu_entry and site.is_telling(page.shape):
        peers = sum(other.shape == page.shape for other in longest)
        odds += LISTS_ITS_PEERS if 2 * peers > len(longest) and not list_word(page) else 0
    return odds
