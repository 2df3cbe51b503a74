"""Keep what was read from a page beside its stored copy, and use it while nothing has changed.

Parsing is the largest cost of a page, and most pages of a watched site are as they were. An
extraction is used again only if all that it was made from is the same: the page's bytes, the
headers that were read, its place in the crawl, the config, and the installed code.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import selectolax
from pydantic_core import from_json, to_json

import webmine
from webmine.extractors.deadlines import noting_deadlines
from webmine.extractors.more_pages import MorePage
from webmine.extractors.step_rules import Extraction, StepRules
from webmine.learning.models import MODELS_FOLDER
from webmine.page.page import Page
from webmine.rules import Rules
from webmine.run.visit import Visit
from webmine.store import pages
from webmine.traversal.reading import read_page
from webmine.traversal.request_state import RequestState
from webmine.values.comparing import comparable_hash
from webmine.values.hashing import encode_for_hash, stable_hash


class PageReading(NamedTuple):
    """All that the spider takes from a page's text."""

    extraction: Extraction
    # The page's template, if automatic paging must keep to it.
    template: str
    # A hash of the records and links.
    content: int
    encoding_warning: str | None


class KeptExtractions:
    """Reads a page, unless its stored copy has the extraction already."""

    def __init__(self, rules: Rules, parameters: Mapping[str, Any], is_on: bool) -> None:
        self._parameters = parameters
        # The templates of each step that is kept. A plug-in may read more than the page.
        self._steps = {
            step.id: " ".join(text for field in step.fields for text in field.template)
            for step in rules.steps.values()
            if is_on and type(step.extractor).__module__.startswith("webmine.")
        }
        self._rules_hash = stable_hash([rules.digest, rules.config.model_dump()])

    def read(self, step: StepRules, page: Page, state: RequestState, visit: Visit) -> PageReading:
        if step.id not in self._steps or visit.to_stored_page is None:
            return self._read_afresh(step, page, state)
        key = self._key(step, page, state)
        kept = visit.earlier_copy and visit.earlier_copy.extraction
        if kept and (reading := _unpacked(kept, key, page)):
            visit.extraction = kept
            return reading
        page.headers = headers = _WatchedHeaders(page.headers)
        try:
            with noting_deadlines() as deadlines:
                reading = self._read_afresh(step, page, state)
        finally:
            page.headers = headers.all
        if not any(more.submission for more in reading.extraction.more_pages):
            with suppress(ValueError):  # such as a lone surrogate
                visit.extraction = _packed(key, reading, headers.read, deadlines)
        return reading

    def _read_afresh(self, step: StepRules, page: Page, state: RequestState) -> PageReading:
        extraction, template = read_page(step, page, state, self._parameters)
        content = comparable_hash([extraction.records, extraction.links])
        return PageReading(extraction, template, content, page.decoded.warning)

    def _key(self, step: StepRules, page: Page, state: RequestState) -> bytes:
        place = [step.id, page.url, bool(state.list_id), state.number, state.cursor, state.template]
        above: list[Any] = []
        if templates := self._steps[step.id]:
            values = {**self._parameters, **state.fields}
            above = [pair for pair in values.items() if pair[0] in templates]
        sources = [_installation_hash(), self._rules_hash, page.encoding, place, above]
        digest = sha256(encode_for_hash(sources).encode())
        digest.update(page.body)
        return digest.digest()[:16]


class _WatchedHeaders(Mapping[str, str]):
    def __init__(self, headers: Mapping[str, str]) -> None:
        self.all = headers
        self.read: dict[str, str | None] = {}

    def __getitem__(self, name: str) -> str:
        self.read[name] = self.all.get(name)
        return self.all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.all)

    def __len__(self) -> int:
        return len(self.all)


def _packed(
    key: bytes, reading: PageReading, headers: dict[str, str | None], deadlines: list[float]
) -> bytes:
    parts = [headers, min(deadlines, default=None), vars(reading.extraction), *reading[1:]]
    return pages.pack(key + to_json(parts))


def _unpacked(packed: bytes, key: bytes, page: Page) -> PageReading | None:
    """The key covers the version of this code, so it also vouches for the format of the rest."""
    text = pages.unpack(packed)
    if not text.startswith(key):
        return None
    headers, deadline, kept, *others = from_json(text[len(key) :], cache_strings="keys")
    if any(page.headers.get(name) != value for name, value in headers.items()):
        return None
    if deadline is not None and deadline <= time.time():
        return None
    kept["links"] = [list(map(tuple, links)) for links in kept["links"]]
    kept["more_pages"] = list(map(MorePage._make, kept["more_pages"]))
    kept["unreadable"] = list(map(tuple, kept["unreadable"]))
    return PageReading(Extraction(**kept), *others)


@cache
def _installation_hash() -> int:
    """Changes with any file of webmine or of its models, and when pip installs any library."""
    package = Path(webmine.__file__).parent
    # In an egg, the package is no folder, and the egg's own time counts.
    source = next(path for path in (package, *package.parents) if path.exists())
    libraries = Path(selectolax.__file__).parents[1]
    times = [source.stat().st_mtime, libraries.stat().st_mtime]
    for folder in filter(None, (str(source), os.environ.get(MODELS_FOLDER))):
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for name in sorted(names):
                with suppress(OSError):  # such as an editor's lock file
                    times.append(os.stat(f"{parent}/{name}").st_mtime)  # noqa: PTH116
    return stable_hash([webmine.__version__, times])
