"""Pass a record through a subclass's `process_record`, which may give none, one or several."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from itemadapter import ItemAdapter, is_item
from scrapy.exceptions import CloseSpider
from scrapy.http import Response

from webmine import counters
from webmine.run.visit import Visit
from webmine.traversal.request_state import CrawledRecord, ordinal
from webmine.values.columns import Record

if TYPE_CHECKING:
    from .generic import GenericSpider

HookResult: TypeAlias = Record | Iterable[Record | None] | None


def through_hook(
    spider: GenericSpider, found: CrawledRecord, response: Response | None, visit: Visit
) -> Iterator[CrawledRecord]:
    try:
        records = _records_in(spider.process_record(dict(found), response))
    except CloseSpider:
        raise
    except Exception:  # as in a pipeline, it costs this record and not the rest of its page
        spider.logger.exception("process_record failed on a record of %s", found.get("_url"))
        visit.counts[counters.RECORDS_FAILED] += 1
        return
    if not records:
        visit.counts[counters.DROPPED_BY_HOOK] += 1
        spider.crawler.stats.inc_value(counters.as_stat(counters.DROPPED_BY_HOOK))
    origin = found.origin._replace(extracted=found)
    for index, record in enumerate(records):
        position = origin.position + (ordinal(index) if index else "")
        yield CrawledRecord.of(record, origin._replace(position=position))


def _records_in(result: Any) -> list[Record]:
    """Each is copied as it comes, since a generator may change one dict and yield it again."""
    is_one = result is None or isinstance(result, str) or is_item(result)
    records = []
    for entry in [result] if is_one or not isinstance(result, Iterable) else result:
        if entry is None:
            continue
        if not is_item(entry):
            raise TypeError(f"it gave a {type(entry).__name__}, where a record was expected")
        records.append(dict(ItemAdapter(entry)))
    return records
