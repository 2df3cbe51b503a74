"""Tell which of a site's fetched pages are lists.

The model of page types sees one page. Here its opinion is added to what only the site shows: where
the page's links lead, how it is linked to, and what the pages of its template are. The weights are
log-odds, set by reasoning and not trained.
"""

from math import log
from statistics import fmean

from webmine.sites.shapes import is_date_archive, is_later_page, segments_of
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
LISTS_NOTHING = -3.0
HAS_ONLY_LINKS = 2.5


def list_pages(site: SiteMap) -> set[str]:
    """Return the keys of the fetched pages that are there to lead to others."""
    followers = {site.survey.final(s.next.key) for s in site.summaries.values() if s.next}
    odds = {key: _list_odds(site, site.known[key], key in followers) for key in site.summaries}
    lists = {site.home}
    for key, own in odds.items():
        page = site.known[key]
        alike = [
            odds[other]
            for other in odds
            if site.known[other].shape == page.shape
            and site.known[other].is_menu_entry == page.is_menu_entry
            and site.similarity(key, other) >= SAME_TEMPLATE
        ]
        if own + 2 * fmean(alike) > 0 or own > LATER_PAGE:
            lists.add(key)
    return lists - set(site.survey.examples)


def list_word(page: KnownPage) -> str | None:
    """Return "category" or "tag" if the address names a list of that sort, as `/tag/x` does."""
    names = [*segments_of(page.address)[-2:-1], *dict(page.address.query)]
    concepts = frozenset().union(*map(concepts_of, names))
    if "category" in concepts:
        return "category"
    # `/archives/12` and `/topic/12` are as often items.
    is_numbered = page.shape.stem.endswith("#")
    return (
        "tag" if ("tag" in concepts and not is_numbered) or is_date_archive(page.address) else None
    )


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
    if leads_on and not site.own_passages(page.key) and "heading" not in page.places:
        odds += HAS_ONLY_LINKS
    elif len(longest) < 2 and not has_headings:
        odds += LISTS_NOTHING
    elif not page.is_menu_entry and site.is_telling(page.shape):
        peers = sum(other.shape == page.shape for other in longest)
        odds += LISTS_ITS_PEERS if 2 * peers > len(longest) and not list_word(page) else 0
    return odds
