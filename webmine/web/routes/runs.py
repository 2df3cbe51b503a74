"""Start, follow, stop and resume runs."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from starlette.responses import PlainTextResponse

from webmine.scheduling.launching import log_tail
from webmine.scheduling.library import ConflictError
from webmine.scheduling.reports import ApiModel, RunReport, find_report, list_reports
from webmine.store import jobs
from webmine.store.database import Store
from webmine.web.routes.dependencies import WorkspaceDep

router = APIRouter(tags=["Runs"])

RunId = Annotated[str, Path(alias="id")]


class RunListResponse(ApiModel):
    """A config's runs."""

    runs: list[RunReport]
    has_more: bool


@router.post("/configs/{name}/runs", status_code=202)
def start_run(name: str, workspace: WorkspaceDep) -> RunReport:
    """Queue a run. If the config has one that is queued or running, that one is returned."""
    rules = workspace.library.get(name).runnable()
    return find_report(workspace.store, jobs.enqueue(workspace.store, name, rules.document).name)


@router.get("/configs/{name}/runs")
def list_runs(
    name: str,
    workspace: WorkspaceDep,
    limit: Annotated[int, Query(ge=1, le=500)] = 30,
    offset: Annotated[int, Query(ge=0, le=1_000_000, description="Runs to pass over.")] = 0,
) -> RunListResponse:
    """The config's runs, the newest first."""
    found = list_reports(workspace.store, workspace.library.get(name).name, offset + limit + 1)
    return RunListResponse(runs=found[offset:][:limit], has_more=len(found) > offset + limit)


@router.get("/runs/{id}")
def get_run(run: RunId, workspace: WorkspaceDep) -> RunReport:
    """A run's status and counts, which are live while it runs."""
    return find_report(workspace.store, run)


@router.post("/runs/{id}/stop", status_code=202)
def stop_run(run: RunId, workspace: WorkspaceDep) -> RunReport:
    """Ask a run to stop. It ends as `interrupted`, and the current records stay as they are."""
    jobs.ask_to_stop(workspace.store, _job(workspace.store, run))
    return find_report(workspace.store, run)


@router.post("/runs/{id}/resume", status_code=202)
def resume_run(run: RunId, workspace: WorkspaceDep) -> RunReport:
    """Go on with an interrupted run, under the rules that it began with."""
    job = _job(workspace.store, run)
    workspace.library.get(job.dataset)  # It raises if the config was deleted.
    if not jobs.reopen(workspace.store, job):
        raise ConflictError("only a config's newest run can be resumed, if it was interrupted")
    return find_report(workspace.store, run)


@router.get("/runs/{id}/log", response_class=PlainTextResponse)
def get_log(run: RunId, workspace: WorkspaceDep) -> str:
    """The end of what the crawl printed."""
    return log_tail(workspace, _job(workspace.store, run))


def _job(store: Store, name: str) -> jobs.Job:
    if job := jobs.find(store, name):
        return job
    find_report(store, name)  # It raises if there is no such run.
    raise ConflictError("this run was started by `webmine crawl`, and belongs to that command")
