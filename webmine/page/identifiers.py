"""Tell the classes and ids that a person wrote from those that a program made.

A generated token (``css-1x2y3z``, ``Card_title__3xYz9``, ``post-48213``) changes with the next
build or the next record, so a selector that names it soon matches nothing.
"""

import re
from functools import lru_cache
from itertools import pairwise

MAX_TOKEN_LENGTH = 80
# Share of neighbouring letters that differ in case, above which a word is not camelCase.
CASE_CHANGE_SHARE = 0.55

_TOOL_MADE = re.compile(
    r"""(?:css|jsx|svelte|emotion|astro|data-v|tw|r)-(?=[a-z]*\d)[0-9a-z]{5,}(?:-.*)?
      | css-[0-9a-z]{6,7}(?:-[A-Z].*)? | sc-(?=.*[A-Z\d])[\w-]{5,} | jss\d+ | makeStyles-.*
      | (?:ember|ext-gen|ext-comp-|yui[_-]|gwt-uid-|mui-|j_idt?|ctl)\d.*
      | ng-tns-.* | _ng(?:content|host).* | (?:radix|headlessui|react-aria)-.*
      | [:«_][rR]_?[0-9a-zA-Z]+[:»_]""",
    re.VERBOSE,
)
_SERIAL = re.compile(r"\d{4,}|(?:^|[-_a-z])\d{3}$")
# Numbers that measure rather than count: grid widths, colour shades, font weights.
_MEASURE = re.compile(r"(?:[1-9]00|[1-9]50)$")
_SEPARATOR = re.compile(r"[^0-9A-Za-z]+")
_RUN = re.compile(r"\d+|[A-Za-z]+")
_UNPRONOUNCEABLE = re.compile(r"[bcdfghjklmnpqrstvwxz]{7,}")
_CAMEL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VOWEL = re.compile(r"[aeiouyAEIOUY]")


@lru_cache(maxsize=65536)
def is_generated(token: str) -> bool:
    """Return whether a class or id looks hashed, numbered per record, or made by a tool."""
    if len(token) > MAX_TOKEN_LENGTH or token.isdigit() or _TOOL_MADE.fullmatch(token):
        return True
    is_measure = _MEASURE.search(token) and not token[-4:].isdigit()
    if _SERIAL.search(token) and not is_measure:
        return True
    _, module, suffix = token.rpartition("__")
    if module and len(suffix) == 5 and _is_module_hash(suffix):
        return True
    return any(_is_hash(part) for part in _SEPARATOR.split(token) if len(part) >= 5)


def _is_module_hash(suffix: str) -> bool:
    """CSS modules end a name with five characters of base 64."""
    capitals = sum(character.isupper() for character in suffix[1:])
    return capitals >= 2 or any(character.isdigit() for character in suffix[:3])


def _is_hash(part: str) -> bool:
    runs = _RUN.findall(part)
    if len(runs) >= 4 or (len(runs) == 3 and not _reads_as_words(runs)):
        return True
    if len(runs) == 2 and runs[0].isdigit() and not _reads_as_words(runs):
        return True
    return any(_is_scrambled(run) for run in runs if len(run) >= 5 and run.isalpha())


def _reads_as_words(runs: list[str]) -> bool:
    """``h2title`` and ``top10list`` hold a real word; ``x1n2onr`` does not."""
    return any(
        len(word) >= 4 and _VOWEL.search(word) and word.strip("abcdef")
        for run in runs
        for word in _CAMEL_WORD.findall(run)
    )


def _is_scrambled(letters: str) -> bool:
    if letters.islower() or letters.isupper():
        return bool(_UNPRONOUNCEABLE.search(letters))
    words = _CAMEL_WORD.findall(letters)
    if len(words) < 3:
        return False
    readable = sum(len(word) for word in words if len(word) >= 3 and _VOWEL.search(word))
    changes = sum(a.isupper() != b.isupper() for a, b in pairwise(letters))
    return readable * 2 <= len(letters) or changes > CASE_CHANGE_SHARE * len(letters)
