"""The edits that a field makes to its text: `remove`, `replace` and `regex`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from webmine.errors import PageError
from webmine.page.text import collapse

if TYPE_CHECKING:
    import regex

# A pattern that backtracks without end costs one page, not the crawl.
REGEX_SECONDS = 1.0

_BRACKET = re.compile("([()（）])")

Edit = Callable[[str], str]


def remove_blanks(text: str) -> str:
    return collapse(text).replace(" ", "")


def remove_parentheses(text: str) -> str:
    """Drop round brackets with their content. A bracket with no partner stays."""
    kept: list[str] = []
    opened: list[int] = []
    for piece in _BRACKET.split(text):
        if piece in (")", "）") and opened:
            del kept[opened.pop() :]
            continue
        if piece in ("(", "（"):
            opened.append(len(kept))
        kept.append(piece)
    return "".join(kept)


def compile_edits(
    remove: Sequence[str], replace: Sequence[tuple[str, str]], pattern: str | None
) -> list[Edit]:
    """Return the edits in the order in which they apply."""
    named = {"blank": remove_blanks, "parentheses": remove_parentheses}
    edits: list[Edit] = [named.get(word) or partial(_replace, word, "") for word in remove if word]
    if edits:
        edits.append(_close_gaps)
    edits += [partial(_replace, old, new) for old, new in replace if old]
    if pattern:
        import regex

        edits.append(partial(_capture, regex.compile(pattern)))
    return edits


def _replace(old: str, new: str, text: str) -> str:
    return text.replace(old, new)


def _close_gaps(text: str) -> str:
    """Tidy the double space that removing a word from the middle leaves."""
    return re.sub(" {2,}", " ", text).strip()


def _capture(pattern: regex.Pattern[str], text: str) -> str:
    try:
        found = pattern.search(text, timeout=REGEX_SECONDS)
    except TimeoutError:
        cause = f'the regex "{pattern.pattern}" ran for more than {REGEX_SECONDS:g} s'
        raise PageError(cause) from None
    group = 1 if pattern.groups else 0
    return (found[group] or "") if found else ""
