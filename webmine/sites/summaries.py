"""Reduce a fetched page to what the exploring of its site needs. Cost: linear in the page."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

from webmine.learning.garbage_collection import collection_paused
from webmine.learning.items.evidence import Evidence
from webmine.learning.items.page_types import type_scores
from webmine.learning.page_index import HEADING_TAGS, TEXT, PageIndex, Subtree
from webmine.learning.page_parts import PageParts
from webmine.page.address_patterns import FILE_EXTENSION, MAX_ADDRESS_LENGTH, Address
from webmine.page.identifiers import is_generated
from webmine.page.page import Page
from webmine.page.selector_terms import identifier, is_utility_class, quoted
from webmine.page.urls import is_web_url, site_of, without_tracking
from webmine.paging import next_page
from webmine.paging.script_pagers import any_script_control
from webmine.sites.shapes import is_later_page, plain_address
from webmine.traversal.discovering import canonical_url

MAX_LINKS = 3_000
SLOT_LEVELS = 4
# A text of this length is a page's own, and no label.
PASSAGE = 40
MIN_CARDS = 3

# A page of a book has the first, and one of the second. A blog's post may have the first alone.
BOOK_ORDER = 'link[rel="prev"], link[rel="next"]'
NEIGHBOURS = 'a[rel~="prev"], a[rel~="next"]'
_BOOK_FRAME = '[rel="up"], a[accesskey="u" i], link[rel="search"]:not([type])'

_MENUS = frozenset({"navigation", "page_header", "footer"})
_AIDS = frozenset({"breadcrumb", "pager", "filter", "dialog", "sidebar"})
_NUMBERED = re.compile(r"/\d+/$|\?")
_SIDEBAR = re.compile(r"(?i)^(?!.*(?:has|with|no)[-_]side).*\b(?:side(?:bar|nav)?|toc|summary)\b")
# Classes that describe one page's content or state, and not its template.
_CHANGING_CLASS = re.compile(
    r"(?i).*\d.*|(?:category|tag|product_cat|product_tag|status|format|language|lang|has|is|no)[-_].*"
    r"|.*(?:active|current|selected|first|last|odd|even|open|sticky|featured|stock|sale).*"
)
# What is inside these depends on what the author wrote.
_CONTENT_TAGS = frozenset({"pre", "code", "blockquote", "figure", "p"})
_TEMPLATE_TAGS = frozenset({"article", "main", "aside", "header", "section", "time", "form", "h1"})


class SiteLink(NamedTuple):
    """A link to another page of the site."""

    address: Address
    # The tags and classes around it. Links in one slot tend to lead to pages of one template.
    slot: str
    text: str
    # "menu", "footer", "aid" (a pager, a sidebar), "prose", "heading" or "content".
    place: str
    # The smallest element that holds it and another link.
    row: int
    is_in_sidebar: bool


@dataclass(frozen=True)
class PageSummary:
    """One page's address, links, template and type."""

    address: Address
    links: list[SiteLink]
    # CSS selectors that match on the page, and those of them that are at or around its title.
    marks: frozenset[str]
    title_marks: frozenset[str]
    types: dict[str, float]
    title: str
    # The title's own link, if it leads to another page.
    title_link: str | None
    passages: frozenset[int]
    language: str
    canonical: Address | None
    next: Address | None
    # It has a "load more" or the like, and no link to a next page.
    has_script_pager: bool
    feeds: list[str]
    is_in_book: bool
    # The keys of the pages that it names as before and after it, unless it is a page of a list.
    neighbours: frozenset[str]

    @cached_property
    def has_cards(self) -> bool:
        """Several of its headings lead to other pages."""
        own = self.address.key
        return sum(k.place == "heading" and k.address.key != own for k in self.links) >= MIN_CARDS

    @cached_property
    def side_menu(self) -> frozenset[str]:
        """The keys of the addresses that its sidebar links to."""
        return frozenset(link.address.key for link in self.links if link.is_in_sidebar)


def summarise(page: Page) -> PageSummary:
    """Raises `PageError` if the page cannot be parsed."""
    with collection_paused():
        index = PageIndex(page.root)
        evidence = Evidence(page, index)
        types = type_scores(evidence)
    title, address = evidence.layout.title, plain_address(page.url)
    links = site_links_of(page, index)
    around_title = [title, *title.ancestors()]
    inside_title = index.trees[title.start : title.end]
    title_links = (_address_of(page, tree) for tree in (*inside_title, *around_title))
    canonical, following = canonical_url(page), next_page(page)
    is_on_site = following is not None and site_of(following) == site_of(page.url)
    stated = _stated_marks(page)
    feeds = page.root.css('link[rel="alternate"][href]:is([type*="rss"], [type*="atom"])')
    return PageSummary(
        address,
        links,
        frozenset(_marks(index) | stated),
        frozenset({mark for tree in around_title for mark in _marks_of(tree)} | stated),
        types,
        title.text,
        next((link.key for link in title_links if link and link.key != address.key), None),
        frozenset(crc32(text.text.encode()) for text in index.texts if _is_passage(text)),
        (page.language or "").partition("-")[0].lower(),
        plain_address(canonical) if canonical else None,
        _next_address(following, address) if following and is_on_site else None,
        following is None and any_script_control(page, 0, []) is not None,
        [url for feed in feeds if (url := page.absolute(feed.attributes["href"] or ""))],
        all(page.root.css_first(css) for css in (BOOK_ORDER, _BOOK_FRAME)),
        _neighbours(page, address),
    )


