"""Obey robots.txt as RFC 9309 says.

A 4xx allows everything. A 5xx or no answer allows nothing: the file is tried again for a few
seconds, and then the host's pages fail with the cause. Rules that were read before outlast a
failed refresh. Crawl-delay is handed to the pace middleware.
"""

import time
from dataclasses import dataclass
from itertools import count

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.internet.defer import Deferred

from webmine.crawler_component import CrawlerComponent
from webmine.downloader.failure_messages import cause_of, is_bad_certificate
from webmine.downloader.refusals import (
    Disallowed,
    PrivateAddress,
    RefusedRequest,
    RobotsUnreachable,
)
from webmine.downloader.waiting_requests import WaitingRequests
from webmine.meta_keys import CRAWL_DELAY, IS_ROBOTS, MAY_BE_PRIVATE
from webmine.middlewares.credentials import CredentialsMiddleware
from webmine.page.urls import is_web_url, origin_of, resolve
from webmine.policies.health import is_trouble
from webmine.setting_values import is_on, is_set_by_user, number

MAX_FILE_BYTES = 512 * 1024
MAX_REDIRECTS = 10
TIMEOUT = 10.0
TRIES_WHILE_BUSY = 5
TRIES_WITHOUT_ANSWER = 3
NO_NEW_TRY_AFTER = 8.0
FAILURE_KEPT_FOR = 60.0
_PRIORITY = 1_000

_Origin = tuple[str, str, int]


@dataclass(frozen=True)
class _Robots:
    expires: float
    parser: RobotParser | None = None
    refusal: RefusedRequest | None = None


