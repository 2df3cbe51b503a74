"""A config that `suggest` or `auto` has written and not yet saved."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webmine.config.files import read_json, write_json
from webmine.errors import InputError
from webmine.extractors.field_report import FieldReport
from webmine.page.page import Page

if TYPE_CHECKING:
    from webmine.learning.suggest import Suggestion
    from webmine.rules import Rules


@dataclass
class StepDraft:
    """A first step, which reads one site's list or single items, and the pages it comes from."""

    step: dict[str, Any]
    pages: list[Page]
    report: FieldReport
    key: list[str] = field(default_factory=list)
    suggestion: Suggestion | None = None
    detail_pages: list[Page] = field(default_factory=list)


@dataclass
class ConfigDraft:
    """The steps of a config. Their records go into one table."""

    name: str
    steps: list[StepDraft]

    @cached_property
    def document(self) -> dict[str, Any]:
        from webmine.config.model import CONFIG_VERSION

        key = self.steps[0].key
        document: dict[str, Any] = {"version": CONFIG_VERSION, "name": self.name}
        # A title or a number tells apart the records of one site only.
        is_shared = all(draft.key == key for draft in self.steps) and key in (["url"], [])
        document |= {"key": key} if key and (is_shared or len(self.steps) == 1) else {}
        return document | {"scraping": [draft.step for draft in self.steps]}

    @cached_property
    def rules(self) -> Rules:
        from webmine.rules import Rules

        return Rules(self.document)

    def save(self, path: Path) -> list[Path]:
        files = self._files(path)
        for file, document in reversed(files.items()):
            write_json(file, document)
        return list(files)

    def would_overwrite(self, path: Path) -> bool:
        try:
            return any(f.exists() and read_json(f) != json for f, json in self._files(path).items())
        except InputError:
            return True

    def _files(self, path: Path) -> dict[Path, Any]:
        """Return the documents to write, by path. A wrapper is long, so it gets its own file."""
        document, wrappers = deepcopy(self.document), {}
        details = [
            step["next"] for step in document["scraping"] if "wrapper" in step.get("next", ())
        ]
        for number, step in enumerate([] if path.is_char_device() else details, 1):
            beside = path.with_name(f"{path.stem}.details{f'-{number}' if number > 1 else ''}.json")
            wrappers[beside], step["wrapper"] = step["wrapper"], beside.name
        return {path: document, **wrappers}
