"""Collect a step's records from a page that changes: a virtual list, tabs, or a pager in script.

Records that the final page no longer shows are appended to it, as JSON in a comment. So a stored
copy holds all of them, and reading it needs no browser.
"""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, Protocol

from webmine.config.steps import Step
from webmine.errors import PageError
from webmine.extractors.protocol import Extractor
from webmine.page.page import Page
from webmine.values.hashing import stable_hash

MAX_COLLECTED = 500_000

_OPENING, _CLOSING = "<!--webmine-records v1 ", "-->"
# A lazy loader changes these attributes, so they are left out of a record's identity.
_CHANGING_ATTRIBUTES = ("src", "srcset", "data-src", "style", "class")

Raw = Mapping[str, Any]


def collected_records(step: Step, page: Page) -> list[Raw] | None:
    """Return the records in the page's comment, if they were collected with the same rules."""
    text = page.text
    if not text.endswith(_CLOSING):
        return None
    _, found, rest = text.rpartition(_opening(step))
    try:
        records = json.loads(rest.removesuffix(_CLOSING)) if found else None
    except (ValueError, RecursionError):
        return None
    is_valid = isinstance(records, list) and all(isinstance(each, dict) for each in records)
    return records if is_valid else None


class RecordCollector(Protocol):
    """What the browser's actions need of a `Collector`."""

    # CSS for the records, if there is any.
    selector: str | None

    def finds_any(self, url: str, source: str) -> bool: ...

    def add(self, url: str, source: str) -> bool: ...


class Collector:
    """Accumulates the distinct records of a page while a browser acts on it.

    With no step, as for a sign-in, it finds nothing and waits for nothing.
    """

    def __init__(self, step: Step | None, extractor: Extractor | None, codec: str) -> None:
        self._step, self._extractor, self._codec = step, extractor, codec
        self.selector = step.selector if step and step.extractor in ("css", "table") else None
        fields = step.data if step else []
        changing = {f.field for f in fields if (f.attr or "").lower() in _CHANGING_ATTRIBUTES}
        self._changing = changing if len(changing) < len(fields) else set()
        # Maps a record's content, and the number of equal ones before it, to its index in
        # `_records`.
        self._indexes: dict[tuple[str, int], int] = {}
        self._records: list[Raw] = []
        self._shown: list[tuple[str, int]] = []

    @property
    def records(self) -> list[Raw]:
        return self._records

    def finds_any(self, url: str, source: str) -> bool:
        return self._extractor is None or bool(self._read(url, source))

    def add(self, url: str, source: str) -> bool:
        """Collect what the page currently shows, and return True if any record is new."""
        records, before = self._read(url, source), len(self._records)
        keys = self._keys(records)
        now = set(keys)
        for index, (key, record) in enumerate(zip(keys, records, strict=True)):
            earlier = self._shown[index] if index < len(self._shown) else None
            known = self._indexes.get(key)
            if known is None and earlier and earlier not in now:
                known = self._indexes[earlier]
                known = known if _completes(record, self._records[known]) else None
            if known is None:
                known = len(self._records)
                self._records.append(record)
            self._indexes[key], self._records[known] = known, record
        self._shown = keys
        if len(self._records) > MAX_COLLECTED:
            raise PageError(f"it shows more than {MAX_COLLECTED:,} records")
        return len(self._records) > before

    def finish(self, url: str, source: str) -> str:
        """Return the last state of the page, with the records that have left it."""
        if not self._records or self._step is None:
            return source
        self.add(url, source)
        if len(self._shown) == len(self._records):
            return source
        text = json.dumps(self._records, default=str).replace(">", "\\u003e")
        return source + _opening(self._step) + text + _CLOSING

    def _read(self, url: str, source: str) -> list[Raw]:
        if self._extractor is None:
            return []
        body = source.encode(self._codec, "xmlcharrefreplace")
        try:
            records = self._extractor.extract(Page(url, body, forced_encoding=self._codec))
            # Empty rows are placeholders for records that are still loading.
            return [record for record in records if any(map(_has_value, record.values()))]
        except PageError:
            return []

    def _keys(self, records: list[Raw]) -> list[tuple[str, int]]:
        seen: Counter[str] = Counter()
        keys = []
        for record in records:
            content = repr([v for name, v in record.items() if name not in self._changing])
            keys.append((content, seen[content]))
            seen[content] += 1
        return keys


def _opening(step: Step) -> str:
    rules = step.model_dump(include={"extractor", "selector", "data", "options", "wrapper"})
    return f"{_OPENING}{stable_hash(rules) & 0xFFFFFFFF:x} "


def _has_value(value: Any) -> bool:
    return value not in (None, "", [])


def _completes(record: Raw, earlier: Raw) -> bool:
    """Tell whether `record` is `earlier`, with further values that have loaded since."""
    return all(record.get(name) == value for name, value in earlier.items() if _has_value(value))
