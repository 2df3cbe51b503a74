"""Notice that a step reads only a part of its list, and find what would get the rest."""

import re
from collections.abc import Sequence
from typing import Any

from webmine.apis.controls import more_actions
from webmine.config.render import REPEATING_VERBS
from webmine.extractors.step_rules import StepRules
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import Node
from webmine.paging import next_page, pager_selector
from webmine.scheduling.reports import ApiModel

_SCROLLS = re.compile(r"infinite[-_ ]?scroll|endless[-_ ]?scroll|scroll (?:down )?for more", re.I)
_WATCHES_THE_END = re.compile(r"IntersectionObserver|onscroll|addEventListener\(\s*.scroll")
_STATED_TOTAL = re.compile(
    r"\b(\d+) (?:of|von|sur|de|di|van) (\d{1,3}(?:[,. ]\d{3})+|\d+)\b"
    r"|\b(\d[\d,]*) (?:results|items|products)\b"
)


class Shortfall(ApiModel):
    """A sign that the list has more records than the step reads."""

    reason: str
    remedy: str | None = None
    """What `keys` would do, as a button's label."""
    keys: dict[str, Any] = {}
    """To set in the step."""


def shortfall_of(step: StepRules, page: Page, records: Sequence[Node]) -> Shortfall | None:
    written = step.step
    plan = written.render.plan if written.render else []
    if not (written.selector and records) or written.paginate or written.discover:
        return None
    if any(action.verb in REPEATING_VERBS for action in plan):
        return None
    if next_page(page):
        keys = {"paginate": pager_selector(page) or "auto"}
        return Shortfall(reason="it has a next page", remedy="Go through all pages", keys=keys)
    for action in more_actions(page, records):
        if "load_more" in action:
            remedy = "Press it until all is loaded"
            return Shortfall(
                reason="it has a button for more", remedy=remedy, keys={"render": action}
            )
    total = _stated_total(visible_text(page.root), len(records))
    scrolling = {"remedy": "Scroll to the end", "keys": {"render": {"scroll": True}}}
    watches = _WATCHES_THE_END.search(page.text)
    if _SCROLLS.search(page.text) or (watches and (total or written.render)):
        return Shortfall(reason="it may load more as one scrolls", **scrolling)
    if total:
        return Shortfall(reason=f"the page speaks of {total:,} records, and shows {len(records):,}")
    return None


def _stated_total(text: str, shown: int) -> int | None:
    for found in _STATED_TOTAL.finditer(text):
        total = int(re.sub(r"\D", "", found[2] or found[3])[:12])
        if total > shown and (found[3] or int(found[1]) == shown):
            return total
    return None
