"""What `suggest` and `auto` share: from the command's arguments and pages to a config."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from copy import copy, deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any

from webmine.commands.actions import add_repeatable
from webmine.commands.config_draft import ConfigDraft, StepDraft
from webmine.commands.display import note
from webmine.commands.field_options import add_field_options
from webmine.commands.json_requests import (
    add_body_option,
    body_of,
    rules_sending,
    with_json_fetched,
)
from webmine.commands.pages import add_page_options, read_pages
from webmine.commands.scripted_pages import ScriptedPages, with_scripts_run
from webmine.commands.settings_argument import settings_of
from webmine.commands.whole_site import hint_at_site
from webmine.errors import InputError, PageError, WebmineError
from webmine.extractors.field_report import FieldReport
from webmine.learning.examples import parse_flags
from webmine.learning.kinds import wanted_fields
from webmine.page.page import Page
from webmine.page.urls import is_web_url, origin_of

if TYPE_CHECKING:
    from webmine.learning.suggest import Suggestion
    from webmine.rules import Rules

DETAIL_PAGES, MAX_DETAIL_PAGES = 12, 200
MAX_LIST_PAGES = 50


def add_list_options(parser: argparse.ArgumentParser) -> None:
    add_field_options(parser)
    parser.add_argument("--list", type=int, metavar="N", help="take the page's Nth list")
    purpose = "a value of one record; it picks the list and names the field (may be repeated)"
    add_repeatable(parser, "-e", "--example", metavar="NAME=VALUE", help=purpose)
    parser.add_argument(
        "--details", action="store_true", help="add fields from the page that each record links to"
    )
    parser.add_argument(
        "--sample",
        type=int,
        default=DETAIL_PAGES,
        metavar="N",
        help=f"learn the details from N pages (default: {DETAIL_PAGES})",
    )
    parser.add_argument("--max-pages", type=int, metavar="N", help="read N pages of the list")
    add_body_option(parser)
    add_page_options(parser, may_render_unasked=True)


def draft_config(
    sources: Sequence[str], args: argparse.Namespace, name: str | None, reads_items: bool = False
) -> ConfigDraft:
    """Write a step for each site's list. With `reads_items`, a page of one item is one record."""
    from webmine.learning.suggest import NoListError, config_name

    _check(args)
    wanted = wanted_fields(args.fields, args.kind)
    pages = _list_pages(sources, args)
    name = name or config_name(pages[0].link_base)
    # An example, and the number of a list, describe the first page's list alone.
    is_chosen = bool(args.example or args.list)
    items = _ItemPages(args, wanted, reads_items and not (args.details or is_chosen))
    scripted = ScriptedPages(args, wanted, items.is_item)
    # A page's own URL lacks the `#/route` by which its scripts draw it.
    urls = sources if len(sources) == len(pages) else [page.url for page in pages]
    left = [page for page, url in zip(pages, urls, strict=True) if not scripted.take(page, url)]
    steps, failures = scripted.steps, scripted.failures
    for draft in steps:
        _add_details_if_asked(draft, args, wanted)
    if is_chosen and left:
        steps.append(_list_step(left, args, wanted, skips_others=True))
        left = []
    left = [page for page in left if not items.take(page, has_list=True)]
    while left:
        same_site = [page for page in left if _site_of(page) == _site_of(left[0])]
        try:
            steps.append(_list_step(same_site, args, wanted, skips_others=not wanted))
            done = steps[-1].pages if wanted else same_site
        except NoListError as error:
            failures += [] if items.take(left[0], has_list=False) else [error]
            done = left[:1]
        left = [page for page in left if page not in done]
    steps += items.steps(scripted.items)
    scripted.warn_of_unseen(steps)
    if not steps:
        hint = hint_at_site(pages[0], 0, is_paged=False) if reads_items else None
        raise NoListError(f"{failures[0]} {hint}") if hint else failures[0]
    for failure in failures:
        note(f"warning: {failure} It was left out.")
    return ConfigDraft(name, steps)


def _site_of(page: Page) -> object:
    return origin_of(page.link_base) if is_web_url(page.link_base) else None


class _ItemPages:
    """Gathers the pages that are each about one item."""

    def __init__(self, args: argparse.Namespace, wanted: list[str] | None, is_on: bool) -> None:
        self._args, self._wanted, self._is_on = args, wanted, is_on
        self._by_kind: dict[str, list[Page]] = {}

    def take(self, page: Page, has_list: bool) -> bool:
        from webmine.learning.single_items import kind_of_item

        kind = kind_of_item(page, self._args.kind, has_list) if self._is_on else None
        if kind:
            self._by_kind.setdefault(kind, []).append(page)
        return kind is not None

    def is_item(self, page: Page) -> bool:
        from webmine.learning.single_items import kind_of_item

        return self._is_on and kind_of_item(page, self._args.kind, has_list=True) is not None

    def steps(self, rendered: Sequence[Page]) -> list[StepDraft]:
        """`rendered` are further pages of items, which need their scripts."""
        from webmine.learning.single_items import item_step

        for page in rendered:
            self.take(page, has_list=True)
        drafts = []
        for kind, pages in self._by_kind.items():
            step, report = item_step(pages, kind, self._wanted)
            key = ["url"] if "url" in (self._wanted or ["url"]) else []
            step |= {"render": True} if self._args.render or set(pages) & set(rendered) else {}
            drafts.append(StepDraft(step, pages, report, key))
        return drafts


