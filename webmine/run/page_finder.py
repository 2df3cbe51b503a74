"""Look up stored pages for a crawl, with one query for all the requests that begin together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scrapy.utils.asyncio import sleep

from webmine.store import pages

if TYPE_CHECKING:
    from webmine.run.run import Run


class PageFinder:
    """A query costs several times more than a row does."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._wanted: dict[int, None] = {}
        self._found: dict[int, pages.StoredPage | None] = {}

    async def find(self, key: int) -> pages.StoredPage | None:
        self._wanted[key] = None
        await sleep(0)
        return await self._run.store.wait.when_ready(lambda: self._take(key))

    def _take(self, key: int) -> pages.StoredPage | None:
        if key not in self._found:
            keys = list({**self._wanted, key: None})
            rows = self._run.look_up(lambda db: pages.find_all(db, keys)) or {}
            self._found.update((wanted, rows.get(wanted)) for wanted in keys)
            self._wanted.clear()
        return self._found.pop(key)
