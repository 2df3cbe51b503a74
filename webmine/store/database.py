"""Open the store, on SQLite or PostgreSQL, and run transactions on it.

Every way in waits for a store that is locked or down, within the limits in `waiting`. What a
restart of the server cuts off is repeated by `reading`, `transact` and `patiently`, but not by the
others.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert as sqlite_insert

from webmine.errors import InputError, StoreError
from webmine.store import migrations, postgresql, sqlite
from webmine.store.location import OFF, is_server, store_location
from webmine.store.waiting import (
    RETRY_SECONDS,
    LockedStoreError,
    PassingStoreError,
    StoreWait,
)

# One try for SQLite's lock, and a try by an event loop that expects to find it taken.
LOCK_TRY_SECONDS = 0.5
QUICK_TRY_SECONDS = 0.02

T = TypeVar("T")


class _Reader(sa.Connection):
    """A connection that repeats a statement once, on a new connection, if it loses the server."""

    def __init__(self, engine: sa.Engine, reconnect: Callable[[sa.Connection], None]) -> None:
        super().__init__(engine)
        self._reconnect = reconnect

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except sa.exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
        self._reconnect(self)
        return super().execute(*args, **options)

    def scalar(self, *args: Any, **options: Any) -> Any:
        return self.execute(*args, **options).scalar()

    def close(self) -> None:
        """All has been read, so a server that is lost before the rollback has cost nothing."""
        try:
            super().close()
        except sa.exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
            super().close()


class Store:
    """A database with the current schema. Every database error leaves it as a `StoreError`.

    With the location "off" it is a scratch database that is gone when it is closed.
    """

    def __init__(
        self, location: str | os.PathLike[str] | None = None, *, create: bool = True
    ) -> None:
        self.location = store_location(location)
        self.is_scratch = self.location == OFF
        self.is_sqlite = not is_server(self.location)
        self.label = self.location
        self.wait = StoreWait()
        if not create and self.is_sqlite and not Path(self.location).is_file():
            raise InputError(f"{self.label}: there is no store yet; a crawl makes one")
        if self.is_sqlite:
            self.engine = sqlite.engine_for(None if self.is_scratch else self.location)
        else:
            server = postgresql.parse_location(self.location)
            self.label, self.engine = server.label, postgresql.engine_for(server)
        try:
            if not self.is_sqlite:
                self._reach(server)
            if not self.patiently(self.reading, lambda db: migrations.is_current(db, self.label)):
                self.patiently(
                    self.writing_without_timeout, lambda db: migrations.upgrade(db, self.label)
                )
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    def reading(self) -> AbstractContextManager[sa.Connection]:
        """For statements that need not see the same state, and results that are streamed."""
        if self.is_sqlite:
            return self._connected(None)
        # PostgreSQL streams a result only within a transaction.
        return self._connected("BEGIN", connect=lambda: _Reader(self.engine, self._begin_again))

    def snapshot(self) -> AbstractContextManager[sa.Connection]:
        """Read the whole store as it is at one moment."""
        level = "" if self.is_sqlite else " ISOLATION LEVEL REPEATABLE READ READ ONLY"
        return self._connected(f"BEGIN{level}")

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """One transaction. On SQLite it takes the write lock first, so it cannot deadlock."""
        return self._transaction(postgresql.BEGIN_WRITING)

    def writing_without_timeout(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that may idle for any time. Use it only while no crawl can be running."""
        return self._transaction("BEGIN")

    def glancing(self) -> AbstractContextManager[sa.Connection]:
        """For short reads: with no transaction, each is one round trip."""
        return self._connected(None)

    def writing_once(self) -> AbstractContextManager[sa.Connection]:
        """For a single statement. PostgreSQL autocommits it, so a frozen client holds no locks."""
        return self.writing() if self.is_sqlite else self.glancing()

    def transact(self, action: Callable[[sa.Connection], T]) -> T:
        """Run `action` in a transaction. Retry it after a lock timeout or a server restart."""
        return self.patiently(lambda: self._transaction(postgresql.BEGIN_WITH_LOCK_TIMEOUT), action)

    def patiently(
        self,
        connect: Callable[[], AbstractContextManager[sa.Connection]],
        action: Callable[[sa.Connection], T],
    ) -> T:
        """Run `action` on a connection from `connect`, and retry it after transient errors."""

        def attempt() -> T:
            with connect() as connection:
                return action(connection)

        return self._retrying(attempt)

    def evict_frozen(self, connection: sa.Connection) -> None:
        """Roll back the transactions of webmine processes that have stalled inside one."""
        if not self.is_sqlite:
            connection.execute(postgresql.EVICT_FROZEN)

    def keeps_writers_waiting(self, connection: sa.Connection) -> bool:
        """Tell a reader whether one process is keeping all the others from writing."""
        return self.is_sqlite and sqlite.is_locked_by_another(connection, LOCK_TRY_SECONDS)

    @property
    def clock(self) -> sa.ColumnElement[float]:
        """The database's time in epoch seconds: the one clock that all workers share."""
        return sqlite.CLOCK if self.is_sqlite else postgresql.CLOCK

    def _reach(self, server: postgresql.Server) -> None:
        """Make the first connection. A wrong password or name of a database is not waited for."""
        was_up = False
        while True:
            try:
                with self._store_errors(), self.engine.connect():
                    break
            except PassingStoreError as error:
                if was_up:
                    raise StoreError(str(error)) from error
                state = postgresql.ping(self.engine, server)
                self.wait.is_server_known |= state == "restarting"
                was_up = state == "up"  # it may have come up just now, so it gets one more try
                if not was_up:
                    self._before_next_try(error)
        self.wait.is_server_known = True

    def _retrying(self, attempt: Callable[[], T]) -> T:
        while True:
            try:
                with self._store_errors():
                    return attempt()
            except PassingStoreError as error:
                self._before_next_try(error)

    def _before_next_try(self, error: PassingStoreError) -> None:
        is_locked = isinstance(error, LockedStoreError)
        if is_locked and not self.is_sqlite:
            # Only a stalled holder is evicted. A busy one, as at the end of a run, is awaited.
            with suppress(sa.exc.DBAPIError), self.engine.connect() as connection:
                self.evict_frozen(connection)
        self.wait.failed(error)
        if not is_locked:  # a try for a lock has waited by itself
            time.sleep(RETRY_SECONDS)

    @contextmanager
    def _transaction(self, postgresql_begin: str) -> Iterator[sa.Connection]:
        with self._connected(postgresql_begin, is_write=True) as connection:
            if self.is_sqlite:
                self.wait.succeeded(has_written=True)
            began = time.monotonic()
            yield connection
            connection.commit()
            if self.is_sqlite:
                self.wait.note_pause(began)

    @contextmanager
    def _connected(
        self,
        begin: str | None,
        is_write: bool = False,
        connect: Callable[[], sa.Connection] | None = None,
    ) -> Iterator[sa.Connection]:
        def begun() -> sa.Connection:
            with ExitStack() as on_error:
                connection = on_error.enter_context((connect or self.engine.connect)())
                self._begin(connection, begin, is_write)
                on_error.pop_all()
            return connection

        with self._store_errors(), self._retrying(begun) as connection:
            yield connection
        self.wait.succeeded(is_write)

    def _begin(self, connection: sa.Connection, begin: str | None, is_write: bool) -> None:
        if self.is_sqlite and is_write:
            is_quick = self.wait.is_under_way and not self.wait.may_block
            sqlite.begin_writing(connection, QUICK_TRY_SECONDS if is_quick else LOCK_TRY_SECONDS)
        elif begin:
            connection.exec_driver_sql(begin)

    def _begin_again(self, connection: sa.Connection) -> None:
        def attempt() -> None:
            connection.rollback()
            connection.exec_driver_sql("BEGIN")

        self._retrying(attempt)

    @contextmanager
    def _store_errors(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            cause = (str(error.orig).strip().splitlines() or ["unknown error"])[0]
            raise self._error_class(error)(f"the store {self.label}: {cause}") from error

    def _error_class(self, error: sa.exc.DBAPIError) -> type[StoreError]:
        if self.is_sqlite:
            return LockedStoreError if sqlite.is_locked_error(error) else StoreError
        state = getattr(error.orig, "sqlstate", None)
        if state == postgresql.LOCK_TIMEOUT:
            return LockedStoreError
        return PassingStoreError if postgresql.is_transient(state, error) else StoreError


def insert(connection: sa.Connection, table: sa.Table) -> Any:
    """Return this database's INSERT, which has `on_conflict_do_nothing` and `_do_update`."""
    if connection.dialect.name == "sqlite":
        return sqlite_insert(table)
    from sqlalchemy.dialects.postgresql import insert as postgresql_insert

    return postgresql_insert(table)
