"""Give a dataset another name."""

import sqlalchemy as sa

from webmine.store.admission import lock_history
from webmine.store.schema import metadata, pages


def rename_dataset(connection: sa.Connection, old: str, new: str) -> None:
    """A stored page is known by a hash of the name, so the next run fetches each page anew."""
    lock_history(connection, old)
    connection.execute(pages.delete().where(pages.c.dataset == old))
    for table in metadata.tables.values():
        if "dataset" in table.c:
            connection.execute(table.delete().where(table.c.dataset == new))
            connection.execute(table.update().where(table.c.dataset == old).values(dataset=new))
