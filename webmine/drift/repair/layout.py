"""Look at a page's index as repair does: as a list of texts, and the records that span them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from webmine.learning.labels import Introduction, introductions
from webmine.learning.lists.non_records import is_marked_as_paid
from webmine.learning.page_index import TEXT, PageIndex, Subtree
from webmine.learning.page_parts import PageParts
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import Node

# Elements past this many are not looked at.
MAX_ELEMENTS = 60_000
# Of a subtree with more nodes than this, only the first texts are read, and more roughly.
MAX_READ = 600

_NAMING_ATTRIBUTES = ("id", "itemprop", "data-testid", "data-test", "property", "name", "rel")
_NO_ELEMENTS = (TEXT, "br")


def names_of(element: Subtree) -> tuple[str, ...]:
    """Return the element's classes, and its identifying attributes as "id=main"."""
    attributes = element.attributes
    if not attributes:
        return ()
    named = [f"{name}={attributes[name]}" for name in _NAMING_ATTRIBUTES if name in attributes]
    return (*(attributes.get("class") or "").split(), *named)


def children_of(element: Subtree) -> list[Subtree]:
    """Return the children that are elements."""
    return [child for child in element.children if child.tag not in _NO_ELEMENTS]


def own_texts_of(element: Subtree) -> list[int]:
    """Return the indexes of the texts that stand directly in the element, not in a child."""
    return [child.text_start for child in element.children if child.tag == TEXT]


def ancestry(element: Subtree) -> Iterator[Subtree]:
    return chain([element], element.ancestors())


def is_long(element: Subtree) -> bool:
    return element.end - element.start > MAX_READ


class TextLayout:
    """One page's elements and visible texts, each in document order.

    The texts of elements that are hidden by style, such as closed tabs, are among them.
    """

    def __init__(self, page: Page) -> None:
        self.page = page
        self.index = PageIndex(page.root, with_unseen=True)
        self.texts = [text.text for text in self.index.texts]
        self.elements = [t for t in self.index.trees if t.tag not in _NO_ELEMENTS][:MAX_ELEMENTS]
        self._positions: dict[Subtree, dict[Subtree, tuple[int, int, int]]] = {}
        self._introductions: dict[tuple[Subtree, Subtree], list[Introduction]] = {}

    @cached_property
    def by_node(self) -> dict[int, Subtree]:
        return {element.node.mem_id: element for element in self.elements}

    @cached_property
    def shown_index(self) -> PageIndex:
        """The index without the unseen elements, which is what the models were trained on."""
        return PageIndex(self.page.root)

    @cached_property
    def shown_by_node(self) -> dict[int, Subtree]:
        return {tree.node.mem_id: tree for tree in self.shown_index.trees}

    @cached_property
    def parts(self) -> PageParts:
        return PageParts(self.index)

    def whole_page(self) -> RecordSpan:
        return RecordSpan(self, [self.elements[0]])

    def elements_of(self, nodes: Sequence[Node]) -> list[Subtree]:
        return [self.by_node[node.mem_id] for node in nodes if node.mem_id in self.by_node]

    def elements_between(self, start: int, end: int) -> list[Subtree]:
        trees = self.index.trees[start : min(end, self.elements[-1].start + 1)]
        return [tree for tree in trees if tree.tag not in _NO_ELEMENTS]

    def positions_in(self, box: Subtree) -> dict[Subtree, tuple[int, int, int]]:
        """Map each child to its index among those with text, that in its tag, and their count."""
        if box not in self._positions:
            positions = self._positions[box] = {}
            children, kinds = children_of(box), Counter[str]()
            count, position = sum(child.text_count > 0 for child in children), 0
            for child in children:
                kind = _unwrapped(child).tag
                positions[child] = (position, kinds[kind], count)
                kinds[kind] += 1
                if child.text_count:
                    position += 1
        return self._positions[box]

    def introductions_of(self, tree: Subtree, record: Subtree) -> list[Introduction]:
        if (tree, record) not in self._introductions:
            found = introductions(tree.node, {record.node.mem_id})
            self._introductions[tree, record] = list(found)
        return self._introductions[tree, record]

    def text_of(self, element: Subtree) -> str:
        if element.unseen:
            return visible_text(element.node) if len(element.children) <= 3 else ""
        if is_long(element):
            end = min(element.text_end, element.text_start + MAX_READ)
            return " ".join(self.texts[element.text_start : end])
        return element.text


