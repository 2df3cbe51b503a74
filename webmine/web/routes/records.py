"""Read a config's current records, and what each run changed."""

import base64
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from starlette.responses import StreamingResponse

from webmine.errors import InputError, did_you_mean
from webmine.exporters.files import export_to
from webmine.scheduling.library import NotFoundError
from webmine.scheduling.reports import ApiModel, ChangeCounts
from webmine.scheduling.workspace import Workspace
from webmine.store.browsing import page_of_records
from webmine.store.database import Store
from webmine.store.history import Cursor, changes_of
from webmine.store.ordering import Filter
from webmine.store.records import ROWS_PER_READ
from webmine.store.runs import StoredRun, find_run
from webmine.values.columns import Column, Record
from webmine.web.responses import JsonResponse
from webmine.web.routes.dependencies import OrderingDep, WorkspaceDep

router = APIRouter(tags=["Records"])

DEFAULT_LIMIT, MAX_LIMIT = 100, 10_000
MAX_FILTERS = 10
_CHUNK_BYTES = 256 * 1024

Format = Literal["json", "jsonl", "csv", "xml", "atom", "xlsx", "parquet"]
_MEDIA_TYPES = {
    "json": "application/json",
    "jsonl": "application/jsonl",
    "csv": "text/csv; charset=utf-8",
    "xml": "application/xml",
    "atom": "application/atom+xml",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}

Limit = Annotated[int | None, Query(ge=1, le=MAX_LIMIT, description="The most in one answer.")]
_FILTERS = Query(
    alias="filter",
    default_factory=list,
    max_length=MAX_FILTERS,
    description="`price:lt:20`, with eq, ne, lt, le, gt, ge or contains; or `price:missing`.",
)
After = Annotated[str, Query(max_length=10_000, description="The `next` of the last answer.")]


class RecordsResponse(ApiModel):
    """One page of a config's current records."""

    records: list[dict[str, Any]]
    next: str | None
    """The `cursor` for more, or null at the end."""
    columns: list[dict[str, str]]
    """The name and type of each declared field."""
    ids: list[int]
    """For each record, the id by which to get its history."""
    total: int | None
    """With `sort` or `filter` and no `q`, how many records there are in all."""


class ChangesResponse(ApiModel):
    """One page of a run's changes."""

    run: str | None
    counts: ChangeCounts | None
    changes: list[dict[str, Any]]
    """Each has `change` (added, changed or removed), `key`, `record`, and if changed `fields`."""
    ids: list[int] = []
    """For each change, the id by which to get its record's history."""
    columns: list[dict[str, str]] = []
    next: str | None


@router.get(
    "/configs/{name}/records",
    response_model=RecordsResponse | list[dict[str, Any]],
    responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}},
)
def get_records(
    name: str,
    workspace: WorkspaceDep,
    ordering: OrderingDep,
    filters: Annotated[list[str], _FILTERS],
    sort: Annotated[
        str, Query(max_length=1_000, description="A field; `-price` is downwards.")
    ] = "",
    format: Format = "json",
    q: Annotated[str, Query(max_length=1_000, description="Words that a record must hold.")] = "",
    limit: Limit = None,
    cursor: After = "",
    download: Annotated[bool, Query(description="Give a file, with all records.")] = False,
) -> Response:
    """The current records, in the site's order unless `sort` is given.

    JSON comes in pages of 100 or `limit`. A search of a large dataset may give a short page, so
    go on until `next` is null. The other formats give all records, or the first `limit`.
    """
    store, run = workspace.store, _last_good_run(workspace, name)
    described = run or workspace.library.get(name).rules
    columns = described.columns if described else ()
    after = _read_cursor(cursor) if cursor else None
    order, tests = None, list(map(Filter.parse, filters))
    if run and (sort.lstrip("-") or tests):
        _check_fields(store, run, [sort.removeprefix("-"), *(test.field for test in tests)])
        order = ordering.ids(name, run.version, sort, tests)
    if format != "json" or download:
        found = islice(_all_records(store, name, after, q, order), limit)
        return _file(found, format, name, columns, run.key if run else [], download)
    page = page_of_records(store, name, limit or DEFAULT_LIMIT, after, q, order)
    return JsonResponse(
        {
            "records": page.records,
            "next": _write_cursor(page.next) if page.next else None,
            "columns": column_list(columns),
            "ids": page.ids,
            "total": None if order is None or q else len(order),
        }
    )


