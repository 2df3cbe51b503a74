"""Check the -o or -O of a command that fetches pages before it starts its crawl."""

import os
from collections.abc import Mapping

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from webmine import components
from webmine.exporters.formats import EXPORTERS
from webmine.output.checks import check_outputs


def check_target(uri: str, format: str, appending: bool, given: Mapping[str, str]) -> None:
    """Raise `InputError` if a crawl with the `given` settings would refuse this output."""
    if uri == "-" or "%(" in uri:  # only the spider knows what a placeholder stands for
        return
    settings = Settings()
    settings.setdict({"FEED_STORAGES": components.FEED_STORAGES, "FEED_EXPORTERS": EXPORTERS}, 1)
    settings.setmodule(os.environ.get("SCRAPY_SETTINGS_MODULE", "webmine.settings"))
    settings.setdict(dict(given), "cmdline")
    settings.set("FEEDS", {uri: {"format": format, "overwrite": not appending}}, "cmdline")
    crawler = Crawler(Spider, settings)
    crawler.spider = Spider("generic")
    check_outputs(crawler)
