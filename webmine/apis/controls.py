"""Find what a person would press for more of a list, and write the `render` action for it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.selector_terms import Cost, compounds, element_terms, quoted, tag_of
from webmine.page.tree import Node, ancestors, child_elements, enclosing
from webmine.page.visibility import HIDDEN, Concealment
from webmine.paging.addresses import parse_paged_url
from webmine.paging.choice import PAGER_NAMES, next_links
from webmine.paging.controls import CONTROLS
from webmine.paging.links import CONTEXT_LEVELS, PagerLink
from webmine.paging.numbers import number_rows
from webmine.paging.script_pagers import is_of_widget
from webmine.paging.words import MAX_LABEL_LENGTH, Meaning, label_meaning, name_meaning

MAX_CONTROLS = 3

_LEADS_ON = (Meaning.NEXT_PAGE, Meaning.NEXT, Meaning.MORE)
_LEADS_ELSEWHERE = (Meaning.BACK, Meaning.END, Meaning.NEXT_OTHER)
# "Load more kettles", but neither "Learn more" nor "More filters".
_LOADS_THINGS = re.compile(
    r"\b(?:load|show|see|view|laden|anzeigen|afficher|charger|voir|cargar|mostrar?|ver|toon)\b",
    re.IGNORECASE,
)
_NOT_RECORDS = re.compile(
    r"filter|facet|refine|option|categor|brand|detail|descri|\binfo|cookie|consent|checkout"
    r"|basket|\bcart\b|sign[- ]?(?:in|up)|log[- ]?in|subscri|newsletter|dropdown",
    re.IGNORECASE,
)


def more_actions(page: Page, records: Sequence[Node]) -> list[dict[str, Any]]:
    """Return an action for each control that may bring more of the list, the likeliest first.

    A control inside a record, or one that sends a form by POST, is never among them.
    """
    in_records, concealment = {record.mem_id for record in records}, Concealment(page.root)
    controls = [
        link
        for link in _pressable(page)
        if in_records.isdisjoint(node.mem_id for node in [link.node, *ancestors(link.node)])
        and not concealment.of(link.node) & HIDDEN
        and not _submits(link.node)
    ]
    linked = {link.node.mem_id for link in next_links(page) if link.url}
    leading_on = [
        link
        for link in controls
        if (link.node.mem_id in linked if link.url else _says_more(link))
        and not link.is_disabled()
        and not is_of_widget(link)
    ]
    if records:
        leading_on.sort(key=lambda link: _distance(link.node, records[-1]))
    selectors = dict.fromkeys(filter(None, (_selector(page, link) for link in leading_on[:20])))
    actions: list[dict[str, Any]] = [{"load_more": css} for css in selectors]
    rows = number_rows(controls, parse_paged_url(page.url))
    numbers = next((row.links for row in rows if not is_of_widget(row.links[0])), None)
    if numbers and records and (css := _row_selector(page, numbers)):
        actions.append({"click_each": css, "keep_first": True})
    return actions[:MAX_CONTROLS]


def control_selector(page: Page, clicked: Node) -> str | None:
    """Select the control that an element is or lies in, unless it is a plain link or submits."""
    around = [node.mem_id for node in (clicked, *ancestors(clicked))]
    controls = [link for link in _pressable(page) if link.node.mem_id in around]
    link = min(controls, key=lambda each: around.index(each.node.mem_id), default=None)
    if link is None or _submits(link.node) or (link.url and not _says_more(link)):
        return None
    return _selector(page, link)


def _pressable(page: Page) -> Iterator[PagerLink]:
    """Yield the controls, and plain elements that say "more": any may have a click handler."""
    controls = page.root.css(f":is({CONTROLS}, a)")
    known = {node.mem_id for node in controls}
    yield from (PagerLink(page, node) for node in controls)
    for node in page.root.css("div, span, li, p"):
        if next(child_elements(node), None) or len(text := node.text().strip()) > MAX_LABEL_LENGTH:
            continue
        is_free = known.isdisjoint(outer.mem_id for outer in [node, *islice(ancestors(node), 3)])
        if is_free and label_meaning(text) in _LEADS_ON:
            yield PagerLink(page, node)


def _submits(node: Node) -> bool:
    form = enclosing(node, "form")
    is_posted = form is not None and (form.attributes.get("method") or "").lower() == "post"
    return is_posted and node.tag in ("button", "input") and node.attributes.get("type") != "button"


def _says_more(link: PagerLink) -> bool:
    labels = link.labels()
    meanings = set(map(label_meaning, labels))
    if meanings.intersection(_LEADS_ELSEWHERE) or _NOT_RECORDS.search(" ".join(labels)):
        return False
    if _NOT_RECORDS.search(" ".join(link.names())) or enclosing(link.node, "header"):
        return False
    if meanings.intersection(_LEADS_ON):
        return True
    named = set(map(name_meaning, link.names()))
    if Meaning.MORE_OTHER in meanings:
        return Meaning.MORE in named or _LOADS_THINGS.search(link.text) is not None
    is_arrow = Meaning.ARROW in meanings | named or Meaning.DOUBLE_ARROW in meanings
    is_in_pager = PAGER_NAMES.search(link.context) is not None
    return bool(named.intersection(_LEADS_ON)) or (is_arrow and (is_in_pager or bool(meanings)))


def _distance(control: Node, record: Node) -> int:
    """Count the steps through the tree from the control to the record."""
    heights = {outer.mem_id: height for height, outer in enumerate(ancestors(record))}
    for height, outer in enumerate(ancestors(control)):
        if outer.mem_id in heights:
            return height + 2 * heights[outer.mem_id]
    return len(heights)


def _selector(page: Page, link: PagerLink) -> str | None:
    """Select the control by what says "more", since a bare class may also fit "previous" later."""
    for own in _own_selectors(link):
        for css in [own, *(f"{outer} {own}" for outer in _outer_selectors(link.node))]:
            found = compile_css(css).select(page.root)
            is_first = bool(found) and found[0].mem_id == link.node.mem_id
            # A pager often stands both above and below its list.
            is_twin = all(PagerLink(page, node).labels() == link.labels() for node in found)
            if is_first and (len(found) == 1 or (len(found) == 2 and is_twin)):
                return css
    return None


def _own_selectors(link: PagerLink) -> Iterator[str]:
    tag = tag_of(link.node)
    terms = [term.css for term in element_terms(link.node) if term.cost < Cost.GENERATED]
    yield from (tag + css for css in terms if name_meaning(css) in _LEADS_ON)
    for name in ("aria-label", "title", "value"):
        if words := _lasting_words(link.attributes.get(name) or ""):
            yield f"{tag}[{name}*={quoted(words)}]"
    for wrapper in link.wrappers:
        named = (t.css for t in element_terms(wrapper) if name_meaning(t.css) in _LEADS_ON)
        yield from (f"{css} {tag}" for css in named)
    if words := _lasting_words(link.text):
        yield from (f"{tag}{css}:contains({quoted(words)})" for css in ["", *terms])
    for icon in link.inside[1:]:
        named = (t.css for t in element_terms(icon) if name_meaning(t.css))
        yield from (f"{tag}:has({css})" for css in named)
    yield from (tag + css for css in terms)
    yield f"{tag}:last-child"


def _lasting_words(label: str) -> str:
    """A number changes from round to round, as in "Show 20 more"."""
    return max(re.split(r"[\d()\"'\\]+", label), key=len).strip()


def _outer_selectors(node: Node) -> Iterator[str]:
    for outer in islice(ancestors(node), CONTEXT_LEVELS):
        yield from (term.css for term in compounds(outer, 1) if term.cost < Cost.GENERATED)


def _row_selector(page: Page, numbers: Sequence[PagerLink]) -> str | None:
    """Select a row of page numbers, with at most its arrows beside them."""
    wanted, last = {link.node.mem_id for link in numbers}, numbers[-1].node
    for outer in _outer_selectors(last):
        css = f"{outer} {tag_of(last)}"
        found = {node.mem_id for node in compile_css(css).select(page.root)}
        if wanted <= found and len(found) <= len(wanted) + 4:
            return css
    return None
