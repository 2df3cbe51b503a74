"""The store's tables. Times are epoch seconds, and hashes are `values.hashing`'s 64 bits.

A change here also needs a revision in `migrations/versions/`.
"""

import sqlalchemy as sa

metadata = sa.MetaData()

# SQLite numbers rows by itself only for a key that is spelled INTEGER.
RowId = sa.BigInteger().with_variant(sa.Integer, "sqlite")
# Positions must sort byte by byte, whatever the server's locale.
Position = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")

# Spelled out, not bound: a database uses a partial index only when it can see the constant.
IS_QUEUED = sa.text("state = 0")
IS_LEASED = sa.text("state = 1")


def partial_index(name: str, where: str, *columns: str, unique: bool = False) -> sa.Index:
    """PostgreSQL gets its condition from `adapt_to_postgresql`."""
    return sa.Index(name, *columns, unique=unique, sqlite_where=sa.text(where))


def adapt_to_postgresql() -> None:
    """Naming an option of PostgreSQL imports its dialect, which SQLite can do without."""
    for table in metadata.tables.values():
        for index in table.indexes:
            index.dialect_options["postgresql"]["where"] = index.dialect_options["sqlite"]["where"]


runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("named_by_user", sa.Boolean, nullable=False),
    sa.Column("spider", sa.Text, nullable=False),
    # A hash of the arguments that choose which part of the site is crawled.
    sa.Column("scope", sa.BigInteger, nullable=False),
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    # The run saw everything in its scope, so what it did not see is gone.
    sa.Column("complete", sa.Boolean, nullable=False),
    sa.Column("in_history", sa.Boolean, nullable=False),
    sa.Column("started_at", sa.Double, nullable=False),
    sa.Column("finished_at", sa.Double),
    # The records' columns and key, and the final counts.
    sa.Column("details", sa.JSON, nullable=False),
    sa.Index("runs_by_name", "dataset", "name", unique=True),
    sqlite_autoincrement=True,
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("run_id", sa.BigInteger, nullable=False),
    sa.Column("machine", sa.Text, nullable=False),
    sa.Column("pid", sa.Integer, nullable=False),
    sa.Column("beat_at", sa.Double, nullable=False),
    sqlite_autoincrement=True,
)

# Each worker adds to rows of its own, so that workers never wait for each other here.
run_counts = sa.Table(
    "run_counts",
    metadata,
    sa.Column("run_id", sa.BigInteger, primary_key=True),
    sa.Column("worker_id", sa.BigInteger, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.BigInteger, nullable=False),
)

frontier = sa.Table(
    "frontier",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("run_id", sa.BigInteger, nullable=False),
    sa.Column("key", sa.BigInteger, nullable=False),
    sa.Column("host", sa.Text, nullable=False),
    # The lowest goes first.
    sa.Column("rank", sa.BigInteger, nullable=False),
    # Names a group of requests, such as one paged list, whose number is bounded.
    sa.Column("quota", sa.BigInteger),
    # 0 queued, 1 leased, 2 done.
    sa.Column("state", sa.SmallInteger, nullable=False),
    sa.Column("worker_id", sa.BigInteger),
    sa.Column("request", sa.Text),
    sa.Index("frontier_seen", "run_id", "key", unique=True),
    partial_index("frontier_queued", "state = 0", "run_id", "host", "rank", "id"),
    partial_index("frontier_leased", "state = 1", "run_id", "worker_id"),
    partial_index("frontier_quotas", "quota IS NOT NULL", "run_id", "quota"),
    sqlite_autoincrement=True,
)

