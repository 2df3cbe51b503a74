"""The history of a spider that crawls with a config under a name of its own.

The first release kept it under the config's name, together with that of every other such spider.
"""

import sqlalchemy as sa

from webmine.store.admission import lock_history
from webmine.store.database import Store
from webmine.store.runs import RunPlan
from webmine.store.schema import metadata, records, runs

# No run began the records that a history takes over, so they are nobody's news.
_NO_RUN = 0


def separate(connection: sa.Connection, plan: RunPlan) -> str:
    """Give the plan's spider its part of an older history. Return what the user should know."""
    if not plan.config:
        return ""
    if plan.config == plan.dataset:
        return _sharing_note(connection, plan)
    lock_history(connection, plan.config)
    old = connection.execute(runs.select().where(runs.c.dataset == plan.config)).all()
    # A later run is there because the spider set `dataset` for it.
    own = [run for run in old if run.spider == plan.spider and "config" not in run.details]
    has_begun = connection.scalar(sa.select(sa.exists().where(runs.c.dataset == plan.dataset)))
    if has_begun or not own:
        return _sharing_note(connection, plan)
    if len(own) == len(old):
        for table in metadata.tables.values():
            if "dataset" in table.c and table.name != "jobs":
                renaming = table.update().where(table.c.dataset == plan.config)
                connection.execute(renaming.values(dataset=plan.dataset))
        return f'the history of this spider, "{plan.config}" until now, is called "{plan.dataset}"'
    unfinished = [run.id for run in own if run.finished_at is None]
    connection.execute(runs.update().where(runs.c.id.in_(unfinished)).values(dataset=plan.dataset))
    _copy_records(connection, plan, max((run.id for run in own if run.in_history), default=_NO_RUN))
    others = ", ".join(sorted({run.spider for run in old} - {plan.spider})) or "others"
    return (
        f'this spider shared the history "{plan.config}" with {others}, so earlier changes there '
        f'may be false. It now has its own, "{plan.dataset}", which begins with the records as its '
        f'last run left them. The next run into "{plan.config}" may report false changes once more'
    )


def history_of_config(store: Store, name: str) -> str:
    """A config with no history of its own stands for the one spider that crawls with it."""
    users = sa.select(runs.c.dataset).where(runs.c.details["config"].as_string() == name)
    with store.reading() as connection:
        if connection.scalar(sa.select(sa.exists().where(runs.c.dataset == name))):
            return name
        found = connection.scalars(users.distinct().limit(2)).all()
    return found[0] if len(found) == 1 else name


def _sharing_note(connection: sa.Connection, plan: RunPlan) -> str:
    """A subclass may have the name of its config, or that of another config."""
    last = runs.select().where(runs.c.dataset == plan.dataset, runs.c.in_history)
    run = connection.execute(last.order_by(runs.c.id.desc()).limit(1)).first()
    if run is None or run.spider == plan.spider:
        return ""
    return (
        f'the last run into the history "{plan.dataset}" was by the spider {run.spider}, so what '
        "differs between the two will be reported as changes. A subclass chooses another history "
        "with the attribute `dataset`"
    )


def _copy_records(connection: sa.Connection, plan: RunPlan, run_id: int) -> None:
    stored = records.c
    new = {"dataset": sa.literal(plan.dataset), "since_run": sa.literal(_NO_RUN)}
    same = [column for column in stored if column.name not in ("id", "until_run", *new)]
    as_left = sa.select(*same, *new.values()).where(
        stored.dataset == plan.config,
        stored.since_run <= run_id,
        sa.or_(stored.until_run.is_(None), stored.until_run > run_id),
    )
    connection.execute(records.insert().from_select([*same, *new], as_left))
