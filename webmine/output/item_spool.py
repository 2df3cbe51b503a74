"""Keep a feed's items until the end of the run, when the file that they are added to is known."""

import pickle
from collections.abc import Iterator
from typing import IO, Any

from scrapy.exporters import BaseItemExporter

from webmine.exporters.plain import json_value


class ItemSpool(BaseItemExporter):
    """Stands in for the feed's exporter. Its file is nameless, and only this process reads it."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__()
        self._file = file

    def export_item(self, item: Any) -> None:
        try:
            packed = pickle.dumps(dict(item) if isinstance(item, dict) else item)
        except (pickle.PicklingError, TypeError, AttributeError):  # such as a local class
            packed = pickle.dumps(json_value(item))
        self._file.write(packed)


def spooled_items(file: IO[bytes]) -> Iterator[Any]:
    end = file.seek(0, 2)
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)
