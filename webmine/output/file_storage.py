"""The feed storage for local files."""

from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.crawler import Crawler
from twisted.internet.defer import Deferred

from webmine.feed_uris import local_path
from webmine.output.local_file import LocalFile
from webmine.output.storage import GuardedStorage
from webmine.replacing import is_device
from webmine.run.run import run_of


class GuardedFileStorage(GuardedStorage):
    """Writes a feed to a local file, and touches the old file only if the run has not failed."""

    destination_class = LocalFile
    overwrites_by_default = False
    can_hold_table = True

    def __init__(self, crawler: Crawler, uri: str, feed_options: dict[str, Any] | None) -> None:
        super().__init__(crawler, uri, feed_options)
        self.path = local_path(uri) or Path(uri)
        self._is_device = self.streams_to(uri)

    @classmethod
    def streams_to(cls, uri: str) -> bool:
        path = local_path(uri) or Path(uri)
        return is_device(path) and not path.is_dir()

    def open(self, spider: Spider) -> IO[bytes]:
        return self.path.open("wb") if self._is_device else super().open(spider)

    def store(self, file: IO[bytes]) -> Deferred[None] | None:
        if not self._is_device:
            return super().store(file)
        try:
            file.close()
        except OSError as error:
            if (run := run_of(self._crawler)) is None:
                raise
            self._abort(run, error)
        return None
