"""Open the store that a crawl from this folder uses, and find a dataset in it by name."""

import os
from pathlib import Path

from webmine.errors import InputError
from webmine.store import runs
from webmine.store.database import Store
from webmine.store.location import OFF, STORE_VARIABLE, closest_project, store_location
from webmine.store.subclass_histories import history_of_config


def opened_store(given: str | os.PathLike[str] | None, *, create: bool = False) -> Store:
    location = store_location(given or _project_store())
    if location == OFF:
        raise InputError("this command needs the store, and WEBMINE_STORE is off")
    return Store(location, create=create)


def dataset_of(store: Store, name: str) -> str:
    """NAME is the name of a config or a topic; its file will do as well."""
    if name not in runs.datasets(store) and Path(name).is_file():
        from webmine.focus.topic import is_topic, load_topic
        from webmine.rules import load

        name = load_topic(name).name if is_topic(name) else load(name).name
    name = history_of_config(store, name)
    runs.check_dataset(store, name)
    return name


def _project_store() -> str | None:
    """The store that a crawl from this folder would use, if a Scrapy project sets one."""
    if not closest_project() and "SCRAPY_SETTINGS_MODULE" not in os.environ:
        return None
    from scrapy.utils.project import get_project_settings

    setting = get_project_settings().get(STORE_VARIABLE)
    return str(setting) if setting else None
