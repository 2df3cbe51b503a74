"""Ask for evidence before a run of a config removes records or blanks their values."""

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured

from webmine import counters
from webmine.crawler_component import CrawlerComponent
from webmine.evidence.rechecks import list_check, page_check
from webmine.evidence.review import Review, review_of
from webmine.run.run import Run, run_of
from webmine.run.spider_protocol import ConfigSpider, spider_of
from webmine.run.verdict import DoubtFacts, RunFacts, judge
from webmine.signals import run_judged
from webmine.store import runs
from webmine.traversal.joining import NextRequest

# A run asks for at most as many pages of missing records as it has read, but may ask for these.
LEAST_PAGE_CHECKS = 100


class RemovalCheck(CrawlerComponent):
    """Looks for missing records when the crawl runs out of requests, and then plans the history.

    Its requests go through the frontier, so a resumed or shared run makes each of them once.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not isinstance(crawler.spider, ConfigSpider):
            raise NotConfigured
        self._spider: ConfigSpider = crawler.spider
        self._sent: set[tuple[str, str]] = set()
        # The review that left nothing to ask. It holds if the spider closes at once.
        self._last_review: Review | None = None
        crawler.signals.connect(self._opened, signals.spider_opened)

    def _opened(self) -> None:
        run = run_of(self._crawler)
        if run and run.worker_id is not None:
            self._run: Run = run
            self._crawler.signals.connect(self._look_for_missing, signals.spider_idle)
            self._crawler.signals.connect(self._plan, run_judged)

    def _look_for_missing(self) -> None:
        run = self._run
        self._last_review = None
        if run.store.is_scratch or run.facts.is_pool_worker or run.facts.is_offline:
            return
        counts = run.look_up(lambda db: runs.counts_of(db, run.id)) or run.counts
        facts = RunFacts("finished", counts, spider=spider_of(self._crawler).verdict_facts())
        if run.facts.is_under_redis or not judge(facts).complete:
            return
        review = review_of(run, self._spider.crawl_shape, is_complete=True)
        if review is None:
            return
        room = max(LEAST_PAGE_CHECKS, counts[counters.PAGES_READ]) - review.answers
        own_pages = self._spider.crawl_shape.own_pages
        pages = [page_check(missing, own_pages) for missing in review.to_ask[: max(room, 0)]]
        # A page's answer may make the second reading of a whole list needless.
        if self._send(pages) or self._send(list(map(list_check, review.to_read_again))):
            raise DontCloseSpider
        self._last_review = review

    def _send(self, checks: list[NextRequest]) -> bool:
        new = [check for check in checks if (check.url, check.state.position) not in self._sent]
        self._sent.update((check.url, check.state.position) for check in new)
        for request in self._spider.requests_for(new):
            self._crawler.engine.crawl(request)
        return bool(new)

    def _plan(self) -> None:
        run, verdict = self._run, judge(self._run.facts)
        if not verdict.enters_history:
            return
        review = self._last_review if verdict.complete else None
        review = review or review_of(run, self._spider.crawl_shape, verdict.complete)
        if review is None:
            return
        findings = review.findings
        run.history_plan = findings.plan
        run.details |= review.details
        doubts = DoubtFacts(tuple(findings.warnings), len(findings.plan.doubts), run.stored.dataset)
        run.add_facts(doubts=doubts)
