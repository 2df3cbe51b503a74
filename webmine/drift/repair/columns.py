"""Find the candidate columns of a set of records: each way to pick one thing from all of them.

Each element gets several keys: its path by classes, its path by tags, its path from a named element
or from a section that opens with a template text, each of its classes, and the label before it.
Each key gives a column, and equal columns are merged. The cost is linear in the records' elements.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import dropwhile, islice
from typing import NamedTuple

from webmine.config.fields import URL_ATTRIBUTES
from webmine.drift.repair.layout import RecordSpan, children_of, names_of, own_texts_of
from webmine.extractors.css import read_attribute
from webmine.learning.labels import MAX_LABEL_LENGTH, leading_label
from webmine.learning.page_index import Subtree
from webmine.page.visibility import BLOCK_TAGS

# Given at least MIN_RECORDS whole pages, a column must be filled in this share of them.
MIN_SHARE_OF_PAGES, MIN_RECORDS = 0.25, 8

# The values of a list of values share an ancestor within this many levels.
SHARED_LEVELS = 4

# The ways to read a value other than by an attribute: all of an element's text, one of its own text
# nodes, all of those, its text without the blocks and links at its edges, or what follows "Label:".
TEXT, LOOSE, OWN, BODY, TAIL = "#text", "#loose", "#own", "#body", "#tail"

# The six path numbers that a record's top elements start from.
_ROOT_PATHS = (-1, -2, -3, -4, -5, -6)


class ValueLocation(NamedTuple):
    """A value, with the element that holds it and the way to read it."""

    span: RecordSpan
    element: Subtree
    # An attribute's name, or one of TEXT, LOOSE, OWN, BODY and TAIL.
    read_by: str
    text: str
    # Its range in the page's texts. Both are -1 if the value was not found on the page.
    start: int
    end: int

    @property
    def text_count(self) -> int:
        return self.end - self.start

    @property
    def tree(self) -> Subtree:
        """The text itself if the value is one bare text or a part of it, and else the element."""
        is_bare = self.read_by in (LOOSE, TAIL)
        return self.span.layout.index.texts[self.start] if is_bare else self.element

    @property
    def preceding(self) -> list[str]:
        """Up to two texts before the value, within its record."""
        return self.span.layout.texts[max(self.span.start, self.start - 2) : max(0, self.start)]


# One record's entry in a column: no location, one, or several for a field with `many`.
Cell = tuple[ValueLocation, ...]
Column = tuple[Cell, ...]
# For each record, its elements with their keys.
Keyed = list[list[tuple[Subtree, list[Hashable]]]]


def family_of(read_by: str) -> str:
    """Return the family of a way to read. All texts are interchangeable, and so are all URLs."""
    if read_by.startswith("#"):
        return TEXT
    return "href" if read_by in URL_ATTRIBUTES else read_by


def text_location(span: RecordSpan, element: Subtree) -> ValueLocation | None:
    """Return the location of an element's text: the innermost element that has all of it."""
    while not element.unseen and not own_texts_of(element):
        inner = [child for child in children_of(element) if child.text_count > 0]
        if len(inner) != 1 or inner[0].hidden:
            break
        element = inner[0]
    text = span.layout.text_of(element)
    if not text:
        return None
    return ValueLocation(span, element, TEXT, text, element.text_start, element.text_end)


def attribute_location(span: RecordSpan, element: Subtree, name: str) -> ValueLocation | None:
    text = read_attribute(span.layout.page, element.node, name)
    if text is None:
        return None
    return ValueLocation(span, element, name, text or "true", element.text_start, element.text_end)


def locations_at(
    span: RecordSpan, element: Subtree, family: str
) -> Iterator[tuple[Hashable, ValueLocation]]:
    """Yield every value that can be read from an element, each with a key that identifies it."""
    if family != TEXT:
        for name in element.attributes:
            if family_of(name) == family and (loc := attribute_location(span, element, name)):
                yield name, loc
        return
    if loc := text_location(span, element):
        yield TEXT, loc
    texts, own_texts = span.layout.texts, own_texts_of(element)

    def text_node(index: int) -> ValueLocation:
        return ValueLocation(span, element, LOOSE, texts[index], index, index + 1)

    for number, index in enumerate(own_texts[:20]):
        if element.text_count > 1:
            yield number, text_node(index)
        elif loc:
            yield number, loc
        label, rest = leading_label(texts[index]) or ("", "")
        if rest:
            yield label, ValueLocation(span, element, TAIL, rest, index, index + 1)
    if own_texts and element.text_count > 1 and (edges := edges_of(span, element)):
        first = own_texts[0]
        start = max((e.text_end for e in edges if e.text_end <= first), default=element.text_start)
        end = min((e.text_start for e in edges if e.text_start > first), default=element.text_end)
        read_by = BODY if end - start > 1 else LOOSE
        text = " ".join(texts[start:end][:200])
        yield BODY, ValueLocation(span, element, read_by, text, start, end)
    if 1 < len(own_texts) < element.text_count:
        text = " ".join(texts[index] for index in own_texts)
        yield OWN, ValueLocation(span, element, OWN, text, own_texts[0], own_texts[-1] + 1)
    elif len(own_texts) == 1 and loc:
        yield OWN, text_node(own_texts[0]) if element.text_count > 1 else loc


def edges_of(span: RecordSpan, element: Subtree) -> list[Subtree]:
    """Return the children that a block or a link separates from the element's running text."""

    def is_inline(child: Subtree) -> bool:
        inner = span.layout.elements_between(child.start, min(child.end, child.start + 8))
        return not any(e.tag in BLOCK_TAGS or e.tag == "a" for e in inner)

    own_texts = own_texts_of(element)
    shown = [child for child in children_of(element) if child.text_count > 0]
    before = [child for child in reversed(shown) if child.text_end <= own_texts[0]]
    after = [child for child in shown if child.text_start > own_texts[-1]]
    return [*dropwhile(is_inline, before), *dropwhile(is_inline, after)]


