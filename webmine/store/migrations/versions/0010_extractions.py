"""What the rules read from each stored page."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("pages", sa.Column("extraction", sa.LargeBinary))
