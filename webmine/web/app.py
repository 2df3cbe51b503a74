"""Build the FastAPI application."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from starlette.responses import FileResponse, RedirectResponse
from starlette.staticfiles import StaticFiles

from webmine.scheduling.feed_tasks import FeedTasks
from webmine.scheduling.workspace import Workspace
from webmine.store.ordering import RecordOrdering
from webmine.version import VERSION
from webmine.web.access import AccessControl
from webmine.web.middleware import RequestGuard
from webmine.web.picking.page_cache import PageCache
from webmine.web.responses import ErrorResponse, JsonResponse, add_error_handlers
from webmine.web.routes import (
    alerts,
    configs,
    feeds,
    focus,
    history,
    picker,
    records,
    repair,
    runs,
    session,
    sign_in,
)
from webmine.web.summaries import ConfigSummarizer

STATIC = Path(__file__).with_name("static")


def create_app(workspace: Workspace, access: AccessControl | None = None) -> FastAPI:
    """The app queues runs; a `Dispatcher` on the same store is what starts them."""
    # Some systems call scripts plain text, and a browser then refuses them as modules.
    mimetypes.add_type("text/javascript", ".js")
    # Given as a "model", the error would get each route's own media type, such as HTML.
    errors = {"application/json": {"schema": ErrorResponse.model_json_schema()}}
    app = FastAPI(
        title="webmine",
        version=VERSION,
        description="Save configs, run them, and read their records.",
        default_response_class=JsonResponse,
        responses={"4XX": {"description": "What is wrong with the request", "content": errors}},
        # FastAPI's documentation pages load scripts from a CDN, so the app has its own.
        docs_url=None,
        redoc_url=None,
    )
    app.state.workspace, app.state.access = workspace, access or AccessControl()
    app.state.page_cache, app.state.summarizer = PageCache(), ConfigSummarizer(workspace)
    app.state.feed_tasks = FeedTasks(workspace)
    app.state.ordering = RecordOrdering(workspace.store)
    add_error_handlers(app)
    of_configs = (configs, runs, records, history, alerts, repair)
    for group in (*of_configs, picker, sign_in, feeds, focus, session):
        app.include_router(group.router, prefix="/api")
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(RequestGuard, access=app.state.access)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> RedirectResponse:
        return RedirectResponse("./#/api")

    return app
