"""Deal with a site that has changed: repair the config, or take the change as the new normal."""

from typing import Any

from fastapi import APIRouter

from webmine.drift.accepting import accept_run, consequences
from webmine.drift.workflow import propose_repair
from webmine.scheduling.reports import ApiModel, ChangeCounts, RunReport, find_report
from webmine.store.records import discard_found
from webmine.web.routes.dependencies import WorkspaceDep

router = APIRouter(tags=["Repair"])


class RepairResponse(ApiModel):
    """A proposed repair of a config."""

    document: dict[str, Any]
    """The repaired config. To accept it, `PUT` it with `revision` in `If-Match`."""
    revision: str
    """The revision that was repaired."""
    passes: bool
    """Every change is a confident repair, and the records look as they used to."""
    changes: list[dict[str, Any]]
    findings: list[dict[str, Any]]
    """How the repaired config still departs from the healthy runs."""


class ConsequencesResponse(ApiModel):
    """What accepting a run would do to the current records."""

    changes: ChangeCounts
    emptied: dict[str, int]
    """By field, the records that would lose their value in it."""


@router.post("/configs/{name}/repair")
def repair_config(name: str, workspace: WorkspaceDep) -> RepairResponse:
    """Fetch a few pages, and propose a config that reads what the healthy runs read.

    Nothing is saved.
    """
    config, confinement = workspace.library.get(name), workspace.confinement
    proposal = propose_repair(
        workspace.store,
        config.runnable(),
        settings=confinement.settings,
        environment=confinement.environment,
    )
    return RepairResponse(revision=config.revision, **proposal.to_json())


@router.get("/configs/{name}/accept")
def describe_accepting(name: str, workspace: WorkspaceDep) -> ConsequencesResponse:
    """Say what accepting the run that was held back would change. Nothing is changed."""
    changes, emptied = consequences(workspace.store, workspace.library.get(name).name)
    counts = ChangeCounts(**{kind: changes[kind] for kind in ChangeCounts.model_fields})
    return ConsequencesResponse(changes=counts, emptied=emptied)


@router.post("/configs/{name}/accept")
def accept_last_run(name: str, workspace: WorkspaceDep) -> RunReport:
    """Take the run that was held back as right: its records become the current ones."""
    run = accept_run(workspace.store, workspace.library.get(name).name)
    report = find_report(workspace.store, run.name)
    if report.trigger != "command":
        with workspace.store.writing() as connection:
            discard_found(connection, run.id)
    return report
