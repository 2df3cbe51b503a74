"""After an edit of the rules, find what the site itself has changed on a page.

The edited rules read the stored copy of the page as well as the new one. Where the two readings
agree, any difference from the history is the edit's doing.
"""

import json
from collections.abc import Iterable
from typing import Any

from webmine.extractors.step_rules import Extraction, StepRules
from webmine.rules import Rules
from webmine.store import observations as kinds
from webmine.store.observations import Observation
from webmine.store.runs import StoredRun
from webmine.traversal.request_state import RequestState, ordinal
from webmine.values.columns import Record
from webmine.values.comparing import comparable_hash

# The keys in a run's details for `edition_of` and `starts_of` its rules.
EDITION, STARTS = "edition", "starts"
# So many runs in a row may be incomplete, and the edit before them is still looked for.
RUNS_LOOKED_AT = 10


def edition_of(rules: Rules) -> int:
    """Hash all of a config that bears on its records."""
    config = rules.config
    starts = [step.step.url for step in rules.steps.values()]
    return comparable_hash([rules.digest, starts, config.key, config.parameters, config.dedupe])


def starts_of(rules: Rules) -> int:
    """Hash what decides a crawl's first requests."""
    keys = {"url", "method", "body", "form", "sitemap", "render", "headers"}
    first = [step.step.model_dump(include=keys) for step in rules.first_steps]
    return comparable_hash([first, rules.config.parameters])


def is_edited(rules: Rules, earlier: Iterable[StoredRun]) -> bool:
    """Tell whether the history may hold records of other rules. `earlier` has the newest first."""
    edition = edition_of(rules)
    for run in earlier:
        if run.rules != rules.digest or run.details.get(EDITION, edition) != edition:
            return True
        if run.complete:
            break
    return False


def value_hashes(record: Record) -> dict[str, int]:
    """Map each field to a hash of its name and value, or to 0 if it has no value."""
    return {
        name: 0 if value in (None, []) else comparable_hash([name, value])
        for name, value in record.items()
        if not name.startswith("_")
    }


def compare_readings(
    step: StepRules, state: RequestState, url: str, before: Extraction, now: Extraction
) -> Observation | None:
    """Describe the rows that the site has added and taken away, or return None if it has not."""
    old, new = (list(map(value_hashes, each.records)) for each in (before, now))
    old_rows, new_rows = ({tuple(row.values()) for row in rows} for rows in (old, new))
    detail: dict[str, Any] = {
        "step": step.id,
        "lost": [row for row in old if tuple(row.values()) not in new_rows],
        "gained": {n: row for n, row in enumerate(new) if tuple(row.values()) not in old_rows},
        "pager": {more.url for more in before.more_pages} != {more.url for more in now.more_pages},
    }
    if not (detail["lost"] or detail["gained"] or detail["pager"]):
        return None
    place = _position(step, state)
    return Observation(kinds.ALTERED, state.listing, url, position=place, detail=json.dumps(detail))


def uncompared(kind: str, step: StepRules, state: RequestState, url: str) -> Observation:
    return Observation(kind, state.listing, url, position=_position(step, state))


def _position(step: StepRules, state: RequestState) -> str:
    return state.position + (ordinal(state.number) if step.step.paginate else "")
