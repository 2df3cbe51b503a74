"""The settings that the add-on gives a crawl, unless the user has chosen others."""

from typing import Any

from webmine.page.page import MAX_BODY_BYTES
from webmine.page.refresh import QUICK_SECONDS
from webmine.version import VERSION

POLITENESS: dict[str, Any] = {
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_PARSER": "webmine.downloader.robots_parser.ProductTokenRobotParser",
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_DELAY_JITTER": 0.0,
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 0.5,
    "DUPEFILTER_CLASS": "webmine.frontier.dupefilter.PageDupeFilter",
    "WEBMINE_MAX_WAIT": 900,
    "WEBMINE_HOST_FAILURES": 8,
    "WEBMINE_ROBOTS_MAX_AGE": 86_400,
    "WEBMINE_BUDGET": 0,
    "WEBMINE_SCOPE": "any",
    "WEBMINE_ALLOW": [],
    "WEBMINE_DENY": [],
    "WEBMINE_TRAP_GUARD": True,
    "WEBMINE_ALLOW_PRIVATE": False,
}
DEFAULTS: dict[str, Any] = {
    "USER_AGENT": f"webmine/{VERSION} (Scrapy)",
    "DOWNLOAD_MAXSIZE": MAX_BODY_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    "METAREFRESH_MAXDELAY": QUICK_SECONDS,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    "ITEM_PROCESSOR": "webmine.run.item_processor.JournalledPipelines",
    "LOG_FORMATTER": "webmine.log_formatter.QuickLogFormatter",
    "DOWNLOADER": "webmine.scrapy_internals.quick_downloader.QuickDownloader",
    "STATS_CLASS": "webmine.stats_collector.QuickStatsCollector",
    "WEBMINE_REVISIT": "always",
    **POLITENESS,
}
# Only webmine's own spiders promise that their requests are JSON and have an errback.
OWN_SPIDER_DEFAULTS: dict[str, Any] = {
    "SCHEDULER": "webmine.frontier.scheduler.FrontierScheduler",
    "REQUEST_FINGERPRINTER_CLASS": "webmine.frontier.dupefilter.Fingerprinter",
    "URLLENGTH_LIMIT": 65_536,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "WEBMINE_HOLD_BATCHES": True,
}
