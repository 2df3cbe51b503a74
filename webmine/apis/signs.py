"""Judge from a page's source whether its scripts may load more of a list than it shows."""

import re
from enum import IntEnum

from webmine.page.page import Page
from webmine.page.script_shells import is_application
from webmine.page.text import visible_text
from webmine.page.urls import is_web_url, site_of
from webmine.paging.choice import next_links
from webmine.paging.script_pagers import any_script_control

_LOADERS = (
    "[class*=infinite i], [id*=infinite i], [class*=endless i], [class*=sentinel i], "
    "[id*=sentinel i], [class*=load-more i], [id*=load-more i], [class*=loadmore i], "
    "[id*=loadmore i], [data-infinite-scroll], [hx-trigger*=revealed], [hx-trigger*=intersect]"
)
_SAYS_MORE = re.compile(
    r"""has_?(?:more|next)(?:_?pages?)?\\?["']?\s?:\s?(?:true|!0)|next_?cursor\\?"?:\s?\\?"\w""",
    re.IGNORECASE,
)
_CALLS = re.compile(
    r"\bfetch\s*\(|XMLHttpRequest|\.(?:ajax|getJSON|load)\s*\(|\$\.(?:get|post)|axios"
)
_COUNT = re.compile(
    r"\b(?:showing|viewing|viewed|seen|displaying) \d+(?: ?(?:-|\u2013|to) ?\d+)?"
    r" (?:out )?of (\d[\d,]*)"
    r"|\b(\d[\d,]*) (?:results\b|\w+ found\b)",
    re.IGNORECASE,
)
_WATCHES_SCROLLING = re.compile(r"IntersectionObserver|scroll", re.IGNORECASE)


class MoreByScript(IntEnum):
    """How likely it is that scripts load more of a page's list."""

    NO = 0
    # The site has scripts of its own, which nothing but running them can judge.
    POSSIBLE = 1
    LIKELY = 2


def more_by_script(page: Page) -> MoreByScript:
    scripts = page.root.css('script:not([type*="json" i])')
    links = [link for link in next_links(page) if link.url]
    if not scripts or any(link.attributes.get("href") for link in links):
        return MoreByScript.NO
    if links or any_script_control(page, 0, ()) or page.root.css_first(_LOADERS):
        return MoreByScript.LIKELY
    calling = [text for script in scripts if _CALLS.search(text := script.text())]
    if _SAYS_MORE.search(page.text) or any(map(_WATCHES_SCROLLING.search, calling)):
        return MoreByScript.LIKELY
    sources = (page.absolute(src) for script in scripts if (src := script.attributes.get("src")))
    has_own = any(url and is_web_url(url) and site_of(url) == site_of(page.url) for url in sources)
    return MoreByScript.POSSIBLE if calling or has_own or is_application(page) else MoreByScript.NO


def may_be_one_page(count: int) -> bool:
    """Sites cut their lists to a round number of records, or to full rows of a grid."""
    return count >= 5 and any(count % factor == 0 for factor in (3, 4, 5))


def stated_count(page: Page) -> int | None:
    """Return the number in a text such as "Showing 1-20 of 345" or "345 results"."""
    found = _COUNT.search(visible_text(page.root))
    return int((found[1] or found[2]).replace(",", "")[:12]) if found else None
