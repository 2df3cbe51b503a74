"""Find a site's items by the patterns of a step's `discover`.

Every page that is fetched gives its links. A request is known by the identity of its page, so the
frontier lets each item through once, whatever the number of lists and addresses that lead to it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from webmine.config.discovery import Discover
from webmine.page.address_patterns import Address, Placement
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.sitemaps import read_sitemap
from webmine.page.urls import resolve, site_of
from webmine.paging import next_page
from webmine.paging.addresses import parse_paged_url
from webmine.traversal.exploring import site_links
from webmine.traversal.joining import MAX_EMPTY_PAGES, NextRequest
from webmine.traversal.request_state import RequestState
from webmine.values.hashing import stable_hash


class Discovered(NamedTuple):
    """What a page is to a step with `discover`, and where it leads."""

    requests: list[NextRequest]
    # The page as the step should read it, if it is an item.
    item: Page | None = None
    # Why it is no item, though its address is that of one.
    objection: str = ""


def discover(rules: Discover, page: Page, state: RequestState, asked: str) -> Discovered:
    """Sort a fetched page. `asked` is its URL before redirects. Raises `PageError`."""
    if state.hops and site_of(asked) != site_of(page.url):
        return Discovered([], objection="it redirects to another site")
    place, asked_place = rules.patterns.place(page.url), rules.patterns.place(asked)
    was_expected = asked_place is not None and asked_place.role == "item"
    # An item may have moved to an address of a new form. Only `has` can vouch for it there.
    may_be_item = place.role == "item" if place else was_expected and rules.has is not None
    links = [(url, found) for url in site_links(page) if (found := rules.patterns.place(url))]
    requests = [] if state.hops else list(_sitemaps(rules, page, state))
    requests += [_request(page.url, found, state) for _, found in links if found.role == "item"]
    if may_be_item and (rules.has is None or compile_css(rules.has).select(page.root)):
        requests += [_request(page.url, found, state) for _, found in links if found.role == "list"]
        return _as_item(rules, page, state, requests)
    is_paged = bool(state.hops) or (place is not None and place.role == "list")
    requests += _lists(rules, page, state, links, is_paged)
    objection = ""
    if may_be_item and not (place and place.may_be_list):
        objection = f'it lacks "{rules.has}", which an item has'
    elif was_expected and not may_be_item:
        objection = "it redirects to a page that is no item"
    return Discovered(requests, objection=objection)


def listed_in_sitemap(rules: Discover, page: Page, state: RequestState) -> Iterator[NextRequest]:
    """Take a sitemap's entries as the links of the start page, which is the state's `source`."""
    start = state.source or page.url
    for entry in read_sitemap(page):
        place = rules.patterns.place(entry.url)
        if entry.is_sitemap and not (place and place.role == "skip"):
            yield NextRequest(entry.url, replace(state, sitemap=state.sitemap + 1))
        elif place and place.role != "skip" and site_of(entry.url) == site_of(start):
            yield _request(start, place, state)._replace(modified=entry.modified)


def canonical_url(page: Page) -> str | None:
    """Return the address on its own site that the page gives as its proper one."""
    url = page.canonical_url
    return url if url and site_of(url) == site_of(page.url) else None


def on_site_of(url: str, address: Address) -> str:
    """Links to http and https, with `www.` and without, are all asked for in one spelling."""
    return "/".join(url.split("/", 3)[:3]) + str(address)


def _as_item(
    rules: Discover, page: Page, state: RequestState, requests: list[NextRequest]
) -> Discovered:
    url = canonical_url(page) if rules.canonical else None
    proper, own = url and rules.patterns.place(url), rules.patterns.place(page.url)
    if not (proper and own) or proper.role != "item" or proper.address == own.address:
        return Discovered(requests, page)
    if proper.identity != own.identity:
        return Discovered([*requests, _request(page.url, proper, state)])
    # Which of an item's addresses comes first is chance, and must not change its record.
    if proper.address.key != own.address.key:
        page.base_url  # noqa: B018 (its links stay relative to where it was found)
        page.link_base = on_site_of(page.url, proper.address)
    return Discovered(requests, page)


def _lists(
    rules: Discover,
    page: Page,
    state: RequestState,
    links: list[tuple[str, Placement]],
    is_paged: bool,
) -> Iterator[NextRequest]:
    """Some pagers never end, so a run of pages that bring no other items ends the search."""
    items = sorted({found.identity for _, found in links if found.role == "item"})
    signature = stable_hash(items)
    is_empty = not items or signature in state.signatures
    empty_pages = state.empty_pages + 1 if is_empty else 0
    if empty_pages >= MAX_EMPTY_PAGES:
        return
    # Each list's address, with whether it continues this one.
    places = {
        found: _is_numbered(url)
        for url, found in links
        if found.role == "list" and not _is_first(page, url)
    }
    if items and is_paged and (following := _next_page(rules, page)):
        places[following] = True
    for place, continues in places.items():
        if not (continues and is_empty and state.number):
            url, child, *_ = _request(page.url, place, state)
            child = replace(child, signatures=[signature], empty_pages=empty_pages)
            yield NextRequest(url, replace(child, number=int(continues)))


def _is_numbered(url: str) -> bool:
    paged = parse_paged_url(url)
    return paged.page is not None or paged.offset is not None


def _next_page(rules: Discover, page: Page) -> Placement | None:
    """A list that had one page when the patterns were written may have several now."""
    url = next_page(page)
    if url is None or site_of(url) != site_of(page.url):
        return None
    place, address = rules.patterns.place(url), Address.of(url)
    if place and place.role == "skip":
        return None
    # A pattern that leaves out the page's number would lead back to the first page.
    if place and bool(place.address.query) == bool(address.query):
        is_same_page = place.address.key == Address.of(page.url).key
        return Placement("list", address, address.key) if is_same_page else place
    return Placement("list", address, address.key)


def _is_first(page: Page, url: str) -> bool:
    """Tell a pager's link back to page 1, which has been read under its plain address."""
    here, there = parse_paged_url(page.url), parse_paged_url(url)
    is_same_list = here.page is not None or there.path.startswith(here.path or "/page")
    return there.page == 1 and is_same_list and here.page != 0


def _sitemaps(rules: Discover, page: Page, state: RequestState) -> Iterator[NextRequest]:
    for written in rules.sitemaps:
        if url := resolve(page.url, written):
            yield NextRequest(url, replace(state, source=page.url, sitemap=1))


def _request(base: str, place: Placement, state: RequestState) -> NextRequest:
    # "z" sorts after every start URL; the space ends the address before a row's number.
    child = RequestState(state.step, f"z{place.identity} ", hops=state.hops + 1)
    return NextRequest(on_site_of(base, place.address), child)
