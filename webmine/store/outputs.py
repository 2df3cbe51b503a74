"""The receipts for what a run has added to its outputs. They stand in the run's details."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from webmine.store.database import Store
from webmine.store.runs import by_id
from webmine.store.schema import runs

_Receipts = list[dict[str, Any]]


def receipts_of(store: Store, run_id: int, output: str) -> _Receipts:
    run = store.patiently(store.glancing, lambda connection: by_id(connection, run_id))
    return list(run.details.get("receipts", {}).get(output, []))


def add_receipt(store: Store, run_id: int, output: str, receipt: dict[str, Any]) -> None:
    _edit(store, run_id, output, lambda receipts: [*receipts, receipt])


def drop_receipt(store: Store, run_id: int, output: str, receipt: dict[str, Any]) -> None:
    _edit(store, run_id, output, lambda receipts: [each for each in receipts if each != receipt])


def _edit(store: Store, run_id: int, output: str, edit: Callable[[_Receipts], _Receipts]) -> None:
    def update(connection: sa.Connection) -> None:
        details = by_id(connection, run_id, lock=True).details
        receipts = details.setdefault("receipts", {})
        receipts[output] = edit(receipts.get(output, []))
        connection.execute(runs.update().where(runs.c.id == run_id).values(details=details))

    store.transact(update)
