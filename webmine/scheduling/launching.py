"""Start a job's crawl as a process of its own, and read what it said."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from webmine.child_process import start_child
from webmine.config.files import read_json, write_json
from webmine.errors import OutputError
from webmine.scheduling.workspace import Workspace
from webmine.store import jobs
from webmine.store.location import STORE_VARIABLE
from webmine.store.waiting import KNOWN_STORE

LOGS_KEPT = 50
LOG_TAIL_BYTES = 64 * 1024


def launch(workspace: Workspace, job: jobs.Job) -> subprocess.Popen[bytes]:
    """Begin the job's run, or resume it. Raises a `WebmineError` if it cannot be started."""
    confinement, rules_file = workspace.confinement, _rules_file(workspace, job)
    document = jobs.document_of(workspace.store, job)
    # The supervisor that queued it may have allowed more than this one does.
    confinement.rules(document, job.dataset)
    write_json(rules_file, document)
    words = ["crawl", "generic", "-a", f"config={rules_file}", "-a", f"run={job.name}"]
    try:
        for old in sorted(rules_file.parent.glob("*.log"))[:-LOGS_KEPT]:
            old.unlink(missing_ok=True)
        with workspace.log_of(job.dataset, job.name).open("ab") as log:
            return start_webmine(workspace, words, subprocess.DEVNULL, log)
    except OSError as error:
        raise OutputError(f"the crawl cannot be started: {error}") from None


def start_webmine(
    workspace: Workspace, words: Sequence[str], records: IO[bytes] | int, log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a command that crawls, confined to the workspace."""
    confinement = workspace.confinement
    settings = [word for pair in confinement.settings.items() for word in ("-s", "=".join(pair))]
    # Not an argument, where any user of the machine could read a password in it.
    store = {STORE_VARIABLE: workspace.store.location}
    workspace.output_folder.mkdir(parents=True, exist_ok=True)
    return start_child(
        "webmine",
        *words,
        *settings,
        cwd=workspace.output_folder,
        environment=confinement.environment | KNOWN_STORE | store,
        stdout=records,
        stderr=log,
        # Ctrl-C must reach it once, through us: a second signal stops it uncleanly.
        start_new_session=True,
    )


def keep_repair(workspace: Workspace, job: jobs.Job) -> None:
    """Save what `"repair": "auto"` has mended in the crawl's copy, unless the config was edited."""
    saved = workspace.library.find(job.dataset)
    if saved and saved.document == jobs.document_of(workspace.store, job):
        repaired = read_json(_rules_file(workspace, job))
        if repaired != saved.document:
            workspace.library.save(job.dataset, repaired, revision=saved.revision)


def log_tail(workspace: Workspace, job: jobs.Job) -> str:
    try:
        with workspace.log_of(job.dataset, job.name).open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - LOG_TAIL_BYTES))
            return log.read().decode(errors="replace")
    except OSError:
        return ""


def last_words(workspace: Workspace, job: jobs.Job) -> str:
    """Return why a crawl ended before it could tell the store."""
    lines = log_tail(workspace, job).splitlines()
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    return "\n".join(errors or lines[-1:]).replace(
        f"{workspace.run_folder(job.dataset)}{os.sep}", ""
    )


def _rules_file(workspace: Workspace, job: jobs.Job) -> Path:
    return workspace.run_folder(job.dataset) / f"{job.dataset}.json"
