"""Every middleware, extension and pipeline of webmine, with its place in Scrapy's order.

They are named by their paths, so that one which a crawl does not use is never imported.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

# The add-on merges these tables into the settings of the same names.
DOWNLOADER_MIDDLEWARES: dict[str, int | None] = {
    "webmine.middlewares.selection.SelectionMiddleware": 50,
    "webmine.middlewares.addresses.AddressMiddleware": 60,
    "webmine.middlewares.robots.RobotsMiddleware": 100,
    "webmine.middlewares.redirects.MetaRefreshMiddleware": 580,
    "webmine.middlewares.redirects.RedirectMiddleware": 600,
    "webmine.middlewares.start_timeout.StartTimeoutMiddleware": 610,
    "webmine.middlewares.revisit.RevisitMiddleware": 950,
    # These come after the caches, whose answers cost no wait and see no secret.
    "webmine.middlewares.pace.PaceMiddleware": 960,
    "webmine.middlewares.addresses.RebindingMiddleware": 965,
    "webmine.middlewares.credentials.CredentialsMiddleware": 970,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
}
SPIDER_MIDDLEWARES: dict[str, int | None] = {
    "webmine.middlewares.journal.JournalMiddleware": 1,
    "webmine.middlewares.depth.DepthMiddleware": 900,
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
}
EXTENSIONS: dict[str, int | None] = {
    # The run goes first: its verdict must stand before the feeds are stored.
    "webmine.extensions.run_lifecycle.RunLifecycle": -20,
    "webmine.extensions.removal_check.RemovalCheck": -17,
    "webmine.extensions.drift_monitor.DriftMonitor": -15,
    "webmine.extensions.reporting.Reporting": -10,
    "webmine.extensions.feed_export.GuardedFeedExporter": 0,
    "webmine.extensions.close_spider.CloseSpiderLimits": 0,
    "scrapy.extensions.feedexport.FeedExporter": None,
    "scrapy.extensions.closespider.CloseSpider": None,
}
FEED_STORAGES: dict[str, str] = {
    **dict.fromkeys(("", "file"), "webmine.output.file_storage.GuardedFileStorage"),
    **dict.fromkeys(("ftp", "ftps"), "webmine.output.remote_storages.GuardedFtpStorage"),
    "s3": "webmine.output.remote_storages.GuardedS3Storage",
    "gs": "webmine.output.remote_storages.GuardedGcsStorage",
    **dict.fromkeys(("postgresql", "postgres"), "webmine.output.remote_storages.PostgresqlStorage"),
}
ITEM_PIPELINES: dict[str, int | None] = {
    "webmine.pipelines.clean.CleanPipeline": 10,
    "webmine.pipelines.validate.ValidatePipeline": 20,
    "webmine.pipelines.dedupe.DedupePipeline": 30,
    "webmine.pipelines.store.StorePipeline": 1000,
}


class OptionalComponent(NamedTuple):
    """A component that is switched on or off for some crawls only."""

    setting: str
    path: str
    order: int | None = None

    def enable(self, settings: BaseSettings, priority: str = "spider") -> None:
        settings[self.setting].set(self.path, self.order, priority)

    def disable(self, settings: BaseSettings, priority: str = "spider") -> None:
        settings[self.setting].set(self.path, None, priority)


def _downloader(path: str, order: int) -> OptionalComponent:
    return OptionalComponent("DOWNLOADER_MIDDLEWARES", path, order)


DEAD_ENDS = _downloader("webmine.middlewares.dead_ends.DeadEndMiddleware", 55)
# After retries and redirects on the way back, and before cookies on the way out.
LOGIN = _downloader("webmine.middlewares.login.LoginMiddleware", 540)
# Before Scrapy's HttpCompressionMiddleware, at 590, offers its encodings.
FIRST_BYTES = _downloader("webmine.middlewares.first_bytes.FirstBytesMiddleware", 585)
OFFLINE = _downloader("webmine.middlewares.offline.OfflineMiddleware", 949)
# These would look a host up, ask for robots.txt or store a page.
NOT_OFFLINE = [
    _downloader(path, order)
    for path, order in DOWNLOADER_MIDDLEWARES.items()
    if order and path.split(".")[2] in ("addresses", "robots", "revisit", "pace")
]
# Between the re-visit middleware and the pace, so that what these two change is what is stored.
SECRET_MASKING = _downloader("webmine.middlewares.secret_masking.SecretMaskingMiddleware", 952)
RENDER = _downloader("webmine.middlewares.render.RenderMiddleware", 955)
# The last before the pace, so that its answers cost no wait and are otherwise like downloads.
EXPLORED_PAGES = _downloader("webmine.middlewares.explored.ExploredPagesMiddleware", 958)
FEED_DISCOVERY = OptionalComponent(
    "SPIDER_MIDDLEWARES", "webmine.middlewares.feed_discovery.FeedDiscoveryMiddleware", 40
)
FILES = OptionalComponent("ITEM_PIPELINES", "webmine.pipelines.files.FilesPipeline", 25)
# Before the run, which must not begin if its alerts cannot be sent.
ALERTS = OptionalComponent("EXTENSIONS", "webmine.extensions.alert_sender.AlertSender", -25)
STATUS_FILE = OptionalComponent("EXTENSIONS", "webmine.extensions.status_file.StatusFile", -5)
NO_OUTPUT = OptionalComponent("EXTENSIONS", "webmine.extensions.feed_export.NoOutput", 0)
FEED_EXPORT = OptionalComponent("EXTENSIONS", "webmine.extensions.feed_export.GuardedFeedExporter")
REPORTING = OptionalComponent("EXTENSIONS", "webmine.extensions.reporting.Reporting")
