"""Find spiders as Scrapy does, without importing those of webmine that a crawl does not use."""

from __future__ import annotations

import builtins
from functools import cached_property
from importlib.util import find_spec
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Self

from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader

if TYPE_CHECKING:
    from scrapy import Request, Spider
    from scrapy.settings import BaseSettings

OWN_SPIDERS = "webmine.spiders"
# Importing these takes longer than a small crawl does.
_SELDOM_USED = {"explore", "feeds", "poll", "sample", "focused"}
_SELDOM_USED |= {f"focused_{part}" for part in ("arguments", "dispatcher", "memory", "search")}


class LazySpiderLoader:
    """The SPIDER_LOADER_CLASS. It looks through all modules only for a spider that it lacks."""

    def __init__(self, settings: BaseSettings) -> None:
        self._settings = settings
        usual = [part for name in settings.getlist("SPIDER_MODULES") for part in _usual_parts(name)]
        warn_only = settings["SPIDER_LOADER_WARN_ONLY"]
        self._usual = SpiderLoader(
            Settings({"SPIDER_MODULES": usual, "SPIDER_LOADER_WARN_ONLY": warn_only})
        )

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        return cls(settings)

    def load(self, spider_name: str) -> type[Spider]:
        return (self._usual if spider_name in self._usual.list() else self._all).load(spider_name)

    def list(self) -> builtins.list[str]:
        return self._all.list()

    def find_by_request(self, request: Request) -> builtins.list[str]:
        return self._all.find_by_request(request)

    @cached_property
    def _all(self) -> SpiderLoader:
        return SpiderLoader(self._settings)


def _usual_parts(package: str) -> list[str]:
    spec = find_spec(package) if package == OWN_SPIDERS else None
    if spec is None:
        return [package]
    modules = iter_modules(spec.submodule_search_locations)
    return [f"{package}.{module.name}" for module in modules if module.name not in _SELDOM_USED]
