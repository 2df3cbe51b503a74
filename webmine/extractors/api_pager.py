"""Paging by page number, offset, cursor, next URL, Link header or postback."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from webmine.config.bodies import parameter_in_body, query_value, with_query_value
from webmine.config.paging import Paging
from webmine.config.secrets import masked
from webmine.config.steps import Step
from webmine.errors import PageError
from webmine.extractors.css import checked, read_attribute
from webmine.extractors.more_pages import MorePage, PagePosition
from webmine.extractors.pager import script_obstacle
from webmine.extractors.protocol import Extractor
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.submission import sending_codec
from webmine.page.text import visible_text
from webmine.page.urls import is_web_url, resolve
from webmine.paging.controls import address_of
from webmine.values.columns import Record

_DEFAULT_ATTRIBUTES = {"a": "href", "link": "href", "input": "value"}
_LINK = re.compile(r"""<([^<>]*)>((?:[^<"]|"[^"]*")*)""")
_RELATION = re.compile(r""";\s*rel\s*=\s*(?:"([^"]*)"|'?([^\s;,']+))""", re.IGNORECASE)


class ApiPager:
    """Finds the next page for a step whose `paginate` is an object."""

    is_auto = False

    def __init__(self, step: Step, paging: Paging, extractor: Extractor) -> None:
        self._step, self._paging = step, paging
        self._name = paging.param or paging.by
        # If the extractor gives the page's JSON, `find` and `more` are JMESPath instead of CSS.
        self._documents = None if paging.by == "postback" else getattr(extractor, "documents", None)
        self._find = self._reader(paging.find, "find")
        self._more = self._reader(paging.more, "more")

    def more_pages(
        self, page: Page, records: list[Record], position: PagePosition
    ) -> list[MorePage]:
        if not (records or self._paging.skips_empty_pages) or (self._more and not self._more(page)):
            return []
        by = self._paging.by
        if by == "postback":
            from webmine.extractors.postback import next_postback

            submission = next_postback(
                page, self._find(page) if self._find else None, position.number
            )
            return [MorePage(submission.url, submission=submission)] if submission else []
        if by in ("next", "link"):
            link = next_link(page) if by == "link" else self._value(page)
            url = self._absolute(page, str(link)) if link else None
            return [MorePage(url)] if url and is_web_url(url) and url != page.url else []
        cursor = (
            self._value(page) if by == "cursor" else self._next_number(page, len(records), position)
        )
        if cursor is None or cursor == position.cursor:
            return []
        return [MorePage(self._url_for(page, cursor), cursor=cursor)]

    def obstacle(self, page: Page, records: list[Record], position: PagePosition) -> str:
        """For a page that led to no further one: say why, unless the list ends there."""
        finds_control = self._paging.by in ("next", "postback") and self._documents is None
        if not (finds_control and self._find) or (self._more and not self._more(page)):
            return ""
        return script_obstacle(page, self._find(page), records, position)

    def _next_number(self, page: Page, records: int, position: PagePosition) -> int:
        paging, is_page = self._paging, self._paging.by == "page"
        in_body, written = parameter_in_body(self._step, page.url)
        known = (position.cursor, written if in_body else query_value(page.url, self._name))
        now = next((int(str(v)) for v in known if re.fullmatch(r"[0-9]{1,18}", str(v))), None)
        if now is None:
            default_start = 1 if is_page else 0
            now = default_start if paging.start is None else paging.start
        return now + (paging.step or (1 if is_page else records))

    def _url_for(self, page: Page, cursor: str | int) -> str:
        paging = self._paging
        if paging.url:
            url = masked(paging.url).replace(f"{{{paging.by}}}", quote(str(cursor), ""))
            return resolve(page.url, url) or page.url
        if parameter_in_body(self._step, page.url)[0]:
            return page.url
        codec = "utf-8" if self._documents else sending_codec(page.decoded.codec)
        return with_query_value(page.url, self._name, str(cursor), codec)

    def _absolute(self, page: Page, link: str) -> str | None:
        url = resolve(page.url, link) if self._documents else page.absolute(link)
        return url.partition("#")[0] if url else None

    def _value(self, page: Page) -> str | int | None:
        """The cursor or the next URL."""
        paging = self._paging
        if paging.header or self._find is None:
            return page.headers.get((paging.header or "").lower()) or None
        found = self._find(page)
        if self._documents is None and found:
            node = found[0]
            if paging.by == "next" and not paging.attr and (url := address_of(page, node)):
                return url
            attribute = paging.attr or _DEFAULT_ATTRIBUTES.get(node.tag)
            if paging.by == "next" and not attribute and node.tag == "button":
                return None  # its text is a label, and no address
            found = read_attribute(page, node, attribute) if attribute else visible_text(node)
        if found is False or found in (None, "", [], {}):
            return None
        if found is True or isinstance(found, dict | list):
            raise PageError(f'paginate.find "{paging.find}" gives no text or number')
        return found if isinstance(found, int) else str(found)

    def _reader(self, source: str | None, key: str) -> Callable[[Page], Any] | None:
        if source is None:
            return None
        if (documents := self._documents) is None:
            css = checked(compile_css, source, "paginate", key)
            return lambda page: css.select(page.root)
        from webmine.extractors.json_fields import Expression

        expression = Expression(source, "paginate", key)
        return lambda page: next(
            (v for v in map(expression.search, documents(page)) if v is not None), None
        )


def next_link(page: Page) -> str | None:
    """Read the Link header of RFC 8288."""
    for target, parameters in _LINK.findall(page.headers.get("link", "")):
        relation = _RELATION.search(parameters)
        if relation and "next" in (relation[1] or relation[2] or "").lower().split():
            return str(target)
    return None
