"""The addresses of feeds and entries: how they are written, and when two are one."""

import re

from webmine.feeds.content import MAX_URL_LENGTH
from webmine.page.urls import canonical, is_web_url, resolve, without_tracking, without_www

# `feed://host/path` stands for http; `feed:https://host/path` holds the whole URL.
FEED_SCHEME = re.compile(
    r"\s*(?:feeds?|rss|itpc|pcast|podcast):(?:(?://)?(?=https?://)|(//))", re.IGNORECASE
)

# Hashes of `loose_key` are stored, so this is part of the store's format and cannot follow the list
# in `without_tracking`. With one name more or less, known entries would be announced again.
_NOT_IN_KEY = re.compile(
    r"(?:utm_\w+|fbclid|gclid|mc_cid|mc_eid|wt_mc|phpsessid|jsessionid)=", re.IGNORECASE
)


def feed_address(reference: str, base: str = "", codec: str = "utf-8") -> str | None:
    """Return the http(s) URL to fetch for a link, with no fragment and no tracking, or None."""
    if scheme := FEED_SCHEME.match(reference):
        reference = ("http://" if scheme[1] else "") + reference[scheme.end() :]
    if not reference.strip() or len(reference) > MAX_URL_LENGTH:
        return None
    url = resolve(base, reference, codec)
    return without_tracking(url.partition("#")[0]) if url and is_web_url(url) else None


def loose_key(url: str) -> str:
    """Return what a link keeps when its site moves to https or `www.`, or starts tracking.

    The fragment stays: it tells apart the entries of a change log on one page.
    """
    if not url.lower().startswith(("http://", "https://")):
        return url
    address, hash_mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    query = "&".join(pair for pair in query.split("&") if not _NOT_IN_KEY.match(pair))
    address = f"{path}?{query}" if query else path
    path, mark, query = canonical(address).partition("://")[2].partition("?")
    return without_www(path).rstrip("/") + mark + query + hash_mark + fragment
