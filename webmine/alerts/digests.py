"""Gather all that one run has for a destination into one message."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from webmine.alerts.matching import AlertMatcher
from webmine.alerts.wording import inert, link_of, name_of, shown_value
from webmine.config.alerts import Alert
from webmine.store import runs
from webmine.store.history import changes_in, last_value
from webmine.values.columns import Record
from webmine.wording import plural

if TYPE_CHECKING:
    from sqlalchemy import Connection

MESSAGE_VERSION = 1
ENTRIES_KEPT = 50
_ROOM_FOR_THE_END = 40


@dataclass
class Digest:
    """A message. `entries` has the first of its `total` parts, each a few lines."""

    title: str
    entries: list[str] = field(default_factory=list)
    total: int = 0
    version: int = MESSAGE_VERSION

    def add(self, *lines: str) -> None:
        self.total += 1
        if len(self.entries) < ENTRIES_KEPT:
            self.entries.append("\n".join(filter(None, lines)))

    def body(self, room: int = 30_000) -> str:
        """Return as many whole entries as fit, and say how many do not."""
        shown, used = self.entries[:1], sum(map(len, self.entries[:1]))
        for entry in self.entries[1:]:
            used += len(entry) + 2
            if used > room - _ROOM_FOR_THE_END:
                break
            shown.append(entry)
        rest = [f"… and {self.total - len(shown):,} more"] if self.total > len(shown) else []
        return "\n\n".join(shown + rest)[:room]


def of_changes(
    connection: "Connection",
    run: runs.StoredRun,
    alerts: Sequence[Alert],
    only_keys: Collection[int] | None = None,
) -> dict[str, Digest]:
    """Return a digest for each destination. To a first run, everything is new and nothing news."""
    matchers = [AlertMatcher(alert, run.columns) for alert in alerts if alert.when != "broken"]
    if not (matchers and run.in_history and runs.before(connection, run, 1)):
        return {}
    digests: dict[str, Digest] = {}
    earlier_value = partial(last_value, connection, run.dataset, run.id)
    for change in changes_in(connection, run.id, run.ignored):
        if only_keys is not None and change.key_hash not in only_keys:
            continue
        said: dict[str, dict[str, None]] = {}
        for matcher in matchers:
            for phrase in matcher.phrases(change, earlier_value):
                for destination in matcher.alert.to:
                    said.setdefault(destination, {})[phrase] = None
        record = change.new or change.old or {}
        for destination, phrases in said.items():
            digest, name = digests.setdefault(destination, Digest("")), name_of(record, run.key)
            first, link = next(iter(phrases)), link_of(record, run.key)
            if change.kind == "changed":
                digest.add(name, *(f"  {phrase}" for phrase in phrases), link)
            else:
                digest.add(f"{first.capitalize()}: {name}{_price_of(record)}", link)
            summary = f"{name}, {first}" if digest.total == 1 else plural(digest.total, "alert")
            digest.title = f"{inert(run.dataset)}: {summary}"
    return digests


def breakage_of(run: runs.StoredRun) -> str | None:
    """Say why a run shows its config to be broken. A few failed pages do not."""
    drift = run.details.get("drift", {})
    is_bad = run.status == "failed" or drift.get("findings")
    is_being_repaired = drift.get("proposal", {}).get("passes")
    is_of_no_account = run.in_history or is_being_repaired or run.details.get("offline")
    return run.message if is_bad and not is_of_no_account else None


def is_broken_after(run: runs.StoredRun) -> bool | None:
    """Return None for a run that shows neither that its config is broken nor that it works."""
    if run.in_history:
        return False
    return None if breakage_of(run) is None else True


def health_destinations(alerts: Iterable[Alert]) -> list[str]:
    """Return who is told that the config is broken, and that it works again."""
    return list(dict.fromkeys(to for alert in alerts if alert.when == "broken" for to in alert.to))


def of_health(dataset: str, cause: str | None) -> Digest:
    """With no `cause`, the config works again."""
    digest = Digest(f"{inert(dataset)} {'works again' if cause is None else 'is broken'}")
    lines = (cause or "Its last run has ended well.").splitlines()[:12]
    digest.add(*(inert(line[:300]) for line in lines))
    return digest


def of_entries(entries: Iterable[Record]) -> Digest:
    digest = Digest("")
    for entry in entries:
        title, feed = shown_value(entry["title"]), shown_value(entry["feed_title"] or entry["feed"])
        digest.add(f"{title} ({feed})", link_of(entry, ()))
        many = f"{digest.total:,} new feed entries"
        digest.title = f"{feed}: {title}" if digest.total == 1 else many
    return digest


def _price_of(record: dict[str, Any]) -> str:
    return f", {shown_value(record['price'], True)}" if record.get("price") is not None else ""
