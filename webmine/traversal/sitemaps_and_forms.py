"""The pages that come before a step's records: sitemaps, and forms to submit."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from webmine.config.bodies import filled
from webmine.errors import PageError
from webmine.extractors.step_rules import StepRules
from webmine.page.page import Page
from webmine.traversal.joining import NextRequest
from webmine.traversal.request_state import RequestState, ordinal
from webmine.values.editing import REGEX_SECONDS

if TYPE_CHECKING:
    from webmine.config.sitemaps import Sitemap
    from webmine.page.sitemaps import SitemapEntry

MAX_SITEMAP_DEPTH = 6


def is_sitemap_or_form(step: StepRules, state: RequestState) -> bool:
    return bool(state.sitemap) or state.forms < len(step.step.form)


def follow_sitemap_or_form(
    step: StepRules, page: Page, state: RequestState, arguments: Mapping[str, Any], asked: str
) -> list[NextRequest]:
    """Return where such a page leads. `asked` is its URL before redirects. Raises `PageError`."""
    if step.step.sitemap and state.sitemap:
        return list(_listed(step.step.sitemap, page, state, asked))
    if step.step.discover:
        from webmine.traversal.discovering import listed_in_sitemap

        _check_depth(state)
        return list(listed_in_sitemap(step.step.discover, page, state))
    from webmine.page.forms import submit

    form, values = step.step.form[state.forms], {**arguments, **state.fields}
    fields, extra = filled(form.fields, values), filled(form.extra, values)
    sent = submit(page, form.selector, fields, extra, form.submit)
    return [NextRequest(sent.url, replace(state, forms=state.forms + 1), sent)]


def is_robots_file(url: str) -> bool:
    return url.endswith("/robots.txt")


def _check_depth(state: RequestState) -> None:
    if state.sitemap > MAX_SITEMAP_DEPTH:
        raise PageError(f"sitemaps are nested more than {MAX_SITEMAP_DEPTH} deep")


def _listed(sitemap: Sitemap, page: Page, state: RequestState, asked: str) -> Iterator[NextRequest]:
    from webmine.page.sitemaps import SitemapEntry, read_sitemap, sitemaps_in_robots

    _check_depth(state)
    # A site that has no robots.txt may redirect from it to any page.
    if is_robots_file(asked) or is_robots_file(page.url):
        robots = page.url if is_robots_file(page.url) else asked
        usual = SitemapEntry(robots.removesuffix("robots.txt") + "sitemap.xml", True)
        entries = sitemaps_in_robots(page) or [usual]
    else:
        entries = [entry for entry in read_sitemap(page) if _is_wanted(sitemap, entry)]
    for index, entry in enumerate(entries):
        depth = state.sitemap + 1 if entry.is_sitemap else 0
        next_request = replace(state, position=state.position + ordinal(index), sitemap=depth)
        yield NextRequest(entry.url, next_request, modified=None if depth else entry.modified)


def _is_wanted(sitemap: Sitemap, entry: SitemapEntry) -> bool:
    def has(pattern: str) -> bool:
        import regex

        try:
            return regex.search(pattern, entry.url, timeout=REGEX_SECONDS) is not None
        except TimeoutError:
            raise PageError(f'the pattern "{pattern}" ran for over {REGEX_SECONDS:g} s') from None

    if sitemap.since and entry.day and entry.day < sitemap.since.isoformat():
        return False
    if entry.is_sitemap:
        return not sitemap.sitemaps or has(sitemap.sitemaps)
    return (not sitemap.match or has(sitemap.match)) and not (
        sitemap.exclude and has(sitemap.exclude)
    )
