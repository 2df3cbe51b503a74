"""What `auto`, `suggest` and `learn` do about pages that need their scripts."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import TYPE_CHECKING

from webmine.commands.config_draft import StepDraft
from webmine.commands.display import note
from webmine.commands.settings_argument import settings_of
from webmine.errors import InputError, PageError, WebmineError
from webmine.extractors.field_report import FieldReport
from webmine.learning.examples import clean_example, parse_flags
from webmine.page.page import Page
from webmine.page.script_shells import (
    awaits_content,
    is_application,
    may_need_scripts,
    needs_scripts,
)
from webmine.page.urls import is_web_url, without_user

if TYPE_CHECKING:
    from webmine.apis.signs import MoreByScript
    from webmine.learning.suggest import NoListError, Suggestion
    from webmine.rules import Rules


def browser_obstacle(args: argparse.Namespace) -> str:
    """Say why no browser can be used, or nothing if one can."""
    from webmine.browser.finding import find_browser, require_playwright

    if args.no_render:
        return "Leave out --no-render to run them in a browser."
    try:
        require_playwright()
        find_browser(settings_of(args).get("WEBMINE_BROWSER"))
    except WebmineError as error:
        return f"To run them: {error}."
    return ""


def with_scripts_run(read: Callable[[], list[Page]], args: argparse.Namespace) -> list[Page]:
    """Read pages. If most are empty shells, turn on `args.render` and read them again."""
    from webmine.learning.json_records.templates import has_json_records

    pages = read()
    empty = (page for page in pages if is_web_url(page.url) and needs_scripts(page))
    shells = [page for page in empty if not has_json_records(page)]
    if args.render or 2 * len(shells) <= len(pages):
        return pages
    if obstacle := browser_obstacle(args):
        note(f"warning: {shells[0].url} needs its scripts. {obstacle}")
        return pages
    note(f"{shells[0].url} needs its scripts, so the pages are opened in a browser.")
    args.render = True
    return read()


class ScriptedPages:
    """Drafts the steps for lists that scripts draw or continue.

    `is_item` tells whether a page is about one item, and so is not to be read as a list.
    """

    def __init__(
        self, args: argparse.Namespace, wanted: list[str] | None, is_item: Callable[[Page], bool]
    ) -> None:
        from webmine.apis.fields import ListChoice

        self._args, self._is_item = args, is_item
        example = clean_example(parse_flags(args.example)) if args.example else None
        self._choice = ListChoice(example, args.list, wanted, args.details)
        self.steps: list[StepDraft] = []
        # The pages that turned out to show one item, as the browser drew them.
        self.items: list[Page] = []
        self.failures: list[NoListError] = []
        self._unseen: list[tuple[Page, str]] = []
        self._suggestions: dict[Page, Suggestion | None] = {}

    def take(self, page: Page, url: str) -> bool:
        """Deal with the page at `url` if its source will not do, and say whether that was so."""
        from webmine.apis.signs import MoreByScript, more_by_script

        if not is_web_url(page.url) or page.text.lstrip()[:1] != "<" or self._args.body:
            return False
        shown_url = without_user(url)  # a redirect may add a session to the page's own
        is_shell, more = self._is_shell(page), more_by_script(page)
        if not is_shell and not self._may_go_on(page, more):
            return False
        if obstacle := browser_obstacle(self._args):
            if is_shell:
                note(f"warning: {shown_url} needs its scripts. {obstacle}")
            elif more is MoreByScript.LIKELY or self._says_more(page):
                self._unseen.append((page, obstacle))
            return False
        if is_shell:
            note(f"{shown_url} needs its scripts. Opening it in a browser, to watch its calls.")
        else:
            note(f"Looking in a browser whether scripts load more of {shown_url}")
        return self._watch(page, url, is_shell)

    def warn_of_unseen(self, drafts: Sequence[StepDraft]) -> None:
        """Name the lists that seem to go on by script, and whose steps read one page only."""
        for page, obstacle in self._unseen:
            if any(page in draft.pages and "paginate" not in draft.step for draft in drafts):
                cause = "scripts seem to load more of its list, and only the first part is read."
                note(f"warning: {page.url}: {cause} {obstacle}")

    def _may_go_on(self, page: Page, more: MoreByScript) -> bool:
        """Tell whether it is worth a browser to see if scripts continue the page's list."""
        from webmine.apis.signs import MoreByScript, may_be_one_page

        if not more or self._args.max_pages == 1 or self._is_item(page):
            return False
        if more is MoreByScript.LIKELY or self._args.render:
            return True
        if is_application(page) or awaits_content(page) or self._says_more(page):
            return True
        rules = self._rules_for(page)
        return rules is None or may_be_one_page(len(rules.extract(page, typed=False)))

    def _is_shell(self, page: Page) -> bool:
        """Tell whether the records, if the page has any, are missing from its source."""
        if self._args.render or not may_need_scripts(page) or self._is_item(page):
            return False
        rules = self._rules_for(page)
        if rules is None:
            return True
        return rules.first_steps[0].step.extractor != "json" and needs_scripts(page)

    def _says_more(self, page: Page) -> bool:
        """Tell whether the page's JSON says that it holds only a part of its list."""
        suggestion = self._suggestion_for(page)
        return bool(suggestion and suggestion.json and suggestion.json.says_more)

    def _rules_for(self, page: Page) -> Rules | None:
        suggestion = self._suggestion_for(page)
        return suggestion.rules if suggestion else None

    def _suggestion_for(self, page: Page) -> Suggestion | None:
        if page not in self._suggestions:
            self._suggestions[page] = None
            with suppress(PageError, InputError):
                self._suggestions[page] = self._choice.propose(page, self._choice.number)
        return self._suggestions[page]

    def _watch(self, page: Page, url: str, is_shell: bool) -> bool:
        from webmine.apis.finding import list_behind_scripts
        from webmine.fetching import watch_page
        from webmine.learning.suggest import NoListError

        choice, settings = self._choice, settings_of(self._args)
        try:
            source, recording = watch_page(url, choice.example, choice.number, settings)
        except WebmineError as error:
            if is_shell:
                raise
            note(f"warning: scripts may load more of the list, but could not be run: {error}")
            return False
        view = recording.first_view
        if is_shell and not recording.actions and self._is_item(view):
            self.items.append(view)
            return True
        try:
            found = list_behind_scripts(
                without_user(url), source, recording, choice, settings, self._args.render
            )
        except NoListError as error:
            self.failures += [error] if is_shell else []
            return is_shell
        for warning in found.warnings:
            note(f"warning: {without_user(url)}: {warning}")
        if found.source == "page" or (self._args.render and not recording.actions):
            return False
        note(found.explanation)
        self.steps.append(_draft(found.suggestion, self._args.max_pages))
        return True


def _draft(suggestion: Suggestion, max_pages: int | None) -> StepDraft:
    """Each round of scrolling or pressing counts as a page."""
    rules = suggestion.rules
    step = deepcopy(rules.document["scraping"][0])
    if max_pages and "paginate" in step:
        step["max_pages"] = max_pages
    elif max_pages and isinstance(render := step.get("render"), dict):
        actions = [action | {"max": max_pages - 1} for action in render.get("actions", [render])]
        step["render"] = {"actions": actions} if max_pages > 1 else True
    report = rules.report or FieldReport()
    return StepDraft(step, suggestion.pages, report, rules.config.key, suggestion)
