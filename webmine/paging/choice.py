"""Choose the link to a list's next page.

Independent kinds of evidence are added up for each URL that the page links to: `rel=next`, the
link's words, its class names, its place in a row of page numbers, and how its address differs from
the page's. The best URL wins if it reaches a threshold. The weights are set by reasoning about
pagers, not trained. The cost is linear in the page's links.
"""

import re
from collections import Counter, defaultdict

from webmine.page.page import Page
from webmine.page.urls import is_web_url
from webmine.paging.addresses import (
    PagedUrl,
    PageStep,
    is_same_list,
    is_same_site,
    may_name_page,
    parse_paged_url,
    step_between,
)
from webmine.paging.links import LINKS, PagerLink
from webmine.paging.numbers import number_rows
from webmine.paging.words import Meaning, label_meaning, mirrored, name_meaning, without_page_word

THRESHOLD = 3.0

# What each kind of evidence adds to the score of a URL.
REL_NEXT = 3.0
LABEL = {
    Meaning.NEXT_PAGE: 5.0,
    Meaning.NEXT: 3.0,
    Meaning.ARROW: 1.5,
    Meaning.DOUBLE_ARROW: 1.0,
    Meaning.MORE: 1.0,
    Meaning.MORE_OTHER: 0.5,
    Meaning.BACK: -3.0,
    Meaning.END: -3.0,
    Meaning.NEXT_OTHER: -4.0,
}
NAME = {
    Meaning.NEXT: 2.0,
    Meaning.ARROW: 1.0,
    Meaning.DOUBLE_ARROW: 0.5,
    Meaning.MORE: 0.5,
    Meaning.BACK: -1.0,
    Meaning.END: -0.5,
}
URL_STEP = {
    PageStep.NEXT_PAGE: 2.0,
    PageStep.FORWARD: 1.0,
    PageStep.NUMBERED: 0.0,
    PageStep.UNKNOWN: 0.0,
    PageStep.SKIP: -1.0,
    PageStep.BACK: -2.0,
    PageStep.ARTICLE: -5.5,
}
SAME_LIST = 1.0
IN_PAGER = 1.0
FOLLOWS_MARKED_NUMBER = 3.0
FOLLOWS_INFERRED_NUMBER = 1.5
SHORT_ROW = -0.5
OTHER_NUMBER = -3.0
OTHER_SITE = -3.0
OTHER_WIDGET = -4.0
# Without paging in its address, a link that bears a title leads to an article or chapter.
TITLED = -7.0
MIN_TITLE_LETTERS = 4
MIN_TITLE_WORDS = 4
# A "more" or an arrow that leads to more URLs than this belongs to records or menus.
MAX_URLS_OF_A_LABEL = 2

PAGER_NAMES = re.compile(r"pagin|pager|paging|page[-_]?(?:nav|num|link|list|bar)|\bpages\b")
OTHER_WIDGETS = re.compile(
    r"carousel|slider|slick|swiper|slideshow|lightbox|calendar|datepicker|nav-single"
    r"|(?<![a-z])(?:post|article|entry|product)[-_ ]?nav|(?:next|adjacent)[-_]?(?:post|article)\b"
)
_FORWARD = frozenset(meaning for meaning, weight in LABEL.items() if weight > 0)
_RIGHT_TO_LEFT = ("ar", "fa", "he", "ur")

# The links to one URL, each with the meaning of its label.
_Labelled = list[tuple[PagerLink, Meaning | None]]


def next_page(page: Page) -> str | None:
    """Return the absolute URL of the list's next page, or None if there is none to follow.

    `page` is a `Page` of the list. The link is found without a selector, by its `rel`, its words,
    its class names, its position among page numbers and its URL. Raises `PageError` if the page
    cannot be parsed.

    >>> from webmine import Page, next_page
    >>> next_page(Page("https://shop.example/pans", b'<a href="?page=2">Next page</a>'))
    'https://shop.example/pans?page=2'
    """
    links = next_links(page)
    return links[0].url if links else None


def next_links(page: Page) -> list[PagerLink]:
    """Return every link to the next page, in document order."""
    here = parse_paged_url(_own_url(page))
    links = [PagerLink(page, node) for node in page.root.css(f":is({LINKS})")]
    in_rows = _number_evidence(links, here)
    declares_rtl = page.root.css_first(":is(html, body)[dir=rtl i]") is not None
    is_mirrored = declares_rtl or (page.language or "")[:2] in _RIGHT_TO_LEFT
    by_url: defaultdict[str, list[PagerLink]] = defaultdict(list)
    for link in links:
        if link.url:
            by_url[link.url].append(link)
    best: list[PagerLink] = []
    best_score = THRESHOLD
    uses = Counter(
        text for same_url in by_url.values() for text in {link.text for link in same_url}
    )
    for same_url in by_url.values():
        labelled = [(link, _meaning(link, uses[link.text], is_mirrored)) for link in same_url]
        score = _score(labelled, here, in_rows)
        if score > best_score or (score == best_score and not best):
            best, best_score = same_url, score
    return best


