"""Try alerts out: a test message, and the messages that past runs would have sent."""

from dataclasses import replace
from typing import NamedTuple

from webmine.alerts import destinations, digests
from webmine.alerts.digests import Digest
from webmine.config.model import Config
from webmine.errors import OutputError
from webmine.store import runs
from webmine.store.database import Store

RUNS_PREVIEWED = 20


class PastMessage(NamedTuple):
    """What a run would have sent to one destination."""

    run: runs.StoredRun
    destination: str
    digest: Digest


def send_test(name: str) -> None:
    destinations.check_destinations([name])
    digest = Digest("A test message from webmine")
    digest.add(f'Alerts to "{name}" arrive here.')
    if failures := "; ".join(filter(None, destinations.send(name, digest).values())):
        raise OutputError(f'the message to "{name}" failed: {failures}')


def past_messages(store: Store, dataset: str, config: Config) -> list[PastMessage]:
    """Return the newest first, for the config's alerts and ignored fields as they are now."""
    told = digests.health_destinations(config.alerts)
    found, was_broken = [], False
    past = runs.list_runs(store, dataset, RUNS_PREVIEWED)
    with store.reading() as connection:
        for run in reversed(past):
            if digests.is_broken_after(run) is (not was_broken):
                was_broken = not was_broken
                health = digests.of_health(dataset, digests.breakage_of(run))
                found += [PastMessage(run, name, health) for name in told]
            as_now = replace(run, details={**run.details, "ignore_changes": config.ignore_changes})
            news = digests.of_changes(connection, as_now, config.alerts)
            found += [PastMessage(run, name, digest) for name, digest in news.items()]
    return found[::-1]
