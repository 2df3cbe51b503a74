"""Send a config's alerts when its run has ended."""

import logging

from scrapy.crawler import Crawler

from webmine.alerts.destinations import check_destinations
from webmine.alerts.outbox import send_due
from webmine.crawler_component import CrawlerComponent
from webmine.errors import InputError, StoreError
from webmine.run.run import Run
from webmine.run.spider_protocol import config_spider_of
from webmine.signals import run_ended
from webmine.store.location import OFF, store_location

logger = logging.getLogger(__name__)


class AlertSender(CrawlerComponent):
    """Refuses a crawl whose alerts could not be sent, and sends all that wait at its end."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        alerts = config_spider_of(crawler).rules.config.alerts
        try:
            if store_location(crawler.settings.get("WEBMINE_STORE")) == OFF:
                raise InputError("alerts need the store, and WEBMINE_STORE is off")
            check_destinations({name: None for alert in alerts for name in alert.to})
        except InputError as error:
            raise InputError(f"{error}. -s WEBMINE_ALERTS=0 crawls without them") from None
        crawler.signals.connect(self._send, run_ended)

    def _send(self, run: Run) -> None:
        try:
            if not run.facts.is_pool_worker:
                send_due(run.store)
        except StoreError as error:
            logger.warning("The alerts wait for a later run: %s", error)
