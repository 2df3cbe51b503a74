"""Resolve and compare URLs."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

from w3lib.http import basic_auth_header
from w3lib.url import canonicalize_url

_DEFAULT_PORTS = {"http": 80, "https": 443}
_EDGE_CHARACTERS = "".join(map(chr, range(0x21)))
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]*)+/?(?:\?[\w=&.%+-]+)?", re.ASCII)
_ALREADY_CANONICAL = re.compile(r"https?://[a-z0-9.-]+(?::(?!80/|443/)\d+)?/[\w./~-]*", re.ASCII)
# What no URL may hold. Letters of other alphabets stay readable, as in a browser's address bar.
_UNSAFE = re.compile(r'[\x00-\x20"<>`\x7f]')
_SCHEME_AND_HOST = re.compile(r"(?:https?|ftp|file)://[^/?#]*", re.IGNORECASE)
_ASCII_PUNCTUATION = "!$%&'()*+,/:;=?@[]^`{|}~"
# Query parameters that never choose a page: click tracking, and frameworks' session ids.
TRACKING = re.compile(
    r"(?:utm_\w+|[gdf]b?clid|gclsrc|[gw]braid|gad_source|msclkid|yclid|twclid|ttclid|igshid|srsltid"
    r"|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok|[pm]tm_campaign|pk_campaign|wt_mc"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)",
    re.IGNORECASE | re.ASCII,
)
# These names also number stories and a conference's sessions, so the value must look random.
# It may be what opens a private feed: it is left out of keys, but never of a URL to fetch.
_SESSION_IN_QUERY = re.compile(
    r"(?:sid|sess|sessid|session|session[_-]?(?:id|key|token))="
    r"(?:(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12,}|[a-z\d]{24,})$",
    re.IGNORECASE | re.ASCII,
)
_SESSION_IN_PATH = re.compile(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[ASF]\([\w-]{20,}\))+\)(?=/)",
    re.IGNORECASE | re.ASCII,
)


def resolve(base: str, reference: str, codec: str = "utf-8") -> str | None:
    """Make a link absolute as a browser does, or return None if it is no URL.

    A query goes to the server in the `codec` of the page that holds the link.
    """
    if _PLAIN_PATH.fullmatch(reference) and (root := _site_root(base)):
        return root + reference
    reference = reference.strip(_EDGE_CHARACTERS)
    rest, hash_mark, fragment = reference.partition("#")
    path, question_mark, query = rest.partition("?")
    if not query.isascii() and not codec.startswith("utf"):
        query = quote(query, _ASCII_PUNCTUATION, codec, "xmlcharrefreplace")
    try:
        url = urljoin(base, path.replace("\\", "/") + question_mark + query + hash_mark + fragment)
    except ValueError:
        return None
    return escaped(url)


def escaped(url: str) -> str:
    """Percent-encode spaces, quotes and the like after the host. `mailto:` and its kind stay."""
    start = _SCHEME_AND_HOST.match(url) if _UNSAFE.search(url) else None
    if start is None:
        return url
    rest = re.sub("[\t\r\n]", "", url[start.end() :])
    return start[0] + _UNSAFE.sub(lambda character: f"%{ord(character[0]):02X}", rest)


def is_web_url(url: str) -> bool:
    """Tell whether the URL is http(s) with a host and a valid port: the only kind we fetch."""
    try:
        scheme, host, _ = origin_of(url)
    except ValueError:
        return False
    return scheme in _DEFAULT_PORTS and bool(host) and " " not in host


def without_user(url: str) -> str:
    """Leave out `user:password@`."""
    return re.sub(r"://[^/?#]*@", "://", url, count=1)


def login_headers(url: str) -> dict[str, str]:
    """Return the header that a URL's `user:password@` stands for, if it has one."""
    parts = urlsplit(url) if "@" in url else None
    if parts is None or parts.username is None:
        return {}
    header = basic_auth_header(unquote(parts.username), unquote(parts.password or ""), "utf-8")
    return {"Authorization": header.decode()}


def origin_text(url: str) -> str:
    """Return an absolute URL up to its path, as an `Origin` header has it."""
    return re.split(r"[?#]", "/".join(url.split("/", 3)[:3]))[0]


def origin_of(url: str) -> tuple[str, str, int]:
    """Return scheme, host and port. Raises ValueError for a malformed URL."""
    return _origin("/".join(url.split("/", 3)[:3]))


def host_of(url: str) -> str:
    """Return the name, with the port unless it is a usual one. http and https share a host."""
    _, name, port = origin_of(url)
    name = f"[{name}]" if ":" in name else name.removesuffix(".")
    return name if port in (80, 443) else f"{name}:{port}"


def without_www(host: str) -> str:
    return host.removeprefix("www.")


def site_of(url: str) -> str:
    """Name a URL's site. http and https, with `www.` and without, are one site."""
    _, host, port = origin_of(url)
    return without_www(host) + ("" if port in (80, 443) else f":{port}")


def is_within(host: str, domains: Iterable[str]) -> bool:
    """Tell whether the host is one of the domains or lies below one."""
    dotted = "." + host.removesuffix(".")
    return any(dotted.endswith("." + domain.lower().lstrip(".")) for domain in domains if domain)


def without_tracking(url: str) -> str:
    """Leave out tracking parameters. The result can be fetched."""
    return _without_parameters(url, TRACKING)


def page_key(url: str) -> str:
    """Return the canonical URL less session ids and tracking. It is a key, not for fetching."""
    if "?" in url or ";" in url or "(" in url:
        url = _without_parameters(without_tracking(url), _SESSION_IN_QUERY)
        path, question_mark, query = url.partition("#")[0].partition("?")
        url = _SESSION_IN_PATH.sub("", path) + question_mark + query
    return canonical(url)


def canonical(url: str) -> str:
    """Return the one spelling that all addresses of a page share. It is a key, not for fetching."""
    if _ALREADY_CANONICAL.fullmatch(url) and "/." not in url:
        return url
    try:
        parts = urlsplit(url)
        if parts.port is not None and parts.port == _DEFAULT_PORTS.get(parts.scheme):
            url = parts._replace(netloc=parts.netloc.rpartition(":")[0]).geturl()
        return canonicalize_url(url)
    except ValueError:
        return url


def _without_parameters(url: str, unwanted: re.Pattern[str]) -> str:
    if "?" not in url:
        return url
    address, hash_mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not unwanted.match(pair))
    return path + (f"?{kept}" if kept else "") + hash_mark + fragment


@lru_cache(maxsize=4096)
def _origin(start: str) -> tuple[str, str, int]:
    parts = urlsplit(start)
    return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS.get(parts.scheme, 0)


@lru_cache(maxsize=64)
def _site_root(base: str) -> str | None:
    if not is_web_url(base):
        return None
    parts = urlsplit(base)
    return f"{parts.scheme}://{parts.netloc}"
