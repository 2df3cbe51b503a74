"""Turn websites into clean records, and keep them fresh."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webmine import old_paths
from webmine.errors import CrawlError, PartialResultWarning, WebmineError
from webmine.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from webmine.feeds.reading import read_feed
    from webmine.learning.items.page_types import page_type, page_type_scores
    from webmine.learning.items.reading import find_item, read_item
    from webmine.learning.learn import learn
    from webmine.learning.suggest import suggest
    from webmine.library.crawling import crawl, stream
    from webmine.library.records import Records
    from webmine.library.stored import changes, history, records
    from webmine.page.page import Page
    from webmine.page_sources import fetch
    from webmine.paging import next_page
    from webmine.rules import Rules, load
    from webmine.sites.exploring import explore_site

__all__ = [
    "CrawlError",
    "Page",
    "PartialResultWarning",
    "Records",
    "Rules",
    "WebmineError",
    "__version__",
    "changes",
    "crawl",
    "explore_site",
    "fetch",
    "find_item",
    "history",
    "learn",
    "load",
    "next_page",
    "page_type",
    "page_type_scores",
    "read_feed",
    "read_item",
    "records",
    "stream",
    "suggest",
]

# Imported on first use, which keeps `webmine --help` quick.
_HOMES = {
    "Page": "webmine.page.page",
    "Records": "webmine.library.records",
    "Rules": "webmine.rules",
    "changes": "webmine.library.stored",
    "crawl": "webmine.library.crawling",
    "explore_site": "webmine.sites.exploring",
    "fetch": "webmine.page_sources",
    "find_item": "webmine.learning.items.reading",
    "history": "webmine.library.stored",
    "learn": "webmine.learning.learn",
    "load": "webmine.rules",
    "next_page": "webmine.paging",
    "page_type": "webmine.learning.items.page_types",
    "page_type_scores": "webmine.learning.items.page_types",
    "read_feed": "webmine.feeds.reading",
    "read_item": "webmine.learning.items.reading",
    "records": "webmine.library.stored",
    "stream": "webmine.library.crawling",
    "suggest": "webmine.learning.suggest",
}

old_paths.install()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webmine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    """For completion in a notebook."""
    return sorted({*globals(), *__all__})
