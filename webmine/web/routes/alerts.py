"""The operator's destinations, a test message, and what a config's alerts would have sent."""

from datetime import datetime

from fastapi import APIRouter

from webmine.alerts.destinations import destination_names
from webmine.alerts.previews import RUNS_PREVIEWED, past_messages, send_test
from webmine.scheduling.reports import ApiModel, utc_time
from webmine.web.routes.dependencies import JSON_BODY_SCHEMA, JsonBody, WorkspaceDep

router = APIRouter(tags=["Alerts"])


class DestinationsResponse(ApiModel):
    """The names that an alert's `to` may give. Their addresses never leave the server."""

    destinations: list[str]


class PreviewedMessage(ApiModel):
    """A message that a past run would have sent."""

    run: str
    time: datetime | None
    to: str
    title: str
    body: str


class AlertPreviewResponse(ApiModel):
    """What past runs would have sent, the newest first."""

    messages: list[PreviewedMessage]
    runs: int
    """How many of the last runs are looked at, at most."""


@router.get("/destinations")
def list_destinations() -> DestinationsResponse:
    """The destinations that the operator has set."""
    return DestinationsResponse(destinations=destination_names())


@router.post("/destinations/{name}/test", status_code=204)
def test_destination(name: str) -> None:
    """Send a test message."""
    send_test(name)


@router.post("/configs/{name}/alert-preview", openapi_extra=JSON_BODY_SCHEMA)
def preview_alerts(name: str, document: JsonBody, workspace: WorkspaceDep) -> AlertPreviewResponse:
    """Try the `alerts` and `ignore_changes` of the config in the body on past runs.

    Nothing is saved or sent.
    """
    config = workspace.confinement.rules(document, name).config
    messages = [
        PreviewedMessage(
            run=run.name, time=utc_time(run.started_at), to=to, title=sent.title, body=sent.body()
        )
        for run, to, sent in past_messages(workspace.store, name, config)
    ]
    return AlertPreviewResponse(messages=messages, runs=RUNS_PREVIEWED)
