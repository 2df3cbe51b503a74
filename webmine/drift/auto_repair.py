"""`"repair": "auto"`: when a run has drifted and a repair passes the profile, crawl again with it.

The second crawl is a process of its own. It is held to the old profile, and only if it is healthy
does the repair replace the config's file. The worker that judges a shared run stores the repair
with it, so every worker finds the same one and joins the same second run.
"""

from __future__ import annotations

import json
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from webmine.assignments import parse_assignments
from webmine.child_process import run_child
from webmine.config.files import read_json
from webmine.errors import WebmineError
from webmine.run import worker_pool
from webmine.store import jobs
from webmine.store.database import Store
from webmine.store.runs import find_run
from webmine.terminal import printable

if TYPE_CHECKING:
    from webmine.rules import Rules
    from webmine.run.run import Run

logger = logging.getLogger(__name__)

# The `-s` pairs that the crawl command was given. Only that command can run a second crawl.
GIVEN_SETTINGS = "WEBMINE_GIVEN_SETTINGS"
# Set in the second crawl: the name of the run that drifted.
REPAIR_OF = "WEBMINE_REPAIR_OF"


class AutoRepair:
    """Looks for a repair when the run is judged, and crawls with it once the run has ended."""

    def __init__(self, run: Run, rules: Rules) -> None:
        self._run, self._rules, self._settings = run, rules, run.crawler.settings
        self._obstacle = _why_no_second_crawl(run)
        if self._obstacle:
            logger.warning('"repair": "auto" is off: %s', self._obstacle)
        # Records that have gone to stdout cannot be taken back, so they wait in a file.
        self._spool: IO[bytes] | None = None
        if not self._obstacle and "stdout:" in self._settings.getdict("FEEDS"):
            self._spool, self._real_stdout = tempfile.TemporaryFile(), os.dup(1)  # noqa: SIM115
            sys.stdout.flush()
            os.dup2(self._spool.fileno(), 1)

    @classmethod
    def if_wanted(cls, run: Run, rules: Rules) -> AutoRepair | None:
        is_wanted = rules.config.repair == "auto" and not run.crawler.settings.get(REPAIR_OF)
        # The first process of `--workers` starts the second crawl, with a new pool.
        return cls(run, rules) if is_wanted and worker_pool.stop_event is None else None

    def attempt(self) -> str | None:
        """Look for a repair. Return None if one was found, and otherwise why not."""
        from webmine.drift.workflow import propose_repair

        if self._obstacle:
            return self._obstacle
        try:
            settings = parse_assignments("-s", self._settings.getlist(GIVEN_SETTINGS))
            proposal = propose_repair(self._run.store, self._rules, settings=settings)
        except WebmineError as error:
            return str(error)
        self._run.details["drift"]["proposal"] = proposal.to_json()
        if proposal.passes:
            return None
        doubts = []
        for change in proposal.changes:
            if change.outcome != "repaired":
                doubts.append(f"{change.subject} is {change.outcome}")
            elif not change.is_confident:
                doubts.append(f"{change.subject} is uncertain")
        return ", ".join(doubts) or "none passes the profile"

    def finish(self, spider: str, options: Sequence[str], arguments: dict[str, str]) -> int | None:
        """Run the second crawl if there is a repair, and return its exit code."""
        proposal = self._stored_proposal()
        self._release_stdout(is_wanted=proposal is None)
        if proposal is None:
            return None
        from webmine.drift.repair.changes import RuleChange

        rules, document, first = self._rules, proposal["document"], self._run.stored
        subjects = (RuleChange(**change).subject for change in proposal["changes"])
        _say(f"Repaired {', '.join(subjects)}; crawling again.")
        # Other workers may not have left the first run yet. A job has none, and needs its name.
        if "run" in arguments and not self._is_a_job():
            arguments = {**arguments, "run": f"{first.name}-repair-{first.id}"}
        path = Path(rules.source)
        is_writable_file = path.is_file() and os.access(path.parent, os.W_OK)
        # The draft stands beside the config, where the files that it names are.
        folder = path.parent if is_writable_file else None
        with tempfile.NamedTemporaryFile(
            "w", dir=folder, prefix=".repair-", suffix=".json"
        ) as draft:
            json.dump(document, draft)
            draft.flush()
            arguments = {**arguments, "config": draft.name}
            words = [word for pair in arguments.items() for word in ("-a", "=".join(pair))]
            words += [*options, "-s", f"{REPAIR_OF}={first.name}"]
            code = run_child("webmine", "crawl", spider, *words)
        if not self._was_healthy():
            _say(f"The repair did not hold on the whole site. {rules.source} is not changed.")
        elif is_writable_file and read_json(path) == document:
            _say(f"Another worker has put the repair into {path}.")
        elif is_writable_file:
            from webmine.drift.workflow import apply_repair
            from webmine.snapshots.folder import snapshot_advice

            kept = apply_repair(path, document)
            _say(f"The repair is now in {path}, and the old version in {kept}.")
            if advice := snapshot_advice(rules):
                _say(advice)
        else:
            _say(
                "The config is not a file that can be changed, so the repair served this run only."
            )
        return code

    def _stored_proposal(self) -> dict[str, Any] | None:
        """Return the repair with which the run ended, whichever worker found it."""
        proposal = self._run.stored.details.get("drift", {}).get("proposal")
        return proposal if proposal and proposal["passes"] and not self._obstacle else None

    def _is_a_job(self) -> bool:
        with Store(self._run.store.location) as store:
            return jobs.find(store, self._run.stored.name) is not None

    def _was_healthy(self) -> bool:
        with Store(self._run.store.location) as store:
            newest = find_run(store, self._run.stored.dataset)
        drift = newest.details.get("drift", {}) if newest else {}
        return bool(drift.get("repair_of") == self._run.stored.name)

    def _release_stdout(self, is_wanted: bool) -> None:
        if self._spool is None:
            return
        sys.stdout.flush()
        os.dup2(self._real_stdout, 1)
        with self._spool, os.fdopen(self._real_stdout, "wb") as out:
            if is_wanted:
                self._spool.seek(0)
                shutil.copyfileobj(self._spool, out)


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def _why_no_second_crawl(run: Run) -> str | None:
    settings = run.crawler.settings
    if run.facts.is_under_redis:
        return "scrapy-redis holds the requests, so they cannot be made again"
    if settings.get(GIVEN_SETTINGS) is None:
        return "it needs `webmine crawl` or `scrapy crawl` to start the second crawl"
    return None
