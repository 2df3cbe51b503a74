"""Work out how an API pages, from what differs between the calls that a page made to it.

Each result is a guess. `checking` sends the requests again, and keeps the first that holds.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from webmine.apis.answers import CallSeries
from webmine.apis.cursors import CURSOR_NAME, Handover, sources_of
from webmine.apis.parameters import ESCAPED_BRACKETS, ApiRequest, Parameter
from webmine.apis.visit_values import VisitValues
from webmine.extractors.api_pager import next_link
from webmine.learning.json_records.paging import PagingFinder, paging_kind
from webmine.page.page import Page
from webmine.page.recording import Recording
from webmine.page.urls import resolve

MAX_SOURCES = 2
MAX_GUESSES = 4

_NUMBER = re.compile(r"(?<![\w%])\d{1,9}(?![\w])|(?<=[a-z_])\d{1,9}(?![\w])")
# Stands for the paging value while a URL is put together.
_MARK = 987_654_321_987


@dataclass
class PagingPlan:
    """A way to ask for all pages of a list."""

    first: ApiRequest
    paginate: dict[str, Any] | None
    # A later request with a mark for its value, and the value that the page itself stands for.
    later: ApiRequest | None = None
    start: int | None = None
    parameter: Parameter | None = None
    # Whether the plan holds only if it leads to a second page with new records.
    must_go_on: bool = False

    def request_after(self, records: int, page_size: int) -> ApiRequest | None:
        """Return the request for the page that follows so many records, if numbers say that."""
        if not (self.later and self.parameter and self.paginate) or self.start is None:
            return None
        is_page = self.paginate["by"] == "page"
        number = self.start + records // page_size * (1 if is_page else page_size)
        return _with_number(self.later, self.parameter, number)

    def from_page(self) -> dict[str, Any] | None:
        """Return the `paginate` of a step that starts at the page, and goes on with the calls."""
        if self.paginate is None or self.first.method != "GET":
            return None
        if self.later is None:
            return self.paginate
        kept = {k: v for k, v in self.paginate.items() if k not in ("param", "in", "start", "more")}
        kind = kept["by"]
        return kept | {"url": _template(self.later, kind)} | _start_key(kind, self.start)


class PagingGuesser:
    """Proposes plans for a series of calls."""

    def __init__(self, series: CallSeries, recording: Recording, visit: VisitValues) -> None:
        self._series, self._recording, self._visit = series, recording, visit
        self._first_count = len(recording.batches[0])
        self._requests = [ApiRequest(call) for call in series.calls]
        self._values = [request.values() for request in self._requests]
        self._answers = [call.answer for call in series.calls]
        self._changed = self._changed_parameters()

    def plans(self) -> Iterator[PagingPlan]:
        """Yield the plans, the likeliest first."""
        is_alone = self._series.has_first and len(self._requests) == 1
        if not (is_alone and self._series.reader.found):
            yield from self._from_differences()
        if is_alone:
            yield from self._from_the_answer()

    def _from_the_answer(self) -> Iterator[PagingPlan]:
        """The list is short today, or no way to more was found. Its answer may tell of one."""
        request, _ = self._visit.removed_from(self._requests[0])
        says_more = False
        if found := self._series.reader.found:
            answer = Page(request.url, self._answers[0].body, headers=self._answers[0].headers)
            finder = PagingFinder(answer, found, request.body)
            says_more = finder.signs.says_more
            for choice in finder.choices()[:MAX_GUESSES]:
                if isinstance(choice.paginate, dict) and not choice.body:
                    is_doubted = choice.is_guess or says_more
                    yield PagingPlan(self._requests[0], choice.paginate, must_go_on=is_doubted)
        if not says_more:
            yield PagingPlan(self._requests[0], None)

    def _from_differences(self) -> Iterator[PagingPlan]:
        counters = [p for p in self._changed if self._numbers(p)]
        named = [p for p in counters if _kind_by_name(p)]
        yield from self._by_address(named or counters)
        for parameter in named:
            yield from self._by_number(parameter)
        for parameter in self._changed:
            # A number that merely occurs in the answer, as the page's size does, is no cursor.
            is_counter = parameter in counters and not CURSOR_NAME.search(parameter.name)
            yield from self._by_cursor(parameter, needs_name=is_counter)
        # Calls that a page makes all at once are for its sections, and not for further pages.
        for parameter in counters if self._recording.actions else ():
            yield from () if parameter in named else self._by_number(parameter)

    def _changed_parameters(self) -> list[Parameter]:
        last = {p: v for p, v in self._values[-1].items() if p.part != "header"}
        if len(self._values) > 1:
            return [p for p, value in last.items() if self._values[-2].get(p) != value]
        # With one call, only the names and the likely values tell.
        second = () if self._series.has_first else (2, self._first_count)
        return [
            parameter
            for parameter, value in last.items()
            if paging_kind(parameter.name)
            or (parameter.part == "path" and _number_in(parameter, value) in second)
        ]

    def _numbers(self, parameter: Parameter) -> list[int]:
        """Return the parameter's numbers, if they rise from call to call."""
        given = [values[parameter] for values in self._values if values.get(parameter) is not None]
        if parameter.part == "path" and _number_in(parameter, given[0]) is None:
            given = given[1:]
        numbers = [n for value in given if (n := _number_in(parameter, value)) is not None]
        is_rising = len(numbers) == len(given) and all(a < b for a, b in pairwise(numbers))
        return numbers if is_rising else []

    def _by_address(self, counters: list[Parameter]) -> Iterator[PagingPlan]:
        steps = list(pairwise(self._series.calls))
        if not steps or any(a.url == b.url or a.body != b.body for a, b in steps):
            return
        handovers: list[Handover] = [(a.answer, _address_test(a.url, b.url)) for a, b in steps]
        ways = [{"by": "next", **source} for source in sources_of(handovers)[:1]]
        if all(is_next(next_link(answer) or "") for answer, is_next in handovers):
            ways.append({"by": "link"})
        first = self._requests[0]
        if not self._series.has_first:
            first = self._without(first, [p for p in self._changed if p not in counters[:1]])
            for parameter in counters[:1]:
                first = _with_number(first, parameter, self._start_of(parameter))
        yield from (PagingPlan(first, way) for way in ways[:1])

    def _by_number(self, parameter: Parameter) -> Iterator[PagingPlan]:
        numbers, kind = self._numbers(parameter), self._kind_of(parameter)
        step = min((b - a for a, b in pairwise(numbers)), default=None)
        counts = {len(self._series.reader.entries(answer)) for answer in self._answers[:-1]}
        is_usual = step is None or {step} == ({1} if kind == "page" else counts)
        start = self._start_of(parameter)
        for later in self._later_requests(parameter):
            marked = _with_number(later, parameter, _MARK)
            paginate = _placed(kind, parameter, marked) | ({} if is_usual else {"step": step})
            paginate |= self._more_key()
            firsts = [_with_number(later, parameter, start)]
            if self._series.has_first:
                firsts.insert(0, self._requests[0])
            for first in firsts:
                is_stated = "url" not in paginate and first.values().get(parameter) is not None
                keys = paginate | ({} if is_stated else _start_key(kind, start))
                yield PagingPlan(first, keys, marked, start, parameter)

    def _by_cursor(self, parameter: Parameter, needs_name: bool) -> Iterator[PagingPlan]:
        handovers: list[Handover] = [
            (answer, str(values[parameter]).__eq__)
            for answer, values in zip(self._answers, self._values[1:], strict=False)
            if parameter in values
        ]
        signs = self._series.reader.signs_in(self._answers[-1])
        stated = [signs.cursor.place] if signs and signs.cursor else []
        sources = sources_of(handovers) if handovers else stated
        if needs_name:
            sources = [s for s in sources if re.search(r"next|cursor|\[-1\]|:last", str(s), re.I)]
        for source in sources[:MAX_SOURCES]:
            for later in self._later_requests(parameter):
                marked = later.with_value(parameter, str(_MARK))
                paginate = _placed("cursor", parameter, marked) | source | self._more_key()
                for first in self._without_cursor(parameter, later):
                    yield PagingPlan(first, paginate, later=marked)

    def _without_cursor(self, parameter: Parameter, later: ApiRequest) -> Iterator[ApiRequest]:
        """A cursor from today's records would be wrong tomorrow. `*` and 0 mean the start."""
        value = self._values[0].get(parameter)
        if self._series.has_first and (parameter.part == "path" or len(str(value or "")) <= 2):
            yield self._requests[0]
        if parameter.part != "path":
            yield later.with_value(parameter, None)

    def _later_requests(self, parameter: Parameter) -> Iterator[ApiRequest]:
        """A step changes one parameter. Others that changed are left out, or else kept fixed."""
        later = next(r for r, v in zip(self._requests, self._values, strict=True) if parameter in v)
        later = self._requests[1] if later is self._requests[0] and self._requests[1:] else later
        later, _ = self._visit.removed_from(later, keep=parameter)
        others = [p for p in self._changed if p != parameter and p in later.values()]
        yield self._without(later, others)
        if others:
            yield later

    def _without(self, request: ApiRequest, parameters: list[Parameter]) -> ApiRequest:
        for parameter in (p for p in parameters if p.part != "path"):
            request = request.with_value(parameter, None)
        return request

    def _kind_of(self, parameter: Parameter) -> str:
        numbers = self._numbers(parameter)
        if len(numbers) > 1:
            return "page" if numbers[1] - numbers[0] == 1 else "offset"
        return _kind_by_name(parameter) or ("page" if numbers[0] <= 2 else "offset")

    def _start_of(self, parameter: Parameter) -> int:
        """Return the number that stands for the list's first page."""
        numbers = self._numbers(parameter)
        if (
            self._series.has_first
            and _number_in(parameter, self._values[0].get(parameter)) in numbers
        ):
            return numbers[0]
        if self._kind_of(parameter) == "page":
            return 0 if numbers[0] <= 1 else 1
        return 1 if numbers[0] == self._first_count + 1 else 0

    def _more_key(self) -> dict[str, str]:
        """The flag saves a request, but only one that was true while there was more is trusted."""
        flags = [signs and signs.more for signs in map(self._series.reader.signs_in, self._answers)]
        is_trusted = all(flag and flag.value for flag in flags[:-1])
        return {"more": flags[-1].find} if is_trusted and flags[-1] else {}


