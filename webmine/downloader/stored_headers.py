"""Which of a response's headers are stored with its page, and which a 304 renews (RFC 9111, 3).

Cookies are never stored, since they may be someone's session. Only their names are, to tell when
the stored copy cannot stand in for the page.
"""

from scrapy.http import Headers

# An entry among the stored headers that is no header. Pages of earlier releases lack it.
_COOKIE_NAMES = "cookie names"

_NOT_STORED = frozenset(
    {"Connection", "Keep-Alive", "Proxy-Connection", "Te", "Transfer-Encoding", "Upgrade"}
    | {"Content-Length", "Set-Cookie", "Set-Cookie2", "Authorization", "Authentication-Info"}
    | {"Proxy-Authenticate", "Proxy-Authentication-Info", "Proxy-Authorization"}
    # These are long, and concern only a browser.
    | {"Content-Security-Policy", "Content-Security-Policy-Report-Only", "Permissions-Policy"}
    | {"Report-To", "Reporting-Endpoints", "Nel"}
)
# The stored body is read by these, and its "yesterday" counts from its `Date`. Servers also put
# their default type on a 304.
_NOT_RENEWED = ("Content-Encoding", "Content-Range", "Content-Type", "Date", _COOKIE_NAMES)


def to_store(headers: Headers) -> dict[str, str]:
    """Return the headers as text, with each byte a Latin-1 character."""
    texts = {
        name.decode("latin-1"): b", ".join(values).decode("latin-1")
        for name, values in dict.items(headers)
    }
    of_connection = {name.strip().title() for name in texts.get("Connection", "").split(",")}
    left_out = _NOT_STORED | of_connection
    kept = {name: text for name, text in texts.items() if text and name not in left_out}
    return kept | {_COOKIE_NAMES: ";".join(sorted(cookies_set_by(headers)))}


def renewed(stored: dict[str, str], of_304: Headers) -> dict[str, str]:
    fresh = to_store(of_304)
    return stored | {name: text for name, text in fresh.items() if name not in _NOT_RENEWED}


def from_store(stored: dict[str, str]) -> Headers:
    pairs = {name: text for name, text in stored.items() if name != _COOKIE_NAMES}
    return Headers(pairs, encoding="latin-1")


def lacks_paging_headers(stored: dict[str, str]) -> bool:
    """Earlier releases stored only a few headers, and an API may name its next page in any."""
    return _COOKIE_NAMES not in stored and "json" in stored.get("Content-Type", "")


def cookies_set_by(headers: Headers) -> set[str]:
    lines = (line.decode("latin-1") for line in headers.getlist("Set-Cookie"))
    return {line.partition(";")[0].partition("=")[0].strip() for line in lines} - {""}


def cookies_set_with(stored: dict[str, str]) -> set[str]:
    return set(stored.get(_COOKIE_NAMES, "").split(";")) - {""}