pages = sa.Table(
    "pages",
    metadata,
    sa.Column("key", RowId, primary_key=True, autoincrement=False),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("run_id", sa.BigInteger, nullable=False),
    # The rules that read the page, and a hash of what they found.
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("content", sa.BigInteger, nullable=False),
    sa.Column("checked_at", sa.Double, nullable=False),
    sa.Column("changed_at", sa.Double, nullable=False),
    sa.Column("checks", sa.Double, nullable=False),
    sa.Column("changes", sa.Double, nullable=False),
    sa.Column("observed", sa.Double, nullable=False),
    sa.Column("headers", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    # What the rules read from the body. It is a cache, which only the code that wrote it uses.
    sa.Column("extraction", sa.LargeBinary),
)

# What a run has found so far. It enters `records` only when the run ends well.
run_records = sa.Table(
    "run_records",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("run_id", sa.BigInteger, nullable=False),
    sa.Column("identity", sa.BigInteger, nullable=False),
    sa.Column("key", sa.BigInteger, nullable=False),
    sa.Column("position", Position, nullable=False),
    # False when `only=` kept it out of the output.
    sa.Column("written", sa.Boolean, nullable=False),
    # It has nulls because a linked page failed.
    sa.Column("incomplete", sa.Boolean, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
    # The list that it stood in, as `observations` names it. 0 if that is not known.
    sa.Column("listing", sa.BigInteger, nullable=False, server_default=sa.text("0")),
    sa.Index("run_records_seen", "run_id", "identity", unique=True),
)

# One row for each version of a record. The current ones have no `until_run`.
records = sa.Table(
    "records",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("scope", sa.BigInteger, nullable=False),
    sa.Column("identity", sa.BigInteger, nullable=False),
    sa.Column("key", sa.BigInteger, nullable=False),
    sa.Column("position", Position, nullable=False),
    sa.Column("since_run", sa.BigInteger, nullable=False),
    sa.Column("until_run", sa.BigInteger),
    sa.Column("incomplete", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("data", sa.Text, nullable=False),
    sa.Column("listing", sa.BigInteger, nullable=False, server_default=sa.text("0")),
    # JSON: the fields in which only an edit of the rules made it differ, or true for all of it.
    sa.Column("edited", sa.Text),
    sa.Column("ended_by_edit", sa.Boolean, nullable=False, server_default=sa.false()),
    partial_index("records_current", "until_run IS NULL", "dataset", "key", "identity"),
    partial_index("records_in_order", "until_run IS NULL", "dataset", "position", "id"),
    partial_index("records_earlier", "until_run IS NOT NULL", "dataset", "key"),
    sa.Index("records_begun", "since_run"),
    partial_index("records_ended", "until_run IS NOT NULL", "until_run", "key"),
)

# What an unfinished run has seen of its pages. `store.observations` explains the columns.
observations = sa.Table(
    "observations",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("run_id", sa.BigInteger, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("listing", sa.BigInteger, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("position", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Index("observations_by_kind", "run_id", "kind"),
)

# Current records that a run did not find as they are, with too little evidence to end them.
doubts = sa.Table(
    "doubts",
    metadata,
    sa.Column("record_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("dataset", sa.Text, nullable=False),
    # The last run that had this doubt, the evidence of all that had it, and when the first one did.
    sa.Column("run_id", sa.BigInteger, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("weight", sa.Integer, nullable=False),
    sa.Column("since", sa.Double, nullable=False),
    # What that run found in the record's place, for `webmine accept`.
    sa.Column("replacements", sa.JSON, nullable=False),
)

hosts = sa.Table(
    "hosts",
    metadata,
    sa.Column("host", sa.Text, primary_key=True),
    # The time by which the last request has reached the host. It lies in the future until then.
    sa.Column("arrived_by", sa.Double, nullable=False),
    sa.Column("rests_until", sa.Double, nullable=False),
    sa.Column("crawl_delay", sa.Double, nullable=False),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("trigger", sa.Text, nullable=False),
    # The rules as they were when it was queued, so that a resumed run goes on with the same ones.
    sa.Column("document", sa.JSON, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("stop_wanted", sa.Boolean, nullable=False),
    sa.Column("queued_at", sa.Double, nullable=False),
    sa.Column("ended_at", sa.Double),
    sa.Column("owner", sa.Text),
    sa.Column("leased_until", sa.Double, nullable=False),
    # Where its crawl was last started.
    sa.Column("host", sa.Text),
    sa.Column("pid", sa.Integer),
    sa.Index("jobs_by_name", "name", unique=True),
    sa.Index("jobs_by_dataset", "dataset", "id"),
    partial_index("jobs_active", "ended_at IS NULL", "dataset", unique=True),
    sqlite_autoincrement=True,
)

deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("due_at", sa.Double, nullable=False),
    sqlite_autoincrement=True,
)

# `store.alerts` explains the columns of these three.
alert_runs = sa.Table(
    "alert_runs",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("ended_run", sa.BigInteger),
    sa.Column("alerts", sa.JSON, nullable=False),
    sa.Column("only_keys", sa.JSON),
    sa.Column("failure", sa.Text),
    sqlite_autoincrement=True,
)

alert_messages = sa.Table(
    "alert_messages",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("destination", sa.Text, nullable=False),
    sa.Column("digest", sa.JSON, nullable=False),
    sa.Column("done", sa.JSON, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("due_at", sa.Double, nullable=False),
    sqlite_autoincrement=True,
)

# How far people have been told: whether a config is broken, and the last feed entry.
alert_marks = sa.Table(
    "alert_marks",
    metadata,
    sa.Column("dataset", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.BigInteger, nullable=False),
)

focus_runs = sa.Table(
    "focus_runs",
    metadata,
    sa.Column("run_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("strategy", sa.Text, nullable=False),
    sa.Column("budget", sa.Integer, nullable=False),
    sa.Column("min_score", sa.Double, nullable=False),
    # Written before a request is sent, so that no crash can lead past the budget.
    sa.Column("spent", sa.Integer, nullable=False),
    # JSON: the search's hits once it is done, and the model once the crawl is.
    sa.Column("hits", sa.Text),
    sa.Column("model", sa.Text),
)


focus_visits = sa.Table(
    "focus_visits",
    metadata,
    sa.Column("run_id", sa.BigInteger, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    # The requests sent, and the links in the frontier, at the time.
    sa.Column("spent", sa.Integer, nullable=False),
    sa.Column("waiting", sa.Integer, nullable=False),
    # Both are provisional until the crawl ends. `result` is the record, if the page is one.
    sa.Column("score", sa.Double),
    sa.Column("result", sa.Text),
    # Compressed JSON, from which the crawl's state is built again.
    sa.Column("state", sa.LargeBinary, nullable=False),
)

feeds = sa.Table(
    "feeds",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    # The user gave the address, or it is one of their own network.
    sa.Column("may_be_private", sa.Boolean, nullable=False),
    # Copied from `life`, for queries.
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("due_at", sa.Double, nullable=False),
    sa.Column("life", sa.JSON, nullable=False),
    # What the feed says of itself, and where it was found.
    sa.Column("about", sa.JSON, nullable=False),
    sa.Column("completeness", sa.Double, nullable=False),
    sa.Column("entry_count", sa.BigInteger, nullable=False),
    # Hashes of the last download: its bytes, its entries, and the address it gives as its own.
    sa.Column("body_hash", sa.BigInteger),
    sa.Column("fingerprint", sa.BigInteger),
    sa.Column("self_key", sa.BigInteger),
    # The last run that added entries.
    sa.Column("grown_in", sa.BigInteger),
    # The last mining run that reported the feed, and the request that did so.
    sa.Column("reported_in", sa.BigInteger),
    sa.Column("reported_by", sa.BigInteger),
    sa.Index("feeds_by_fingerprint", "fingerprint"),
    sa.Index("feeds_by_self_key", "self_key"),
    sqlite_autoincrement=True,
)


feed_addresses = sa.Table(
    "feed_addresses",
    metadata,
    sa.Column("key", RowId, primary_key=True, autoincrement=False),
    sa.Column("feed_id", sa.BigInteger, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Index("feed_addresses_by_feed", "feed_id"),
)


feed_entries = sa.Table(
    "feed_entries",
    metadata,
    sa.Column("id", RowId, primary_key=True),
    sa.Column("feed_id", sa.BigInteger, nullable=False),
    # The run that added it.
    sa.Column("added_in", sa.BigInteger, nullable=False),
    # The fields of `feeds.identity.EntryHashes`.
    *(sa.Column(name, sa.BigInteger) for name in ("guid", "link", "title", "date", "body")),
    sa.Column("found_at", sa.Double, nullable=False),
    # When it was published, or found if that is earlier or it has no date.
    sa.Column("posted_at", sa.Double, nullable=False),
    sa.Column("version", sa.BigInteger, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
    sa.Index("feed_entries_by_feed", "feed_id", "posted_at"),
    sa.Index("feed_entries_by_time", "posted_at"),
    sqlite_autoincrement=True,
)


# Each link that was tried, for the link classifier.
feed_outcomes = sa.Table(
    "feed_outcomes",
    metadata,
    sa.Column("key", RowId, primary_key=True, autoincrement=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("signs", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("is_feed", sa.Boolean, nullable=False),
    sa.Column("tried_at", sa.Double, nullable=False),
    sa.Index("feed_outcomes_by_time", "tried_at"),
)

profiles = sa.Table(
    "profiles",
    metadata,
    sa.Column("run_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("scope", sa.BigInteger, nullable=False),
    # False for a run that departed from the profile, until it is accepted.
    sa.Column("healthy", sa.Boolean, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
)

samples = sa.Table(
    "profile_samples",
    metadata,
    sa.Column("run_id", sa.BigInteger, primary_key=True),
    sa.Column("step", sa.Text, primary_key=True),
    sa.Column("rank", sa.BigInteger, primary_key=True),
    sa.Column("dataset", sa.Text, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary),
)
