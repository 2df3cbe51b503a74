"""Fetch a few pages exactly as a crawl would: politely, and with the rules' headers.

Each call runs the sample spider in a process of its own.
"""

from __future__ import annotations

import base64
import json
import pickle
import tempfile
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from webmine.child_process import run_child
from webmine.errors import Exit, InputError, PageError, WebmineError
from webmine.page.page import Page
from webmine.page.recording import Recording
from webmine.page.urls import without_user

if TYPE_CHECKING:
    from webmine.rules import Rules

_SPIDER_MODULE = "webmine.spiders.sample"
_DEFAULT_OPTIONS: dict[str, Any] = {
    "step": "0",
    "starts": [],
    "render": False,
    "up_to": None,
    "follow": None,
}


class Fetched(NamedTuple):
    """The pages that were read, and why the others were not."""

    # By the URL that was asked for, in the order of asking. A page's own `url` is where it ended.
    pages: dict[str, Page]
    # The cause for each URL that was not read.
    lost: dict[str, str]


def fetch_pages(
    urls: Sequence[str],
    *,
    rules: Rules | None = None,
    step: str = "0",
    starts: Sequence[str] = (),
    render: bool = False,
    up_to: int | None = None,
    follow: str | None = None,
    settings: Mapping[str, Any] | None = None,
    environment: Mapping[str, str] | None = None,
) -> Fetched:
    """Fetch `urls` as `step` of `rules` would.

    `urls` count as start URLs, and get the rules' headers and sign-in. Where they are links that a
    site chose, give the crawl's real start URLs in `starts`.

    With `up_to`, go on breadth first over their sites' links that match `follow`, until that many
    pages are read. `environment` replaces the variables that `${env:NAME}` can see.
    """
    job = {"step": step, "starts": list(starts), "render": render, "up_to": up_to, "follow": follow}
    fetched = Fetched({}, {})
    for line in _run_sample(urls, rules, job, settings, environment):
        if "cause" in line:
            fetched.lost[line["asked"]] = line["cause"]
        else:
            fetched.pages[line["asked"]] = _page_of(line)
    return fetched


def fetch_list(
    rules: Rules, count: int, settings: Mapping[str, Any] | None = None
) -> tuple[list[Page], str]:
    """Fetch at most `count` pages of the first step's list, by that step's own paging.

    Return them, and why the list broke off, which is empty if it did not.
    """
    lines = _run_sample(rules.first_steps[0].step.url[:1], rules, {"list_pages": count}, settings)
    pages = [_page_of(line) for line in lines if "cause" not in line]
    causes = (line["cause"] for line in lines if "cause" in line and not line.get("is_end"))
    return pages, next(causes, "")


def watch_page(
    url: str,
    example: Mapping[str, Any] | None = None,
    number: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> tuple[Page, Recording]:
    """Open a page in the browser, and record how its list goes on. Also return its source.

    `example` and `number` choose the list, as for `suggest`. Raises `PageError` if the page cannot
    be read.
    """
    job = {"render": True, "watch": {"example": example, "number": number}}
    for line in _run_sample([url], None, job, settings):
        if "recording" in line:
            source, recording = pickle.loads(base64.b64decode(line["recording"]))
            return source, recording
        raise PageError(f"{without_user(url)}: {line.get('cause', 'it is no HTML page')}")
    raise PageError(f"{without_user(url)}: it could not be read")


def _run_sample(
    urls: Sequence[str],
    rules: Rules | None,
    options: Mapping[str, Any],
    settings: Mapping[str, Any] | None,
    environment: Mapping[str, str] | None = None,
) -> list[dict[str, Any]]:
    """Run the sample spider, and return its lines in the order of asking."""
    plain: dict[str, Any] = {"data": [{"field": "text"}]}
    plain |= {"render": True} if options.get("render") else {}
    job = {
        **_DEFAULT_OPTIONS,
        **options,
        "document": rules.document if rules else {"name": "sample", "scraping": [plain]},
        "folder": rules.folder if rules else None,
        "urls": list(urls),
        "settings": dict(settings or {}),
    }
    with tempfile.TemporaryFile() as answers:
        code = run_child(_SPIDER_MODULE, job=job, stdout=answers, environment=environment)
        answers.seek(0)
        lines = sorted(map(json.loads, answers), key=lambda line: line.get("position", ""))
    for line in lines:
        if "error" in line:
            raise (InputError if code == Exit.BAD_INPUT else WebmineError)(line["error"])
    if code:
        raise WebmineError(f"fetching pages ended with code {code}")
    return lines


def _page_of(line: Mapping[str, Any]) -> Page:
    body = base64.b64decode(line["body"])
    return Page(line["url"], body, line["encoding"], headers=line["headers"])
