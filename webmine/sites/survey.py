"""All that exploring has seen of a site so far: the pages, the sitemaps and the dead links."""

from dataclasses import dataclass, field

from webmine.page.address_patterns import FILE_EXTENSION, Address
from webmine.page.page import Page
from webmine.page.selector_terms import sample_evenly
from webmine.page.sitemaps import SitemapEntry
from webmine.page.urls import site_of
from webmine.sites.shapes import plain_address
from webmine.sites.summaries import PageSummary

# Of a longer sitemap, so many addresses stand for all.
SITEMAP_SAMPLE = 1_000


@dataclass
class SitemapSummary:
    """A sitemap or a feed that has been read."""

    # The index that lists it, if one does.
    parent: str | None
    keys: frozenset[str]
    sample: list[Address]
    children: list[str]
    is_feed: bool = False

    @classmethod
    def of(
        cls, entries: list[SitemapEntry], site: str, parent: str | None, is_feed: bool
    ) -> "SitemapSummary":
        urls = (e.url for e in entries if not e.is_sitemap and site_of(e.url) == site)
        pages = [
            a for a in map(plain_address, urls) if a.ending or not FILE_EXTENSION.search(a.stem)
        ]
        children = [entry.url for entry in entries if entry.is_sitemap]
        keys = frozenset(address.key for address in pages)
        return cls(parent, keys, sample_evenly(pages, SITEMAP_SAMPLE), children, is_feed)


@dataclass
class Survey:
    """What has been fetched. Pages are known by the keys of their addresses, after redirects."""

    # The home page's URL, after redirects.
    home: str = ""
    summaries: dict[str, PageSummary] = field(default_factory=dict)
    pages: dict[str, Page] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    # Why a page was not read.
    lost: dict[str, str] = field(default_factory=dict)
    sitemaps: dict[str, SitemapSummary] = field(default_factory=dict)
    # The pages that the user gave as examples of an item.
    examples: list[str] = field(default_factory=list)
    # The user has named a folder or an example, and so may mean that section alone.
    wants_one_section: bool = False
    requests: int = 0
    # The site redirects from `/a` to `/a/`. None until that has been seen or refuted.
    adds_slashes: bool | None = None
    # Exploring ended at its budget, with pages left that were worth a look.
    is_cut_short: bool = False

    @property
    def home_key(self) -> str:
        return plain_address(self.home).key

    def final(self, key: str) -> str:
        return self.redirects.get(key, key)

    def was_asked(self, key: str) -> bool:
        return key in self.summaries or key in self.redirects or key in self.lost
