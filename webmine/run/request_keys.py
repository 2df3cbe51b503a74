"""The key by which a run knows that it has seen a request."""

from scrapy import Request

from webmine.meta_keys import DEDUPE_SALT, PAGE_IDENTITY
from webmine.page.urls import page_key
from webmine.values.hashing import hash_bytes


def request_key(request: Request) -> int:
    page = request.meta.get(PAGE_IDENTITY) or page_key(request.url)
    text = f"{request.method} {page} {request.meta.get(DEDUPE_SALT, '')} "
    return hash_bytes(text.encode() + request.body)


def add_dedupe_salt(request: Request, reason: object) -> None:
    """Give the request a new key, so that it is no duplicate of one that had its old key."""
    request.meta[DEDUPE_SALT] = f"{request_key(request)} {reason}"
