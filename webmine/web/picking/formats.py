"""What the picker does with an address that gives no HTML: an API, a feed or a file."""

import json
import re
from contextlib import suppress
from typing import Any

from webmine.errors import PageError
from webmine.extractors.json_text import read_document
from webmine.learning.json_records.sources import is_json_answer
from webmine.page.page import Page

MAX_SHOWN_CHARACTERS = 200_000

_READABLE = re.compile(r"^text/|html|xml|json|javascript|^$")
_FEED = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF)[\s>]")


def file_type(page: Page) -> str | None:
    """Return the media type of a binary file, or None for text."""
    kind = page.headers.get("content-type", "").partition(";")[0].strip().lower()
    is_text = _READABLE.search(kind) or page.body.lstrip()[:1] in (b"<", b"{", b"[")
    return None if is_text else kind


def source_to_show(page: Page) -> str | None:
    """Return the text of an API's answer or a feed, or None for a page."""
    document = _json_of(page)
    if document is not None:
        return json.dumps(document, indent=2, ensure_ascii=False)[:MAX_SHOWN_CHARACTERS]
    return page.text[:MAX_SHOWN_CHARACTERS] if _FEED.match(page.text) else None


def feed_step(page: Page) -> dict[str, Any] | None:
    """Return a step that reads a feed, or None for anything else."""
    return {"extractor": "feed", "data": []} if _FEED.match(page.text) else None


def _json_of(page: Page) -> Any:
    if is_json_answer(page):
        with suppress(ValueError, PageError):
            return read_document(page.text)
    return None
