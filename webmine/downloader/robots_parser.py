"""webmine's reading of robots.txt, as a class for Scrapy's ROBOTSTXT_PARSER."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser
from scrapy.utils.python import to_unicode

from webmine.policies.robots import RobotsRules, product_token


class ProductTokenRobotParser(RobotParser):
    """Obeys the groups that name the user agent's product token, or else those for `*`."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        self._by_token: dict[str, RobotsRules] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(robotstxt_body)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._rules(user_agent).allows(to_unicode(url))

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._rules(user_agent).crawl_delay

    def _rules(self, user_agent: str | bytes) -> RobotsRules:
        token = product_token(to_unicode(user_agent, "latin-1"))
        if token not in self._by_token:
            self._by_token[token] = RobotsRules(self._body, token)
        return self._by_token[token]
