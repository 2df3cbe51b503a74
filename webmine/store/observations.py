"""What an unfinished run has seen of its pages: the evidence for and against a removal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from webmine.store.records import indexable, storable
from webmine.store.schema import observations

# The first request of a list, so that it can be read again. `detail` is its state, as JSON.
START = "start"
# A page of a list, and the same in a second reading. `detail` says how its HTML ends.
PAGE, PAGE_AGAIN = "page", "page again"
# How a page ends. One that opens `<html>` and never closes it may have been cut off.
CLOSED, UNCLOSED, FRAGMENT = "closed", "unclosed", ""
# A linked page that was read, and is no list.
ITEM = "item"
# The first page of a linked list, which could not be read.
UNREAD = "unread"
# A later page of a list that should have held rows and did not. `detail` is the cause.
FAULT, FAULT_AGAIN = "fault", "fault again"
# A list goes on, but the crawl may not or cannot follow it.
BLOCKED = "blocked"
# A linked page that answered 404 or 410, that was not the page asked for, that lacked its end,
# or that gave few values or none.
DEAD, REDIRECTED, CUT_OFF, SPARSE = "dead", "redirected", "cut off", "sparse"
SUSPECT_KINDS = (DEAD, REDIRECTED, CUT_OFF, SPARSE)
# A row that fails `where`. `detail` is a hash of its key, and `url` its link, if it has them.
LEFT_OUT = "left out"
# After an edit of the rules: a page that the site has changed, with the rows in `detail`; one whose
# stored copy cannot be compared; and a page, or a later page of a list, that has no stored copy.
ALTERED, UNCOMPARED = "altered", "uncompared"
NEW_PAGE, NEW_LIST_PAGE = "new page", "new list page"
# What the page of a missing record answered.
GONE, PRESENT, UNCLEAR = "gone", "present", "unclear"
ANSWER_KINDS = (GONE, PRESENT, UNCLEAR)


class Observation(NamedTuple):
    """One fact about one page. It is written with the page's records."""

    kind: str
    # The list that the page begins or belongs to. It is the same in every run.
    listing: int
    url: str
    # The page's index in that list, and how many rows it had.
    number: int = 0
    size: int = 0
    # What the positions of its records begin with.
    position: str = ""
    detail: str = ""


def add(connection: sa.Connection, run_id: int, seen: Sequence[Observation]) -> None:
    rows = [
        {
            **each._asdict(),
            "run_id": run_id,
            "url": storable(each.url),
            "position": indexable(each.position),
            "detail": storable(each.detail),
        }
        for each in seen
    ]
    if rows:
        connection.execute(observations.insert(), rows)


def of_run(connection: sa.Connection, run_id: int, *kinds: str) -> Iterator[Observation]:
    return _read(connection, _is_among(run_id, kinds))


def of_fragile_lists(connection: sa.Connection, run_id: int, *kinds: str) -> Iterator[Observation]:
    """Yield those of the lists that are paged, or have a page that is lost or may lack its end."""
    is_unclosed = _is_among(run_id, (PAGE,)) & (observations.c.detail == UNCLOSED)
    fragile = sa.select(observations.c.listing).where(
        _is_among(run_id, (START, FAULT, UNREAD)) | is_unclosed
    )
    is_fragile = observations.c.listing.in_(fragile.correlate(None))
    return _read(connection, _is_among(run_id, kinds) & is_fragile)


def endings_of_items(connection: sa.Connection, run_id: int) -> set[str]:
    endings = sa.select(observations.c.detail).where(_is_among(run_id, (ITEM,))).distinct()
    return set(connection.scalars(endings))


def _is_among(run_id: int, kinds: Sequence[str]) -> sa.ColumnElement[bool]:
    return sa.and_(observations.c.run_id == run_id, observations.c.kind.in_(kinds))


def _read(connection: sa.Connection, which: sa.ColumnElement[bool]) -> Iterator[Observation]:
    columns = sa.select(*(observations.c[name] for name in Observation._fields))
    query = columns.where(which).order_by(observations.c.id)
    return map(Observation._make, connection.execute(query))
