"""A command's PAGE arguments: files, folders and URLs."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from webmine.commands.display import note
from webmine.commands.settings_argument import add_settings_option, settings_of
from webmine.config.url_templates import check_web_url
from webmine.errors import InputError, PageError
from webmine.page.page import Page
from webmine.page.urls import without_user
from webmine.page_sources import MAX_PAGES, page_files, saved_page

if TYPE_CHECKING:
    from webmine.rules import Rules

# The limit for files that are read one at a time.
MAX_STREAMED_FILES = 1_000_000


def add_page_options(parser: argparse.ArgumentParser, may_render_unasked: bool = False) -> None:
    rendering = parser.add_mutually_exclusive_group()
    rendering.add_argument("--render", action="store_true", help="run a URL's scripts in a browser")
    if may_render_unasked:
        purpose = "use no browser, even for a page that needs its scripts"
        rendering.add_argument("--no-render", action="store_true", help=purpose)
    parser.add_argument("--base-url", metavar="URL", help="the address that saved pages came from")
    add_settings_option(parser)


def read_pages(
    sources: Sequence[str],
    args: argparse.Namespace,
    rules: Rules | None = None,
    step: str = "0",
    *,
    starts: Sequence[str] = (),
) -> list[Page]:
    """Return the pages in the order given. A URL that fails is noted, unless none is left.

    URLs are fetched as `step` of `rules` would, in a crawl from `starts`.
    """
    return list(each_page(sources, args, rules, step, starts=starts, max_files=MAX_PAGES))


def each_page(
    sources: Sequence[str],
    args: argparse.Namespace,
    rules: Rules | None = None,
    step: str = "0",
    *,
    base_url: str | None = None,
    starts: Sequence[str] = (),
    max_files: int = MAX_STREAMED_FILES,
) -> Iterator[Page]:
    """As `read_pages`, but read each file lazily. `base_url` is the default for --base-url."""
    base_url = check_web_url(args.base_url) if args.base_url else base_url
    files = {source: list(page_files(source)) for source in sources if "://" not in source}
    urls = [check_web_url(source) for source in sources if source not in files]
    if sum(map(len, files.values())) > max_files:
        raise InputError(f"this command reads at most {max_files:,} saved pages")
    if len(urls) > MAX_PAGES:
        raise InputError(f"a command fetches at most {MAX_PAGES:,} URLs; for more, crawl them")
    if args.render and not urls:
        raise InputError("--render needs a URL. For a file, save the page once a browser shows it")
    fetched = _fetch(urls, args, rules=rules, step=step, starts=starts) if urls else {}
    for source in sources:
        if source in files:
            yield from (saved_page(file, base_url) for file in files[source])
        elif source in fetched:
            yield fetched[source]


def gather_pages(
    url: str, count: int, args: argparse.Namespace, follow: str | None = None
) -> list[Page]:
    """Crawl the site breadth first from `url`, by links that match `follow`, for `count` pages."""
    if not 1 <= count <= MAX_PAGES:
        raise InputError(f"the number of pages must be from 1 to {MAX_PAGES:,}")
    note(f"Fetching up to {count} pages from {url}")
    return list(_fetch([check_web_url(url)], args, up_to=count, follow=follow).values())


def _fetch(urls: list[str], args: argparse.Namespace, **options: Any) -> dict[str, Page]:
    from webmine.fetching import fetch_pages

    pages, lost = fetch_pages(urls, render=args.render, settings=settings_of(args), **options)
    causes = [f"{without_user(url)}: {cause}" for url, cause in lost.items()]
    if not pages:
        raise PageError("\n".join(causes[:5]) or "no page could be read")
    for cause in causes[:5]:
        note(f"warning: {cause}")
    return pages
