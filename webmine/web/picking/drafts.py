"""Load a config that is still being edited in the picker, and so may be incomplete."""

from typing import Any

from webmine.config.url_templates import UrlTemplate
from webmine.errors import InputError
from webmine.extractors.step_rules import StepRules
from webmine.page.decoding import codec_for
from webmine.page.submission import sending_codec
from webmine.rules import Rules
from webmine.scheduling.confinement import Confinement
from webmine.traversal.step_pages import first_step_of

# The name of a dummy field for a step that has none yet, since a step must have one.
PLACEHOLDER = "(no field)"
MAX_LEVELS = 50


def draft_rules(document: dict[str, Any], confinement: Confinement) -> Rules:
    # These may name a field that is being renamed, and have no bearing on what a page gives.
    draft = {k: v for k, v in document.items() if k not in ("key", "alerts", "ignore_changes")}
    if "scraping" in draft:
        draft["scraping"] = _with_placeholders(draft["scraping"], MAX_LEVELS)
    return confinement.rules(draft)


def step_of(rules: Rules, step_id: str) -> StepRules:
    if step_id not in rules.steps:
        raise InputError(f'the config has no step "{step_id}"; it has {", ".join(rules.steps)}')
    return rules.steps[step_id]


def start_urls(rules: Rules, step: StepRules) -> list[str]:
    """The first URL that each template of the step, or of the first step above it, stands for."""
    config = rules.config
    codec = sending_codec(codec_for(config.encoding) or "utf-8")
    templates = map(UrlTemplate, first_step_of(rules, step).step.url)
    return [next(template.urls(config.parameters, codec)) for template in templates]


def _with_placeholders(step: Any, levels: int) -> Any:
    if not levels:
        return step
    if isinstance(step, list):
        return [_with_placeholders(entry, levels - 1) for entry in step]
    if not isinstance(step, dict):
        return step
    filled = dict(step)
    if "next" in step:
        filled["next"] = _with_placeholders(step["next"], levels - 1)
    if not step.get("data") and (step.get("extractor") or "css") == "css":
        filled["data"] = [{"field": PLACEHOLDER, "find": ":not(*)"}]
    return filled
