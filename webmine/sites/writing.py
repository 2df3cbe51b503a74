"""Write the `discover` of a step: the patterns that reach one kind of item."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from webmine.page.address_patterns import ID, PAGE_EXTENSION, Address, SitePatterns
from webmine.page.urls import origin_of
from webmine.sites.explorer import is_feed_of_a_tag, is_minor_sitemap
from webmine.sites.kinds import RELATED_TEMPLATE, PageGroup
from webmine.sites.manuals import common_folder
from webmine.sites.roles import list_word
from webmine.sites.routes import KindReach, sitemap_form
from webmine.sites.selectors import item_test
from webmine.sites.shapes import is_later_page, segments_of, widened, without_last_number
from webmine.sites.site_map import KnownPage
from webmine.sites.summaries import BOOK_ORDER, NEIGHBOURS
from webmine.sites.words import concepts_of

MAX_SKIPS = 100
MAX_ODD_ITEMS = 10


class DiscoveryWriter:
    """Turns what is known of one kind into patterns, which also cover what is not known yet."""

    def __init__(self, reach: KindReach) -> None:
        self._reach, self._site, self._groups = reach, reach.site, reach.groups
        # The pages between the home page and the lists.
        self._hubs: list[KnownPage] = []
        self._families = [route.family for route in reach.chosen]

    def write(self) -> dict[str, Any]:
        items, lists = self._item_patterns(), self._list_patterns()
        lists = self._with_hubs(items, lists)
        patterns = SitePatterns(items, lists, [])
        has = self._test(patterns)
        sitemaps, unwanted_sitemaps = self._sitemaps()
        written = {
            "items": items,
            "has": has,
            "lists": lists,
            "sitemaps": sitemaps,
            "skip": [*self._skips(patterns, has), *unwanted_sitemaps][:MAX_SKIPS],
        }
        written = {key: value for key, value in written.items() if value}
        return written | ({} if self._trusts_canonical() else {"canonical": False})

    def _item_patterns(self) -> list[str]:
        kind, aliases, site = self._reach.kind, self._reach.aliases, self._site
        # A shape that was never fetched must stand in the kind's lists more than once.
        fetched = {page.shape for page in kind.fetched}
        uses = Counter(page.shape for page in kind.expected)
        pages = [p for p in kind.pages if p.shape in fetched or uses[p.shape] > 1 or p.sitemap]
        if self._reach.is_manual:
            return self._manual_patterns()
        if aliases.is_proven:
            return self._patterns_with_id(pages)
        shapes = _with_any_depth(widened(page.shape for page in pages), site.top)
        texts = [text for shape in shapes for text in self._spellings(shape, pages)]
        # A post may have an address of its author's choosing.
        patterns = SitePatterns(texts, [], [])
        odd = [p for p in kind.expected if "heading" in p.places and not _role(patterns, p)]
        return texts + [_as_pattern(page.address) for page in odd[:MAX_ODD_ITEMS]]

    def _manual_patterns(self) -> list[str]:
        pages = self._reach.kind.pages
        folder = common_folder([page.address for page in pages])
        found = (PAGE_EXTENSION.search(page.address.stem) for page in pages)
        extensions = sorted({each[0] if each else "" for each in found})
        shapes = (Address(f"{folder}**{extension}", "", ()) for extension in extensions)
        texts = [text for shape in shapes for text in self._spellings(shape, pages)]
        return [_as_pattern(page.address) for page in pages if page.key == folder] + texts

    def _patterns_with_id(self, pages: list[KnownPage]) -> list[str]:
        site, parameter = self._site, self._reach.aliases.parameter
        shapes = [page.shape for page in pages]
        for page in self._reach.kind.fetched:
            proper = site.summaries[page.key].canonical
            aliases = self._reach.aliases
            is_own = proper and aliases.id_of(proper) == aliases.id_of(page.address)
            if proper and is_own and proper.key in site.summaries:
                shapes.append(site.known[proper.key].shape)
        texts = []
        for shape in sorted(widened(shapes), key=lambda each: len(each.key)):
            marked = _with_id(shape, parameter)
            texts += self._spellings(marked, pages)
        return texts

    def _spellings(self, shape: Address, pages: Sequence[KnownPage]) -> list[str]:
        """Give a shape the ending that the site answers at, so that no redirect is needed."""
        shape = _in_site_order(shape, pages)
        if PAGE_EXTENSION.search(shape.stem):
            return [str(shape)]
        plain = [p for p in pages if not PAGE_EXTENSION.search(p.address.stem)]
        plain = [p for p in plain if bool(p.address.stem) == bool(shape.stem)]
        fetched = [page for page in plain if page.key in self._site.summaries]
        endings = {page.address.ending for page in fetched or plain} or {"/"}
        if not fetched and self._site.survey.adds_slashes:
            endings = {"/"}
        if "/" in endings:
            endings -= {"/index.html", "/index.htm"}
        return [str(shape._replace(ending=ending)) for ending in sorted(endings)]

    def _list_patterns(self) -> list[str]:
        return list(dict.fromkeys(t for family in self._families for t in self._of_family(family)))

    def _of_family(self, family: PageGroup) -> list[str]:
        site = self._site
        fetched = {page.shape for page in family.fetched}
        pages = [p for p in family.pages if p.shape in fetched or not site.is_abroad(p)]
        later = [p for p in pages if p.key in site.followers]
        firsts = [page for page in pages if page not in later]
        texts, shapes = [], []
        # One list in a folder of no known meaning says nothing of its neighbours.
        is_alone = len(firsts) == 1 and not list_word(firsts[0])
        sizes = Counter(page.shape for page in firsts)
        for page in firsts:
            is_odd = sizes[page.shape] == 1 and not site.is_telling(page.shape)
            if is_alone or is_odd or page.key == site.home:
                texts.append(_as_pattern(page.address))
            else:
                shapes.append(page.shape)
        is_nested = any("category" in site.folder_concepts(page) for page in firsts)
        join = _below_category if is_nested else widened
        shapes, pagers = join(shapes), join(page.shape for page in later)
        if is_alone or not firsts:
            pagers = list(dict.fromkeys(filter(None, (_pager_of(page) for page in later))))
        return texts + [t for shape in (*shapes, *pagers) for t in self._spellings(shape, pages)]

    def _with_hubs(self, items: list[str], lists: list[str]) -> list[str]:
        """Add the pages by which the crawl gets from the home page to the chosen lists."""
        site, hubs = self._site, list[str]()
        targets = [page for family in self._families for page in family.fetched]
        if not targets and not self._reach.sitemaps:
            targets = self._reach.kind.fetched
        for target in targets:
            reached, page = self._reached(SitePatterns(items, [*hubs, *lists], [])), target
            passed = set()
            while page.key not in reached and page.key not in passed:
                passed.add(page.key)
                if page is not target and page not in self._reach.kind.fetched:
                    hubs.append(_as_pattern(page.address))
                    self._hubs.append(page)
                if not page.referrers or reached.intersection(page.referrers):
                    break
                page = site.known[min(page.referrers, key=site.clicks_to)]
        # Several hubs of one family are departments, of which there may be more.
        by_family = defaultdict(list)
        for hub in dict.fromkeys(reversed(self._hubs)):
            by_family[self._groups.group_of.get(hub.key)].append(hub)
        hubs = []
        for family, pages in by_family.items():
            if family and family.is_list and (len(pages) > 1 or list_word(pages[0])):
                self._families.append(family)
                hubs += self._of_family(family)
            else:
                hubs += [_as_pattern(page.address) for page in pages]
        return list(dict.fromkeys([*hubs, *lists]))

    def _reached(self, patterns: SitePatterns) -> set[str]:
        site = self._site
        reached, queue = {site.home}, [site.home]
        while queue:
            summary = site.summaries[queue.pop()]
            links = [link.address for link in summary.links if patterns.place(str(link.address))]
            for address in (*links, *([summary.next] if summary.next else ())):
                key = site.survey.final(address.key)
                if key in site.summaries and key not in reached:
                    reached.add(key)
                    queue.append(key)
        return reached

    def _test(self, patterns: SitePatterns) -> str | None:
        site, kind = self._site, self._reach.kind
        if self._reach.is_manual and all(site.summaries[p.key].is_in_book for p in kind.fetched):
            return BOOK_ORDER
        if self._reach.is_manual and all(site.summaries[p.key].neighbours for p in kind.fetched):
            return NEIGHBOURS
        others = [site.known[key] for key in site.summaries if site.known[key] not in kind.fetched]
        rivals = [page for page in others if _role(patterns, page) == "item"]
        is_wide = any(
            not site.is_telling(Address.from_text(text.replace("**", "*").replace(ID, "*")))
            for text in self._item_patterns()
        )
        if not rivals and not is_wide:
            return None
        rivals = [page for page in rivals if not self._may_be_item(page)]
        summaries = [
            [site.summaries[p.key] for p in pages] for pages in (kind.fetched, rivals, others)
        ]
        return item_test(*summaries)

    def _may_be_item(self, page: KnownPage) -> bool:
        """Tell a page that was kept apart from the kind on weak grounds."""
        group, kind = self._groups.group_of.get(page.key), self._reach.kind
        if group is None or group.is_list or page.shape not in {p.shape for p in kind.fetched}:
            return False
        slots = set().union(*(each.slots for each in kind.fetched))
        alike = max(self._site.similarity(page.key, other.key) for other in kind.fetched)
        return bool(page.slots & slots) or (alike >= 1.5 * RELATED_TEMPLATE and not page.referrers)

    def _skips(self, patterns: SitePatterns, has: str | None) -> list[str]:
        """Name the known pages that the patterns would take by mistake."""
        site = self._site
        wanted = {
            page.shape for group in (self._reach.kind, *self._families) for page in group.pages
        }
        by_shape = defaultdict(list)
        for page in site.known.values():
            if page.key != site.home and self._is_unwanted(page, _role(patterns, page), has):
                by_shape[page.shape].append(page)
        whole, single = list[Address](), list[Address]()
        for shape, pages in by_shape.items():
            if site.is_abroad(pages[0]):
                whole.append(_language_folder(pages[0], site.top))
            if site.is_telling(shape) and shape not in wanted:
                whole.append(shape._replace(ending=pages[0].address.ending))
            else:
                single += [page.address for page in pages]
        texts = [*sorted(map(str, set(whole))), *sorted(map(_as_pattern, single))]
        # A skip must not outweigh the patterns for a page that is wanted.
        needed = [page for group in (self._reach.kind, *self._families) for page in group.fetched]
        return [
            text
            for text in texts[: 2 * MAX_SKIPS]
            if not any(_role(SitePatterns([], [], [text]), page) for page in needed)
        ]

    def _is_unwanted(self, page: KnownPage, role: str | None, has: str | None) -> bool:
        site, group = self._site, self._groups.group_of.get(page.key)
        if role is None or group is self._reach.kind or group in self._families:
            return False
        if page in self._hubs:
            return False
        if site.is_action(page) or site.is_abroad(page) or page.is_view:
            return True
        if page.shape in site.dead_shapes:
            return True
        is_about = site.is_about(page)
        summary = site.summaries.get(page.key)
        if role == "list":
            is_wide = not site.is_telling(page.shape)
            return is_wide and (is_about or summary is not None)
        if summary is not None:
            return not self._may_be_item(page)
        if list_word(page) or is_later_page(page.key):
            return list_word(page) != "category" or bool(self._families or self._reach.sitemaps)
        if site.is_telling(page.shape):
            return group is not None and (has is None or not group.is_list or not self._families)
        return is_about or (page.is_menu_entry and has is None)

    def _sitemaps(self) -> tuple[list[str], list[str]]:
        """Return the sitemaps to start from, and those of their children that have no items."""
        survey, useful = self._site.survey, self._reach.sitemaps
        starts, unwanted = [], []
        for url in useful:
            path = [url]
            while parent := survey.sitemaps[path[-1]].parent:
                path.append(parent)
            starts.append(path[-1])
            forms = {sitemap_form(each) for each in (*useful, *path)}
            for child in (
                child for parent in path[1:] for child in survey.sitemaps[parent].children
            ):
                is_empty = child in survey.sitemaps and not survey.sitemaps[child].children
                if sitemap_form(child) not in forms and (is_empty or is_minor_sitemap(child)):
                    text = _as_pattern(Address.of(child)._replace(query=()))
                    is_one_of_many = is_feed_of_a_tag(child) and text.endswith(".xml")
                    unwanted.append(f"{text.rpartition('/')[0]}/*.xml" if is_one_of_many else text)
        home = origin_of(survey.home)
        written = [str(Address.of(url)) if origin_of(url) == home else url for url in starts]
        wanted = {Address.of(url).stem for url in useful}
        return list(dict.fromkeys(written)), [t for t in dict.fromkeys(unwanted) if t not in wanted]

    def _trusts_canonical(self) -> bool:
        """Some sites name one page, or a dead one, as the canonical address of every item."""
        site, titles = self._site, defaultdict(set)
        for page in self._reach.kind.fetched:
            summary = site.summaries[page.key]
            if summary.canonical and summary.canonical.key != site.home:
                titles[summary.canonical.key].add(summary.title)
                if proper := site.summaries.get(summary.canonical.key):
                    titles[summary.canonical.key].add(proper.title)
        return not any(len(named) > 1 or key in site.survey.lost for key, named in titles.items())


def _role(patterns: SitePatterns, page: KnownPage) -> str | None:
    placed = patterns.place(str(page.address))
    return placed.role if placed else None


def _as_pattern(address: Address) -> str:
    """An address as a pattern for itself. Its own stars and braces must not read as wildcards."""
    text = str(address)
    for sign in "*{}":
        text = text.replace(sign, f"%{ord(sign):02X}")
    return "/" + text.lstrip("/")


def _in_site_order(shape: Address, pages: Sequence[KnownPage]) -> Address:
    """A shape's parameters are sorted. The site's own order reads better, and suits its caches."""
    orders = (list(dict(page.address.query)) for page in pages)
    order = next((names for names in orders if set(names) == dict(shape.query).keys()), None)
    if not order:
        return shape
    return shape._replace(query=tuple(sorted(shape.query, key=lambda pair: order.index(pair[0]))))


def _pager_of(page: KnownPage) -> Address | None:
    """Return a later page's address with a wildcard for nothing but its number."""
    address = page.address
    if not address.query:
        return Address(without_last_number(_as_pattern(address._replace(ending=""))), "", ())
    query = tuple((name, "#" if value.isdecimal() else value) for name, value in address.query)
    return Address(address.stem, "", query) if query != address.query else None


