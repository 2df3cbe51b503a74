"""Decide, for each stored record that a run lacks, whether it is gone.

A record is gone if its own page says so, or if a list that is whole lacks it. A list of one page is
whole unless it has lost its end. A list of several pages can shift while it is read, so it has to
lack the record twice. Whatever is left in doubt waits for later runs.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from webmine.evidence import confirmation as doubt_kinds
from webmine.evidence.confirmation import Findings
from webmine.evidence.lists import ListReading
from webmine.store import observations as kinds
from webmine.store.differences import StoredRecord
from webmine.store.observations import CLOSED, UNCLOSED, Observation
from webmine.store.records import FoundRecord
from webmine.traversal.request_state import ordinal
from webmine.wording import plural

# A site has shrunk if it has lost, net, at least this many records and this share of them.
SHRUNK_RECORDS, SHRUNK_SHARE = 5, 0.2
# How many rows the last page must lose at its end to seem cut off, by how its HTML ends.
_ROWS_FOR_A_CUT = {CLOSED: 3, UNCLOSED: 1}
_ROWS_FOR_A_CUT_FRAGMENT = 2
# How many records a list with no pages in this run must lose to be worth a warning.
_ROWS_FOR_A_WARNING = 3


class MissingRecord(NamedTuple):
    """A stored record that the run lacks."""

    stored: StoredRecord
    # The page that can tell whether it is there, if it has one, and that page's answer.
    own_page: str | None
    answer: str | None
    # It stood behind all records of its list that the run has found.
    is_last: bool
    # The run has read the record's page, or a row that links to it, and that gave another record.
    is_replaced: bool


@dataclass
class ListChange:
    """How the records of one list differ from the stored ones."""

    missing: list[MissingRecord] = field(default_factory=list)
    added: int = 0
    # New records that stand behind all the known ones.
    added_last: int = 0
    # What the run made of a first page that it could not read.
    stand_ins: Sequence[FoundRecord] = ()

    @property
    def loss(self) -> int:
        return len(self.missing) - self.added


@dataclass
class RemovalJudge:
    """Judges the lists of one run, and notes which requests would settle what is still open."""

    findings: Findings
    lists: Mapping[int, ListReading]
    # The `fault_signature` of each list that broke off in the run before, too.
    usual_faults: Container[int]
    # False if a second reading could not recognise a record, or not add it to the run.
    can_read_again: bool
    is_keyed: bool
    # Lists that the run lacks are start pages which the user has taken out.
    lists_are_given: bool
    to_ask: list[MissingRecord] = field(default_factory=list)
    to_read_again: list[Observation] = field(default_factory=list)

    def judge(self, changes: Mapping[int, ListChange], stored_count: int) -> None:
        changes = defaultdict(ListChange, changes)
        faulty = [listing for listing, reading in self.lists.items() if reading.faults]
        self._has_fault = any(self._is_new_fault(self.lists[listing]) for listing in faulty)
        self._is_single_page = sum(len(r.pages) for r in self.lists.values() if r.pages) == 1
        judged = {}
        for listing in dict.fromkeys([*faulty, *changes]):
            if listing and listing not in self.lists and self.lists_are_given:
                for record in changes[listing].missing:
                    self.findings.remove(record.stored.id)
            else:
                judged[listing] = changes[listing]
        self._has_moved_on = self._is_list_of_latest(judged, stored_count)
        loss = sum(change.loss for change in judged.values())
        has_shrunk = loss >= max(SHRUNK_RECORDS, SHRUNK_SHARE * stored_count)
        if has_shrunk:
            self._remove_the_few_newly_gone(judged.values())
        warnings, held = len(self.findings.warnings), 0
        for listing, change in judged.items():
            reading = self.lists.get(listing) or ListReading()
            if held_here := self._judge_list(reading, change, has_shrunk):
                held += held_here
                self.findings.plan.withheld.update(found.identity for found in change.stand_ins)
        if (
            has_shrunk
            and held
            and not self._has_moved_on
            and len(self.findings.warnings) == warnings
        ):
            missing = sum(len(change.missing) for change in judged.values())
            self.findings.warnings.append(
                f"{missing:,} of {plural(stored_count, 'stored record')} are missing at once"
            )

    def _is_list_of_latest(self, changes: Mapping[int, ListChange], stored_count: int) -> bool:
        """A single page of mostly new records, such as today's, may be of any length."""
        if not self._is_single_page or len(changes) != 1:
            return False
        ((listing, change),) = changes.items()
        reading, kept = self.lists.get(listing), stored_count - len(change.missing)
        if not reading or not reading.pages or change.added <= max(1, kept):
            return False
        return not (reading.start and _had_other_pages(reading, change.missing))

    def _remove_the_few_newly_gone(self, changes: Collection[ListChange]) -> None:
        """A loss that earlier runs have seen must not hold up a record that has just gone."""
        # A record that only a visible fault has hidden was not yet seen to be lost.
        earlier = {record_id for record_id, doubt in self.findings.earlier.items() if doubt.weight}
        missing = [record for change in changes for record in change.missing]
        # When this run confirms the rest of the loss, the few that would stay go with it.
        new = [r for r in missing if not self.findings.confirms(r.stored.id, doubt_kinds.MANY_GONE)]
        if len(new) >= SHRUNK_RECORDS:
            new = [record for record in missing if record.stored.id not in earlier]
        if len(new) >= SHRUNK_RECORDS:
            return
        gone = {record.stored.id for record in new if record.answer == kinds.GONE}
        for change in changes:
            change.missing = [record for record in change.missing if record.stored.id not in gone]
        for record_id in gone:
            self.findings.remove(record_id)

    def _judge_list(self, reading: ListReading, change: ListChange, has_shrunk: bool) -> int:
        """Return how many of its records are held."""
        for record in change.missing:
            if record.is_replaced:  # its new version enters in any case
                self.findings.remove(record.stored.id)
        missing = [record for record in change.missing if not record.is_replaced]
        unproven = [record for record in missing if record.answer != kinds.GONE]
        if cause := self._breakage(reading, unproven):
            self._ask(unproven)
            held = self._hold(missing, doubt_kinds.BROKEN_LIST)
            if held or not missing:
                self.findings.warnings.append(cause)
            return held
        if not self.findings.is_complete:
            return 0
        cut = self._cut_records(reading, change, unproven)
        if cut or has_shrunk or not self._is_single_page:
            self._ask(unproven)
        cut_ids = {record.stored.id for record in cut}
        others = [record for record in missing if record.stored.id not in cut_ids]
        held = self._hold(cut, doubt_kinds.SHORT_LIST)
        if (cut and change.loss >= (1 if reading.pages else _ROWS_FOR_A_WARNING)) or has_shrunk:
            held += self._hold(others, doubt_kinds.MANY_GONE)
            if held and cut and not self._has_moved_on:
                self.findings.warnings.append(_shortening(reading, cut))
            return held
        return held + self._judge_single_records(reading, change, others)

    def _judge_single_records(
        self, reading: ListReading, change: ListChange, missing: Sequence[MissingRecord]
    ) -> int:
        can_shift = len(reading.pages) != 1
        start = reading.start if self.can_read_again and reading.pages else None
        if not can_shift:
            is_whole = True
        elif start:
            is_whole = reading.was_read_again
        else:  # with no key, each changed record is a missing one and a new one
            is_whole = not self.is_keyed and change.loss <= 0
        unlisted = []
        for record in missing:
            if record.answer == kinds.GONE or (is_whole and record.answer != kinds.PRESENT):
                self.findings.remove(record.stored.id)
            else:
                unlisted.append(record)
        if unlisted and can_shift and start:
            self.to_read_again.append(start)
        return self._hold(unlisted, doubt_kinds.UNLISTED)

    def _breakage(self, reading: ListReading, unproven: Sequence[MissingRecord]) -> str:
        """Say how the list is visibly broken, if that may have cost records."""
        has_lost_end = any(record.is_last for record in unproven)
        broken = None
        if reading.faults:
            is_usual = reading.fault_signature in self.usual_faults
            is_costly = has_lost_end and not reading.has_last_page
            is_costly |= bool(unproven) and (reading.has_gap or not is_usual)
            broken = reading.faults[0] if is_costly or self._is_new_fault(reading) else None
        if broken is None and has_lost_end:
            broken = reading.obstacle
        if broken:
            return f"a list ends early, at {broken.url} ({broken.detail})"
        if unproven and not reading.seen[kinds.PAGE] and self._has_fault:
            return f"a list that held {plural(len(unproven), 'record')} was not reached"
        return ""

    def _is_new_fault(self, reading: ListReading) -> bool:
        return reading.fault_signature not in self.usual_faults and not reading.has_last_page

    def _cut_records(
        self, reading: ListReading, change: ListChange, unproven: Sequence[MissingRecord]
    ) -> list[MissingRecord]:
        """Return the records that may be missing only because a part of the list is."""
        if reading.lacks_rows_within and min(len(unproven), change.loss) >= 2:
            return list(unproven)
        last = [record for record in unproven if record.is_last]
        # New rows in their place show that the list still reaches that far.
        uncovered = len(last) - change.added_last
        if uncovered <= 0:
            return []
        if not reading.pages or reading.ends_on_full_page:
            return last
        if reading.start and len(reading.pages) == 1 and _has_lost_page(reading, change, last):
            return last
        if change.loss > 0 and any(record.answer == kinds.PRESENT for record in last):
            return last
        needed = _ROWS_FOR_A_CUT.get(reading.pages[-1].detail, _ROWS_FOR_A_CUT_FRAGMENT)
        return last if min(uncovered, change.loss) >= needed else []

    def _ask(self, records: Iterable[MissingRecord]) -> None:
        self.to_ask += [record for record in records if record.own_page and not record.answer]

    def _hold(self, records: Sequence[MissingRecord], kind: str) -> int:
        return sum(self.findings.hold(record.stored.id, kind) for record in records)


def _has_lost_page(reading: ListReading, change: ListChange, last: Sequence[MissingRecord]) -> bool:
    """Tell whether a list that now has one page may have had, or may now need, a second."""
    return change.loss <= 0 or _had_other_pages(reading, last)


def _had_other_pages(reading: ListReading, records: Iterable[MissingRecord]) -> bool:
    first_page = reading.pages[0].position + ordinal(0)
    return any(not record.stored.position.startswith(first_page) for record in records)


def _shortening(reading: ListReading, cut: Sequence[MissingRecord]) -> str:
    records = plural(len(cut), "record")
    if not reading.pages:
        where = f"the list at {reading.url}" if reading.url else "the site"
        return f"{where} no longer leads to {records}"
    if reading.lacks_rows_within:
        return f"the list at {reading.url} has a page with too few rows, and lacks {records}"
    return f"a list may end early, at {reading.pages[-1].url}: it lacks its last {records}"
