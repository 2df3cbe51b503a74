"""The saved configs: one JSON file each, in one folder, which may also be edited by hand."""

import hashlib
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webmine.config.files import read_json, write_json
from webmine.errors import InputError, OutputError, did_you_mean
from webmine.policies.schedule import next_run
from webmine.rules import Rules
from webmine.scheduling.confinement import Confinement

MAX_NAME_BYTES = 120

_NAME = re.compile(r"\w(?:[\w .-]*[\w-])?")


class NotFoundError(InputError):
    """There is no config, run or page of that name."""


class ConflictError(InputError):
    """What was asked for does not fit the present state, as when a config has changed meanwhile."""


@dataclass(frozen=True)
class SavedConfig:
    """A config in the library. If it cannot be run, `rules` is None and `problem` says why."""

    name: str
    document: Any
    saved_at: float
    rules: Rules | None
    problem: str = ""

    @property
    def revision(self) -> str:
        return hashlib.sha256(json.dumps(self.document).encode()).hexdigest()[:16]

    @property
    def frequency(self) -> str | None:
        return self.rules.config.frequency if self.rules else None

    def runnable(self) -> Rules:
        if self.rules is None:
            raise InputError(self.problem)
        return self.rules

    def next_run(self, last_run: float | None) -> float | None:
        timezone = self.rules.config.timezone if self.rules else None
        return next_run(self.frequency, last_run, self.saved_at, timezone)


class Library:
    """The folder of saved configs. Each is read again when its file changes."""

    def __init__(self, folder: Path, confinement: Confinement) -> None:
        self.folder = folder
        self._confinement = confinement
        # The schedule reads all configs every second, and validating one takes milliseconds.
        self._cache: dict[str, tuple[tuple[int, ...], SavedConfig]] = {}
        self._writing = threading.Lock()

    def all(self) -> list[SavedConfig]:
        return list(filter(None, map(self.find, self._names())))

    def get(self, name: str) -> SavedConfig:
        if config := self.find(name):
            return config
        raise NotFoundError(f'there is no config "{name}".{did_you_mean(name, self._names())}')

    def find(self, name: str) -> SavedConfig | None:
        if not _is_name(name):
            return None
        try:
            stat = self._path(name).stat()
        except OSError:
            return None
        stamp = (stat.st_mtime_ns, stat.st_size, stat.st_ino)
        cached = self._cache.get(name)
        if cached is None or cached[0] != stamp:
            cached = self._cache[name] = stamp, self._load(name, stat.st_mtime)
        return cached[1]

    def save(
        self, name: str, document: Any, *, revision: str | None = None, only_new: bool = False
    ) -> SavedConfig:
        """Check and write a config. With `revision`, only over that revision of it."""
        _check_name(name)
        document = _with_name(document, name)
        self._confinement.rules(document, name)
        with self._writing:
            present = self.find(name)
            if only_new and present:
                raise ConflictError(f'there is a config "{name}" already; choose another name')
            if revision and (present is None or present.revision != revision):
                raise ConflictError(f'"{name}" was changed elsewhere since you opened it')
            write_json(self._path(name), document)
            self._cache.pop(name, None)
            return self.get(name)

    @contextmanager
    def renaming(self, old: str, new: str) -> Iterator[None]:
        """Move the file once the block has ended well. It keeps its time, and so its schedule."""
        _check_name(new)
        with self._writing:
            if self.find(new):
                raise ConflictError(f'there is a config "{new}" already; choose another name')
            yield
            try:
                self._path(old).rename(self._path(new))
            except OSError as error:
                raise OutputError(
                    f"{self._path(old)}: cannot be renamed: {error.strerror}"
                ) from None

    def delete(self, name: str) -> None:
        path = self._path(self.get(name).name)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise OutputError(f"{path}: cannot be deleted: {error.strerror}") from None
        self._cache.pop(name, None)

    def _names(self) -> list[str]:
        return sorted((path.stem for path in self.folder.glob("*.json")), key=str.casefold)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def _load(self, name: str, saved_at: float) -> SavedConfig:
        document = None
        try:
            document = _with_name(read_json(self._path(name)), name)
            return SavedConfig(name, document, saved_at, self._confinement.rules(document, name))
        except InputError as error:
            return SavedConfig(name, document, saved_at, None, str(error))


def _check_name(name: str) -> None:
    if not _is_name(name):
        raise InputError(
            f'"{name[:MAX_NAME_BYTES]}" cannot name a config: use up to {MAX_NAME_BYTES} bytes '
            'of letters, digits, spaces, "-", "_" and ".", beginning with a letter or a digit'
        )


def _is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and len(name.encode()) <= MAX_NAME_BYTES


def _with_name(document: Any, name: str) -> Any:
    """Replace the config's name with the file's, so that two configs never share a history."""
    if not isinstance(document, dict):
        return document
    return {key: name if key.strip().lower() == "name" else v for key, v in document.items()}
