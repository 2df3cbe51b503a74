"""Find the data regions of a page: groups of subtrees that one template made.

This follows MDR (Liu, Grossman and Zhai, 2003): similar siblings form a region, and a record may
be a *generalised node*, a run of several siblings. It departs from the paper in four ways.

- Siblings are clustered, not only compared with their neighbours, so advertisements and headings
  between records do not cut a region in two.
- Shapes are compared as sets of features rather than by edit distance (see `page_index`).
- A run starts at each member of a cluster and ends before the next, so runs may differ in length.
- A region takes in similar records from other containers, which joins grid rows and split lists.

Cost: linear in the page for each of a bounded number of clusters and regions.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median

from webmine.learning.lists.recommendations import recommending_box
from webmine.learning.page_index import (
    EMPHASIS_TAGS,
    HEADING_TAGS,
    TEXT,
    PageIndex,
    Subtree,
    common_shape,
    share_held,
    similarity,
)

Region = list[Subtree]

MIN_RECORDS = 2
MAX_CLUSTERS = 24
MAX_RUN = 40
MAX_PERIOD = 5
SAMPLE = 60

# Similarity at which a sibling joins a cluster: loosely, and strictly for rows that alternate.
LOOSE, STRICT = 0.55, 0.85
# The share of a cluster's common shape that a member needs: if it has the cluster's classes, if it
# does not, and if it is in another container.
HELD_WITH_CLASS, HELD, HELD_ELSEWHERE = 0.4, 0.65, 0.7
# Share of the gaps between heads in which a kind of sibling must stand to be part of a run.
RUN_SUPPORT = 0.4
# How much more alike records must be to those a period away than to their neighbours.
PERIOD_GAIN = 0.08
# Shares of records that have the same size as their neighbour, and as the one a period away.
RARE_AGREEMENT, USUAL_AGREEMENT = 0.15, 0.7

ENTRY_TAGS = ("li", "dt")
_NEVER_RECORDS = frozenset({TEXT, "br", "option", "input", "th", "thead", "meta", "source"})


def find_regions(page_index: PageIndex) -> list[Region]:
    """Return every candidate region, each with its records in document order."""
    found: dict[Hashable, Region] = {}
    for parent in page_index.trees:
        if len(parent.children) >= MIN_RECORDS and (parent.length or parent.links):
            for region in _regions_among(parent.children):
                found.setdefault(extent(region), region)
    return list(found.values())


def extent(region: Region) -> Hashable:
    """Return a key that identifies the region: the span of each of its records."""
    return tuple((record.start, record.end) for record in region)


def _regions_among(siblings: list[Subtree]) -> Iterator[Region]:
    by_tag: defaultdict[str, list[Subtree]] = defaultdict(list)
    for tree in siblings:
        if tree.tag not in _NEVER_RECORDS and not _is_header_row(tree):
            by_tag[tree.tag].append(tree)
    for same_tag in by_tag.values():
        if len(same_tag) < MIN_RECORDS:
            continue
        groups = [_grown(cluster, same_tag) for cluster in _clusters(same_tag, LOOSE)]
        if len(same_tag) >= 2 * MIN_RECORDS:
            groups += [phase for group in groups for phase in _alternating_groups(group)]
            groups += _clusters(same_tag, STRICT)
        for group in {tuple(tree.start for tree in group): group for group in groups}.values():
            records = [tree for tree in _without_header(group) if tree.length or tree.links]
            if len(records) >= MIN_RECORDS:
                yield records
            if runs := _runs(group, siblings):
                yield runs


def _clusters(trees: list[Subtree], threshold: float) -> list[list[Subtree]]:
    """Group subtrees around their most frequent shapes."""
    centre_of: dict[int, int] = {}
    centres: list[int] = []
    for shape, _ in Counter(tree.shape for tree in trees).most_common():
        nearest = max(centres, key=lambda centre: similarity(centre, shape), default=None)
        if nearest is not None and similarity(nearest, shape) >= threshold:
            centre_of[shape] = nearest
        elif len(centres) < MAX_CLUSTERS:
            centres.append(shape)
            centre_of[shape] = shape
    clusters: defaultdict[int, list[Subtree]] = defaultdict(list)
    for tree in trees:
        if tree.shape in centre_of:
            clusters[centre_of[tree.shape]].append(tree)
    return [cluster for cluster in clusters.values() if len(cluster) >= MIN_RECORDS]


def _grown(cluster: list[Subtree], others: list[Subtree]) -> list[Subtree]:
    """Add the subtrees that have the cluster's shape and more, as a result with sitelinks does."""
    common, classes = common_shape(cluster), common_classes(cluster)
    members = set(cluster)
    # A tiny shape, such as a spacer's, is contained in nearly anything.
    if common.bit_count() < 3 and cluster[0].tag not in ENTRY_TAGS:
        return cluster

    def belongs(tree: Subtree) -> bool:
        if classes and classes.isdisjoint(tree.classes):
            return similarity(tree.shape, common) >= STRICT
        needed = HELD_WITH_CLASS if _is_declared_alike(tree, classes) else HELD
        return tree in members or share_held(tree.shape, common) >= needed

    return [tree for tree in others if belongs(tree)] or cluster


