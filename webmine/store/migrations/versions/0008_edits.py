"""Which differences between a record's versions come from an edit of the rules."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("records", sa.Column("edited", sa.Text))
    op.add_column(
        "records", sa.Column("ended_by_edit", sa.Boolean, nullable=False, server_default=sa.false())
    )
