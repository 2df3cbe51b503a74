"""Read a robots.txt as RFC 9309 says: choose the groups for one crawler, and match their rules.

Scrapy's parser, Protego, takes any group whose name begins a word of the User-Agent header, so a
group for "Scrapy" or "web" would stand in for ours. It also lets other records end a group.
Like that parser, this one accepts common misspellings, and a rule that lacks its colon.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

OWN_TOKEN = "webmine"

_LINE = re.compile(
    rb"\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<delay>crawl[- ]delay)"
    rb"|(?P<disallow>diss?all?ow|diasllow|disallaw))(?:\s*:|\s)",
    re.IGNORECASE,
)
# The RFC allows letters, "-" and "_". Real tokens have digits and dots too.
_TOKEN = re.compile(r"[\w-]+(?:\.[\w-]+)*", re.ASCII)
_AFTER_COMPATIBLE = re.compile(r"compatible;\s*(?!msie\b)(\w[^;)]*)")
_BROWSER_PRODUCTS = frozenset(
    {"mozilla", "applewebkit", "gecko", "firefox", "chrome", "chromium", "headlesschrome"}
    | {"safari", "version", "mobile", "edg", "edge", "opr", "crios", "fxios", "like"}
)
_SCHEME_AND_HOST = re.compile(r"^[a-z]+://[^/?#]*", re.IGNORECASE)


@lru_cache(maxsize=256)
def product_token(user_agent: str) -> str:
    """Return the crawler's name in a User-Agent header, or ours if that only names a browser.

    >>> product_token("Mozilla/5.0 (compatible; PriceBot/2.1; +https://example.org/bot)")
    'pricebot'
    """
    header = user_agent.strip().lower()
    if header == "*":
        return header
    names = re.sub(r"\([^)]*\)", " ", header).split()
    if header.startswith("mozilla/"):
        names = [*_AFTER_COMPATIBLE.findall(header), *names]
    tokens = (found[0] for found in map(_TOKEN.match, names) if found)
    return next((token for token in tokens if token not in _BROWSER_PRODUCTS), OWN_TOKEN)


class _Rule(NamedTuple):
    """An `Allow` or `Disallow` line. Of those that match, the greatest decides."""

    length: int
    allows: bool
    # The texts between its wildcards.
    pieces: tuple[str, ...]
    is_anchored: bool

    def matches(self, path: str) -> bool:
        """Each piece takes its first place, so no pattern can make this backtrack."""
        first, *others = self.pieces
        if not path.startswith(first):
            return False
        end = len(first)
        for piece in others:
            if (start := path.find(piece, end)) < 0:
                return False
            end = start + len(piece)
        if self.is_anchored:
            return path.endswith(others[-1]) if others else path == first
        return True


@dataclass
class _Group:
    agents: set[str] = field(default_factory=set)
    lines: list[tuple[bool, bytes]] = field(default_factory=list)
    # Crawl-delay is no rule and ends no list of agents, but it is meant for those above it.
    delays: dict[str, float] = field(default_factory=dict)


class RobotsRules:
    """What one robots.txt allows the crawler with one product token."""

    def __init__(self, body: bytes, token: str) -> None:
        groups = list(_groups(body, token))
        agent = token if any(token in group.agents for group in groups) else "*"
        chosen = [group for group in groups if agent in group.agents]
        rules = {_rule(*line) for group in chosen for line in group.lines if line[1]}
        self._rules = sorted(rules, reverse=True)
        self._starts = tuple({rule.pieces[0] for rule in rules})
        delays = [group.delays[agent] for group in chosen if agent in group.delays]
        self.crawl_delay = max(delays, default=None)

    def allows(self, url: str) -> bool:
        target = _SCHEME_AND_HOST.sub("", url).partition("#")[0]
        path = _normalized(target.encode(errors="replace"))
        path = path if path.startswith("/") else f"/{path}"
        if path == "/robots.txt" or not path.startswith(self._starts):
            return True
        return next((rule.allows for rule in self._rules if rule.matches(path)), True)


def _groups(body: bytes, token: str) -> Iterator[_Group]:
    """Yield the groups, with only the agents that concern `token`."""
    group = _Group()
    for line in body.removeprefix(b"\xef\xbb\xbf").splitlines():
        if not (found := _LINE.match(line)):
            continue
        value = line[found.end() :].partition(b"#")[0].strip()
        if found["agent"]:
            if group.lines:
                yield group
                group = _Group()
            group.agents |= {_agent(value)} & {token, "*"}
        elif not found["delay"]:
            group.lines.append((bool(found["allow"]), value))
        else:
            with suppress(ValueError):
                if 0 <= float(value) < inf:
                    group.delays = dict.fromkeys(group.agents, float(value)) | group.delays
    yield group


def _agent(value: bytes) -> str:
    """What follows the token, such as a version, is ignored."""
    if value.split()[:1] == [b"*"]:
        return "*"
    found = _TOKEN.match(value.decode("latin-1").lower().lstrip("*"))
    return found[0] if found else ""


def _rule(allows: bool, pattern: bytes) -> _Rule:
    is_anchored = pattern.endswith(b"$")
    pieces = tuple(map(_normalized, pattern.removesuffix(b"$").split(b"*")))
    return _Rule(len("*".join(pieces)) + is_anchored, allows, pieces, is_anchored)


def _normalized(text: bytes) -> str:
    """Spell each octet in one way. Only "/" means something else than its escape does."""
    segments = (unquote_to_bytes(segment) for segment in text.split(b"/"))
    return "/".join(quote(segment, safe="!$&'()*+,:;=?@[]") for segment in segments)
