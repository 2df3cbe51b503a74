"""Pass work between the crawl's event loop and Playwright's.

They are one loop, unless scrapy-playwright runs its own in a thread, as it always does on Windows.
"""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Await `work`, which runs on `loop`. Cancelling the wait cancels the work."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
