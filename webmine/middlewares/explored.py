"""Keep the answers that exploring a site got, so that the crawl after it does not ask again."""

import json
from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from webmine.crawler_component import CrawlerComponent
from webmine.meta_keys import FROM_BROWSER
from webmine.page.urls import canonical
from webmine.values.hashing import stable_hash

_LASTING_STATUSES = frozenset({200, 301, 302, 303, 307, 308, 404, 410})


class ExploredPagesMiddleware(CrawlerComponent):
    """Answers from the folder that WEBMINE_EXPLORED names. The spider that explores fills it.

    It stands behind the re-visit middleware, which thus stores these pages as it does any other.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._folder = Path(crawler.settings["WEBMINE_EXPLORED"])
        self._is_exploring = crawler.settings.getbool("WEBMINE_EXPLORING")

    def process_request(self, request: Request) -> Response | None:
        file = self._file_for(request)
        # A URL that this request has passed already is asked anew: it may answer otherwise now.
        if not file or not file.exists() or request.url in request.meta.get("redirect_urls", ()):
            return None
        head, _, body = file.read_bytes().partition(b"\n")
        if not self._is_exploring:  # a long crawl asks for robots.txt again, and means it
            file.unlink(missing_ok=True)
        status, written = json.loads(head)
        headers = Headers(written, encoding="latin-1")
        kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
        return kind(request.url, status=status, headers=headers, body=body, flags=["cached"])

    def process_response(self, request: Request, response: Response) -> Response:
        file = self._file_for(request) if self._is_exploring else None
        is_whole = {"dataloss", "download_stopped"}.isdisjoint(response.flags)
        if file and is_whole and response.status in _LASTING_STATUSES:
            headers = {
                name.decode("latin-1"): [value.decode("latin-1") for value in values]
                for name, values in response.headers.items()
            }
            head = json.dumps([response.status, headers]).encode()
            file.write_bytes(head + b"\n" + response.body)
        return response

    def _file_for(self, request: Request) -> Path | None:
        if request.method != "GET" or FROM_BROWSER in request.meta:
            return None
        return self._folder / str(stable_hash(canonical(request.url)))
