"""Describe a run for the API and the webhook, by combining its job and its crawl."""

from collections import Counter
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from webmine import counters
from webmine.scheduling.library import NotFoundError
from webmine.store import browsing, jobs, runs
from webmine.store.database import Store

LOSSES_SHOWN = 20


class ApiModel(BaseModel):
    """The base of the JSON models. Their fields' docstrings go into the OpenAPI document."""

    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True)


class ChangeCounts(ApiModel):
    """How many records a run added, changed and removed."""

    added: int
    changed: int
    removed: int


class RunReport(ApiModel):
    """A run's status and counts."""

    id: str
    config: str
    status: jobs.Status
    message: str
    """Why it did not end well."""
    trigger: Literal["schedule", "request", "command"]
    """`command` is a `webmine crawl` that used the same store."""
    stopping: bool
    started: datetime | None
    finished: datetime | None
    pages: int
    """Pages read so far."""
    records: int
    """Records found so far."""
    errors: int
    """Pages and records that failed."""
    losses: list[str]
    """Some of the pages that were not read, each with the cause."""
    changes: ChangeCounts | None
    """Null unless its records became the current ones."""
    held: int = 0
    """Stored records that it did not find as they are, and left until later runs confirm that."""


def utc_time(seconds: float | None) -> datetime | None:
    """Convert epoch seconds to a time in UTC, to the millisecond."""
    return None if seconds is None else datetime.fromtimestamp(round(seconds, 3), UTC)


def build_report(job: jobs.Job | None, run: runs.StoredRun | None) -> RunReport:
    """A job has no run until its crawl begins, and a run from the command line has no job."""
    source = job or run
    assert source is not None
    counts, details = (run.counts, run.details) if run else (Counter[str](), {})
    # Once both have ended, the run has the newer status: the user may have accepted it since.
    status_source = run if run and run.finished_at and job and job.ended_at else source
    started = run.started_at if run else None
    finished = run.finished_at if run else None
    if job:
        started, finished = started or job.queued_at, job.ended_at
    return RunReport(
        id=source.name,
        config=source.dataset,
        status=status_source.status,
        message=status_source.message,
        trigger=job.trigger if job else "command",
        stopping=bool(job and job.stop_wanted and job.ended_at is None),
        started=utc_time(started),
        finished=utc_time(finished),
        pages=counts[counters.PAGES_READ],
        records=counts[counters.RECORDS_KEPT],
        errors=counts[counters.PAGES_FAILED] + counts[counters.RECORDS_FAILED],
        losses=list(details.get("losses", ()))[:LOSSES_SHOWN],
        changes=details.get("changes"),
        held=details.get("held", 0),
    )


def find_report(store: Store, name: str) -> RunReport:
    job = jobs.find(store, name)
    dataset = job.dataset if job else browsing.dataset_of_run(store, name)
    if dataset is None:
        raise NotFoundError(f'there is no run "{name}"')
    return build_report(job, runs.find_run(store, dataset, name))


def list_reports(store: Store, dataset: str, limit: int) -> list[RunReport]:
    """Return the newest first."""
    by_name = {run.name: run for run in runs.list_runs(store, dataset, limit)}
    timed = []
    for job in jobs.newest(store, dataset, limit):
        run = by_name.pop(job.name, None) or runs.find_run(store, dataset, job.name)
        if run or job.status not in ("done", "partial"):  # else its run has been pruned
            timed.append((job.queued_at, build_report(job, run)))
    timed += [
        (run.started_at, build_report(jobs.find(store, n), run)) for n, run in by_name.items()
    ]
    return [run_report for _, run_report in sorted(timed, key=lambda pair: -pair[0])[:limit]]