def _unwrapped(element: Subtree) -> Subtree:
    """Return the element itself, or its content if it is a `div` or `span` around one element."""
    while element.tag in ("div", "span") and len(element.children) == 1:
        if element.children[0].tag in _NO_ELEMENTS:
            break
        element = element.children[0]
    return element


@dataclass(eq=False)
class RecordSpan:
    """One record on a page: its element, and the siblings after it that belong to it."""

    layout: TextLayout
    parts: list[Subtree]
    # The id of the known record that this one is, if any.
    known_id: int | None = None
    # The texts that most of the healthy records share.
    template_texts: frozenset[str] = frozenset()

    @property
    def head(self) -> Subtree:
        return self.parts[0]

    @property
    def is_page(self) -> bool:
        return self.parts[0].parent is None

    @property
    def start(self) -> int:
        return self.parts[0].text_start

    @property
    def end(self) -> int:
        return self.parts[-1].text_end

    @cached_property
    def elements(self) -> list[Subtree]:
        return self.layout.elements_between(self.parts[0].start, self.parts[-1].end)

    @property
    def texts(self) -> list[str]:
        return self.layout.texts[self.start : self.end]

    def as_shown(self) -> Subtree | None:
        """Return the record in the layout's `shown_index`, if it has it."""
        first, last = (self.layout.shown_by_node.get(self.parts[n].node.mem_id) for n in (0, -1))
        if first is None or last is None or first is last:
            return first
        return Subtree.run(first.siblings[first.place : last.place + 1])

    @cached_property
    def is_paid(self) -> bool:
        return is_marked_as_paid(self.head)

    @property
    def outer_classes(self) -> set[str]:
        """The classes of the record's element and of the first few in it."""
        return {name for element in self.elements[:3] for name in element.classes}

    @cached_property
    def kind_counts(self) -> Counter[tuple[str, tuple[str, ...]]]:
        return Counter(element.kind for element in self.elements)

    @cached_property
    def template_indexes(self) -> list[int]:
        return [n for n, text in enumerate(self.texts, self.start) if text in self.template_texts]

    @cached_property
    def ordinals(self) -> dict[Subtree, int]:
        """For each element with names, how many before it have its tag and its names."""
        counts: Counter[tuple[str, tuple[str, ...]]] = Counter()
        found = {}
        for element in self.elements:
            if names := names_of(element):
                found[element] = counts[element.tag, names]
                counts[element.tag, names] += 1
        return found

    @cached_property
    def links(self) -> list[str]:
        written = (e.attributes.get("href") or e.attributes.get("src") for e in self.elements)
        urls = (self.layout.page.absolute(link) for link in written if link)
        return [url for url in urls if url]

    @cached_property
    def contents(self) -> set[str]:
        """Every text and URL by which the record could be recognised."""
        joined = (self.layout.text_of(e) for e in self.elements if 1 < e.text_count < 30)
        titles = (e.attributes.get("title") or "" for e in self.elements)
        return {*self.texts, *self.links, *joined, *titles}


def spans_of(
    layout: TextLayout, heads: Sequence[Subtree], with_siblings: bool = False
) -> list[RecordSpan]:
    """Return a span for each head. `with_siblings` extends each up to the next head."""
    if not with_siblings:
        return [RecordSpan(layout, [head]) for head in heads]
    starts = set(heads)
    runs: dict[Subtree, list[Subtree]] = {}
    for parent in {head.parent for head in heads if head.parent}:
        run: list[Subtree] = []
        for child in children_of(parent):
            if child in starts:
                run = runs[child] = []
            run.append(child)
    # No head marks the end of the last record, so all are cut to the usual length.
    lengths = sorted(map(len, runs.values())) or [1]
    usual = lengths[(len(lengths) - 1) * 3 // 4]
    return [RecordSpan(layout, runs.get(head, [head])[: max(usual, 1)]) for head in heads]