def _kind_by_name(parameter: Parameter) -> str | None:
    kind = paging_kind(parameter.name)
    return None if kind == "cursor" else kind


def _number_in(parameter: Parameter, value: Any) -> int | None:
    """A path's segment may have more than the number, as `page-2.json` does."""
    text = str(value)
    found = _NUMBER.findall(text) if parameter.part == "path" else re.findall(r"^\d{1,9}$", text)
    return int(found[0]) if len(found) == 1 else None


def _with_number(request: ApiRequest, parameter: Parameter, number: int) -> ApiRequest:
    old = request.values().get(parameter)
    if parameter.part == "path":
        place = str(_MARK) if str(_MARK) in str(old) else _NUMBER
        return request.with_value(parameter, re.sub(place, str(number), str(old)))
    return request.with_value(parameter, str(number) if isinstance(old, str) else number)


def _placed(kind: str, parameter: Parameter, marked: ApiRequest) -> dict[str, Any]:
    """Return the keys of `paginate` that say where the value goes."""
    if parameter.part == "path" or (parameter.part == "query" and parameter.keys[1:]):
        return {"by": kind, "url": _template(marked, kind)}
    name = ".".join(map(str, parameter.keys))
    keys = {"by": kind} | ({} if name == kind else {"param": name})
    return keys | ({} if marked.method == "GET" else {"in": parameter.part})


def _template(marked: ApiRequest, kind: str) -> str:
    return marked.url.translate(ESCAPED_BRACKETS).replace(str(_MARK), f"{{{kind}}}")


def _start_key(kind: str, start: int | None) -> dict[str, int]:
    is_default = start == (1 if kind == "page" else 0)
    return {} if start is None or is_default else {"start": start}


def _address_test(base: str, wanted: str) -> Callable[[str], bool]:
    def parts(url: str) -> tuple[str, str, list[tuple[str, str]]]:
        split = urlsplit(url)
        return split.netloc, split.path, sorted(parse_qsl(split.query))

    def is_wanted(text: str) -> bool:
        url = resolve(base, text) if "/" in text or "?" in text else None
        return url is not None and parts(url) == parts(wanted)

    return is_wanted
