"""What a request carries from the pages before it, and what a record carries to the pipelines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from webmine.values.columns import Column, Record

# Stored frontiers hold these keys, and workers of different releases may share one.
_STORED_KEYS = {"empty_pages": "barren"}
_FIELD_NAMES = {key: name for name, key in _STORED_KEYS.items()}


@lru_cache(maxsize=1_024)
def ordinal(number: int) -> str:
    """Spell a number so that a string of such spellings sorts as the numbers do."""
    digits = f"{max(number, 0):x}"
    return chr(ord("g") + len(digits)) + digits


@dataclass(frozen=True)
class RequestState:
    """A request's state. It is plain JSON, so any worker can take the request up at any time."""

    step: str
    # Sorts what this request finds into the site's own order.
    position: str
    # The parents' fields, and the page that the last of them was read from.
    fields: Record = field(default_factory=dict)
    source: str | None = None
    # Tells one parent row from another, even an equal one.
    parent: int = 0
    # For each parent row, how many equal rows stood before it on its page.
    copies: list[int] = field(default_factory=list)
    # Paging: the list, this page's number in it (0 is the first), and what earlier pages held.
    list_id: int = 0
    number: int = 0
    signatures: list[int] = field(default_factory=list)
    # How many pages in a row were empty or repeated an earlier one.
    empty_pages: int = 0
    # The signature of the first page's template, if automatic paging must keep to it.
    template: str = ""
    # The page number, offset or cursor that the page is asked for with.
    cursor: str | int | None = None
    # How many of the step's forms have been sent, and for a sitemap how deep it is, from 1.
    forms: int = 0
    sitemap: int = 0
    # Links followed from the start URL, in a crawl with `follow=`.
    hops: int = 0
    # The nearest list above, or the list that this is a page of. It is the same in every run.
    listing: int = 0
    # Set when the request only looks for a missing record: on its "page", behind its "link",
    # or in a second reading of its "list".
    check: str = ""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> RequestState:
        return cls(**{_FIELD_NAMES.get(key, key): value for key, value in stored.items()})

    def to_json(self) -> dict[str, Any]:
        stored = {_STORED_KEYS.get(n, n): value for n, value in vars(self).items() if value}
        return stored if self.cursor is None else stored | {"cursor": self.cursor}


class RecordOrigin(NamedTuple):
    """Where a record came from."""

    position: str = ""
    # Equal rows of one page differ here, and so are no duplicates of each other.
    copies: Sequence[int] = ()
    # The page of its parent row, if it has one.
    source: str | None = None
    # The columns that it must have; None for the spider's.
    required: Sequence[Column] | None = None
    # It has nulls because a linked page failed.
    incomplete: bool = False
    # The values as extraction cleaned them, when a hook may have changed them since.
    extracted: Record | None = None
    # It passed the pipelines before the run was interrupted, and only has to be written again.
    replayed: bool = False
    # The list that it stood in.
    listing: int = 0


class CrawledRecord(dict[str, Any]):
    """A clean record. To exporters and to users' pipelines it is an ordinary dict."""

    __slots__ = ("origin",)
    origin: RecordOrigin

    @classmethod
    def of(cls, values: Record, origin: RecordOrigin) -> CrawledRecord:
        record = cls(values)
        record.origin = origin
        return record
