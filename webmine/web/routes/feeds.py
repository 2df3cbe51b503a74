"""The feeds that are watched, and their entries."""

import time
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query

from webmine.page.text import visible_text
from webmine.page.tree import parse
from webmine.scheduling.feed_tasks import FeedActivity
from webmine.scheduling.library import NotFoundError
from webmine.scheduling.reports import ApiModel
from webmine.store import feeds
from webmine.store.feeds_entries import list_entries
from webmine.web.responses import RequestBody
from webmine.web.routes.dependencies import FeedTasksDep, WorkspaceDep

router = APIRouter(tags=["Feeds"])

EXCERPT_LENGTH = 280
_MARKUP_READ = 20 * EXCERPT_LENGTH

Limit = Annotated[int, Query(ge=1, le=1_000)]


class FeedListResponse(ApiModel):
    """The watched feeds."""

    feeds: list[dict[str, Any]]
    total: int
    activity: FeedActivity | None
    """The search or poll that this server is making, or made last."""


class AddFeedsRequest(RequestBody):
    """Where to look for feeds."""

    url: str
    """A feed, a site that has feeds, or an OPML list."""


class EntryListResponse(ApiModel):
    """Stored entries of feeds."""

    entries: list[dict[str, Any]]
    """Each has its `summary` and `content` as HTML, and an `excerpt` as text."""
    has_more: bool


@router.get("/feeds")
def list_feeds(
    workspace: WorkspaceDep, tasks: FeedTasksDep, limit: Limit = 200
) -> FeedListResponse:
    """The watched feeds, the best first."""
    # The activity is read first, so that when it says "done" its feeds are in the list.
    now, activity = time.time(), tasks.activity
    with workspace.store.reading() as connection:
        found = feeds.list_feeds(connection, now)
    listed = [feed.as_record(now) for feed in found[:limit]]
    return FeedListResponse(feeds=listed, total=len(found), activity=activity)


@router.post("/feeds", status_code=202)
def add_feeds(address: AddFeedsRequest, tasks: FeedTasksDep) -> FeedActivity:
    """Begin to look for feeds at an address, and watch those that are found."""
    return tasks.find(address.url)


@router.post("/feeds/polls", status_code=202)
def poll_feeds(tasks: FeedTasksDep) -> FeedActivity:
    """Begin to poll all feeds, due or not."""
    return tasks.poll_all()


@router.delete("/feeds/{id}", status_code=204)
def remove_feed(
    feed: Annotated[int, Path(alias="id", ge=0, lt=2**63)], workspace: WorkspaceDep
) -> None:
    """Forget a feed and its entries."""
    with workspace.store.writing() as connection:
        if feeds.get(connection, feed) is None:
            raise NotFoundError(f"there is no feed {feed}")
        feeds.remove(connection, feed)


@router.get("/feeds/entries")
def get_entries(
    workspace: WorkspaceDep,
    feed: Annotated[int | None, Query(ge=0, lt=2**63, description="Only this feed's.")] = None,
    q: Annotated[str, Query(max_length=1_000, description="Words that an entry must hold.")] = "",
    limit: Limit = 50,
    offset: Annotated[int, Query(ge=0, le=10_000_000, description="Entries to pass over.")] = 0,
) -> EntryListResponse:
    """Entries, the newest first."""
    with workspace.store.reading() as connection:
        found = list(islice(list_entries(connection, feed, search=q), offset, offset + limit + 1))
    entries = found[:limit]
    for entry in entries:
        markup = entry.get("summary") or entry.get("content") or ""
        text = visible_text(parse(markup[:_MARKUP_READ]))
        entry["excerpt"] = text if len(text) <= EXCERPT_LENGTH else f"{text[:EXCERPT_LENGTH]}…"
    return EntryListResponse(entries=entries, has_more=len(found) > limit)
