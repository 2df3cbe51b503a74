"""Read and write OPML, the format in which feed readers exchange their subscriptions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree

from webmine.feeds.addresses import feed_address
from webmine.feeds.content import absolute, one_line
from webmine.feeds.markup import attributes_of, local_name, parse_xml, text_of
from webmine.page.page import Page
from webmine.page.xml import Element

_NOT_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Subscription:
    """A feed as an OPML list names it."""

    url: str
    title: str | None = None
    link: str | None = None
    folder: str | None = None
    # True if the marks in the URL's login stand for environment variables.
    names_variables: bool = False


@dataclass(frozen=True)
class OpmlDocument:
    """The feeds and the further lists that an OPML list names."""

    feeds: list[Subscription]
    # Other OPML lists that this one includes.
    lists: list[str]
    # Addresses of feeds that are not http(s) URLs, as they are written.
    unusable: list[str]
    well_formed: bool


def read_opml(page: Page) -> OpmlDocument | None:
    """Return what an OPML list names, or None if the page is not one."""
    document = parse_xml(text_of(page))
    if document is None or document.kind != "opml":
        return None
    outline = OpmlDocument([], [], [], document.well_formed)
    pending: list[tuple[Element, str | None]] = [(document.root, None)]
    while pending:
        element, folder = pending.pop()
        values = attributes_of(element) if local_name(element) == "outline" else {}
        title = one_line(values.get("title") or values.get("text"))
        kind = values.get("type", "").lower()
        written = values.get("xmlurl")
        if not written and kind in ("rss", "atom"):
            written = values.get("url")
        if written:
            if url := feed_address(written, page.url):
                link = absolute(values.get("htmlurl"), page.url)
                outline.feeds.append(Subscription(url, title, link, folder))
            else:
                outline.unusable.append(written)
        elif url := feed_address(values.get("url", ""), page.url):
            if kind == "include" or url.lower().endswith(".opml"):
                outline.lists.append(url)
        else:
            folder = title or folder
        pending += ((child, folder) for child in reversed(element))
    return outline


def write_opml(subscriptions: Iterable[Subscription]) -> str:
    root = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(root, "head"), "title").text = "webmine feeds"
    folders: dict[str | None, Element] = {None: etree.SubElement(root, "body")}
    for feed in subscriptions:
        if feed.folder not in folders:
            folders[feed.folder] = _add_outline(folders[None], text=feed.folder)
        name = feed.title or feed.url
        _add_outline(
            folders[feed.folder],
            type="rss",
            text=name,
            title=name,
            xmlUrl=feed.url,
            htmlUrl=feed.link,
        )
    markup = etree.tostring(root, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{markup}'


def _add_outline(parent: Element, **values: str | None) -> Element:
    kept = {name: _NOT_XML.sub("", value) for name, value in values.items() if value}
    return etree.SubElement(parent, "outline", kept)
