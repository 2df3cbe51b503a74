"""List, read, save and delete configs."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response

from webmine.config.importers.detection import import_rules
from webmine.errors import InputError
from webmine.scheduling.library import ConflictError
from webmine.scheduling.reports import ApiModel
from webmine.store import jobs, runs
from webmine.store.renaming import rename_dataset
from webmine.web.responses import JsonResponse, RequestBody
from webmine.web.routes.dependencies import JSON_BODY_SCHEMA, JsonBody, SummarizerDep, WorkspaceDep
from webmine.web.routes.history import check_idle
from webmine.web.summaries import ConfigSummary

router = APIRouter(tags=["Configs"])


class ConfigListResponse(ApiModel):
    """All saved configs."""

    configs: list[ConfigSummary]


class RenameRequest(RequestBody):
    """The new name."""

    name: str


class ImportResponse(ApiModel):
    """Another tool's rules as a config."""

    document: dict[str, Any]
    notes: list[str]
    """What did not carry over."""


@router.get("/configs")
def list_configs(workspace: WorkspaceDep, summarizer: SummarizerDep) -> ConfigListResponse:
    """Every saved config, with its last run, its next run and its health."""
    return ConfigListResponse(configs=[summarizer.of(config) for config in workspace.library.all()])


@router.get("/configs/{name}")
def get_config(name: str, workspace: WorkspaceDep) -> JsonResponse:
    """The config's JSON, as it was saved. The `ETag` header names its revision."""
    config = workspace.library.get(name)
    if config.document is None:
        raise InputError(config.problem)
    return JsonResponse(config.document, headers={"ETag": f'"{config.revision}"'})


@router.put("/configs/{name:path}", openapi_extra=JSON_BODY_SCHEMA)
def save_config(
    name: str,
    document: JsonBody,
    workspace: WorkspaceDep,
    summarizer: SummarizerDep,
    response: Response,
    if_match: Annotated[str, Header(description="Save only over this revision.")] = "",
    if_none_match: Annotated[str, Header(description="`*`: save only if the name is free.")] = "",
) -> ConfigSummary:
    """Check a config and save it. The name in the path replaces a `name` in the config."""
    revision = if_match.removeprefix("W/").strip('"*') or None
    config = workspace.library.save(
        name, document, revision=revision, only_new=if_none_match == "*"
    )
    response.headers["ETag"] = f'"{config.revision}"'
    return summarizer.of(config)


@router.delete("/configs/{name}", status_code=204)
def delete_config(name: str, workspace: WorkspaceDep) -> None:
    """Delete a config and stop its run. Its records stay, until `DELETE /datasets/{name}`."""
    workspace.library.delete(name)
    for job in jobs.active(workspace.store):
        if job.dataset == name:
            jobs.ask_to_stop(workspace.store, job)


@router.post("/configs/{name}/rename")
def rename_config(
    name: str, body: RenameRequest, workspace: WorkspaceDep, summarizer: SummarizerDep
) -> ConfigSummary:
    """Give a config another name, with its records, its history and its schedule."""
    library, store = workspace.library, workspace.store
    library.get(name)
    check_idle(workspace, name)
    if body.name != name:
        if runs.list_runs(store, body.name, 1) and not library.find(body.name):
            raise ConflictError(f'the store has runs of "{body.name}"; clear them first')
        # The schedule waits for this transaction, and so sees the file and its runs move together.
        with store.writing() as connection, library.renaming(name, body.name):
            rename_dataset(connection, name, body.name)
        with suppress(OSError):  # only the logs are in it
            workspace.run_folder(name).rename(workspace.run_folder(body.name))
    return summarizer.of(library.get(body.name))


@router.post("/import", openapi_extra=JSON_BODY_SCHEMA)
def convert_rules(
    document: JsonBody,
    url: Annotated[str, Query(description="A start URL, in the place of its own.")] = "",
) -> ImportResponse:
    """Convert a Web Scraper sitemap or a Crawl4AI CSS schema into a config. Nothing is saved."""
    imported = import_rules(document, "the file", [url] if url else [])
    return ImportResponse(document=imported.config, notes=imported.notes)


@router.get("/configs/{name}/summary")
def summarise_config(
    name: str, workspace: WorkspaceDep, summarizer: SummarizerDep
) -> ConfigSummary:
    """One config's entry in the list."""
    return summarizer.of(workspace.library.get(name))
