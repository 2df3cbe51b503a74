"""Bring a database to the current schema.

`versions/` holds ordinary Alembic revisions, named `NNNN_topic.py` with `revision = "NNNN"`. They
are found by import rather than through Alembic's script folder, so they work in a zipped egg too.

The store's revision is in `webmine_version`, since `alembic_version` may be another program's.
Earlier releases kept it there. They refuse a store that has lost that entry, so none writes to a
schema that it does not know.
"""

import pkgutil
from collections.abc import Sequence
from importlib import import_module

import sqlalchemy as sa

from webmine.errors import StoreError
from webmine.store.migrations import versions
from webmine.store.postgresql import advisory_lock
from webmine.store.schema import metadata

_MIGRATION_LOCK = 0x7765626D696E65  # "webmine"

_FIRST_TABLES = {"runs", "frontier", "pages", "records"}


def _table_of_versions(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True))


version_table = _table_of_versions("webmine_version")
_alembic_table = _table_of_versions("alembic_version")


def revisions() -> dict[str, str]:
    """Return each revision's number and module, oldest first."""
    names = sorted(module.name for module in pkgutil.iter_modules(versions.__path__))
    return {name[:4]: f"{versions.__name__}.{name}" for name in names}


def is_current(connection: sa.Connection, label: str) -> bool:
    return _version(connection, label) == max(revisions())


def upgrade(connection: sa.Connection, label: str) -> None:
    """Create or migrate the tables, in the caller's transaction. `label` is for messages."""
    advisory_lock(connection, _MIGRATION_LOCK)
    found = _version(connection, label)  # Another process may have upgraded it meanwhile.
    found = found or _take_earlier_version(connection)
    if found is None:
        if taken := set(sa.inspect(connection).get_table_names()) & set(metadata.tables):
            raise StoreError(f'{label} is no webmine store, and has a table "{min(taken)}"')
        # A test checks that this equals running all revisions, which would have to load Alembic.
        metadata.create_all(connection, checkfirst=False)
    elif found != max(revisions()):
        _run_revisions(connection, after=found)
    version_table.create(connection, checkfirst=True)
    connection.execute(version_table.delete())
    connection.execute(version_table.insert().values(version_num=max(revisions())))


def _take_earlier_version(connection: sa.Connection) -> str | None:
    """Remove and return the entry in `alembic_version`, if an earlier webmine made it."""
    if not {_alembic_table.name, *_FIRST_TABLES} <= set(sa.inspect(connection).get_table_names()):
        return None
    entries: Sequence[str] = connection.scalars(_alembic_table.select()).all()
    found = max((entry for entry in entries if entry in revisions()), default=None)
    if entries == [found]:
        _alembic_table.drop(connection)
    elif found:
        connection.execute(_alembic_table.delete().where(_alembic_table.c.version_num == found))
    return found


def _run_revisions(connection: sa.Connection, after: str) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    with Operations.context(MigrationContext.configure(connection)):
        for number, module in revisions().items():
            if number > after:
                import_module(module).upgrade()


def _version(connection: sa.Connection, label: str) -> str | None:
    if not sa.inspect(connection).has_table(version_table.name):
        return None
    found: str | None = connection.scalar(version_table.select())
    if found is not None and found not in revisions():
        raise StoreError(
            f"the store {label} has schema {found}, and this webmine knows up to "
            f"{max(revisions())}. A newer webmine wrote it: upgrade, or name another store"
        )
    return found
