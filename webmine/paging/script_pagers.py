"""Find a pager that leads on by script, so that a crawl can say that it did not reach the end."""

import re
from collections.abc import Sequence
from itertools import islice

from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import Node, ancestors
from webmine.page.visibility import HIDDEN, Concealment
from webmine.paging.addresses import parse_paged_url
from webmine.paging.choice import OTHER_WIDGETS, PAGER_NAMES
from webmine.paging.controls import CONTROLS, controls_of, is_call, is_placeholder, reference_of
from webmine.paging.links import PagerLink
from webmine.paging.numbers import is_styled_current, number_rows
from webmine.paging.words import Meaning, label_meaning, name_meaning, without_page_word

MAX_CANDIDATES = 20
# An element with this many letters holds more than a pager and its captions.
MIN_SECTION_LETTERS = 200

_BACKWARD = (Meaning.BACK, Meaning.END)
_NOT_THE_LIST = (Meaning.NEXT_OTHER, *_BACKWARD)
_LOADS_MORE = re.compile(r"load[-_ ]?more|more[-_ ]?(?:results|items|posts|products)")
_OTHER_CONTENT = re.compile(
    r"gallery|modal|dialog|wizard|player|slide|scroller|instagram|related"
    r"|owl-|splide|glide|flickity|embla|pswp|fancybox"  # libraries for carousels and photos
)


def named_script_control(page: Page, matches: Sequence[Node], number: int) -> PagerLink | None:
    """Return the control among a selector's matches that leads on, but gives no address.

    `number` is this page's index in its list, from 0.
    """
    concealment = Concealment(page.root)
    for match in matches:
        controls = controls_of(match)
        for link in (PagerLink(page, control) for control in controls):
            if _is_live(link, number, concealment) and _may_lead_on(
                link, number, len(controls) == 1
            ):
                return link
    return None


def any_script_control(page: Page, number: int, samples: Sequence[str]) -> PagerLink | None:
    """Return a control of the page that plainly leads to more of a list, but gives no address.

    `samples` are texts of the list's records, by which it is told from the page's other lists.
    """
    nodes = page.root.css(f":is({CONTROLS})")
    links = [
        PagerLink(page, node) for node in nodes if not reference_of(node) or is_call(page, node)
    ]
    candidates = [link for link in links if _says_next(link)]
    for row in number_rows(links, parse_paged_url(page.url)):
        if row.following and PAGER_NAMES.search(row.following.context):
            candidates.append(row.following)
    concealment = Concealment(page.root)
    live = (link for link in candidates if _is_live(link, number, concealment))
    of_lists = (link for link in live if not is_of_widget(link))
    return next((c for c in islice(of_lists, MAX_CANDIDATES) if _is_beside(c, samples)), None)


def is_of_widget(link: PagerLink) -> bool:
    if OTHER_WIDGETS.search(link.context) or _OTHER_CONTENT.search(link.context):
        return True
    return any("carousel" in name or "slide" in name for name in link.attributes)


def _is_beside(link: PagerLink, samples: Sequence[str]) -> bool:
    """Tell whether the nearest content around a control is the list's, and not another's."""
    text = ""
    for outer in ancestors(link.node):
        text = visible_text(outer, {select.mem_id for select in outer.css("select")})
        if sum(map(str.isalpha, text)) >= MIN_SECTION_LETTERS:
            break
    return not samples or any(sample in text for sample in samples)


def _is_live(link: PagerLink, number: int, concealment: Concealment) -> bool:
    """Tell whether a control without an address can be pressed."""
    if link.url or link.is_disabled() or _is_current_page(link):
        return False
    # The pages before had real links, so this is how the site shows that there is no further one.
    if number and is_placeholder(link.node):
        return False
    is_styled_hidden = any("hidden" in names.split() for names in link.names())
    return not (is_styled_hidden or concealment.of(link.node) & HIDDEN)


def _is_current_page(link: PagerLink) -> bool:
    return _page_number(link) is not None and is_styled_current(link)


def _may_lead_on(link: PagerLink, number: int, is_alone: bool) -> bool:
    if (shown := _page_number(link)) is not None:
        return shown > number + 1
    meanings = _meanings(link)
    return not any(m in _BACKWARD for m in meanings) and (is_alone or bool(meanings))


def _says_next(link: PagerLink) -> bool:
    labels = set(map(label_meaning, link.labels()))
    if labels.intersection(_NOT_THE_LIST):
        return False
    if labels & {Meaning.NEXT_PAGE, Meaning.NEXT}:
        return True
    if Meaning.MORE in labels and _LOADS_MORE.search(f"{link.text.lower()} {link.context}"):
        return True
    is_arrow = Meaning.ARROW in labels or Meaning.NEXT in map(name_meaning, link.names())
    return is_arrow and PAGER_NAMES.search(link.context) is not None


def _meanings(link: PagerLink) -> list[Meaning]:
    meanings = [*map(label_meaning, link.labels()), *map(name_meaning, link.names())]
    return [meaning for meaning in meanings if meaning]


def _page_number(link: PagerLink) -> int | None:
    shown = re.fullmatch(r"\W*(\d{1,9})\W*", without_page_word(link.text[:40]))
    return int(shown[1]) if shown else None
