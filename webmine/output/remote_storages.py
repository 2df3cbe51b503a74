"""The feed storages for servers. As in Scrapy, a feed in FEEDS replaces a file by default."""

from typing import IO

from webmine.errors import OutputError
from webmine.output.buckets import GcsObject, S3Object
from webmine.output.destination import Destination
from webmine.output.ftp_file import FtpFile
from webmine.output.storage import GuardedStorage


class GuardedFtpStorage(GuardedStorage):
    """Writes a feed to `ftp://` or `ftps://`, unless the run has failed."""

    destination_class = FtpFile


class GuardedS3Storage(GuardedStorage):
    """Writes a feed to `s3://`, unless the run has failed."""

    destination_class = S3Object


class GuardedGcsStorage(GuardedStorage):
    """Writes a feed to `gs://`, unless the run has failed."""

    destination_class = GcsObject


class PostgresqlServer(Destination):
    """A database, which has tables and no content as a file has."""

    def check(self, appending: bool) -> None:
        """Its table is what is checked."""

    def read(self) -> IO[bytes]:
        raise OutputError('its format must be "postgresql"')

    def replace(self, content: IO[bytes], if_unchanged: bool = False) -> None:
        self.read()


class PostgresqlStorage(GuardedStorage):
    """Writes a feed to a table at `postgresql://`, unless the run has failed."""

    destination_class = PostgresqlServer
    overwrites_by_default = False
    can_hold_table = True
