"""Find a file of the user's own Scrapy project, in its folder or in the egg that Scrapyd runs."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from zipfile import ZipFile


def find_file(*spellings: str) -> Path | None:
    """Look in the current folder, then in the project's and in its package.

    On Scrapyd, what was deployed outranks whatever lies in the daemon's folder.
    """
    local = [Path(os.path.expanduser(name)) for name in spellings]  # noqa: PTH111 (never raises)
    deployed = _in_egg(spellings) if is_in_egg() else ()
    for path in (*deployed, *local, *_in_project(spellings)):
        if os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112 (never raise)
            return path
    return None


def is_in_egg() -> bool:
    return _egg() is not None


def _package() -> Path | None:
    """The top folder of the package that has the project's settings."""
    name = os.environ.get("SCRAPY_SETTINGS_MODULE", "").partition(".")[0]
    folders = getattr(sys.modules.get(name), "__path__", ()) if name != "webmine" else ()
    return next(map(Path, folders), None)


def _egg() -> Path | None:
    package = _package()
    return package.parent if package and package.parent.is_file() else None


def _in_project(spellings: Sequence[str]) -> Iterator[Path]:
    if package := _package():
        yield from (top / name for name in spellings for top in (package.parent, package))


def _in_egg(spellings: Sequence[str]) -> Iterator[Path]:
    egg = _egg()
    assert egg is not None
    for path in _in_project(spellings):
        if path.is_relative_to(egg):  # also a path that was built from a module's `__file__`
            yield _unpacked(egg) / path.relative_to(egg)


@cache
def _unpacked(egg: Path) -> Path:
    """A config names its wrappers by their paths, so the files must be real ones."""
    folder = tempfile.mkdtemp(prefix="webmine-egg-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with ZipFile(egg) as archive:
        names = [name for name in archive.namelist() if not name.endswith((".py", ".pyc"))]
        archive.extractall(folder, names)
    return Path(folder)
