"""The links that `follow=REGEX` takes from a page."""

from collections.abc import Iterator

from webmine.errors import InputError, PageError
from webmine.page.page import Page
from webmine.page.urls import is_web_url, site_of
from webmine.traversal.joining import NextRequest
from webmine.traversal.request_state import RequestState, ordinal
from webmine.values.editing import REGEX_SECONDS


class LinkFollower:
    """Takes the links that match the pattern and stay on the page's own site."""

    def __init__(self, pattern: str) -> None:
        import regex

        try:
            self._pattern = regex.compile(pattern)
        except regex.error as error:
            raise InputError(
                f"follow={pattern} is not a valid regular expression: {error}"
            ) from None

    def links(self, page: Page, state: RequestState) -> Iterator[NextRequest]:
        hops = state.hops + 1
        for url in site_links(page):
            try:
                wanted = self._pattern.search(url, timeout=REGEX_SECONDS)
            except TimeoutError:
                raise PageError(f"follow= ran for more than {REGEX_SECONDS:g} s") from None
            if wanted:
                # "z" sorts after every start URL; the space ends the URL before a row's number.
                yield NextRequest(
                    url, RequestState(state.step, f"z{ordinal(hops)}{url} ", hops=hops)
                )


def site_links(page: Page) -> list[str]:
    """Return each address that the page links to on its own site, once, with no fragment."""
    site = site_of(page.url)
    hrefs = dict.fromkeys(a.attributes["href"] or "" for a in page.root.css("a[href], area[href]"))
    urls = dict.fromkeys((page.absolute(href) or "").partition("#")[0] for href in hrefs)
    return [url for url in urls if is_web_url(url) and site_of(url) == site]
