"""The `item` extractor: the one item of a page of any site, with no selectors."""

from collections.abc import Iterator
from typing import Any

from webmine.config.steps import Step
from webmine.config.validation import Model, validate_part
from webmine.errors import ConfigError, InputError
from webmine.extractors.css import checked
from webmine.extractors.fixed_fields import FixedFields
from webmine.learning.garbage_collection import collection_paused
from webmine.learning.items.evidence import Evidence
from webmine.learning.items.labelled_values import LabelledValues
from webmine.learning.items.reading import Item, item_in
from webmine.learning.kinds import KINDS, STANDARD_COLUMNS, checked_kind
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.values.columns import Column
from webmine.values.conventions import Conventions


class ItemOptions(Model):
    """The `options` of a step that uses the item extractor."""

    kind: str | None = None
    """The kind of item, such as `product`. Absent: each page decides."""
    title: str | None = None
    """CSS for the item's heading. A page that has it is read as `kind`, whatever it looks like."""


class ItemExtractor:
    """Reads one record from a page that is about one item, and none from any other page."""

    def __init__(self, step: Step) -> None:
        options = validate_part(ItemOptions, step.options, "options")
        self._title = options.title and checked(compile_css, options.title, "options", "title")
        try:
            self._kind = checked_kind(options.kind)
        except InputError as error:
            raise ConfigError(str(error), ["options", "kind"]) from None
        asked = [name.strip().lower() for f in step.data for name in f.find or [f.field]]
        self._names = list(dict.fromkeys(asked)) or list(KINDS.get(self._kind or "", ()))
        columns = [STANDARD_COLUMNS.get(name) or Column(name) for name in self._names]
        self._fixed = FixedFields(step, columns, {})
        self.fields = self._fixed.fields
        self.conventions = Conventions()

    def extract(self, page: Page) -> Iterator[dict[str, Any]]:
        headings = self._title.select(page.root) if self._title else []
        title = next(filter(None, map(visible_text, headings)), None)
        with collection_paused():
            evidence = Evidence(page, conventions=self.conventions)
            item = item_in(evidence, self._kind, is_known=title is not None)
        if item and title:
            item.values["title"] = title
            page.remarks.pop("item title", None)
        if item is None:
            page.remarks["item"] = (
                f"it gave no record, as it shows no single {self._kind or 'item'}"
            )
        elif not self._names:
            yield item.values
        else:
            yield self._fixed.pick(self._values(item, evidence))

    def _values(self, item: Item, evidence: Evidence) -> dict[str, Any]:
        values = dict(item.values)
        if seconds := values.get("total_time"):
            values["total_time"] = f"PT{seconds}S"  # a bare number is no duration
        if own_words := [name for name in self._names if name not in values]:
            labelled = LabelledValues(evidence, item.kind)
            values |= {name: labelled.get(name) for name in own_words}
        return values
