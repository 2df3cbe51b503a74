"""FastAPI dependencies: the objects in the app's state, and a config as a request's body."""

from typing import Annotated, Any

from fastapi import Depends, Request

from webmine.config.files import parse_json
from webmine.page.decoding import decode
from webmine.scheduling.feed_tasks import FeedTasks
from webmine.scheduling.workspace import Workspace
from webmine.store.ordering import RecordOrdering
from webmine.web.access import AccessControl
from webmine.web.picking.page_cache import PageCache
from webmine.web.summaries import ConfigSummarizer


def _from_app_state(name: str) -> Any:
    async def dependency(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(dependency)


async def _document(request: Request) -> Any:
    """Read the body as a config's file is read, with the same messages."""
    return parse_json(decode(await request.body(), "utf-8").text.lstrip("\ufeff"), "the config")


WorkspaceDep = Annotated[Workspace, _from_app_state("workspace")]
AccessDep = Annotated[AccessControl, _from_app_state("access")]
FeedTasksDep = Annotated[FeedTasks, _from_app_state("feed_tasks")]
OrderingDep = Annotated[RecordOrdering, _from_app_state("ordering")]
PageCacheDep = Annotated[PageCache, _from_app_state("page_cache")]
SummarizerDep = Annotated[ConfigSummarizer, _from_app_state("summarizer")]
JsonBody = Annotated[Any, Depends(_document)]

JSON_BODY_SCHEMA = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": {"type": "object", "title": "Config"}}},
    }
}
