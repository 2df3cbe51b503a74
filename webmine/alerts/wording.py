"""Put a site's values into a message, where they stay text and mention nobody."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from webmine.exporters.plain import as_text, json_value
from webmine.page.urls import is_web_url, without_user
from webmine.terminal import printable
from webmine.values.columns import Record

MAX_VALUE_LENGTH = 100
_CONTEXT = 30
_NAMING_FIELDS = ("title", "name", "headline")
# After these a chat would read a mention, a channel or a link's target.
_ACTIVE = re.compile(r"@|<(?=[!#@:]|\w+:)|\](?=\()")
_ZERO_WIDTH_SPACE = "\u200b"


def inert(text: str) -> str:
    one_line = printable(" ".join(json_value(text).split()))
    return _ACTIVE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", one_line)


def shown_value(value: Any, is_price: bool = False, around: int = 0) -> str:
    """A long text is cut, to the part `around` that place."""
    if value in (None, []):
        return "nothing"
    if type(value) in (int, float):
        has_cents = is_price and round(value, 2) == value
        return f"{value:,.2f}" if has_cents else str(value).removesuffix(".0")
    text = ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    start = max(0, around - _CONTEXT) if around > MAX_VALUE_LENGTH - _CONTEXT else 0
    end = start + MAX_VALUE_LENGTH
    return inert("…" * (start > 0) + text[start:end] + "…" * (len(text) > end))


def name_of(record: Record, key: Sequence[str]) -> str:
    """People know a record by its text, so an address comes last."""
    own = [name for name, value in record.items() if name[:1] != "_" and value not in (None, [])]
    texts = [n for n in own if isinstance(record[n], str) and not is_web_url(record[n])]
    names = [*(name for name in _NAMING_FIELDS if name in own), *texts, *key, *own]
    return shown_value(record.get(names[0])) if names else "a record"


def link_of(record: Record, key: Sequence[str]) -> str:
    for name in ("url", "link", *key, "_url"):
        if isinstance(url := record.get(name), str) and is_web_url(url):
            return quote(without_user(json_value(url)), safe="%/:?#&=+,;~!$'*")
    return ""
