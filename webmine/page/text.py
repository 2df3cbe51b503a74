"""Read an element's text as a person sees it. Every reader of pages goes through `visible_text`.

Hidden parts and footnote marks are left out. So are struck-out parts and copies for screen readers,
as long as something else takes their place. Where markup parts two digits, `digit_edges` decides
whether they are one number.

Cost: one walk of the element.
"""

import re
from collections.abc import Container, Sequence
from enum import Enum
from typing import NamedTuple

from webmine.page.digit_edges import (
    FINAL_MARKS,
    LINE_BREAK,
    InnerElement,
    close_decimal_gaps,
    mark_edges,
)
from webmine.page.tree import Node, enclosing
from webmine.page.visibility import (
    BLOCK,
    FOOTNOTE,
    HIDDEN,
    RAISED,
    SPACED,
    SPOKEN,
    STRUCK,
    STYLE_MARK,
    UNSEEN_TAGS,
    looks_of,
)

_ZERO_WIDTH = re.compile("[\u00ad\u200b\u2060\ufeff]")
_FOOTNOTE_MARK = re.compile(r"(?:\s*(?:\[[^\[\]]{1,20}\]|[*†‡※]\d?|\d{1,2}\)),?)+")
_SHORT_MARK = re.compile(r"\d{1,3}|[a-z]|[ivx]{1,4}")
_NOTE_CLASS = re.compile(r"note|ref(?!r)|cite|(?<![a-z])f[nt]n?(?![a-z])", re.IGNORECASE)
_CHANGES_TEXT = ~(BLOCK | SPACED)
_MAX_MARK_PIECES = 16
_DIGIT, _LETTER_OR_DIGIT = re.compile(r"\d"), re.compile(r"[^\W_]")


class TextPurpose(Enum):
    """What a text is read for. A number and a price are read more warily than words."""

    WORDS = "words"
    NUMBER = "number"
    PRICE = "price"


class Reading(NamedTuple):
    """How to read an element's text."""

    purpose: TextPurpose = TextPurpose.WORDS
    # Keep a "\n" at each line break and block's edge.
    keeps_lines: bool = False
    # Read hidden, struck-out and spoken parts and footnote marks too.
    keeps_hidden: bool = False
    # A struck-out or spoken number is kept if it is the only one, though words stand beside it.
    needs_digits: bool = False


AS_WORDS = Reading()
AS_NUMBER = Reading(TextPurpose.NUMBER, needs_digits=True)
AS_PRICE = Reading(TextPurpose.PRICE, needs_digits=True)


def collapse(text: str) -> str:
    """Make each run of white space one space, and drop characters that have no width."""
    if text.isprintable() and "  " not in text:  # no other space is printable
        return text.strip()
    if not text.isascii():
        text = _ZERO_WIDTH.sub("", text)
    return " ".join(text.split())


def visible_text(node: Node, without: Container[int] = (), how: Reading = AS_WORDS) -> str:
    """Return a node's text, less the elements whose `mem_id` is in `without`.

    The node itself is read even if it is hidden, since the caller has asked for it.
    """
    child = node.first_child
    if child is None:
        return collapse(node.text_content or "")
    if child.next is None and child.is_text_node and not how.keeps_lines:
        return collapse(child.text_content or "")
    return _read(child, None, without, how)


def run_text(siblings: Sequence[Node], how: Reading = AS_WORDS) -> str:
    """Return the text from the first of the siblings to the last, as if one element held them."""
    return _read(siblings[0], siblings[-1].next, (), how) if siblings else ""


def _read(first: Node, stop: Node | None, without: Container[int], how: Reading) -> str:
    pieces, parts = _walk(first, stop.mem_id if stop is not None else 0, without, how)
    is_typed = how.purpose is not TextPurpose.WORDS
    if parts:
        if not how.keeps_hidden:
            _leave_out_footnote_marks(pieces, parts)
            _leave_out_concealed(pieces, parts, _DIGIT if how.needs_digits else _LETTER_OR_DIGIT)
        mark_edges(pieces, parts, is_typed, how.purpose is TextPurpose.PRICE)
    text = "".join(pieces)
    if how.keeps_lines:
        text = "\n".join(filter(None, map(collapse, text.split(LINE_BREAK))))
    else:
        text = collapse(text.replace(LINE_BREAK, " "))
    if parts and how.purpose is TextPurpose.PRICE:
        text = close_decimal_gaps(text)
    return text.translate(FINAL_MARKS) if is_typed and not text.isascii() else text


