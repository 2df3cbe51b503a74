"""The feeds that are watched: add, find, list and remove them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from webmine.errors import InputError
from webmine.feeds.addresses import feed_address
from webmine.feeds.logins import FeedLogin
from webmine.feeds.model import iso_at
from webmine.feeds.opml import Subscription
from webmine.page.urls import page_key, without_user
from webmine.policies import feed_life
from webmine.policies.feed_life import Life
from webmine.store.database import insert
from webmine.store.postgresql import advisory_lock
from webmine.store.schema import feed_addresses, feed_entries, feeds
from webmine.values.columns import Record
from webmine.values.hashing import stable_hash

# The values of `found_by` for a feed that the feeds spider did not find. They are stored.
IMPORTED = "import"
SEEN_IN_CRAWL = "ride-along"

# This lock keeps two workers from adding the same feed at once.
ADDING_LOCK = 0x6665656473  # "feeds"
_FEEDS_PER_QUERY = 500
_METADATA = ("title", "link", "description", "language", "format", "published", "updated")

_BY_ID = feeds.select().where(feeds.c.id == sa.bindparam("feed_id"))
_BY_ID_LOCKED = _BY_ID.with_for_update()
_ID_AT = sa.select(feed_addresses.c.feed_id).where(feed_addresses.c.key == sa.bindparam("wanted"))
_UPDATE = feeds.update().where(feeds.c.id == sa.bindparam("feed_id"))


@dataclass(frozen=True)
class StoredFeed:
    """A watched feed, as a row of the `feeds` table."""

    id: int
    url: str
    may_be_private: bool
    life: Life
    about: dict[str, Any]
    completeness: float = 0.0
    entry_count: int = 0
    body_hash: int | None = None
    fingerprint: int | None = None
    self_key: int | None = None
    grown_in: int | None = None
    reported_in: int | None = None
    reported_by: int | None = None

    @property
    def is_only_sighted(self) -> bool:
        return self.life.read_at is None and self.about.get("found_by") == SEEN_IN_CRAWL

    @property
    def login(self) -> FeedLogin | None:
        """The credentials. They are not in `url`, which is shown."""
        return FeedLogin.from_json(self.about.get("login"))

    @property
    def subscription(self) -> Subscription:
        title, link, folder = map(self.about.get, ("title", "link", "folder"))
        return Subscription(self.url, title, link, folder)

    def quality(self, now: float) -> float:
        return feed_life.quality(self.life, self.completeness, now)

    def description(self) -> Record:
        return {
            "url": self.url,
            **{name: self.about.get(name) for name in _METADATA},
            "entries": self.entry_count,
            "last_post": iso_at(self.life.posts[-1] if self.life.posts else None),
            **{name: self.about.get(name) for name in ("found_by", "found_on")},
        }

    def as_record(self, now: float) -> Record:
        life = self.life
        return {
            "id": self.id,
            **self.description(),
            "folder": self.about.get("folder"),
            "state": life.state,
            "quality": round(self.quality(now), 3),
            "freshness": round(feed_life.freshness(life, now), 3),
            "posts_per_day": round(feed_life.posts_per_day(life, now), 3),
            "checked": iso_at(life.checked_at),
            "next_poll": None if life.state == "gone" else iso_at(life.due_at),
            "failures": life.failures,
            "error": life.error,
        }


def list_feeds(connection: sa.Connection, now: float, state: str | None = None) -> list[StoredFeed]:
    """Return the feeds, the highest quality first."""
    query = feeds.select() if state is None else feeds.select().where(feeds.c.state == state)
    found = map(_feed, connection.execute(query))
    return sorted(found, key=lambda feed: (-feed.quality(now), feed.id))


def next_due(
    connection: sa.Connection, after_id: int, now: float, everything: bool = False
) -> tuple[list[StoredFeed], int | None]:
    """Return some feeds that are due, and the `after_id` for more, which is None at the end."""
    query = feeds.select().where(feeds.c.id > after_id, feeds.c.state != "gone")
    query = query if everything else query.where(feeds.c.due_at <= now)
    found = list(map(_feed, connection.execute(query.order_by(feeds.c.id).limit(_FEEDS_PER_QUERY))))
    due = [feed for feed in found if feed_life.is_due(feed.life, now, everything)]
    return due, found[-1].id if found else None


def overview(connection: sa.Connection) -> tuple[int, float | None]:
    """Return how many feeds are watched, and when the first is due."""
    query = sa.select(sa.func.count(), sa.func.min(feeds.c.due_at)).where(feeds.c.state != "gone")
    count, first = connection.execute(query).one()
    return count, first


def get(connection: sa.Connection, feed_id: int, lock: bool = False) -> StoredFeed | None:
    row = connection.execute(_BY_ID_LOCKED if lock else _BY_ID, {"feed_id": feed_id}).first()
    return None if row is None else _feed(row)


def at_address(connection: sa.Connection, url: str, lock: bool = False) -> StoredFeed | None:
    feed_id = connection.scalar(_ID_AT, {"wanted": _key_of(url)})
    return None if feed_id is None else get(connection, feed_id, lock)


def find(connection: sa.Connection, name: str) -> StoredFeed:
    """Return the feed with this id, address or title. Raises `InputError`."""
    is_id = name.isascii() and name.isdigit() and len(name) < 18
    url = feed_address(name)
    if is_id and (feed := get(connection, int(name))):
        return feed
    if not is_id and url and (feed := at_address(connection, url)):
        return feed
    rows = connection.execute(sa.select(feeds.c.id, feeds.c.about["title"].as_string()))
    ids = [feed_id for feed_id, title in rows if (title or "").casefold() == name.casefold()]
    if len(ids) > 1:
        listed = ", ".join(map(str, sorted(ids)[:10]))
        raise InputError(
            f'{len(ids):,} feeds have the title "{name}"; name one by its id: {listed}'
        )
    if ids and (feed := get(connection, ids[0])):
        return feed
    shown = without_user(name)
    raise InputError(f'no feed has the id, address or title "{shown}"; see `webmine feeds list`')


def subscribe(
    connection: sa.Connection,
    subscriptions: Iterable[Subscription],
    now: float,
    found_on: str | None = None,
    may_be_private: bool = True,
) -> list[Subscription]:
    """Watch the feeds that are not known yet, and return those.

    With `found_on`, another crawl saw them on that page. Without it the user asked for them, which
    also revives a feed that is gone, or whose address comes with a new login.
    """
    advisory_lock(connection, ADDING_LOCK)
    added = []
    for wanted in subscriptions:
        known = at_address(connection, wanted.url, lock=True)
        login = FeedLogin.of(wanted.url, wanted.names_variables)
        given = {"login": login.to_json()} if login else {}
        if known is None:
            # Readers export the address as the title of a feed that has none.
            title = None if wanted.title == wanted.url else wanted.title
            about = {"title": title, "link": wanted.link, "folder": wanted.folder}
            about |= {"found_by": SEEN_IN_CRAWL if found_on else IMPORTED, "found_on": found_on}
            add(connection, wanted.url, about | given, may_be_private, now)
            added.append(wanted)
        elif not found_on and (known.life.state == "gone" or login not in (None, known.login)):
            life = feed_life.revived(known.life, now)
            update(connection, replace(known, life=life, about=known.about | given))
            added.append(wanted)
    return added


def remove(connection: sa.Connection, feed_id: int) -> None:
    connection.execute(feeds.delete().where(feeds.c.id == feed_id))
    for table in (feed_entries, feed_addresses):
        connection.execute(table.delete().where(table.c.feed_id == feed_id))


def add(
    connection: sa.Connection, url: str, about: dict[str, Any], may_be_private: bool, now: float
) -> StoredFeed:
    login = FeedLogin.of(url)
    about = {"login": login and login.to_json()} | about
    feed = StoredFeed(0, without_user(url), may_be_private, Life(added_at=now, due_at=now), about)
    feed_id = connection.execute(feeds.insert().returning(feeds.c.id), _row(feed)).scalar_one()
    add_addresses(connection, feed_id, [url])
    return replace(feed, id=feed_id)


def add_addresses(connection: sa.Connection, feed_id: int, urls: Iterable[str]) -> None:
    rows = [{"key": _key_of(url), "feed_id": feed_id, "url": without_user(url)} for url in urls]
    connection.execute(insert(connection, feed_addresses).on_conflict_do_nothing(), rows)


def update(connection: sa.Connection, feed: StoredFeed) -> None:
    connection.execute(_UPDATE, {**_row(feed), "feed_id": feed.id})


def _key_of(url: str) -> int:
    return stable_hash(page_key(without_user(url)))


def _row(feed: StoredFeed) -> dict[str, Any]:
    life = feed.life
    values = {**vars(feed), "life": vars(life), "state": life.state, "due_at": life.due_at}
    del values["id"]
    return values


def _feed(row: sa.Row[Any]) -> StoredFeed:
    values = row._asdict()
    del values["state"], values["due_at"]
    return StoredFeed(**{**values, "life": Life(**values["life"])})
