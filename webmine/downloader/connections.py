"""Keep a crawl's connections within the process's limit of open files.

Twisted keeps an idle connection to every host for four minutes, however many hosts there are.
"""

import math
import sys

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import is_asyncio_available

from webmine.scrapy_internals import limit_idle_connections
from webmine.scrapy_internals.quick_http import QuickHttp

# For the store, the outputs, imports and name look-ups.
RESERVED_FILES = 64
MAX_IDLE = 1_024


def connections_allowed() -> float:
    """Return how many requests may be under way. As many connections again may be idle."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return math.inf if limit == resource.RLIM_INFINITY else max((limit - RESERVED_FILES) // 2, 2)


class BoundedHttpHandler(HTTP11DownloadHandler):
    """Scrapy's download handler, which closes the longest idle connection when it has too many."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # There is one handler for http, and one for https.
        limit_idle_connections(self, int(min(connections_allowed() / 2, MAX_IDLE)))
        is_quick = crawler.settings.getbool("WEBMINE_QUICK_HTTP", True) and is_asyncio_available()
        self._quick = QuickHttp(self) if is_quick else None

    async def download_request(self, request: Request) -> Response:
        response = await self._quick.download(request) if self._quick else None
        return response or await super().download_request(request)
