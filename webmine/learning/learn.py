"""Learn a wrapper from sample pages, with or without examples."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from webmine.config.model import CONFIG_VERSION
from webmine.errors import InputError, WebmineError
from webmine.learning.examples import Example, clean_example, shortened
from webmine.learning.garbage_collection import collection_paused
from webmine.learning.json_records.paging_trials import Fetch, with_paging_tried
from webmine.learning.json_records.proposal import JsonProposal, JsonQuery
from webmine.learning.json_records.sources import is_json_answer
from webmine.learning.json_records.templates import template_proposal
from webmine.learning.kinds import wanted_fields
from webmine.learning.roadrunner.anchors import Anchoring
from webmine.learning.roadrunner.checking import WrapperWriter
from webmine.learning.roadrunner.clustering import cluster
from webmine.learning.roadrunner.generalise import generalise
from webmine.learning.roadrunner.part_context import PartContext
from webmine.learning.roadrunner.sample import TemplateSample
from webmine.learning.roadrunner.saving import SAMPLE_LENGTH, parts_of
from webmine.learning.roadrunner.supervised_fields import (
    FieldInducer,
    find_records,
    locate_targets,
    mark_examples,
)
from webmine.learning.roadrunner.unsupervised_fields import (
    Discovery,
    candidate_facts,
    discover_fields,
    facts_of_records,
    fields_of,
)
from webmine.page.page import Page
from webmine.page_sources import PageSource, pages_from
from webmine.rules import Rules
from webmine.values.columns import Record

logger = logging.getLogger(__name__)

PER = ("auto", "page", "list")
MAX_PAGES = 1_000


class NothingToLearnError(WebmineError):
    """The pages were read, and hold no data that a wrapper could extract."""


@dataclass
class LearnedWrapper:
    """A learned wrapper, the pages it came from, and all pages by template, the largest first."""

    rules: Rules
    pages: list[Page]
    templates: list[list[Page]]
    # Set if the rules are a config that reads the pages' JSON: whether a record is a whole page.
    is_per_page: bool | None = None
    warnings: list[str] = field(default_factory=list)


def learn(
    pages: PageSource | Iterable[PageSource],
    examples: Sequence[Mapping[str, Any]] | None = None,
    per: str = "auto",
    *,
    max_fields: int | None = None,
    fields: Sequence[str] | None = None,
    kind: str | None = None,
) -> Rules:
    """Learn a wrapper from `pages` that one template made, and return it as `Rules`.

    A page is a `Page`, a URL, which is fetched, or the path of a saved page or of a folder of them.

    `examples` has a dict for each of the first pages, from a field's name to its value or list of
    values. `fields` names the columns, in standard names or your own words, and `kind` asks for the
    standard columns of a kind such as "product". A field that the pages lack is null, and a warning
    is logged. With none of these, fields are chosen and named automatically, up to `max_fields`.
    The result's `report` has each field's confidence, and what was left out.

    `per` says what a record is: a "page", an entry of the page's "list", or "auto" to decide.
    Of pages from several templates, those with examples or else the largest group are used, and
    a warning is logged.

    For an API's answers, and for pages whose JSON holds the records more fully than their markup,
    the result is a config with one json step instead of a wrapper.

    Raises `InputError` for a bad argument or an example that is not on its page, and
    `NothingToLearnError` if the pages hold no data. Both are kinds of `WebmineError`.

    >>> import webmine
    >>> dune = webmine.Page("https://shop.example/1", b"<h1>Dune</h1><p>Frank Herbert</p>")
    >>> emma = webmine.Page("https://shop.example/2", b"<h1>Emma</h1><p>Jane Austen</p>")
    >>> rules = webmine.learn([dune], [{"title": "Dune", "author": "Frank Herbert"}])
    >>> rules.extract(emma)[0]["author"]
    'Jane Austen'
    """
    pages = pages_from(pages)
    learned = learn_rules(pages, examples, per, max_fields=max_fields, fields=fields, kind=kind)
    for warning in learned.warnings:
        logger.warning("%s: %s", learned.pages[0].url, warning)
    if len(learned.pages) < len(pages):
        message = "the pages are of %d templates; the wrapper is for %d of the %d, such as %s"
        logger.warning(
            message, len(learned.templates), len(learned.pages), len(pages), learned.pages[0].url
        )
    if learned.rules.report:
        learned.rules.report.warn_of_missing(learned.pages[0].url)
    return learned.rules


def learn_rules(
    pages: Sequence[Page],
    examples: Sequence[Mapping[str, Any]] | None = None,
    per: str = "auto",
    *,
    template: int = 1,
    max_fields: int | None = None,
    fields: Sequence[str] | None = None,
    kind: str | None = None,
    body: Any = None,
    fetch: Fetch | None = None,
) -> LearnedWrapper:
    """Learn a wrapper, or a config for the pages' JSON if that holds their records more fully.

    `body` is that of the request which the pages answer. With `fetch`, an API's paging is tried.
    """
    cleaned, learned = _checked(pages, examples, per), None
    failure: WebmineError = NothingToLearnError(f"{pages[0].url}: its JSON holds no such records")
    if not is_json_answer(pages[0]):
        if body is not None:
            raise InputError(f"{pages[0].url}: a body is for an API, and this answer is not JSON")
        try:
            learned = learn_template(
                pages,
                examples,
                per,
                template=template,
                max_fields=max_fields,
                fields=fields,
                kind=kind,
            )
        except (NothingToLearnError, InputError) as error:
            if template != 1:
                raise
            failure = error
    first = next((index for index, example in enumerate(cleaned) if example), None)
    sample = learned.pages if learned else pages
    sample = (
        sample if first is None else [pages[first], *(p for p in sample if p is not pages[first])]
    )
    example = None if first is None else cleaned[first]
    # As in a wrapper, examples name all the fields that are wanted.
    wanted = wanted_fields(fields, kind) or (list(example) if example else None)
    query = JsonQuery(sample, example, wanted, body)
    if proposal := template_proposal(query, per, learned.rules if learned else None):
        if fetch and is_json_answer(pages[0]):
            proposal = with_paging_tried(proposal, fetch)
        return _from_json(proposal, max_fields, learned)
    if learned is None:
        raise failure
    return learned


def _from_json(
    proposal: JsonProposal, max_fields: int | None, wrapper: LearnedWrapper | None
) -> LearnedWrapper:
    plan, step = proposal.plan, proposal.step
    step["data"] = step["data"][:max_fields]
    key = {"key": [plan.key]} if any(keys["field"] == plan.key for keys in step["data"]) else {}
    rules = Rules({"version": CONFIG_VERSION, **key, "scraping": [step]})
    rules.report, pages = plan.report, list(plan.records)
    templates = wrapper.templates if wrapper else [*filter(None, (pages, plan.other_pages))]
    return LearnedWrapper(rules, pages, templates, plan.candidate.is_item, proposal.warnings)


@collection_paused()
def learn_template(
    pages: Sequence[Page],
    examples: Sequence[Mapping[str, Any]] | None = None,
    per: str = "auto",
    *,
    template: int = 1,
    max_fields: int | None = None,
    fields: Sequence[str] | None = None,
    kind: str | None = None,
    listed: Mapping[str, Record] | None = None,
) -> LearnedWrapper:
    """Like `learn`, but also report the templates. Without examples, `template` picks one.

    `listed` has, by a page's URL, the record that a list gives for the page's item.
    """
    cleaned, wanted = _checked(pages, examples, per), wanted_fields(fields, kind)
    sample = TemplateSample(pages)
    clusters = cluster(sample)
    if not 1 <= template <= len(clusters):
        raise InputError(f"there is no template {template}: the pages have {len(clusters)}")
    labelled = {index for index, example in enumerate(cleaned) if example}
    chosen = [members for members in clusters if labelled & set(members)]
    chosen = chosen or [clusters[template - 1]]
    kept = sorted(index for members in chosen for index in members)
    sample.keep(kept)
    if labelled:
        kept_examples = [cleaned[index] for index in kept if index < len(cleaned)]
        context, anchoring, found = _from_examples(sample, kept_examples, per, wanted)
    else:
        context = PartContext(generalise(sample))
        anchoring = Anchoring(context.template)
        found = discover_fields(context, per, max_fields, wanted, listed)
    if not found.drafts or not (parts_of(found.drafts) or found.left_out):
        raise NothingToLearnError(_why_nothing(sample))
    others = [pages[index] for index in sorted(set(range(len(pages))) - set(kept))]
    writer = WrapperWriter(context, anchoring, found.records, others)
    rules = writer.checked_rules(found.drafts, found.left_out, may_drop=not (wanted or labelled))
    context.forget()
    templates = [[pages[index] for index in members] for members in clusters]
    return LearnedWrapper(rules, sample.pages, templates)


def _checked(
    pages: Sequence[Page], examples: Sequence[Mapping[str, Any]] | None, per: str
) -> list[Example]:
    if per not in PER:
        raise InputError(f'per="{per}" is not one of: {", ".join(PER)}')
    if not pages:
        raise InputError("there are no pages to learn from")
    if len(pages) > MAX_PAGES:
        raise InputError(
            f"{len(pages):,} pages are more than the limit of {MAX_PAGES:,}; 20 are plenty"
        )
    given = [examples] if isinstance(examples, Mapping) else list(examples or ())
    if len(given) > len(pages):
        raise InputError(f"there are {len(given)} examples, but only {len(pages)} pages")
    cleaned = [clean_example(entry, f"example {n}") for n, entry in enumerate(given, 1)]
    for name in dict.fromkeys(name for example in cleaned for name in example):
        if not any(example.get(name) for example in cleaned):
            raise InputError(f'no example has a value for "{name}"')
    return cleaned


def _from_examples(
    sample: TemplateSample, examples: Sequence[Example], per: str, wanted: Sequence[str] | None
) -> tuple[PartContext, Anchoring, Discovery]:
    targets = locate_targets(sample, examples)
    records = None
    if per != "page":
        mark_examples(sample, targets, as_records=True)
        template = generalise(sample)
        records = find_records(template, targets, required=per == "list")
        if records is None and per == "list":
            raise InputError('the examples stand in no list. Learn with "--per page" instead')
    if records is None:
        mark_examples(sample, targets, as_records=False)
        template = generalise(sample)
    context, anchoring = PartContext(template), Anchoring(template)
    taught = {d.name: d for d in FieldInducer(context, anchoring, records).drafts(targets)}
    found = Discovery([], records)
    if untaught := [name for name in wanted or () if name not in taught]:
        facts = facts_of_records(context, records) if records else candidate_facts(context, "page")
        found = fields_of(facts, wanted=untaught)
    named = {draft.name: draft for draft in found.drafts} | taught
    found.drafts = [named[name] for name in dict.fromkeys([*(wanted or ()), *taught])]
    shown = {shortened(draft.sample, SAMPLE_LENGTH) for draft in taught.values()}
    found.left_out = {n: v for n, v in found.left_out.items() if n not in taught and v not in shown}
    return context, anchoring, found


def _why_nothing(sample: TemplateSample) -> str:
    if not any(sample[root].length for root in sample.roots):
        return "the pages have no text. If a script writes their content, save the rendered pages"
    return (
        "nothing differs between the pages, so no field can be told from the template. Give pages "
        "with different records, or name a value with --example"
    )