def keyed_elements(spans: Sequence[RecordSpan], many: bool) -> Keyed:
    """Return each record's elements, with the keys of the columns that they belong to."""
    counts = [Counter(name for e in span.elements for name in names_of(e)) for span in spans]
    name_counts = Counter(name for in_record in counts for name in in_record)
    repeated = {name for in_record in counts for name, count in in_record.items() if count > 1}
    anchors = {name for name, count in name_counts.items() if 2 * count > len(spans)} - repeated
    numbers: dict[Hashable, int] = {}
    return [list(_keyed(span, name_counts, anchors, numbers, many)) for span in spans]


def columns_of(spans: Sequence[RecordSpan], keyed: Keyed, family: str, many: bool) -> list[Column]:
    """Return the distinct columns of one family, without those that too few records have."""
    cells: defaultdict[Hashable, dict[int, list[ValueLocation]]] = defaultdict(dict)
    for row, span in enumerate(spans):
        repeats: Counter[Hashable] = Counter()
        for element, keys in keyed[row]:
            for way, loc in locations_at(span, element, family):
                value_keys: list[Hashable] = [(key, way) for key in keys]
                if family != TEXT and (text := _template_text_of(span, element)):
                    repeats[text, way] += 1
                    value_keys.append((text, way, repeats[text, way]))
                if loc.read_by == TAIL:
                    value_keys.append((TAIL, way))
                elif not many and (label := _label_before(loc)):
                    value_keys += [(label, loc.read_by, loc.text_count == 1), (label, family)]
                for key in value_keys:
                    cell = cells[key].setdefault(row, [])
                    if not cell or (many and cell[-1] != loc):
                        cell.append(loc)
    least = MIN_SHARE_OF_PAGES * len(spans) if spans[0].is_page else 2
    if len(spans) < MIN_RECORDS:
        least = 1
    distinct: dict[Hashable, Column] = {}
    for by_row in cells.values():
        if len(by_row) >= least:
            identity = tuple(
                (r, s.element.start, s.read_by, s.start) for r, c in by_row.items() for s in c
            )
            if identity not in distinct:
                distinct[identity] = tuple(tuple(by_row.get(r, ())) for r in range(len(spans)))
    return list(distinct.values())


def _template_text_of(span: RecordSpan, element: Subtree) -> str:
    """A link is often named by its own text, such as "Download"."""
    text = span.layout.texts[element.text_start] if element.text_count == 1 else ""
    return text if text in span.template_texts else ""


def _label_before(loc: ValueLocation) -> str:
    if loc.read_by in (OWN, BODY) or loc.element.unseen:
        return ""
    before = loc.preceding or [""]
    text = before[0] if before[-1] in (":", "：") else before[-1]
    return text if len(text) <= MAX_LABEL_LENGTH else ""


def _keyed(
    span: RecordSpan,
    name_counts: Counter[str],
    anchors: set[str],
    numbers: dict[Hashable, int],
    many: bool,
) -> Iterator[tuple[Subtree, list[Hashable]]]:
    """Yield each element of a record with its keys. Paths are interned as numbers, for speed."""

    has_no_shared_names = max(name_counts.values(), default=1) == 1

    def number(*key: Hashable) -> int:
        return numbers.setdefault(key, len(numbers))

    paths: dict[Subtree | None, tuple[int, ...]] = {}
    seen: dict[Hashable, int] = {}
    texts, head = span.layout.texts, span.head
    for element in span.elements:
        # Only the most widespread names are kept, since "odd" or "item-17" vary between records.
        tag, top = element.tag, 0
        names = all_names = names_of(element)
        if names:
            top = max(map(name_counts.__getitem__, names))
            names = tuple(name for name in names if name_counts[name] == top)
        named = (tag, names if top > 1 or has_no_shared_names else ())
        inherited = paths.get(element.parent, _ROOT_PATHS)
        by_name, by_tag, from_named, from_anchor, from_text, unnumbered = inherited
        nth = seen[element.parent, tag] = seen.get((element.parent, tag), 0) + 1
        is_head, step = element is head, (tag, nth)
        nth_named = seen[element.parent, named] = seen.get((element.parent, named), 0) + 1
        if element.parent is head.parent:  # ignore the record's position in its list
            step = (tag, sum(part.tag == tag for part in span.parts if part.start <= element.start))
        anchor = next((name for name in names if name in anchors), None)
        is_section = element.text_count > 1 and len(children_of(element)) > 1
        opening = texts[element.text_start] if is_section else ""
        is_titled = opening in span.template_texts
        path = paths[element] = (
            number(by_name, is_head or (named, nth_named)),
            number(by_tag, is_head or step),
            number(named) if named[1] else number(from_named, step),
            number(anchor) if anchor else number(from_anchor, is_head or step),
            number(tag, opening) if is_titled else number(from_text, is_head or step),
            number(unnumbered, is_head or named),
        )
        shared = (name for name in all_names if name_counts[name] > 1 or has_no_shared_names)
        keys: list[Hashable] = [path[-1], *shared]
        if not many:
            yield element, [*keys, *path[:-1]]
            continue
        # The values of a `many` field share an element not far above them.
        for height, above in enumerate(islice(element.ancestors(), SHARED_LEVELS)):
            if above in paths:
                label = texts[above.text_start - 1] if above.text_start > span.start else ""
                ways = (*paths[above][:-1], label) if height < 2 else paths[above][:1]
                keys += [(key, height, tag) for key in ways]
        yield element, keys
