"""Requests as JSON, which is how the frontier stores them."""

import json
from typing import Any

from scrapy import Request, Spider


def to_json(request: Request, spider: Spider) -> str:
    """Raises TypeError or ValueError for a request that holds more than JSON can."""
    stored: dict[str, Any] = {
        "url": request.url,
        "method": request.method != "GET" and request.method,
        "headers": {
            name.decode("latin-1"): [value.decode("latin-1") for value in values]
            for name, values in request.headers.items()
        },
        "body": request.body.decode("latin-1"),
        "cookies": request.cookies,
        "encoding": request.encoding != "utf-8" and request.encoding,
        "priority": request.priority,
        "meta": request.meta,
        "cb_kwargs": request.cb_kwargs,
        "flags": request.flags,
        "callback": _method_name(request.callback, spider),
        "errback": _method_name(request.errback, spider),
    }
    return json.dumps({name: value for name, value in stored.items() if value})


def from_json(text: str, spider: Spider) -> Request:
    stored = json.loads(text)
    for name in ("callback", "errback"):
        if name in stored:
            stored[name] = getattr(spider, stored[name])
    if "body" in stored:
        stored["body"] = stored["body"].encode("latin-1")
    if "headers" in stored:
        stored["headers"] = {
            name: [value.encode("latin-1") for value in values]
            for name, values in stored["headers"].items()
        }
    # The URL was made safe when the request was first built, which takes long.
    meta = stored.pop("meta", {})
    request = Request(**stored, meta={"verbatim_url": True})
    request.meta.clear()
    request.meta.update(meta)
    return request


def _method_name(method: Any, spider: Spider) -> str | None:
    if method is None:
        return None
    name: str = getattr(method, "__name__", "")
    if getattr(spider, name, None) != method:
        raise ValueError("its callback is not a method of the spider")
    return name
