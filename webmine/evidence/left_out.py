"""Rows that a run read and left out by `where`. A stored record among them is not just missing."""

from collections.abc import Iterable, Mapping
from typing import Any

from webmine.evidence.own_pages import OwnPages, page_hash
from webmine.store.observations import LEFT_OUT, Observation
from webmine.traversal.joining import LeftOut
from webmine.values.comparing import comparable_hash


def left_out(row: LeftOut, own_pages: OwnPages) -> Observation:
    link, origin = own_pages.link(row.values) or "", row.origin
    mark = _mark(row.values, own_pages)
    return Observation(LEFT_OUT, origin.listing, link, position=origin.position, detail=mark)


class LeftOutRows:
    """Tells whether a stored record is one of a run's rows that failed `where`."""

    def __init__(self, observed: Iterable[Observation], own_pages: OwnPages) -> None:
        self._own_pages = own_pages
        self._marks: set[str] = set()
        self._links: set[int] = set()
        self.last_positions: dict[int, str] = {}
        for row in observed:
            if row.detail:
                self._marks.add(row.detail)
            elif row.url:
                self._links.add(page_hash(row.url))
            last = self.last_positions.get(row.listing, "")
            self.last_positions[row.listing] = max(last, row.position)

    def has(self, values: Mapping[str, Any]) -> bool:
        if self._marks and _mark(values, self._own_pages) in self._marks:
            return True
        link = self._own_pages.link(values) if self._links else None
        return link is not None and page_hash(link) in self._links


def _mark(values: Mapping[str, Any], own_pages: OwnPages) -> str:
    key = list(map(values.get, own_pages.key))
    return str(comparable_hash(key)) if key and None not in key else ""
