"""Send one HTTP request outside Scrapy, to a service that the user has named."""

from collections.abc import Mapping
from http.client import HTTPResponse
from typing import Any
from urllib.request import HTTPRedirectHandler, Request, build_opener

from w3lib.url import safe_url_string

from webmine.page.urls import login_headers, without_user
from webmine.version import VERSION


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry an API key to another host, or turn a POST into a GET."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def open_url(
    url: str, headers: Mapping[str, str], timeout: float, body: bytes | None = None
) -> HTTPResponse:
    """Send a GET, or a POST if there is a body. A redirect raises `HTTPError`, as a 4xx does.

    The URL's `user:password@` becomes Basic authentication, and appears in no error.
    """
    headers = {"User-Agent": f"webmine/{VERSION}", **login_headers(url), **headers}
    request = Request(safe_url_string(without_user(url)), body, headers)
    response: HTTPResponse = build_opener(_NoRedirects).open(request, timeout=timeout)
    return response
