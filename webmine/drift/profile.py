"""The profile of one run: for each step its counts, and a bounded sample of its pages."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from webmine import counters
from webmine.drift.error_pages import count_obstacle
from webmine.extractors.step_rules import Extraction, StepRules
from webmine.page.page import Page
from webmine.page.urls import without_user
from webmine.rule_documents import self_contained
from webmine.rules import WRAPPER_KIND, Rules
from webmine.traversal.step_counts import count_extraction, counts_of_step
from webmine.traversal.step_pages import parent_of, read_safely
from webmine.values.columns import Record
from webmine.values.hashing import stable_hash

# For each step: the pages whose values are kept, and those of them that are kept whole.
SAMPLED_PAGES = 48
WHOLE_PAGES = 10
RECORDS_PER_SAMPLE = 40
MAX_VALUE_LENGTH = 300
MAX_WHOLE_BYTES = 4 * 1024 * 1024

# The keys of a step that do not bear on which records it finds on a page.
_KEYS_HASHED_APART = {"data", "next", "paginate", "max_pages", "follow"}
# Pages that no step read are counted for the whole run only.
_RUN_COUNTS = (counters.PAGES_READ, counters.PAGES_FOREIGN, counters.PAGES_MISSING)


@dataclass
class PageSample:
    """One page as a step read it. `page` is there for the few that are kept whole."""

    url: str
    count: int
    records: list[Record]
    matched: bool = True
    has_more: bool = False
    page: Page | None = None

    @classmethod
    def of(cls, step: StepRules, page: Page, extraction: Extraction) -> PageSample:
        defaults = {f.field: f.default for f in step.fields if f.default is not None}
        stride = math.ceil(len(extraction.records) / RECORDS_PER_SAMPLE) or 1
        records = [
            {
                name: None if name in defaults and value == defaults[name] else shortened(value)
                for name, value in record.items()
            }
            for record in extraction.records[::stride]
        ]
        matched, has_more = step.matched(extraction), bool(extraction.more_pages)
        return cls(page.url, len(extraction.records), records, matched, has_more, page)


@dataclass
class StepProfile:
    """What one step read in a run: its counts, and a sample of its pages."""

    # Hashes of the rules, by part: see `signatures`. Only what was read alike is compared.
    signatures: dict[str, int]
    # The step's counters, by the `STEP_` names of `webmine.counters`.
    counts: Counter[str]
    samples: list[PageSample] = field(default_factory=list)
    # The id of the step above. It is not stored, so only the run in hand knows it.
    parent: str | None = None

    @property
    def pages(self) -> int:
        return self.counts[counters.STEP_PAGES]

    @property
    def records(self) -> int:
        return self.counts[counters.STEP_RECORDS]

    @property
    def whole_pages(self) -> list[Page]:
        return [sample.page for sample in self.samples if sample.page]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(n for s in self.samples for r in s.records[:1] for n in r))

    def values(self, name: str) -> list[tuple[Any, str]]:
        """Return a field's sampled values, nulls included, each with its page's URL."""
        return [(r.get(name), sample.url) for sample in self.samples for r in sample.records]


@dataclass
class Profile:
    """What a run looked like, step by step. A later run is compared with it."""

    # The rules that made it, with each wrapper's file read in.
    document: Any
    steps: dict[str, StepProfile]

    @classmethod
    def of(
        cls, rules: Rules, counts: Mapping[str, int], samples: Mapping[str, Sequence[PageSample]]
    ) -> Profile:
        steps = {}
        for step in rules.steps.values():
            step_counts = counts_of_step(step, counts)
            step_counts.update({name: counts.get(name, 0) for name in _RUN_COUNTS})
            found, parent = list(samples.get(step.id, ())), parent_of(rules, step)
            parent_id = parent.id if parent else None
            steps[step.id] = StepProfile(signatures(rules, step), step_counts, found, parent_id)
        return cls(without_credentials(self_contained(rules)), steps)


def rank_of(url: str) -> int:
    """The lowest ranks are sampled, so two runs sample the same pages as far as they share any."""
    return 1 + zlib.crc32(url.encode(errors="replace"))


def shortened(value: Any) -> Any:
    if isinstance(value, str):
        return value[:MAX_VALUE_LENGTH]
    if isinstance(value, list):
        return [shortened(entry) for entry in value[:10]] or None
    return value


def signatures(rules: Rules, step: StepRules) -> dict[str, int]:
    """Hash each part of a step: "records", "paginate", "links", and "field/NAME"."""
    shared = rules.config.model_dump(include={"locale", "timezone", "encoding", "headers"})
    lineage = [other for other in rules.steps.values() if other is step or step.is_below(other)]
    finding_keys = step.step.model_dump(exclude=_KEYS_HASHED_APART, exclude_defaults=True)
    route = [(above.step.url, above.step.follow) for above in lineage]
    if rules.config.where and not step.is_first:  # it decides which pages the step gets
        shared["where"] = rules.config.where
    parts: dict[str, Any] = {
        "records": [finding_keys, route, shared],
        "paginate": step.step.model_dump(include={"paginate"}),
        "links": [child.step.follow for child in step.next],
        **{f"field/{f.field}": f.model_dump(exclude_defaults=True) for f in step.fields},
    }
    return {name: stable_hash(part) for name, part in parts.items()}


def without_credentials(document: Any) -> Any:
    """A profile is stored, and reads only saved pages, so it keeps nothing that opens a site."""
    if document.get("kind") == WRAPPER_KIND:
        return document
    kept = deepcopy({k: v for k, v in document.items() if k.lower() not in ("headers", "login")})
    steps = kept["scraping"]
    for step in steps if isinstance(steps, list) else [steps]:
        if urls := step.get("url"):
            step["url"] = (
                without_user(urls) if isinstance(urls, str) else [*map(without_user, urls)]
            )
    return kept


def profile_of_pages(rules: Rules, pages: Mapping[str, Iterable[Page]]) -> Profile:
    """Profile rules on pages in hand, given by step, as a crawl of those pages would."""
    counts: Counter[str] = Counter()
    samples: dict[str, list[PageSample]] = {}
    for step_id, step_pages in pages.items():
        step = rules.steps[step_id]
        for page in step_pages:
            extraction = read_safely(step, page)
            count_extraction(step, extraction, counts)
            count_obstacle(step, page, extraction, counts)
            samples.setdefault(step_id, []).append(PageSample.of(step, page, extraction))
    return Profile.of(rules, counts, samples)
