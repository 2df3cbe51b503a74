"""Find a Chromium to render with."""

import os
import re
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from webmine.errors import InputError, MissingExtraError

# It can open no window, and takes less than half the CPU time.
_HEADLESS_SHELL = "chromium-headless-shell"
_ON_PATH = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    *("microsoft-edge", "msedge"),
)
_INSTALLED = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_PLAYWRIGHT_FOLDERS = (".cache", "Library/Caches", "AppData/Local")
_IN_PLAYWRIGHT_FOLDER = (
    *("*/chrome", "*/chrome.exe", "*/*.app/Contents/MacOS/*"),
    *("*/headless_shell*", "*/chrome-headless-shell*"),
)


def require_playwright() -> None:
    if find_spec("scrapy_playwright") is None:
        raise MissingExtraError('"render"', "browser")


def find_browser(chosen: str | None = None, needs_window: bool = False) -> str:
    """Return the program's path. `chosen` is the user's setting: a path, or a name on PATH."""
    if chosen := chosen or os.environ.get("WEBMINE_BROWSER"):
        if found := shutil.which(Path(chosen).expanduser()):
            return str(found)
        raise InputError(f'the browser "{chosen}" (WEBMINE_BROWSER) is not a program. {_ADVICE}')
    quickest = () if needs_window else (_HEADLESS_SHELL,)
    for candidate in (*quickest, *_ON_PATH, *_playwrights_own(), *_INSTALLED):
        if found := shutil.which(candidate):
            return str(found)
    raise InputError(f'"render" needs Chromium, and none was found. {_ADVICE}')


_ADVICE = (
    "Install one with `apt install chromium` or `playwright install chromium`, "
    "or name one with -s WEBMINE_BROWSER=PATH"
)


def _playwrights_own() -> Iterator[str]:
    named = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    usual = (Path.home() / cache / "ms-playwright" for cache in _PLAYWRIGHT_FOLDERS)
    for folder in [Path(named)] if named else usual:
        releases = folder.glob("chromium*-[0-9]*")
        for release in sorted(releases, key=lambda p: -int(re.findall(r"\d+", p.name)[-1])):
            for pattern in _IN_PLAYWRIGHT_FOLDER:
                yield from map(str, release.glob(pattern))
