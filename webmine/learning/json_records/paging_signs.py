"""Find what an answer says about its paging, in the objects around its records and its headers."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from webmine.learning.json_records.lists import JsonList, selected
from webmine.learning.json_records.paths import (
    Each,
    JsonPath,
    expression,
    keys_of,
    literal,
    spelled,
)

_HOLDERS = (
    r"(?:(?:meta|metadata|pagination|paging|pager|page_info|page|info|link|cursor|response_metadata"
    r"|search_information|pageable|data|result|query|x)_)*"
)
_NEXT_LINK = (
    r"(?:odata_)?next(?:_page|_record|_result)?(?:_(?:url|uri|link|href|path))*|more_\w+_url"
)
_CURSOR = (
    r"(?:next|end)_(?:page_)?(?:cursor(?:_mark)?|token|key|marker)|after|continuation(?:_token)?"
    r"|scroll_id|cursor|page_token|bookmark"
)
_LEVELS = 3


@dataclass
class Sign:
    """A value that bears on paging, and JMESPath for it. One from a header has no `find`."""

    key: str
    value: Any
    find: str
    name: str

    @property
    def place(self) -> dict[str, str]:
        """The keys of `paginate` that read it."""
        return {"find": self.find} if self.find else {"header": self.key}


class PagingSigns:
    """The signs beside one list. Each is None if the answer lacks it."""

    def __init__(self, found: JsonList, headers: Mapping[str, str]) -> None:
        self._signs = [*_signs_around(found), *_signs_in(headers)]
        self._records = len(found.records)
        self.next_link = self._sign(_NEXT_LINK, _is_link) or self._absent_link()
        self.cursor = (
            self._sign(_CURSOR, lambda value: type(value) in (str, int) and not _is_link(value))
            or self._sign(r"next(?:_page)?", _is_token)
            or self._sign(r"(?:next|end)_(?:page_)?(?:cursor|token)|after", lambda v: v is None)
        )
        more = self._sign(r"(?:has|is)_(?:next|more)(?:_\w+)?|more(?:_\w+)?", _is_boolean)
        last = self._sign(r"(?:is_)?last(?:_page)?|is_end|done", _is_boolean)
        if last and not more:
            more = Sign(last.key, not last.value, f"!({last.find})", last.name)
        self.more = more
        self.page = self._sign(
            r"(?:current_)?page(?:_(?:number|num|no|index|nr))?|number|current", _is_count
        )
        self.page_count = self._sign(
            r"(?:total|nb|num|number_of|max|last)_page|page_(?:count|total)", _is_count
        ) or self._sign("page", _is_count, key="pages")
        self.next_number = self._sign(r"next(?:_page)?(?:_number)?", _is_count)
        self.offset = self._sign(r"offset|skip|start(?:_index|_at)?", _is_count)
        self.total = self._sign(
            r"(?:total|nb|num)(?:_(?:count|item|result|record|hit|found|element|entrie|row))*"
            r"(?:_value)?"
            r"|(?:odata_|result_|item_)?count",
            lambda value: _is_count(value) and value >= self._records,
        )
        if self.page and self.page.name == "number" and not self.page_count:
            self.page = None

    @property
    def is_paged(self) -> bool:
        """Whether the answer speaks of pages at all."""
        named = (self.next_link, self.cursor, self.more, self.page, self.page_count, self.offset)
        return any(named) or self.says_more

    @property
    def says_more(self) -> bool:
        """Whether the answer says that it is not the whole list."""
        if self.more:
            return bool(self.more.value)
        has_next = any(sign and sign.value for sign in (self.next_link, self.next_number))
        has_pages = bool(self.page_count and self.page_count.value > 1)
        return has_next or has_pages or bool(self.total and self.total.value > self._records)

    @property
    def before_last_page(self) -> dict[str, str]:
        """The `more` of `paginate`, if the answer counts its pages."""
        page, count = self.page, self.page_count
        if not (page and count and page.find and count.find):
            return {}
        ours, last = (f"({sign.find})" if "|" in sign.find else sign.find for sign in (page, count))
        return {"more": f"{ours} < {last}"}

    def _sign(self, pattern: str, fits: Callable[[Any], bool], key: str = "") -> Sign | None:
        whole = re.compile(f"{_HOLDERS}(?:{pattern})")
        for sign in self._signs:
            # Names have no plural, so only its key tells `pages` from `page`.
            is_named = sign.key == key if key else sign.key != "pages"
            if is_named and whole.fullmatch(sign.name) and fits(sign.value):
                return sign
        return None

    def _absent_link(self) -> Sign | None:
        """A list of one page has a null link, which it will need once it has grown."""
        sign = self._sign(_NEXT_LINK, lambda value: value is None)
        is_link = sign and (re.search("url|link|href", sign.name) or sign.name == "next")
        has_previous = any(other.name in ("previou", "link_prev") for other in self._signs)
        return sign if sign and is_link and (sign.name != "next" or has_previous) else None


def _signs_around(found: JsonList) -> Iterator[Sign]:
    """Yield the plain values in the objects that hold the list, the nearest first."""
    path = found.path
    for end in reversed(range(len(path))):
        above = path[:end]
        if found.source.is_embedded and end < len(path) - 5:
            return
        holders = [v for v in selected(found.source, expression(above)) if isinstance(v, dict)]
        step = path[end]
        holders = [holder for holder in holders if isinstance(step, str) and step in holder]
        if len(holders) == 1:
            others = {key: value for key, value in holders[0].items() if key != step}
            yield from _signs_below(others, above, ())


def _signs_below(holder: dict[str, Any], above: JsonPath, inner: JsonPath) -> Iterator[Sign]:
    first = " | [0]" if any(isinstance(step, Each) for step in above) else ""
    nested = []
    for key, value in list(holder.items())[:100]:
        path = (*inner, key)
        if isinstance(value, dict):
            nested.append((value, path))
        elif isinstance(value, list):
            links = (v for v in value[:10] if isinstance(v, dict) and v.get("rel") == "next")
            for link in links:
                target = "href" if "href" in link else "url"
                find = f"{expression((*above, *path))}[?rel == {literal('next')}].{target} | [0]"
                yield Sign(key, link.get(target), find, "next_link")
        else:
            name = "_".join(map(spelled, keys_of(path)))
            yield Sign(key, value, expression((*above, *path)) + first, name)
    for value, path in nested if len(inner) < _LEVELS - 1 else ():
        yield from _signs_below(value, above, path)


def _signs_in(headers: Mapping[str, str]) -> Iterator[Sign]:
    for key, value in headers.items():
        name = (
            spelled(key).removeprefix("x_").removeprefix("wp_").replace("totalpage", "total_page")
        )
        if re.search("next|cursor|total|continuation", name):
            yield Sign(key, int(value) if re.fullmatch(r"[0-9]{1,9}", value) else value, "", name)


def _is_link(value: Any) -> bool:
    return isinstance(value, str) and bool(
        re.match(r"https?://|/[^+=]*(?:\?|$)|\?\w|[\w./-]*\?\w", value)
    )


def _is_token(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"\S*[\d=]\S*|\S{8,}", value))


def _is_boolean(value: Any) -> bool:
    return isinstance(value, bool)


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0
