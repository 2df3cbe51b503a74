"""Show why a field is null on a page: what each stage matched, and what it gave.

  webmine explain books.json price https://shop.example/books?page=7
  webmine explain books.json isbn page.html

It takes the first record in which the field is empty. With no PAGE it fetches the first start URL.
"""

import argparse
import json
from typing import Any

from webmine.commands.extract import first_start_url
from webmine.commands.pages import add_page_options, each_page
from webmine.commands.rules_argument import add_rules_argument, load_rules
from webmine.commands.settings_argument import settings_of
from webmine.errors import InputError, PageError, did_you_mean
from webmine.extractors.step_rules import StepRules
from webmine.extractors.text_reading import without_edges
from webmine.field_stages import FieldStages, Stage, explain
from webmine.rules import Rules
from webmine.terminal import printable
from webmine.traversal.step_pages import first_step_of
from webmine.wording import plural

CHARACTERS_SHOWN = 300


def configure(parser: argparse.ArgumentParser) -> None:
    add_rules_argument(parser)
    parser.add_argument("field", metavar="FIELD", help="the field's name")
    parser.add_argument("page", metavar="PAGE", nargs="?", help="a file or a URL")
    parser.add_argument("--step", help="default: the step with the field that matches the page")
    parser.add_argument("--record", type=int, metavar="N", help="explain this record; 1 is first")
    add_page_options(parser)


def run(args: argparse.Namespace) -> None:
    rules = load_rules(args.rules, settings_of(args))
    steps = _steps_with(rules, args.field, args.step)
    starts = [first_start_url(first_step_of(rules, s), rules.config.parameters) for s in steps]
    # Among several sites, a page belongs to the step that starts on its host.
    hosts = [(start or "").split("/")[:3] for start in starts]
    if args.page and (host := args.page.split("/")[:3]) in hosts:
        starts = [start for start, own in zip(starts, hosts, strict=True) if own == host]
        steps = [step for step, own in zip(steps, hosts, strict=True) if own == host]
    if not args.page and not (starts[0] and steps[0].is_first):
        raise InputError("name a PAGE: a file or a URL")
    source = args.page or starts[0] or ""
    page = next(each_page([source], args, rules, steps[0].id, base_url=starts[0]))
    found, errors = [], []
    for step in steps:
        try:
            found.append((step, explain(rules, step, args.field, page, args.record)))
        except PageError as error:
            errors.append(f"{page.url}: {step.place} cannot read it: {error}")
    if not found:
        raise PageError(errors[0])
    step, explanation = max(found, key=lambda pair: pair[1].records)
    print(printable("\n".join(_lines(args.field, step, page.url, explanation))))


def _steps_with(rules: Rules, name: str, step_id: str | None) -> list[StepRules]:
    if step_id is not None and step_id not in rules.steps:
        raise InputError(f"--step {step_id}: the steps are {', '.join(rules.steps)}")
    steps = [rules.steps[step_id]] if step_id else list(rules.steps.values())
    having = [step for step in steps if any(field.field == name for field in step.fields)]
    having = having or [s for s in steps if not s.fields and s.step.extractor != "css"]
    if not having:
        names = dict.fromkeys(field.field for step in steps for field in step.fields)
        hint = did_you_mean(name, names) or f" The fields are: {', '.join(names)}."
        raise InputError(f'there is no field "{name}".{hint}')
    return having


def _lines(name: str, step: StepRules, url: str, found: FieldStages) -> list[str]:
    lines = [f'"{name}" of {step.place}, on {url}']
    if found.records:
        state = f"empty in {found.empty:,} of {plural(found.records, 'record')}"
        lines.append(f"It is {state}. Record {found.record:,}:")
    lines += [f"  {_line(stage)}" for stage in found.stages]
    if found.records:
        lines.append(f"  {'result':<9}{_shown(found.value)}")
    return lines


def _line(stage: Stage) -> str:
    rule = stage.rule[0] if isinstance(stage.rule, list) and len(stage.rule) == 1 else stage.rule
    gave = _shown(stage.gave)
    if stage.matches is not None:
        count = f"{stage.matches:,} {'match' if stage.matches == 1 else 'matches'}"
        gave = count if stage.gave is None else f"{count}: {gave}"
    text = gave if rule is None else f"{_shown(rule)} -> {gave}"
    return f"{stage.key:<9}{text}" + (f" ({stage.remark})" if stage.remark else "")


def _shown(value: Any) -> str:
    if isinstance(value, str) and value.startswith("<"):  # markup reads better with no escapes
        text = " ".join(value.split())
    else:
        value = without_edges(value) if isinstance(value, str) else value
        text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= CHARACTERS_SHOWN else f"{text[:CHARACTERS_SHOWN]}…"
