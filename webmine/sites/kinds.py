"""Sort a site's pages into kinds of item and families of lists, the unfetched ones too.

Fetched pages are joined by their addresses, their templates and the lists that they share. An
unfetched address goes with the fetched pages that have its shape and its slot, after Crescenzi,
Merialdo and Missier, "Clustering Web pages based on their structure" (2005): links that stand side
by side lead to pages of one template.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

from webmine.learning.items.type_features import KIND_OF_TYPE
from webmine.page.address_patterns import Address
from webmine.sites.manuals import Manuals
from webmine.sites.roles import EQUAL_TEMPLATE, SAME_TEMPLATE, list_pages, list_word
from webmine.sites.shapes import is_later_page, segments_of
from webmine.sites.site_map import KnownPage, SiteMap
from webmine.sites.words import concepts_of, language_of

# Pages that other evidence joins are kept apart only if their templates are less alike than this.
RELATED_TEMPLATE = 0.3
# Two folders hold one kind if this share of the smaller one's links stand among the other's.
LISTED_TOGETHER = 0.4
# These are known by their content, wherever a site keeps them.
_PLAIN_KINDS = ("product", "recipe", "job")


@dataclass(eq=False)
class PageGroup:
    """Pages of one sort: a kind of item, or a family of lists."""

    is_list: bool
    fetched: list[KnownPage]
    # The unfetched addresses that seem to belong to it.
    expected: list[KnownPage] = field(default_factory=list)

    @property
    def pages(self) -> list[KnownPage]:
        return self.fetched + self.expected


class SiteGroups:
    """The groups of one `SiteMap`. A page in none is a single one, such as "About us"."""

    def __init__(self, site: SiteMap) -> None:
        self.site = site
        lists = list_pages(site)
        self.manuals = Manuals(site, lists).of
        lists -= self.manuals.keys()
        fetched = [site.known[key] for key in site.summaries]
        items = [p for p in fetched if p.key not in lists and not self._is_single(p)]
        self._together = self._shapes_listed_together()
        self._mixed = self._shapes_in_one_stream()
        self.kinds = [PageGroup(False, pages) for pages in _joined(items, self._is_same_kind)]
        families = _joined([p for p in fetched if p.key in lists], self._is_same_family)
        self.families = [PageGroup(True, pages) for pages in families]
        self.group_of = {p.key: g for g in (*self.kinds, *self.families) for p in g.fetched}
        self._add_expected(fetched)

    def type_scores(self, pages: Sequence[KnownPage]) -> dict[str, float]:
        """Return the mean probability of each standard kind, the likeliest first."""
        scores = {
            kind: fmean(self.site.summaries[page.key].types[name] for page in pages)
            for name, kind in KIND_OF_TYPE.items()
        }
        return dict(sorted(scores.items(), key=lambda entry: -entry[1]))

    def is_scattered(self, kind: PageGroup) -> bool:
        """Tell sections that only their template joins, such as a gallery and a change log."""
        shapes = {page.shape for page in kind.fetched}
        sections = {tuple(segments_of(shape)[: self.site.top + 1]) for shape in shapes}
        mixed = frozenset[Address]().union(*(pair for pair in self._mixed if pair <= shapes))
        return len(sections) > 1 and mixed != shapes

    def _plain_kind(self, page: KnownPage) -> str | None:
        types = self.site.summaries[page.key].types
        return next((name for name in _PLAIN_KINDS if types[name] > 0.7), None)

    def _is_single(self, page: KnownPage) -> bool:
        if (
            page.key in self.site.survey.examples
            or page.key in self.manuals
            or self._plain_kind(page)
        ):
            return False
        if self.site.is_abroad(page):
            return True
        is_about = self.site.is_about(page)
        return not self.site.is_telling(page.shape) and (page.is_menu_entry or is_about)

    def _is_same_kind(self, one: KnownPage, other: KnownPage) -> bool:
        site = self.site
        if one.key in self.manuals or other.key in self.manuals:
            return self.manuals.get(one.key) == self.manuals.get(other.key)
        alike = site.similarity(one.key, other.key)
        if site.is_abroad(one) != site.is_abroad(other):
            return False
        named = {site.summaries[page.key].canonical for page in (one, other)}
        if {proper.key for proper in named if proper} & {one.key, other.key} and len(named) == 1:
            return alike >= SAME_TEMPLATE
        if one.is_view or other.is_view:
            return one.shape == other.shape
        ours, theirs = self._plain_kind(one), self._plain_kind(other)
        if one.shape == other.shape and site.is_telling(one.shape):
            is_doubtful = "*" in one.shape.stem.rpartition("/")[0] or one.is_menu_entry
            return alike >= RELATED_TEMPLATE or not (is_doubtful or other.is_menu_entry)
        if one.shape == other.shape:
            is_beside = bool(one.slots & other.slots) or (ours is not None and ours == theirs)
            return alike >= (RELATED_TEMPLATE if is_beside else SAME_TEMPLATE)
        if frozenset((one.shape, other.shape)) in self._together:
            return alike >= (RELATED_TEMPLATE + SAME_TEMPLATE) / 2
        if ours and ours == theirs:
            return alike >= (RELATED_TEMPLATE + SAME_TEMPLATE) / 2
        is_mixed = frozenset((one.shape, other.shape)) in self._mixed
        if site.survey.wants_one_section and not is_mixed and self._are_two_sections(one, other):
            return False
        if alike >= EQUAL_TEMPLATE and (is_mixed or _are_topics(one.shape, other.shape, site.top)):
            return True
        return alike >= SAME_TEMPLATE and _is_same_section(one.shape, other.shape, site.top)

    def _are_two_sections(self, one: KnownPage, other: KnownPage) -> bool:
        """Their folders differ, and each has a page of its own."""
        site = self.site
        paths = ("/".join(segments_of(page.address)[: site.top + 1]) for page in (one, other))
        folders = {f"/{path}/" for path in paths}
        return len(folders) == 2 and folders <= site.known.keys()

    def _is_same_family(self, one: KnownPage, other: KnownPage) -> bool:
        site = self.site
        if self._continues(one, other) or self._continues(other, one):
            return True
        if site.home in (one.key, other.key) or is_later_page(one.key) or is_later_page(other.key):
            return False
        if site.is_filter(one) or site.is_filter(other):
            return one.shape == other.shape
        if one.shape == other.shape and list_word(one):
            return True
        if site.similarity(one.key, other.key) < SAME_TEMPLATE:
            return False
        is_beside = bool((one.slots | one.frame_slots) & (other.slots | other.frame_slots))
        if one.shape == other.shape:
            return is_beside or site.is_telling(one.shape)
        if one.slots & other.slots and list_word(one) == list_word(other):
            return True
        return (
            one.key.startswith(other.key) or other.key.startswith(one.key) if is_beside else False
        )

    def _continues(self, page: KnownPage, later: KnownPage) -> bool:
        following = self.site.summaries[page.key].next
        if following and self.site.survey.final(following.key) == later.key:
            return True
        return is_later_page(later.key) and later.referrers[:1] == [page.key]

    def _shapes_listed_together(self) -> set[frozenset[Address]]:
        known = self.site.known
        beside = defaultdict[tuple[Address, Address], set[str]](set)
        for slots in self.site.listed.values():
            for keys in slots.values():
                by_shape = defaultdict(list)
                for key in keys:
                    by_shape[known[key].shape].append(key)
                for one, other in combinations(list(by_shape)[:40], 2):
                    beside[one, other].update(by_shape[one])
                    beside[other, one].update(by_shape[other])
        sizes = Counter(page.shape for page in known.values() if page.slots or page.referrers)
        return {
            frozenset(pair)
            for pair, keys in beside.items()
            if len(keys) >= LISTED_TOGETHER * sizes[pair[0]]
        }

    def _shapes_in_one_stream(self) -> set[frozenset[Address]]:
        """Pair the shapes that one list's headings lead to, or that follow each other."""
        site = self.site
        rows = [
            {site.known[key].shape for key in keys if "heading" in site.known[key].places}
            for slots in site.listed.values()
            for keys in slots.values()
        ]
        for key, summary in site.summaries.items():
            keys = map(site.survey.final, (key, *summary.neighbours))
            rows.append({site.known[each].shape for each in keys if each in site.known})
        return {frozenset(pair) for row in rows for pair in combinations(sorted(row)[:40], 2)}

    def _add_expected(self, fetched: list[KnownPage]) -> None:
        site = self.site
        by_shape, by_slot = defaultdict(list), defaultdict(list)
        for page in fetched:
            by_shape[page.shape].append(page)
            for slot in page.slots:
                by_slot[slot].append(page)
        manuals = {
            self.manuals[p.key]: self.group_of[p.key] for p in fetched if p.key in self.manuals
        }
        decided: dict[object, PageGroup | None] = {}
        for page in site.known.values():
            if site.survey.was_asked(page.key) or site.is_action(page) or site.is_abroad(page):
                continue
            group: PageGroup | None
            if page.key in self.manuals:
                group = manuals[self.manuals[page.key]]
            elif site.is_filter(page):
                shaped = by_shape[page.shape]
                group = self.group_of.get(shaped[0].key) if shaped else None
            elif is_later_page(page.key):
                group = self.group_of.get(next(iter(page.referrers), ""))
                group = group if group and group.is_list else None
            elif not site.is_telling(page.shape) and site.is_about(page):
                group = None
            else:
                slots = frozenset(page.slots | page.frame_slots)
                case = page.shape, slots, page.is_menu_entry, page.sitemap
                if case not in decided:
                    decided[case] = self._likely_group(page, by_shape[page.shape], by_slot)
                group = decided[case]
            if group:
                group.expected.append(page)
                self.group_of[page.key] = group

    def _likely_group(
        self, page: KnownPage, shaped: list[KnownPage], by_slot: dict[str, list[KnownPage]]
    ) -> PageGroup | None:
        if self.site.is_telling(page.shape):
            beside = [p for p in shaped if p.slots & page.slots or p.frame_slots & page.frame_slots]
            witnesses = beside or shaped
        elif page.is_menu_entry:
            return None
        else:
            shaped = [p for p in shaped if not p.is_menu_entry]
            beside = [p for p in shaped if p.slots & page.slots]
            in_frame = [p for p in shaped if p.frame_slots & page.frame_slots]
            mapped = [p for p in shaped if page.sitemap and p.sitemap == page.sitemap]
            witnesses = beside or in_frame or mapped or shaped
        witnesses = [witness for witness in witnesses if witness.is_view == page.is_view]
        if not shaped and not list_word(page) and not page.is_view:
            witnesses = [p for slot in sorted(page.slots) for p in by_slot.get(slot, ())]
        votes = Counter(self.group_of.get(witness.key) for witness in witnesses)
        return votes.most_common(1)[0][0] if votes else None


