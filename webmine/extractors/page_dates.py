"""Find a page's own date, from which dates that have no year are counted."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from webmine.errors import PageError
from webmine.page.page import Page
from webmine.values.conventions import YearRule
from webmine.values.json_values import find_all

_PUBLISHED = (
    'meta[property="article:published_time"], meta[itemprop="datePublished"], '
    'meta[name="date" i], meta[name="dc.date" i], meta[name="pubdate" i]'
)


class PageDates(NamedTuple):
    """When a page says that it was published, and when its server sent it."""

    published: date | None = None
    sent: date | None = None

    def counted_from(self, rule: YearRule) -> date | None:
        """An old article speaks of its own time, but a list of what is past or to come, of now."""
        if rule == "page":
            return self.published or self.sent
        return self.sent or self.published


def dates_of(page: Page) -> PageDates:
    published = next(filter(None, map(_day, _published_texts(page))), None)
    return PageDates(published, _day(page.headers.get("date")))


def _published_texts(page: Page) -> Iterator[str | None]:
    from webmine.extractors.json_ld import read_json_ld

    with suppress(PageError):
        for meta in page.root.css(_PUBLISHED):
            yield meta.attributes.get("content")
        for entity in find_all(list(read_json_ld(page.root)), dict):
            # A review's date is not the page's.
            is_remark = str(entity.get("@type")) in ("Review", "Comment")
            if isinstance(entity.get("datePublished"), str) and not is_remark:
                yield entity["datePublished"]


def _day(text: str | None) -> date | None:
    from webmine.values.times import read_feed_date

    moment = read_feed_date(text)
    return moment.date() if moment else None
