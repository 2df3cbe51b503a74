"""Read what the store holds of a dataset: its records, their versions, and a run's changes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from webmine.errors import InputError
from webmine.library.records import Records
from webmine.store import runs
from webmine.store.database import Store
from webmine.store.history import VERSION_COLUMNS, all_versions, changes_of, current_records
from webmine.stored_datasets import dataset_of, opened_store

StorePlace = str | os.PathLike[str] | None


def records(name: str, *, store: StorePlace = None) -> Records:
    """Return a dataset's current records, in the site's order.

    :param name: The config's name, or its file.
    :param store: A path or a PostgreSQL URL. By default, the store that a crawl from here uses.
    :raises InputError: If the store has no such dataset.
    """
    with _dataset(name, store) as (opened, last):
        return Records(current_records(opened, last.dataset), last.columns, last.dataset)


def history(name: str, *, store: StorePlace = None) -> Records:
    """Return every version of every record, with `_valid_from` and `_valid_until`."""
    with _dataset(name, store) as (opened, last):
        columns = (*last.columns, *VERSION_COLUMNS)
        return Records(all_versions(opened, last.dataset), columns, last.dataset)


def changes(name: str, run: str | None = None, *, store: StorePlace = None) -> Records:
    """Return what a run added, changed and removed, as `webmine changes` prints it.

    :param run: The run's name. By default the last one, which has none if it was held back.
    """
    with _dataset(name, store) as (opened, last):
        dataset = last.dataset
        chosen = runs.find_run(opened, dataset, run) if run else runs.last_online(opened, dataset)
        if chosen is None:
            raise InputError(f'{dataset} has no run "{run}"')
        found = changes_of(opened, chosen.id) if chosen.in_history else ()
        return Records((change.to_json(chosen.key) for change in found), name=dataset)


@contextmanager
def _dataset(name: str, place: StorePlace) -> Iterator[tuple[Store, runs.StoredRun]]:
    with opened_store(place) as store:
        dataset = dataset_of(store, os.fspath(name))
        last = runs.find_run(store, dataset)
        if last is None:
            raise InputError(f"no run of {dataset} has ended well yet")
        yield store, last