def _neighbours(page: Page, own: Address) -> frozenset[str]:
    urls = (page.absolute(link.attributes.get("href") or "") for link in page.root.css(NEIGHBOURS))
    keys = (plain_address(url).key for url in urls if url and site_of(url) == site_of(page.url))
    found = frozenset(keys) - {own.key}
    is_paged = any(is_later_page(key) or _NUMBERED.search(key) for key in (own.key, *found))
    return frozenset() if is_paged else found


def site_links_of(page: Page, index: PageIndex) -> list[SiteLink]:
    parts, links = PageParts(index), dict[tuple[str, str], SiteLink]()
    for tree in index.trees:
        if len(links) < MAX_LINKS and (address := _address_of(page, tree)):
            place = _place_of(tree, index, parts)
            is_aside = place in ("menu", "aid") and _is_in_sidebar(tree, parts)
            link = SiteLink(
                address, _slot_of(tree), tree.text[:200], place, _row_of(tree), is_aside
            )
            links.setdefault((address.key, link.slot), link)
    return list(links.values())


def _is_passage(text: Subtree) -> bool:
    parent = text.parent or text
    return text.length >= PASSAGE and "a" not in (parent.tag, (parent.parent or parent).tag)


def _next_address(url: str, own: Address) -> Address:
    plain = plain_address(url)
    return Address.of(url) if plain.key == own.key else plain


def _address_of(page: Page, tree: Subtree) -> Address | None:
    href = tree.attributes.get("href") if tree.tag in ("a", "area") else None
    url = page.absolute(href) if href and not href.startswith("#") else None
    if not url or len(url) > MAX_ADDRESS_LENGTH or not is_web_url(url):
        return None
    address = plain_address(without_tracking(url))
    is_file = FILE_EXTENSION.search(address.stem) and not address.ending
    # A link that carries another address shares the page, or leads away from the site.
    is_relay = any(value.lower().startswith(("http", "//")) for _, value in address.query)
    return None if is_file or is_relay or site_of(url) != site_of(page.url) else address


def _place_of(link: Subtree, index: PageIndex, parts: PageParts) -> str:
    around, parent = parts.around(link), link.parent or link
    near = [*index.trees[link.start : min(link.end, link.start + 30)], parent, parent.parent]
    is_heading = any(tree and tree.tag in HEADING_TAGS for tree in near)
    # A card has its own header and footer.
    is_in_card = is_heading or bool(around & {"article", "listing"})
    if "navigation" in around or (around & _MENUS and not is_in_card):
        return "footer" if "footer" in around else "menu"
    if is_heading:
        return "heading"
    if around & _AIDS:
        return "aid"
    is_in_sentence = parent.tag == "p" and parent.length - parent.link_length >= PASSAGE
    return "prose" if is_in_sentence else "content"


def _is_in_sidebar(link: Subtree, parts: PageParts) -> bool:
    around = parts.around(link)
    if around & {"page_header", "footer"}:
        return False
    names = (tree.attributes.get(name) for tree in link.ancestors() for name in ("class", "id"))
    return "sidebar" in around or any(map(_SIDEBAR.search, filter(None, names)))


def _row_of(link: Subtree) -> int:
    return next((tree.start for tree in link.ancestors() if tree.links > 1), 0)


def _slot_of(link: Subtree) -> str:
    steps, tree = list[str](), link
    while tree.parent is not None and tree.tag != "body" and len(steps) < SLOT_LEVELS + 1:
        steps.append(_names_of(tree.tag, tree.attributes.get("class") or "")[0])
        tree = tree.parent
    return "<".join(steps)


@lru_cache(maxsize=16_384)
def _names_of(tag: str, classes: str) -> tuple[str, ...]:
    """Return `tag.class` for each class that names a part of the template, or else the tag."""
    name = identifier(tag)
    named = (
        f"{name}.{identifier(token)}"
        for token in classes.split()[:12]
        if not (_CHANGING_CLASS.fullmatch(token) or is_utility_class(token) or is_generated(token))
    )
    return tuple(named) or (name,)


def names_of(tree: Subtree) -> tuple[str, ...]:
    """Return the simple selectors that match an element, the most telling first."""
    names = _names_of(tree.tag, tree.attributes.get("class") or "")
    own_id = tree.attributes.get("id")
    # A heading's id is made from its words.
    if own_id and tree.tag not in HEADING_TAGS and not _CHANGING_CLASS.fullmatch(own_id):
        named = f"{identifier(tree.tag)}#{identifier(own_id)}"
        return (*names, named) if "." in names[0] else (named,)
    return names


def _marks_of(tree: Subtree) -> list[str]:
    if tree.tag == TEXT or tree.parent is None:
        return []
    names = names_of(tree)
    is_named = names[0] != tree.tag
    above = names_of(tree.parent)[0]
    if is_named or tree.tag in _TEMPLATE_TAGS:
        return [*names, f"{above} > {names[0]}"]
    is_inline = tree.tag in ("a", "b", "i", "em", "strong", "br", "span", "code", "pre")
    return [] if is_inline or above == tree.parent.tag else [f"{above} > {names[0]}"]


def _marks(index: PageIndex) -> set[str]:
    marks, place = set[str](), 0
    while place < len(index.trees):
        tree = index.trees[place]
        marks.update(_marks_of(tree))
        place = max(tree.end, place + 1) if tree.tag in _CONTENT_TAGS else place + 1
    return marks


def _stated_marks(page: Page) -> set[str]:
    marks = set()
    for node in page.root.css('meta[property="og:type"][content], [itemtype]')[:20]:
        if kind := node.attributes.get("itemtype"):
            marks.add(f"[itemtype={quoted(kind)}]")
        elif kind := node.attributes.get("content"):
            marks.add(f'meta[property="og:type"][content={quoted(kind)}]')
    return marks
