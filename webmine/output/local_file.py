"""An output on this machine."""

import errno
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scrapy.crawler import Crawler

from webmine import replacing
from webmine.errors import OutputError
from webmine.feed_uris import local_path
from webmine.output.destination import Destination

# An undo note is this line, a line with the sizes before and after, and the first added bytes.
_UNDO_MARK = b"webmine undo note 1\n"
_SAMPLE_BYTES = 4_096


class LocalFile(Destination):
    """A file that is replaced by a rename, or grows in place, under a lock."""

    fails_cleanly = True

    def __init__(self, crawler: Crawler, uri: str) -> None:
        super().__init__(crawler, uri)
        self.path = Path(os.path.realpath(local_path(uri) or uri))
        self._note = replacing.draft_of(self.path)

    def check(self, appending: bool) -> None:
        if self.path.is_dir():
            raise OutputError("it is a folder")
        try:
            self.temporary_file().close()
        except (FileExistsError, NotADirectoryError):
            raise OutputError("a file stands where its folder should be") from None
        if appending and self.path.exists() and not os.access(self.path, os.R_OK | os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))

    def temporary_file(self) -> IO[bytes]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return TemporaryFile(dir=self.path.parent)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with replacing.locked(self.path):
            self._undo_unfinished_append()
            yield

    def read(self) -> IO[bytes]:
        return self.path.open("rb") if self.path.exists() else io.BytesIO()

    def replace(self, content: IO[bytes], if_unchanged: bool = False) -> None:
        content.seek(0)
        with replacing.replacing_locked(self.path) as file:
            shutil.copyfileobj(content, file)

    def extend(self, content: IO[bytes], start: int) -> None:
        """Add the content from `start` on. The file keeps its inode, so `tail -f` follows it."""
        before = self.path.stat().st_size
        after = before + content.seek(0, os.SEEK_END) - start
        try:
            with self._note.open("xb") as note:
                content.seek(start)
                note.write(_UNDO_MARK + b"%d %d\n" % (before, after) + content.read(_SAMPLE_BYTES))
                replacing.sync(note)
            with self.path.open("ab") as file:
                content.seek(start)
                shutil.copyfileobj(content, file)
                replacing.sync(file)
        except OSError:
            os.truncate(self.path, before)
            self._note.unlink(missing_ok=True)
            raise
        self._note.unlink()

    def _undo_unfinished_append(self) -> None:
        if not self._note.exists():
            return
        with self._note.open("rb") as note:
            sizes = note.readline().split() if note.read(len(_UNDO_MARK)) == _UNDO_MARK else []
            sample = note.read(_SAMPLE_BYTES)
        if len(sizes) == 2 and self.path.exists():
            before, after = map(int, sizes)
            with self.path.open("r+b") as file:
                file.seek(before)
                is_ours = sample.startswith(file.read(_SAMPLE_BYTES))
                if is_ours and before < file.seek(0, os.SEEK_END) < after:
                    file.truncate(before)
                    replacing.sync(file)
        self._note.unlink()
