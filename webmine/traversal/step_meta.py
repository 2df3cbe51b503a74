"""What the frontier and the middlewares are told about a step's request."""

from typing import Any

from webmine.extractors.step_rules import StepRules
from webmine.meta_keys import (
    DEDUPE_SALT,
    FETCH_VARIANT,
    IS_EXPLORED,
    IS_PAGING,
    LAST_MODIFIED,
    PAGE_IDENTITY,
    QUOTA,
    RENDER_STEP,
    RESOURCE_KIND,
    REUSE_DOWNLOAD,
    REVISIT_POLICY,
    URL_FRAGMENT,
)
from webmine.page.urls import site_of
from webmine.rules import Rules
from webmine.traversal.joining import NextRequest, list_id
from webmine.traversal.sitemaps_and_forms import is_robots_file, is_sitemap_or_form


def meta_for(
    rules: Rules, step: StepRules, next_request: NextRequest, variant: str
) -> dict[str, Any]:
    state, written = next_request.state, step.step
    meta: dict[str, Any] = {DEDUPE_SALT: f"{step.id} {state.parent}", IS_EXPLORED: state.hops > 0}
    if state.list_id or state.forms:
        meta[IS_PAGING] = True
    if state.sitemap:
        return meta | _for_sitemap(next_request)
    if written.form or next_request.submission:
        # A form's tokens go stale, and its answer depends on the session and not on the URL.
        meta[REVISIT_POLICY] = False
    if next_request.submission:
        meta[DEDUPE_SALT] += f" {list_id(state)} {state.forms} {state.number}"
    if state.check:
        meta |= check_meta(meta[DEDUPE_SALT])
    if is_sitemap_or_form(step, state):
        return meta
    if written.discover:
        url = next_request.url
        meta[PAGE_IDENTITY] = site_of(url) + written.discover.patterns.identity(url)
    if len(rules.steps) > 1 and not state.check:
        meta[REUSE_DOWNLOAD] = True
    if written.max_pages:
        meta[QUOTA] = [list_id(state) ^ bool(state.check), written.max_pages]
    if variant:
        meta[FETCH_VARIANT] = variant
    if written.render:
        meta[RENDER_STEP] = step.id
        if route := next_request.url.partition("#")[2]:
            meta[URL_FRAGMENT] = route
            meta[DEDUPE_SALT] += f" #{route}"
            meta[FETCH_VARIANT] += f" #{route}"
    if next_request.modified is not None:
        meta[LAST_MODIFIED] = next_request.modified
    return meta


def check_meta(salt: str = "") -> dict[str, Any]:
    """A request that looks for a missing record must reach the site, and not a cache."""
    return {DEDUPE_SALT: f"{salt} check", REVISIT_POLICY: False, "dont_cache": True}


def _for_sitemap(next_request: NextRequest) -> dict[str, Any]:
    """A sitemap says which pages are due, so it is always fetched itself."""
    meta = {
        REVISIT_POLICY: "always",
        RESOURCE_KIND: "sitemap",
        IS_PAGING: True,
        "allow_offsite": True,
    }
    if is_robots_file(next_request.url):
        return meta | {"handle_httpstatus_list": [401, 403, 404, 410], "dont_obey_robotstxt": True}
    return meta
