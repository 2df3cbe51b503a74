"""The feed storages for servers. As in Scrapy, a feed in FEEDS replaces by default."""

from webmine.output.buckets import GcsObject, S3Object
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
