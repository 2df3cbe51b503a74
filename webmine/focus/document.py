"""Reduce an HTML page, a text or a PDF file to what a focused crawl needs: words and links."""

from __future__ import annotations

import io
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from webmine.config.files import read_bytes, read_text
from webmine.errors import InputError, MissingExtraError, PageError
from webmine.focus.text import shape, words
from webmine.focus.text_blocks import TextBlocks
from webmine.page.page import MAX_BODY_BYTES, Page
from webmine.page.text import collapse
from webmine.page.urls import is_web_url

MAX_TEXT_CHARACTERS = 300_000
MAX_FILES = 1_000
MAX_LINKS = 5_000
MAX_URL_LENGTH = 2_000
MAX_PDF_PAGES = 30
TITLE_LENGTH = 200
SUMMARY_LENGTH = 240
# A shorter block is more often a byline or a menu than the start of the text.
MIN_SUMMARY_BLOCK = 80
MAX_ANCHOR_WORDS = 12
LEAD_WORDS = 60
# A paper's abstract begins within this many characters.
ABSTRACT_WINDOW = 3_000

_READABLE = (".htm", ".html", ".md", ".pdf", ".rst", ".text", ".txt", ".xhtml")
_ABSTRACT = re.compile(r"^ *abstract\b[\s.:—–-]*(.+)", re.IGNORECASE | re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"[.!?:。！？।][\"'”’)]*$")
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Link(NamedTuple):
    """A link on a page. `anchor` and `context` are lists of words.

    Links in the same list, table or paragraph share a `group`.
    """

    url: str
    anchor: list[str]
    context: list[str]
    group: int
    shape: str = ""
    """The anchor's letter case, which tells a name from a common noun or a code."""


@dataclass(frozen=True)
class Document:
    """A page reduced to its words and links. Its fields are keys of the stored visits."""

    url: str
    title: str = ""
    summary: str = ""
    counts: dict[str, int] = field(default_factory=dict)
    lead: list[str] = field(default_factory=list)
    """The first words, which say what a page is rather than what it mentions."""
    links: list[Link] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Document:
        return cls(**{**stored, "links": [Link(*link) for link in stored["links"]]})

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def read_page(page: Page) -> Document:
    """Read a fetched page by its content. Raises PageError if it holds no text that we can read."""
    kind = page.headers.get("content-type", "").partition(";")[0].strip().lower()
    if _is_pdf(page.body):
        return _read_pdf(page)
    if _is_binary(page.body) or kind.startswith(("image/", "audio/", "video/", "font/")):
        raise PageError("it is not HTML, text or PDF")
    if kind.startswith("text/") and kind != "text/html":
        return read_plain(page.url, page.text)
    return _read_html(page)


def read_files(path: Path) -> list[Document]:
    """Read a local HTML, text or PDF file, or all of them in a folder. Raises InputError."""
    return [_read_file(file) for file in files_in(path)]


