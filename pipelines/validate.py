"""Drop items that lack a required field."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from webmine.crawler_component import CrawlerComponent
from webmine.run.item_processor import never_waits
from webmine.run.visit import current_item
from webmine.values.columns import missing_required

from .declarations import Declarations
from .drops import CountedDrop


class ValidatePipeline(CrawlerComponent):
    """Drops an item that has no value in a required field."""

    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._declarations = Declarations(crawler)

    @never_waits
    def process_item(self, item: Any) -> Any:
        context = current_item.get()
        required = context.origin.required if context and context.origin else None
        if required is None:
            required = [f.column for f in self._declarations.fields_of(item) if f.required]
        if not required:
            return item
        values = item if isinstance(item, dict) else ItemAdapter(item)
        if name := missing_required(values, required):
            self._stats.inc_value(f"webmine/dropped/required/{name}")
            raise CountedDrop(self._stats, "required", f'the required field "{name}" has no value')
        return item
