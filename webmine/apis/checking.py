"""Send an API's requests again with no browser, and compare the records with those shown."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from webmine.apis.answers import MIN_COVERAGE, CallSeries
from webmine.apis.fields import ShownColumns
from webmine.apis.matching import EntryMatcher
from webmine.fetching import fetch_list
from webmine.page.page import Page
from webmine.page.recording import Recording
from webmine.rules import Rules
from webmine.values.columns import Record

MAX_CHECKED_PAGES = 50
# No shown value of these may differ. Titles get cut and dates get reworded, so those may.
EXACT_COLUMNS = ("price", "old_price", "url")


@dataclass
class Replay:
    """What a step gave without the browser."""

    # The pages that had new records, and those records.
    pages: list[Page] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    # Why it will not do; empty if it will.
    fault: str = ""
    # Whether the fault is one that no other way of paging would mend.
    is_final: bool = False
    # The shown records that none of its pages has.
    lacking: list[dict[str, Any]] = field(default_factory=list)
    # Whether these pages are all that the list has.
    has_ended: bool = False

    @property
    def was_refused(self) -> bool:
        return not self.pages and any(f"HTTP {code}" in self.fault for code in (401, 403, 419))


class StepChecker:
    """Checks steps that are meant to read a series of calls."""

    def __init__(
        self,
        recording: Recording,
        matcher: EntryMatcher,
        series: CallSeries,
        shown: ShownColumns,
        settings: Mapping[str, Any],
    ) -> None:
        self._recording, self._matcher, self._series = recording, matcher, series
        self._shown, self._settings = shown, settings
        recorded = [series.reader.entries(call.answer) for call in series.calls]
        self._sizes = list(map(len, recorded))
        self._in_calls = {index for entries in recorded for index in matcher.pairs(entries)}
        needed = max(len(recorded), math.ceil(len(recording.shown) / self._sizes[0]))
        # One page more shows that the paging goes on, or ends, without an error.
        self._count = min(needed + 1, MAX_CHECKED_PAGES)

    def check(self, step: dict[str, Any], lacks_parameters: bool) -> Replay:
        """`lacks_parameters` says that the step leaves out some that the page sent."""
        rules = Rules({"name": "sample", "scraping": [step]})
        pages, cause = fetch_list(rules, self._count, self._settings)
        # A fragment's selector may have been widened, to fit the page too.
        reader = self._series.reader.with_selector(step.get("selector"))
        replay, entries = Replay(), dict[str, Any]()
        for page in pages:
            own = {repr(entry): entry for entry in reader.entries(page)}
            if own.keys() - entries.keys():
                replay.pages.append(page)
                replay.records += rules.first_steps[0].read(page).records
                entries |= own
        replay.has_ended = len(replay.pages) < self._count
        if cause:
            replay.fault = f"fails without the browser ({cause})"
            replay.is_final = replay.was_refused
            return replay
        places = {i: place for i, (place, _) in self._matcher.pairs([*entries.values()]).items()}
        replay.lacking = [r for i, r in enumerate(self._recording.shown) if i not in places]
        if self._misses_a_batch(set(places)):
            replay.fault = "gives other records without the browser"
        elif self._has_unshown(list(places.values())) or (
            lacks_parameters and self._has_grown([len(reader.entries(page)) for page in pages])
        ):
            replay.fault, replay.is_final = "has records that the page does not show", True
        elif name := self._differing_column(replay):
            replay.fault, replay.is_final = f'has another "{name}" than the page shows', True
        return replay

    def has_records_at(self, step: dict[str, Any]) -> bool:
        return bool(fetch_list(Rules({"name": "sample", "scraping": [step]}), 1, self._settings)[0])

    def _misses_a_batch(self, found: set[int]) -> bool:
        for batch in self._recording.batch_ranges:
            expected = self._in_calls.intersection(batch)
            # What came with the page may have advertisements among it, and the calls' records not.
            due = len(expected) if len(expected) > len(batch) / 2 else MIN_COVERAGE * len(batch)
            if len(found.intersection(batch)) < math.floor(0.95 * due):
                return True
        return False

    def _has_unshown(self, places: Sequence[int]) -> bool:
        """The page's script may filter. One that only sorts shows all records in the end."""
        is_known = self._recording.has_ended or len(self._series.calls) > 1
        return is_known and len(places) < MIN_COVERAGE * (max(places, default=-1) + 1)

    def _has_grown(self, sizes: list[int]) -> bool:
        """What was left out as a token may have been a filter."""
        start = 0 if self._series.has_first else 1
        return sum(sizes[start : start + len(self._sizes)]) > sum(self._sizes)

    def _differing_column(self, replay: Replay) -> str | None:
        names = (name for name in EXACT_COLUMNS if name in replay.records[0])
        absent = {name: self._shown.count_absent(name, replay.records) for name in names}
        return next((name for name, count in absent.items() if count > len(replay.lacking)), None)
