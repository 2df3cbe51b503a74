"""Choose the records on the new pages: those of the current selector, or a better list."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from statistics import fmean

from webmine.drift.repair.baseline import MAX_RECORDS, Baseline, selected
from webmine.drift.repair.column_cache import ColumnCache
from webmine.drift.repair.layout import RecordSpan, TextLayout, children_of, spans_of
from webmine.drift.repair.matching import DOUBTFUL, LEAST_PROBABILITY, ColumnMatch, Matcher
from webmine.drift.repair.records import RecordFinder, is_header_row
from webmine.learning.selectors import record_selector
from webmine.page.selector_terms import sample_evenly
from webmine.values.conventions import Conventions

# Fields are matched for at most this many groups, taken from at most this many pages.
TRIED_GROUPS, TRIED_PAGES = 4, 2
# A group is not tried if its score is this far below the best group's.
TRIED_MARGIN = 3.5
# The weight of the fields' mean probability, beside the group's own score.
FIELDS_WEIGHT = 6.0
# The current selector stays unless another group is this much better.
CURRENT_BONUS = 1.0
# The penalty for a selector that counts positions, which seldom is what the page's author meant.
POSITION_PENALTY = 0.5
# The selector has lost records if it once matched this share of their siblings, and no longer does.
WHOLE = 0.9
# If this many old records all had a link, and under WHOLE of the new ones do, the rest are others.
MIN_LINKED = 10
LIKELY = 0.5


@dataclass
class RecordMatch:
    """A candidate set of records on the new pages, with a match for each old field."""

    selector: str | None
    all_spans: list[RecordSpan]
    # The sample of `all_spans` that the fields were matched on.
    spans: list[RecordSpan]
    matcher: Matcher
    matches: dict[str, ColumnMatch]
    score: float
    confidence: float = 1.0
    # How many rows of the list were left out, for lack of the link that every old record had.
    unlinked: int = 0

    @property
    def is_intact(self) -> bool:
        """Every rule stays, and not only because these records offer nothing better."""
        matches = self.matches.values()
        is_likely = not matches or any(m.probability >= LEAST_PROBABILITY for m in matches)
        return is_likely and all(match.is_intact for match in matches)


def match_records(
    baseline: Baseline,
    css: str | None,
    spans: list[RecordSpan],
    conventions: Conventions,
    tries_rules: bool = True,
) -> RecordMatch:
    """Match each field with a column of the spans. With `tries_rules`, its rule reads one too."""
    baseline.known.pair(sample_evenly(spans, 10 * MAX_RECORDS))
    chosen = {*[span for span in spans if span.known_id is not None][: MAX_RECORDS // 2]}
    chosen.update(sample_evenly(spans, MAX_RECORDS - len(chosen)))
    compared = [span for span in spans if span in chosen]
    column_cache = ColumnCache(compared, baseline.column_cache)
    matcher = Matcher(baseline.column_cache, column_cache, baseline.known, conventions)
    matches = {}
    for field in baseline.fields:
        old = baseline.features[field.field]
        if old.fill:
            read_now = baseline.current_column(field, column_cache) if tries_rules else None
            matches[field.field] = matcher.match(field, old, read_now)
    found = sum(match.probability for match in matches.values()) / max(1, len(matches))
    return RecordMatch(css, spans, compared, matcher, matches, FIELDS_WEIGHT * found)


class RecordChooser:
    """Chooses among the lists of the new pages, which are in `layouts`."""

    def __init__(
        self, baseline: Baseline, layouts: Sequence[TextLayout], conventions: Conventions
    ) -> None:
        self._baseline, self._layouts, self._conventions = baseline, layouts, conventions

    def choose(self) -> RecordMatch | None:
        """Return the best candidate, or None if the pages have nothing like the old records."""
        baseline = self._baseline
        if not baseline.is_list:
            return self._whole_pages()
        selector = baseline.step.step.selector if baseline.is_css else None
        with_siblings = any(span.parts[1:] for span in baseline.spans)
        current = self._by_selector(selector, with_siblings) if selector else None
        had_all = _share_of_siblings(baseline.all_spans) >= WHOLE
        has_lost = current is not None and had_all and _share_of_siblings(current.all_spans) < WHOLE
        if current and not has_lost and current.is_intact and self._is_filled(current):
            return current
        if len(baseline.all_spans) <= len(baseline.layouts):  # each page had one record
            whole = self._whole_pages()
            return current if current and current.score + CURRENT_BONUS >= whole.score else whole
        found = self._other_lists((selector, with_siblings))
        best = max(found, key=lambda choice: choice.score, default=None)
        if best is None or (current and self._keeps(current, best, has_lost)):
            return current
        confidence = _confidence(best, found)
        usual = len(baseline.all_spans) / len(baseline.layouts) * len(self._layouts)
        best = self._whole_list(best) or best
        best = self._with_links_only(best) or best
        is_doubtful = best.unlinked or 4 * len(best.all_spans) < usual
        best.confidence = min(confidence, DOUBTFUL) if is_doubtful else confidence
        return best

    @cached_property
    def _finder(self) -> RecordFinder:
        return RecordFinder(self._baseline.all_spans, self._baseline.known)

    def _whole_pages(self) -> RecordMatch:
        spans = [layout.whole_page() for layout in self._layouts]
        return match_records(self._baseline, None, spans, self._conventions)

    def _by_selector(self, css: str, with_siblings: bool) -> RecordMatch | None:
        pages = (spans_of(layout, selected(layout, css), with_siblings) for layout in self._layouts)
        spans = [span for of_page in pages for span in _with_content(of_page)]
        return match_records(self._baseline, css, spans, self._conventions) if spans else None

    def _other_lists(self, current: tuple[str | None, bool]) -> list[RecordMatch]:
        """Match the fields in the likeliest lists, and return those that have half of them."""
        groups = [g for layout in self._layouts[:TRIED_PAGES] for g in self._finder.groups(layout)]
        groups.sort(key=lambda group: -group.score)
        tried, found = {current}, list[RecordMatch]()
        for group in groups[: 2 * TRIED_GROUPS]:
            # Even if all its fields were found, a group that is too far behind could not win.
            is_beaten = any(choice.score >= group.score + 0.98 * FIELDS_WEIGHT for choice in found)
            is_far = group.score < groups[0].score - TRIED_MARGIN
            if is_beaten or is_far or len(tried) > TRIED_GROUPS:
                break
            css, with_siblings = key = _selector_of(group.spans)
            if css and key not in tried:
                tried.add(key)
                choice = self._by_selector(css, with_siblings)
                if choice and _has_fields(choice):
                    choice.score += self._list_score(choice) - POSITION_PENALTY * (":nth-" in css)
                    found.append(choice)
        return found

    def _list_score(self, choice: RecordMatch) -> float:
        pages = groupby(choice.all_spans, key=lambda span: span.layout)
        return fmean(self._finder.score(list(spans)) for _, spans in islice(pages, TRIED_PAGES))

    def _keeps(self, current: RecordMatch, best: RecordMatch, has_lost: bool) -> bool:
        """Tell whether the current selector stays, though `best` is the best of the others."""
        # What another selector also finds on the healthy pages was not wanted then.
        then = sum(len(selected(layout, best.selector)) for layout in self._baseline.layouts)
        if current.is_intact and then > len(self._baseline.all_spans):
            return True
        heads = {span.head for span in best.all_spans}
        is_part = has_lost and heads > {span.head for span in current.all_spans}
        bonus = -CURRENT_BONUS if is_part else CURRENT_BONUS
        return best.score < current.score + self._list_score(current) + bonus

    def _is_filled(self, choice: RecordMatch) -> bool:
        found = {name: match.new for name, match in choice.matches.items() if match.new}
        old_fill = sum(self._baseline.features[name].fill for name in found)
        return 2 * sum(column.fill for column in found.values()) >= old_fill

    def _whole_list(self, choice: RecordMatch) -> RecordMatch | None:
        """Add the records that the choice left out, only for being less like the old ones."""
        spans = [span for span in choice.all_spans if span.layout is choice.all_spans[0].layout]
        wider = self._finder.with_like_siblings(spans)
        if len(wider) <= len(spans) or any(span.parts[1:] for span in spans):
            return None
        if self._finder.main_probability(wider) <= self._finder.main_probability(spans):
            return None
        css, with_siblings = _selector_of(wider)
        whole = self._by_selector(css, with_siblings) if css else None
        if whole is None:
            return None
        # The added records must have the fields too, however few those records are.
        missing = (1 - len(spans) / len(wider)) / 2
        likely = {name: m for name, m in choice.matches.items() if m.probability >= LIKELY}
        for name, match in (likely or choice.matches).items():
            found = whole.matches[name]
            if match.new and not (found.new and found.new.fill > match.new.fill * (1 - missing)):
                return None
        return whole

    def _with_links_only(self, choice: RecordMatch) -> RecordMatch | None:
        """Leave out the rows that lead nowhere, if a field read a link from every old record."""
        columns = self._baseline.features.items()
        links = [n for n, old in columns if old.fill == 1 and "a link" in old.stats.kinds]
        spans = [span for span in choice.all_spans if span.layout is choice.all_spans[0].layout]
        linked = [span for span in spans if any(part.links for part in span.parts)]
        had_links = links and len(self._baseline.spans) >= MIN_LINKED
        if not had_links or not 1 < len(linked) < WHOLE * len(spans):
            return None
        css, with_siblings = _selector_of(linked)
        fewer = self._by_selector(css, with_siblings) if css else None
        if fewer is None or fewer.matches[links[0]].probability < LIKELY:
            return None
        fewer.unlinked = len(choice.all_spans) - len(fewer.all_spans)
        return fewer


def _selector_of(spans: Sequence[RecordSpan]) -> tuple[str | None, bool]:
    """Return a selector for one page's spans, and whether they take in their siblings."""
    nodes = [span.head.node for span in spans]
    css = record_selector(spans[0].layout.page.root, nodes, exact=True)
    return css, any(span.parts[1:] for span in spans)


