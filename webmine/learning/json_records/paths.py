"""Paths into JSON, and their spelling in JMESPath."""

import json
import re
from enum import Enum
from typing import TypeAlias

from webmine.learning.vocabulary import words_in
from webmine.page.identifiers import is_generated


class Each(Enum):
    """A step to all entries of an array, or to all members of an object."""

    ENTRY = "[]"
    MEMBER = "*"


JsonPath: TypeAlias = tuple[str | int | Each, ...]

_CHANGING_KEY = re.compile(r"^\d+$|^\$\w{4}|[/({?=]|[-:.]\d|^\d+[-:]|^[A-Z]\w+:.")


def expression(path: JsonPath) -> str:
    """Write a path so that it gives one flat list if it has any step to `Each`.

    >>> expression(("data", Each.MEMBER, "job-list", Each.ENTRY))
    'data.*."job-list"[]'
    """
    text, is_projected = "", False
    for step in path:
        dot = "." if text else ""
        if step is Each.ENTRY:
            text += "[]" if is_projected else "[*]"
        elif step is Each.MEMBER:
            text += f"{dot}*[]" if is_projected else f"{dot}*"
        elif isinstance(step, int):
            text += f"[{step}]"
        else:
            text += dot + quoted_key(step)
        is_projected |= isinstance(step, Each)
    return text


def quoted_key(key: str) -> str:
    is_bare = key.isascii() and key.isidentifier()
    return key if is_bare else json.dumps(key, ensure_ascii=False)


def literal(text: str) -> str:
    """Write a text as a JMESPath literal."""
    if "'" in text or "\\" in text:
        return "`" + json.dumps(text, ensure_ascii=False).replace("`", "\\`") + "`"
    return f"'{text}'"


def keys_of(path: JsonPath) -> list[str]:
    return [step for step in path if isinstance(step, str)]


def spelled(key: str) -> str:
    """Return a key's words in one spelling: `listPrices` and `list-price` are `list_price`."""
    return "_".join(words_in(key))


def is_changing(key: str) -> bool:
    """Tell whether a key is an id, a hash or a query, which another page will not have."""
    if key.isalpha():
        return False
    has_digits = len(key) >= 8 and sum(map(str.isdigit, key)) > 1
    return bool(_CHANGING_KEY.search(key)) or (has_digits and is_generated(key))