class RobotsMiddleware(CrawlerComponent):
    """Refuses what robots.txt disallows. It replaces Scrapy's RobotsTxtMiddleware."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        if not is_on(settings, "ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._stats = crawler.stats
        self._parser_class = load_object(settings["ROBOTSTXT_PARSER"])
        self._own_agent: str | None = settings["ROBOTSTXT_USER_AGENT"]
        self._usual_agent: str = settings["USER_AGENT"] or "*"
        self._max_age = number(settings, "WEBMINE_ROBOTS_MAX_AGE")
        self._timeout = number(settings, "DOWNLOAD_TIMEOUT") or TIMEOUT
        if not is_set_by_user(settings, "DOWNLOAD_TIMEOUT"):
            self._timeout = min(self._timeout, TIMEOUT)
        self._waiting_requests = WaitingRequests(crawler)
        self._known: dict[_Origin, _Robots] = {}
        self._waiting: dict[_Origin, list[Deferred[_Robots]]] = {}

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") or not request.url.startswith("http"):
            return
        origin = origin_of(request.url)
        robots = self._known.get(origin)
        if robots is None or robots.expires <= time.monotonic():
            robots = await self._wait_for(origin, request)
        if robots.refusal:
            raise type(robots.refusal)(str(robots.refusal)).counted(self._stats)
        crawl_delay = None
        if robots.parser:
            agent = self._agent_of(request)
            if not robots.parser.allowed(request.url, agent):
                self._stats.inc_value("robotstxt/forbidden")
                raise Disallowed("robots.txt disallows it").counted(self._stats)
            crawl_delay = robots.parser.crawl_delay(agent)
        request.meta[CRAWL_DELAY] = crawl_delay or 0.0

    def _agent_of(self, request: Request) -> str | bytes:
        """Return the name that the site will see, which a config's `headers` may give."""
        if self._own_agent:
            return self._own_agent
        credentials = self._crawler.get_downloader_middleware(CredentialsMiddleware)
        configured = credentials and credentials.user_agent_for(request)
        return configured or request.headers.get(b"User-Agent") or self._usual_agent

    async def _wait_for(self, origin: _Origin, request: Request) -> _Robots:
        if origin in self._waiting:
            waiter: Deferred[_Robots] = Deferred()
            self._waiting[origin].append(waiter)
            self._waiting_requests.add(1)
            return await maybe_deferred_to_future(waiter)
        self._waiting[origin] = []
        robots = _Robots(0.0, refusal=RobotsUnreachable("robots.txt cannot be read"))
        try:
            robots = self._known[origin] = await self._refresh(origin, request)
        finally:
            waiters = self._waiting.pop(origin)
            self._waiting_requests.add(-len(waiters))
            for waiter in waiters:
                waiter.callback(robots)
        return robots

    async def _refresh(self, origin: _Origin, request: Request) -> _Robots:
        try:
            parser = await self._read(request)
        except RefusedRequest as refusal:
            expires = time.monotonic() + min(FAILURE_KEPT_FOR, self._max_age)
            earlier = self._known.get(origin)
            if earlier and not earlier.refusal:
                return _Robots(expires, earlier.parser)
            return _Robots(expires, refusal=refusal)
        return _Robots(time.monotonic() + self._max_age, parser)

    async def _read(self, request: Request) -> RobotParser | None:
        """The pace middleware makes each new try wait, and honours Retry-After."""
        started = time.monotonic()
        for tries in count(1):
            try:
                response = await self._download(request)
            except PrivateAddress as refusal:
                raise RobotsUnreachable(f"robots.txt is not read: {refusal}") from None
            except RefusedRequest:
                raise
            except IgnoreRequest:  # such as an offline HTTP cache
                return None
            except Exception as error:
                is_late = time.monotonic() - started > NO_NEW_TRY_AFTER
                if tries >= TRIES_WITHOUT_ANSWER or is_late or is_bad_certificate(error):
                    cause = f"{cause_of(error)} (when asked for robots.txt)"
                    raise RobotsUnreachable(cause) from None
                continue
            is_late = tries > 1 and time.monotonic() - started > NO_NEW_TRY_AFTER
            if not is_trouble(response.status) or tries >= TRIES_WHILE_BUSY or is_late:
                break
        if response.status >= 500:
            cause = f"robots.txt answers {response.status}, which forbids crawling for now"
            raise RobotsUnreachable(cause)
        return await self._parse(response, request) if response.status < 300 else None

    async def _download(self, page: Request) -> Response:
        url = resolve(page.url, "/robots.txt") or page.url
        meta = {key: page.meta[key] for key in (MAY_BE_PRIVATE, "proxy") if key in page.meta}
        meta |= {IS_ROBOTS: True, "download_timeout": self._timeout}
        meta |= dict.fromkeys(("dont_obey_robotstxt", "dont_redirect", "dont_retry"), True)
        for _ in range(1 + MAX_REDIRECTS):
            request = Request(url, NO_CALLBACK, priority=_PRIORITY, meta=meta, dont_filter=True)
            self._stats.inc_value("robotstxt/request_count")
            # For the page; the request for robots.txt takes its place.
            self._waiting_requests.add(1)
            try:
                response = await self._crawler.engine.download_async(request)
            finally:
                self._waiting_requests.add(-1)
            self._stats.inc_value("robotstxt/response_count")
            self._stats.inc_value(f"robotstxt/response_status_count/{response.status}")
            location = response.headers.get("Location") if 300 <= response.status < 400 else None
            target = location and resolve(url, location.decode("utf-8", "replace"))
            if not target or not is_web_url(target):
                break
            url, meta[MAY_BE_PRIVATE] = target, request.meta.get(MAY_BE_PRIVATE, False)
        return response

    async def _parse(self, response: Response, page: Request) -> RobotParser:
        body = response.body
        if body.startswith((b"\xff\xfe", b"\xfe\xff")):
            body = body.decode("utf-16", "replace").encode()
        if len(body) > MAX_FILE_BYTES:  # half a line could be a wider rule than the whole
            body = body[: max(body.rfind(end, 0, MAX_FILE_BYTES + 1) for end in (b"\n", b"\r")) + 1]
        parser: RobotParser = build_from_crawler(self._parser_class, self._crawler, body)
        await self._crawler.signals.send_catch_log_async(
            signals.robots_parsed, robotparser=parser, request=page
        )
        return parser
