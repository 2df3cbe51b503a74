"""Summarize a saved config for the dashboard."""

from datetime import datetime
from typing import Any, Literal

from webmine.scheduling.library import SavedConfig
from webmine.scheduling.reports import ApiModel, RunReport, list_reports, utc_time
from webmine.scheduling.workspace import Workspace
from webmine.store import browsing, jobs, runs

Health = Literal[
    "new", "healthy", "partial", "drifted", "blocked", "failing", "interrupted", "invalid"
]
_HEALTH_BY_STATUS: dict[str, Health] = {
    "done": "healthy",
    "partial": "partial",
    "failed": "failing",
    "interrupted": "interrupted",
}
_HEALTH_BY_DRIFT: dict[str, Health] = {
    "drifted": "drifted",
    "empty": "drifted",
    "blocked": "blocked",
    "accepted": "healthy",
}
_RUNS_LOOKED_AT = 3


class ConfigSummary(ApiModel):
    """A config's last run, next run, health and number of records."""

    name: str
    description: str | None
    url: str | None
    """The first start URL."""
    frequency: str | None
    health: Health
    problem: str
    """Why it is not healthy."""
    drift: dict[str, Any] | None
    """What the last run's comparison with earlier ones found."""
    records: int
    last_run: RunReport | None
    """The newest run that has ended."""
    active_run: RunReport | None
    """The run that is queued or running."""
    next_run: datetime | None


class ConfigSummarizer:
    """Builds each `ConfigSummary`, and caches the record counts between runs."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        # By dataset: the last run's version and the record count, which is slow to query.
        self._counts: dict[str, tuple[object, int]] = {}

    def of(self, config: SavedConfig) -> ConfigSummary:
        recent = list_reports(self._store, config.name, _RUNS_LOOKED_AT)
        active = next((run for run in recent if run.status in ("queued", "running")), None)
        last = next((run for run in recent if run.status in _HEALTH_BY_STATUS), None)
        stored = runs.find_run(self._store, config.name, last.id) if last else None
        with self._store.reading() as connection:
            last_run_at = jobs.last_run_at(connection, config.name)
        health = _HEALTH_BY_STATUS[last.status] if last else "new"
        drift = stored.details.get("drift") if stored else None
        health = _HEALTH_BY_DRIFT.get((drift or {}).get("state", ""), health)
        model = config.rules.config if config.rules else None
        return ConfigSummary(
            name=config.name,
            description=model.description if model else None,
            url=next((u for step in model.scraping for u in step.url), None) if model else None,
            frequency=config.frequency,
            health="invalid" if config.problem else health,
            problem=config.problem or (last.message if last and health != "healthy" else ""),
            drift=drift or None,
            records=self._count(config.name),
            last_run=last,
            active_run=active,
            next_run=utc_time(config.next_run(last_run_at)),
        )

    def _count(self, dataset: str) -> int:
        run = runs.find_run(self._store, dataset)
        if run is None:
            return 0
        if self._counts.get(dataset, (None,))[0] != run.version:
            self._counts[dataset] = run.version, browsing.count_records(self._store, dataset)
        return self._counts[dataset][1]
