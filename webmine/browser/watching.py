"""Scroll a page and press its "more" buttons for a few rounds, to record how its list goes on."""

from collections.abc import Mapping
from typing import Any

from webmine.apis.controls import more_actions
from webmine.apis.shown_lists import ShownLists, view_of
from webmine.browser.actions import ActionRunner
from webmine.browser.tab import Tab
from webmine.config.render import Action
from webmine.page.page import Page
from webmine.page.recording import Recording

# Three later pages tell a page number from an offset, and either from a coincidence.
ROUNDS_WITH_CALLS = 3
# Many lists load a few times by scrolling, and only then show a button.
SCROLLED_ROUNDS_WITH_CALLS = 6
# A page may show one answer bit by bit, before it calls for the next.
MAX_WATCHED_ROUNDS = 40
# Where scrolling loads something else than the list, it is given up after this many loads.
MAX_SCROLL_LOADS = 12
MAX_ATTEMPTS = 8
# A shorter answer, such as that to a report for analytics, holds no records.
MIN_ANSWER_BYTES = 64

_SCROLL = {"scroll": True}
_STORED_VALUES = """() => {
  try { return [localStorage, sessionStorage].flatMap(Object.values) } catch { return [] }
}"""


class Watcher:
    """Makes a `Recording` of one tab. `choice` has the `example` or `number` of the list."""

    def __init__(self, tab: Tab, choice: Mapping[str, Any]) -> None:
        self._tab = tab
        self._lists = ShownLists(choice.get("example"), choice.get("number"))
        self._runner = ActionRunner(tab, self._lists, lambda text, url: text, self._has_seen_enough)
        self._rounds = self._calls = self._rounds_with_calls = 0
        self._rounds_wanted = SCROLLED_ROUNDS_WITH_CALLS

    async def record(self) -> Recording:
        await self._runner.perform([])
        first_view = await self._view()
        self._lists.start(first_view)
        self._calls = self._count_calls()
        broken_at_first = self._tab.traffic.failure
        actions = await self._load_more() if self._lists.main else []
        recording = Recording(_unparsed(first_view), await self._view(), actions=actions)
        if main := self._lists.main:
            recording.list_number, recording.batches = main.number, main.batches
        recording.has_ended = len(actions) < 2 and not self._has_seen_enough()
        recording.broken_by = self._runner.broken_by or (None if actions else broken_at_first)
        recording.calls = list(self._tab.traffic.calls or ())
        page = self._tab.page
        recording.stored_values = [cookie["value"] for cookie in await page.context.cookies()]
        recording.stored_values += await self._tab.ask(lambda: page.evaluate(_STORED_VALUES))
        return recording

    async def _load_more(self) -> list[dict[str, Any]]:
        """Try each way to more records, and return the first two that brought some.

        After one has, the others are tried again: a button may appear once scrolling ends.
        """
        useful: list[dict[str, Any]] = []
        tried: list[dict[str, Any]] = []
        for _ in range(MAX_ATTEMPTS):
            view = await self._view()
            offered = [_SCROLL, *more_actions(view, self._lists.record_nodes(view))]
            action = next((each for each in offered if each not in tried), None)
            if action is None or self._has_seen_enough() or len(useful) > 1:
                break
            before = self._lists.rounds
            limit = MAX_SCROLL_LOADS if action == _SCROLL else MAX_WATCHED_ROUNDS
            more = SCROLLED_ROUNDS_WITH_CALLS if action == _SCROLL else ROUNDS_WITH_CALLS
            self._rounds_wanted = self._rounds_with_calls + more
            await self._runner.perform_one(Action.model_validate({**action, "max": limit}))
            if self._lists.rounds > before:
                useful.append(action)
                tried.clear()
            tried.append(action)
        return useful

    def _has_seen_enough(self) -> bool:
        if self._lists.rounds > self._rounds:
            self._rounds, calls = self._lists.rounds, self._count_calls()
            self._rounds_with_calls += calls > self._calls
            self._calls = calls
        return self._rounds_with_calls >= self._rounds_wanted or self._rounds >= MAX_WATCHED_ROUNDS

    def _count_calls(self) -> int:
        calls = self._tab.traffic.calls or ()
        return sum(len(call.answer.body) >= MIN_ANSWER_BYTES for call in calls)

    async def _view(self) -> Page:
        source = await self._tab.source()
        return view_of(self._tab.page.url, source)


def _unparsed(view: Page) -> Page:
    """A recording goes to another process, and a parsed tree cannot."""
    return view_of(view.url, view.text)
