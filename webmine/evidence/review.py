"""Compare an unfinished run with the history, and weigh the evidence for each difference."""

from __future__ import annotations

import json
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from webmine.evidence import confirmation, edits
from webmine.evidence.confirmation import Findings
from webmine.evidence.edits import SiteChanges
from webmine.evidence.left_out import LeftOutRows
from webmine.evidence.linked_pages import (
    blank_records,
    cut_pages,
    found_by_page,
    judge_lost_pages,
    lost_pages,
)
from webmine.evidence.lists import KINDS_READ, ListReading, lists_of
from webmine.evidence.observing import FOLLOWED_LINKS
from webmine.evidence.own_pages import OwnPages, page_hash
from webmine.evidence.removals import ListChange, MissingRecord, RemovalJudge
from webmine.evidence.rereading import RUNS_LOOKED_AT, is_edited
from webmine.store import doubts, runs
from webmine.store import observations as kinds
from webmine.store.differences import Differences, StoredRecord
from webmine.store.observations import LEFT_OUT, Observation
from webmine.store.records import FoundRecord

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from webmine.rules import Rules
    from webmine.run.run import Run

# Keys of a run's details: the signatures of the lists that broke off, the hashes of the lists'
# addresses that are dead at no cost, and for how many runs in a row a page has not closed its HTML.
LIST_FAULTS, DEAD_LINKS, UNCLOSED_RUNS = "list_faults", "dead_links", "unclosed_runs"
_DEAD_LINKS_KEPT = 5_000
# After so many, the site is taken to write its pages that way.
_UNCLOSED_RUNS_FOR_A_HABIT = 2
# As `UNCLOSED_RUNS`, for the linked pages that are no lists.
UNCLOSED_ITEM_RUNS = "unclosed_item_runs"

_DOUBTS_OF_THE_END = (confirmation.SHORT_LIST, confirmation.BROKEN_LIST)


@dataclass(frozen=True)
class CrawlShape:
    """What the review must know of the config and the spider."""

    own_pages: OwnPages
    is_keyed: bool
    can_read_again: bool
    # Every list is a start page.
    lists_are_given: bool
    rules: Rules

    @classmethod
    def of(cls, rules: Rules, can_read_again: bool, follows_links: bool) -> CrawlShape:
        steps = rules.steps.values()
        has_links = follows_links or any(s.next or s.step.sitemap or s.step.discover for s in steps)
        return cls(OwnPages(rules), bool(rules.config.key), can_read_again, not has_links, rules)


@dataclass
class Review:
    """The findings so far, and the requests that could settle more of them."""

    findings: Findings
    missing: list[StoredRecord] = field(default_factory=list)
    to_ask: list[MissingRecord] = field(default_factory=list)
    to_read_again: list[Observation] = field(default_factory=list)
    answers: int = 0
    # What the next run's review will need.
    details: dict[str, Any] = field(default_factory=dict)


