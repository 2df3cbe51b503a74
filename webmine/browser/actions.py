"""Do a `render` plan's actions on an open page."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle, islice

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as ActionTimeoutError

from webmine.browser import scripts
from webmine.browser.choices import Choices
from webmine.browser.tab import Tab
from webmine.config.render import REPEATING_VERBS, Action
from webmine.errors import PageError, did_you_mean
from webmine.extractors.collecting import RecordCollector

# How long an idle page is given to bring more, before a list is taken to have ended.
END_SECONDS = 1.5
# How long an idle page is given to show its first record, where no `wait_for` says when it has.
FIRST_RECORD_SECONDS = 4.0
CLICK_SECONDS = 3.0
MAX_SCROLL_STEPS = 20_000
MIN_GROWTH_PIXELS = 100


class ActionRunner:
    """Clicks, fills and scrolls in a tab, and collects the records that appear.

    `text_of` gives a value's final text, for the page at a URL. `is_enough` ends a repeating
    action before its `max`.
    """

    def __init__(
        self,
        tab: Tab,
        collector: RecordCollector,
        text_of: Callable[[str, str], str],
        is_enough: Callable[[], bool] = lambda: False,
    ) -> None:
        self._tab, self._collector, self._text_of = tab, collector, text_of
        self._is_enough = is_enough
        self._collected_at: tuple[object, int] | None = None
        # How often new records were collected.
        self._gains = 0
        # The action that reached its `max`, or why a list broke off.
        self.cut_by: Action | None = None
        self.broken_by: str | None = None

    async def perform(self, plan: list[Action]) -> None:
        await self._tab.settle()
        is_ready = False
        for action in plan:
            if action.verb in REPEATING_VERBS and not is_ready:
                await self._await_records()
            await self.perform_one(action)
            is_ready = action.verb in ("wait_for", *REPEATING_VERBS)
        if not is_ready:
            await self._await_records()
        if {action.verb for action in plan[-2:]} == {"scroll", "load_more"}:
            await self._take_turns(*plan[-2:])

    async def perform_one(self, action: Action) -> None:
        self._tab.traffic.begin_phase()
        await getattr(self, f"_{action.verb}")(action)
        await self._tab.settle()

    async def _take_turns(self, *actions: Action) -> None:
        """Some lists load a few times by scrolling, then ask for a click, and so on."""
        for action in islice(cycle(actions), 2 * min(each.max for each in actions)):
            gains = self._gains
            if not (self.cut_by or self.broken_by):
                await self.perform_one(action)
            if self._gains == gains:
                return
        self.cut_by = actions[-1]

    async def _await_records(self) -> None:
        tab, looked_at = self._tab, None
        async for _ in tab.poll(min(FIRST_RECORD_SECONDS, tab.timeout)):
            changes, _ = await tab.state()
            if changes != looked_at and self._collector.finds_any(tab.page.url, await tab.source()):
                return None if looked_at is None else await tab.settle()
            looked_at = changes
        if tab.traffic.failure:
            raise PageError(f"it shows no record, and could not load {tab.traffic.failure}")
        return None

    async def _find(self, action: Action, shown: bool = True) -> Locator | None:
        tab, css = self._tab, getattr(action, action.verb)
        matches = tab.locate(css).filter(visible=True) if shown else tab.locate(css)
        async for _ in tab.poll(END_SECONDS if action.optional else tab.timeout):
            if await tab.count(matches):
                return matches.first
        if action.optional:
            return None
        why = f"; it could not load {tab.traffic.failure}" if tab.traffic.failure else ""
        raise PageError(f'{action.verb}: "{css}" did not appear in {tab.timeout:g} s{why}')

    async def _wait_for(self, action: Action) -> None:
        await self._find(action, shown=False)

    async def _wait(self, action: Action) -> None:
        await asyncio.sleep(action.wait or 0)

    async def _press(self, action: Action) -> None:
        await self._tab.with_timeout(self._tab.page.keyboard.press(action.press or ""))

    async def _click(self, action: Action) -> None:
        if element := await self._find(action):
            await self._click_element(element)

    async def _fill(self, action: Action) -> None:
        if element := await self._find(action):
            text = self._text_of(action.value, self._tab.page.url)
            await self._tab.with_timeout(element.fill(text))

    async def _select(self, action: Action) -> None:
        # A styled select is often hidden behind a widget, and its options may come late.
        tab, element = self._tab, await self._find(action, shown=False)
        if element is None:
            return
        wanted, options = self._text_of(action.value, tab.page.url), []
        async for _ in tab.poll(END_SECONDS):
            options = await tab.with_timeout(element.evaluate(scripts.OPTIONS))
            for spelled in zip(*options, strict=True):  # first the values, then the texts
                if wanted in spelled:
                    await tab.with_timeout(
                        element.select_option(index=spelled.index(wanted), force=True)
                    )
                    return
        hint = did_you_mean(wanted, (text for _, text in options))
        raise PageError(f'select: "{action.select}" has no option "{action.value}".{hint}')

    async def _load_more(self, action: Action) -> None:
        tab = self._tab
        usable = tab.page.locator("css=:not([disabled], [aria-disabled=true], .disabled)")
        button = tab.locate(action.load_more or "").filter(visible=True).and_(usable)
        await self._collect()
        for done in range(action.max + 1):
            async for _ in tab.poll(END_SECONDS / 3):
                if await tab.count(button):
                    break
            else:
                return
            if done == action.max or self._is_enough():
                self.cut_by = action
                return
            tab.traffic.begin_phase()
            await self._click_element(button.first)
            if not await self._wait_for_new_records():
                return

    async def _click_each(self, action: Action) -> None:
        tab = self._tab
        if action.keep_first:
            await self._collect()
        if await self._find(action) is None:
            return
        elements = tab.locate(action.click_each or "").filter(visible=True)
        choices = Choices()
        for done in range(action.max + 1):
            index = choices.take_next(await tab.ask(elements.all_text_contents))
            if index is None:
                return
            if done == action.max or self._is_enough():
                self.cut_by = action
                return
            tab.traffic.begin_phase()
            await self._click_element(elements.nth(index))
            await tab.settle()
            await self._collect()
            self.broken_by = tab.traffic.failure or self.broken_by

    async def _scroll(self, action: Action) -> None:
        tab, loads = self._tab, 0
        if isinstance(action.scroll, str) and await self._find(action, shown=False) is None:
            return
        start = action.scroll if isinstance(action.scroll, str) else self._collector.selector
        await self._collect()
        height = await self._on_scroller(start, scripts.HEIGHT)
        for _ in range(MAX_SCROLL_STEPS):
            if has_moved := await self._on_scroller(start, scripts.SCROLL):
                await tab.settle(quiet=0)
                is_new = await self._collect()
            else:
                is_new = await self._wait_for_new_records()
            before, height = height, await self._on_scroller(start, scripts.HEIGHT)
            if not (has_moved or is_new or height > before):
                return
            if is_new:
                tab.traffic.begin_phase()
                if self._is_enough():
                    break
            # A virtual list's height wavers as its rows are measured, and that is no load.
            if not has_moved or height > before + MIN_GROWTH_PIXELS:
                loads += 1
                if loads >= action.max:
                    break
        self.cut_by = action

    async def _on_scroller(self, start: str | None, script: str) -> int:
        tab = self._tab
        if start:
            with suppress(Error):  # CSS that only webmine knows
                return int(await tab.with_timeout(tab.locate(start).evaluate_all(script)))
        return int(await tab.ask(lambda: tab.page.evaluate(script)))

    async def _wait_for_new_records(self) -> bool:
        async for _ in self._tab.poll(END_SECONDS):
            await self._tab.settle()
            if await self._collect():
                return True
        self.broken_by = self._tab.traffic.failure or self.broken_by
        return False

    async def _collect(self) -> bool:
        """Take the records that the page shows now. True if any is new."""
        tab = self._tab
        state = tab.traffic.document, tab.changes
        if state == self._collected_at:
            return False
        self._collected_at = state
        is_new = self._collector.add(tab.page.url, await tab.source())
        self._gains += is_new
        return is_new

    async def _click_element(self, element: Locator) -> None:
        try:
            await self._tab.with_timeout(
                element.click(timeout=CLICK_SECONDS * 1000, no_wait_after=True)
            )
        except ActionTimeoutError:  # a banner covers it, or it never stands still
            await self._tab.with_timeout(element.dispatch_event("click"))