def _walk(
    first: Node, stop_id: int, without: Container[int], how: Reading
) -> tuple[list[str], list[InnerElement]]:
    """Return the pieces of the text, and the elements in it that may change how it reads."""
    pieces: list[str] = []
    parts: list[InnerElement] = []
    keeps_all_parts = how.purpose is not TextPurpose.WORDS
    # For each open element: the sibling to go on with, the gap after it, and its part.
    resume: list[tuple[Node | None, str, InnerElement | None]] = []
    child: Node | None = first
    while True:
        while child is None:
            if not resume:
                return pieces, parts
            child, gap, part = resume.pop()
            if part:
                part.end = len(pieces)
            pieces.append(gap)
        if stop_id and child.mem_id == stop_id:
            return pieces, parts
        if child.is_text_node:
            text = child.text_content or ""
            if how.keeps_lines and "\n" in text and enclosing(child, "pre"):
                text = text.replace("\n", LINE_BREAK)
            pieces.append(text)
        elif child.is_element_node:
            tag, attributes = child.tag or "", child.attributes
            looks = looks_of(tag, attributes)
            gap = LINE_BREAK if looks & BLOCK else ""
            if tag in UNSEEN_TAGS and STYLE_MARK not in attributes:
                pass
            elif without and child.mem_id in without:
                pieces.append(gap)
            elif not looks & HIDDEN or how.keeps_hidden:
                pieces.append(" " if looks & SPACED and not gap else gap)
                part = None
                is_anchor = tag == "a" and (attributes.get("href") or "").startswith("#")
                if keeps_all_parts or looks & _CHANGES_TEXT or is_anchor:
                    parts.append(part := InnerElement(child, looks, len(pieces)))
                resume.append((child.next, gap, part))
                child = child.first_child
                continue
        child = child.next


def _leave_out_footnote_marks(pieces: list[str], parts: list[InnerElement]) -> None:
    for part in parts:
        may_be_mark = part.looks & (RAISED | FOOTNOTE) or part.node.tag == "a"
        if may_be_mark and part.end - part.start <= _MAX_MARK_PIECES:
            text = collapse("".join(pieces[part.start : part.end]))
            if text and _is_footnote_mark(part, text):
                _blank(pieces, part)


def _is_footnote_mark(part: InnerElement, text: str) -> bool:
    is_raised = bool(part.looks & RAISED)
    is_marked = bool(_FOOTNOTE_MARK.fullmatch(text))
    if not is_marked and not _SHORT_MARK.fullmatch(text):
        return False
    if part.looks & FOOTNOTE or part.node.attributes.get("role") == "doc-noteref":
        return True
    if is_raised and (is_marked or _NOTE_CLASS.search(part.node.attributes.get("class") or "")):
        return True
    # A link within the page, in a superscript or around one. "[2]" may also be a pager's link.
    if part.node.css_first('a[href*="#"]') is None:
        return False
    is_note = bool(_NOTE_CLASS.search(part.node.attributes.get("href") or ""))
    raised = part.node.css_first("sup")
    return (
        is_raised
        or (is_marked and is_note)
        or (raised is not None and raised.text().strip() == text)
    )


def _leave_out_concealed(
    pieces: list[str], parts: list[InnerElement], content: re.Pattern[str]
) -> None:
    """Leave out what is struck out, and then what is spoken, unless nothing else has `content`."""
    for looks in (STRUCK, SPOKEN):
        concealed = [part for part in parts if part.looks & looks]
        if not concealed:
            continue
        rest, end = pieces.copy(), 0
        for part in concealed:
            if part.start >= end:
                _blank(rest, part)
                end = part.end
        whole, kept = "".join(pieces), "".join(rest)
        # "Was <del>$20</del>" has no other price, so it is about this one.
        needed = _DIGIT if looks == STRUCK else content
        wanted = needed if needed.search(whole) else _LETTER_OR_DIGIT
        if wanted.search(kept):
            pieces[:] = rest


def _blank(pieces: list[str], part: InnerElement) -> None:
    """Take a part's text out, but keep the words around it apart if it did."""
    text = "".join(pieces[part.start : part.end])
    if _LETTER_OR_DIGIT.search(text) or not part.looks & STRUCK:  # some sites use `s` for icons
        pieces[part.start : part.end] = [""] * (part.end - part.start)
        if text != text.strip():
            pieces[part.start] = " "
