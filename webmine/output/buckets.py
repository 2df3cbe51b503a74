"""Outputs in Amazon S3 and Google Cloud Storage, with the settings of Scrapy's storages.

An upload takes effect whole or not at all. Adding records is a download and a conditional upload.
"""

import os
import secrets
from functools import cached_property
from importlib.util import find_spec
from typing import IO, Any
from urllib.parse import urlparse

from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import S3FeedStorage

from webmine.errors import MissingExtraError, OutputError
from webmine.output.destination import TIMEOUT_SECONDS, Destination, WriteConflictError

# A client repeats an upload whose answer was lost, and then fails on its own change. A random
# value under this key of the object's metadata tells that from another writer's change.
_WRITE_MARK = "webmine-write"
_S3_CONFLICTS = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class _BucketObject(Destination):
    def __init__(self, crawler: Crawler, uri: str) -> None:
        super().__init__(crawler, uri)
        address = urlparse(uri)
        self._bucket, self._key = address.hostname, address.path[1:]
        if not (self._bucket and self._key):
            raise OutputError(f"write it as {address.scheme}://BUCKET/NAME")


class S3Object(_BucketObject):
    """An object in S3, or in a service with the same API."""

    _etag: str | None = None

    @cached_property
    def _account(self) -> S3FeedStorage:
        if find_spec("boto3") is None:
            raise MissingExtraError("Writing to S3", "s3")
        return S3FeedStorage.from_crawler(self.crawler, self.uri)

    @property
    def _client(self) -> Any:
        return self._account.s3_client

    @property
    def _place(self) -> dict[str, Any]:
        return {"Bucket": self._bucket, "Key": self._key}

    @property
    def _acl(self) -> dict[str, str]:
        return {"ACL": self._account.acl} if self._account.acl else {}

    def check(self, appending: bool) -> None:
        # To begin an upload needs the same right as to write the object, and changes nothing.
        upload = self._client.create_multipart_upload(**self._place, **self._acl)
        try:
            self._client.abort_multipart_upload(**self._place, UploadId=upload["UploadId"])
        except self._client.exceptions.ClientError as error:
            if _code_of(error) != "AccessDenied":  # the output itself does not need this right
                raise

    def read(self) -> IO[bytes]:
        content = self.temporary_file()
        try:
            found = self._client.get_object(**self._place)
        except self._client.exceptions.NoSuchKey:
            self._etag = None
            return content
        self._etag = found["ETag"]
        content.writelines(found["Body"].iter_chunks(1024 * 1024))
        content.seek(0)
        return content

    def replace(self, content: IO[bytes], if_unchanged: bool = False) -> None:
        content.seek(0)
        if not if_unchanged:
            self._client.upload_fileobj(Fileobj=content, ExtraArgs=self._acl, **self._place)
            return
        mark = {_WRITE_MARK: secrets.token_hex(8)}
        condition = {"IfMatch": self._etag} if self._etag else {"IfNoneMatch": "*"}
        try:
            self._client.put_object(
                Body=content, Metadata=mark, **self._place, **self._acl, **condition
            )
        except self._client.exceptions.ClientError as error:
            if _code_of(error) not in _S3_CONFLICTS:
                raise
            is_overtaken = _code_of(error) == "PreconditionFailed"
            if not (is_overtaken and self._client.head_object(**self._place)["Metadata"] == mark):
                raise WriteConflictError from None


class GcsObject(_BucketObject):
    """An object in Google Cloud Storage."""

    # 0 stands for no object.
    _generation = 0

    @cached_property
    def _bucket_api(self) -> Any:
        try:
            from google.cloud.storage import Client
        except ImportError:
            raise MissingExtraError("Writing to Google Cloud Storage", "gcs") from None
        return Client(project=self.crawler.settings["GCS_PROJECT_ID"]).bucket(self._bucket)

    @property
    def _acl(self) -> str | None:
        return self.crawler.settings["FEED_STORAGE_GCS_ACL"] or None

    def check(self, appending: bool) -> None:
        # The session is never used, and so expires with no change to the object.
        blob = self._bucket_api.blob(self._key)
        blob.create_resumable_upload_session(
            predefined_acl=self._acl, timeout=TIMEOUT_SECONDS, retry=None
        )

    def read(self) -> IO[bytes]:
        from google.api_core.exceptions import NotFound

        content, blob = self.temporary_file(), self._bucket_api.get_blob(self._key)
        self._generation = blob.generation if blob else 0
        try:
            if blob:
                blob.download_to_file(content)
        except NotFound:  # that generation has just been replaced
            raise WriteConflictError from None
        content.seek(0)
        return content

    def replace(self, content: IO[bytes], if_unchanged: bool = False) -> None:
        from google.api_core.exceptions import PreconditionFailed

        blob = self._bucket_api.blob(self._key)
        blob.metadata = mark = {_WRITE_MARK: secrets.token_hex(8)}
        try:
            blob.upload_from_file(
                content,
                rewind=True,
                size=content.seek(0, os.SEEK_END),
                predefined_acl=self._acl,
                if_generation_match=self._generation if if_unchanged else None,
            )
        except PreconditionFailed:
            present = self._bucket_api.get_blob(self._key)
            if present is None or present.metadata != mark:
                raise WriteConflictError from None


def _code_of(error: Any) -> str:
    return str(error.response.get("Error", {}).get("Code"))
