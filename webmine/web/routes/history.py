"""A record's versions, the changes of all runs, and the stored records of a name."""

from collections.abc import Generator
from contextlib import closing
from datetime import datetime
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query

from webmine.errors import InputError
from webmine.scheduling.library import ConflictError, NotFoundError
from webmine.scheduling.reports import ApiModel, utc_time
from webmine.scheduling.workspace import Workspace
from webmine.store import browsing, jobs, pruning, runs
from webmine.store.history import Change, changes_of
from webmine.web.responses import JsonResponse
from webmine.web.routes.dependencies import WorkspaceDep
from webmine.web.routes.records import After, Limit, column_list

router = APIRouter(tags=["History"])

DEFAULT_LIMIT = 100
RUNS_SEARCHED = 100_000
RECORDS_FOR_A_KEY = 1_000
_LIKELY_KEYS = ("url", "link", "id", "sku", "gtin", "isbn", "title", "name")


class RecordVersion(ApiModel):
    """A record as it was for a time."""

    since: datetime | None
    """When the run began that found it so. Null if that run has been pruned."""
    until: datetime | None
    """Null while it is current."""
    record: dict[str, Any]
    fields: dict[str, Any]
    """The `old` and the `new` value of each field that differs from the version before."""


class HistoryResponse(ApiModel):
    """The versions of one record."""

    versions: list[RecordVersion]
    """The oldest first; at most the last 2,000."""
    key: list[str]
    columns: list[dict[str, str]]


class FoundChangesResponse(ApiModel):
    """Changes of any run."""

    changes: list[dict[str, Any]]
    """As those of one run, with its `run` and that run's `time`. The newest comes first."""
    next: str | None


class DatasetResponse(ApiModel):
    """What the store holds under a name, whether or not a config has it."""

    records: int
    has_runs: bool
    proposed_key: str | None
    """If it has no key, a field that differs in each of its first 1,000 records."""


@router.get("/configs/{name}/records/{id}", response_model=HistoryResponse)
def get_history(
    name: str, row: Annotated[int, Path(alias="id", ge=0, lt=2**63)], workspace: WorkspaceDep
) -> JsonResponse:
    """Every version of a record. Its id is in the `ids` of a page of records, or in a change."""
    last, found = (
        runs.find_run(workspace.store, name),
        browsing.versions(workspace.store, name, row),
    )
    if last is None or not found:
        raise NotFoundError(f'"{name}" has no record {row}')
    versions = []
    for before, version in zip([None, *found], found, strict=False):
        change = Change("changed", before.record if before else version.record, version.record)
        times = {"since": utc_time(version.since), "until": utc_time(version.until)}
        fields = change.to_json(())["fields"]
        versions.append(
            {n: t and t.isoformat() for n, t in times.items()}
            | {"record": version.record, "fields": fields}
        )
    return JsonResponse(
        {"versions": versions, "key": last.key, "columns": column_list(last.columns)}
    )


@router.get("/configs/{name}/change-search", response_model=FoundChangesResponse)
def search_changes(
    name: str,
    workspace: WorkspaceDep,
    q: Annotated[str, Query(max_length=1_000, description="Words that a change must hold.")] = "",
    limit: Limit = None,
    cursor: After = "",
) -> JsonResponse:
    """Search the changes of all runs, by their old and new values and their fields' names.

    An answer may be short, so go on until `next` is null.
    """
    parts = cursor.split(".") if cursor else [str(2**63), "0"]
    if len(parts) != 2 or not all(p.isascii() and p.isdigit() and len(p) < 20 for p in parts):
        raise InputError("cursor: is not the `next` of an earlier answer")
    words = q.casefold().split()
    found: list[dict[str, Any]] = []
    with closing(_changes_from(workspace, name, *map(int, parts))) as changes:
        for seen, (run, place, change) in enumerate(changes):
            if len(found) == (limit or DEFAULT_LIMIT) or seen == browsing.MAX_SEARCHED:
                return JsonResponse({"changes": found, "next": f"{run.id}.{place}"})
            names = list(change.differences) if change.kind == "changed" else []
            if browsing.holds_all([change.old, change.new, change.kind, names], words):
                started = utc_time(run.started_at)
                about = {
                    "id": change.row_id,
                    "run": run.name,
                    "time": started and started.isoformat(),
                }
                found.append(change.to_json(run.key) | about)
    return JsonResponse({"changes": found, "next": None})


@router.get("/datasets/{name}")
def describe_dataset(name: str, workspace: WorkspaceDep) -> DatasetResponse:
    """What a new config of this name would take over."""
    store = workspace.store
    last, proposed = runs.find_run(store, name), None
    if last and not last.key:
        proposed = _proposed_key(browsing.page_of_records(store, name, RECORDS_FOR_A_KEY).records)
    return DatasetResponse(
        records=browsing.count_records(store, name),
        has_runs=bool(runs.list_runs(store, name, 1)),
        proposed_key=proposed,
    )


@router.delete("/datasets/{name}", status_code=204)
def clear_dataset(name: str, workspace: WorkspaceDep) -> None:
    """Delete the records, runs and stored pages of a name, for good."""
    check_idle(workspace, name)
    pruning.prune(workspace.store, name, 0, None)


def check_idle(workspace: Workspace, name: str) -> None:
    is_queued = any(job.dataset == name for job in jobs.active(workspace.store))
    if is_queued or any(run.status == "running" for run in runs.list_runs(workspace.store, name)):
        raise ConflictError(f'"{name}" is running; stop it, or wait for its end')


def _changes_from(
    workspace: Workspace, name: str, first_run: int, skipped: int
) -> Generator[tuple[runs.StoredRun, int, Change]]:
    for run in runs.list_runs(workspace.store, name, RUNS_SEARCHED):
        if run.id <= first_run and any(run.details.get("changes", {}).values()):
            with closing(changes_of(workspace.store, run.id)) as changes:
                numbered = islice(enumerate(changes), skipped if run.id == first_run else 0, None)
                yield from ((run, place, change) for place, change in numbered)


def _proposed_key(records: list[dict[str, Any]]) -> str | None:
    """A number that is no id, such as a price, is the very thing that changes."""
    names = [name for name in (records[0] if records else ()) if not name.startswith("_")]
    likely = [name for word in _LIKELY_KEYS for name in names if word in name.lower().split("_")]
    for name in (*likely, *(name for name in names if isinstance(records[0][name], str))):
        values = [record.get(name) for record in records]
        if None not in values and len(set(map(str, values))) == len(values):
            return name
    return None
