"""Recognise a box of recommendations, whose cards look like those of the page's own list."""

import re

from webmine.learning.page_index import HEADING_TAGS, Subtree
from webmine.learning.vocabulary import concepts_in, naming_text

# How far above a record its box may be, and how long that box's heading.
MAX_LEVELS, MAX_HEADING_LENGTH = 3, 60

# "Recent posts" may as well be the first section of the list itself.
_OWN_SECTION = re.compile(r"recent(?!ly)|popular|trending|most.?read|read.?more", re.IGNORECASE)


def recommending_box(record: Subtree) -> Subtree | None:
    """Return the element around a record that is named or headed as a recommendation."""
    box = record.parent
    for _ in range(MAX_LEVELS):
        if box is None or box.tag in ("body", "main"):
            break
        if _recommends(naming_text(box.attributes)) or _recommends(_heading_before(box)):
            return box
        box = box.parent
    return None


def _heading_before(box: Subtree) -> str:
    heading = box.siblings[box.place - 1] if box.place else None
    if heading is None or not 0 < heading.length <= MAX_HEADING_LENGTH:
        return ""
    is_heading = any(tree.tag in HEADING_TAGS for tree in [heading, *heading.children[:1]])
    return heading.text if is_heading else ""


def _recommends(text: str) -> bool:
    return bool(text) and "related" in concepts_in(text) and not _OWN_SECTION.search(text)
