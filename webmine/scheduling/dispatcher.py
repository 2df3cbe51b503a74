"""Queue the runs that are due, start them, and supervise each one until it ends.

All state is in the store, so several dispatchers may work at once (the web app and a
`webmine run --due`), and one that is killed loses nothing: the next takes over its jobs.
"""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from uuid import uuid4

from webmine.alerts.destinations import destination_names
from webmine.config.alerts import Alert
from webmine.config.model import Config
from webmine.config.validation import validate
from webmine.errors import ConfigError, StoreError, WebmineError
from webmine.policies.schedule import slack
from webmine.scheduling.launching import keep_repair, last_words, launch
from webmine.scheduling.reports import RunReport, build_report
from webmine.scheduling.webhook import Webhook, message_about
from webmine.scheduling.workspace import Workspace
from webmine.store import alerts, deliveries, jobs, records, runs
from webmine.store.jobs import Job
from webmine.store.waiting import PassingStoreError
from webmine.wording import plural

logger = logging.getLogger(__name__)

DEFAULT_PARALLEL = 4
# A crawl that is asked to stop first finishes its downloads. After this long it is killed.
STOP_GRACE_SECONDS = 15.0
_RUNS_CHECKED_FOR_OVERLAP = 5


@dataclass
class _HeldJob:
    """A job that this dispatcher holds. It has no process if it waits, or was taken over."""

    job: Job
    leased_at: float
    process: subprocess.Popen[bytes] | None = None
    signalled_at: float | None = None


