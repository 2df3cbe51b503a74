"""Save the files that `"download": true` fields link to, and note each one's path and checksum."""

import asyncio
import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from email.message import Message
from email.utils import formatdate, parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.datatypes import LocalCache

from webmine import counters
from webmine.config.fields import Field
from webmine.crawler_component import CrawlerComponent
from webmine.downloader.failure_messages import Loss, loss_of_error, loss_of_status
from webmine.errors import OutputError
from webmine.meta_keys import RESOURCE_KIND, REVISIT_POLICY
from webmine.page.urls import is_web_url
from webmine.replacing import replacing
from webmine.run.run import required_run_of
from webmine.run.spider_protocol import spider_of
from webmine.run.visit import current_item
from webmine.values.filenames import DIGEST_LENGTH, checksum, safe_file_name

logger = logging.getLogger(__name__)

FILES_REMEMBERED = 100_000
MAX_WARNINGS = 10
# A download may take the usual time, and a second more for each of these that it may have.
SLOWEST_BYTES_PER_SECOND = 256 * 1024

_DIGEST = re.compile(rf"-([0-9a-f]{{{DIGEST_LENGTH}}})(?:\.[\w.]+)?$")
_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*"
    rb"<(?:!doctype\s+html|html|head|body|title|script|meta|h1|div|p|br)[\s>/]",
    re.IGNORECASE,
)
_PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".shtml")
_NOT_ON_DISK = "no earlier run has saved it, and this one is offline"
_MB = 1024 * 1024


class Saved(NamedTuple):
    """The result of one download: the file and its checksum, or why there is none."""

    path: str | None = None
    sha256: str | None = None
    loss: Loss | None = None


class FilesPipeline(CrawlerComponent):
    """Downloads the files that fields with `"download": true` link to.

    It comes before dedupe and the store, so a file whose content changes is a change.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._folder = Path(crawler.settings["WEBMINE_FILES"]).expanduser()
        self._fields = list({f.field: f for f in spider_of(crawler).fields if f.downloads}.values())
        self._results: LocalCache[str, asyncio.Future[Saved]] = LocalCache(FILES_REMEMBERED)
        self._warnings = 0
        try:
            named = ((_DIGEST.search(path.name), path) for path in self._folder.iterdir())
            self._earlier = {found[1]: path for found, path in named if found}
        except FileNotFoundError:  # the first file makes it, so a preview leaves no folder behind
            self._earlier = {}
        except OSError as error:
            raise self._unwritable(error) from None

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, dict):
            await self._fill(item, self._fields, item.get("_url"))
        return item

    async def _fill(self, record: dict[str, Any], fields: Sequence[Field], page: Any) -> None:
        """Put each file's path and checksum right after the field that links to it."""
        by_name = {field.field: field for field in fields if field.downloads}
        filled: dict[str, Any] = {}
        for name, value in list(record.items()):
            filled.setdefault(name, value)
            field, entries = by_name.get(name), value if isinstance(value, list) else [value]
            if field and field.download:
                saved = [await self._saved(url, field.download.max_mb, page) for url in entries]
                for column, index in zip(field.file_columns, range(2), strict=True):
                    values = [each[index] for each in saved]
                    filled[column.name] = values if isinstance(value, list) else values[0]
            elif field:
                copies = [dict(entry) if isinstance(entry, dict) else entry for entry in entries]
                for entry in filter(lambda entry: isinstance(entry, dict), copies):
                    await self._fill(entry, field.data, page)
                filled[name] = copies if isinstance(value, list) else copies[0]
        record.clear()
        record.update(filled)

    async def _saved(self, link: Any, max_mb: float, page: str | None) -> Saved:
        if not isinstance(link, str) or not is_web_url(link):
            return Saved()
        url, context = link.partition("#")[0], current_item.get()
        is_first = url not in self._results
        if is_first:
            self._results[url] = asyncio.ensure_future(self._download(url, max_mb, page))
        saved = await self._results[url]
        outcome = saved.loss.outcome if saved.loss else "saved"
        if context and outcome == "stopped":
            context.visit.lose("stopped", "the crawl is stopping")
            raise DropItem("its file was not fetched", log_level="DEBUG")
        if context and context.origin and outcome == "failed":
            context.origin = context.origin._replace(incomplete=True)
        if is_first:
            self._report(url, saved, context.visit.counts if context else Counter())
        return saved

    def _report(self, url: str, saved: Saved, counts: Counter[str]) -> None:
        name = counters.files(saved.loss.outcome if saved.loss else "saved")
        counts[name] += 1
        self._crawler.stats.inc_value(counters.as_stat(name))
        if saved.loss:
            self._warnings += 1
            level = logging.WARNING if self._warnings <= MAX_WARNINGS else logging.INFO
            logger.log(level, "%s is not saved: %s", url, saved.loss.cause)

    async def _download(self, url: str, max_mb: float, page: str | None) -> Saved:
        found = _DIGEST.search(safe_file_name(url))
        earlier = self._earlier.get(found[1]) if found else None
        if required_run_of(self._crawler).facts.is_offline:
            return self._on_disk(earlier) if earlier else Saved(loss=Loss("skipped", _NOT_ON_DISK))
        try:
            request = self._request(url, max(int(max_mb * _MB), 1), page, earlier)
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            loss = loss_of_error(error)
            if "DOWNLOAD_MAXSIZE" in loss.cause or "max size" in loss.cause:
                loss = Loss("skipped", f'it is larger than {max_mb:g} MB ("max_mb")')
            return Saved(loss=loss)
        try:
            if response.status == 304 and earlier:
                return self._on_disk(earlier)
            if loss_found := _objection(url, response):
                return Saved(loss=loss_found)
            return Saved(str(self._write(url, response)), checksum(response.body))
        except OSError as error:
            required_run_of(self._crawler).abort(self._unwritable(error))
            return Saved(loss=Loss("stopped", "the folder cannot be written"))

    def _on_disk(self, path: Path) -> Saved:
        with path.open("rb") as file:
            return Saved(str(path), hashlib.file_digest(file, "sha256").hexdigest())

    def _request(self, url: str, most: int, page: str | None, earlier: Path | None) -> Request:
        usual = self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        meta = {RESOURCE_KIND: "file", REVISIT_POLICY: False, "download_maxsize": most}
        meta["download_timeout"] = usual + most / SLOWEST_BYTES_PER_SECOND
        headers = {"Accept": "*/*"}
        if page and page.split("/")[:3] == url.split("/")[:3]:
            headers["Referer"] = page
        # A file that the server dated has that date; its own clock is the only one to compare.
        if earlier and (stat := earlier.stat()).st_mtime_ns % 10**9 == 0 and stat.st_size <= most:
            headers["If-Modified-Since"] = formatdate(stat.st_mtime, usegmt=True)
        return Request(url, NO_CALLBACK, headers=headers, meta=meta, priority=100)

    def _write(self, url: str, response: Response) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / safe_file_name(url, _content_type(response))
        if ending := _offered_ending(response):
            path = path.with_name(path.name.partition(".")[0] + ending)
        with replacing(path) as file:
            file.write(response.body)
        if modified := _modified(response):
            os.utime(path, (modified, modified))
        return path

    def _unwritable(self, error: OSError) -> OutputError:
        return OutputError(f"{self._folder}: files cannot be saved there: {error.strerror}")


