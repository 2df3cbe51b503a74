"""Tell from one page that it is a small part of a larger site."""

from collections import Counter

from webmine.learning.page_index import PageIndex
from webmine.page.page import Page
from webmine.page.urls import is_web_url
from webmine.sites.shapes import is_later_page, plain_address, segments_of
from webmine.sites.summaries import site_links_of
from webmine.sites.words import concepts_of, language_of
from webmine.wording import plural

# A home page with no more records than this, and no pager, is likely to show only a selection.
SELECTION = 30
NAMES_SHOWN = 3


def sign_of_larger_site(page: Page, records: int, is_paged: bool) -> str | None:
    """Say in a few words why the site seems to have more than this page's records, or None."""
    if not is_web_url(page.url):
        return None
    own = plain_address(page.url)
    links = [
        link
        for link in site_links_of(page, PageIndex(page.root))
        if link.address.key != own.key and not is_later_page(link.address.key)
    ]
    names = segments_of(own)
    folder = own.stem.rpartition("/")[0]
    categories = {
        link.address.key
        for link in links
        if any("category" in concepts_of(name) for name in segments_of(link.address)[:-1])
    }
    if any("category" in concepts_of(name) for name in names[:-1]):
        others = [key for key in categories if not key.startswith(own.key)]
        return (
            f"it is one category, and links to {plural(len(others), 'other')}" if others else None
        )
    if is_paged or records > SELECTION:
        return None
    if all(map(language_of, names)) and not own.query:
        hubs = {
            link.address.key: link.text or str(link.address)
            for link in links
            if link.place != "heading"
            and "hub"
            in concepts_of(link.text).union(*map(concepts_of, segments_of(link.address)[-1:]))
        }
        if hubs:
            shown = ", ".join(f'"{text[:30]}"' for text in list(hubs.values())[:NAMES_SHOWN])
            return f"it is a home page that leads on to {shown}"
        if categories:
            return f"it is a home page that links to {plural(len(categories), 'category page')}"
        sections = {link.address.key for link in links if link.place == "menu"}
        if len(sections) > 2:
            return f"it is a home page, and its menu leads to {len(sections)} other pages"
    beside = Counter(
        link.address.stem.rpartition("/")[0] for link in {k.address: k for k in links}.values()
    )
    if records == 1 and folder and beside[folder] > 1:
        return f"it links to {beside[folder]} more pages in {folder}/"
    return None
