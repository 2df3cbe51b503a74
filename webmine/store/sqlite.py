"""What is particular to SQLite: connections, and its one write lock."""

import sqlite3
from contextlib import suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from webmine.errors import StoreError

OLDEST_VERSION = (3, 35)  # for RETURNING
CLOCK = sa.literal_column("((julianday('now') - 2440587.5) * 86400.0)", sa.Double)
# For the brief locks that even a reader meets, as when the last connection cleans up the log.
_USUAL_TIMEOUT = "PRAGMA busy_timeout = 10000"


def engine_for(path: str | None) -> sa.Engine:
    """With no path, the database is in a file that SQLite deletes by itself."""
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        raise StoreError(f"the store needs SQLite 3.35 or later, not {sqlite3.sqlite_version}")
    if path is None:
        return sa.create_engine("sqlite://", creator=partial(_connect, ""), poolclass=sa.StaticPool)
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"the store {path}: {error.strerror}") from None
    # Each thread that waits for the lock holds a connection, and none may keep a reader out.
    return sa.create_engine(
        "sqlite://", creator=partial(_connect, path), poolclass=sa.QueuePool, max_overflow=-1
    )


def begin_writing(connection: sa.Connection, seconds: float) -> None:
    """Take the write lock. SQLite hears no signal while it waits, so `seconds` must be few."""
    driver = connection.connection.driver_connection
    assert driver is not None
    driver.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    finally:
        driver.execute(_USUAL_TIMEOUT)


def is_locked_error(error: sa.exc.DBAPIError) -> bool:
    return getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def is_locked_by_another(connection: sa.Connection, seconds: float) -> bool:
    """Tell whether the write lock cannot be had in `seconds`. Within a transaction it says no."""
    driver = connection.connection.driver_connection
    if driver is None or driver.in_transaction:
        return False
    try:
        begin_writing(connection, seconds)
    except sa.exc.OperationalError as error:
        return is_locked_error(error)
    connection.exec_driver_sql("ROLLBACK")
    return False


def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=1.0, isolation_level=None, check_same_thread=False)
    # Two processes that open a new file at once can both try to switch it; one is enough.
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(_USUAL_TIMEOUT)
    # With a write-ahead log, a kill loses nothing and a power cut only the last commits.
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA cache_size = -16000")
    connection.execute("PRAGMA journal_size_limit = 67108864")
    return connection
