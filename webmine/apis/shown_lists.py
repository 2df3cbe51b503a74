"""Follow the lists of a page that changes, to see which of them grows and by which records."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from webmine.errors import InputError, PageError
from webmine.extractors.collecting import Collector
from webmine.learning.lists import DataList
from webmine.learning.lists.recommendations import recommending_box
from webmine.learning.suggest import propose
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.tree import Node, ancestors

# The best-ranked list is not always the one that pages.
MAX_LISTS = 3

_SCRIPT = re.compile(r"<script\b[^>]*+>.*?(?:</script>|\Z)", re.DOTALL)


def view_of(url: str, source: str) -> Page:
    """Return what a person sees. Data in scripts is left out, since it never grows."""
    source = _SCRIPT.sub("", source)
    return Page(url, source.encode("utf-8", "xmlcharrefreplace"), forced_encoding="utf-8")


@dataclass
class WatchedList:
    """One list of the page, and how many records it had after each round that brought some."""

    number: int
    collector: Collector
    counts: list[int] = field(default_factory=list)

    @property
    def batches(self) -> list[list[dict[str, Any]]]:
        records = [dict(record) for record in self.collector.records]
        return [records[a:b] for a, b in zip([0, *self.counts], self.counts, strict=False)]


class ShownLists:
    """Collects records as a `Collector` does, on a page for which there are no rules yet.

    `example` and `number` choose the list as they do for `suggest`.
    """

    def __init__(self, example: Mapping[str, Any] | None, number: int | None) -> None:
        self._example, self._number = example, number
        self._lists: list[WatchedList] = []
        self.selector: str | None = None

    @property
    def main(self) -> WatchedList | None:
        """The best-ranked list that has grown, or else the best-ranked one."""
        grown = [each for each in self._lists if len(each.counts) > 1]
        return next(iter(grown or self._lists), None)

    @property
    def rounds(self) -> int:
        """How often the main list has grown."""
        return len(self.main.counts) - 1 if self.main else 0

    def finds_any(self, url: str, source: str) -> bool:
        if not self._lists:
            self.start(view_of(url, source))
        return bool(self._lists)

    def start(self, view: Page) -> None:
        """Find the lists of the view, and forget those found before."""
        self._lists = []
        for number in self._numbers(view):
            with suppress(PageError, InputError):
                step = propose(view, self._example, number=number).rules.first_steps[0]
                collector = Collector(step.step, step.extractor, "utf-8")
                self._lists.append(WatchedList(number, collector))
        self.selector = self._lists[0].collector.selector if self._lists else None
        self.add(view.url, view.text)

    def add(self, url: str, source: str) -> bool:
        has_grown = False
        for each in self._lists:
            if each.collector.add(url, source):
                each.counts.append(len(each.collector.records))
                has_grown = has_grown or each is self.main
        return has_grown

    def record_nodes(self, view: Page) -> list[Node]:
        selector = self.main.collector.selector if self.main else None
        return list(compile_css(selector).select(view.root)) if selector else []

    def _numbers(self, view: Page) -> list[int]:
        try:
            suggestion = propose(view, self._example, number=self._number)
        except (PageError, InputError):
            return []
        if self._example or self._number:
            return [suggestion.number]
        numbers = [
            number
            for number, found in enumerate(suggestion.lists, 1)
            if isinstance(found, DataList) and found.is_content and not _is_aside(found)
        ]
        return numbers[:MAX_LISTS] or [suggestion.number]


def _is_aside(found: DataList) -> bool:
    """Tell whether a list's box or its heading says that it stands beside the page's subject."""
    is_in_aside = any(box.tag == "aside" for box in islice(ancestors(found.nodes[0]), 2))
    return is_in_aside or recommending_box(found.records[0].head) is not None
