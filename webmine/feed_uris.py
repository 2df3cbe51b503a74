"""What a feed's URI names."""

import os
import re
from pathlib import Path, PureWindowsPath
from urllib.parse import urlparse

from w3lib.url import file_uri_to_path

# `-o` sets this key in a feed's options. Scrapy marks only `-O`, and on a server both replace.
APPEND = "webmine_append"

# A file's name may hold an "@", and a password a bare "/", as S3's secret keys do.
_USER = re.compile(r"(?<=://)(?:[^/]*@|[^/:]*:.*@)")
_SECRET = re.compile(r"([?&]\w*password=)[^&]*", re.IGNORECASE)


def local_path(uri: str) -> Path | None:
    """Return the file that a feed's URI names, or None for stdout and remote storages."""
    if uri.startswith("file:"):
        return Path(file_uri_to_path(uri))
    is_remote = uri.startswith("stdout:") or ("://" in uri and not PureWindowsPath(uri).drive)
    return None if is_remote else Path(uri)


def scheme_of(uri: str) -> str:
    """Return the key of the URI's storage in FEED_STORAGES."""
    return "" if PureWindowsPath(uri).drive else urlparse(uri).scheme


def label_of(uri: str) -> str:
    """Spell the URI for a message, with no user name or password."""
    if local_path(uri):
        return uri
    return _SECRET.sub(r"\1***", _USER.sub("", uri, count=1)).removesuffix(":")


def identity_of(uri: str) -> str:
    """Spell the URI for the store, in one way for all the ways to name a local file."""
    path = local_path(uri)
    return os.path.realpath(path) if path else label_of(uri)
