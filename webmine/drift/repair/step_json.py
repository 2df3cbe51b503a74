"""Turn a step's JSON into other forms, and try it on pages."""

from collections.abc import Sequence
from copy import deepcopy

from webmine.config.fields import Field
from webmine.config.model import Config
from webmine.drift.repair.baseline import Baseline
from webmine.drift.repair.writing import FINDING_KEYS, NOTHING, Keys
from webmine.extractors.step_rules import StepRules
from webmine.page.page import Page
from webmine.rules import Rules
from webmine.traversal.step_pages import read_safely
from webmine.values.columns import Record

_SHARED_KEYS = {"locale", "timezone", "encoding"}


def names_link(step: StepRules) -> bool:
    follows = (step.step.follow, *(child.step.follow for child in step.next))
    return any(f.field in (*follows, "url") or f.column.type == "url" for f in step.fields)


def as_css_step(written: Keys, baseline: Baseline) -> Keys:
    """Return the step as a css step, whose fields keep their cleaning but find nothing yet."""

    def keys_of(declared: Field) -> Keys:
        kept = set(Field.model_fields) - {*FINDING_KEYS, "data"}
        keys = declared.model_dump(include=kept, exclude_unset=True, mode="json")
        return keys if declared.is_constant else {"field": declared.field, "find": NOTHING, **keys}

    dropped = ("extractor", "wrapper", "options", "selector")
    rest = {key: deepcopy(value) for key, value in written.items() if key not in dropped}
    return rest | {"data": list(map(keys_of, baseline.all_fields))}


def standalone(written: Keys, config: Config) -> StepRules:
    """Return a step that reads pages as `written` does, but follows no links."""
    kept = ("extractor", "wrapper", "options", "selector", "data")
    step = {key: written[key] for key in kept if key in written}
    if any(keys.get("from_link") for keys in step.get("data", ())):
        step["paginate"] = written.get("paginate")
    if "extractor" not in step:
        step["data"] = step.get("data") or [{"field": "text"}]
    shared = config.model_dump(include=_SHARED_KEYS, exclude_none=True)
    return Rules(shared | {"scraping": [step]}).first_steps[0]


def records_of_step(step: StepRules, pages: Sequence[Page], typed: bool = False) -> list[Record]:
    return [record for page in pages for record in read_safely(step, page, typed).records]
