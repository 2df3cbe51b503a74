"""The last good response for each page, with its cache validators and its history of changes."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from webmine.policies.revisit import History
from webmine.store.database import insert
from webmine.store.schema import pages

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_HISTORY_COLUMNS = [field.name for field in fields(History)]
_BY_KEYS = sa.select(
    *pages.c["key", "url", "run_id", "rules", "content", "headers", "body", "extraction"],
    *pages.c[tuple(_HISTORY_COLUMNS)],
).where(pages.c.key.in_(sa.bindparam("wanted", expanding=True)))
_compressor = zstd.ZstdCompressor(level=1)


@dataclass(frozen=True)
class StoredPage:
    """A stored response, for conditional requests and for reading the page again offline."""

    key: int
    url: str
    # The last run that fetched or confirmed the page.
    run_id: int
    rules: str
    content: int
    history: History
    # As the server sent them, each byte a Latin-1 character. The body keeps its Content-Encoding.
    headers: dict[str, str]
    packed_body: bytes
    extraction: bytes | None = None

    @property
    def body(self) -> bytes:
        return unpack(self.packed_body)


def pack(body: bytes) -> bytes:
    _compressor.set_pledged_input_size(len(body))  # or it clears tables for a body of any size
    return _compressor.compress(body, zstd.ZstdCompressor.FLUSH_FRAME)


def unpack(packed: bytes) -> bytes:
    return zstd.decompress(packed)


def find(connection: sa.Connection, key: int) -> StoredPage | None:
    return find_all(connection, [key]).get(key)


def find_all(connection: sa.Connection, keys: Sequence[int]) -> dict[int, StoredPage]:
    rows: Any = connection.execute(_BY_KEYS, {"wanted": keys}).all()
    return {
        key: StoredPage(
            key, url, run_id, rules, content, History(*history), json.loads(headers), body, kept
        )
        for key, url, run_id, rules, content, headers, body, kept, *history in rows
    }


def save(connection: sa.Connection, dataset: str, stored: Sequence[StoredPage]) -> None:
    rows = {
        page.key: {
            "key": page.key,
            "dataset": dataset,
            "url": page.url,
            "run_id": page.run_id,
            "rules": page.rules,
            "content": page.content,
            "headers": json.dumps(page.headers),
            "body": page.packed_body,
            "extraction": page.extraction,
            **{name: getattr(page.history, name) for name in _HISTORY_COLUMNS},
        }
        for page in stored
    }
    if rows:
        statement = insert(connection, pages)
        fresh = {column.name: column for column in statement.excluded if column.name != "key"}
        # A run that overlaps this one may have stored a later answer meanwhile.
        is_later = statement.excluded.checked_at >= pages.c.checked_at
        upsert = statement.on_conflict_do_update(index_elements=["key"], set_=fresh, where=is_later)
        connection.execute(upsert, [rows[key] for key in sorted(rows)])
