"""The process behind `webmine.sites.exploring`: it fetches what an `Explorer` asks for."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import Request

from webmine.meta_keys import STATE
from webmine.page.page import Page
from webmine.run.visit import Visit
from webmine.sites.explorer import Explorer
from webmine.traversal.joining import NextRequest
from webmine.traversal.request_state import RequestState, ordinal

from .sample import SampleSpider, main

if TYPE_CHECKING:
    from scrapy.http import Response


class ExploringSpider(SampleSpider):
    """Fetches one round of pages after another, and saves the survey when the last is done."""

    def begin(self) -> Iterator[Any]:
        self._explorer = Explorer(self.job["urls"][0], **self.job["exploring"])
        # In the order of asking, so that the survey does not depend on which answer came first.
        self._round: dict[str, Page | str | None] = {}
        return self._next_round(is_start=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        return self._answered(response.meta, self.page_of(response))

    def page_lost(self, request: Request, visit: Visit) -> Iterator[Any]:
        return self._answered(request.meta, visit.cause)

    def closed(self, reason: str) -> None:
        survey = self._explorer.survey
        survey.pages = {  # a parsed tree cannot be pickled
            key: Page(page.url, page.body, page.encoding, headers=page.headers)
            for key, page in survey.pages.items()
        }
        Path(self.job["survey"]).write_bytes(pickle.dumps(survey))

    def _answered(self, meta: dict[str, Any], answer: Page | str) -> Iterator[Any]:
        self._round[RequestState.from_json(meta[STATE]).source or ""] = answer
        if None in self._round.values():
            return
        for url, found in self._round.items():
            if isinstance(found, Page):
                self._explorer.add_page(url, found)
            else:
                self._explorer.add_loss(url, found or "")
        yield from self._next_round()

    def _next_round(self, is_start: bool = False) -> Iterator[Any]:
        explorer, requests = self._explorer, []
        self._round = dict.fromkeys(explorer.next_urls())
        for number, url in enumerate(self._round, explorer.survey.requests - len(self._round)):
            # Each request has a parent of its own, so none is dropped as a duplicate unanswered.
            state = RequestState(
                self.job["step"],
                ordinal(number),
                source=url,
                parent=number,
                sitemap=int(explorer.is_sitemap(url)),
            )
            requests.append(NextRequest(url, state))
        return self._outputs(requests, None, is_start=is_start)


if __name__ == "__main__":
    sys.exit(main(ExploringSpider))