def files_in(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        return [path]
    shown = sorted(path.glob("[!.]*"))
    files = [file for file in shown if file.suffix.lower() in _READABLE and file.is_file()]
    if not 0 < len(files) <= MAX_FILES:
        found = f"{len(files):,} HTML, text or PDF files"
        raise InputError(f"{path}: holds {found}, and a folder may have 1 to {MAX_FILES:,}")
    return files


def _read_file(path: Path) -> Document:
    body = read_bytes(path, MAX_BODY_BYTES)
    url = path.resolve().as_uri()
    try:
        if _is_pdf(body) or _is_binary(body):
            document = read_page(Page(url, body))
        elif "htm" in path.suffix.lower():
            document = _read_html(Page(url, body))
        else:
            document = _read_text_file(url, read_text(path))
    except PageError as error:
        raise InputError(f"{path}: cannot be read: {error}") from None
    if not document.counts:
        raise InputError(f"{path}: holds no text")
    return document


def _read_text_file(url: str, text: str) -> Document:
    if text.lstrip().startswith("<"):
        return _read_html(Page(url, text.encode(), forced_encoding="utf-8"))
    return read_plain(url, text)


def read_links(page: Page) -> list[str]:
    """Return where an HTML page's links lead. Raises PageError."""
    return [link.url for link in _read_html(page).links]


def read_plain(url: str, text: str, title: str = "", targets: Iterable[str] = ()) -> Document:
    """Read a plain text. `targets` are the URLs that it links to."""
    text = text[:MAX_TEXT_CHARACTERS].strip()
    abstract = _ABSTRACT.search(text[:ABSTRACT_WINDOW])
    urls = dict.fromkeys(target.partition("#")[0] for target in targets)
    links = [Link(target, [], [], 0) for target in urls if _may_follow(target, url)][:MAX_LINKS]
    title, description = title or text.partition("\n")[0], abstract[1] if abstract else ""
    return _document(url, title, description, text.split("\n\n"), links)


def _may_follow(target: str, url: str) -> bool:
    return target != url and len(target) <= MAX_URL_LENGTH and is_web_url(target)


def _is_pdf(body: bytes) -> bool:
    return body[:1024].lstrip().startswith(b"%PDF-")


def _is_binary(body: bytes) -> bool:
    return b"\0" in body[:1024] and not body.startswith(_BYTE_ORDER_MARKS)


def _read_html(page: Page) -> Document:
    blocks = TextBlocks(page.root)
    links: dict[str, Link] = {}
    for found in blocks.links:
        url = (page.absolute(found.reference) or "").partition("#")[0]
        if not _may_follow(url, page.url):
            continue
        text = blocks.anchor(found)
        anchor = words(text)[:MAX_ANCHOR_WORDS]
        if known := links.get(url):  # such as a picture, and then its caption
            added = [word for word in anchor if word not in known.anchor]
            known.anchor.extend(added[: MAX_ANCHOR_WORDS - len(known.anchor)])
        elif len(links) < MAX_LINKS:
            links[url] = Link(url, anchor, words(blocks.context(found)), found.group, shape(text))
    heading = page.root.css_first("title") or page.root.css_first("h1")
    meta = page.root.css_first('meta[name="description" i]')
    return _document(
        page.url,
        "" if heading is None else heading.text(),
        "" if meta is None else meta.attributes.get("content") or "",
        blocks.content(),
        list(links.values()),
    )


def _read_pdf(page: Page) -> Document:
    try:
        from pypdf import PdfReader
    except ImportError:
        raise MissingExtraError("Reading PDF files", "focus") from None
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = PdfReader(io.BytesIO(page.body))
        pdf_pages = reader.pages[:MAX_PDF_PAGES]
        text = "\n\n".join(pdf_page.extract_text() for pdf_page in pdf_pages)
        targets = [target for pdf_page in pdf_pages for target in _pdf_links(pdf_page)]
        title = str(reader.metadata.title or "") if reader.metadata else ""
    except Exception as error:  # a damaged file can make pypdf raise any kind
        raise PageError(f"the PDF is damaged or locked ({error})") from None
    return read_plain(page.url, text.encode(errors="replace").decode(), title, targets)


def _pdf_links(pdf_page: Any) -> Iterator[str]:
    with suppress(Exception):  # a damaged link must not cost the text
        for note in pdf_page.annotations or ():
            entries = note.get_object()
            if "/A" in entries and "/URI" in entries["/A"]:
                yield str(entries["/A"]["/URI"]).strip()


def _document(
    url: str, title: str, description: str, blocks: list[str], links: list[Link]
) -> Document:
    text = "\n".join(blocks)[:MAX_TEXT_CHARACTERS]
    found = words(text)
    paragraphs = filter(_is_paragraph, map(collapse, blocks))
    summary = collapse(description) or next(paragraphs, None) or collapse(text)
    return Document(
        url,
        _shorten(collapse(title), TITLE_LENGTH),
        _shorten(summary, SUMMARY_LENGTH),
        dict(Counter(found)),
        found[:LEAD_WORDS],
        links,
    )


def _is_paragraph(block: str) -> bool:
    """A line of navigation can be long too, but it ends no sentence."""
    if len(block) >= SUMMARY_LENGTH:
        return True
    return len(block) >= MIN_SUMMARY_BLOCK and bool(_SENTENCE_END.search(block))


def _shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > length // 2 else cut) + "…"
