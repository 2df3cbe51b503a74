"""The shape of a value: its format, without its content.

"£51.77" and "£7.05" have one shape, "In stock (3)" another. Shapes let two columns be compared when
they share no value. The cost is linear in the first `MAX_SHAPED` characters.
"""

import math
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

# A rule is broken if it misses this share of the known values that are still on their pages.
MIN_LOST = 0.3
MAX_SHAPED = 120
PATTERN_LENGTH = 8
# A text of more words is prose, whose punctuation is ignored.
MAX_PATTERNED_WORDS = 6
# Shorter texts may contain one another by chance.
MIN_GARBLED = 6

_URL = re.compile(r"(?:https?|file)://[^/?#]*([^?#]*)(?:\?([^#]*))?(#.)?")
_EMAIL = re.compile(r"(?:mailto:)?[^\s@]+@[^\s@]+\.\w+")
_NUMBER = re.compile(r"\d(?:[\d,.]*\d)?")
_WORDS = re.compile(r"[^\W\d]+(?:[ '’\-]+[^\W\d]+)*")
_WORD = re.compile(r"[^\W\d_]+")
_DIGITS = re.compile(r"\d+")
_RUN = re.compile(r"\d+|[^\W\d_]+|\S")


class Shape(NamedTuple):
    """The format of one value, at three levels of detail."""

    # "a link", "an email address", "a number", "a mix of digits and words", or "text".
    kind: str
    # Words as "a" and numbers as "9"; of a link, its first folder, its ending and its parameters.
    pattern: str
    # The pattern with more detail: letter case, the number of words, a link's depth.
    detail: str
    # The logarithm of its length, to base 2.
    size: float
    words: frozenset[str]


@lru_cache(maxsize=50_000)
def shape_of(text: str) -> Shape:
    size, head = math.log2(len(text) + 1), text[:MAX_SHAPED]
    words = frozenset(_WORD.findall(head.lower()))
    if url := _URL.match(text):
        *folders, name = url[1].strip("/").split("/")
        ending = name.rpartition(".")[2].lower() if "." in name[-6:] else ""
        keys = sorted({pair.partition("=")[0] for pair in (url[2] or "").split("&")})
        pattern = _DIGITS.sub("9", f"/{''.join(folders[:1])}/*.{ending}?{'&'.join(keys)}")
        detail = f"{pattern}{len(folders)}{name.isdigit()}{bool(url[3])}"
        return Shape("a link", pattern, detail, size, words)
    if _EMAIL.fullmatch(head):
        return Shape("an email address", "a@a", "a@a", size, words)
    digits, letters = sum(map(len, _DIGITS.findall(head))), sum(map(len, _WORD.findall(head)))
    if digits and letters <= 3:
        kind = "a number"
    else:
        kind = "a mix of digits and words" if 5 * digits >= letters and digits else "text"
    count = head.count(" ") + 1
    if kind == "text" and count > MAX_PATTERNED_WORDS:
        pattern = "a"
    else:
        pattern = _NUMBER.sub("9", _WORDS.sub("a", head)).replace(" ", "")[:PATTERN_LENGTH]
    if kind == "a number":
        detail = _DIGITS.sub(lambda run: "9" * min(len(run[0]), 5), head[:20])
    else:
        case = _letter_case(head)
        ending = text[-1:] if text[-1:] in ".…!?:)" else ""
        detail = f"{case}{min(count.bit_length(), 4)}{ending}"
    return Shape(kind, pattern, detail, size, words)


def character_pairs(text: str) -> list[str]:
    """Describe a text by its neighbouring runs of digits, letters and signs, and by its ends."""
    if url := _URL.match(text):
        # Of an address, the words themselves are a part of the form.
        runs = _RUN.findall(_DIGITS.sub("9", text[:MAX_SHAPED].partition("//")[2].lower()))
        ending = url[1].rpartition("/")[2].partition(".")[2][-4:].lower()
        return [run for run in runs if run.isalnum()][:12] + [f"ends in {ending}"] * 4
    runs = [
        "9" * min(len(run), 5) if run.isdigit() else _letter_case(run) if run.isalpha() else run
        for run in _RUN.findall(text[:MAX_SHAPED])
    ]
    return [f"{first} {second}" for first, second in pairwise(["^", *runs, "$"])]


def _letter_case(text: str) -> str:
    if text.isupper():
        return "U"
    if text.islower():
        return "l"
    return "T" if text.istitle() else "m"


def is_garbled(was: str, now: str) -> bool:
    """Tell whether a value became empty, cut short or padded: a broken rule, and not new data."""
    was, now = was.replace(" ", ""), now.replace(" ", "")
    is_text = len(was) >= MIN_GARBLED and abs(len(was) - len(now)) >= MIN_GARBLED
    return not now or (is_text and (was in now or now in was))