def _list_step(
    pages: Sequence[Page], args: argparse.Namespace, wanted: list[str] | None, skips_others: bool
) -> StepDraft:
    """Write the step for the first page's list, and for the other pages that have it too."""
    from webmine.learning.suggest import propose
    from webmine.paging import next_page

    # The second page shows whether "next" continues the list, and what varies in its records.
    following = next_page(pages[0]) if is_web_url(pages[0].url) and args.max_pages != 1 else None
    second_page = None
    if following and all(following != page.url for page in pages):
        second_page = _fetched([following], args).get(following)
    propose_for = partial(
        propose,
        example=parse_flags(args.example),
        number=args.list,
        following=second_page,
        fields=wanted,
        needs_link=args.details,
        body=body_of(args),
    )
    suggestion = with_json_fetched(propose_for, pages, args)
    if skips_others:
        suggestion.warn_of_other_pages()
    rules = suggestion.rules
    step, report = deepcopy(rules.document["scraping"][0]), rules.report or FieldReport()
    draft = StepDraft(step, suggestion.pages, report, rules.config.key, suggestion)
    if args.max_pages and "paginate" in step:
        step["max_pages"] = args.max_pages
    if args.render:
        step["render"] = True
    _add_details_if_asked(draft, args, wanted)
    return draft


def _add_details_if_asked(
    draft: StepDraft, args: argparse.Namespace, wanted: list[str] | None
) -> None:
    if args.details and wanted and not draft.report.missing:
        note("The list has every field, so the linked pages will not be fetched.")
    elif args.details and draft.suggestion:
        # Whether the linked pages are rendered is decided for them alone.
        _add_details(draft, draft.suggestion, copy(args))


def _list_pages(sources: Sequence[str], args: argparse.Namespace) -> list[Page]:
    """Read the pages. Too many URLs are refused, as only those compared become start URLs."""
    if len(sources) > MAX_LIST_PAGES and any("://" in source for source in sources):
        raise InputError(
            f"{len(sources):,} pages are more than the limit of {MAX_LIST_PAGES}. Write the config "
            "from a few, then crawl them all: webmine crawl generic -a config=FILE -a urls=FILE"
        )
    pages = read_pages(sources, args, rules_sending(body_of(args)))
    if len(pages) > MAX_LIST_PAGES:
        note(f"warning: of {len(pages):,} pages, only the first {MAX_LIST_PAGES} are compared")
    return pages[:MAX_LIST_PAGES]


def _check(args: argparse.Namespace) -> None:
    for flag, value in (("--list", args.list), ("--max-pages", args.max_pages)):
        if value is not None and value < 1:
            raise InputError(f"{flag} must be at least 1")
    if not 2 <= args.sample <= MAX_DETAIL_PAGES:
        raise InputError(f"--sample must be from 2 to {MAX_DETAIL_PAGES}")


def _fetched(urls: list[str], args: argparse.Namespace) -> dict[str, Page]:
    from webmine.fetching import fetch_pages

    pages, lost = fetch_pages(urls, render=args.render, settings=settings_of(args))
    for url, cause in list(lost.items())[:3]:
        note(f"warning: {url}: {cause}")
    return pages


def _add_details(draft: StepDraft, suggestion: Suggestion, args: argparse.Namespace) -> None:
    from webmine.learning.json_records.details import detail_rules
    from webmine.learning.lists.details import sample_links

    place = draft.pages[0].url
    if suggestion.link is None:
        raise PageError(f"{place}: its records have no links, so there are no --details to read")
    records = [r for page in draft.pages for r in suggestion.rules.extract(page, typed=False)]
    links = sample_links(records, suggestion.link, args.sample)
    if len(links) < 2:
        hint = "" if is_web_url(draft.pages[0].link_base) else " Give its address in --base-url."
        raise PageError(f"{place}: --details needs links to at least two web pages.{hint}")
    note(f"Learning the details from {len(links)} of the linked pages")
    fetched: dict[str, Page] = {}

    def read() -> list[Page]:
        fetched.update(_fetched(list(links), args))
        return list(fetched.values())

    if len(with_scripts_run(read, args)) < 2:
        raise PageError(f"{place}: too few of the linked pages could be read to learn --details")
    draft.detail_pages = list(fetched.values())
    by_page = {page.url: links[url] for url, page in fetched.items()}
    try:
        wrapper = detail_rules(draft.detail_pages, by_page, draft.report.missing or None)
    except WebmineError as error:
        raise PageError(f"{place}: --details: {error}") from None
    if wrapper is None:
        note("warning: the linked pages add nothing to the list, and will not be fetched")
        return
    step = draft.step
    _join_reports(draft, wrapper)
    if suggestion.link != "url":
        step["follow"] = suggestion.link
    as_step = {"extractor": "wrapper", "wrapper": wrapper.document}
    step["next"] = as_step if wrapper.is_wrapper else wrapper.document["scraping"][0]
    if args.render:
        step["next"]["render"] = True


def _join_reports(draft: StepDraft, wrapper: Rules) -> None:
    """The list's null fields keep their places, and take the type of what the details give."""
    ours, theirs = draft.report, wrapper.report or FieldReport()
    found = {column.name: column for column in wrapper.columns}
    data: list[dict[str, Any]] = draft.step["data"]
    for place, keys in enumerate(data):
        if keys["field"] in ours.missing and (column := found.get(keys["field"])):
            shape = {"type": column.type} | ({"many": True} if column.many else {})
            data[place] = {"field": column.name, "value": None, **shape}
    ours.missing = [name for name in ours.missing if name in theirs.missing]
    ours.confidence = theirs.confidence | ours.confidence
    ours.left_out = {n: v for n, v in (theirs.left_out | ours.left_out).items() if n not in found}
