"""The errors that webmine raises on purpose. Each message is written for the user."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webmine.run.verdict import Verdict


class Exit(IntEnum):
    """What a command's exit code means."""

    DONE = 0
    BAD_INPUT = 2
    FAILED = 3
    PARTIAL = 4


class WebmineError(Exception):
    """The root of every error that is shown as a message, with no traceback."""

    exit_code = Exit.FAILED


class InputError(WebmineError):
    """An argument or a file from the user is wrong."""

    exit_code = Exit.BAD_INPUT


class ConfigError(InputError):
    """Rules are wrong. `path` leads to the place in their JSON."""

    def __init__(self, cause: str, path: Iterable[str | int] = ()) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = tuple(path)


class SelectorError(InputError):
    """A CSS selector or an XPath expression cannot be understood."""


class MissingExtraError(InputError):
    """A feature needs an optional group of libraries that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra. "
            f"In your clone of webmine, run: pip install '.[{extra}]'"
        )


class PageError(WebmineError):
    """One page cannot be read. It costs that page, never the crawl."""


class ForeignPageError(PageError):
    """The page is not of the kind that the rules describe, and is skipped."""


class UnreadableValueError(WebmineError):
    """A text cannot be read as the type that its field declares."""


class OutputError(WebmineError):
    """Records cannot be written."""


class StoreError(WebmineError):
    """The store cannot be opened or written."""


class CrawlError(WebmineError):
    """A crawl that `webmine.crawl` ran has failed. `verdict` is None if it ended with none."""

    def __init__(self, cause: str, verdict: "Verdict | None" = None) -> None:
        super().__init__(cause)
        self.verdict = verdict


class PartialResultWarning(UserWarning):
    """A crawl that `webmine.crawl` ran has records, but some may be missing or wrong."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence to append to a message, or nothing when no known word is close."""
    close = get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""
