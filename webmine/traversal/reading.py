"""Read a page in a crawl, where it may turn out to be blank or past the end of its list."""

from collections.abc import Mapping
from typing import Any

from webmine.errors import ForeignPageError, PageError
from webmine.extractors.more_pages import PagePosition
from webmine.extractors.step_rules import Extraction, StepRules
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.traversal.request_state import RequestState

# A longer page is not blank, and need not be searched for text.
_MAX_BLANK_BYTES = 512


def read_page(
    step: StepRules, page: Page, state: RequestState, arguments: Mapping[str, Any] | None = None
) -> tuple[Extraction, str]:
    """Return the extraction, and the page's template if automatic paging must keep to it."""
    if state.template:
        from webmine.paging import is_same_template

        if not is_same_template(state.template, page):
            raise ForeignPageError("the list's template ends here")
    place, above = PagePosition(state.number, state.cursor), {**(arguments or {}), **state.fields}
    extraction = step.read(page, place=place, above=above)
    is_end = state.list_id and getattr(step.extractor, "ends_with_blank_page", False)
    if not (step.matched(extraction) or step.allows_empty or is_end) and _is_blank(page):
        raise PageError("the page is blank")
    if extraction.more_pages and step.pages_automatically and not state.template:
        from webmine.paging import template_signature

        return extraction, template_signature(page)
    return extraction, ""


def _is_blank(page: Page) -> bool:
    """An empty 200 is an outage, not a list with nothing on it."""
    if len(page.body) > _MAX_BLANK_BYTES:
        return False
    return not visible_text(page.root) and page.root.css_first("body *") is None
