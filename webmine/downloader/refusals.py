"""Why a request was not sent. An errback finds one of these in its failure."""

from typing import Self

from scrapy.exceptions import IgnoreRequest
from scrapy.statscollectors import StatsCollector


class RefusedRequest(IgnoreRequest):
    """webmine did not send a request. Its `str()` is a one-line cause for the user."""

    reason = "refused"
    """A short name, under which the stats count it: `webmine/refused/<reason>`."""
    is_failure = False
    """Whether the page counts as failed, rather than as skipped on purpose."""

    def counted(self, stats: StatsCollector) -> Self:
        stats.inc_value(f"webmine/refused/{self.reason}")
        return self


class Disallowed(RefusedRequest):
    """robots.txt disallows the URL."""

    reason = "robots"


class RobotsUnreachable(RefusedRequest):
    """robots.txt could not be read, so nothing on the host is allowed."""

    reason = "robots_unreachable"
    is_failure = True


class HostGivenUp(RefusedRequest):
    """The host has failed too often, or asks for too long a wait."""

    reason = "host_given_up"
    is_failure = True


class MissingLogin(RefusedRequest):
    """A feed's login is in an environment variable that the poll does not have."""

    reason = "login"
    is_failure = True


class NotStored(RefusedRequest):
    """The crawl is offline, and the store has no copy of the page."""

    reason = "offline"
    is_failure = True


class OutOfScope(RefusedRequest):
    """The URL is outside `allowed_domains`, WEBMINE_SCOPE, WEBMINE_ALLOW or WEBMINE_DENY."""

    reason = "scope"


class TooDeep(RefusedRequest):
    """The URL is more than DEPTH_LIMIT links from a start URL."""

    reason = "depth"


class Trap(RefusedRequest):
    """The URL looks like part of an endless space of URLs."""

    reason = "trap"


class OverBudget(RefusedRequest):
    """WEBMINE_BUDGET is spent."""

    reason = "budget"


class NotWeb(RefusedRequest):
    """The URL, or the one that it redirects to, is not http or https."""

    reason = "scheme"


class PrivateAddress(RefusedRequest):
    """A public site leads to a private address."""

    reason = "private"


class Stopping(RefusedRequest):
    """The crawl is shutting down. The page was not tried, and a resumed run asks for it again."""

    reason = "stopping"


class TooManyRedirects(RefusedRequest):
    """The URL redirects more than REDIRECT_MAX_TIMES times."""

    reason = "redirects"
    is_failure = True
