"""The model of `discover`."""

from functools import cached_property
from typing import Self

from pydantic import field_validator, model_validator

from webmine.config.fields import Strings
from webmine.config.validation import Model, problem
from webmine.errors import SelectorError
from webmine.page.address_patterns import AddressPattern, SitePatterns
from webmine.page.css import compile_css

MAX_PATTERNS = 1_000


class Discover(Model):
    """The step reads a site's items, and finds them by their addresses from its start URLs."""

    items: Strings
    """Patterns for the pages that the step reads, such as `/products/*`."""
    has: str | None = None
    """CSS that an item's page has, for a site where other pages have such addresses too."""
    lists: Strings = []
    """Patterns for the pages that lead to items. Their pagers are followed."""
    sitemaps: Strings = []
    """Sitemaps or feeds that lead to items, such as `/sitemap.xml`."""
    skip: Strings = []
    """Patterns for pages and sitemaps to leave alone, though a wider pattern matches them."""
    canonical: bool = True
    """False ignores the `rel=canonical` by which a page says that it is a copy of another."""

    @cached_property
    def patterns(self) -> SitePatterns:
        return SitePatterns(self.items, self.lists, self.skip)

    @field_validator("items", "lists", "skip")
    @classmethod
    def _check_patterns(cls, texts: list[str]) -> list[str]:
        if len(texts) > MAX_PATTERNS:
            raise problem(f"has more than the limit of {MAX_PATTERNS:,} patterns")
        for index, text in enumerate(texts):
            try:
                AddressPattern(text)
            except ValueError as error:
                raise problem(str(error), index) from None
        return texts

    @model_validator(mode="after")
    def _check_selector(self) -> Self:
        try:
            compile_css(self.has or "*")
        except SelectorError as error:
            raise problem(str(error), "has") from None
        return self
