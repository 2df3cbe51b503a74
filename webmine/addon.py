"""The Scrapy add-on: it puts webmine's components and defaults into a crawler's settings.

Everything is set at add-on priority, so a project's settings, a spider's and `-s` all win.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.utils.conf import closest_scrapy_cfg

from webmine import components, scrapy_internals
from webmine.crawler_component import CrawlerComponent
from webmine.defaults import DEFAULTS, OWN_SPIDER_DEFAULTS
from webmine.exporters.formats import EXPORTERS
from webmine.old_paths import current_path
from webmine.run.spider_protocol import has_own_spider
from webmine.scrapy_internals.quick_signals import use_quick_signals
from webmine.store.location import OFF

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

_ORDERED_COMPONENTS = {
    "DOWNLOADER_MIDDLEWARES": components.DOWNLOADER_MIDDLEWARES,
    "SPIDER_MIDDLEWARES": components.SPIDER_MIDDLEWARES,
    "EXTENSIONS": components.EXTENSIONS,
    "ITEM_PIPELINES": components.ITEM_PIPELINES,
}
_HANDLERS: dict[str, Mapping[str, Any]] = {
    "FEED_EXPORTERS": EXPORTERS,
    "FEED_STORAGES": components.FEED_STORAGES,
    # A link on a site must not be able to read this machine's files.
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
}
_HTTP_HANDLERS = dict.fromkeys(
    ("http", "https"), "webmine.downloader.connections.BoundedHttpHandler"
)


class Addon(CrawlerComponent):
    """Serves webmine's spiders and their subclasses; with WEBMINE_FOR_ALL_SPIDERS, any spider."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        """Let `scrapy crawl generic` find its spider in another project too."""
        modules = settings.getlist("SPIDER_MODULES")
        if "webmine.spiders" not in modules:
            priority = settings.getpriority("SPIDER_MODULES") or 0
            settings.set("SPIDER_MODULES", ["webmine.spiders", *modules], priority)
        settings.set("SPIDER_LOADER_CLASS", "webmine.spider_loader.LazySpiderLoader", "addon")

    def update_settings(self, settings: BaseSettings) -> None:
        crawler, is_own_spider = self._crawler, has_own_spider(self._crawler)
        for name in _ORDERED_COMPONENTS:
            _rename_old_paths(settings[name])
        if settings.getbool("WEBMINE_FIND_FEEDS"):
            finder = components.FEED_DISCOVERY
            _add_components(settings[finder.setting], {finder.path: finder.order})
        if not is_own_spider and not settings.getbool("WEBMINE_FOR_ALL_SPIDERS"):
            return
        if crawler.spider is None:  # `scrapy shell`, which has no run for the components
            settings.set("USER_AGENT", DEFAULTS["USER_AGENT"], "addon")
            return
        if scrapy_internals.is_trial_command(crawler):  # trying out a page is no run to remember
            settings.set("WEBMINE_STORE", OFF, "cmdline")
            _add_components(settings["EXTENSIONS"], {components.REPORTING.path: None})
        _place_http_cache(settings)
        if not settings.getdict("ITEM_PIPELINES"):
            # Scrapy starts this many tasks for every page, and our pipelines never wait.
            settings.set("CONCURRENT_ITEMS", 4, "addon")
        if settings.getbool("WEBMINE_QUICK_SIGNALS", True):
            use_quick_signals(crawler)
        settings.setdict(DEFAULTS, "addon")
        if is_own_spider:
            settings.setdict(OWN_SPIDER_DEFAULTS, "addon")
        for name, ours in (*_ORDERED_COMPONENTS.items(), *_HANDLERS.items()):
            _add_components(settings[name], ours)
        if settings.getbool("TWISTED_REACTOR_ENABLED"):  # without it, Scrapy has another handler
            scrapy_internals.import_http_handler()
            _add_components(settings["DOWNLOAD_HANDLERS"], _HTTP_HANDLERS)
        scrapy_internals.unlist_disabled_extensions(settings)


def _place_http_cache(settings: BaseSettings) -> None:
    """Scrapy gives up on its cache when it has a project's settings but no scrapy.cfg."""
    if settings.getbool("HTTPCACHE_ENABLED") and not closest_scrapy_cfg():
        folder = Path(".scrapy", settings["HTTPCACHE_DIR"]).absolute()
        settings.set("HTTPCACHE_DIR", str(folder), settings.getpriority("HTTPCACHE_DIR") or 0)


def _rename_old_paths(listed: BaseSettings) -> None:
    """Let a setting move or switch off a component under the path of an earlier release."""
    for old in [key for key in listed if isinstance(key, str) and current_path(key) != key]:
        new, priority = current_path(old), listed.getpriority(old) or 0
        order = listed.pop(old)
        if new not in listed or priority > (listed.getpriority(new) or 0):
            listed.set(new, order, priority)


def _add_components(listed: BaseSettings, ours: Mapping[str, Any]) -> None:
    """Add each component that the user has not named, by its path or by its class."""
    named = {key if isinstance(key, str) else f"{key.__module__}.{key.__name__}" for key in listed}
    for key, value in ours.items():
        if key not in named:
            listed.set(key, value, "addon")
