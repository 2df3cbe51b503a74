"""`auto --site`: explore a site, say what it has, and draft the config for one kind of item."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from webmine.commands.config_draft import ConfigDraft, StepDraft
from webmine.commands.display import note, print_table
from webmine.commands.settings_argument import settings_of
from webmine.errors import InputError
from webmine.learning.kinds import KINDS, wanted_fields
from webmine.page.page import Page
from webmine.page.urls import is_web_url, without_user
from webmine.sites.limits import DEFAULT_BUDGET
from webmine.wording import plural

if TYPE_CHECKING:
    from webmine.sites.plan import ItemKind, SitePlan

PAGES_REPORTED = 8


def add_site_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--site",
        action="store_true",
        help="get all items of the URL's site; further URLs are examples of an item",
    )
    parser.add_argument(
        "--explore",
        type=int,
        metavar="N",
        help=f"with --site, look at up to N pages before the crawl (default: {DEFAULT_BUDGET})",
    )


def draft_site(args: argparse.Namespace, name: str | None, keep_in: Path) -> ConfigDraft:
    """The answers that exploring gets are left in the folder `keep_in`, for the crawl."""
    from webmine.learning.single_items import item_report
    from webmine.learning.suggest import config_name
    from webmine.sites.exploring import explore_site

    for flag, value in (("--list", args.list), ("--max-pages", args.max_pages)):
        if value is not None:
            hint = " -s CLOSESPIDER_ITEMCOUNT=N stops after N items." * (flag == "--max-pages")
            raise InputError(f"{flag} is for one list, and --site reads them all.{hint}")
    home, *examples = args.urls
    examples += map(_example_address, args.example)
    fields = wanted_fields(args.fields, None)
    asked = args.kind.strip().lower() if args.kind else None
    budget = DEFAULT_BUDGET if args.explore is None else args.explore
    note(f"Exploring {without_user(home)}, in at most {plural(budget, 'page')}")
    plan = explore_site(
        home,
        kind=asked,
        examples=examples,
        budget=budget,
        render=args.render,
        keep_in=keep_in,
        settings=settings_of(args),
    )
    kind = plan.choose(asked)
    _report(plan, kind)
    step = kind.step(fields, asked if asked in KINDS else None)
    pages = kind.examples[:PAGES_REPORTED]
    draft = StepDraft(step, pages, item_report(step, pages), kind.key)
    return ConfigDraft(name or config_name(home), [draft])


def hint_for_draft(draft: ConfigDraft) -> str | None:
    """Point to --site if the page that a config was drafted from is a small part of its site."""
    from webmine.traversal.step_pages import read_safely

    page = draft.steps[0].pages[0]
    records = read_safely(draft.rules.first_steps[0], page, typed=False).records
    step = draft.steps[0].step
    is_paged = "paginate" in step or isinstance(step.get("render"), dict)
    return hint_at_site(page, len(records), is_paged)


def hint_at_site(page: Page, records: int, is_paged: bool) -> str | None:
    from webmine.sites.hints import sign_of_larger_site

    sign = sign_of_larger_site(page, records, is_paged)
    if sign is None:
        return None
    home = (
        page.url if sign.startswith("it is a home") else "/".join(page.url.split("/", 3)[:3]) + "/"
    )
    return (
        f"This page looks like a small part of its site: {sign}. "
        f"To get all the site's items: webmine auto {shlex.quote(home)} --site"
    )


def _example_address(written: str) -> str:
    address = written.removeprefix("url=")
    if not is_web_url(address):
        raise InputError(f"--example {written}: with --site, an example is the address of one item")
    return address


def _report(plan: SitePlan, chosen: ItemKind) -> None:
    survey = plan.survey
    note(f"Looked at {plural(survey.requests, 'page')}, and found:")
    rows = [
        (
            f"{number} <-" if kind is chosen else number,
            kind.type,
            kind.rough_count,
            kind.discovery["items"][0],
            kind.example_title,
            kind.examples[0].url,
        )
        for number, kind in enumerate(plan.kinds, 1)
    ]
    print_table(("kind", "type", "items", "addresses", "example", "at"), rows, to_stderr=True)
    if len(plan.kinds) > 1:
        note("--kind takes another, by its number or its type. So does the address of one item.")
    note(f"Reaching the items by {chosen.way}.")
    for warning in chosen.warnings:
        note(f"warning: {warning}")
