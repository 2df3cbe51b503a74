"""Open pages, turn clicks into selectors, and preview records."""

from itertools import islice
from typing import Annotated, Any, Literal

import pydantic
from fastapi import APIRouter, Path
from starlette.responses import HTMLResponse

from webmine.config.url_templates import check_web_url
from webmine.errors import InputError, PageError
from webmine.fetching import fetch_pages
from webmine.learning.json_records.sources import is_json_answer
from webmine.scheduling.reports import ApiModel
from webmine.sites.exploring import explore_site
from webmine.sites.limits import DEFAULT_BUDGET, MAX_BUDGET, MIN_BUDGET
from webmine.traversal.step_pages import first_step_of
from webmine.web.picking import display, formats, offers, proposals
from webmine.web.picking.api_requests import ApiRequests
from webmine.web.picking.drafts import draft_rules, start_urls, step_of
from webmine.web.picking.preview import PreviewResponse, preview
from webmine.web.picking.selecting import select_records
from webmine.web.picking.sign_in import asks_to_sign_in
from webmine.web.picking.whole_site import SiteResponse, describe_site, larger_site
from webmine.web.responses import RequestBody
from webmine.web.routes.dependencies import PageCacheDep, WorkspaceDep

router = APIRouter(tags=["Picker"], prefix="/picker")

MAX_SAMPLE_PAGES = 5
START_PAGES = 3
MAX_CLICKS = 200

PageIds = Annotated[list[str], pydantic.Field(min_length=1, max_length=MAX_SAMPLE_PAGES)]
Elements = Annotated[list[int], pydantic.Field(max_length=MAX_CLICKS)]


class DraftRequest(RequestBody):
    """A request about one step of an unsaved config."""

    document: dict[str, Any]
    """A config in the making: its steps may still lack fields."""
    step: str = "0"
    """`0` is the first step, and `0.0` the first of its `next`."""


class OpenPagesRequest(DraftRequest):
    """Pages to fetch for a step."""

    urls: Annotated[list[str], pydantic.Field(max_length=MAX_SAMPLE_PAGES)] = []
    """Default: the step's first start URL."""


class OpenedPage(ApiModel):
    """A page that the server has fetched and keeps."""

    id: str
    asked: str
    url: str
    """Where it was found, after redirects."""
    has_sign_in: bool
    """It has a box for a password."""


class OpenPagesResponse(ApiModel):
    """The pages that could be fetched."""

    pages: list[OpenedPage]


class ProposalRequest(RequestBody):
    """Open pages to propose a step for."""

    pages: PageIds
    """One page for its list, or several of one template for one record each."""
    number: int | None = None
    """Which of the page's lists to take, from 1; default: its main one."""
    document: dict[str, Any] | None = None
    """The config in the making. With it, the paging of a first step's API is tried."""
    step: str = "0"
    shape: Literal["list", "page", "auto"] | None = None
    """Whether a record is an entry of a list, or the page. Default: a list if there is one page."""
    fields: Annotated[list[str], pydantic.Field(max_length=100)] | None = None
    """The columns that are wanted, by standard names or in one's own words."""


class SiteRequest(DraftRequest):
    """A site to explore, from the step's first start URL."""

    examples: Annotated[list[str], pydantic.Field(max_length=MAX_SAMPLE_PAGES)] = []
    """Addresses of the items that are wanted."""
    budget: int = pydantic.Field(DEFAULT_BUDGET, ge=MIN_BUDGET, le=MAX_BUDGET)
    """The most pages to look at."""


class SelectionRequest(RequestBody):
    """Clicks that choose the records of a page."""

    page: str
    picked: Annotated[Elements, pydantic.Field(min_length=1)]
    """Elements, by their `data-wm` in the page's view, that lie in wanted records."""
    excluded: Elements = []
    """Records that are not wanted."""
    grow: int = pydantic.Field(0, ge=-100, le=100)
    """Levels to go up from the records that the clicks suggest, or down if negative."""


class OffersRequest(DraftRequest):
    """A click that should become a field."""

    pages: PageIds
    """The step's pages; the first is the one that was clicked."""
    picked: Annotated[Elements, pydantic.Field(min_length=1)]
    """The element; more of them widen the field to records that it missed."""
    excluded: Elements = []


class PreviewRequest(DraftRequest):
    """Open pages to read with a step."""

    pages: dict[str, PageIds]
    """By step: those of this step, and of the steps above it."""


