"""Turn what a program gives for a page into one: a URL, a path, or the `Page` itself."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from webmine.config.files import read_bytes
from webmine.config.url_templates import check_web_url
from webmine.errors import InputError, PageError, did_you_mean
from webmine.page.page import MAX_BODY_BYTES, Page
from webmine.page.urls import without_user

if TYPE_CHECKING:
    from webmine.rules import Rules

PageSource: TypeAlias = Page | str | os.PathLike[str]

# The most pages that are kept in memory together.
MAX_PAGES = 10_000

_PAGE_SUFFIXES = (".htm", ".html", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp")
_DATA_SUFFIXES = (".json", ".xml", ".rss", ".atom")
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(https?://[!-~]+)")


def fetch(url: str, *, render: bool = False, settings: Mapping[str, Any] | None = None) -> Page:
    """Fetch one page as politely as a crawl does, robots.txt included, and return it.

    :param render: Run the page's scripts in a browser first.
    :param settings: Scrapy settings, such as `{"USER_AGENT": "..."}`.
    :raises PageError: If the page cannot be had. The message says why.
    """
    return _fetched([check_web_url(url)], render=render, settings=settings)[0]


def page_from(source: PageSource, rules: "Rules | None" = None) -> Page:
    """With `rules`, a URL is fetched as their first step would."""
    if isinstance(source, Page):
        return source
    pages = pages_from([source], rules)
    if len(pages) > 1:
        raise InputError(f"{source}: is a folder of {len(pages):,} pages, and one page is needed")
    return pages[0]


def pages_from(
    sources: PageSource | Iterable[PageSource], rules: "Rules | None" = None
) -> list[Page]:
    """Keep the order given. A folder stands for its pages, and the URLs are fetched together."""
    is_one = isinstance(sources, Page | str | os.PathLike) or not isinstance(sources, Iterable)
    given: list[Any] = [sources] if is_one else list(sources)  # type: ignore[arg-type]
    places: list[Page | Path | str] = []
    for source in given:
        if isinstance(source, str) and source.lstrip().startswith("<"):
            raise InputError("this text is HTML. Give it as webmine.Page(url, html.encode())")
        if isinstance(source, str) and "://" in source:
            places.append(check_web_url(source))
        elif isinstance(source, str | os.PathLike):
            places += page_files(os.fspath(source))
        elif isinstance(source, Page):
            places.append(source)
        else:
            raise InputError(f"a {type(source).__name__} is no Page, no URL and no path")
    if sum(not isinstance(place, Page) for place in places) > MAX_PAGES:
        raise InputError(f"at most {MAX_PAGES:,} pages are read at once; for more, crawl them")
    urls = [place for place in places if isinstance(place, str)]
    fetched = iter(_fetched(urls, rules=rules) if urls else ())
    return [
        next(fetched) if isinstance(p, str) else saved_page(p) if isinstance(p, Path) else p
        for p in places
    ]


def _fetched(urls: list[str], **options: Any) -> list[Page]:
    from webmine.fetching import fetch_pages

    pages, lost = fetch_pages(list(dict.fromkeys(urls)), **options)
    for url in urls:
        if url not in pages:
            cause = lost.get(url) or next(iter(lost.values()), "it was not read")
            raise PageError(f"{without_user(url)}: {cause}")
    return [pages[url] for url in urls]


def page_files(source: str) -> Iterator[Path]:
    path = Path(source).expanduser()
    if not path.exists():
        is_site = re.match(r"([\w-]+\.)+(com|org|net|io|gov|edu|[a-z]{2})(:\d+)?(/|$)", source)
        nearby = map(str, path.parent.iterdir()) if path.parent.is_dir() else ()
        hint = f' Did you mean "https://{source}"?' if is_site else did_you_mean(source, nearby)
        raise InputError(f"{source}: there is no such file or folder.{hint}")
    if not path.is_dir():
        yield path
        return
    # A browser keeps a saved page's frames and images in a folder named NAME_files.
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(p.startswith(".") or p.endswith("_files") for p in file.relative_to(path).parts)
    ]
    for suffixes in (_PAGE_SUFFIXES, _DATA_SUFFIXES, ("",)):
        if pages := [file for file in found if file.suffix.lower() in suffixes]:
            yield from pages
            return
    raise InputError(f"{source}: the folder holds no pages")


def saved_page(file: Path, base_url: str | None = None) -> Page:
    body = read_bytes(file, MAX_BODY_BYTES)
    page = Page(file.resolve().as_uri(), body)
    saved_from = _SAVED_FROM.search(body, 0, 1024)
    page.link_base = saved_from[1].decode() if saved_from else base_url or page.url
    return page
