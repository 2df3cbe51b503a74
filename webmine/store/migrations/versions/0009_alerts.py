"""The outbox of alerts, and an index for the earlier versions of one record."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    row_id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "alert_runs",
        sa.Column("id", row_id, primary_key=True),
        sa.Column("dataset", sa.Text, nullable=False),
        sa.Column("ended_run", sa.BigInteger),
        sa.Column("alerts", sa.JSON, nullable=False),
        sa.Column("only_keys", sa.JSON),
        sa.Column("failure", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "alert_messages",
        sa.Column("id", row_id, primary_key=True),
        sa.Column("destination", sa.Text, nullable=False),
        sa.Column("digest", sa.JSON, nullable=False),
        sa.Column("done", sa.JSON, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "alert_marks",
        sa.Column("dataset", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.BigInteger, nullable=False),
    )
    is_ended = sa.text("until_run IS NOT NULL")
    op.create_index(
        "records_earlier",
        "records",
        ["dataset", "key"],
        sqlite_where=is_ended,
        postgresql_where=is_ended,
    )
