"""Explore a live site, as politely as a crawl. The pages are fetched in a process of their own."""

import json
import pickle
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from webmine.child_process import run_child
from webmine.config.url_templates import check_web_url
from webmine.errors import Exit, InputError, PageError, WebmineError
from webmine.page.urls import site_of, without_user
from webmine.sites.limits import DEFAULT_BUDGET, MAX_BUDGET, MIN_BUDGET
from webmine.sites.plan import SitePlan
from webmine.sites.shapes import plain_address
from webmine.sites.survey import Survey

MAX_EXAMPLES = 10

_SPIDER_MODULE = "webmine.spiders.explore"
_FETCHING_KEYS = ("headers", "login", "politeness", "encoding", "parameters")
_SAMPLE_JOB: dict[str, Any] = {"folder": None, "step": "0", "starts": [], "render": False}
_SAMPLE_JOB |= {"up_to": None, "follow": None}
# These are meant for the crawl. Exploring has its own budget.
_NO_EARLY_END = dict.fromkeys(
    ("DEPTH_LIMIT", "CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_PAGECOUNT_NO_ITEM"), 0
)


def explore_site(
    home: str,
    *,
    kind: str | None = None,
    examples: Sequence[str] = (),
    budget: int = DEFAULT_BUDGET,
    render: bool = False,
    config: Mapping[str, Any] | None = None,
    keep_in: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    environment: Mapping[str, str] | None = None,
) -> SitePlan:
    """Find the kinds of item that a site has, in at most `budget` requests for pages.

    `plan.choose(kind).config(name)` is then the config that crawls one of them.

    :param kind: The items to look for: a standard kind, a folder such as `news`, or a number.
    :param examples: Addresses of such items.
    :param config: A config whose `headers`, `login`, `politeness` and `encoding` apply.
    :param keep_in: A folder for the answers. A crawl whose WEBMINE_EXPLORED names it reuses them.
    :raises WebmineError: If an argument is wrong, or the home page or an example cannot be read.
    """
    _check(home, examples, budget)
    step = {"data": [{"field": "text"}]} | ({"render": True} if render else {})
    fetching = {k: v for k, v in (config or {}).items() if k.lower() in _FETCHING_KEYS}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as answers:
        file = Path(folder, "survey")
        kept = {"WEBMINE_EXPLORED": str(keep_in or folder), "WEBMINE_EXPLORING": True}
        job = {
            "document": {**fetching, "name": "explore", "scraping": [step]},
            "urls": [home],
            "exploring": {"budget": budget, "kind": kind, "examples": list(examples)},
            "survey": str(file),
            "settings": {**(settings or {}), **_NO_EARLY_END, **kept},
        } | _SAMPLE_JOB
        code = run_child(_SPIDER_MODULE, job=job, stdout=answers, environment=environment)
        answers.seek(0)
        for line in answers:
            error = InputError if code == Exit.BAD_INPUT else WebmineError
            raise error(json.loads(line)["error"])
        if code or not file.exists():
            raise WebmineError(f"exploring the site ended with code {code}")
        survey: Survey = pickle.loads(file.read_bytes())
    for url in (home, *examples):
        if cause := survey.lost.get(plain_address(url).key):
            raise PageError(f"{without_user(url)}: {cause}")
    if not survey.home:
        raise PageError(f"{without_user(home)}: it gave no page")
    return SitePlan(survey, home, render)


def _check(home: str, examples: Sequence[str], budget: int) -> None:
    if not MIN_BUDGET <= budget <= MAX_BUDGET:
        raise InputError(f"the pages to explore must be from {MIN_BUDGET} to {MAX_BUDGET}")
    if len(examples) > min(MAX_EXAMPLES, budget - 2):
        raise InputError(f"give at most {min(MAX_EXAMPLES, budget - 2)} examples")
    site = site_of(check_web_url(home))
    for example in map(check_web_url, examples):
        if site_of(example) != site:
            raise InputError(
                f"{without_user(example)}: the example is not on {site}. "
                "Begin at the home page of its own site"
            )
        if plain_address(example).key == plain_address(home).key:
            raise InputError(f"{without_user(example)}: the example should be one item's page")
