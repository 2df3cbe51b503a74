"""Turn the focused spider's arguments and settings into a topic and a crawl that is ready to go."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webmine.errors import InputError
from webmine.focus.document import files_in, read_files
from webmine.focus.extra import require_focus_extra
from webmine.focus.topic import Topic, load_topic
from webmine.page.urls import is_web_url
from webmine.values.hashing import hash_bytes

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from webmine.focus.crawl import FocusedCrawl

TOPIC_ARGUMENTS = ("strategy", "budget", "wanted", "min_score", "query", "model", "download")
# Scrapy would close the spider at these limits before it has reported its results, so the spider
# applies them itself.
_LIMITS = {
    "WEBMINE_BUDGET": "budget",
    "CLOSESPIDER_PAGECOUNT": "budget",
    "CLOSESPIDER_ITEMCOUNT": "wanted",
}


def topic_of(config: Any, arguments: Mapping[str, Any], settings: BaseSettings) -> Topic:
    if not config:
        raise InputError("say what to look for: -a config=TOPIC.json")
    replaced = {name: arguments[name] for name in TOPIC_ARGUMENTS if name in arguments}
    if arguments.get("url") or arguments.get("urls"):
        replaced["start"] = [*filter(None, [arguments.get("url")]), *arguments.get("listed", ())]
    switch = str(replaced.get("download")).lower()
    if switch in ("true", "false"):
        replaced["download"] = switch == "true"
    topic = load_topic(config, **replaced)
    for setting, key in _LIMITS.items():
        if limit := int(take_over(settings, setting)):
            replaced[key] = min(limit, getattr(topic, key) or limit)
            topic = load_topic(config, **replaced)
    chosen = {
        "DOWNLOAD_DELAY": topic.politeness.delay,
        "CONCURRENT_REQUESTS_PER_DOMAIN": topic.politeness.concurrency,
        # The crawl's own frontier is the queue. Scrapy's holds only what is about to be sent.
        "SCHEDULER": "scrapy.core.scheduler.Scheduler",
    }
    settings.setdict({name: value for name, value in chosen.items() if value is not None}, "spider")
    return topic


def take_over(settings: BaseSettings, name: str) -> float:
    """Return a limit's value, and switch it off for the component that would act on it."""
    try:
        value = max(float(settings.get(name) or 0), 0)
        int(value)
    except (ValueError, OverflowError):
        raise InputError(f'{name} is "{settings.get(name)}", but must be a number') from None
    if value:
        settings.set(name, 0, settings.getpriority(name) or 0)
    return value


def crawl_for(topic: Topic) -> FocusedCrawl:
    """Create the crawl, with the saved model and the example files loaded."""
    require_focus_extra()
    from webmine.focus.crawl import FocusedCrawl
    from webmine.focus.graph import Role
    from webmine.focus.model import load_model

    crawl = FocusedCrawl(topic)
    if topic.model:
        load_model(Path(topic.model)).initialise(crawl)
    for role, entries in ((Role.EXAMPLE, topic.examples), (Role.NEGATIVE, topic.negatives)):
        for entry in entries:
            if "://" not in entry:
                for document in read_files(Path(entry)):
                    crawl.add(document, role)
            elif not is_web_url(entry):
                raise InputError(f'"{entry}" is neither an http(s) URL nor the path of a file')
    return crawl


def file_hashes(topic: Topic) -> list[int]:
    """Hash the files that `crawl_for` has read."""
    entries = (topic.model, *topic.examples, *topic.negatives)
    paths = [Path(entry) for entry in entries if entry and "://" not in entry]
    return [hash_bytes(file.read_bytes()) for path in paths for file in files_in(path)]
