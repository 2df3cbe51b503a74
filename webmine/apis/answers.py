"""Find the calls whose answers hold the records that the page showed, and how to read them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from webmine.apis.matching import EntryMatcher
from webmine.config.steps import Step
from webmine.errors import PageError
from webmine.extractors.fragment import FragmentExtractor
from webmine.learning.json_records.lists import JsonList, selected
from webmine.learning.json_records.paging_signs import PagingSigns
from webmine.learning.json_records.paths import expression
from webmine.learning.json_records.plans import source_on
from webmine.learning.json_records.proposal import JsonQuery, answer_candidates
from webmine.learning.json_records.sources import answer_sources, is_json_answer
from webmine.page.page import Page
from webmine.page.recording import Call, Recording
from webmine.page.urls import origin_of
from webmine.values.json_values import leaves

# The share of a batch of shown records that answers must hold. The rest may be advertisements.
MIN_COVERAGE = 0.7
MAX_CALLS_SEARCHED = 12

_MARKUP = re.compile(r"\s*<[a-z!]", re.IGNORECASE)
_COMPOUND = re.compile(r"""(?:\[[^\]]*\]|\([^)]*\)|\\.|[^\s>+~\[(\\])+""")
_WHOLE_RECORD = [
    {"field": "text"},
    {"field": "own_link", "attr": "href"},
    {"field": "links", "find": "a", "attr": "href", "many": True},
    {"field": "images", "find": "img", "attr": "src", "many": True},
]


@dataclass
class AnswerReader:
    """Reads an answer's entries whole."""

    # For a fragment of HTML, a step's `extractor`, `options` and `selector`.
    keys: dict[str, Any]
    # For JSON, the list in one answer.
    found: JsonList | None = None

    def with_selector(self, selector: str | None) -> "AnswerReader":
        return replace(self, keys=self.keys | {"selector": selector})

    def entries(self, answer: Page) -> list[Any]:
        if self.found:
            return self.list_in(answer, self.found).records
        with suppress(PageError):
            step = Step.model_validate(self.keys | {"data": _WHOLE_RECORD})
            return list(FragmentExtractor(step).extract(answer))
        return []

    def signs_in(self, answer: Page) -> PagingSigns | None:
        found = self.list_in(answer, self.found) if self.found else None
        return PagingSigns(found, answer.headers) if found else None

    @staticmethod
    def list_in(answer: Page, like: JsonList) -> JsonList:
        source = source_on(answer, like)
        return replace(like, source=source, records=selected(source, like.selector))


@dataclass
class CallSeries:
    """The calls that brought a list, in their order."""

    reader: AnswerReader
    calls: list[Call]
    # The call in whose answer the reader's list was found.
    example: Call
    # False if the first records came with the page, and only the later ones by these calls.
    has_first: bool
    # How well the answers agree with the shown records, summed over those.
    score: float

    @property
    def total(self) -> int | None:
        """The number of records that the API says it has."""
        signs = self.reader.signs_in(self.calls[0].answer)
        return signs.total.value if signs and signs.total else None


def document_of(answer: Page) -> Any:
    """Return an answer's JSON, or None if it is none."""
    with suppress(PageError):
        for source in answer_sources(answer) if is_json_answer(answer) else ():
            return source.documents[0]
    return None


def find_series(recording: Recording, matcher: EntryMatcher, selector: str) -> list[CallSeries]:
    """Return each series of calls that brought the shown records, the likeliest first.

    `selector` is the CSS of the records on the page.
    """
    calls = [call for call in recording.calls if matcher.may_be_in(_content_of(call.answer))]
    found: list[CallSeries] = []
    # The latest calls are the list's own; the earliest may load anything.
    for call in [*calls[::-1][: MAX_CALLS_SEARCHED // 2], *calls[: MAX_CALLS_SEARCHED // 2]]:
        if any(call in series.calls for series in found):
            continue
        readers = _readers(call.answer, selector, recording.first_view.base_url)
        reader = max(readers, key=lambda r: _fit(r.entries(call.answer), matcher), default=None)
        alike = [other for other in calls if _is_alike(call, other)]
        series = _series(reader, call, alike, recording, matcher) if reader else None
        if series and all(series.calls != other.calls for other in found):
            found.append(series)
    return sorted(found, key=lambda series: -series.score)


def _content_of(answer: Page) -> Any:
    """Return what an answer says. Of markup, that includes the addresses in its attributes."""
    document = document_of(answer)
    if document is None:
        return answer.text.replace("<", " ")
    return [v.replace("<", " ") if isinstance(v, str) else v for _, v in leaves(document)]


def _is_alike(call: Call, other: Call) -> bool:
    return call.method == other.method and origin_of(call.url) == origin_of(other.url)


def _fit(entries: Sequence[Any], matcher: EntryMatcher) -> float:
    """Of two lists with the same matches, the one with fewer other entries is better."""
    return sum(share for _, share in matcher.pairs(entries).values()) - len(entries) / 10_000


def _readers(answer: Page, selector: str, base: str) -> Iterator[AnswerReader]:
    document = document_of(answer)
    if document is None:
        yield from _fragment_readers(selector, {"base": base})
        return
    markup = [(len(v), keys) for keys, v in leaves(document) if _MARKUP.match(str(v))]
    if markup:
        keys = max(markup, key=lambda each: each[0])[1]
        is_in_list = bool(keys) and isinstance(keys[-1], int)
        path = expression(keys[:-1] if is_in_list else keys) or "@"
        yield from _fragment_readers(selector, {"html": path, "base": base})
    with suppress(PageError):
        for found in (each.found for each in answer_candidates(JsonQuery([answer]))):
            yield AnswerReader({}, found)


def _fragment_readers(selector: str, options: dict[str, str]) -> Iterator[AnswerReader]:
    """A fragment lacks the boxes that stand around the records on the page."""
    endings = [selector[found.start() :] for found in _COMPOUND.finditer(selector)]
    for css in [*endings, *(f"body > {last}" for last in endings[-1:])]:
        yield AnswerReader({"extractor": "fragment", "options": options, "selector": css})


def _series(
    reader: AnswerReader,
    example: Call,
    calls: Sequence[Call],
    recording: Recording,
    matcher: EntryMatcher,
) -> CallSeries | None:
    """Take for each batch the calls that hold it best. None if they hold no batch."""
    matches = [matcher.pairs(reader.entries(call.answer)) for call in calls]
    chosen: set[int] = set()
    score, has_first = 0.0, False
    for position, batch in enumerate(recording.batch_ranges):
        left, taken, agreement = set(batch), set(), 0.0
        while len(left) > (1 - MIN_COVERAGE) * len(batch):
            gains = [sum(pairs[i][1] for i in left & pairs.keys()) for pairs in matches]
            if not max(gains):
                break
            best = gains.index(max(gains))
            taken.add(best)
            left -= matches[best].keys()
            agreement += gains[best]
        else:
            chosen |= taken
            score += agreement
            has_first = has_first or position == 0
    if not chosen:
        return None
    return CallSeries(reader, [calls[i] for i in sorted(chosen)], example, has_first, score)
