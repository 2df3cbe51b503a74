"""Hand each record to the journal, and keep known ones out of the output for `only=`."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from pydantic_core import to_json
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from webmine.crawler_component import CrawlerComponent
from webmine.errors import InputError
from webmine.evidence.news import SuspectVersions
from webmine.run.item_processor import never_waits
from webmine.run.run import run_of
from webmine.run.spider_protocol import config_spider_of
from webmine.run.visit import Visit, current_item
from webmine.store import records
from webmine.store.history import Change, current_version
from webmine.store.tokens import RecordsWithTokens
from webmine.traversal.request_state import CrawledRecord, RecordOrigin

from .drops import CountedDrop
from .hashes import Hasher

if TYPE_CHECKING:
    from sqlalchemy import Connection

_NO_ORIGIN = RecordOrigin()
_PLAIN_TYPES = frozenset({str, int, float, bool, type(None)})


class StorePipeline(CrawlerComponent):
    """Stores each item, and for `only=` drops those that an earlier run has written.

    It stands last, so that what is stored is what is exported.
    """

    def __init__(self, crawler: Crawler) -> None:
        run = run_of(crawler)
        self._only = crawler.settings.get("WEBMINE_ONLY")
        if run is None or run.store.is_scratch:
            if self._only:
                raise InputError("only= needs the store, and WEBMINE_STORE is off")
            raise NotConfigured
        self._run, self._stats, self._hasher = run, crawler.stats, Hasher(crawler)
        if self._only and not run.look_up(lambda db: records.has_history(db, run.stored.dataset)):
            self._only = None
        self._suspects: SuspectVersions | None = None
        self._with_tokens = RecordsWithTokens()
        if self._only:
            dataset, key_names = run.stored.dataset, self._hasher.key_names
            run.look_up(lambda db: self._with_tokens.load(db, dataset, key_names))

    @never_waits
    def process_item(self, item: Any) -> Any:
        context = current_item.get()
        if context is None:
            return item
        origin, visit = context.origin or _NO_ORIGIN, context.visit
        identity, key = context.hashes or self._hasher.hashes(item, context.origin, visit.url)
        data = _as_json(item)
        written = not self._only or self._is_news(identity, key, origin.incomplete, data)
        if self._only and written and visit.suspicion:
            written = not self._run.look_up(lambda db: self._is_held(db, visit, key, data))
        visit.records.append(
            records.FoundRecord(
                identity, key, origin.position, written, origin.incomplete, data, origin.listing
            )
        )
        if not written:
            raise CountedDrop(self._stats, "known", "an earlier run has written it")
        return item

    def _is_news(self, identity: int, key: int, incomplete: bool, data: str) -> bool:
        dataset, keyed = self._run.stored.dataset, bool(self._hasher.key_names)
        known = self._run.look_up(lambda db: records.is_known(db, dataset, key, identity))
        known = known or records.RecordPresence()
        if incomplete:  # its nulls stand for a page that was not read, and are no change
            return key != records.NO_KEY and not known.key and key not in self._with_tokens.keys
        if self._only == "changed" and keyed:
            is_known = known.version or self._with_tokens.has(data)
            return not (is_known or self._differs_only_where_ignored(key, data))
        return not (known.whole or key in self._with_tokens.keys or self._with_tokens.has(data))

    def _differs_only_where_ignored(self, key: int, data: str) -> bool:
        stored = self._run.stored
        if not stored.ignored:
            return False
        old = self._run.look_up(lambda db: current_version(db, stored.dataset, key))
        change = Change("changed", old, json.loads(data), stored.ignored)
        return old is not None and not change.differences

    def _is_held(self, connection: Connection, visit: Visit, key: int, data: str) -> bool:
        if self._suspects is None:
            own_pages = config_spider_of(self._run.crawler).crawl_shape.own_pages
            self._suspects = SuspectVersions(connection, self._run.stored.dataset, own_pages)
        return self._suspects.is_held(connection, visit.suspicion, visit.url, key, data)


def _as_json(item: Any) -> str:
    if type(item) is CrawledRecord and _PLAIN_TYPES.issuperset(map(type, item.values())):
        try:
            return to_json(item.copy()).decode()  # of a plain dict, four times as quick
        except ValueError:  # a lone surrogate
            pass
    data = records.encode_record(item if isinstance(item, dict) else ItemAdapter(item).asdict())
    return data if data.isascii() else data.encode(errors="backslashreplace").decode()
