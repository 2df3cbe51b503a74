"""The names of a run's counters.

A page adds to `visit.counts`, and the journal sums those in the store. So, unlike Scrapy's stats,
counters survive a resume and cover all workers. They are stored, and their names never change.
"""

REQUESTS = "requests"  # Requests that went to the network, apart from those for robots.txt.

# Each page counts once, under its visit's outcome.
PAGES_READ = "pages/read"
PAGES_FOREIGN = "pages/foreign"  # Pages of a template that the rules do not describe.
PAGES_MISSING = "pages/missing"  # Followed links that answered 404 or 410.
PAGES_SKIPPED = "pages/skipped"  # Requests that a policy refused.
PAGES_FAILED = "pages/failed"
PAGES_REUSED = "pages/reused"  # Requests answered from this run's earlier download of the page.
PAGES_CUT = "pages/cut"  # Lists that were not read to their end.

CHECKS = "checks"  # Requests that looked for missing records. They count as no page.

NOT_MODIFIED = "revisit/not_modified"  # Pages that answered 304, and were read from the store.
NOT_DUE = "revisit/not_due"  # Pages that were read from the store with no request.
OFFLINE = "revisit/offline"  # Pages that an offline run read from the store.

# Skipped pages again, under the `reason` of their refusal. These are the ones that code reads.
SKIPPED_BUDGET = "skipped/budget"
SKIPPED_DEAD_END = "skipped/dead_end"
SKIPPED_DEPTH = "skipped/depth"
SKIPPED_TRAP = "skipped/trap"

RECORDS_MATCHED = "records/matched"  # Records in which the rules found something, at any step.
RECORDS_KEPT = "records/kept"  # Records that reached the store, written to the output or not.
RECORDS_FAILED = "records/failed"  # Records on which a hook or a pipeline raised an error.

DROPPED_DUPLICATE = "dropped/duplicate"
DROPPED_REQUIRED = "dropped/required"  # A required field had no value.
DROPPED_KNOWN = "dropped/known"  # Kept, but left out of the output by `only=`.
DROPPED_BY_WHERE = "dropped/where"
DROPPED_BY_HOOK = "dropped/hook"  # `process_record` returned None.
DROPPED_BY_PIPELINE = "dropped/pipeline"  # A user's pipeline raised DropItem.

FILES_FAILED = "files/failed"  # Files of `"download": true` fields that could not be saved.

# The stages of the feeds spider, from the most to the fewest.
FEEDS_LINKS = "feeds/links"  # Links that were mined or guessed.
FEEDS_CANDIDATES = "feeds/candidates"  # Links that were requested as possible feeds.
FEEDS_PASSED = "feeds/passed"  # Candidates whose first bytes looked like a feed.
FEEDS_VALID = "feeds/valid"  # Candidates that parsed as one.
FEEDS_DISTINCT = "feeds/distinct"  # Valid feeds, less the further addresses of one feed.
FEEDS_UNREACHABLE = "feeds/unreachable"  # Candidates whose download failed.

# What the poll spider found of each feed.
FEEDS_CHANGED = "feeds/changed"
FEEDS_UNCHANGED = "feeds/unchanged"
FEEDS_MOVED = "feeds/moved"
FEEDS_GONE = "feeds/gone"
FEEDS_FAILED = "feeds/failed"
FEEDS_PUT_OFF = "feeds/put off"  # Not tried, and still due.

# Counted for each step: see `of_step`. A drift profile holds them without the step's prefix.
STEP_PAGES = "pages"
STEP_RECORDS = "records"
STEP_UNLINKED = "unlinked"  # Records with no link to the next step.
STEP_EMPTY = "empty"  # Pages on which the step matched nothing.
STEP_BLOCKED = "blocked"  # Pages that say that the crawler is blocked.
STEP_OUTAGE = "outage"  # Pages that say that the site is out of order.
STEP_SITEMAPS = "sitemaps"  # Sitemaps that were read.
STEP_LISTED = "listed"  # Wanted pages that they listed.

# Scrapy stats that one component writes and another reads. They cover this process alone.
STAT_REQUESTS = "webmine/requests"
STAT_EXIT_CODE = "webmine/exit_code"


def pages(outcome: str) -> str:
    return f"pages/{outcome}"


def skipped(reason: str) -> str:
    return f"skipped/{reason}"


def dropped(reason: str) -> str:
    return f"dropped/{reason}"


def files(outcome: str) -> str:
    """`outcome` is "saved", "missing", "skipped" or "failed"."""
    return f"files/{outcome}"


def of_step(step_id: str, name: str) -> str:
    """`name` is a `STEP_` name, or the result of `filled` or `unreadable`."""
    return f"step/{step_id}/{name}"


def filled(field: str) -> str:
    """A step's records that have a value in the field."""
    return f"filled/{field}"


def unreadable(field: str) -> str:
    """A step's values that could not be read as the field's type."""
    return f"unreadable/{field}"


def as_stat(counter: str) -> str:
    """The Scrapy stat that mirrors a counter of pages, dropped records, re-visits or files."""
    return f"webmine/{counter}"