def _objection(url: str, response: Response) -> Loss | None:
    if response.status != 200:
        return loss_of_status(response)
    if not response.body:
        return Loss("failed", "it is empty")
    ending = Path(safe_file_name(url)).suffix
    is_attached = b"attachment" in (response.headers.get("Content-Disposition") or b"").lower()
    is_meant = ending in _PAGE_ENDINGS or (is_attached and "html" in _content_type(response))
    if _HTML.match(response.body[:4096]) and (ending == ".pdf" or not is_meant):
        return Loss("failed", "the server sent an HTML page in its place")
    if ending == ".pdf" and b"%PDF" not in response.body[:1024]:
        return Loss("failed", "it is not a PDF")
    return None


def _content_type(response: Response) -> str:
    if response.body.startswith(b"%PDF"):
        return "application/pdf"
    kind = (response.headers.get("Content-Type") or b"").decode("latin-1")
    # Careless servers call everything HTML.
    return "" if "html" in kind and not _HTML.match(response.body[:4096]) else kind


def _offered_ending(response: Response) -> str:
    """A script such as `View.ashx?id=7` tells the kind of its file only in the name it offers."""
    headers = Message()
    written = response.headers.get("Content-Disposition") or b""
    headers["Content-Disposition"] = written.decode("latin-1")
    if not (offered := headers.get_filename()):
        return ""
    name = safe_file_name(f"/{quote(offered, '', errors='replace')}", _content_type(response))
    return "".join(name.partition(".")[1:])


def _modified(response: Response) -> float | None:
    try:
        text = (response.headers.get("Last-Modified") or b"").decode("latin-1")
        return max(parsedate_to_datetime(text).timestamp(), 0)
    except (ValueError, OverflowError):
        return None
