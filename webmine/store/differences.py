"""How an unfinished run's records differ from the dataset's current ones."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from webmine.store.overlap import overlap_of
from webmine.store.records import IS_CURRENT, NO_KEY, FoundRecord
from webmine.store.schema import doubts, records, run_records


class StoredRecord(NamedTuple):
    """A current record, with the id of its row."""

    id: int
    key: int
    position: str
    listing: int
    data: str


class Differences:
    """Compares one run with the history. Each method is one query."""

    def __init__(self, connection: sa.Connection, run_id: int, dataset: str, scope: int) -> None:
        self._connection = connection
        overlap = overlap_of(connection, run_id)
        # A newer run of the same scope has the last word on what is gone.
        self.is_overtaken = scope in overlap.newer_scopes
        self._in_run = run_records.c.run_id == run_id
        self._is_own = sa.and_(overlap.may_end(dataset), records.c.scope == scope)
        self._is_current = sa.and_(records.c.dataset == dataset, IS_CURRENT)
        is_same = records.c.identity == run_records.c.identity
        self._is_seen = sa.exists().where(self._in_run, is_same).correlate(records)
        self._same_key = sa.and_(self._is_current, records.c.key == run_records.c.key)
        self._is_known = sa.exists().where(self._same_key, is_same).correlate(run_records)

    def stored_count(self) -> int:
        counting = sa.select(sa.func.count(records.c.id)).where(self._is_own)
        return self._connection.scalar(counting) or 0

    def unseen(self) -> Iterator[StoredRecord]:
        """Yield the stored records that the run did not find as they are."""
        return self._stored(~self._is_seen)

    def new_keys(self) -> set[int]:
        """Return the keys of the run's records that are not stored as they are."""
        keys = sa.select(run_records.c.key).where(self._in_run, ~self._is_known)
        return set(self._connection.scalars(keys))

    def new_versions(self) -> Iterator[FoundRecord]:
        columns = sa.select(*(run_records.c[name] for name in FoundRecord._fields))
        rows = self._connection.execute(columns.where(self._in_run, ~self._is_known))
        return map(FoundRecord._make, rows)

    def with_repeated_key(self) -> Iterator[StoredRecord]:
        """Yield the stored records whose key stands in the run more than once."""
        keys = sa.select(run_records.c.key).where(self._in_run, run_records.c.key != NO_KEY)
        repeated = keys.group_by(run_records.c.key).having(sa.func.count() > 1)
        return self._stored(records.c.key.in_(repeated))

    def last_seen_before(self, among: Sequence[str] = ()) -> dict[int, str]:
        """Return for each list the stored position of the last record that the run found again.

        `among` counts only the records that are held for these kinds of doubt.
        """
        last = sa.select(records.c.listing, sa.func.max(records.c.position))
        query = last.where(self._is_own, self._is_seen).group_by(records.c.listing)
        if among:
            held = sa.select(doubts.c.record_id).where(doubts.c.kind.in_(among))
            query = query.where(records.c.id.in_(held))
        return dict(self._connection.execute(query).tuples().all())

    def last_seen_now(self) -> dict[int, str]:
        """Return for each list the position, in this run, of its last unchanged record."""
        last = sa.select(run_records.c.listing, sa.func.max(run_records.c.position))
        query = last.where(self._in_run, self._is_known).group_by(run_records.c.listing)
        return dict(self._connection.execute(query).tuples().all())

    def _stored(self, condition: sa.ColumnElement[bool]) -> Iterator[StoredRecord]:
        columns = sa.select(*(records.c[name] for name in StoredRecord._fields))
        rows = self._connection.execute(columns.where(self._is_own, condition))
        return map(StoredRecord._make, rows)
