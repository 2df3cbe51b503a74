"""Take what a run held back as right: a departure from the profile, or a loss of records."""

from webmine.errors import InputError
from webmine.store import profiles, runs
from webmine.store.database import Store


def accept_run(store: Store, dataset: str) -> runs.StoredRun:
    """Make the changes that the newest run held back, and make it the baseline."""
    ended = [run for run in runs.list_runs(store, dataset, 100) if run.finished_at is not None]
    last = next(
        (run for run in ended if run.in_history or run.details.get("drift", {}).get("findings")),
        None,
    )
    if last and last.in_history and last.details.get("held"):
        with store.writing() as connection:
            runs.accept_doubts(connection, last.id)
            return runs.by_id(connection, last.id)
    with store.writing() as connection:
        entries = profiles.entries(connection, dataset)
        newest = {entry.scope: entry for entry in reversed(entries)}
        held = {entry.run_id: entry for entry in newest.values() if not entry.healthy}
        run = next((run for run in ended if run.id in held), None)
        if run is None:
            raise InputError(f'no run of "{dataset}" is held back, so there is nothing to accept')
        if run.status == "failed":
            raise InputError(
                f'the run "{run.name}" has no records to accept: {run.message.partition(". ")[0]}. '
                "`webmine repair` finds the records again"
            )
        note = {**run.details["drift"], "state": "accepted"}
        profiles.accept(connection, dataset, held[run.id], note)
        runs.admit_to_history(connection, run.id)
    accepted = runs.find_run(store, dataset, run.name)
    assert accepted is not None
    return accepted
