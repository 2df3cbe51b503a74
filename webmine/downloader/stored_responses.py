"""Find a request's answer in the store of pages, and make a response of it."""

from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from webmine.downloader import stored_headers
from webmine.meta_keys import FETCH_VARIANT
from webmine.page.urls import canonical
from webmine.values.hashing import hash_bytes


def storage_key(dataset: str, request: Request) -> int:
    variant = request.meta.get(FETCH_VARIANT, "")
    text = f"{dataset} {request.method} {canonical(request.url)} {variant} "
    return hash_bytes(text.encode() + request.body)


def bodiless_key(key: int) -> int:
    """A redirect or a dead link is kept beside the last good page, with its status as `content`."""
    return hash_bytes(b"bodiless %d" % key)


def stored_response(
    request: Request, status: int, stored: dict[str, str], body: bytes, *flags: str
) -> Response:
    headers = stored_headers.from_store(stored)
    kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
    return kind(request.url, status=status, headers=headers, body=body, flags=["cached", *flags])
