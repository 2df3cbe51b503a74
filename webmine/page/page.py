"""One fetched or saved page. Everything derived from its bytes is made once, on first use."""

from __future__ import annotations

import copy
import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from webmine.errors import PageError
from webmine.page.decoding import Decoded, decode
from webmine.page.masked_text import UNREADABLE_MASK, may_be_masked, unmask
from webmine.page.scriptless import open_scriptless_copy
from webmine.page.shadow_trees import may_have_shadow_trees, open_shadow_trees
from webmine.page.streaming import (
    UNFINISHED_STREAM,
    is_still_waiting,
    may_be_streamed,
    place_segments,
)
from webmine.page.tree import Node, parse
from webmine.page.urls import is_web_url, resolve

if TYPE_CHECKING:
    from webmine.page.xpath import XmlMirror

MAX_BODY_BYTES = 64 * 1024 * 1024

_ROOT_TAG = re.compile(
    r"(?:\s|<\?[^>]*+>|<!--.*?-->|<!DOCTYPE\s(?!\s*html)(?:[^>\[]|\[.*?\]\s*(?=>))*+>)*+"
    r"(<(?:[\w.-]+:)?([^\W\d][\w.-]*))",
    re.DOTALL | re.IGNORECASE,
)
_HTML_ROOTS = ("html", "head", "body", "meta", "div", "p", "table", "ul")
_XML_TYPE = re.compile(r"\s*\w+/(?:(?!xhtml)[\w.-]+\+)?xml\b", re.IGNORECASE)


class Page:
    """A page's URL and bytes: the input of `Rules.extract`, the learners and `read_feed`.

    A page does no I/O. Its text and its tree are made once, on first use.

    :param url: The address of the page, against which its links are resolved.
    :param body: The response's body. Give a string as `text.encode()`.
    :param encoding: The charset that the Content-Type header declared, if any.
    :param headers: The response's headers, with lower-case names.
    :param forced_encoding: An encoding to use whatever the page declares.
    :raises TypeError: If `body` is not bytes.

    >>> page = Page("https://shop.example/books/", "<h1>Café</h1>".encode())
    >>> page.text
    '<h1>Café</h1>'
    >>> page.absolute("../about")
    'https://shop.example/about'
    """

    def __init__(
        self,
        url: str,
        body: bytes,
        encoding: str | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        forced_encoding: str | None = None,
    ) -> None:
        if not isinstance(body, bytes):
            raise TypeError("a page's body is bytes; pass text as text.encode()")
        self.url = url
        # What links are relative to. For a saved file, it is the address that the file came from.
        self.link_base = url
        self.body = body
        self.encoding = encoding
        self.headers: Mapping[str, str] = headers or {}
        self.forced_encoding = forced_encoding
        # What a reader has to tell the user about this page, by topic. A crawl says each once.
        self.remarks: dict[str, str] = {}
        self._tree_remarks: dict[str, str] = {}
        # Whether `root`, once it is made, has another shape than the source parsed as HTML.
        self.is_rearranged = False

    def __repr__(self) -> str:
        return f"<Page {self.url}, {len(self.body):,} bytes>"

    def read_as(self, encoding: str) -> Page:
        """Return the same page, decoded with `encoding` whatever it declares."""
        page = Page(
            self.url, self.body, self.encoding, headers=self.headers, forced_encoding=encoding
        )
        page.link_base = self.link_base
        return page

    @cached_property
    def decoded(self) -> Decoded:
        """The `text`, with its `codec` and a `warning` if the encoding is in doubt."""
        if len(self.body) > MAX_BODY_BYTES:
            raise PageError(f"it is larger than {MAX_BODY_BYTES >> 20} MiB")
        return decode(self.body, self.encoding, self.forced_encoding)

    @property
    def text(self) -> str:
        """The page's source. Raises `PageError` if the page is larger than 64 MiB."""
        return self.decoded.text

    @cached_property
    def root(self) -> Node:
        """The `<html>` element, as a selectolax node. All readers share it, so do not change it.

        It is the tree that a browser shows: streamed segments are in their place, and shadow trees
        are open. An XML document stands inside its `<body>`.

        Raises `PageError` if the page is too large, or its tags nest too deeply.
        """
        text = self.text
        if self._xml_start is not None:
            from webmine.page.xml import xml_tree

            self.is_rearranged = True
            return xml_tree(text, self._xml_start)
        root = parse(text)
        has_template = bool(root.parser.tags("template"))  # quicker to tell than the two below
        if has_template and may_be_streamed(text):
            self.is_rearranged |= place_segments(root)
            if is_still_waiting(root):
                self._tree_remarks["streaming"] = UNFINISHED_STREAM
        if has_template and may_have_shadow_trees(text):
            self.is_rearranged |= open_shadow_trees(root)
        self.is_rearranged |= open_scriptless_copy(root)
        if may_be_masked(text) and not unmask(root):
            self._tree_remarks["masking"] = UNREADABLE_MASK
        return root

    def take_remarks(self) -> dict[str, str]:
        """Return the remarks of the readers since the last call, and those on the tree."""
        remarks = self._tree_remarks | self.remarks
        self.remarks.clear()
        return remarks

    def as_written(self) -> Page:
        """Return the page with the plain HTML tree of its source."""
        page = copy.copy(self)
        vars(page).pop("xml_mirror", None)
        page.root, page.is_rearranged, page._xml_start = parse(self.text), False, None
        return page

    @cached_property
    def _xml_start(self) -> int | None:
        """Where the root element begins, if the page is XML and not XHTML."""
        is_served_as_xml = _XML_TYPE.match(self.headers.get("content-type", ""))
        if not is_served_as_xml and not self.text[:100].lstrip().startswith("<?xml"):
            return None
        found = _ROOT_TAG.match(self.text)
        return found.start(1) if found and found[2].lower() not in _HTML_ROOTS else None

    @cached_property
    def xml_mirror(self) -> XmlMirror:
        """A copy of the tree in lxml, on which XPath runs."""
        from webmine.page.xpath import XmlMirror

        return XmlMirror(self.root, is_xml=self._xml_start is not None)

    @cached_property
    def base_url(self) -> str:
        """The URL that links are relative to: that of `<base>`, or else the page's own."""
        base = self.root.css_first("base[href]")
        url = None if base is None else resolve(self.link_base, base.attributes["href"] or "")
        return url if url and is_web_url(url) else self.link_base

    @cached_property
    def canonical_url(self) -> str | None:
        """The address that the page gives as its proper one, if that is an http(s) URL."""
        link = self.root.css_first('link[rel~="canonical" i][href]')
        url = None if link is None else self.absolute(link.attributes["href"] or "")
        return url if url and is_web_url(url) else None

    @cached_property
    def language(self) -> str | None:
        """The language tag that the page declares, such as `de` or `en-GB`."""
        attributes = self.root.attributes
        tag = attributes.get("lang") or attributes.get("xml:lang")
        if not tag:
            meta = self.root.css_first('head > meta[http-equiv="content-language" i]')
            tag = None if meta is None else meta.attributes.get("content")
        tag = tag or self.headers.get("content-language") or ""
        return tag.split(",")[0].strip() or None

    def absolute(self, reference: str) -> str | None:
        """Resolve a link of this page, honouring `<base>`. None if it is no URL."""
        return resolve(self.base_url, reference, self.decoded.codec)
