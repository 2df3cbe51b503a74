"""Pack a Scrapy project, with its configs, as the egg that Scrapyd runs."""

import configparser
import re
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from webmine.config.files import read_text, write_text
from webmine.errors import InputError, MissingExtraError, WebmineError

OLDEST_SETUPTOOLS = 77
DATA_SUFFIXES = (".json", ".txt", ".csv", ".tsv")
SETUP = """\
from setuptools import find_namespace_packages, find_packages, setup

setup(
    name="project",
    version="1.0",
    packages=find_packages() + find_namespace_packages(include=["configs", "configs.*"]),
    package_data={{"": ["**/*.json", "**/*.txt", "**/*.csv", "**/*.tsv"]}},
    entry_points={{"scrapy": ["settings = {settings}"]}},
)
"""


def build_egg(folder: Path) -> bytes:
    """Build in a temporary folder, so that no file of an earlier build gets into the egg."""
    if not (folder / "setup.py").is_file():
        write_setup(folder)
    if _setuptools_release() < OLDEST_SETUPTOOLS:
        raise MissingExtraError("Deploying", "cluster")
    with tempfile.TemporaryDirectory() as scratch:
        steps = (
            *("egg_info", "--egg-base", scratch, "build", "--build-base", f"{scratch}/build"),
            *("bdist_egg", "--bdist-dir", f"{scratch}/egg", "--dist-dir", scratch),
        )
        # With -B it compiles nothing, since the node's Python may be another.
        command = [sys.executable, "-B", "setup.py", "--quiet", *steps]
        built = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        eggs = list(Path(scratch).glob("*.egg"))
        if built.returncode or not eggs:
            cause = (built.stderr.strip().splitlines() or ["it made no egg"])[-1]
            raise WebmineError(f"{folder / 'setup.py'} failed: {cause}")
        return _with_project_files(eggs[0], folder)


def write_setup(folder: Path) -> None:
    """Give a user's own project a setup.py, with which `scrapyd-deploy` packs its files too."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(read_text(folder / "scrapy.cfg"))
    settings = parser.get("settings", "default", fallback="")
    if not re.fullmatch(r"[\w.]+", settings) or settings.startswith("webmine."):
        raise InputError(
            f"{folder} has no setup.py, and its scrapy.cfg names no project's settings"
        )
    write_text(folder / "setup.py", SETUP.format(settings=settings))


def _with_project_files(egg: Path, folder: Path) -> bytes:
    """Add the configs and lists that the project's own setup.py may leave out."""
    with ZipFile(egg, "a", ZIP_DEFLATED, strict_timestamps=False) as archive:
        packed = set(archive.namelist())
        packages = {name.partition("/")[0] for name in packed if name.endswith("/__init__.py")}
        for top in () if "webmine_egg.py" in packed else ("configs", *packages):
            for path in sorted(folder.joinpath(top).rglob("*")):
                name = path.relative_to(folder).as_posix()
                if path.suffix.lower() in DATA_SUFFIXES and path.is_file() and name not in packed:
                    archive.write(path, name)
    return egg.read_bytes()


def _setuptools_release() -> int:
    try:
        return int(metadata.version("setuptools").partition(".")[0])
    except metadata.PackageNotFoundError:
        return 0
