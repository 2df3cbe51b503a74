"""Name a downloaded file so that no URL can choose where it lands, on any file system."""

import hashlib
import re
import unicodedata
from urllib.parse import unquote

from webmine.values.file_endings import ENDINGS

MAX_STEM_BYTES = 80
DIGEST_LENGTH = 12

_UNSAFE = re.compile(r"[^\w-]+")
_SUFFIX = re.compile(r"(?:\.tar)?\.(?=\d*[a-z])[a-z0-9]{1,5}$", re.IGNORECASE | re.ASCII)
_ORIGIN = re.compile(r"^[a-z][a-z0-9+.-]*://[^/]*", re.IGNORECASE)
# Servers send these types when they do not know, so the URL's own ending tells more.
_VAGUE_TYPES = frozenset({"", "application/octet-stream", "text/plain", "application/zip"})
# A double click on one of these runs it.
_PROGRAMS = frozenset(
    {".bat", ".cmd", ".com", ".exe", ".hta", ".jar", ".js", ".lnk", ".msi", ".pif", ".ps1"}
    | {".reg", ".scr", ".url", ".vbs", ".wsf"}
)


def safe_file_name(url: str, content_type: str | None = None) -> str:
    """Return a name such as `annual-report-3f2a9c01d4e7.pdf`, with no folder in it.

    The digits come from the whole URL, so two URLs do not share a name, even where letter case
    is ignored, and no name is one that Windows reserves. The ending follows `content_type`.
    """
    address = url.partition("#")[0]
    path = _ORIGIN.sub("", address.partition("?")[0])
    last = unicodedata.normalize("NFC", unquote(path.rstrip("/").rpartition("/")[2]))
    written = _SUFFIX.search(last)
    stem = _UNSAFE.sub("-", last[: written.start()] if written else last)
    stem = stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore").strip("-_") or "index"
    digest = checksum(address.encode(errors="backslashreplace"))[:DIGEST_LENGTH]
    return f"{stem}-{digest}{_ending(written[0].lower() if written else '', content_type)}"


def checksum(body: bytes) -> str:
    """Return the SHA-256 of a file's content, as `sha256sum` prints it."""
    return hashlib.sha256(body).hexdigest()


def _ending(written: str, content_type: str | None) -> str:
    kind = (content_type or "").partition(";")[0].strip().lower()
    fitting = ENDINGS.get(kind, "").split()
    last = written[written.rfind(".") :]  # the type of a `.tar.gz` is that of a `.gz`
    is_plausible = written and (kind in _VAGUE_TYPES or last in fitting)
    ending = written if is_plausible or not fitting else fitting[0]
    return f"{ending}.download" if ending in _PROGRAMS else ending
