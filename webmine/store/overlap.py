"""The runs that entered a dataset's history while another run was under way.

The pages of two such runs were read in no known order, so what one has changed the other leaves.
"""

from typing import NamedTuple

import sqlalchemy as sa

from webmine.store.records import IS_CURRENT
from webmine.store.schema import records, runs


class Overlap(NamedTuple):
    """The runs that overtook a run, by what they mean for it."""

    run_ids: list[int]
    # The scopes of those that also began after it.
    newer_scopes: set[int]
    # The name of a newer, complete run of its own scope, which leaves it nothing to add.
    superseded_by: str | None

    def changed_keys(self, dataset: str, own_scope: int) -> sa.CompoundSelect[int]:
        """Select the keys of the records that those runs know better."""
        other = records.alias("other")
        keys = sa.select(other.c.key)
        is_current = sa.and_(other.c.dataset == dataset, other.c.until_run.is_(None))
        return sa.union_all(
            keys.where(other.c.since_run.in_(self.run_ids)),
            keys.where(other.c.until_run.in_(self.run_ids)),
            keys.where(is_current, other.c.scope.in_(self.newer_scopes - {own_scope})),
        )

    def may_end(self, dataset: str) -> sa.ColumnElement[bool]:
        """Match the current records that none of those runs began."""
        is_older = records.c.since_run.not_in(self.run_ids)
        return sa.and_(records.c.dataset == dataset, IS_CURRENT, is_older)


def overlap_of(connection: sa.Connection, run_id: int) -> Overlap:
    own = connection.execute(runs.select().where(runs.c.id == run_id)).one()
    query = sa.select(runs.c.id, runs.c.name, runs.c.scope, runs.c.complete).where(
        runs.c.dataset == own.dataset,
        runs.c.in_history,
        runs.c.id != run_id,
        sa.or_(runs.c.id > run_id, runs.c.finished_at > own.started_at),
    )
    others = connection.execute(query.order_by(runs.c.id.desc())).all()
    newer = [other for other in others if other.id > run_id]
    whole = (other.name for other in newer if other.complete and other.scope == own.scope)
    return Overlap([o.id for o in others], {other.scope for other in newer}, next(whole, None))
