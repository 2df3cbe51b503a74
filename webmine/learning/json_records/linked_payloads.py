"""A page that Nuxt has rendered ahead keeps its data in a file beside it, `_payload.json`."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from webmine.learning.json_records.paging import PagingChoice
from webmine.learning.json_records.proposal import JsonProposal
from webmine.page.page import Page
from webmine.page.urls import is_web_url, origin_of
from webmine.paging import next_page

_ID = "linked-payload"


def payload_url(page: Page) -> str | None:
    """Return the file's address without its query, which changes with each build."""
    script = page.root.css_first("script:is(#__NUXT_DATA__, [data-nuxt-data])[data-src]")
    url = script and page.absolute(script.attributes["data-src"] or "")
    is_own = (
        url and is_web_url(url) and is_web_url(page.url) and origin_of(url) == origin_of(page.url)
    )
    return url.partition("?")[0] if url and is_own else None


def with_payload(page: Page, payload: Page) -> Page:
    """Put the data into the page, so that it is weighed and named by what the page shows."""
    data = payload.body.decode(errors="replace").replace("<", "\\u003c")
    script = f'<script type="application/json" id="{_ID}" data-nuxt-data>{data}</script>'
    return Page(page.url, (page.text + script).encode(), "utf-8", headers=page.headers)


def reads_payload(proposal: JsonProposal) -> bool:
    return proposal.candidate.found.source.options.get("script") == f"#{_ID}"


def on_payload(proposal: JsonProposal, payload: Page) -> JsonProposal:
    """Return the proposal that `reads_payload` as one that starts at the file itself."""
    page, plan = proposal.query.pages[0], proposal.plan
    found = proposal.candidate.found
    options = {key: value for key, value in found.source.options.items() if key != "script"}
    found = replace(found, source=replace(found.source, options=options))
    step = {
        k: options if k == "options" else v
        for k, v in plan.step.items()
        if k != "options" or options
    }
    following = next_page(page)
    choices = _numbered_payloads(following) if following else []
    return replace(
        proposal,
        query=replace(proposal.query, pages=[payload]),
        candidate=replace(proposal.candidate, found=found),
        plan=replace(plan, step=step, records={payload: plan.records[page]}),
        choices=choices,
        paging=None,
        says_more=proposal.says_more or following is not None,
        shown_on=page,
    )


def _numbered_payloads(following: str) -> list[PagingChoice]:
    numbered = re.fullmatch(r"(.*\D)(\d{1,5})/?", urlsplit(following).path)
    if not numbered:
        return []
    url = f"{numbered[1]}{{page}}/_payload.json"
    return [PagingChoice({"by": "page", "url": url, "start": max(int(numbered[2]) - 1, 0)}, True)]
