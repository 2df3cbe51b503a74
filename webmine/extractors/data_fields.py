"""Read one field of a css step from the page's metadata, or from the JSON in its scripts."""

from contextlib import suppress
from typing import Any
from weakref import ref

from webmine.config.fields import Field
from webmine.config.steps import Step
from webmine.errors import ConfigError, PageError
from webmine.extractors.registry import find_extractor
from webmine.page.page import Page

# A page gives the field one value, so a product's variants are not records of their own.
_DEFAULT_OPTIONS: dict[str, dict[str, Any]] = {
    "metadata": {"variants": False},
    "json": {"script": "script"},
}


class DataFieldReader:
    """Runs a field's own `extractor`, and takes the first value that it gives."""

    def __init__(self, field: Field, path: tuple[str | int, ...]) -> None:
        name = field.extractor or "json"
        inner = field.model_copy(update={"extractor": None, "options": {}})
        options = _DEFAULT_OPTIONS[name] | field.options
        step = Step.model_construct(extractor=name, options=options, data=[inner])
        try:
            self._extractor = find_extractor(name, {})(step)
        except ConfigError as error:
            below = error.path[2:] if error.path[:1] == ("data",) else error.path
            raise ConfigError(error.cause, (*path, *below)) from None
        self._field = field
        self._last: tuple[ref[Page], Any] | None = None

    def read(self, page: Page) -> Any:
        """Every record of a page gets the same value, which is read once."""
        last = self._last
        if last is None or last[0]() is not page:
            last = self._last = ref(page), self._first_value(page)
        return last[1]

    def _first_value(self, page: Page) -> Any:
        # A page without the data lacks this field, and still has its others.
        with suppress(PageError):
            for record in self._extractor.extract(page):
                if (value := record[self._field.field]) not in (None, "", []):
                    return value
        return [] if self._field.many else None
