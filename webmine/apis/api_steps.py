"""Write the steps that read a list from its API, and keep the first that works with no browser."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from webmine.apis.answers import CallSeries, find_series
from webmine.apis.checking import Replay, StepChecker
from webmine.apis.fields import AnswerFields, ListChoice, ShownColumns, write_fields
from webmine.apis.matching import EntryMatcher
from webmine.apis.paging import PagingGuesser, PagingPlan
from webmine.apis.parameters import ESCAPED_BRACKETS, ApiRequest
from webmine.apis.visit_values import VisitValues, has_placeholders
from webmine.errors import WebmineError
from webmine.learning.kinds import STANDARD_COLUMNS
from webmine.learning.suggest import Suggestion
from webmine.page.page import Page
from webmine.page.recording import Recording
from webmine.page.urls import origin_text
from webmine.rules import Rules

MAX_SERIES = 2
MAX_CHECKS = 8
# An API's own count is often rough, so it need give only this share of it.
MIN_SHARE_OF_TOTAL = 0.9


class NoUsableApiError(WebmineError):
    """The list cannot be read from an API without the browser. The message says why."""


@dataclass
class ApiStep:
    """A step that has been seen to give the page's records with no browser."""

    step: dict[str, Any]
    fields: AnswerFields
    series: CallSeries
    replay: Replay
    # The names of the tokens that the page sent, and that the API does without.
    left_out: list[str]
    # The page's standard columns that the API does not have.
    lost_columns: list[str]
    # Whether the API stops before it has given as many records as it says it has.
    ends_early: bool


class ApiStepWriter:
    """Goes through the likely calls and ways of paging.

    `page` is the source at the user's `url`, and `shown` is the suggestion for the rendered page.
    """

    def __init__(
        self,
        url: str,
        page: Page,
        recording: Recording,
        shown: Suggestion,
        choice: ListChoice,
        settings: Mapping[str, Any],
    ) -> None:
        self._url, self._page, self._recording = url, page, recording
        self._shown, self._choice, self._settings = ShownColumns(shown), choice, settings
        self._matcher = EntryMatcher(recording.shown)
        self._visit = VisitValues(url, page, recording)
        self._selector = shown.rules.first_steps[0].step.selector or ""
        self.series = find_series(recording, self._matcher, self._selector)[:MAX_SERIES]

    def write(self) -> ApiStep:
        """Raises `NoUsableApiError` if nothing works."""
        causes = []
        for series in self.series:
            try:
                return self._for_series(series)
            except NoUsableApiError as error:
                causes.append(error)
        raise causes[0] if causes else NoUsableApiError("none of its calls holds the records")

    def _for_series(self, series: CallSeries) -> ApiStep:
        if not all(ApiRequest(call).is_writable for call in series.calls):
            raise NoUsableApiError("its API takes a request that a config cannot describe")
        fields, lost = self._fields_for(series)
        checker = StepChecker(self._recording, self._matcher, series, self._shown, self._settings)
        faults: list[str] = []
        for plan, step, left_out in islice(self._candidates(series, fields, faults), MAX_CHECKS):
            replay = checker.check(step, bool(left_out))
            if replay.was_refused:  # some APIs answer only their own site's pages
                site = origin_text(self._url)
                step["headers"] = step.get("headers", {}) | {"Origin": site, "Referer": f"{site}/"}
                replay = checker.check(step, bool(left_out))
            if not replay.fault and (len(replay.pages) > 1 or not plan.must_go_on):
                ends_early = self._ends_early(series, plan, step, replay, checker)
                return ApiStep(step, fields, series, replay, left_out, lost, ends_early)
            if replay.fault:
                sent = f"; the page sends it {', '.join(left_out)}" if left_out else ""
                faults.insert(0 if replay.is_final else len(faults), replay.fault + sent)
            if replay.is_final:
                break
        raise NoUsableApiError(f"its API {faults[0] if faults else 'pages in an unknown way'}")

    def _fields_for(self, series: CallSeries) -> tuple[AnswerFields, list[str]]:
        """Also return the shown standard columns that the API lacks, and that can be spared."""
        try:
            fields = write_fields(series, self._shown, self._choice)
            records = fields.read(*(call.answer for call in series.calls))
        except WebmineError:
            raise NoUsableApiError("no fields could be written for its API's answers") from None
        lost = [n for n in self._shown.values if all(r.get(n) in (None, []) for r in records)]
        needed = {"url", "price", *(self._choice.example or ())}
        # A script may change the markup that it inserts, so a fragment must have every column.
        is_strict = self._choice.fields or not series.reader.found
        if lacking := [name for name in lost if is_strict or name in needed]:
            raise NoUsableApiError(f"its API lacks the page's {', '.join(lacking)}")
        return fields, [name for name in lost if name in STANDARD_COLUMNS]

    def _candidates(
        self, series: CallSeries, fields: AnswerFields, faults: list[str]
    ) -> Iterator[tuple[PagingPlan, dict[str, Any], list[str]]]:
        """Yield each distinct step that holds nothing of this visit, and what it leaves out."""
        seen = []
        for plan in PagingGuesser(series, self._recording, self._visit).plans():
            request, left_out = self._visit.removed_from(plan.first)
            step = request.step_keys() | fields.keys
            steps = [step | ({"paginate": plan.paginate} if plan.paginate else {})]
            if not (series.has_first or series.reader.found) and (paginate := plan.from_page()):
                start = {"url": self._url.translate(ESCAPED_BRACKETS), "paginate": paginate}
                steps.insert(0, step | start | {"selector": self._wide_selector(step["selector"])})
            for step in steps:
                if self._visit.are_in_path(request) or self._visit.are_in(step):
                    faults.append("has a token in its requests")
                elif not has_placeholders(step) and step not in seen:
                    seen.append(step)
                    yield plan, dict(step), left_out

    def _wide_selector(self, in_fragment: str) -> str:
        """Select the records both in fragments and on the page, with its menus."""
        rules = Rules({"scraping": [{"selector": in_fragment, "data": [{"field": "text"}]}]})
        if len(rules.extract(self._page)) == len(self._recording.batches[0]):
            return in_fragment
        return f"{self._selector}, body > {in_fragment.removeprefix('body > ')}"

    def _ends_early(
        self,
        series: CallSeries,
        plan: PagingPlan,
        step: dict[str, Any],
        replay: Replay,
        checker: StepChecker,
    ) -> bool:
        """Search engines often stop at 1,000 records. So a page near the stated end is tried."""
        due = int(MIN_SHARE_OF_TOTAL * (series.total or 0))
        if due <= len(replay.records):
            return False
        if replay.has_ended:
            return True
        request = plan.request_after(due, len(series.reader.entries(series.calls[0].answer)))
        if request is None:
            return False
        late = {key: value for key, value in step.items() if key != "paginate"}
        sent = {key: value for key, value in request.step_keys().items() if key != "headers"}
        return not checker.has_records_at(late | sent)