def _with_content(spans: list[RecordSpan]) -> list[RecordSpan]:
    """Leave out the empty elements and the header rows that a selector matches too."""
    shown = [span for span in spans if span.end > span.start or span.links]
    return [span for span in shown if not is_header_row(span.head)] or spans


def _has_fields(choice: RecordMatch) -> bool:
    found = sum(match.new is not None for match in choice.matches.values())
    return 2 * found >= len(choice.matches)


def _confidence(best: RecordMatch, found: Sequence[RecordMatch]) -> float:
    """Return the best field's confidence, lowered if another list on the page scores as well."""
    confidence = max((m.confidence for m in best.matches.values() if m.new), default=0.6)
    texts = {(s.layout, n) for s in best.all_spans for n in range(s.start, s.end)}
    others = [p.score for p in found if not any((s.layout, s.start) in texts for s in p.spans)]
    return confidence * min(1.0, 0.5 + (best.score - max(others, default=-math.inf)) / 4)


def _share_of_siblings(spans: Sequence[RecordSpan]) -> float:
    """Return the share that the spans make up of their siblings of similar size."""
    heads = {part for span in spans for part in span.parts}
    sizes = sorted(span.head.text_count for span in spans)
    others = sum(
        child not in heads and max(1, sizes[0]) <= child.text_count <= sizes[-1] + 1
        for parent in {span.head.parent for span in spans if span.head.parent}
        for child in children_of(parent)
        if not (child.children and child.children[-1].tag == "th")
    )
    return len(spans) / (len(spans) + others)
