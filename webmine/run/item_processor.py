"""Scrapy's pipeline manager, with each item counted back to the page that gave it."""

from collections.abc import Callable
from functools import cached_property
from inspect import ismethod
from typing import Any, TypeVar

from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from webmine import counters
from webmine.run.journal import Journal
from webmine.run.run import run_of
from webmine.run.visit import ItemContext, current_item
from webmine.scrapy_internals import process_item_methods
from webmine.scrapy_internals.quick_scraper import merge_request_middlewares, pass_items_in_turn
from webmine.scrapy_internals.quick_signals import QuickSignals
from webmine.traversal.request_state import CrawledRecord

F = TypeVar("F")

_NEVER_WAITING: set[object] = set()


def never_waits(process_item: F) -> F:
    """Mark a pipeline's `process_item` as one that returns at once, which is cheaper to call."""
    _NEVER_WAITING.add(process_item)
    return process_item


class JournalledPipelines(ItemPipelineManager):
    """The ITEM_PROCESSOR. It tells the journal when an item enters and leaves the pipelines."""

    @cached_property
    def _journal(self) -> Journal | None:
        run = run_of(self.crawler) if self.crawler else None
        return run.journal if run else None

    @cached_property
    def _plain_steps(self) -> list[Callable[[Any], Any]] | None:
        """The pipelines' methods, if none ever waits: then a plain loop can call them."""
        steps = process_item_methods(self)
        is_plain = all(ismethod(step) and step.__func__ in _NEVER_WAITING for step in steps)
        return steps if is_plain else None

    async def open_spider_async(self) -> None:
        await super().open_spider_async()
        if self.crawler and isinstance(self.crawler.signals, QuickSignals):
            merge_request_middlewares(self.crawler)
            if self._plain_steps is not None:
                pass_items_in_turn(self.crawler)

    async def process_item_async(self, item: Any) -> Any:
        if self._journal is None:
            return await super().process_item_async(item)
        origin = getattr(item, "origin", None) if isinstance(item, CrawledRecord) else None
        if origin and origin.replayed:
            return item
        visit = self._journal.item_enters(item)
        token = current_item.set(ItemContext(visit, origin))
        try:
            if self._plain_steps is None:
                item = await super().process_item_async(item)
            else:
                for step in self._plain_steps:
                    item = step(item)
        except DropItem as drop:
            reason = getattr(drop, "reason", "pipeline")
            visit.counts[counters.dropped(reason)] += 1
            if reason == "known":  # it is stored, and only left out of the output
                visit.counts[counters.RECORDS_KEPT] += 1
            raise
        except Exception:
            visit.counts[counters.RECORDS_FAILED] += 1
            raise
        else:
            visit.counts[counters.RECORDS_KEPT] += 1
            return item
        finally:
            current_item.reset(token)
            self._journal.item_leaves(visit)
