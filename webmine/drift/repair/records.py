"""Find the lists of a new page that could be the old records.

The candidates are the regions that `suggest` ranks, and the groups of like elements, which include
lists of one record. They are ranked by the probability that each is the main list, if the old one
was; by the known records that they hold; and by what they show, whatever their markup. The cost is
that of mining the page, and a sample of each candidate's records.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from statistics import fmean, median

from webmine.drift.repair.known_records import KnownRecords
from webmine.drift.repair.layout import RecordSpan, TextLayout, children_of, spans_of
from webmine.drift.value_shapes import shape_of
from webmine.learning.lists.mining import as_list
from webmine.learning.lists.ranking import rank_regions
from webmine.learning.lists.region_measures import MeasuredRegion
from webmine.learning.page_index import RUN, Subtree
from webmine.learning.page_parts import is_outlying
from webmine.page.selector_terms import sample_evenly

# So many groups of like elements are scored, each by so many of its members.
SCORED_GROUPS, SCORED_MEMBERS = 40, 10
# A group of elements with this many times more or fewer texts than a record has is not tried.
SIZE_FACTOR = 4
# The weights of a list's score. That of the main list applies to the log of its probability.
LIKENESS_WEIGHT, KNOWN_WEIGHT, MAIN_WEIGHT, FEWER_WEIGHT, MORE_WEIGHT = 6.0, 6.0, 0.6, 0.6, 0.2
LEAST_MAIN_PROBABILITY = 0.005
# The learner's non-records, such as advertisements, are taken out of this many of the best regions.
PRUNED_REGIONS = 3
# The penalty for a list in a menu, a sidebar or a footer, if the old records stood in none.
OUTLYING_PENALTY = 1.5
# The penalty for advertisements, if the old records had none.
ADVERTISEMENT_PENALTY, MAX_SEARCHED_FOR_ADVERTISEMENTS = 1.5, 100
# A class is part of the usual markup if more than this share of the other records have it.
USUAL_SHARE = 0.7

Bag = dict[Hashable, float]


@dataclass
class RecordGroup:
    """A candidate list of records, with its score."""

    spans: list[RecordSpan]
    score: float

    @cached_property
    def extents(self) -> set[tuple[int, int]]:
        return {(span.start, span.end) for span in self.spans}


class RecordFinder:
    """Ranks the lists of new pages by how likely each is to be the old records."""

    def __init__(self, old: Sequence[RecordSpan], known: KnownRecords) -> None:
        self._known, self._old = known, old
        sample = sample_evenly(old, 60)
        counts = Counter(text for span in sample for text in set(span.texts))
        self._constants = {text for text, n in counts.items() if n > max(1, len(sample) / 2)}
        self._usual: defaultdict[Hashable, float] = defaultdict(float)
        for span in sample:
            for feature, weight in self._bag(span).items():
                self._usual[feature] += weight / len(sample)
        self._size = _usual_size(sample)
        self._per_page = median(Counter(span.layout for span in old).values())
        self._regions: dict[TextLayout, list[RecordGroup]] = {}
        self._surroundings = _texts_around(old)
        self._was_outlying = _is_outlying(sample)
        self._had_advertisements = bool(_unpaid(old))
        # A config may read another list than the main one.
        of_first_page = [span for span in old if span.layout is old[0].layout]
        self._was_main = min(1.0, 0.15 + 3 * self.main_probability(of_first_page))

    def groups(self, layout: TextLayout) -> list[RecordGroup]:
        """Return the page's lists that differ in what they show, the best first."""
        found = [region.spans for region in self._regions_of(layout)]
        least, most = (self._size - 1) / SIZE_FACTOR, (self._size + 1) * SIZE_FACTOR
        sized = (g for g in lookalike_groups(layout) if least <= _usual_size(g) <= most)
        found += nlargest(SCORED_GROUPS, sized, key=self._rough_score)
        found += [unpaid for spans in found[:PRUNED_REGIONS] if (unpaid := _unpaid(spans))]
        distinct: dict[Hashable, list[RecordSpan]] = {}
        for spans in found:
            distinct.setdefault(tuple((s.start, s.end, len(s.links)) for s in spans), spans)
        groups = [RecordGroup(spans, self.score(spans)) for spans in distinct.values()]
        groups = [group for group in groups if not self._was_beside_records(group.spans)]
        return sorted(groups, key=lambda group: -group.score)

    def score(self, spans: Sequence[RecordSpan]) -> float:
        """Score the records of one page."""
        sample = sample_evenly(spans, SCORED_MEMBERS)
        growth = math.log(len(spans) / self._per_page)
        score = LIKENESS_WEIGHT * fmean(map(self._likeness, sample))
        score += FEWER_WEIGHT * min(0, growth) - MORE_WEIGHT * max(0, growth)
        main = max(self.main_probability(spans), LEAST_MAIN_PROBABILITY)
        score += MAIN_WEIGHT * self._was_main * math.log(main)
        if not self._had_advertisements and _unpaid(spans):
            score -= ADVERTISEMENT_PENALTY
        if _is_outlying(sample) and not self._was_outlying:
            score -= OUTLYING_PENALTY
        purity = dict(self._known.best_match(span) for span in sample)
        # What counts is how many known records it has, not how few new ones.
        held = sum(purity.values()) / len(sample) * min(1.0, len(spans) / self._per_page)
        return score + KNOWN_WEIGHT * held

    def with_like_siblings(self, spans: Sequence[RecordSpan]) -> list[RecordSpan]:
        """Return one page's records, and the elements beside them that are built like them."""
        heads = {span.head for span in spans}
        tags = {head.tag for head in heads}
        shared = set.intersection(*(set(head.classes) for head in heads))
        outlines = {tuple(child.tag for child in head.children) for head in heads}

        def is_like(other: Subtree) -> bool:
            has_classes = 2 * len(shared.intersection(other.classes)) >= len(shared)
            # The rows of a striped table share no class.
            has_outline = other.children[1:] and tuple(c.tag for c in other.children) in outlines
            return other.tag in tags and bool(has_classes or has_outline)

        parents = {head.parent for head in heads if head.parent}
        like = [child for parent in parents for child in children_of(parent) if is_like(child)]
        found = spans_of(spans[0].layout, sorted(like, key=lambda head: head.start))
        found = [span for span in found if span.head in heads or span.texts]
        return found if self._had_advertisements else _unpaid(found) or found

    def _was_beside_records(self, spans: Sequence[RecordSpan]) -> bool:
        """A list that the healthy pages showed too, and the rules did not read, is a menu."""
        sample = sample_evenly(spans, SCORED_MEMBERS)
        old = sum(bool(span.texts) and self._surroundings.issuperset(span.texts) for span in sample)
        return old > USUAL_SHARE * len(sample)

    def _rough_score(self, spans: Sequence[RecordSpan]) -> float:
        count = min(len(spans), self._per_page) / max(len(spans), self._per_page)
        return self._likeness(spans[len(spans) // 2]) * math.pow(count, 0.15)

    def _regions_of(self, layout: TextLayout) -> list[RecordGroup]:
        """Return the learner's lists, each with the probability that it is the main one."""
        if layout not in self._regions:
            ranked = rank_regions(layout.shown_index)
            found = self._regions[layout] = []
            for rank, region in enumerate(ranked):
                for records, factor in _segmentations(layout, region, rank < PRUNED_REGIONS):
                    if spans := list(spans_for(layout, records)):
                        found.append(RecordGroup(spans, region.score * factor))
        return self._regions[layout]

    def main_probability(self, spans: Sequence[RecordSpan]) -> float:
        """A group that is nearly one of the learner's lists has nearly its probability."""
        own = {(span.start, span.end) for span in spans}

        def share_of(region: RecordGroup) -> float:
            return 2 * len(own & region.extents) / (len(own) + len(region.extents))

        regions = self._regions_of(spans[0].layout)
        return max((region.score * share_of(region) ** 4 for region in regions), default=0.0)

    def _likeness(self, span: RecordSpan) -> float:
        bag = self._bag(span)
        shared = sum([min(weight, self._usual.get(name, 0)) for name, weight in bag.items()])
        # Missing features count more than added ones, because a redesign may add labels.
        return shared / (0.65 * sum(self._usual.values()) + 0.35 * sum(bag.values()) or 1)

    def _bag(self, span: RecordSpan) -> Bag:
        """Describe a record by the shapes of its texts and links."""
        bag: defaultdict[Hashable, float] = defaultdict(float)
        for text in span.texts[:200]:
            shape = shape_of(text)
            bag[shape.kind] += 0.5
            bag[shape.pattern] += 0.5
            bag[shape.kind, round(shape.size)] += 0.3 + shape.size / 10
            bag[shape.kind, round(shape.size + 0.5), "between"] += 0.3 + shape.size / 10
            if text in self._constants:
                bag["says", text] += 1
        for link in span.links[:100]:
            bag["link"] += 0.5
            bag[shape_of(link).detail] += 1.5
        return bag


def _texts_around(spans: Sequence[RecordSpan]) -> set[str]:
    """Return the texts that the pages have only outside these records."""
    everywhere = {text for layout in {span.layout for span in spans} for text in layout.texts}
    return everywhere.difference(*(span.texts for span in spans))


def _is_outlying(spans: Sequence[RecordSpan]) -> bool:
    return 2 * sum(is_outlying(span.layout.parts.around(span.head)) for span in spans) > len(spans)


def _unpaid(spans: Sequence[RecordSpan]) -> list[RecordSpan]:
    """Return the other records, if some are advertisements with markup of their own.

    A promoted record in the usual markup is a record like any other.
    """
    if not 2 < len(spans) <= MAX_SEARCHED_FOR_ADVERTISEMENTS:
        return []
    others = [span for span in spans if not span.is_paid]
    if not others or len(others) == len(spans):
        return []
    counts = Counter(name for span in others for name in span.outer_classes)
    usual = {name for name, count in counts.items() if count > USUAL_SHARE * len(others)}
    paid = (span for span in spans if span.is_paid)
    return others if all(usual - span.outer_classes for span in paid) else []


def _usual_size(spans: Sequence[RecordSpan]) -> float:
    return median(span.end - span.start for span in spans)


def _segmentations(
    layout: TextLayout, region: MeasuredRegion, prunes: bool
) -> Iterator[tuple[list[Subtree], float]]:
    found = as_list(layout.page, region)
    kept = found.pruned().records if prunes else found.records
    yield kept, 1.0
    if len(kept) < len(found.records):
        yield found.records, 0.5


def spans_for(layout: TextLayout, records: Sequence[Subtree]) -> Iterator[RecordSpan]:
    """Yield a span for each of a learner's records, which are of the layout's `shown_index`."""
    for record in records:
        trees = record.children if record.tag == RUN else [record]
        if parts := layout.elements_of([tree.node for tree in trees]):
            yield RecordSpan(layout, parts)


def lookalike_groups(layout: TextLayout) -> Iterator[list[RecordSpan]]:
    """Yield the elements that share their path, or their tag and a class, or their parent."""
    groups: defaultdict[Hashable, list[Subtree]] = defaultdict(list)
    numbers: dict[Hashable, int] = {}
    paths: dict[Subtree | None, int] = {None: -1}
    for element in layout.elements:
        path = numbers.setdefault((paths[element.parent], element.tag), len(numbers))
        paths[element] = path
        if element.unseen or element.tag in ("html", "body") or is_header_row(element):
            continue
        if element.length or element.links:
            by_class = ((element.tag, name) for name in element.classes)
            for key in (path, (element.parent, element.tag), *by_class):
                if not groups[key] or groups[key][-1].end <= element.start:
                    groups[key].append(element)
    for heads in {tuple(group): group for group in groups.values()}.values():
        yield spans_of(layout, heads)


def is_header_row(element: Subtree) -> bool:
    cells = element.children
    return element.tag == "tr" and len(cells) > 1 and all(cell.tag == "th" for cell in cells)
