"""Keep out of the output of `only=` what the history is going to hold back."""

from __future__ import annotations

import json
import time
from typing import TYPE_CHECKING

from webmine.evidence.confirmation import LOST_VALUES, is_confirmed, next_doubt
from webmine.evidence.linked_pages import is_loss
from webmine.evidence.own_pages import OwnPages, page_hash
from webmine.store import doubts, history

if TYPE_CHECKING:
    from sqlalchemy import Connection


class SuspectVersions:
    """Finds the stored record that a suspect page should have given. It is made on first need."""

    def __init__(self, connection: Connection, dataset: str, own_pages: OwnPages) -> None:
        self._doubts = doubts.of_dataset(connection, dataset)
        self._ids_by_key: dict[int, int] = {}
        self._ids_by_page: dict[int, int] = {}
        for record_id, key, data in history.current_versions(connection, dataset):
            self._ids_by_key[key] = record_id
            self._ids_by_page |= dict.fromkeys(own_pages.hashes(json.loads(data)), record_id)

    def is_held(
        self, connection: Connection, suspicion: str, link: str, key: int, data: str
    ) -> bool:
        record_id = self._ids_by_key.get(key) or self._ids_by_page.get(page_hash(link))
        if record_id is None:
            return False
        earlier, now = self._doubts.get(record_id), time.time()
        if is_confirmed(next_doubt(earlier, earlier.kind if earlier else LOST_VALUES, now), now):
            return False
        return is_loss(suspicion, history.version(connection, record_id), json.loads(data))
