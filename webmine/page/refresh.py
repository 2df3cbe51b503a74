"""Tell whether a page's refresh takes its reader elsewhere, or leaves the page to be read."""

import re

from webmine.errors import PageError
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import parse
from webmine.page.url_tokens import without_tokens
from webmine.page.urls import is_web_url, page_key

# A later refresh is a timeout or a reload, and the page is meant to be read.
QUICK_SECONDS = 10
# Nobody reads a page in this time, whatever it holds.
INSTANT_SECONDS = 1
# A page with more text of its own than this is no mere notice that it has moved.
MAX_NOTICE_LENGTH = 400
# How much of a page is searched for a sign of a refresh.
MAX_BYTES_BEFORE_REFRESH = 32_768

# After the HTML standard's "shared declarative refresh steps".
_REFRESH = re.compile(
    r"\s*(?:([0-9]+)|(?=\.))[0-9.]*(?=[\s;,]|$)\s*[;,]?\s*(?:url\s*=\s*)?(.*)",
    re.IGNORECASE | re.DOTALL,
)
_META = re.compile(rb"""-(?i:equiv\s{0,9}=[\s"']{0,9}refresh)""")
# The parser moves what follows a `<p>` out of a head's `noscript`, so this is cut from the source.
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript|\Z)", re.IGNORECASE | re.DOTALL)
_AROUND_CONTENT = "nav, header, footer, aside"


def may_refresh(body: bytes) -> bool:
    """Tell quickly whether a page may have a meta refresh."""
    start = body[:MAX_BYTES_BEFORE_REFRESH].replace(b"\0", b"")  # UTF-16 has zeros in between
    return _META.search(start) is not None


def refresh_target(page: Page, max_seconds: float = QUICK_SECONDS) -> str | None:
    """Return where the page sends its reader within `max_seconds`, or None if it is to be read."""
    try:
        seconds, url = _first_refresh(page) or (0, None)
        if not url or not is_web_url(url) or seconds > max_seconds:
            return None
        if page_key(without_tokens(url)) == page_key(without_tokens(page.url)):
            return None
        return url if seconds <= INSTANT_SECONDS or _is_notice(page, url) else None
    except PageError:  # whoever reads the page reports it
        return None


def _first_refresh(page: Page) -> tuple[float, str | None] | None:
    """A browser acts on the first refresh that is well formed, and the header comes first."""
    metas = parse(_NOSCRIPT.sub("<noscript></noscript", page.text)).css("meta[http-equiv]")
    contents = [page.headers.get("refresh")] + [
        meta.attributes.get("content")
        for meta in metas
        if (meta.attributes["http-equiv"] or "").strip().lower() == "refresh"
    ]
    for content in contents:
        if refresh := _REFRESH.fullmatch(content or ""):
            reference = refresh[2].strip()
            if reference.startswith(("'", '"')):
                reference = reference[1:].partition(reference[0])[0]
            return float(refresh[1] or 0), page.absolute(reference) if reference else None
    return None


def _is_notice(page: Page, target: str) -> bool:
    """A notice is short, but for the site's menus, or offers its target as a link too."""
    around = {node.mem_id for node in page.root.css(_AROUND_CONTENT)}
    if len(visible_text(page.root, around)) <= MAX_NOTICE_LENGTH:
        return True
    links = page.root.css(f"a[href]:not(:is({_AROUND_CONTENT}) *)")
    return any(page.absolute(link.attributes["href"] or "") == target for link in links)