@router.get("/configs/{name}/changes", response_model=ChangesResponse)
def get_changes(
    name: str,
    workspace: WorkspaceDep,
    run: Annotated[str, Query(description="A run's id; default: the last that ended well.")] = "",
    limit: Limit = None,
    cursor: After = "",
) -> Response:
    """What a run added, changed and removed, against the records before it."""
    stored = _last_good_run(workspace, name)
    # The cursor names its run, so that a run that ends meanwhile does not shift the pages.
    skipped, _, of_cursor = cursor.partition(".")
    if cursor and not (skipped.isascii() and skipped.isdigit() and len(skipped) < 16):
        raise InputError("cursor: is not the `next` of an earlier answer")
    if run := of_cursor or run:
        stored = find_run(workspace.store, name, run)
        if stored is None:
            raise NotFoundError(f'"{name}" has no run "{run}"')
    if stored is None:
        return JsonResponse({"run": None, "counts": None, "changes": [], "next": None})
    start = int(skipped or 0)
    end = start + (limit or DEFAULT_LIMIT)
    with closing(changes_of(workspace.store, stored.id)) as found:
        shown = list(islice(found, start, end))
        following = f"{end}.{stored.name}" if next(found, None) else None
    return JsonResponse(
        {
            "run": stored.name,
            "counts": stored.details.get("changes"),
            "changes": [change.to_json(stored.key) for change in shown],
            "ids": [change.row_id for change in shown],
            "columns": column_list(stored.columns),
            "next": following,
        }
    )


def column_list(columns: Sequence[Column]) -> list[dict[str, str]]:
    return [{"name": column.name, "type": column.type} for column in columns]


def _check_fields(store: Store, run: StoredRun, names: list[str]) -> None:
    """Some columns, such as those of a table, are known only from the records."""
    known = {column.name for column in run.columns}
    if unknown := set(names) - known - {""}:
        known.update(*page_of_records(store, run.dataset, ROWS_PER_READ).records)
        for name in unknown - known:
            raise InputError(f'there is no field "{name}".{did_you_mean(name, known)}')


def _last_good_run(workspace: Workspace, name: str) -> StoredRun | None:
    """What `webmine crawl` has stored is served too, though no saved config has its name."""
    run = find_run(workspace.store, name)
    if run is None:
        workspace.library.get(name)  # It raises if there is no such config either.
    return run


def _write_cursor(cursor: Cursor) -> str:
    return base64.urlsafe_b64encode(json.dumps(cursor).encode()).decode().rstrip("=")


def _read_cursor(text: str) -> Cursor:
    try:
        position, row_id = json.loads(base64.urlsafe_b64decode(text + "=="))
        if isinstance(position, str) and position.isprintable() and 0 <= row_id < 2**63:
            return position, int(row_id)
    except (ValueError, TypeError, RecursionError):
        pass
    raise InputError("cursor: is not the `next` of an earlier answer")


def _all_records(
    store: Store, name: str, after: Cursor | None, search: str, order: Any
) -> Iterator[Record]:
    while True:
        found, after, _ = page_of_records(store, name, ROWS_PER_READ, after, search, order)
        yield from found
        if after is None:
            return


def _file(
    records: Iterator[Record],
    format: str,
    name: str,
    columns: tuple[Column, ...],
    key: list[str],
    download: bool,
) -> Response:
    """Written whole before it is sent, so that a failure is an error and never a short file."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the answer closes it)
    try:
        export_to(file, format, records, columns, key=key, title=name)
    except BaseException:
        file.close()
        raise

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

    how = "inline" if format in ("xml", "atom") and not download else "attachment"
    headers = {
        "Content-Length": str(file.seek(0, 2)),
        "Content-Disposition": f"{how}; filename*=UTF-8''{quote(f'{name}.{format}', '')}",
    }
    return StreamingResponse(chunks(), headers=headers, media_type=_MEDIA_TYPES[format])
