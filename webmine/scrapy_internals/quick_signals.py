"""Send a crawler's signals with less work than Scrapy does. Receivers see no difference.

A page costs a dozen signals, most of which nobody hears. Scrapy inspects each receiver's arguments
every time, and wraps each receiver of an item in an asyncio task.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from inspect import CO_VARKEYWORDS
from types import CodeType, MethodType
from typing import TYPE_CHECKING, Any

from pydispatch import dispatcher
from pydispatch.robustapply import robustApply
from scrapy import signals
from scrapy.exceptions import StopDownload
from scrapy.signalmanager import SignalManager
from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.defer import ensure_awaitable
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger("scrapy.utils.signal")

_Results = list[tuple[Any, Any]]
_EVERY_SENDER = id(dispatcher.Any)


def use_quick_signals(crawler: Crawler) -> None:
    """Replace the signal manager, which has no setting. The crawler keeps its connections."""
    crawler.signals = QuickSignals(crawler)


class QuickSignals(SignalManager):
    """Calls receivers as Scrapy does, but waits only for those that return awaitables."""

    # True once a receiver of an item has had to be waited for.
    has_waited = False

    @cached_property
    def _has_asyncio(self) -> bool:
        return is_asyncio_available()

    def send_catch_log(self, signal: Any, **arguments: Any) -> _Results:
        if "sender" in arguments:
            return super().send_catch_log(signal, **arguments)
        results: _Results = []
        expected = arguments.pop("dont_log", ())
        for receiver in self._receivers(signal):
            try:
                result = self._call(receiver, signal, arguments)
            except Exception as error:
                result = Failure()  # type: ignore[no-untyped-call]
                kinds = tuple(expected) if isinstance(expected, Iterable) else (expected,)
                if not isinstance(error, (*kinds, StopDownload)):
                    _log(error, receiver, arguments)
            if isinstance(result, Deferred):
                logger.error("Cannot return deferreds from signal handler: %s", receiver)
            results.append((receiver, result))
        return results

    async def send_catch_log_async(self, signal: Any, **arguments: Any) -> _Results:
        is_for_item = signal is signals.item_scraped or signal is signals.item_dropped
        is_plain = "sender" not in arguments and "dont_log" not in arguments
        if not (is_for_item and is_plain and self._has_asyncio):
            return await super().send_catch_log_async(signal, **arguments)
        results: _Results = []
        waiting = []
        for receiver in self._receivers(signal):
            try:
                result = self._call(receiver, signal, arguments)
            except Exception as error:
                results.append((receiver, _log(error, receiver, arguments)))
                continue
            if result is None:
                results.append((receiver, None))
            else:
                waiting.append(_awaited(receiver, result, arguments))
        if waiting:
            self.has_waited = True
            results += await asyncio.gather(*waiting)
        return results

    def _receivers(self, signal: Any) -> Iterable[Any]:
        by_signal = dispatcher.connections.get(id(self.sender), {})
        if dispatcher.Any in by_signal or _EVERY_SENDER in dispatcher.connections:
            references = list(dispatcher.getAllReceivers(self.sender, signal))
        elif not (references := by_signal.get(signal)):
            return ()
        # A copy, since a receiver may disconnect itself.
        return dispatcher.liveReceivers(references.copy())  # type: ignore[no-any-return]

    def _call(self, receiver: Callable[..., Any], signal: Any, arguments: dict[str, Any]) -> Any:
        code = getattr(receiver, "__code__", None) if type(receiver) is MethodType else None
        names = None if code is None else _plain_parameters(code)
        if names is None:
            return robustApply(receiver, signal=signal, sender=self.sender, **arguments)
        return receiver(**{name: arguments[name] for name in names if name in arguments})


@lru_cache(maxsize=1_024)
def _plain_parameters(method: CodeType) -> tuple[str, ...] | None:
    """Return None for a method that may want more than the signal's own arguments."""
    names = method.co_varnames[1 : method.co_argcount]
    wants_more = method.co_flags & CO_VARKEYWORDS or "signal" in names or "sender" in names
    return None if wants_more else names


async def _awaited(receiver: Any, result: Any, arguments: dict[str, Any]) -> tuple[Any, Any]:
    try:
        return receiver, await ensure_awaitable(result)
    except Exception as error:
        return receiver, _log(error, receiver, arguments)


def _log(error: Exception, receiver: Any, arguments: dict[str, Any]) -> Exception:
    extra = {"spider": arguments.get("spider")}
    logger.error("Error caught on signal handler: %s", receiver, exc_info=error, extra=extra)
    return error
