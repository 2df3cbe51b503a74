"""Find one item of a step with `discover`, for commands that need a sample of its pages."""

from dataclasses import replace

from webmine.config.discovery import Discover
from webmine.errors import PageError
from webmine.page.page import Page
from webmine.traversal.discovering import discover, listed_in_sitemap
from webmine.traversal.joining import NextRequest
from webmine.traversal.request_state import RequestState

MAX_PAGES = 30


class FirstItemSearch:
    """Asks for one page at a time: an item if one is known, or else a page that leads to some."""

    def __init__(self, rules: Discover, start: RequestState) -> None:
        self._rules, self.start = rules, start
        self._waiting: dict[str, NextRequest] = {}
        self._asked: set[str] = set()

    def item_on(self, page: Page, state: RequestState, asked: str) -> Page | None:
        """Return the page if it is an item. Otherwise note where it leads."""
        try:
            if state.sitemap:
                requests, item = list(listed_in_sitemap(self._rules, page, state)), None
            else:
                requests, item, _ = discover(self._rules, page, state, asked)
        except PageError:
            return None
        self._waiting |= {each.url: each for each in requests if each.url not in self._asked}
        return item

    def next_request(self) -> NextRequest | None:
        if not self._waiting or len(self._asked) >= MAX_PAGES:
            return None
        url, state, *_ = self._waiting.pop(min(self._waiting, key=self._is_no_item))
        self._asked.add(url)
        # The parent tells the request from all others, so that it is never dropped unanswered.
        parent = len(self._asked)
        return NextRequest(url, replace(state, source=self.start.source, parent=parent))

    def _is_no_item(self, url: str) -> bool:
        place = self._rules.patterns.place(url)
        return place is None or place.role != "item"
