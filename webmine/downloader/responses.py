"""Read Scrapy's responses as pages."""

from scrapy.http import HtmlResponse, Response, TextResponse

from webmine.page.decoding import charset_of
from webmine.page.page import Page
from webmine.page.refresh import may_refresh


def page_of(response: Response) -> Page:
    headers = {
        name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
        for name, values in dict.items(response.headers)
    }
    encoding = charset_of(headers.get("content-type"))
    return Page(response.url.partition("#")[0], response.body, encoding, headers=headers)


def has_refresh(response: Response) -> bool:
    """Tell quickly whether a response may send its reader on by a refresh."""
    if response.status in (404, 410):  # the page is gone, wherever its notice leads
        return False
    if b"Refresh" in response.headers:
        return isinstance(response, TextResponse) or not response.body
    return isinstance(response, HtmlResponse) and may_refresh(response.body)
