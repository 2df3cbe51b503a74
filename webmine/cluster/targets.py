"""The nodes that scrapy.cfg names, read as scrapyd-deploy reads them."""

import configparser
import netrc
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from webmine.config.files import read_text
from webmine.errors import InputError, did_you_mean
from webmine.store.location import closest_project

_EXAMPLE = "[deploy:NAME] with url = http://HOST:6800/"


@dataclass(frozen=True)
class Target:
    """A `[deploy:NAME]` section of scrapy.cfg: where a Scrapyd server is, and its login."""

    name: str
    url: str
    project: str
    login: tuple[str, str] | None = field(default=None, repr=False)


def project_folder() -> Path:
    if folder := closest_project():
        return folder
    raise InputError("there is no scrapy.cfg here or above; run this in your Scrapy project")


def read_targets(folder: Path, names: Sequence[str] = ()) -> list[Target]:
    """Return the named targets, or all. `[deploy]` itself is one only when there is no other."""
    path, parser = folder / "scrapy.cfg", configparser.ConfigParser()
    try:
        parser.read_string(read_text(path), str(path))
        shared = dict(parser["deploy"]) if "deploy" in parser else {}
        sections = {
            section.removeprefix("deploy:").strip(): shared | dict(parser[section])
            for section in parser.sections()
            if section.startswith("deploy:")
        }
    except configparser.InterpolationError as error:  # its text would show a password
        raise InputError(f"{path}: [{error.section}] {error.option}: write % as %%") from None
    except configparser.Error as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
    if "url" in shared and (not sections or "default" in names):
        sections.setdefault("default", shared)
    if not sections:
        raise InputError(f"{path} names no node. Add a section {_EXAMPLE}")
    for name in names:
        if name not in sections:
            hint = did_you_mean(name, sections) or f" It has: {', '.join(sections)}."
            raise InputError(f'{path} has no node "{name}".{hint}')
    return [_target(path, name, sections[name]) for name in dict.fromkeys(names or sections)]


def _target(path: Path, name: str, written: dict[str, str]) -> Target:
    for key, value in written.items():
        for variable in re.findall(r"\$\{(\w+)\}", value):
            if variable not in os.environ:
                raise InputError(f'{path}: the {key} of "{name}" needs the variable {variable}')
    values = {key: os.path.expandvars(value) for key, value in written.items()}
    try:
        parts = urlsplit(values.get("url", ""))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise InputError(f'{path}: the node "{name}" needs a url, as in {_EXAMPLE}') from None
    login = None
    if values.get("username"):
        login = values["username"], values.get("password", "")
    elif parts.username:
        login = unquote(parts.username), unquote(parts.password or "")
    else:
        with suppress(OSError, netrc.NetrcParseError):
            if known := netrc.netrc().authenticators(parts.hostname):
                login = known[0], known[2]
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}/"
    return Target(name, url, values.get("project") or "webmine", login)