def _language_folder(page: KnownPage, top: int) -> Address:
    folder = "/".join(segments_of(page.address)[: max(top, 1)])
    extension = PAGE_EXTENSION.search(page.address.stem)
    return Address(f"/{folder}/**{extension[0] if extension else ''}", "", ())


def _with_id(shape: Address, parameter: str | None) -> Address:
    if parameter:
        return shape._replace(query=tuple((n, ID if n == parameter else v) for n, v in shape.query))
    folder, _, name = shape.stem.rpartition("/")
    extension = PAGE_EXTENSION.search(name)
    return shape._replace(stem=f"{folder}/{ID}{extension[0] if extension else ''}")


def _with_any_depth(shapes: Iterable[Address], top: int) -> list[Address]:
    """Items at several depths of one folder, as in a manual, may stand at any other too."""
    by_folder = defaultdict(list)
    for shape in shapes:
        parts, extension = segments_of(shape), PAGE_EXTENSION.search(shape.stem)
        is_plain = len(parts) > top + 1 and "#" not in shape.stem and parts[top] != "*"
        before, date, after = shape.stem.partition("/#/#/")
        if is_plain and not shape.query:
            wide = f"/{'/'.join(parts[: top + 1])}/**{extension[0] if extension else ''}"
        elif date and before.count("/") > top and not shape.query:  # categories before a date
            wide = "".join(f"/{part}" for part in parts[:top]) + f"/**{date}{after}"
        else:
            wide = shape.key
        by_folder[wide].append(shape)
    return [
        group[0] if len(group) == 1 else Address(wide, "", ()) for wide, group in by_folder.items()
    ]


def _below_category(shapes: Iterable[Address]) -> list[Address]:
    """Categories nest, so `/category/*` and `/category/*/*` stand for any depth."""
    by_folder = defaultdict[Address | None, list[Address]](list)
    for shape in shapes:
        parts = segments_of(shape)
        places = [n for n, part in enumerate(parts[:-1]) if "category" in concepts_of(part)]
        is_plain = places and not PAGE_EXTENSION.search(shape.stem)
        wide = (
            Address(f"/{'/'.join(parts[: places[0] + 1])}/**", "", shape.query)
            if is_plain
            else None
        )
        by_folder[wide].append(shape)
    others = widened(by_folder.pop(None, []))
    return others + [
        wide if wide and len({len(segments_of(shape)) for shape in group}) > 1 else joined
        for wide, group in by_folder.items()
        for joined in widened(group)
    ]
