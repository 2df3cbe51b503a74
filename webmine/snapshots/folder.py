"""A snapshot's folder: `snapshot.json`, and for each page its bytes and what is expected of it."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from webmine.config.files import read_bytes, read_json, write_json, write_text
from webmine.config.validation import Model, newer_version, validate
from webmine.errors import InputError, OutputError, PageError
from webmine.extractors.step_rules import StepRules
from webmine.page.page import MAX_BODY_BYTES, Page
from webmine.page.urls import is_web_url
from webmine.rules import Rules
from webmine.values.filenames import safe_file_name

SNAPSHOT_VERSION = 1
MANIFEST = "snapshot.json"
DEFAULT_FOLDER = Path("snapshots")

_FILE_NAME = r"^\w[\w.-]*$"
# Only headers that rules read are kept. Others, such as cookies, do not belong in a repository.
_KEPT_HEADERS = ("content-type", "content-language", "date", "link")


class SavedPage(Model):
    """A page's entry in the manifest: its files, and what is needed to read it as before."""

    step: str
    url: str
    file: str = pydantic.Field(pattern=_FILE_NAME)
    expected: str = pydantic.Field(pattern=_FILE_NAME)
    encoding: str | None = None
    link_base: str | None = None
    headers: dict[str, str] = {}


class Manifest(Model):
    """The content of `snapshot.json`."""

    version: int
    config: str
    """The rules: a path from the snapshot's folder, or a name in configs/."""
    pages: list[SavedPage] = pydantic.Field(min_length=1)


class Expected(Model):
    """What a step should read from one page."""

    records: list[dict[str, Any]] = []
    links: list[str] = []
    more_pages: list[str] = []


@dataclass
class Snapshot:
    """A snapshot on disk, whose pages are read on demand."""

    folder: Path
    manifest: Manifest

    @classmethod
    def read(cls, folder: Path) -> Snapshot:
        path = folder / MANIFEST
        document = read_json(path)
        if cause := newer_version(document, SNAPSHOT_VERSION):
            raise InputError(f"{path}: version: {cause}")
        return cls(folder, validate(Manifest, document, str(path)))

    @property
    def config(self) -> str:
        path = os.path.normpath(self.folder / self.manifest.config)
        return path if "/" in self.manifest.config or Path(path).is_file() else self.manifest.config

    def page(self, saved: SavedPage) -> Page:
        body = read_bytes(self.folder / saved.file, MAX_BODY_BYTES)
        page = Page(saved.url, body, saved.encoding, headers=saved.headers)
        page.link_base = saved.link_base or saved.url
        return page

    def expected(self, saved: SavedPage) -> Expected:
        path = self.folder / saved.expected
        return validate(Expected, read_json(path), str(path))

    def pages_by_step(self) -> dict[str, list[Page]]:
        pages: dict[str, list[Page]] = {}
        for saved in self.manifest.pages:
            pages.setdefault(saved.step, []).append(self.page(saved))
        return pages


def folder_for(rules: Rules, parent: Path = DEFAULT_FOLDER) -> Path:
    is_plain = re.fullmatch(r"\w[\w-]{0,99}", rules.name)
    return parent / (rules.name if is_plain else safe_file_name(rules.name))


def snapshot_advice(rules: Rules, written_to: Path | None = None) -> str:
    """Repaired rules no longer read the saved pages, so a snapshot fails until it is renewed."""
    folder = folder_for(rules)
    if not (folder / MANIFEST).is_file():
        return ""
    command = f"webmine snapshot {shlex.quote(str(written_to or rules.source))}"
    return f"{folder} has the old design. To renew it: {command}"


def read_expected(step: StepRules, page: Page) -> Expected:
    """Return what a step gives for a page, as it reads after a trip through JSON."""
    extraction = step.read(page)
    return Expected(
        records=json.loads(json.dumps(extraction.records, default=str)),
        links=[url for links in extraction.links for _, url in links],
        more_pages=[more.url for more in extraction.more_pages],
    )


def write_snapshot(folder: Path, rules: Rules, pages: Mapping[str, Sequence[Page]]) -> int:
    """Save the pages of each step, and return the number of their records."""
    files: dict[str, bytes] = {}
    saved, total = [], 0
    for step_id, step_pages in pages.items():
        for number, page in enumerate(step_pages, 1):
            try:
                expected = read_expected(rules.steps[step_id], page)
            except PageError as error:
                raise PageError(f"{page.url}: {error}") from None
            stem, total = f"step{step_id}-page{number}", total + len(expected.records)
            values = expected.model_dump(exclude_defaults=True)
            text = json.dumps(values, ensure_ascii=False, indent=2)
            files[f"{stem}.html"] = page.body
            files[f"{stem}.json"] = f"{text}\n".encode(errors="backslashreplace")
            # Where a saved file came from says more than its path on this machine.
            url = page.url if is_web_url(page.url) else page.link_base
            entry = {
                "step": step_id,
                "url": url,
                "file": f"{stem}.html",
                "expected": f"{stem}.json",
                "encoding": page.encoding,
                "link_base": None if page.link_base == url else page.link_base,
                "headers": {k: page.headers[k] for k in _KEPT_HEADERS if k in page.headers},
            }
            saved.append({key: value for key, value in entry.items() if value or key == "url"})
    source = Path(rules.source)
    config = Path(os.path.relpath(source, folder)).as_posix() if source.is_file() else rules.source
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
        for stale in folder.glob("step*-page*.*"):
            if stale.name not in files:
                stale.unlink()
    except OSError as error:
        raise OutputError(f"{folder}: cannot be written: {error.strerror}") from None
    # Git must not change the pages' line ends: they are bytes in any encoding.
    write_text(folder / ".gitattributes", "*.html -text\n")
    write_json(folder / MANIFEST, {"version": SNAPSHOT_VERSION, "config": config, "pages": saved})
    return total
