"""Find the JSON that `config=` stands for: a path, a name in `configs/`, or the JSON itself."""

import os
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, NamedTuple

from webmine.config.files import parse_json, read_json
from webmine.config.project_files import find_file, is_in_egg
from webmine.errors import InputError, did_you_mean
from webmine.page.decoding import decode

SHIPPED_PACKAGE = "webmine.configs"


class ConfigSource(NamedTuple):
    """A config's JSON, its label for messages, its name, and the folder of its relative paths."""

    document: Any
    label: str
    name: str | None
    folder: Path


def read_source(source: str | os.PathLike[str] | dict[str, Any]) -> ConfigSource:
    if isinstance(source, dict):
        return ConfigSource(source, "config", None, Path())
    text = os.fspath(source).lstrip("\ufeff")
    if text.lstrip().startswith("{"):
        return ConfigSource(parse_json(text, "config"), "config", None, Path())
    name = text.removesuffix(".json")
    shipped = shipped_configs()
    # On a Scrapyd node, what was deployed outranks whatever lies in the daemon's folder.
    if "SCRAPYD_EGG" in os.environ and name.removeprefix("configs/") in shipped:
        return _shipped_source(name.removeprefix("configs/"), shipped)
    if path := find_file(text, f"{name}.json", f"configs/{name}.json"):
        return ConfigSource(read_json(path), str(path), path.stem, path.parent)
    if name in shipped:
        return _shipped_source(name, shipped)
    nearby = [str(path) for path in Path().glob("*.json")]
    hint = did_you_mean(text, [*nearby, *shipped])
    if is_in_egg():
        hint += " The egg lacks it: deploy with `webmine cluster deploy`, or list it in setup.py."
    raise InputError(f"{text}: there is no such file, and no such name in configs/.{hint}")


def _shipped_source(name: str, shipped: dict[str, Traversable]) -> ConfigSource:
    document = parse_json(decode(shipped[name].read_bytes(), "utf-8").text, name)
    return ConfigSource(document, name, name, Path(str(shipped[name])).parent)


def shipped_configs() -> dict[str, Traversable]:
    files = resources.files(SHIPPED_PACKAGE).iterdir()
    return {file.name.removesuffix(".json"): file for file in files if file.name.endswith(".json")}
