"""What webmine's components may ask of a spider.

They never import a spider. They get it from `spider_of`, which wraps a spider that is not
webmine's, or from `config_spider_of` if they are only enabled for a config.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from webmine.run.verdict import SpiderFacts, Verdict
from webmine.store.runs import RunPlan

if TYPE_CHECKING:
    from scrapy import Request, Spider
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from webmine.config.fields import Field
    from webmine.config.secrets import Secrets
    from webmine.evidence.review import CrawlShape
    from webmine.page.page import Page
    from webmine.rules import Rules
    from webmine.traversal.access import SiteAccess
    from webmine.traversal.joining import NextRequest
    from webmine.values.columns import Column

# Headers by scheme, host and port.
HeadersByOrigin = Mapping[tuple[str, str, int], Mapping[str, str]]


class CrawlSpider:
    """Any spider, as the components see it. Its defaults suit one that knows nothing of webmine."""

    name: str
    arguments: dict[str, Any]
    # The fields whose edits, types and `required` the pipelines apply.
    fields: Sequence[Field] = ()
    # The output's columns, and whether a record can have no others.
    columns: Sequence[Column] = ()
    declares_all_columns = False
    # The columns that tell which record is which, from run to run.
    key: Sequence[str] = ()
    # A run in which `records/matched` stays 0 has failed.
    needs_records = False
    # Several processes can share its run.
    takes_workers = False
    # The outcomes of a page that are worth a warning; the others are logged at INFO.
    warns_of: tuple[str, ...] = ("failed",)

    def plan_run(self) -> RunPlan:
        return RunPlan(self.name, self.name)

    def private_headers_of(self, request: Request) -> HeadersByOrigin:
        """Give the headers, by origin, that may be added to a request as it is sent."""
        raise NotImplementedError

    def verdict_facts(self) -> SpiderFacts:
        """Say what the verdict must know of this spider."""
        return SpiderFacts(needs_records=self.needs_records)

    def review(self, verdict: Verdict, counts: Counter[str]) -> Verdict:
        """Hook: return the verdict that the counts give, or another one."""
        return verdict

    def summary(self, counts: Counter[str]) -> Iterable[str]:
        """Give lines for the closing summary, from the whole run's counts."""
        return ()


@runtime_checkable
class ConfigSpider(Protocol):
    """A spider that runs a config, as rendering, signing in and the drift check see it."""

    rules: Rules
    access: SiteAccess
    secrets: Secrets
    parameters: dict[str, Any]
    crawl_shape: CrawlShape

    def page_of(self, response: Response) -> Page: ...

    def requests_for(self, wanted: Iterable[NextRequest]) -> Iterable[Request]: ...


class _PlainSpiderAdapter(CrawlSpider):
    def __init__(self, spider: Spider) -> None:
        self._spider, self.name, self.arguments = spider, spider.name, {}

    def private_headers_of(self, request: Request) -> HeadersByOrigin:
        return getattr(self._spider, "private_headers", None) or {}


def has_own_spider(crawler: Crawler) -> bool:
    """Tell whether the crawler's spider is one of webmine's, or a subclass of one."""
    return issubclass(crawler.spidercls, CrawlSpider)


def spider_of(crawler: Crawler) -> CrawlSpider:
    spider = crawler.spider
    assert spider is not None
    return spider if isinstance(spider, CrawlSpider) else _PlainSpiderAdapter(spider)


def config_spider_of(crawler: Crawler) -> ConfigSpider:
    assert isinstance(crawler.spider, ConfigSpider), "this component needs the generic spider"
    return crawler.spider


def attributes_of(crawler: Crawler) -> dict[str, Any]:
    """Return the spider's attributes, which Scrapy fills a feed's URI from."""
    attributes = {}
    for name in dir(crawler.spider):
        with suppress(Exception):  # a property that needs the crawl to have started
            attributes[name] = getattr(crawler.spider, name)
    return attributes


def allowed_domains_of(crawler: Crawler) -> Sequence[str]:
    """Scrapy's `Spider` does not declare this attribute, and a spider may change it as it runs."""
    return getattr(crawler.spider, "allowed_domains", None) or ()
