"""The graph of a site as far as it is known: every address, its shape, and the links to it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from webmine.page.address_patterns import Address
from webmine.sites.shapes import (
    is_date_archive,
    is_later_page,
    is_narrowed,
    is_script,
    is_telling,
    segments_of,
    shapes_of,
    without_last_number,
)
from webmine.sites.summaries import SiteLink
from webmine.sites.survey import Survey
from webmine.sites.words import concepts_of, is_action_parameter, language_of

# A link that stands on this share of the pages is a part of their frame.
FRAME_SHARE = 0.6
# A mark that this share of the pages have says nothing of their templates.
COMMON_SHARE = 0.9
MENU_WORDS, MENU_LETTERS = 3, 32
# A menu with this many addresses of one shape is a table of contents.
CONTENTS_LINKS = 12
PEERS = 8
DEAD_SAMPLES = 3


@dataclass(eq=False)
class KnownPage:
    """An address that a link or a sitemap gives. It may not have been fetched."""

    address: Address
    key: str
    shape: Address
    # The slots of the links to it: in the pages' own content, and in their frame.
    slots: set[str] = field(default_factory=set)
    frame_slots: set[str] = field(default_factory=set)
    places: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    # The fetched pages that link to it, in the order of their fetching.
    referrers: list[str] = field(default_factory=list)
    sitemap: str | None = None
    # How many pages it stands for, if it comes from the sample of a long sitemap.
    weight: float = 1.0
    # A heading, or one of a row of links, leads to it.
    is_listed: bool = False
    # A short link in a menu leads to it, and no list does.
    is_menu_entry: bool = False
    # It hangs below another page and is a part of it, as its reviews or its print view are.
    is_view: bool = False


class SiteMap:
    """Built anew from the survey whenever that has grown. The cost is linear in the links."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.summaries = survey, survey.summaries
        self.home = survey.home_key
        self.known: dict[str, KnownPage] = {}
        # By page and slot, the other pages that its own content links to.
        self.listed: dict[str, dict[str, list[str]]] = {}
        self._similarities: dict[tuple[str, str], float] = {}
        for summary in self.summaries.values():
            self._page(summary.address)
        self._add_links()
        self._add_sitemaps()
        self.top = self._top()
        shapes = shapes_of((page.address for page in self.known.values()), self.top)
        for key, page in self.known.items():
            page.shape = shapes[key]
        self._mark_menu_entries()
        self._mark_views()

    @cached_property
    def followers(self) -> set[str]:
        """The addresses that continue a list: a pager's next pages, and others of their form."""
        nexts = {self.survey.final(s.next.key) for s in self.summaries.values() if s.next}
        forms = set(map(without_last_number, nexts))
        return {
            key
            for key in self.known
            if key in nexts or without_last_number(key) in forms or is_later_page(key)
        }

    @cached_property
    def dead_shapes(self) -> set[Address]:
        """The shapes that only a sitemap has, and of which every sample failed."""
        pages = self.known.values()
        lost = Counter(page.shape for page in pages if page.key in self.survey.lost)
        alive = {page.shape for page in pages if page.referrers or page.key in self.summaries}
        return {shape for shape, count in lost.items() if count >= DEAD_SAMPLES} - alive

    def clicks_to(self, key: str) -> int:
        """Count the links from the home page to a fetched page. It is large if none lead there."""
        return self._clicks.get(key, len(self.summaries))

    @cached_property
    def _clicks(self) -> dict[str, int]:
        clicks = {self.home: 0}
        for depth in range(1, len(self.summaries)):
            left = (self.known[key] for key in self.summaries if key not in clicks)
            found = [page.key for page in left if clicks.keys() & page.referrers]
            if not found:
                break
            clicks |= dict.fromkeys(found, depth)
        return clicks

    def own_passages(self, key: str) -> int:
        """Count a fetched page's longer texts outside links that few other pages have."""
        return sum(self._passage_uses[text] <= 2 for text in self.summaries[key].passages)

    @cached_property
    def _passage_uses(self) -> Counter[int]:
        return Counter(text for summary in self.summaries.values() for text in summary.passages)

    def is_telling(self, shape: Address) -> bool:
        return is_telling(shape, self.top)

    def concepts(self, page: KnownPage) -> frozenset[str]:
        """Return what the last segment of its address says, and the labels of its menu links."""
        names = [*segments_of(page.address)[-1:], *(page.texts if page.is_menu_entry else ())]
        return frozenset().union(*map(concepts_of, names))

    def folder_concepts(self, page: KnownPage) -> frozenset[str]:
        names = [*segments_of(page.address)[self.top : -1], *dict(page.address.query)]
        return frozenset().union(*map(concepts_of, names))

    def is_action(self, page: KnownPage) -> bool:
        """A product may be called "basket", but then a heading or a list of others leads to it."""
        if any(is_action_parameter(*pair) for pair in page.address.query):
            return True
        if not self._is_named_as_action(page) or "heading" in page.places:
            return False
        is_only_mapped = page.sitemap and not page.referrers and self.is_telling(page.shape)
        if is_only_mapped and "action" not in self.folder_concepts(page):
            return False
        return not any(self._peers[row] >= PEERS for row in self._rows_of(page))

    def _is_named_as_action(self, page: KnownPage) -> bool:
        return "action" in self.concepts(page) | self.folder_concepts(page)

    def _rows_of(self, page: KnownPage) -> list[object]:
        """Links that share one of these stand side by side, and lead to one part of the site."""
        names = segments_of(page.address)[self.top :]
        # At the top of a site, a menu has the basket beside the categories.
        if len(names) < 2:
            return [(slot, page.shape) for slot in page.slots]
        return [(slot, names[0], len(names)) for slot in page.slots | page.frame_slots]

    @cached_property
    def _peers(self) -> Counter[object]:
        plain = (page for page in self.known.values() if not self._is_named_as_action(page))
        return Counter(row for page in plain for row in self._rows_of(page))

    def is_about(self, page: KnownPage) -> bool:
        """Tell a page such as "Contact", which any site has and which is no item."""
        return "about" in self.concepts(page) and (page.is_menu_entry or not page.is_listed)

    def is_filter(self, page: KnownPage) -> bool:
        """Tell a narrower view of a fetched page, such as `/shoes?material=wool`."""
        address = page.address
        if not is_narrowed(address) or is_script(address) or "heading" in page.places:
            return False
        is_category = "category" in frozenset().union(*map(concepts_of, dict(address.query)))
        return not is_category and address._replace(query=()).key in self.summaries

    def is_abroad(self, page: KnownPage) -> bool:
        """Tell a page of another language than the home page's, which repeats one in that."""
        first = next(iter(segments_of(page.address)[max(self._home_depth - 1, 0) :]), "")
        spoken = language_of(first)
        if spoken is None or self._language_folder == first:
            return False
        summary = self.summaries.get(page.key)
        return summary is None or summary.language != self.summaries[self.home].language

    def is_outside(self, page: KnownPage) -> bool:
        """Tell a page that is not below the folder that the user began in."""
        is_whole = self.survey.final("/") == self.home
        return not (is_whole or page.key.startswith(self._home_folder))

    def similarity(self, one: str, other: str) -> float:
        """Compare two fetched pages' templates, from 0 to 1."""
        if (one, other) not in self._similarities:
            ours, theirs = self._own_marks[one], self._own_marks[other]
            # The constant keeps two plain pages alike, though one of them has a list or a table.
            score = (2 * len(ours & theirs) + 2) / (len(ours) + len(theirs) + 2)
            self._similarities[one, other] = self._similarities[other, one] = score
        return self._similarities[one, other]

    @cached_property
    def _own_marks(self) -> dict[str, frozenset[str]]:
        uses = Counter(mark for summary in self.summaries.values() for mark in summary.marks)
        least, home = COMMON_SHARE * len(self.summaries), self.summaries[self.home]
        common = {mark for mark in home.marks if uses[mark] >= least}
        # An id that one page alone has may be made from its words.
        common |= {mark for mark, count in uses.items() if count == 1 and "#" in mark}
        return {key: summary.marks - common for key, summary in self.summaries.items()}

    @cached_property
    def _home_folder(self) -> str:
        address = self.summaries[self.home].address
        is_file = "." in address.stem.rpartition("/")[2] and not address.ending
        return (address.stem.rpartition("/")[0] if is_file else address.stem) + "/"

    @property
    def _home_depth(self) -> int:
        return self._home_folder.count("/") - 1

    @cached_property
    def _language_folder(self) -> str | None:
        """The folder of the home page's language, if the site keeps its pages in one."""
        home = self.summaries[self.home]
        own = self._home_folder.strip("/").rpartition("/")[2]
        if language_of(own):
            return own
        firsts = (next(iter(segments_of(link.address)), "") for link in home.links)
        uses = Counter(name for name in firsts if language_of(name))
        folder, count = uses.most_common(1)[0] if uses else ("", 0)
        is_own = language_of(folder) == home.language or 2 * count > len(home.links)
        return folder if folder and is_own else None

    def _top(self) -> int:
        """Count the segments that nearly all addresses share, such as a language's folder."""
        prefix = f"/{self._language_folder}/" if self._language_folder else "/"
        links = [link.address.key for link in self.summaries[self.home].links]
        for folder in (self._home_folder, prefix):
            if folder != "/" and 3 * sum(key.startswith(folder) for key in links) >= 2 * len(links):
                return folder.count("/") - 1
        return 0

    def _page(self, address: Address) -> KnownPage:
        key = self.survey.final(address.key)
        if key not in self.known:
            self.known[key] = KnownPage(address, key, shape=address)
        return self.known[key]

    def _add_links(self) -> None:
        uses = Counter(
            (link.address, link.slot) for page in self.summaries.values() for link in page.links
        )
        least = max(3, FRAME_SHARE * len(self.summaries))
        for key, summary in self.summaries.items():
            listed = self.listed[key] = defaultdict(list)
            # A row of links that includes the page itself is a menu, wherever it stands.
            own_rows = {
                (link.slot, link.row)
                for link in summary.links
                if link.address.key == key and link.place != "heading" and key != self.home
            }
            for link in summary.links:
                page = self._page(link.address)
                if page.key == key:
                    continue
                is_frame = uses[link.address, link.slot] >= least or link.place in (
                    "menu",
                    "footer",
                )
                is_frame |= (link.slot, link.row) in own_rows and link.place in ("content", "aid")
                self._add_link(page, key, link, is_frame)
                if not is_frame and link.place != "prose":
                    listed[link.slot].append(page.key)
            if summary.canonical:
                self._page(summary.canonical)
            if summary.next and key not in (referrers := self._page(summary.next).referrers):
                referrers.append(key)

    def _add_link(self, page: KnownPage, source: str, link: SiteLink, is_frame: bool) -> None:
        if source not in page.referrers[-1:]:
            page.referrers.append(source)
        page.texts.add(link.text)
        if is_frame:
            page.frame_slots.add(link.slot)
            page.places.add(link.place if link.place in ("footer", "aid") else "menu")
        else:
            page.places.add(link.place)
            page.slots.update(() if link.place == "prose" else [link.slot])

    def _add_sitemaps(self) -> None:
        for url, sitemap in self.survey.sitemaps.items():
            linked = sitemap.keys.intersection(self.known)
            for key in linked:
                self.known[key].sitemap = self.known[key].sitemap or url
            others = [address for address in sitemap.sample if address.key not in linked]
            for address in others:
                page = self._page(address)
                page.sitemap = url
                page.weight = (len(sitemap.keys) - len(linked)) / len(others)

    def _mark_views(self) -> None:
        for page in self.known.values():
            names, parts = segments_of(page.address), segments_of(page.shape)
            page.is_view = parts[-2:-1] in (["*"], ["#"]) and "view" in concepts_of(parts[-1])
            for depth in range(self.top + 1, len(names)):
                above = self.known.get("/".join(["", *names[:depth], ""]))
                if above and self._is_part_of(page, above, names[depth]):
                    rest = ("#" if name.isdecimal() else name for name in names[depth:])
                    page.shape = page.shape._replace(stem="/".join([above.shape.stem, *rest]))
                    page.is_view = True
                    break
        shapes = {p.shape for p in self.known.values() if p.is_view and self.is_telling(p.shape)}
        for page in self.known.values():
            page.is_view |= page.shape in shapes

    def _is_part_of(self, page: KnownPage, above: KnownPage, name: str) -> bool:
        if above.key == self.home or not above.is_listed or is_date_archive(above.address):
            return False
        if "view" in concepts_of(name):
            return "heading" not in page.places
        ours, theirs = self.summaries.get(page.key), self.summaries.get(above.key)
        if not (ours and theirs) or is_later_page(page.key) or theirs.types["list"] > 0.5:
            return False
        return ours.title == theirs.title != self.summaries[self.home].title

    def _mark_menu_entries(self) -> None:
        pages = self.known.values()
        sizes = Counter((s, p.shape) for p in pages for s in (*p.frame_slots, *p.slots))
        for page in pages:
            is_short = any(
                len(text.split()) <= MENU_WORDS and len(text) <= MENU_LETTERS for text in page.texts
            )
            is_in_contents = any(sizes[s, page.shape] >= CONTENTS_LINKS for s in page.frame_slots)
            page.is_listed = "heading" in page.places or any(
                sizes[s, page.shape] > 4 for s in page.slots
            )
            is_in_menu = bool(page.places & {"menu", "footer"})
            page.is_menu_entry = (
                is_in_menu and is_short and not is_in_contents and not page.is_listed
            )