class Dispatcher:
    """Leases queued jobs and runs each as a child process. Its owner calls `tick` repeatedly."""

    def __init__(
        self,
        workspace: Workspace,
        webhook: Webhook | None = None,
        parallel: int = DEFAULT_PARALLEL,
        on_end: Callable[[RunReport], None] = lambda _: None,
    ) -> None:
        self.workspace, self.webhook = workspace, webhook
        self._store, self._parallel, self._on_end = workspace.store, parallel, on_end
        self._owner = uuid4().hex
        self._held: dict[int, _HeldJob] = {}

    def queue_due(self, with_slack: bool = False) -> list[Job]:
        queued = []
        busy = {job.dataset for job in jobs.active(self._store)}
        for config in self.workspace.library.all():
            if not config.frequency or config.name in busy:
                continue
            with self._store.reading() as connection:
                last_run = jobs.last_run_at(connection, config.name)
            due = config.next_run(last_run)
            early = slack(config.frequency) if with_slack else 0
            if due is None or due > time.time() + early:
                continue
            if job := jobs.enqueue_due(self._store, config.name, config.document, last_run):
                queued.append(job)
        return queued

    def tick(self, only: Container[int] | None = None) -> list[Job]:
        """Move each job on by a step, or those with the ids in `only`. Return the jobs seen."""
        active = [job for job in jobs.active(self._store) if only is None or job.id in only]
        self._forget_all_but({job.id for job in active})
        for job in active:
            with suppress(PassingStoreError):  # a restart cut it off, and the next tick repeats it
                if held := self._hold(job):
                    self._supervise(held)
        return active

    def holds(self, job: Job) -> bool:
        return job.id in self._held

    def close(self) -> None:
        """Stop the crawls and put their jobs back, for the next dispatcher to resume."""
        if self._held:
            self._store.wait.cut_short()
        deadline = time.monotonic() + STOP_GRACE_SECONDS
        for held in self._held.values():
            if held.process and held.signalled_at is None:
                held.process.terminate()
        for held in list(self._held.values()):
            if held.process:
                with suppress(subprocess.TimeoutExpired):
                    held.process.wait(max(0, deadline - time.monotonic()))
                held.process.kill()
                held.process.wait()
        for held in list(self._held.values()):
            run = self._run_of(held.job)
            if run and run.status not in runs.UNFINISHED:
                self._end(held.job, run, run.status, run.message)
            else:
                jobs.put_back(self._store, held.job)
        self._held.clear()

    def _forget_all_but(self, active: set[int]) -> None:
        for job_id in self._held.keys() - active:
            process = self._held[job_id].process
            if process is None or process.poll() is not None:
                del self._held[job_id]

    def _hold(self, job: Job) -> _HeldJob | None:
        now, held = time.monotonic(), self._held.get(job.id)
        if held is None:
            has_room = len(self._held) < self._parallel or job.stop_wanted
            if has_room and jobs.lease(self._store, job, self._owner):
                held = self._held[job.id] = _HeldJob(job, now)
        elif now - held.leased_at > jobs.LEASE_SECONDS / 4:
            # If another dispatcher has taken the lease, it starts nothing while our crawl lives.
            jobs.lease(self._store, job, self._owner)
            held.leased_at = now
        if held:
            held.job = job
        return held

    def _supervise(self, held: _HeldJob) -> None:
        job, process = held.job, held.process
        if process and process.poll() is None:
            if job.stop_wanted:
                self._stop(held, process.pid)
            return
        run = self._run_of(job)
        if run and run.status not in runs.UNFINISHED:
            self._end(job, run, run.status, run.message)
        elif run and run.status == "running":  # it has outlived the dispatcher that started it
            pid = jobs.local_process(self._store, job, run.id) if job.stop_wanted else None
            if pid:
                self._stop(held, pid)
        elif job.stop_wanted:
            self._end(job, run, "interrupted", "stopped")
        elif process and (run or process.returncode < 0):
            cause = run.message if run else ""
            self._end(job, run, "interrupted", cause or "its process was killed, or crashed")
        elif process:
            self._end(job, run, "failed", last_words(self.workspace, job) or "it did not start")
        elif not self._has_running_crawl(job):
            self._start(held)

    def _start(self, held: _HeldJob) -> None:
        try:
            held.process = launch(self.workspace, held.job)
        except StoreError:
            raise  # no fault of the job, which stays queued
        except WebmineError as error:
            self._end(held.job, None, "failed", str(error))
            return
        jobs.mark_started(self._store, held.job, held.process.pid)
        logger.info("%s: started", held.job.dataset)
        wanted = {to for alert in self._alerts_of(held.job) for to in alert.to}
        for name in sorted(wanted - set(destination_names())):
            logger.warning(
                '%s: its alerts wait: there is no destination "%s"', held.job.dataset, name
            )

    def _stop(self, held: _HeldJob, pid: int) -> None:
        with suppress(ProcessLookupError):
            if held.signalled_at is None:
                held.signalled_at = time.monotonic()
                os.kill(pid, signal.SIGTERM)
            elif time.monotonic() - held.signalled_at > STOP_GRACE_SECONDS:
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def _run_of(self, job: Job) -> runs.StoredRun | None:
        return runs.find_run(self._store, job.dataset, job.name)

    def _has_running_crawl(self, job: Job) -> bool:
        recent = runs.list_runs(self._store, job.dataset, _RUNS_CHECKED_FOR_OVERLAP)
        return any(run.status == "running" for run in recent)

    def _alerts_of(self, job: Job) -> Sequence[Alert]:
        """A config that cannot begin its run is broken too."""
        try:
            config = validate(Config, jobs.document_of(self._store, job), job.dataset)
        except ConfigError:
            return []
        return config.alerts

    def _end(self, job: Job, run: runs.StoredRun | None, status: jobs.Status, cause: str) -> None:
        run_report = build_report(
            replace(job, status=status, message=cause, ended_at=time.time()), run
        )
        if run and run.details.get("drift", {}).get("repair_of"):
            try:
                keep_repair(self.workspace, job)
            except WebmineError as error:
                logger.warning("%s: the repair was not saved: %s", job.dataset, error)
        notifies = self.webhook and not (job.stop_wanted and status == "interrupted")
        message = message_about(self._store, run_report, run) if notifies else None
        has_not_begun = run is None and status == "failed"
        asked = self._alerts_of(job) if has_not_begun else ()
        wanted = [alert.model_dump(exclude_unset=True) for alert in asked]
        with self._store.writing() as connection:
            is_first = jobs.end(connection, job, status, cause)
            if is_first and message:
                deliveries.add(connection, message, time.time())
            if is_first and has_not_begun:
                alerts.add_run(connection, job.dataset, None, wanted, failure=cause)
            if run and run.in_history:
                records.discard_found(connection, run.id)
        self._held.pop(job.id, None)
        if is_first:
            logger.info("%s", _one_line(run_report))
            self._on_end(run_report)


def _one_line(run_report: RunReport) -> str:
    line = f"{run_report.config}: {run_report.status}"
    if run_report.changes:
        line += f", {plural(run_report.records, 'record')}"
        line += " (+{added} ~{changed} -{removed})".format(**run_report.changes.model_dump())
    return f"{line}: {run_report.message}" if run_report.message else line
