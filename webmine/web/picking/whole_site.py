"""What the picker shows of a site that has been explored."""

from typing import Any

from webmine.learning.suggest import config_name
from webmine.rules import Rules
from webmine.scheduling.reports import ApiModel
from webmine.sites.hints import sign_of_larger_site
from webmine.sites.plan import SitePlan
from webmine.web.picking.page_cache import CachedPage

EXAMPLES_SHOWN = 3


class SiteKind(ApiModel):
    """One kind of item that a site has, with the step that crawls it."""

    type: str
    """The standard kind that its pages are read as, such as `product`."""
    count: str
    """How many there are, as in `about 120`."""
    title: str
    """The title of the first example."""
    examples: list[str]
    way: str
    """How the crawl reaches the items."""
    warnings: list[str]
    step: dict[str, Any]
    key: list[str]


class SiteResponse(ApiModel):
    """The kinds of item that a site has, the main one first."""

    name: str
    """A name for the config."""
    pages: int
    """How many pages were looked at."""
    kinds: list[SiteKind]
    chosen: int
    """The place in `kinds` of the example's kind, or else 0."""


def describe_site(plan: SitePlan) -> SiteResponse:
    """Raises `PageError` if no kind of item was found."""
    chosen = plan.kinds.index(plan.choose())
    kinds = [
        SiteKind(
            type=kind.type,
            count=kind.rough_count,
            title=kind.example_title,
            examples=[page.url for page in kind.examples[:EXAMPLES_SHOWN]],
            way=kind.way,
            warnings=kind.warnings,
            step=kind.step(),
            key=kind.key,
        )
        for kind in plan.kinds
    ]
    name = config_name(plan.survey.home)
    return SiteResponse(name=name, pages=plan.survey.requests, kinds=kinds, chosen=chosen)


def larger_site(opened: CachedPage, step: dict[str, Any] | None) -> str | None:
    """Say why the page, which `step` was proposed for, looks like a small part of its site."""
    records = len(Rules({"scraping": [step]}).extract(opened.page, typed=False)) if step else 0
    return sign_of_larger_site(opened.page, records, is_paged="paginate" in (step or {}))
