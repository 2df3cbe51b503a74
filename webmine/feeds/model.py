"""A feed and its entries, the same for every format. Times are aware, and in UTC."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Literal, TypeAlias

from webmine.values.columns import Column, Record

FeedFormat: TypeAlias = Literal["rss", "rdf", "atom", "json"]

# The keys of `Entry.as_record`.
ENTRY_COLUMNS = (
    Column("title"),
    Column("url", "url"),
    Column("published", "datetime"),
    Column("updated", "datetime"),
    Column("author"),
    Column("summary", "html"),
    Column("content", "html"),
    Column("categories", many=True),
    Column(
        "enclosures",
        many=True,
        children=(Column("url", "url"), Column("type"), Column("length", "integer")),
    ),
    Column("id"),
)
STORED_ENTRY_COLUMNS = (
    *ENTRY_COLUMNS,
    *(Column("found", "datetime"), Column("feed", "url"), Column("feed_title")),
)


@dataclass(frozen=True, slots=True)
class Enclosure:
    """A file that is attached to an entry, such as a podcast's audio.

    :param url: Its absolute URL.
    :param type: Its media type, if the feed gives one.
    :param length: Its size in bytes, if the feed gives one.
    """

    url: str
    type: str | None = None
    length: int | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of a feed. A value that the feed does not give is None, or an empty tuple.

    :param id: The publisher's identifier, such as RSS's `guid`. It may change or be reused.
    :param title: The title, as plain text.
    :param link: The absolute URL of the entry's page.
    :param published: When it was published, or else last updated, in UTC.
    :param updated: When it was last updated, in UTC.
    :param author: The author's name.
    :param summary: The short text, as sanitised HTML.
    :param content: The full text, as sanitised HTML.
    :param categories: Its categories or tags.
    :param enclosures: Its attached files.
    """

    id: str | None = None
    title: str | None = None
    link: str | None = None
    published: datetime | None = None
    updated: datetime | None = None
    author: str | None = None
    summary: str | None = None
    content: str | None = None
    categories: tuple[str, ...] = ()
    enclosures: tuple[Enclosure, ...] = ()
    # Stored entries are known by hashes of their title and body. Where either is now read in a
    # better way than when the hashes were defined, these hold the reading that is hashed.
    _hashed_title: str | None = field(default=None, repr=False, compare=False)
    _hashed_body: str | None = field(default=None, repr=False, compare=False)

    def as_record(self) -> Record:
        """Return the entry as a dict of JSON values, in which the link is called `url`."""
        return {
            "title": self.title,
            "url": self.link,
            "published": iso(self.published),
            "updated": iso(self.updated),
            "author": self.author,
            "summary": self.summary,
            "content": self.content,
            "categories": list(self.categories),
            "enclosures": [asdict(enclosure) for enclosure in self.enclosures],
            "id": self.id,
        }


@dataclass(frozen=True, slots=True)
class Feed:
    """A parsed feed, the same for every format. A value that it does not give is None or empty.

    :param format: `rss`, `rdf`, `atom` or `json`.
    :param title: The title, as plain text.
    :param link: The URL of the site's page.
    :param self_link: The URL that the feed gives as its own.
    :param description: The description, as plain text.
    :param language: The language tag, as the feed writes it.
    :param published: When it was published, in UTC.
    :param updated: When it last changed, in UTC.
    :param ttl: The seconds that the publisher asks readers to wait between polls.
    :param skip_hours: The hours, in UTC, in which the publisher asks for no poll.
    :param skip_days: The weekdays on which the publisher asks for no poll. Monday is 0.
    :param entries: The entries, in the feed's order.
    :param well_formed: False if the document could be read only after repair.
    """

    format: FeedFormat
    title: str | None = None
    link: str | None = None
    self_link: str | None = None
    description: str | None = None
    language: str | None = None
    published: datetime | None = None
    updated: datetime | None = None
    ttl: int | None = None
    skip_hours: tuple[int, ...] = ()
    skip_days: tuple[int, ...] = ()
    entries: tuple[Entry, ...] = ()
    well_formed: bool = True


def iso(moment: datetime | None) -> str | None:
    return None if moment is None else moment.isoformat(timespec="seconds")


def iso_at(seconds: float | None) -> str | None:
    return None if seconds is None else iso(datetime.fromtimestamp(seconds, UTC))
