"""Tell the pages of a manual. They are one kind, whatever their folders and their markup.

A manual's chapters list its sections and its sections list each other, so neither templates nor
lists sort them. What they share is their frame: links to the pages before, after and above, or a
table of contents that has the page itself in it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from webmine.page.address_patterns import PAGE_EXTENSION, Address
from webmine.sites.roles import EQUAL_TEMPLATE, list_word
from webmine.sites.shapes import is_later_page, segments_of
from webmine.sites.site_map import CONTENTS_LINKS, KnownPage, SiteMap

MIN_PAGES = 2

_VERSION = re.compile(r"v\d+|v?\d+(?:\.(?:\d+|x))+|latest|stable|dev|next|master|head")
_REGISTER = re.compile(r"(?i)_.*|(?:gen|book|py-mod)index(?:-.*)?|search|print|all|404")


class Manuals:
    """`of` has, by key, the manual that a known page is in. It is named by its version, or ""."""

    def __init__(self, site: SiteMap, lists: set[str]) -> None:
        self._site, self._lists = site, lists
        self._chain = self._chained_pages()
        by_version = defaultdict(list)
        for page in map(site.known.__getitem__, site.summaries):
            if self._may_be_in(page) and self._has_frame(page):
                by_version[_version_of(page)].append(page)
        for version, pages in by_version.items():
            pages += self._short_parts(pages, version)
        self.of = {
            page.key: version
            for version, pages in by_version.items()
            if len(pages) >= MIN_PAGES
            for page in (*pages, *self._others(pages, version))
        }

    def _chained_pages(self) -> set[str]:
        """A blog's posts lead to each other too, but a list has them and no menu begins them."""
        site = self._site
        linked = [site.known[key] for key, summary in site.summaries.items() if summary.neighbours]
        for start in linked:
            is_named = start.is_menu_entry and "hub" in site.concepts(start)
            if start.key == site.home or (is_named and site.home in start.referrers):
                nearest = map(Address.from_text, site.summaries[start.key].neighbours)
                folder = common_folder([start.address, *nearest])
                pages = [page for page in linked if page.key.startswith(folder)]
                is_list = any(site.summaries[page.key].has_cards for page in pages)
                if not is_list and not any("heading" in page.places for page in pages):
                    return {page.key for page in pages}
        return set()

    def _may_be_in(self, page: KnownPage) -> bool:
        site = self._site
        names = (PAGE_EXTENSION.sub("", name) for name in segments_of(page.address))
        if any(map(_REGISTER.fullmatch, names)) or list_word(page) or is_later_page(page.key):
            return False
        return not (page.key == site.home or site.is_abroad(page) or site.is_action(page))

    def _has_frame(self, page: KnownPage) -> bool:
        site = self._site
        summary = site.summaries[page.key]
        if summary.is_in_book or page.key in self._chain:
            return True
        # A shop's categories stand in a long menu too.
        entries = self._contents(page)
        read = entries.intersection(site.summaries)
        if page.key in self._lists or 2 * len(read & self._lists) > len(read):
            return False
        return (
            len(entries) >= CONTENTS_LINKS
            and site.own_passages(page.key) > 0
            and any(page.key in self._contents(site.known[key]) for key in (page.key, *read))
        )

    def _short_parts(self, pages: list[KnownPage], version: str) -> list[KnownPage]:
        """Each part may have a table of contents of its own, too short to tell by itself."""
        site = self._site
        others = (site.known[key] for key in site.summaries if key not in self._lists)
        return [
            page
            for page in others
            if page not in pages
            and _version_of(page) == version
            and self._may_be_in(page)
            and "heading" not in page.places
            and page.key in self._contents(page)
            and any(site.similarity(page.key, own.key) >= EQUAL_TEMPLATE for own in pages)
        ]

    def _contents(self, page: KnownPage) -> set[str]:
        return set(map(self._site.survey.final, self._site.summaries[page.key].side_menu))

    def _others(self, pages: list[KnownPage], version: str) -> Iterator[KnownPage]:
        """Yield the pages that a manual's frame leads to, and the unread ones of its folder."""
        site, own = self._site, {page.key for page in pages}
        is_book = any(site.summaries[key].is_in_book or key in self._chain for key in own)
        listed = set[str]().union(*map(self._contents, pages))
        folder = common_folder([page.address for page in pages])
        has_own_folder = folder.count("/") > site.top + 1
        begins_at_home = site.summaries[site.home].is_in_book or site.home in self._chain
        sources = own | {site.home} if begins_at_home else own
        for page in site.known.values():
            if _version_of(page) != version or not self._may_be_in(page):
                continue
            if site.survey.was_asked(page.key):
                is_in = page.key in listed and page.key in site.summaries.keys() - self._lists
            elif is_book:
                is_in = not sources.isdisjoint(page.referrers) and not site.is_outside(page)
                is_in &= page.key.startswith(folder) or site.home in sources
            else:
                is_in = page.key in listed or (has_own_folder and page.key.startswith(folder))
            if is_in:
                yield page


def common_folder(addresses: list[Address]) -> str:
    """Return the longest path, with its final slash, that all the addresses are below."""
    # `/docs/` is the folder of `/docs/a/`, though it is not below it.
    paths = [tuple(segments_of(address)) for address in addresses]
    parents = {path[:depth] for path in paths for depth in range(len(path))}
    folders = [path if path in parents else path[:-1] for path in paths]
    shared = []
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1:
            break
        shared.append(names[0])
    return "".join(f"/{name}" for name in shared) + "/"


def _version_of(page: KnownPage) -> str:
    return next(filter(_VERSION.fullmatch, segments_of(page.address)[:-1]), "")
