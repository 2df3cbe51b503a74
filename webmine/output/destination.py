"""The place of one output, as every storage offers it."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from tempfile import TemporaryFile
from typing import IO

from scrapy.crawler import Crawler

from webmine.feed_uris import identity_of, label_of

# How long a server may stay silent.
TIMEOUT_SECONDS = 60


class WriteConflictError(Exception):
    """Another writer came first. Nothing was written, and the caller may try again."""


class Destination(ABC):
    """A file or an object whose content is replaced in one step, or not at all."""

    # After an error it is certain that nothing was written. A server's answer may be lost instead.
    fails_cleanly = False

    def __init__(self, crawler: Crawler, uri: str) -> None:
        self.crawler, self.uri = crawler, uri
        self.label, self.identity = label_of(uri), identity_of(uri)

    @abstractmethod
    def check(self, appending: bool) -> None:
        """Raise if it cannot be written, as far as that can be told with no change to it."""

    @abstractmethod
    def read(self) -> IO[bytes]:
        """Open the present content, which is empty if there is none."""

    @abstractmethod
    def replace(self, content: IO[bytes], if_unchanged: bool = False) -> None:
        """With `if_unchanged`, raise `WriteConflictError` if it has been written since `read`."""

    def locked(self) -> AbstractContextManager[None]:
        """Hold other writers off, where that can be done. Every write stands in such a block."""
        return nullcontext()

    def temporary_file(self) -> IO[bytes]:
        """Open a nameless file, of which even a kill leaves nothing behind."""
        return TemporaryFile(dir=self.crawler.settings.get("FEED_TEMPDIR") or None)


def cause_of(error: BaseException) -> str:
    return str(getattr(error, "strerror", None) or error) or type(error).__name__
