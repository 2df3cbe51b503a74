"""What is particular to PostgreSQL: connections, frozen clients, and inserts of many rows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from webmine.errors import InputError, MissingExtraError
from webmine.store.schema import adapt_to_postgresql

# A client that is idle for this long inside a write transaction loses its connection.
STALL_SECONDS = 8
# A worker waits this long for a lock before it looks for a frozen holder and tries again.
LOCK_TIMEOUT_SECONDS = 2

CLOCK = sa.literal_column("date_part('epoch', clock_timestamp())", sa.Double)
LOCK_TIMEOUT = "55P03"
# The classes of error for a lost connection, a stand-by, a deadlock and a shutdown.
_TRANSIENT_STATES = ("08", "25", "40", "57", LOCK_TIMEOUT)

BEGIN_WRITING = (
    "BEGIN; SET LOCAL application_name = 'webmine writing'; "
    f"SET LOCAL idle_in_transaction_session_timeout = '{STALL_SECONDS}s'"
)
BEGIN_WITH_LOCK_TIMEOUT = f"{BEGIN_WRITING}; SET LOCAL lock_timeout = '{LOCK_TIMEOUT_SECONDS}s'"

# The server's timeout misses a client that froze within a statement or a batch of them.
EVICT_FROZEN = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
    "WHERE application_name = 'webmine writing' AND wait_event_type = 'Client' "
    "AND datname = current_database() AND usename = current_user "
    f"AND state_change < clock_timestamp() - interval '{STALL_SECONDS} seconds'"
)

# libpq's options, which the URL may override. They bound the wait for a server that has vanished.
_CONNECTION_DEFAULTS = {
    "application_name": "webmine",
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}
# `password`, `sslpassword`, `oauth_client_secret`, and SCRAM's keys.
_SECRET_OPTION = re.compile("password|secret|scram_.*_key", re.IGNORECASE)
_INVALID = "WEBMINE_STORE is not a valid database URL or connection string"


class Server(NamedTuple):
    """A server's address, and a text for it that holds no secret."""

    url: sa.URL
    # For libpq, of an address that the URL cannot express.
    options: dict[str, Any]
    label: str


def parse_location(location: str) -> Server:
    """Read a URL as SQLAlchemy or libpq writes it, or libpq's `host=... dbname=...`."""
    scheme = re.match(r"(\w+)(?:\+\w+)?://", location)
    if scheme is None:
        return _parse_with_libpq(location)
    if scheme[1].lower() not in ("postgresql", "postgres"):
        raise InputError(f"{scheme[0]}: the store runs on SQLite or PostgreSQL only")
    address = location[scheme.end() :]
    if re.match(r"[^:/?]*:[^@/?]*@[^/?]*@", address):  # the rest would be shown as the host
        raise InputError(f"{_INVALID}: write an @ in its password as %40")
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(location)
        if not re.search("[,%]", url.host or ""):  # several hosts, or a socket's folder
            shown = url.difference_update_query(filter(_SECRET_OPTION.search, url.query))
            return Server(url, {}, shown.render_as_string(hide_password=True))
    return _parse_with_libpq(f"postgresql://{address}")


def _parse_with_libpq(text: str) -> Server:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict, make_conninfo
    except ImportError:
        raise MissingExtraError("A store on PostgreSQL", "postgres") from None
    try:
        options: dict[str, Any] = conninfo_to_dict(text)
    except (ProgrammingError, ValueError):
        raise InputError(_INVALID) from None  # libpq's message may quote the password
    if not re.fullmatch(r"[\d,]*", options.get("port", "")):
        raise InputError(f"{_INVALID}: its port is not a number")
    shown = {name: value for name, value in options.items() if not _SECRET_OPTION.search(name)}
    return Server(sa.URL.create("postgresql"), options, f'"{make_conninfo(**shown)}"')


def engine_for(server: Server) -> sa.Engine:
    adapt_to_postgresql()
    query = {**_CONNECTION_DEFAULTS, **server.url.query}
    url = server.url.set(drivername="postgresql+psycopg", query=query)
    # The store begins its own transactions. Nothing is prepared, since a plan that was made for
    # an empty frontier would be kept for a full one.
    options = {"autocommit": True, "prepare_threshold": None, "client_encoding": "utf8"}
    try:
        return sa.create_engine(url, connect_args=server.options | options, use_native_hstore=False)
    except ImportError:
        raise MissingExtraError("A store on PostgreSQL", "postgres") from None
    except sa.exc.ArgumentError as error:
        raise InputError(f"the store {server.label}: {error}") from None


def ping(engine: sa.Engine, server: Server) -> Literal["up", "restarting", "silent"]:
    """Ask as `pg_isready` does. Options that libpq refuses count as "up": waiting is no help."""
    from psycopg import pq
    from psycopg.conninfo import make_conninfo

    options = {**engine.dialect.create_connect_args(engine.url)[1], **server.options}
    options.pop("context", None)
    answer = pq.PGconn.ping(make_conninfo("", **options | {"connect_timeout": 2}).encode())
    if answer == pq.Ping.NO_RESPONSE:
        return "silent"
    return "restarting" if answer == pq.Ping.REJECT else "up"


def is_transient(state: str | None, error: sa.exc.DBAPIError) -> bool:
    """Tell whether trying again may work. A connection that fails has no state."""
    if state is None:
        return error.connection_invalidated or isinstance(error, sa.exc.OperationalError)
    return state.startswith(_TRANSIENT_STATES)


def advisory_lock(connection: sa.Connection, key: int | sa.ColumnElement[Any]) -> None:
    """Hold a lock until the transaction ends. SQLite needs none, as it has one writer at a time."""
    if connection.dialect.name != "sqlite":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(key)))


def insert_new(
    connection: sa.Connection,
    table: sa.Table,
    names: tuple[str, ...],
    unique: str,
    run_id: int,
    rows: Sequence[Sequence[Any]],
) -> set[int]:
    """Insert a run's rows in one statement, and return the `unique` values of those that are new.

    Ids follow the order given, but rows go in by `unique`, so that two workers cannot deadlock.
    """
    arrays = [list(column) for column in zip(*rows, strict=True)]
    result = connection.exec_driver_sql(_insert_statement(table, names, unique), (run_id, *arrays))
    return set(result.scalars())


@cache
def _insert_statement(table: sa.Table, names: tuple[str, ...], unique: str) -> str:
    kinds = {int: "bigint", bool: "boolean", str: "text"}
    arrays = ", ".join(f"%b::{kinds[table.c[name].type.python_type]}[]" for name in names)
    listed = ", ".join(names)
    return (
        f"WITH numbered AS MATERIALIZED (SELECT nextval('{table.name}_id_seq') AS id, "
        f"%s::bigint AS run_id, * FROM unnest({arrays}) AS given({listed})) "
        f"INSERT INTO {table.name} (id, run_id, {listed}) "
        f"SELECT * FROM numbered ORDER BY {unique}, id ON CONFLICT DO NOTHING RETURNING {unique}"
    )
