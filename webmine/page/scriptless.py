"""Show the copy for readers without scripts, on a page that has next to nothing else.

Discourse and some other applications send an empty shell, with all the content in `<noscript>`.
"""

import re

from webmine.page.text import visible_text
from webmine.page.tree import Node, child_elements, parse

# A notice that asks for scripts, or an image's stand-in, is shorter than this.
MIN_MARKUP_LENGTH = 2_000
# The copy must have this many times the text of the rest of the page.
TEXT_FACTOR = 2
# A shorter copy counts if it is a list of so many entries, and no advice on browsers.
MIN_ENTRIES = 4

_ENTRY = re.compile(r"<(?:li|tr|article|h[2-4])[\s>]", re.IGNORECASE)
_ADVICE = re.compile(r"java\s?script|browser", re.IGNORECASE)
_SURROUNDINGS = "nav, header, footer"


def open_scriptless_copy(root: Node) -> bool:
    """Change the tree in place. Return True if it had such a copy."""
    if not root.parser.tags("noscript"):
        return False
    body = root.last_child
    while body is not None and body.tag != "body":
        body = body.prev
    if body is None:
        return False
    copies = [(node, text) for node in body.css("noscript") if _may_be_content(text := node.text())]
    if not copies:
        return False
    element, markup = max(copies, key=lambda copy: len(copy[1]))
    copy = parse(markup).css_first("body")
    menus = {node.mem_id for node in body.css(_SURROUNDINGS) if node.css_first("main") is None}
    if copy is None or len(visible_text(copy)) <= TEXT_FACTOR * len(visible_text(body, menus)):
        return False
    for node in child_elements(copy):
        element.insert_before(node)
    return True


def _may_be_content(markup: str) -> bool:
    if len(markup) > MIN_MARKUP_LENGTH:
        return True
    return len(_ENTRY.findall(markup)) >= MIN_ENTRIES and not _ADVICE.search(markup)
