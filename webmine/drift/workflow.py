"""Propose a repair from what the store knows and what the site shows now, and apply one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

from webmine.config.files import read_bytes, write_json
from webmine.drift import stored_profiles
from webmine.drift.profile import WHOLE_PAGES, Profile, without_credentials
from webmine.drift.proposal import Fetch, RepairProposal, propose
from webmine.errors import InputError, OutputError, PageError
from webmine.fetching import fetch_pages
from webmine.page.page import Page
from webmine.rule_documents import as_config, written_step
from webmine.rules import Rules
from webmine.store import profiles
from webmine.store.database import Store
from webmine.store.history import current_records
from webmine.store.subclass_histories import history_of_config
from webmine.traversal.starts import StartUrls

MAX_STORED_RECORDS = 20_000


class NoBaselineError(InputError):
    """Nothing shows what the rules read when they worked."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f'there is no healthy run of "{name}" in the store, and no snapshot of it, to repair '
            "from. For a config that never ran, `webmine suggest` writes a new one"
        )


def propose_repair(
    store: Store,
    rules: Rules,
    *,
    urls: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    environment: Mapping[str, str] | None = None,
) -> RepairProposal:
    """Fetch a few pages of each step, as `fetch_pages` does, and repair the rules for them."""
    dataset = history_of_config(store, rules.name)
    with store.reading() as connection:
        entries = profiles.entries(connection, dataset)
        # The start URLs of the newest run are the ones that matter now, if they have a profile.
        scopes = [entry.scope for entry in entries[:1] + [e for e in entries if e.healthy]]
        histories = (stored_profiles.history(connection, dataset, scope) for scope in scopes)
        history = next(filter(None, histories), None)
    if history is None:
        raise NoBaselineError(rules.name)
    stored = list(islice(current_records(store, dataset), MAX_STORED_RECORDS))
    fetch = from_site(settings, environment)
    return propose(rules, history, fetch, stored, urls or moved_starts(rules, history[0]))


def from_site(
    settings: Mapping[str, Any] | None = None, environment: Mapping[str, str] | None = None
) -> Fetch:
    # Later steps fetch links that the site chose, and its secrets go only where the crawl begins.
    starts: list[str] = []

    def fetch(rules: Rules, step: str, urls: Sequence[str]) -> list[Page]:
        is_first = rules.steps[step].is_first
        if is_first:
            starts.extend(urls)
        pages, lost = fetch_pages(
            urls, rules=rules, step=step, starts=starts, settings=settings, environment=environment
        )
        if not pages and is_first:
            raise PageError("\n".join(f"{url}: {cause}" for url, cause in islice(lost.items(), 3)))
        return list(pages.values())

    return fetch


def moved_starts(rules: Rules, baseline: Profile) -> list[str]:
    """Return the config's start URLs if they were edited since the healthy run."""
    before, now = (
        written_step(without_credentials(as_config(document)), "0").get("url")
        for document in (baseline.document, rules.document)
    )
    return start_urls(rules) if before != now else []


def start_urls(rules: Rules) -> list[str]:
    """Return the first few start URLs, if the config alone says which they are."""
    if len(rules.first_steps) == 1:
        with suppress(InputError):
            return [start.url for start in islice(StartUrls(rules, {}, None, []), WHOLE_PAGES)]
    return []


def apply_repair(path: Path, document: Any) -> Path:
    """Replace the rules in a file. Return the file that keeps the old ones, such as `x.json.1`."""
    old = read_bytes(path)
    names = (path.with_name(f"{path.name}.{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    try:
        kept.write_bytes(old)
    except OSError as error:
        raise OutputError(f"{kept}: cannot be written: {error.strerror}") from None
    write_json(path, document)
    return kept
