"""Read the one item that a page is about, from its metadata and from what it shows.

Elements and lines are scored without sight of the metadata. A last model then chooses each field's
value among the shown and the stated ones. Cost: linear in the page.
"""

import logging
import re
from dataclasses import dataclass, field
from typing import Any

from webmine.extractors.field_report import FieldReport
from webmine.learning.garbage_collection import collection_paused
from webmine.learning.items.candidates import ValueCandidate, candidate_rows, gather, settled_fields
from webmine.learning.items.disagreements import Disagreement, disagreement
from webmine.learning.items.evidence import (
    DERIVED,
    Evidence,
    chosen_lines,
    passage,
)
from webmine.learning.items.field_values import typed
from webmine.learning.items.former_prices import without_former_prices
from webmine.learning.items.lines import Line
from webmine.learning.items.mentions import Mention
from webmine.learning.items.page_types import type_scores
from webmine.learning.items.statements import Statement
from webmine.learning.items.type_features import KIND_OF_TYPE
from webmine.learning.kinds import KINDS, STANDARD_COLUMNS, checked_kind
from webmine.learning.models.trees import model
from webmine.learning.page_index import PageIndex, Subtree
from webmine.page.page import Page
from webmine.page.urls import is_web_url, without_tracking
from webmine.page_sources import PageSource, page_from

logger = logging.getLogger(__name__)

# A value with a lower probability is left out.
LEAST_CONFIDENCE = 0.3
# A page is read as the kind that was asked for unless it is less likely than this to be of that
# kind, or of a type that pages of that kind are taken for.
LEAST_KIND_SCORE = 0.1
_MAY_PASS_FOR: dict[str, tuple[str, ...]] = {"product": ("other",), "article": ("recipe", "post")}
_MAY_PASS_FOR |= dict.fromkeys(("post", "recipe"), ("article",))
_MAY_PASS_FOR |= dict.fromkeys(("job", "event", "place"), ("article", "other", "event", "place"))
_SHARED_SIGN = re.compile(r"[$¥]|(?i:kr|rs)\b")


@dataclass
class Item:
    """The item of one page: its `kind`, its `values`, and how far to trust them.

    `report.confidence` has the probability that each value is right, and `report.missing` the
    columns that are null. `disagreements` lists where the metadata and the page differ.
    """

    kind: str
    values: dict[str, Any]
    report: FieldReport = field(default_factory=FieldReport)
    disagreements: list[Disagreement] = field(default_factory=list)


def read_item(page: PageSource, kind: str | None = None) -> dict[str, Any] | None:
    """Return the standard columns of the item on a page of any site, or None if it is no item.

    Where the page's metadata and what it shows disagree, a warning is logged.

    :param kind: `product`, `article`, `post`, `job`, `event`, `recipe` or `place`. By default the
        page decides.
    :raises WebmineError: If the kind is unknown, or the page is too large to be read.
    """
    page = page_from(page)
    item = find_item(page, kind)
    for difference in item.disagreements if item else ():
        logger.warning("%s: %s", page.url, difference)
    return item.values if item else None


def find_item(page: PageSource, kind: str | None = None) -> Item | None:
    """As `read_item`, but return an `Item`, which also has confidences and disagreements."""
    page = page_from(page)
    kind = checked_kind(kind)
    with collection_paused():
        return item_in(Evidence(page), kind)


def item_in(evidence: Evidence, kind: str | None, is_known: bool = False) -> Item | None:
    """With `is_known`, the caller vouches that the page is an item of that kind."""
    kind = kind if kind and is_known else _kind_to_read(evidence, kind)
    if kind is None:
        return None
    stated = evidence.metadata.statements(kind)
    settled = settled_fields(stated)
    mentions = evidence.mentions(kind, without=settled)
    statements = without_former_prices(stated, mentions.get("price", []))
    item = Item(kind, dict.fromkeys(KINDS[kind]))
    for name, candidates in _scored_candidates(evidence, kind, mentions, statements).items():
        if name == "old_price":
            candidates = [c for c in candidates if c.value > (item.values["price"] or c.value)]
        if name == "availability" and item.values["price"] is None:
            candidates = [c for c in candidates if c.statements or c.shown]
        best = max(candidates, key=lambda candidate: candidate.probability, default=None)
        # Every item has a title, so the likeliest is given, with its confidence.
        if best and (best.probability >= LEAST_CONFIDENCE or name == "title"):
            item.values[name], item.report.confidence[name] = best.value, best.probability
        if difference := disagreement(name, item.values[name], stated, mentions.get(name, [])):
            item.disagreements.append(difference)
            evidence.page.remarks[f"item {name}"] = str(difference)
    _add_derived(item, evidence, mentions.get("price", []), statements)
    item.report.missing = [name for name, value in item.values.items() if value is None]
    return item if is_known or item.report.confidence.keys() - DERIVED else None


