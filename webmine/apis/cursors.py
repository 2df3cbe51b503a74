"""Find where an answer holds the cursor, or the address, with which the next call was made."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from webmine.apis.answers import document_of
from webmine.learning.json_records.paths import expression
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.selector_terms import compounds, identifier, tag_of
from webmine.values.json_values import Keys, leaves

CURSOR_NAME = re.compile(
    r"cursor|after|before|continu|token|next|since|until|marker|last|max", re.I
)

_LEADS_ON = re.compile(r"next|end_?cursor|after|continu", re.IGNORECASE)
_LEADS_BACK = re.compile(r"prev|start|first|self|current", re.IGNORECASE)

# An answer, and the test of whether a text is what the following call took from it.
Handover = tuple[Page, Callable[[str], bool]]


def sources_of(handovers: Sequence[Handover]) -> list[dict[str, str]]:
    """Return the `find`, `attr` or `header` keys that give the right text in every answer."""
    found = [list(_sources(answer, is_wanted)) for answer, is_wanted in handovers]
    return [source for source in found[-1] if all(source in others for others in found)]


def _sources(answer: Page, is_wanted: Callable[[str], bool]) -> Iterator[dict[str, str]]:
    document = document_of(answer)
    if document is None:
        yield from _in_markup(answer, is_wanted)
    else:
        places = [
            _from_the_end(document, keys)
            for keys, value in leaves(document)
            if type(value) in (str, int) and is_wanted(str(value))
        ]
        yield from ({"find": expression(keys)} for keys in sorted(places, key=_rank))
    yield from ({"header": name} for name, text in answer.headers.items() if is_wanted(text))


def _from_the_end(document: Any, keys: Keys) -> Keys:
    """The last record is the last whatever the length of its page."""
    counted: list[str | int] = []
    for key in keys:
        counted.append(-1 if isinstance(key, int) and key == len(document) - 1 else key)
        document = document[key]
    return tuple(counted)


def _rank(keys: Keys) -> tuple[bool, bool, bool, int]:
    is_in_list = any(isinstance(key, int) for key in keys)
    path = _dotted(keys)
    return bool(_LEADS_BACK.search(path)), not _LEADS_ON.search(path), is_in_list, len(keys)


def _dotted(keys: Keys) -> str:
    return ".".join(map(str, keys[-2:]))


def _in_markup(answer: Page, is_wanted: Callable[[str], bool]) -> Iterator[dict[str, str]]:
    for node in reversed(answer.root.css("*")):
        for name, value in node.attributes.items():
            if not value or not is_wanted(value):
                continue
            test = f"[{identifier(name)}]"
            owns = dict.fromkeys([*(term.css for term in compounds(node)), tag_of(node)])
            for css in (own + test + end for end in ("", ":last-of-type") for own in owns):
                found = compile_css(css).select(answer.root)
                if found and found[0].mem_id == node.mem_id:
                    yield {"find": css, "attr": name}
