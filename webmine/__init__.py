"""Turn websites into clean records, and keep them fresh."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from webmine import old_paths
from webmine.errors import WebmineError
from webmine.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from webmine.feeds.reading import read_feed
    from webmine.learning.items.page_types import page_type, page_type_scores
    from webmine.learning.items.reading import find_item, read_item
    from webmine.learning.learn import learn
    from webmine.learning.suggest import suggest
    from webmine.page.page import Page
    from webmine.paging import next_page
    from webmine.rules import Rules, load
    from webmine.sites.exploring import explore_site

__all__ = [
    "Page",
    "Rules",
    "WebmineError",
    "__version__",
    "explore_site",
    "find_item",
    "learn",
    "load",
    "next_page",
    "page_type",
    "page_type_scores",
    "read_feed",
    "read_item",
    "suggest",
]

# Imported on first use, which keeps `webmine --help` quick.
_HOMES = {
    "Page": "webmine.page.page",
    "Rules": "webmine.rules",
    "explore_site": "webmine.sites.exploring",
    "find_item": "webmine.learning.items.reading",
    "learn": "webmine.learning.learn",
    "load": "webmine.rules",
    "next_page": "webmine.paging",
    "page_type": "webmine.learning.items.page_types",
    "page_type_scores": "webmine.learning.items.page_types",
    "read_feed": "webmine.feeds.reading",
    "read_item": "webmine.learning.items.reading",
    "suggest": "webmine.learning.suggest",
}

old_paths.install()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'webmine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
