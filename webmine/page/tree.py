"""A browser's HTML5 tree, and ways to walk it.

Compare nodes by `mem_id`: selectolax's `==` compares their markup. A tree may be thousands of
levels deep, so walk it with a stack rather than by recursion.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from webmine.errors import PageError

Node: TypeAlias = LexborNode

# Parsing takes time in the square of the depth: 0.2 s at this limit, 13 s at eight times it.
MAX_DEPTH = 10_000

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*)([^<>]*)",
    re.IGNORECASE | re.DOTALL,
)
# The first letters are a set, which the engine tests more quickly than six words.
_EMPTY_RAW_TEXT = re.compile(r"<[stin](?:cript|extarea|frame|itle|tyle|oscript)\b[^<>]*/>")
_LEAF = re.compile(r"<([a-z][a-z\d]*+)(?: [^<>]*+)?>[^<]*+</\1>")
_RAW_TEXT_TAG = re.compile(r"<(/?)(script|textarea|iframe|title|style|noscript)\b[^<>]*>", re.I)
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param"}
    | {"source", "track", "wbr"}
)
_CLOSED_BY_SAME_TAG = frozenset({"a", "dd", "dt", "li", "option", "p", "td", "th", "tr"})
_CONTAINERS = ("dl", "ol", "table", "ul")


def parse(text: str) -> Node:
    """Return the `<html>` element, as a browser with scripts enabled would build it."""
    if _may_be_too_deep(text):
        _refuse_deep_nesting(text)
    text = _close_empty_raw_text(text)
    root = LexborHTMLParser(text, scripting=True, options=LexborDocumentOptions.WO_EVENTS).root
    assert root is not None  # the HTML5 algorithm always makes one
    return root


def child_elements(node: Node) -> Iterator[Node]:
    child = node.first_child
    while child is not None:
        if child.is_element_node:
            yield child
        child = child.next


def following_elements(node: Node) -> Iterator[Node]:
    """Yield the element's later siblings."""
    sibling = node.next
    while sibling is not None:
        if sibling.is_element_node:
            yield sibling
        sibling = sibling.next


def ancestors(node: Node) -> Iterator[Node]:
    """Yield the enclosing elements, from the parent up to `<html>`."""
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def enclosing(node: Node, tag: str) -> Node | None:
    """Return the nearest ancestor with this tag."""
    return next((parent for parent in ancestors(node) if parent.tag == tag), None)


def _close_empty_raw_text(text: str) -> str:
    """Close tags such as `<script/>`, which XML tools write and which would swallow the page."""
    if not _EMPTY_RAW_TEXT.search(text):
        return text
    tags = list(_RAW_TEXT_TAG.finditer(text))
    pieces, done = [], 0
    closed_next: dict[str, bool] = {}
    unclosed = []
    for tag in reversed(tags):
        name = tag[2].lower()
        if tag[0].endswith("/>") and not closed_next.get(name):
            unclosed.append(tag)
        closed_next[name] = bool(tag[1])
    for tag in reversed(unclosed):
        pieces += [text[done : tag.end() - 2], f"></{tag[2]}>"]
        done = tag.end()
    return "".join([*pieces, text[done:]])


def _may_be_too_deep(text: str) -> bool:
    """Count the start tags that may enclose others, in three ever closer and slower ways."""
    if (count := text.count("<")) <= MAX_DEPTH or (count := count - text.count("</")) <= MAX_DEPTH:
        return False
    return count - len(_LEAF.findall(text)) >= MAX_DEPTH


def _refuse_deep_nesting(text: str) -> None:
    """Estimate the depth in one pass over the tags, before the parser pays for it."""
    stack: list[str] = []
    places: defaultdict[str, list[int]] = defaultdict(list)

    def close(place: int) -> None:
        while len(stack) > place:
            places[stack.pop()].pop()

    for _, slash, tag, rest in _TAG.findall(text):
        name = tag.lower()
        if not name or name in _VOID:
            continue
        open_at = places[name]
        if slash:
            if open_at:
                close(open_at[-1])
            continue
        if rest.endswith("/") and (places["svg"] or places["math"]):
            continue
        if open_at and name in _CLOSED_BY_SAME_TAG:
            inside = max((places[box][-1] for box in _CONTAINERS if places[box]), default=-1)
            if inside < open_at[-1]:
                close(open_at[-1])
        open_at.append(len(stack))
        stack.append(name)
        if len(stack) > MAX_DEPTH:
            raise PageError(f"its tags nest more than {MAX_DEPTH:,} deep")