def element_scores(
    page: Page, page_index: PageIndex, kind: str | None = None
) -> dict[Subtree, dict[str, float]]:
    """Return the probability that elements and texts show each standard column.

    The metadata plays no part, except in telling the kind. Nested elements with one text have the
    same scores. For a passage, its lines are scored, and the nearest element that holds them all.
    """
    evidence = Evidence(page, page_index)
    kinds = (KIND_OF_TYPE[name] for name in type_scores(evidence) if name in KIND_OF_TYPE)
    kind = checked_kind(kind) or next(kinds)
    scores: dict[Subtree, dict[str, float]] = {}

    def note(tree: Subtree, name: str, score: float) -> None:
        known = scores.setdefault(tree, {})
        known[name] = max(score, known.get(name, 0))

    for name, mentions in evidence.mentions(kind).items():
        for mention in mentions:
            for tree in mention.piece.chain:
                note(tree, name, mention.probability)
    for name, by_place in evidence.line_scores(kind).items():
        lines = {evidence.lines[place]: score for place, score in by_place.items()}
        for line, score in lines.items():
            is_whole = len(line.parts) == len(line.parent.children)
            for tree in [line.parent, *line.parts] if is_whole else line.parts:
                note(tree, name, score)
        if chosen := [evidence.lines[place] for place in chosen_lines(by_place, kind)]:
            holder = chosen[0].parent
            while holder.parent is not None and not holder.holds(chosen[-1].parent):
                holder = holder.parent
            held = sum(len(line.words) * lines[line] for line in chosen)
            note(holder, name, min(held / max(holder.length, 1), 1))
    return scores


def _kind_to_read(evidence: Evidence, kind: str | None) -> str | None:
    metadata = evidence.metadata
    if kind and any(map(metadata.has_page_title, metadata.subjects(kind).values())):
        return kind
    scores = type_scores(evidence)
    if evidence.is_blank:
        return None
    if kind is None:
        return KIND_OF_TYPE.get(next(iter(scores)))
    alike = (kind, *_MAY_PASS_FOR[kind])
    chance = sum(score for name, score in scores.items() if KIND_OF_TYPE.get(name, name) in alike)
    return kind if chance >= LEAST_KIND_SCORE else None


def _scored_candidates(
    evidence: Evidence, kind: str, mentions: dict[str, list[Mention]], statements: list[Statement]
) -> dict[str, list[ValueCandidate]]:
    surroundings, found, rows = evidence.surroundings(kind), {}, []
    settled = settled_fields(statements)
    is_needed = kind != "recipe" or not {"ingredients", "instructions"} <= settled
    line_scores = evidence.line_scores(kind) if is_needed else {}
    for name in (name for name in KINDS[kind] if name not in DERIVED):
        if name in settled:
            shown = []
        elif name in line_scores:
            read = Line.read_entry if STANDARD_COLUMNS[name].many else Line.read
            texts = {p: read(evidence.lines[p]) for p in chosen_lines(line_scores[name], kind)}
            shown = passage(name, texts, line_scores[name])
        else:
            shown = [(mention.value, mention.probability) for mention in mentions[name]]
        found[name] = gather(name, statements, shown)
        rows += candidate_rows(name, found[name], surroundings)
    probabilities = iter(model("item_values").probabilities(rows))
    for candidates in found.values():
        for candidate in candidates:
            candidate.probability = next(probabilities)
    return found


def _add_derived(
    item: Item, evidence: Evidence, prices: list[Mention], statements: list[Statement]
) -> None:
    page, values, confidence = evidence.page, item.values, item.report.confidence
    if is_web_url(page.link_base):
        values["url"], confidence["url"] = without_tracking(page.link_base), 1.0
    if "currency" not in values or values["price"] is None:
        return
    price = values["price"]
    sources = {s.source for s in statements if s.field == "price" and s.value == price}
    stated = [s for s in statements if s.field == "currency"]
    texts = [mention.piece.words for mention in prices if mention.value == price]
    shown = {text: typed("currency", text, evidence.conventions) for text in texts}
    codes = [
        # "$", "¥" and "kr" stand for several currencies, so the metadata goes before them.
        *(code for text, code in shown.items() if code and not _SHARED_SIGN.search(text)),
        *(s.value for s in stated if s.source in sources),
        *(s.value for s in stated if not sources),
        *filter(None, shown.values()),
        *(s.value for s in stated),
    ]
    if codes:
        values["currency"], confidence["currency"] = codes[0], confidence["price"]
