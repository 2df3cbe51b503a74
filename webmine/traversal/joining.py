"""Join the records of linked pages.

A parent's fields travel with the request for its child, so the join keeps no state: nothing is
lost in a crash, and no worker waits for another. When two rows link to one page, each has its own
request, and the re-visit middleware answers the second from the first one's download.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from webmine.errors import UnreadableValueError
from webmine.extractors.step_rules import Extraction, StepRules
from webmine.page.submission import Submission
from webmine.page.url_tokens import may_hold_tokens
from webmine.rules import Rules
from webmine.traversal.link_templates import built_links
from webmine.traversal.request_state import CrawledRecord, RecordOrigin, RequestState, ordinal
from webmine.values.columns import Column, Record
from webmine.values.comparing import comparable
from webmine.values.hashing import stable_hash

# Paging ends after this many pages in a row that are empty or repeat an earlier one.
MAX_EMPTY_PAGES = 5
# Where no link says that there is more, a repeat is looked for among this many pages before.
PAGES_REMEMBERED = 20


class NextRequest(NamedTuple):
    """A page to fetch."""

    url: str
    state: RequestState
    # What is sent for it, if a form says that.
    submission: Submission | None = None
    # When its sitemap says that it last changed, in epoch seconds.
    modified: float | None = None


class LeftOut(NamedTuple):
    """A row that fails `where`."""

    values: Record
    origin: RecordOrigin
    # False if it may fail only because its linked page was not read.
    is_certain: bool = True
    # Why `where` could not be judged, if it could not.
    error: str = ""


Found = CrawledRecord | NextRequest | LeftOut


class Join:
    """Turns a page into finished records, and requests that carry its fields to the next step."""

    def __init__(self, rules: Rules, arguments: Mapping[str, Any] | None = None) -> None:
        self._rules, self._steps, self.arguments = rules, rules.steps, arguments or {}
        self._blank = dict.fromkeys(
            column.name for column in rules.columns if column.name != "_url"
        )
        # A record with a key needs no count of its equals: the key decides.
        self._key = rules.config.key if rules.config.dedupe else []
        self._required = {step.id: self._required_along(step) for step in rules.steps.values()}

    def page_read(
        self,
        state: RequestState,
        url: str,
        extraction: Extraction,
        signature: int,
        template: str = "",
    ) -> Iterator[Found]:
        """`signature` is a hash of the extraction, by which a repeated page is recognised."""
        step = self._steps[state.step]
        is_repeat = signature in state.signatures
        if extraction.records and not is_repeat:
            yield from self._join_rows(step, state, url, extraction)
        elif not state.list_id:
            yield from self.page_lost(state)
        empty_pages = state.empty_pages + 1 if is_repeat or not extraction.records else 0
        is_linked = not step.step.paging and not any(m.submission for m in extraction.more_pages)
        is_gap = not extraction.records and step.step.paging and step.step.paging.skips_empty_pages
        if empty_pages >= (MAX_EMPTY_PAGES if is_linked or is_gap else 1):
            return
        recent = [] if is_linked else state.signatures[1:][-PAGES_REMEMBERED:]
        for link in extraction.more_pages:
            yield NextRequest(
                link.url,
                replace(
                    state,
                    fields=state.fields | (link.fields or {}),
                    list_id=list_id(state),
                    number=state.number + 1 if link.number is None else link.number,
                    # Page 1 often has a second address, and the last may repeat without end.
                    signatures=[*state.signatures[:1], *recent, signature],
                    empty_pages=empty_pages,
                    template=state.template or template,
                    cursor=link.cursor,
                ),
                link.submission,
            )

    def page_lost(self, state: RequestState, failed: bool = False) -> Iterator[Found]:
        """Write the parent row with nulls. A later page of a list has no row of its own to save."""
        if state.source and not state.list_id and any(map(_has_value, state.fields.values())):
            required = self._required[state.step]
            origin = RecordOrigin(
                state.position, state.copies, state.source, required, failed, listing=state.listing
            )
            values = {**self._blank, **state.fields, "_url": state.source}
            left_out = self._left_out(values, origin)
            yield left_out._replace(is_certain=False) if left_out else self._record(values, origin)

    def _join_rows(
        self, step: StepRules, state: RequestState, url: str, extraction: Extraction
    ) -> Iterator[Found]:
        page_position = state.position + (ordinal(state.number) if step.step.paginate else "")
        required, has_where = self._required[step.id], self._rules.where is not None
        earlier: Counter[str] = Counter()
        for row, (record, links) in enumerate(
            zip(extraction.records, extraction.links, strict=True)
        ):
            position, copies = page_position + ordinal(row), state.copies
            if not self._key or None in map(record.get, self._key):
                spelled = repr(record)
                if may_hold_tokens(spelled):
                    spelled = repr(comparable(record))
                copies = [*copies, earlier[spelled]]
                earlier[spelled] += 1
            fields = _merged(state.fields, record) if state.fields else record
            if links and any(child.step.url for child in step.next):
                links = list(self._fill_url_templates(links, fields, url, extraction.codec))
            origin = RecordOrigin(position, copies, state.source, required, listing=state.listing)
            values = {**self._blank, **fields, "_url": url}
            if has_where and (left_out := self._left_out(values, origin, step if links else None)):
                yield left_out
                continue
            for index, (step_id, link) in enumerate(links):
                parent = stable_hash([state.parent, url, row])
                below = position + ordinal(index)
                yield NextRequest(
                    link,
                    RequestState(
                        step_id, below, fields, url, parent, copies, listing=state.listing
                    ),
                )
            if not links and (fields or not step.next):
                yield self._record(values, origin)

    def _record(self, values: Record, origin: RecordOrigin) -> CrawledRecord:
        return CrawledRecord.of(self._rules.as_output(values), origin)

    def _left_out(
        self, values: Record, origin: RecordOrigin, step: StepRules | None = None
    ) -> LeftOut | None:
        """With `step`, the steps below it have yet to run."""
        try:
            return None if self._rules.may_keep(values, step) else LeftOut(values, origin)
        except UnreadableValueError as error:
            return LeftOut(values, origin, False, f"where: {error}")

    def _fill_url_templates(
        self, links: list[tuple[str, str]], fields: Record, base: str, codec: str
    ) -> Iterator[tuple[str, str]]:
        for step_id, link in links:
            if self._steps[step_id].step.url:  # the link is that step's URL template
                for url in built_links(link, {**self.arguments, **fields}, base, codec):
                    yield step_id, url
            else:
                yield step_id, link

    def _required_along(self, step: StepRules) -> list[Column]:
        """A sibling step's required fields are no concern of this step's records."""
        return [
            field.column
            for other in self._steps.values()
            if other is step or step.is_below(other) or other.is_below(step)
            for field in other.fields
            if field.required
        ]


def list_id(state: RequestState) -> int:
    """Name the paged list that a request begins or belongs to."""
    return state.list_id or stable_hash([state.step, state.parent, state.position])


def _has_value(value: object) -> bool:
    return value is not None and value != []


def _merged(parent: Record, child: Record) -> Record:
    """The child wins a clash of names, but a null never replaces a value."""
    return parent | {
        name: value for name, value in child.items() if _has_value(value) or name not in parent
    }
