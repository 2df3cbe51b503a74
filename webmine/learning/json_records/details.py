"""Read the pages that a list links to by their JSON, if their markup gives nothing."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from webmine.learning.json_records.paths import quoted_key
from webmine.learning.json_records.plans import JsonPlan
from webmine.learning.json_records.proposal import JsonQuery
from webmine.learning.json_records.sources import is_json_answer
from webmine.learning.json_records.templates import template_proposal
from webmine.learning.json_records.visible_records import filled_names
from webmine.learning.learn import NothingToLearnError
from webmine.learning.lists.details import detail_wrapper
from webmine.learning.naming import unique_names
from webmine.learning.roadrunner.candidates import gist
from webmine.page.page import Page
from webmine.page.script_shells import needs_scripts
from webmine.rules import Rules
from webmine.values.columns import Record
from webmine.values.conventions import Conventions

logger = logging.getLogger(__name__)


def detail_rules(
    pages: Sequence[Page], listed: Mapping[str, Record], wanted: Sequence[str] | None
) -> Rules | None:
    """As `detail_wrapper`, but the result may be a config with one json step."""
    wrapper, failure = None, None
    if not is_json_answer(pages[0]):
        try:
            wrapper = detail_wrapper(pages, listed, wanted)
        except NothingToLearnError as error:
            failure = error
    if wrapper and not needs_scripts(pages[0]):
        return wrapper
    proposal = template_proposal(JsonQuery(pages, wanted=wanted), "page", None)
    if proposal is None and failure:
        raise failure
    rules = _adding_to(listed, proposal.plan) if proposal else None
    for warning in proposal.warnings if proposal and rules else ():
        logger.warning("%s: %s", pages[0].url, warning)
    return rules or wrapper


def _adding_to(listed: Mapping[str, Record], plan: JsonPlan) -> Rules | None:
    """Drop the fields that repeat the list's. Any other of the same name gets a prefix."""
    taken, report = filled_names(list(listed.values())), plan.report
    raw = Rules({"scraping": [plan.step]}).first_steps[0]
    pairs = [
        (listed[page.url], record)
        for page in plan.records
        if page.url in listed
        for record in raw.read(page, typed=False).records[:1]
    ]

    def adds(name: str) -> bool:
        differs = (
            own[name] not in (None, []) and not _is_same(row.get(name), own[name])
            for row, own in pairs
        )
        return name not in report.missing and (name not in taken or any(differs))

    kept = [keys for keys in plan.step["data"] if adds(keys["field"])]
    wanted = [f"detail_{k['field']}" if k["field"] in taken else k["field"] for k in kept]
    names = unique_names([*taken, *wanted])[len(taken) :]
    data = [_renamed(keys, name) for keys, name in zip(kept, names, strict=True)]
    if not data:
        return None
    rules = Rules({"scraping": [plan.step | {"data": data}]})
    rules.report = replace(
        report,
        confidence={name: value for name, value in report.confidence.items() if name in names},
        left_out={name: value for name, value in report.left_out.items() if name not in taken},
    )
    return rules


def _is_same(ours: Any, theirs: Any) -> bool:
    return gist(str(ours), Conventions()) == gist(str(theirs), Conventions())


def _renamed(keys: dict[str, Any], name: str) -> dict[str, Any]:
    if name == keys["field"]:
        return keys
    return keys | {"field": name, "find": keys.get("find", quoted_key(keys["field"]))}
