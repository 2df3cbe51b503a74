"""Tell what a page is: a list, a forum's thread, one item of some kind, or something else."""

from webmine.learning.garbage_collection import collection_paused
from webmine.learning.items.evidence import Evidence
from webmine.learning.items.type_features import TYPES, type_rows
from webmine.learning.models.trees import model
from webmine.page_sources import PageSource, page_from


def page_type(page: PageSource) -> str:
    """Tell what a page of any site is.

    :return: `list`, `forum` (a thread of posts), `product`, `article`, `recipe`, `job`, `event`,
        `place` or `other`.
    :raises PageError: If the page is too large to be read.
    """
    return next(iter(page_type_scores(page)))


def page_type_scores(page: PageSource) -> dict[str, float]:
    """Return the probability of each answer of `page_type`, the likeliest first."""
    page = page_from(page)
    with collection_paused():
        return type_scores(Evidence(page))


def type_scores(evidence: Evidence) -> dict[str, float]:
    if evidence.is_blank:
        return {"other": 1.0} | {name: 0.0 for name in TYPES if name != "other"}
    scores = model("page_type").probabilities(type_rows(evidence))
    total = sum(scores) or 1
    ranked = sorted(zip(TYPES, scores, strict=True), key=lambda entry: -entry[1])
    return {name: round(score / total, 4) for name, score in ranked}