class Reviewer:
    """Reviews one run as it stands in the store. A run with no news costs two index scans."""

    def __init__(
        self, connection: Connection, run: runs.StoredRun, shape: CrawlShape, is_complete: bool
    ) -> None:
        self._connection, self._run, self._shape = connection, run, shape
        self._differences = Differences(connection, run.id, run.dataset, run.scope)
        is_complete = is_complete and not self._differences.is_overtaken
        earlier = doubts.of_dataset(connection, run.dataset)
        self._findings = Findings(earlier, time.time(), is_complete, run.started_at)
        self._is_edited = is_edited(shape.rules, runs.before(connection, run, RUNS_LOOKED_AT))
        before = runs.last_in_history(connection, run.dataset, run.scope)
        details = before.details if before else {}
        self._usual_faults = set(details.get(LIST_FAULTS, ()))
        self._dead_links = set(details.get(DEAD_LINKS, ()))
        self._unclosed_runs = details.get(UNCLOSED_RUNS, _UNCLOSED_RUNS_FOR_A_HABIT)
        self._unclosed_item_runs = details.get(UNCLOSED_ITEM_RUNS, _UNCLOSED_RUNS_FOR_A_HABIT)

    def review(self) -> Review:
        differences, findings = self._differences, self._findings
        review = Review(findings)
        stored_count = differences.stored_count()
        unseen = list(differences.unseen()) if stored_count else []
        new_keys = differences.new_keys() if stored_count else set()
        suspects = self._suspects() if unseen or new_keys else []
        found = found_by_page(suspects, differences.new_versions()) if suspects else {}
        findings.plan.withheld.update(blank_records(found))
        lost = lost_pages(unseen, suspects, found, self._shape.own_pages)
        is_wave = judge_lost_pages(lost, stored_count, findings)
        if is_wave:  # a new record waits for its values, too
            stored_keys = {record.key for record in unseen}
            versions = (version for of_page in found.values() for version in of_page)
            held = {v.identity for each in lost for v in each.found}
            new = (v.identity for v in versions if v.key not in stored_keys)
            findings.plan.withheld.update(set(new) - held)
        judged = {each.stored.id for each in lost}
        if new_keys and self._shape.is_keyed:
            judged |= self._hold_repeated_keys(new_keys, judged)
        review.missing = [r for r in unseen if r.key not in new_keys and r.id not in judged]

        lists = self._lists(has_missing=bool(review.missing))
        if self._is_edited and stored_count:
            review.missing = self._set_edits_aside(review.missing, unseen, lists)
        self._withhold_cut_rows(lists.values(), has_missing=bool(review.missing))
        changes = self._changes(review, unseen, lists, is_wave) if review.missing else {}
        for page in suspects:
            if page.listing in changes and page.kind in (kinds.DEAD, kinds.SPARSE):
                change = changes[page.listing]
                change.stand_ins = [r for r in found[page.position] if r.position == page.position]
        judge = RemovalJudge(
            findings,
            lists,
            self._usual_faults,
            self._shape.can_read_again,
            self._shape.is_keyed,
            self._shape.lists_are_given,
        )
        judge.judge(changes, stored_count)
        review.to_ask, review.to_read_again = judge.to_ask, judge.to_read_again
        review.details = self._details(lists.values())
        return review

    def _set_edits_aside(
        self,
        missing: list[StoredRecord],
        unseen: Sequence[StoredRecord],
        lists: Mapping[int, ListReading],
    ) -> list[StoredRecord]:
        """Plan what an edit of the rules accounts for, and return the other missing records."""
        findings, rules = self._findings, self._shape.rules
        site = SiteChanges(self._observed(*edits.KINDS_READ), self._observed(*kinds.SUSPECT_KINDS))
        plan = findings.plan.edits = doubts.RuleEdits()
        fields = [field for step in rules.steps.values() for field in step.fields]
        read = {f.field for f in fields} - {f.field for f in fields if f.template}
        for found in self._differences.new_versions():
            if (unchanged := site.edited_fields(found, read)) is not None:
                plan.news[found.key] = sorted(unchanged)
        is_sound = not any(reading.faults or reading.obstacle for reading in lists.values())
        if not (missing and findings.is_complete and site.is_all_seen and is_sound):
            return missing
        the_sites = site.taken_away(unseen) | findings.earlier.keys()
        # No two readings show that a sitemap or a menu has dropped a page.
        is_listed = not any(s.step.sitemap or s.step.discover for s in rules.steps.values())
        seen = {page_hash(page.url) for page in self._observed(kinds.PAGE, kinds.ITEM)}
        for record in missing:
            is_seen = page_hash(str(json.loads(record.data).get("_url"))) in seen
            if not (is_seen or (is_listed and record.listing != FOLLOWED_LINKS)):
                the_sites.add(record.id)
            elif record.id not in the_sites:
                plan.removed.append(record.id)
                findings.remove(record.id)
        return [record for record in missing if record.id in the_sites]

    def _details(self, lists: Collection[ListReading]) -> dict[str, Any]:
        findings = self._findings
        dead = {page_hash(page.url) for page in self._observed(kinds.UNREAD)}
        held = findings.plan.doubts.values()
        if not findings.is_complete or any(d.kind == confirmation.BROKEN_LIST for d in held):
            dead &= self._dead_links
        is_unclosed = any(page.detail == kinds.UNCLOSED for each in lists for page in each.pages)
        endings = kinds.endings_of_items(self._connection, self._run.id)
        item_runs = self._unclosed_item_runs + 1 if kinds.UNCLOSED in endings else 0
        return {
            UNCLOSED_ITEM_RUNS: item_runs if endings else self._unclosed_item_runs,
            LIST_FAULTS: [reading.fault_signature for reading in lists if reading.faults],
            DEAD_LINKS: sorted(dead)[:_DEAD_LINKS_KEPT],
            UNCLOSED_RUNS: self._unclosed_runs + 1 if is_unclosed else 0,
        }

    def _observed(self, *wanted: str) -> list[Observation]:
        return list(kinds.of_run(self._connection, self._run.id, *wanted))

    def _suspects(self) -> list[Observation]:
        used_to_close = self._unclosed_item_runs < _UNCLOSED_RUNS_FOR_A_HABIT
        cut = cut_pages(kinds.of_run(self._connection, self._run.id, kinds.ITEM), used_to_close)
        pages = self._observed(*kinds.SUSPECT_KINDS)
        noted = {page.position for page in pages}
        return pages + [page for page in cut if page.position not in noted]

    def _lists(self, has_missing: bool) -> dict[int, ListReading]:
        """With no record missing, only the lists that show a fault are of interest."""
        read = kinds.of_run if has_missing else kinds.of_fragile_lists
        observed = (
            each
            for each in read(self._connection, self._run.id, *KINDS_READ)
            if each.kind != kinds.UNREAD or page_hash(each.url) not in self._dead_links
        )
        return lists_of(observed, self._unclosed_runs < _UNCLOSED_RUNS_FOR_A_HABIT)

    def _withhold_cut_rows(self, lists: Collection[ListReading], has_missing: bool) -> None:
        """A page that always ends so, and has cost no record, is whole."""
        rows = tuple(
            position
            for reading in lists
            for position in reading.cut_rows
            if has_missing or reading.fault_signature not in self._usual_faults
        )
        rows += tuple(start for reading in lists for start in reading.rows_without_values)
        for found in self._differences.new_versions() if rows else ():
            if found.position.startswith(rows):
                self._findings.plan.withheld.add(found.identity)

    def _hold_repeated_keys(self, new_keys: set[int], judged: set[int]) -> set[int]:
        """A row that is pushed onto the next page is read twice, and may have changed between."""
        repeated = [r for r in self._differences.with_repeated_key() if r.key in new_keys]
        copies = Counter(record.key for record in repeated)
        single = {r.key: r for r in repeated if copies[r.key] == 1 and r.id not in judged}
        versions: defaultdict[int, list[FoundRecord]] = defaultdict(list)
        for found in self._differences.new_versions() if single else ():
            if found.key in single:
                versions[found.key].append(found)
        for key, record in single.items():
            self._findings.hold(record.id, confirmation.TWICE, versions[key])
        return {record.id for record in single.values()}

    def _changes(
        self,
        review: Review,
        unseen: Sequence[StoredRecord],
        lists: Mapping[int, ListReading],
        is_wave: bool,
    ) -> dict[int, ListChange]:
        changes: defaultdict[int, ListChange] = defaultdict(ListChange)
        new_links = self._count_added(changes, {record.key for record in unseen})
        # The first release noted no record's list. If the crawl has only one, that is it.
        only_list = next(iter(lists)) if len(lists) == 1 else 0
        missing_ids = {record.id for record in review.missing}
        last_before = self._differences.last_seen_before()
        last_returned = self._differences.last_seen_before(among=_DOUBTS_OF_THE_END)
        for record in unseen:
            if record.id not in missing_ids:
                _raise_to(last_before, record.listing, record.position)
                if self._was_at_the_end(record):
                    _raise_to(last_returned, record.listing, record.position)
        # The list that each page belongs to, or None if it is no list.
        read: dict[int, int | None] = {}
        cut_rows = tuple(position for reading in lists.values() for position in reading.cut_rows)
        for page in kinds.of_run(self._connection, self._run.id, kinds.PAGE, kinds.ITEM):
            # What a row that is cut off has led to replaces no record.
            if page.kind == kinds.PAGE or not page.position.startswith(cut_rows):
                read[page_hash(page.url)] = page.listing if page.kind == kinds.PAGE else None
        answers = {page_hash(each.url): each.kind for each in self._observed(*kinds.ANSWER_KINDS)}
        review.answers = len(answers)
        if is_wave:  # the pages of live records say that they are gone, too
            answers = {p: kinds.UNCLEAR if a == kinds.GONE else a for p, a in answers.items()}
        own_pages = self._shape.own_pages
        left_out = LeftOutRows(kinds.of_run(self._connection, self._run.id, LEFT_OUT), own_pages)
        for listing, position in left_out.last_positions.items():  # the list still reaches so far
            _raise_to(last_before, listing, position)
        for record in review.missing:
            listing, values = record.listing or only_list, json.loads(record.data)
            if left_out.has(values):
                self._findings.remove(record.id)
                continue
            own_page, link = own_pages.to_ask(values, read), own_pages.link(values)
            last_page = own_pages.last_page(values) if own_pages.can_ask_last_page else None
            is_read = bool(last_page) and read.get(page_hash(last_page or ""), listing) != listing
            # The positions of held records stand still, so they compare only with each other.
            last = last_returned if self._was_at_the_end(record) else last_before
            missing = MissingRecord(
                record,
                own_page,
                answers.get(page_hash(own_page)) if own_page else None,
                # Pages that links lead to have no order: any may lie behind one that is lost.
                is_last=listing == FOLLOWED_LINKS or record.position > last.get(record.listing, ""),
                is_replaced=is_read or (link is not None and page_hash(link) in new_links),
            )
            changes[listing].missing.append(missing)
        return dict(changes)

    def _was_at_the_end(self, record: StoredRecord) -> bool:
        earlier = self._findings.earlier.get(record.id)
        return earlier is not None and earlier.kind in _DOUBTS_OF_THE_END

    def _count_added(
        self, changes: defaultdict[int, ListChange], stored_keys: set[int]
    ) -> set[int]:
        """Count each list's new records, and return the hashes of their links."""
        last_now = self._differences.last_seen_now()
        added, links = [], set()
        for found in self._differences.new_versions():
            if found.key in stored_keys:
                _raise_to(last_now, found.listing, found.position)
            elif found.identity not in self._findings.plan.withheld and not found.incomplete:
                added.append((found.listing, found.position))
                if link := self._shape.own_pages.link(json.loads(found.data)):
                    links.add(page_hash(link))
        for listing, position in added:
            changes[listing].added += 1
            if listing != FOLLOWED_LINKS:
                changes[listing].added_last += position > last_now.get(listing, "")
        return links


def review_of(run: Run, shape: CrawlShape, is_complete: bool) -> Review | None:
    """Return None if the store has failed, which aborts the run."""
    return run.look_up(lambda db: Reviewer(db, run.stored, shape, is_complete).review())


def _raise_to(positions: dict[int, str], listing: int, position: str) -> None:
    positions[listing] = max(positions.get(listing, ""), position)
