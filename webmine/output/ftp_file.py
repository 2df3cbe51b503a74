"""An output on an FTP server.

FTP has no locks, and a lock made of a file would outlive a killed writer. So a writer uploads a
draft of its own, deletes the other drafts of that file, checks that the file is unchanged, and
renames its draft. Of two writers, the later one to list the folder sees the other's draft or its
result, so at most one succeeds and the other tries again. A killed writer's draft goes too.
"""

import io
import posixpath
import re
import secrets
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ftplib import FTP, FTP_TLS, all_errors, error_perm, error_temp
from typing import IO

from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FTPFeedStorage
from scrapy.utils.ftp import ftp_makedirs_cwd

from webmine.errors import OutputError
from webmine.output.destination import TIMEOUT_SECONDS, Destination, WriteConflictError
from webmine.values.hashing import stable_hash

_BLOCK_BYTES = 256 * 1024
_REFUSALS = (error_perm, error_temp)


class FtpFile(Destination):
    """A file that is uploaded under another name, and then renamed."""

    def __init__(self, crawler: Crawler, uri: str) -> None:
        super().__init__(crawler, uri)
        self._account = FTPFeedStorage.from_crawler(crawler, uri)
        self._folder, self._name = posixpath.split(self._account.path)
        # Not a hidden name, which many servers refuse or leave out of a listing.
        self._prefix = f"webmine-{stable_hash(self._name) % 2**48:012x}-"
        self._version: tuple[str, ...] | None = None

    def check(self, appending: bool) -> None:
        if not self._name:
            raise OutputError("it names no file")
        with self._connected() as ftp:
            with suppress(error_perm):
                ftp.cwd(self._name)
                raise OutputError("it is a folder")
            # What a kill leaves of these is deleted with the drafts.
            with self._draft(ftp, io.BytesIO()) as first, self._draft(ftp, io.BytesIO()) as second:
                try:
                    self._rename(ftp, first, second)
                except error_perm as error:
                    raise OutputError(
                        f"the server does not let one file be renamed over another ({error}). "
                        "To write in place, which a failure can spoil, set FEED_STORAGES to "
                        "Scrapy's FTPFeedStorage"
                    ) from None

    def read(self) -> IO[bytes]:
        content = self.temporary_file()
        with self._connected() as ftp:
            self._version = self._version_now(ftp)
            if self._version is not None:
                ftp.retrbinary(f"RETR {self._name}", content.write, _BLOCK_BYTES)
        content.seek(0)
        return content

    def replace(self, content: IO[bytes], if_unchanged: bool = False) -> None:
        with self._connected() as ftp, self._draft(ftp, content) as draft:
            for name in _names(ftp):
                if name != draft and re.fullmatch(rf"{self._prefix}\w+\.part", name):
                    with suppress(*_REFUSALS):
                        ftp.delete(name)
            if if_unchanged and self._version_now(ftp) != self._version:
                raise WriteConflictError
            self._rename(ftp, draft, self._name)

    @contextmanager
    def _connected(self) -> Iterator[FTP]:
        account = self._account
        ftp = FTP_TLS(context=ssl.create_default_context()) if account.tls else FTP()
        with closing(ftp):
            try:
                ftp.connect(account.host, account.port, TIMEOUT_SECONDS)
                ftp.login(account.username, account.password)
                if isinstance(ftp, FTP_TLS):
                    ftp.prot_p()
                ftp.set_pasv(not account.use_active_mode)
                ftp_makedirs_cwd(ftp, self._folder or "/")
                yield ftp
            except EOFError:
                raise OutputError("the server closed the connection") from None

    @contextmanager
    def _draft(self, ftp: FTP, content: IO[bytes]) -> Iterator[str]:
        name = f"{self._prefix}{secrets.token_hex(6)}.part"
        try:
            content.seek(0)
            ftp.storbinary(f"STOR {name}", content, _BLOCK_BYTES)
            yield name
        finally:
            # A failed upload may leave an answer unread, so the connection is of no further use.
            with suppress(OutputError, *all_errors), self._connected() as another:
                another.delete(name)

    def _rename(self, ftp: FTP, draft: str, name: str) -> None:
        try:
            ftp.rename(draft, name)
        except _REFUSALS:
            if draft not in _names(ftp) and _size(ftp, draft) is None:
                raise WriteConflictError from None
            raise

    def _version_now(self, ftp: FTP) -> tuple[str, ...] | None:
        """Return what changes when the file is written, or None if there is no such file."""
        size = _size(ftp, self._name)
        if size is None:
            if self._name in _names(ftp) and _size(ftp, self._name) is None:
                raise OutputError("the server does not tell the size of the file")
            return None
        with suppress(error_perm):
            return str(size), ftp.sendcmd(f"MDTM {self._name}")
        return (str(size),)


def _names(ftp: FTP) -> list[str]:
    try:
        return [posixpath.basename(name) for name in ftp.nlst()]
    except _REFUSALS:  # how some servers say that a folder is empty
        return []


def _size(ftp: FTP, name: str) -> int | None:
    ftp.voidcmd("TYPE I")
    try:
        return ftp.size(name)
    except error_perm:
        return None
