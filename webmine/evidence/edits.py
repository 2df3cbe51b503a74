"""In a run with edited rules, tell the site's changes from those of the edit."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from webmine.evidence.own_pages import page_hash
from webmine.evidence.rereading import value_hashes
from webmine.store import observations as kinds
from webmine.store.differences import StoredRecord
from webmine.store.observations import Observation
from webmine.store.records import FoundRecord
from webmine.traversal.request_state import ordinal

KINDS_READ = (kinds.ALTERED, kinds.UNCOMPARED, kinds.NEW_PAGE, kinds.NEW_LIST_PAGE)

Row = dict[str, int]
# Among the names of the fields that the site has changed, this stands for all of them.
_ALL = ""


class SiteChanges:
    """What the site has changed since the stored pages, as today's rules read both.

    `suspects` are the pages that were dead or damaged, which no edit is the cause of.
    """

    def __init__(self, observed: Iterable[Observation], suspects: Iterable[Observation]) -> None:
        # The changed fields of each row, by the position that its records' positions begin with.
        self._rows: defaultdict[str, set[str]] = defaultdict(set)
        self._pages: defaultdict[int, set[str]] = defaultdict(set)
        self._lost_values: set[int] = set()
        # False if a record may be missing for a reason that no page's two readings show.
        self.is_all_seen = True
        by_kind: defaultdict[str, list[Observation]] = defaultdict(list)
        for page in observed:
            by_kind[page.kind].append(page)
        self._compare_rows(by_kind[kinds.ALTERED])
        altered = {page.listing for page in (*by_kind[kinds.ALTERED], *by_kind[kinds.UNCOMPARED])}
        grown = [page for page in by_kind[kinds.NEW_LIST_PAGE] if page.listing in altered]
        for page in (*by_kind[kinds.UNCOMPARED], *by_kind[kinds.NEW_PAGE], *grown, *suspects):
            self._rows[page.position].add(_ALL)
        self.is_all_seen &= not by_kind[kinds.UNCOMPARED]
        self._lengths = {len(position) for position in self._rows}

    def edited_fields(self, found: FoundRecord, read: Collection[str]) -> list[str] | None:
        """Return the fields, among those `read`, that the site has left alone; None for all."""
        changed: set[str] = set()
        for length in self._lengths:
            changed |= self._rows.get(found.position[:length], set())
        if self._pages:
            changed |= self._pages.get(page_hash(str(json.loads(found.data).get("_url"))), set())
        if not changed:
            return None
        return [] if _ALL in changed else [name for name in read if name not in changed]

    def taken_away(self, unseen: Sequence[StoredRecord]) -> set[int]:
        """Return the ids of the stored records that were made of a row that is gone."""
        holders: defaultdict[int, list[int]] = defaultdict(list)
        taken: set[int] = set()
        for record in unseen if self._lost_values or self._pages else ():
            values = json.loads(record.data)
            if page_hash(str(values.get("_url"))) in self._pages:
                taken.add(record.id)
            for value in self._lost_values.intersection(value_hashes(values).values()):
                holders[value].append(record.id)
        # The rows below one list entry share all its values, so the rarest value is what counts.
        for row in self._lost_rows:
            groups = [holders[value] for value in row.values() if holders.get(value)]
            if groups:
                rarest = min(groups, key=len)
                taken.update(rarest)
        return taken

    def _compare_rows(self, pages: Sequence[Observation]) -> None:
        lost: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
        gained: defaultdict[tuple[str, str], list[tuple[Observation, int, Row]]] = defaultdict(list)
        for page in pages:
            detail = json.loads(page.detail)
            self.is_all_seen &= not detail["pager"]
            # Rows move between the pages of one list, and between lists.
            is_item = len(detail["lost"]) == 1 == len(detail["gained"]) and "." in detail["step"]
            source = (detail["step"], page.url if is_item else "")
            lost[source] += detail["lost"]
            gained[source] += [(page, int(n), row) for n, row in detail["gained"].items()]
        self._lost_rows: list[Row] = []
        for source, old in lost.items():
            self._pair(old, gained[source], is_item=bool(source[1]))
        self._lost_values = {value for row in self._lost_rows for value in row.values()} - {0}

    def _pair(self, old: list[Row], new: list[tuple[Observation, int, Row]], is_item: bool) -> None:
        """A new row that shares a value with just one old row is that row, changed or moved."""
        counts = Counter(value for row in old for value in row.values() if value)
        by_value = {value: row for row in old for value in row.values() if counts[value] == 1}
        unmoved = {tuple(row.values()): row for row in old}
        for page, index, row in new:
            was = unmoved.pop(tuple(row.values()), None)
            if was is None and is_item:
                was = old[0]
            elif was is None:
                candidates = [by_value[value] for value in row.values() if value in by_value]
                was = max(candidates, key=lambda other: _shared(row, other), default=None)
                was = was if was and 2 * _shared(row, was) >= len(row) else None
            changed = {n for n in {*row, *was} if row.get(n) != was.get(n)} if was else {_ALL}
            if changed:
                self._rows[page.position + ordinal(index)] |= changed
                if is_item:  # a second row that links to the page reads this run's copy of it
                    self._pages[page_hash(page.url)] |= changed
        self._lost_rows += () if is_item else unmoved.values()


def _shared(one: Row, other: Row) -> int:
    return sum(value == other.get(name) for name, value in one.items())
