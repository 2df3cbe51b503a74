"""Where the store is: the setting or variable `WEBMINE_STORE`, or a default file."""

import os
import re
from pathlib import Path

STORE_VARIABLE = "WEBMINE_STORE"
DEFAULT_FOLDER = ".webmine"
FILE_NAME = "store.sqlite"
OFF = "off"

# libpq's other way to name a server: `host=db.example dbname=webmine`.
_KEYWORDS = re.compile(r"(?:\w+\s*=.*\s)?(?:host|hostaddr|dbname|service|user|password)\s*=")
_SQLITE_FILE = re.compile(r"\S+\.(?:sqlite3?|db)")


def store_location(given: str | os.PathLike[str] | None = None) -> str:
    """Return a database's URL or connection string, the path of a SQLite file, or `OFF`."""
    text = os.fspath(given or os.environ.get(STORE_VARIABLE) or "").strip()
    if not text:
        return str((closest_project() or Path.cwd()) / DEFAULT_FOLDER / FILE_NAME)
    if text.lower() in (OFF, "none", "false", "0"):
        return OFF
    if text.startswith("sqlite:///"):
        text = text.removeprefix("sqlite:///")
    elif is_server(text):
        return text
    path = Path(text).expanduser().absolute()
    return str(path / FILE_NAME if path.is_dir() or text.endswith(("/", os.sep)) else path)


def is_server(location: str) -> bool:
    """Tell a database server's URL or connection string from a path, such as `user=7/a.db`."""
    is_keywords = _KEYWORDS.match(location) and not _SQLITE_FILE.fullmatch(location)
    return "://" in location or bool(is_keywords)


def closest_project() -> Path | None:
    """Return the nearest folder that has a scrapy.cfg, without the cost of importing Scrapy."""
    here = Path.cwd()
    return next((up for up in (here, *here.parents) if (up / "scrapy.cfg").is_file()), None)