def _own_url(page: Page) -> str:
    """Return the page's address; for a saved file, the one that its markup gives."""
    if is_web_url(page.url):
        return page.url
    return page.canonical_url or (page.base_url if is_web_url(page.base_url) else "")


def _number_evidence(links: list[PagerLink], here: PagedUrl) -> dict[int, float]:
    evidence: dict[int, float] = {}
    for row in number_rows(links, here):
        if row.is_marked:
            evidence |= {link.node.mem_id: OTHER_NUMBER for link in row.links}
        if row.following:
            weight = FOLLOWS_MARKED_NUMBER if row.is_marked else FOLLOWS_INFERRED_NUMBER
            evidence[row.following.node.mem_id] = weight if row.is_long else weight + SHORT_ROW
    return evidence


def _meaning(link: PagerLink, uses: int, is_mirrored: bool) -> Meaning | None:
    """Return what the link says. Words outweigh arrows: `»` titled "Last" is the last page."""
    labels = map(mirrored, link.labels()) if is_mirrored else link.labels()
    meanings = filter(None, map(label_meaning, labels))
    best = max(meanings, key=lambda meaning: abs(LABEL[meaning]), default=None)
    is_weak = best is not None and 0 < LABEL[best] < THRESHOLD
    return None if is_weak and link.text and uses > MAX_URLS_OF_A_LABEL else best


def _score(labelled: _Labelled, here: PagedUrl, in_rows: dict[int, float]) -> float:
    """Add up the evidence of all the links to one URL."""
    links = [link for link, _ in labelled]
    labels = [LABEL[meaning] for _, meaning in labelled if meaning]
    meanings = (name_meaning(names) for link in links for names in link.names())
    names = [NAME[meaning] for meaning in meanings if meaning]
    numbers = [in_rows[link.node.mem_id] for link in links if link.node.mem_id in in_rows]
    is_declared = any("next" in link.relations for link in links)
    has_hint = is_declared or max([*labels, *names, *numbers], default=0) > 0
    if not has_hint and not may_name_page(links[0].reference):
        return 0.0
    there = links[0].paged_url
    if there.identity == here.identity:
        return 0.0
    step = step_between(here, there)
    same_list = is_same_list(here, there)
    if not has_hint and not (step is PageStep.NEXT_PAGE and same_list and _may_be_pager(labelled)):
        return 0.0
    hinting = [link for link, meaning in labelled if meaning in _FORWARD] or links
    if all(link.is_disabled() for link in hinting):
        return 0.0
    label, number = max(labels, default=0.0), max(numbers, default=0.0)
    score = max(names, default=0.0) + number
    if is_declared:
        score += REL_NEXT
    # A pager that marks the current page is trusted over the URL, which then cannot count against.
    score += max(URL_STEP[step], 0.0) if number > FOLLOWS_INFERRED_NUMBER else URL_STEP[step]
    # A link to the following number is next even if it is labelled "previous", as on blogs, or
    # "last".
    is_higher_offset = step is PageStep.FORWARD and there.offset is not None
    counts_up = step is PageStep.NEXT_PAGE or is_higher_offset
    is_end = step is PageStep.FORWARD and any(meaning is Meaning.END for _, meaning in labelled)
    if label > 0 or not (number > 0 or (counts_up and same_list and not is_end)):
        score += label
    if same_list and step in (PageStep.NEXT_PAGE, PageStep.FORWARD, PageStep.NUMBERED):
        score += SAME_LIST
    if not is_same_site(here, there):
        score += OTHER_SITE
    if any(PAGER_NAMES.search(link.context) for link in hinting):
        score += IN_PAGER
    if step is not PageStep.NEXT_PAGE and all(
        OTHER_WIDGETS.search(link.context) for link in hinting
    ):
        score += OTHER_WIDGET
    if number <= 0 and label < LABEL[Meaning.NEXT_PAGE] and _is_titled(labelled, there, step):
        score += TITLED
    return score


def _may_be_pager(labelled: _Labelled) -> bool:
    """Tell a pager's link from a menu's `<a href="?page=2">About us</a>`."""
    return any(
        meaning
        or PAGER_NAMES.search(link.context)
        or not any(map(str.isalpha, without_page_word(link.text)))
        for link, meaning in labelled
    )


def _is_titled(labelled: _Labelled, there: PagedUrl, step: PageStep) -> bool:
    """Tell whether the page also calls the URL by a title, as a list does its own records."""
    if there.page or there.offset or there.cursor:
        return False
    for link, meaning in labelled:
        title = link.text if link.node.tag != "link" else link.attributes.get("title") or ""
        # With a numbered URL, a short text may be "next" in a language that is not listed.
        if step in (PageStep.FORWARD, PageStep.NUMBERED) and len(title.split()) < MIN_TITLE_WORDS:
            continue
        if meaning not in _FORWARD and sum(map(str.isalpha, title)) >= MIN_TITLE_LETTERS:
            return True
    return False
