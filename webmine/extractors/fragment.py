"""Records from a piece of HTML that a page's script would insert, bare or inside a JSON answer."""

import re
from collections.abc import Iterator
from typing import Any

from webmine.config.steps import Step
from webmine.config.validation import Model, validate_part
from webmine.errors import ConfigError, PageError
from webmine.extractors.css import CssExtractor
from webmine.extractors.json import JsonExtractor
from webmine.extractors.json_fields import Expression
from webmine.page.page import Page
from webmine.page.urls import is_web_url

# Outside a table, a parser drops these tags.
_STARTS_WITH_ROW = re.compile(r"(?:\s|<!--.*?-->)*+<(?:tr|tbody|thead)[\s>]", re.I | re.DOTALL)
# Turbo Streams and htmx wrap what is to be inserted.
_WRAPPER_TAG = re.compile(r"</?(?:turbo-stream|template)\b[^<>]*>", re.IGNORECASE)
_IS_DOCUMENT = re.compile(r"<(?:!doctype|html|body)\b", re.IGNORECASE)


class FragmentOptions(Model):
    """The `options` of a step with the fragment extractor."""

    html: str | None = None
    """JMESPath for the HTML in a JSON answer: a text, or a list of texts."""
    base: str | None = None
    """The page that the fragment is meant for. Its links are relative to this URL."""


class FragmentExtractor:
    """Reads a fragment as the css extractor reads a page."""

    # An empty answer is how such a list ends.
    ends_with_blank_page = True

    def __init__(self, step: Step) -> None:
        self._options = options = validate_part(FragmentOptions, step.options, "options")
        if options.base and not is_web_url(options.base):
            raise ConfigError("should be an http or https URL", ["options", "base"])
        self._css = CssExtractor(step.model_copy(update={"options": {}}))
        self._html = Expression(options.html, "options", "html") if options.html else None
        self._json = JsonExtractor(Step())
        # With this, the `find` and `more` of `paginate` are JMESPath.
        self.documents = self._documents if options.html else None

    def extract(self, page: Page) -> Iterator[dict[str, Any]]:
        return self._css.extract(self.as_page(page))

    def as_page(self, answer: Page) -> Page:
        """Return the answer's HTML as a page of its own."""
        markup = self._markup(answer)
        if not _IS_DOCUMENT.search(markup, 0, 1_000):
            markup = _WRAPPER_TAG.sub("", markup)
            markup = f"<table>{markup}</table>" if _STARTS_WITH_ROW.match(markup) else markup
        page = Page(answer.url, markup.encode("utf-8", "replace"), forced_encoding="utf-8")
        page.link_base = self._options.base or answer.link_base
        page.remarks = answer.remarks
        return page

    def _documents(self, answer: Page) -> list[Any]:
        """The list's first page may be a whole HTML page, and only the later ones JSON."""
        return [] if answer.text.lstrip().startswith("<") else self._json.documents(answer)

    def _markup(self, answer: Page) -> str:
        documents = self._documents(answer) if self._html else []
        if not (self._html and documents):
            return answer.text
        found = self._html.search(documents[0])
        if not found and isinstance(documents[0], dict) and documents[0].get("error"):
            raise PageError(f"the API answered with an error: {documents[0]['error']!s:.200}")
        pieces = found if isinstance(found, list) else [found]
        return "".join(piece for piece in pieces if isinstance(piece, str))
