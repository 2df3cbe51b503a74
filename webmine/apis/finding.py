"""From a page whose scripts load its list to steps that read all of that list."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from webmine.apis.api_steps import MIN_SHARE_OF_TOTAL, ApiStep, ApiStepWriter, NoUsableApiError
from webmine.apis.fields import ListChoice
from webmine.apis.matching import EntryMatcher
from webmine.apis.parameters import ESCAPED_BRACKETS
from webmine.apis.signs import stated_count
from webmine.config.model import CONFIG_VERSION
from webmine.errors import InputError
from webmine.learning.suggest import NoListError, Suggestion, config_name
from webmine.page.credentials import hide_credentials
from webmine.page.page import Page
from webmine.page.recording import Recording
from webmine.paging.script_pagers import any_script_control
from webmine.rules import Rules
from webmine.wording import plural

# The share of the shown records that the source must hold, for the scripts to be of no use.
MIN_SHARE_IN_SOURCE = 0.95


@dataclass
class ScriptedList:
    """The way to all records of a list."""

    source: Literal["api", "browser", "page"]
    """What the rules read: the page's API, the rendered page, or the page as it is sent."""
    suggestion: Suggestion
    explanation: str = ""
    """A sentence on what was found, or on why the browser is needed."""
    warnings: list[str] = field(default_factory=list)
    """Every reason to think that the rules give only a part of the list."""


def list_behind_scripts(
    url: str,
    page: Page,
    recording: Recording,
    choice: ListChoice,
    settings: Mapping[str, Any],
    must_render: bool = False,
) -> ScriptedList:
    """Choose the cheapest way to the recorded list. `page` is the source of the page at `url`."""
    count, total = len(recording.shown), None
    if plain := None if must_render else _plain_suggestion(page, recording, choice):
        is_paged = "paginate" in plain.rules.document["scraping"][0]
        count = max(count, len(plain.rules.extract(page, typed=False)))
        return ScriptedList("page", plain, "", [] if is_paged else _doubts(recording, count))
    shown = _shown_suggestion(recording, choice)
    explanation = "The config renders the page."
    if not must_render:
        writer = ApiStepWriter(url, page, recording, shown, choice, settings)
        try:
            return _from_api(url, writer.write(), shown, recording)
        except NoUsableApiError as error:
            explanation = hide_credentials(f"The config renders the page, since {error}.")
        total = next((series.total for series in writer.series), None)
    suggestion = _with_step(
        shown, url, _rendered_step(url, shown, recording), shown.rules.config.key
    )
    return ScriptedList("browser", suggestion, explanation, _doubts(recording, count, total))


def _plain_suggestion(page: Page, recording: Recording, choice: ListChoice) -> Suggestion | None:
    """Return the suggestion for the page's source, if that has all that the browser showed."""
    with suppress(NoListError, InputError):
        whole = replace(choice, fields=None).propose(page, choice.number)
        found = EntryMatcher(recording.shown).pairs(whole.rules.extract(page, typed=False))
        is_followed = "paginate" in whole.rules.document["scraping"][0] and not recording.calls
        needed = len(recording.batches[0]) if is_followed and found else len(recording.shown)
        if len(found) >= MIN_SHARE_IN_SOURCE * needed:
            return choice.propose(page, choice.number)
    return None


def _shown_suggestion(recording: Recording, choice: ListChoice) -> Suggestion:
    view = recording.first_view
    later = [recording.last_view] if recording.actions else []
    try:
        return choice.propose(view, recording.list_number or choice.number, later)
    except NoListError as error:
        if recording.list_number:
            raise
        why = f" It could not load {recording.broken_by}." if recording.broken_by else ""
        if view.root.css_first("iframe[src]"):
            why += " If the list is in one of its frames, give that frame's address."
        message = f"{view.url}: no list of records was found on it, even after its scripts ran."
        raise NoListError(hide_credentials(message + why)) from error


def _from_api(url: str, api: ApiStep, shown: Suggestion, recording: Recording) -> ScriptedList:
    suggestion = _with_step(shown, url, api.step, api.fields.key)
    suggestion.rules.report = api.fields.report
    link = shown.link if shown.link in (keys["field"] for keys in api.step["data"]) else None
    suggestion = replace(suggestion, pages=api.replay.pages, link=link, has_links=bool(link))
    warnings = [] if "paginate" in api.step else _doubts(recording, len(api.replay.records))
    warnings += api.fields.doubts
    if lacking := api.replay.lacking:
        sample = next((value for value in lacking[0].values() if isinstance(value, str)), "")
        count = plural(len(lacking), "record")
        warnings.append(f'the API lacks {count} that the page shows, such as "{sample[:60]}"')
    if api.ends_early:
        warnings.append(
            f"the API says that it has {api.series.total:,} records, but stops before that. "
            "Narrow the list by a filter, and read each part"
        )
    return ScriptedList("api", suggestion, _described(api, recording), warnings)


def _described(api: ApiStep, recording: Recording) -> str:
    call, paginate, total = api.series.calls[0], api.step.get("paginate"), api.series.total
    kinds = {"page": "page number", "next": "next link", "link": "Link header"}
    paging = f", paged by {kinds.get(paginate['by'], paginate['by'])}" if paginate else ""
    text = f"Its records come from {call.method} {call.url.partition('?')[0]}{paging}."
    text += f" The API says that it has {total:,}." if total else ""
    text += " The config reads them with no browser"
    text += f", and without the page's {', '.join(api.left_out)}." if api.left_out else "."
    if api.lost_columns:
        text += f" The API lacks the page's {', '.join(api.lost_columns)}; --render reads that."
    if recording.has_ended and len(api.replay.records) > len(recording.shown):
        text += f" It has more than the {len(recording.shown):,} that the page showed."
    return hide_credentials(text)


def _rendered_step(url: str, shown: Suggestion, recording: Recording) -> dict[str, Any]:
    step = deepcopy(shown.rules.document["scraping"][0])
    actions = recording.actions
    paginate = step.pop("paginate", None)
    if paginate and not any("scroll" in action for action in actions):
        actions, step["paginate"] = [], paginate  # links can be resumed, and clicks cannot
    render: dict[str, Any] | bool = {"actions": actions} if actions else True
    if len(actions) == 1 and len(actions[0]) == 1:
        render = actions[0]
    step.pop("url", None)
    return {"url": url.translate(ESCAPED_BRACKETS), "render": render, **step}


def _doubts(recording: Recording, count: int, total: int | None = None) -> list[str]:
    """Say why a list of which `count` records were seen may be longer."""
    total = total or stated_count(recording.last_view) or 0
    if recording.broken_by:
        cause = f"a call failed: {hide_credentials(recording.broken_by)}"
    elif recording.has_ended and count < MIN_SHARE_OF_TOTAL * total:
        cause = f"the site says that it has {total:,}, and no way to the rest was found"
    elif count <= len(recording.batches[0] if recording.batches else ()) and (
        control := any_script_control(recording.last_view, 0, ())
    ):
        cause = f'"{next(iter(control.labels()), "more")[:30]}" brought none'
    else:
        return []
    return [f"the list may have more than the {plural(count, 'record')} seen, since {cause}"]


def _with_step(shown: Suggestion, url: str, step: dict[str, Any], key: Sequence[str]) -> Suggestion:
    document = {"version": CONFIG_VERSION, "name": config_name(url)}
    rules = Rules(document | ({"key": list(key)} if key else {}) | {"scraping": [step]})
    rules.report = shown.rules.report
    return replace(shown, rules=rules)