def _is_declared_alike(tree: Subtree, classes: set[str]) -> bool:
    """Tell whether the markup itself says that the subtree is an entry of the same kind."""
    if classes:
        return classes.issubset(tree.classes)
    return tree.tag in ENTRY_TAGS and not tree.classes


def common_classes(trees: Sequence[Subtree]) -> set[str]:
    counts = Counter(name for tree in trees[:SAMPLE] for name in tree.classes)
    return {name for name, count in counts.items() if count >= 0.8 * len(trees[:SAMPLE])}


def _alternating_groups(group: list[Subtree]) -> list[list[Subtree]]:
    """Split a cluster whose members alternate, as title rows and detail rows do."""
    if period := period_of(group):
        return [group[phase::period] for phase in range(period)]
    shapes = [_with_neighbours(tree) for tree in group[:SAMPLE]]

    def alike(period: int) -> float:
        pairs = zip(shapes, shapes[period:], strict=False)
        return fmean(
            similarity(a, b) - (0 if a_context == b_context else 2 * PERIOD_GAIN)
            for (a, a_context), (b, b_context) in pairs
        )

    periods = range(2, min(MAX_PERIOD, len(shapes) // 3) + 1)
    if not periods:
        return []
    adjacent = alike(1)
    if adjacent > 1 - PERIOD_GAIN:
        return []
    period = max(periods, key=lambda period: alike(period) - 0.01 * period)
    if alike(period) < adjacent + PERIOD_GAIN:
        return []
    return [group[phase::period] for phase in range(period)]


def period_of(records: Sequence[Subtree]) -> int | None:
    """Return the period at which the records' sizes repeat, if neighbours nearly always differ."""
    sizes = [(tree.links, tree.end - tree.start) for tree in records[:SAMPLE]]

    def agreement(period: int) -> float:
        return fmean(a == b for a, b in zip(sizes, sizes[period:], strict=False))

    periods = range(2, min(MAX_PERIOD, len(sizes) // 3) + 1)
    if not periods or agreement(1) > RARE_AGREEMENT:
        return None
    # Records of one kind may differ by an optional part, which adds to a shape and changes none.
    pairs = list(pairwise(records[:SAMPLE]))
    if all(a.links == b.links and a.shape | b.shape in (a.shape, b.shape) for a, b in pairs):
        return None
    return next((period for period in periods if agreement(period) >= USUAL_AGREEMENT), None)


def _with_neighbours(tree: Subtree) -> tuple[int, Hashable]:
    before = tree.siblings[tree.place - 1].tag if tree.place else None
    return tree.shape, (before, len(tree.children) if tree.tag == "tr" else 0)


def _is_header_row(tree: Subtree) -> bool:
    return tree.tag == "tr" and bool(tree.children) and all(c.tag != "td" for c in tree.children)


def is_under_header(row: Subtree) -> bool:
    """Tell whether the subtree is a row of a table whose columns have headings."""
    table = _container(row)
    if row.tag != "tr" or table is None or table.tag != "table":
        return False
    top = next(part for part in table.children if part.tag in ("thead", "tbody", "tfoot"))
    cells = top.children[0].children if top.children else []
    return len(cells) > 1 and (top.tag == "thead" or all(cell.tag == "th" for cell in cells[1:]))


def _without_header(rows: list[Subtree]) -> list[Subtree]:
    """Drop a first row that names the columns, though it is written with ordinary cells."""
    first, rest = rows[0], rows[1 : SAMPLE + 1]
    if first.tag != "tr" or len(rest) < MIN_RECORDS or _has_digit(first):
        return rows
    cells = [cell for cell in first.children if cell.length]
    lacks_links = not first.links and all(row.links for row in rest)
    is_emphasised = all(map(_is_emphasised, cells)) and not any(
        all(_is_emphasised(cell) for cell in row.children if cell.length) for row in rest
    )
    return rows[1:] if lacks_links or is_emphasised or all(map(_has_digit, rest)) else rows


def _has_digit(tree: Subtree) -> bool:
    return any(map(str.isdigit, tree.text))


def _is_emphasised(tree: Subtree) -> bool:
    while tree.tag not in EMPHASIS_TAGS and len(tree.children) == 1:
        tree = tree.children[0]
    return tree.tag in EMPHASIS_TAGS


def _runs(heads: list[Subtree], siblings: list[Subtree]) -> Region:
    """Return records that each start at a head and take in the siblings that usually follow."""
    gaps = [siblings[a.place + 1 : b.place] for a, b in pairwise(heads)]
    filled = [gap for gap in gaps if any(tree.length for tree in gap)]
    if len(filled) < max(1, len(gaps) / 2) or median(map(len, filled)) > MAX_RUN:
        return []
    support = Counter(kind for gap in gaps for kind in {_kind(tree) for tree in gap})
    usual = {kind for kind, count in support.items() if count >= RUN_SUPPORT * len(gaps)}
    if TEXT in usual:
        usual |= {"br", *EMPHASIS_TAGS}
    tails = [_usual_part(gap, usual) for gap in gaps]
    # Nothing marks the end of the last record, so it gets what the others have and no more.
    allowance: Counter[Hashable] = Counter()
    for tail in tails[:SAMPLE]:
        allowance |= Counter(map(_kind, tail))
    last = []
    for tree in siblings[heads[-1].place + 1 :]:
        allowance[_kind(tree)] -= 1
        if allowance[_kind(tree)] < 0:
            break
        last.append(tree)
    tails.append(_usual_part(last, usual))
    if 2 * sum(map(bool, tails)) < len(tails) or _starts_midway(heads[0], tails, siblings):
        return []
    runs = [Subtree.run([head, *tail]) for head, tail in zip(heads, tails, strict=True)]
    return [run for run in runs if run.length]


def _starts_midway(first: Subtree, tails: list[list[Subtree]], siblings: list[Subtree]) -> bool:
    """Tell whether what the last run lacks stands before the first, so that runs start too late."""
    before = siblings[max(0, first.place - MAX_PERIOD) : first.place]
    earlier = next((tree for tree in reversed(before) if tree.length), None)
    endings = [tail[-1] for tail in tails[:-1][:SAMPLE] if tail]
    if not first.length or earlier is None or not endings:
        return False
    common = common_shape(endings)
    fit = similarity(earlier.shape, common)
    is_short = len(tails[-1]) < min(map(len, tails[:-1])) or not tails[-1]
    if fit < STRICT:
        return False
    return is_short or fit > similarity(tails[-1][-1].shape, common) + PERIOD_GAIN


def _kind(tree: Subtree) -> Hashable:
    is_plain = not tree.classes or tree.tag == "tr"
    return tree.tag if is_plain else (tree.tag, tree.classes[0].rstrip("0123456789"))


def _usual_part(gap: list[Subtree], usual: set[Hashable]) -> list[Subtree]:
    """Cut a gap after its last usual sibling with content, or before an unusual heading."""
    end = 0
    for index, tree in enumerate(gap[:MAX_RUN]):
        if _kind(tree) in usual:
            end = index + 1 if tree.length or tree.links else end
        elif tree.tag in HEADING_TAGS:
            break
    return gap[:end]


class RegionMerger:
    """Finds the records of one list that are spread over several containers of a page."""

    def __init__(self, page_index: PageIndex) -> None:
        self._by_path: defaultdict[int, list[Subtree]] = defaultdict(list)
        self._by_class: defaultdict[tuple[str, str], list[Subtree]] = defaultdict(list)
        self._path_of: dict[Subtree | None, int] = {}
        self._gathered: dict[Hashable, set[Subtree]] = {}
        paths: dict[tuple[int | None, str], int] = {}
        for tree in page_index.trees:
            if tree.tag != TEXT and (tree.length or tree.children):
                path = paths.setdefault((self._path_of.get(tree.parent), tree.tag), len(paths))
                self._path_of[tree] = path
                self._by_path[path].append(tree)
                for name in tree.classes:
                    self._by_class[tree.tag, name].append(tree)

    def by_class(self) -> Iterator[Region]:
        """Yield the elements that share a class but no parent, and so are in no region yet."""
        for trees in self._by_class.values():
            if len(trees) > MIN_RECORDS and len({tree.parent for tree in trees}) == len(trees):
                yield _outermost([tree for tree in trees if tree.length])

    def joined(self, region: Region) -> Iterator[Region]:
        """Yield the region with similar records from the whole page, and with those near it."""
        heads = [record.head for record in region]
        first, classes = heads[0], common_classes(heads)
        path, common = self._path_of.get(first, -1), common_shape(heads[:SAMPLE])
        # Without this cache, each row of a grid would gather the same records again.
        kind = (path, frozenset(classes), common, region[0].tag)
        if first in self._gathered.get(kind, ()):
            return
        pool = set(self._by_path.get(path, ()))
        container = _container(first)
        if classes:
            rarest = min(sorted(classes), key=lambda name: len(self._by_class[first.tag, name]))
            pool.update(self._by_class[first.tag, rarest])
        elif container and container.classes:
            for other in self._by_class[container.tag, container.classes[0]]:
                for part in other.children if other.tag == "table" else [other]:
                    pool.update(tree for tree in part.children if tree.tag == first.tag)
        parents = {head.parent for head in heads}
        is_recommended = recommending_box(first) is not None
        others = [
            tree
            for tree in pool
            if tree.parent not in parents
            and (tree.length or tree.links)
            and _belongs_to_region(tree, first, classes, common)
            and (recommending_box(tree) is not None) == is_recommended
        ]
        if not others:
            return
        self._gathered[kind] = set(others)
        # With no class to go by, a menu elsewhere may look the same.
        around = None if classes or container is None else container.parent
        near = [tree for tree in others if around and around.holds(tree)]
        for found in [others, near] if 0 < len(near) < len(others) else [others]:
            everyone = sorted([*heads, *found], key=lambda tree: tree.start)
            yield _outermost(everyone if first is region[0] else runs_from(everyone))


def _container(tree: Subtree) -> Subtree | None:
    return tree.parent.parent if tree.parent and tree.parent.tag == "tbody" else tree.parent


def _belongs_to_region(tree: Subtree, model: Subtree, classes: set[str], common: int) -> bool:
    held = share_held(tree.shape, common)
    ours, theirs = _container(model), _container(tree)
    same_container = bool(ours and theirs and ours.classes[:1] == theirs.classes[:1])
    if classes:
        is_entry = same_container and tree.tag in ENTRY_TAGS and classes.issubset(tree.classes)
        is_named = 2 * len(classes.intersection(tree.classes)) > len(classes)
        return is_named and held >= (HELD_WITH_CLASS if is_entry else HELD)
    # With no class to go by, the containers must be alike as well.
    if not same_container:
        return False
    is_alike = held >= HELD_ELSEWHERE and similarity(tree.shape, common) >= LOOSE
    return is_alike and not _is_header_row(tree)


def runs_from(heads: list[Subtree]) -> Region:
    """Return the record that starts at each head, whatever containers the heads are in."""
    by_parent: defaultdict[Subtree | None, list[Subtree]] = defaultdict(list)
    for head in heads:
        by_parent[head.parent].append(head)
    runs = []
    for parent, group in by_parent.items():
        siblings = parent.children if parent else group
        if len(group) == 1:
            runs.append(Subtree.run(siblings[group[0].place :][:MAX_RUN]))
        else:
            runs += _runs(group, siblings) or [Subtree.run([head]) for head in group]
    return sorted(runs, key=lambda run: run.start)


def _outermost(trees: list[Subtree]) -> Region:
    kept: Region = []
    for tree in trees:
        if not kept or tree.start >= kept[-1].end:
            kept.append(tree)
    return kept
