"""A record's own page: which it is, and whether an answer is that page."""

import re
from collections.abc import Container, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from webmine.errors import PageError
from webmine.extractors.step_rules import StepRules
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.urls import is_web_url, page_key, site_of
from webmine.rules import Rules
from webmine.values.hashing import hash_bytes

# A record is looked for on its page by the beginnings of its longest texts.
_TEXTS_SOUGHT, _CHARACTERS_SOUGHT = 2, 40

_WORD = re.compile(r"[^\W_]+")


def page_hash(url: str) -> int:
    return hash_bytes(page_key(url).encode(errors="replace"))


class OwnPages:
    """Tells which page is a record's own, for the records of one config."""

    def __init__(self, rules: Rules) -> None:
        last_steps = [step for step in rules.steps.values() if not step.next]
        self._last_page_is_own = not any(step.step.paginate for step in last_steps)
        # Without a plain GET, a page's address alone does not give its record.
        self.can_ask_last_page = not any(map(_sends_data, last_steps))
        self.last_step = last_steps[0] if len(last_steps) == 1 else None
        self.key = rules.config.key
        self._link_names = [*self.key, "url"]

    def last_page(self, record: Mapping[str, Any]) -> str | None:
        """Return the page that the record was read from, unless that is a paged list."""
        return _web_url(record.get("_url")) if self._last_page_is_own else None

    def link(self, record: Mapping[str, Any]) -> str | None:
        """Return the record's link, if it stays on the site."""
        source = _web_url(record.get("_url"))
        urls = filter(None, (_web_url(record.get(name)) for name in self._link_names))
        return next((url for url in urls if source and site_of(url) == site_of(source)), None)

    def to_ask(self, record: Mapping[str, Any], read: Container[int]) -> str | None:
        """Return the page that can tell whether the record is there. `read` are the run's pages."""
        last_page = self.last_page(record) if self.can_ask_last_page else None
        urls = filter(None, (last_page, self.link(record)))
        return next((url for url in urls if page_hash(url) not in read), None)

    def hashes(self, record: Mapping[str, Any]) -> set[int]:
        """Return the hashes of the addresses by which a crawl may have reached the record."""
        urls = filter(None, (self.last_page(record), self.link(record)))
        return set(map(page_hash, urls))


def is_same_page(asked: str, answered: str) -> bool:
    """A redirect that keeps the last part of the address, such as an id, only renames a page."""
    if asked == answered:
        return True
    before, after = urlsplit(page_key(asked)), urlsplit(page_key(answered))
    name = before.path.rstrip("/").rpartition("/")[2].rsplit(".", 1)[0]
    values = [value for _, value in parse_qsl(before.query)]
    wanted = set(_words(" ".join(values) or name))
    # An address in a parameter is where a sign-in form will lead back to.
    kept = [value for _, value in parse_qsl(after.query) if "/" not in value or value in values]
    return wanted <= set(_words(" ".join([after.path, *kept])))


def leads_up(asked: str, answered: str) -> bool:
    """Tell whether a page redirects to one above it, as shops do with what they no longer sell."""
    before, after = urlsplit(asked), urlsplit(answered)
    folder = after.path.rstrip("/") + "/"
    is_above = before.path.startswith(folder) and not after.query
    return is_above and site_of(asked) == site_of(answered) and not is_same_page(asked, answered)


def shows(page: Page, record: Mapping[str, Any]) -> bool:
    """Tell whether the page shows the record. One that has no text counts as shown."""
    texts = [
        value
        for name, value in record.items()
        if isinstance(value, str) and not name.startswith("_") and not is_web_url(value)
    ]
    sought = [
        " ".join(_words(text[:_CHARACTERS_SOUGHT]))
        for text in sorted(texts, key=len, reverse=True)[:_TEXTS_SOUGHT]
    ]
    try:
        shown = " ".join(_words(visible_text(page.root)))
    except PageError:
        return False
    return not sought or any(text in shown for text in sought)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _web_url(value: object) -> str | None:
    return value if isinstance(value, str) and is_web_url(value) else None


def _sends_data(step: StepRules) -> bool:
    return bool(step.step.form or step.step.method or step.step.body is not None)
