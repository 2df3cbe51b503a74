"""Stored records that a run did not find as they are, and that wait for more evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import sqlalchemy as sa

from webmine.store.database import insert
from webmine.store.records import IS_CURRENT, NO_KEY, FoundRecord
from webmine.store.schema import doubts, records, run_records

_IDS_PER_STATEMENT = 5_000


class Doubt(NamedTuple):
    """Why a record stays as it is, how much evidence there is against it, and since when."""

    kind: str
    weight: int
    since: float
    # What the run found in its place.
    replacements: Sequence[FoundRecord] = ()


@dataclass
class RuleEdits:
    """What an edit of the rules accounts for. It accounts for every new version but these."""

    # By key, the records that the site has changed too, with the fields that it has not.
    news: dict[int, list[str]] = field(default_factory=dict)
    # The ids of the stored records that the edited rules no longer give.
    removed: list[int] = field(default_factory=list)


@dataclass
class HistoryPlan:
    """What the evidence allows a run to do to the history. Stored records are named by row id."""

    # The records that end with no newer version.
    removed: list[int] = field(default_factory=list)
    doubts: dict[int, Doubt] = field(default_factory=dict)
    # The identities of the run's records that do not enter.
    withheld: set[int] = field(default_factory=set)
    edits: RuleEdits | None = None


def of_dataset(connection: sa.Connection, dataset: str) -> dict[int, Doubt]:
    columns = sa.select(doubts.c.record_id, doubts.c.kind, doubts.c.weight, doubts.c.since)
    rows = connection.execute(columns.where(doubts.c.dataset == dataset))
    return {record_id: Doubt(*doubt) for record_id, *doubt in rows}


def withhold(connection: sa.Connection, run_id: int, which: sa.ColumnElement[bool]) -> None:
    """Keep records of a run out of the history. They stay in the run, which may be output again."""
    update = run_records.update().where(run_records.c.run_id == run_id, which)
    connection.execute(update.values(incomplete=True, key=NO_KEY))


def renew(connection: sa.Connection, dataset: str, run_id: int, new: dict[int, Doubt]) -> None:
    """Forget the doubts that the run has settled, and store its own."""
    is_seen = sa.exists().where(
        run_records.c.run_id == run_id, run_records.c.identity == records.c.identity
    )
    is_open = sa.exists().where(records.c.id == doubts.c.record_id, IS_CURRENT, ~is_seen)
    connection.execute(doubts.delete().where(doubts.c.dataset == dataset, ~is_open))
    rows = [
        {"record_id": record_id, "dataset": dataset, "run_id": run_id, **doubt._asdict()}
        for record_id, doubt in new.items()
    ]
    if rows:
        statement = insert(connection, doubts)
        fresh = {column.name: column for column in statement.excluded if column.name != "record_id"}
        upsert = statement.on_conflict_do_update(index_elements=["record_id"], set_=fresh)
        connection.execute(upsert, rows)


def take_all(connection: sa.Connection, run_id: int) -> dict[int, list[FoundRecord]]:
    """Delete a run's doubts. Return the replacements of each record that is still current."""
    is_current = sa.exists().where(records.c.id == doubts.c.record_id, IS_CURRENT)
    taken = doubts.delete().where(doubts.c.run_id == run_id, is_current)
    rows = connection.execute(taken.returning(doubts.c.record_id, doubts.c.replacements))
    return {record_id: list(map(FoundRecord._make, found)) for record_id, found in rows}


def batches(ids: Iterable[int]) -> Iterable[list[int]]:
    """Split ids into lists that one statement can bind."""
    rest = iter(ids)
    return iter(lambda: list(islice(rest, _IDS_PER_STATEMENT)), [])