def _are_topics(one: Address, other: Address, top: int) -> bool:
    """`/soups/*` and `/cakes/*` sort one kind by topic. `/blog/*` and `/talks/*` name two kinds."""
    ours, theirs = segments_of(one)[top:], segments_of(other)[top:]
    if len(ours) < 2 or ours[1:] != theirs[1:] or one.query != other.query:
        return False
    return not any(concepts_of(name) or language_of(name) for name in (ours[0], theirs[0]))


def _is_same_section(one: Address, other: Address, top: int) -> bool:
    """`/docs/a/*` and `/docs/*` are one section. So are `/news/#/*` and `/travel/#/*`."""
    ours, theirs = segments_of(one)[top:], segments_of(other)[top:]
    if len(ours) < 2 or len(theirs) < 2 or one.query != other.query:
        return False
    if ours[0] == theirs[0]:
        folders = frozenset().union(*map(concepts_of, set(ours[1:-1]) ^ set(theirs[1:-1])))
        return "person" not in folders
    return "/#/#/" in one.stem and "/#/#/" in other.stem


def _joined(
    pages: Iterable[KnownPage], belong_together: Callable[[KnownPage, KnownPage], bool]
) -> list[list[KnownPage]]:
    groups: list[list[KnownPage]] = []
    for page in pages:
        near = [group for group in groups if any(belong_together(page, other) for other in group)]
        groups = [group for group in groups if not any(group is each for each in near)]
        groups.append([*(other for group in near for other in group), page])
    return groups