@router.post("/pages")
def open_pages(
    body: OpenPagesRequest, workspace: WorkspaceDep, cache: PageCacheDep
) -> OpenPagesResponse:
    """Fetch pages as the step would in a crawl, and keep them for the calls below."""
    confinement = workspace.confinement
    rules = draft_rules(body.document, confinement)
    step = step_of(rules, body.step)
    is_linked = not step.is_first
    starts = start_urls(rules, step) if is_linked or not body.urls else []
    # Single pages are sampled as linked ones are, so that their fields fit them all.
    is_single = step.step.extractor == "css" and not (step.step.selector or step.step.discover)
    urls = body.urls or ([] if is_linked else starts[: START_PAGES if is_single else 1])
    if not urls or (is_linked and not starts):
        raise InputError("there is no start URL: type the address of a page")
    with cache.fetching:
        fetched = fetch_pages(
            [check_web_url(url) for url in urls],
            rules=rules,
            step=step.id,
            starts=starts,
            settings=confinement.settings,
            environment=confinement.environment,
        )
    if not fetched.pages:
        url, cause = next(iter(fetched.lost.items()), (urls[0], "it gave no page"))
        raise PageError(f"{url} cannot be read: {cause}")
    for page in islice(fetched.pages.values(), 1):
        if kind := formats.file_type(page):
            advice = 'To save such files, tick "Save the file" in the link\'s field'
            raise PageError(f"{page.url} is a file ({kind}), not a page. {advice}")
    encoding = rules.config.encoding
    opened = [
        cache.add(asked, page.read_as(encoding) if encoding else page)
        for asked, page in fetched.pages.items()
    ]
    return OpenPagesResponse(
        pages=[
            OpenedPage(id=o.id, asked=o.asked, url=o.page.url, has_sign_in=asks_to_sign_in(o.page))
            for o in opened
        ]
    )


@router.get("/pages/{id}", response_class=HTMLResponse)
def view_page(page: Annotated[str, Path(alias="id")], cache: PageCacheDep) -> HTMLResponse:
    """The page for a sandboxed frame: without its scripts, and with its elements numbered."""
    with cache.lock:
        opened = cache.get(page)
        body = display.markup_of(opened).encode(errors="replace")
    return HTMLResponse(body, headers={"Content-Security-Policy": display.policy_for(opened.page)})


@router.post("/proposal")
def propose(
    body: ProposalRequest, workspace: WorkspaceDep, cache: PageCacheDep
) -> proposals.ProposalResponse:
    """Mine a page's list, or compare pages of one template, and propose a step."""
    pages = list(map(cache.get, body.pages))
    if body.document and not pages[1:] and is_json_answer(pages[0].page):
        rules = draft_rules(body.document, workspace.confinement)
        if (step := step_of(rules, body.step)).is_first:
            starts = start_urls(rules, step)
            api = ApiRequests(body.document, step.id, starts, workspace.confinement, cache.fetching)
            # JSON is read without the page's tree, so others need not wait for these requests.
            return proposals.propose_step(pages, body.number, api, fields=body.fields)
    with cache.lock:
        proposal = proposals.propose_step(pages, body.number, None, body.shape, body.fields)
        return proposal.model_copy(update={"larger_site": larger_site(pages[0], proposal.step)})


@router.post("/site")
def explore(body: SiteRequest, workspace: WorkspaceDep, cache: PageCacheDep) -> SiteResponse:
    """Explore a site, and propose a step for each kind of item that it has."""
    confinement = workspace.confinement
    rules = draft_rules(body.document, confinement)
    step = first_step_of(rules, step_of(rules, body.step))
    starts = start_urls(rules, step)
    if not starts:
        raise InputError("there is no start URL: type the address of a page")
    with cache.fetching:
        plan = explore_site(
            starts[0],
            examples=body.examples,
            budget=body.budget,
            render=bool(step.step.render),
            config=rules.document,
            settings=confinement.settings,
            environment=confinement.environment,
        )
    return describe_site(plan)


@router.post("/selection")
def select(body: SelectionRequest, cache: PageCacheDep) -> proposals.ProposalResponse:
    """Find the records that some clicks stand for, and propose a step for them."""
    with cache.lock:
        opened = cache.get(body.page)
        picked, excluded = (list(map(opened.node, ids)) for ids in (body.picked, body.excluded))
        return proposals.for_selection(opened, select_records(opened, picked, excluded, body.grow))


@router.post("/offers")
def offer(
    body: OffersRequest, workspace: WorkspaceDep, cache: PageCacheDep
) -> offers.OffersResponse:
    """Say what can be taken at an element: fields, a link to follow, a next page."""
    rules = draft_rules(body.document, workspace.confinement)
    with cache.lock:
        pages = list(map(cache.get, body.pages))
        picked, excluded = (list(map(pages[0].node, ids)) for ids in (body.picked, body.excluded))
        return offers.offers_at(rules, step_of(rules, body.step), pages, picked, excluded)


@router.post("/preview")
def preview_records(
    body: PreviewRequest, workspace: WorkspaceDep, cache: PageCacheDep
) -> PreviewResponse:
    """Read the opened pages with the code that crawls, and say which elements were read."""
    rules = draft_rules(body.document, workspace.confinement)
    with cache.lock:
        pages = {step: list(map(cache.get, ids)) for step, ids in body.pages.items()}
        return preview(rules, step_of(rules, body.step), pages)
