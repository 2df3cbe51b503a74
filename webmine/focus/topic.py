"""The topic file: what to look for, where, and at what cost."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
import regex
from pydantic import BeforeValidator, field_validator

from webmine.config.model import Politeness
from webmine.config.sources import read_source
from webmine.config.validation import Model, as_list, lower_case, newer_version, problem, validate
from webmine.errors import InputError
from webmine.page.urls import is_web_url, without_user
from webmine.values.editing import REGEX_SECONDS

TOPIC_VERSION = 1
MAX_BUDGET = 100_000
MAX_EXAMPLES = 1_000
MAX_DOWNLOAD_LEVELS = 5

StrategyName = Literal["learner", "cg", "ecg", "best-first", "bfs"]
_Entry = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1)]
_Entries = Annotated[list[_Entry], BeforeValidator(as_list)]
_compiled = lru_cache(maxsize=256)(regex.compile)


def _web_urls(urls: list[str]) -> list[str]:
    for index, url in enumerate(urls):
        if not is_web_url(url):
            raise problem(f'"{without_user(url)}" is not an http(s) URL', index)
    return urls


_WebUrls = Annotated[_Entries, pydantic.AfterValidator(_web_urls)]


class Search(Model):
    """The sources of the meta search."""

    searxng: _WebUrls = []
    """The addresses of SearXNG instances."""
    brave: str | None = None
    """A Brave Search key, written as `${env:NAME}`."""
    ddgs: bool = False
    hits: int = pydantic.Field(20, ge=1, le=200)
    """How many hits to take from each source, and from all of them merged."""

    @field_validator("brave")
    @classmethod
    def _check_key(cls, written: str) -> str:
        if not re.fullmatch(r"\$\{env:\w+\}", written):
            raise problem('keep the key in a variable, and write its name: "${env:BRAVE_KEY}"')
        return written


class ResultDownload(Model):
    """Save the results in full. `true`, a number of levels or a folder stand for this object."""

    folder: str | None = None
    """Absent: `<name>-files`."""
    levels: int = pydantic.Field(1, ge=0, le=MAX_DOWNLOAD_LEVELS)
    """How many links to follow from a result, on its server."""
    budget: int | None = pydantic.Field(None, ge=0)
    """The part of the topic's budget that is kept for this. Absent: a quarter."""


class Topic(Model):
    """A description of the pages that a focused crawl is to find."""

    version: int = pydantic.Field(TOPIC_VERSION, ge=1)
    name: str = pydantic.Field("topic", max_length=200)
    """Names the history in the store. Absent: the file's name."""
    description: str | None = None
    examples: _Entries = pydantic.Field([], max_length=MAX_EXAMPLES)
    """URLs, or HTML, text and PDF files, or folders of them."""
    negatives: _Entries = pydantic.Field([], max_length=MAX_EXAMPLES)
    """Pages that look alike but are not wanted."""
    model: str | None = None
    """A saved model, in place of examples or beside them."""
    query: str | None = pydantic.Field(None, max_length=400)
    search: Search | None = None
    start: _WebUrls = []
    allow: _Entries = []
    """Regexes, of which a URL must match one to be crawled. Examples and negatives are exempt."""
    budget: int = pydantic.Field(500, ge=1, le=MAX_BUDGET)
    """The most requests to send, apart from those for robots.txt."""
    wanted: int | None = pydantic.Field(None, ge=1)
    """Stop at this many results."""
    min_score: float = pydantic.Field(0.5, ge=0, le=1)
    strategy: Annotated[StrategyName, BeforeValidator(lower_case)] = "learner"
    download: ResultDownload | None = None
    politeness: Politeness = pydantic.Field(default_factory=Politeness)

    def allows(self, url: str) -> bool:
        return not self.allow or any(_matches(pattern, url) for pattern in self.allow)

    @property
    def crawl_budget(self) -> int:
        """What is left of the budget when the downloads have their part."""
        if self.download is None or not self.download.levels:
            return self.budget
        kept = self.download.budget
        return self.budget - (self.budget // 4 if kept is None else kept)

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _check_kind_first(cls, written: Any, build: Any) -> Any:
        if cause := newer_version(written, TOPIC_VERSION):
            raise problem(cause, "version")
        if isinstance(written, dict) and "scraping" in written:
            raise problem('this is no topic, but a config for the spider "generic"')
        return build(written)

    @pydantic.model_validator(mode="after")
    def _check_whole(self) -> Self:
        if not (self.examples or self.query or self.model):
            raise problem('a topic needs "examples", a "query" or a "model"')
        for index, url in enumerate(self.start):
            if not self.allows(url):
                raise problem(f'"allow" does not match {url}', "start", index)
        needed = len({entry for entry in self.examples + self.negatives if is_web_url(entry)})
        if self.crawl_budget <= needed:
            cause = f"leaves {max(self.crawl_budget, 0)} requests for the crawl"
            raise problem(f"{cause}, and reading the examples takes {needed}", "budget")
        return self

    @field_validator("allow")
    @classmethod
    def _check_allow(cls, patterns: list[str]) -> list[str]:
        for index, pattern in enumerate(patterns):
            try:
                _compiled(pattern)
            except (regex.error, RecursionError, OverflowError) as error:
                raise problem(f"is not a valid regex: {error}", index) from None
        return patterns

    @field_validator("download", mode="before")
    @classmethod
    def _read_short_download(cls, written: Any) -> Any:
        if isinstance(written, bool):
            return {} if written else None
        if isinstance(written, int | str):
            is_number = str(written).lstrip("-").isdigit()
            return {"levels" if is_number else "folder": written}
        return written


def is_topic(source: str | os.PathLike[str]) -> bool:
    """Tell a topic from a config or a wrapper, even if it has mistakes. Raises InputError."""
    document = read_source(source).document
    keys = {key.strip().lower() for key in document} if isinstance(document, dict) else set()
    return "scraping" not in keys and bool(keys & {"examples", "query", "model"})


def load_topic(source: str | os.PathLike[str] | dict[str, Any], **replaced: Any) -> Topic:
    """Read a topic from a path, a name in `configs/` or JSON, with some keys `replaced`.

    The files that it names are then absolute: relative ones lie beside the topic.
    """
    document, label, name, folder = read_source(source)
    if isinstance(document, dict):
        if replaced.get("model"):
            replaced["model"] = str(Path(replaced["model"]).resolve())
        kept = {
            key: value for key, value in document.items() if key.strip().lower() not in replaced
        }
        document = kept | replaced
    topic = validate(Topic, document, label)

    def located(entry: str) -> str:
        return entry if "://" in entry else os.path.abspath(folder / os.path.expanduser(entry))  # noqa: PTH100, PTH111 (never raise)

    is_named = "name" in topic.model_fields_set or label == "config"
    return topic.model_copy(
        update={
            "name": topic.name if is_named else name,
            "examples": [located(entry) for entry in topic.examples],
            "negatives": [located(entry) for entry in topic.negatives],
            "model": located(topic.model) if topic.model else None,
        }
    )


def _matches(pattern: str, url: str) -> bool:
    try:
        return bool(_compiled(pattern).search(url, timeout=REGEX_SECONDS))
    except TimeoutError:
        cause = f'the regex "{pattern}" ran for more than {REGEX_SECONDS:g} s on {url}'
        raise InputError(f"allow: {cause}") from None
