"""Rules: a config or a wrapper, checked and ready to turn pages into records with no I/O."""

import hashlib
import json
import logging
import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webmine.config.files import write_json
from webmine.config.model import Config
from webmine.config.sources import read_source
from webmine.config.url_templates import PARAMETER
from webmine.config.validation import locate, validate
from webmine.errors import ConfigError, ForeignPageError, did_you_mean
from webmine.extractors.field_report import FieldReport
from webmine.extractors.registry import ExtraExtractors
from webmine.extractors.shaping import flattened, names_in
from webmine.extractors.step_rules import StepContext, StepRules
from webmine.page.page import Page
from webmine.values.columns import URL_COLUMN, Column, Record, missing_required

if TYPE_CHECKING:
    from webmine.extractors.conditions import Condition

logger = logging.getLogger(__name__)

WRAPPER_KIND = "wrapper"


class Rules:
    """A checked config or wrapper, which turns pages into records without any I/O.

    Get one from `load`, `learn` or `suggest`, or build it from `document`, the parsed JSON of a
    config or of a wrapper (`"kind": "wrapper"`). `source` names the document in error messages, and
    `default_name` names rules that have no `name` key. Files that the document names are looked for
    in `folder`; if that is None, it may name none. `extractors` maps further extractor names to
    factories or their import paths.

    Raises `ConfigError`, with the JSON path of the mistake, if the document is not valid.

    The attribute `document` is the JSON as given, and `steps` maps each step's id to its
    `StepRules`. Rules that were just learned have a `report`, with each field's `confidence`, the
    fields that are `missing` and those `left_out`; it is not saved, and is None for loaded rules.
    """

    def __init__(
        self,
        document: Any,
        source: str = "config",
        *,
        default_name: str | None = None,
        folder: Path | None = Path(),
        extractors: ExtraExtractors | None = None,
    ) -> None:
        self.document, self.source, self.folder = document, source, folder
        self.report: FieldReport | None = None
        self.is_wrapper = isinstance(document, dict) and document.get("kind") == WRAPPER_KIND
        as_config = document
        if self.is_wrapper:
            as_config = {"scraping": [{"extractor": "wrapper", "wrapper": document}]}
        self.config = validate(Config, as_config, source)
        context = StepContext(self.config, as_config, folder, extractors or {})
        try:
            self.first_steps = [
                StepRules(step, str(index), ("scraping", index), context)
                for index, step in enumerate(self.config.scraping)
            ]
            self.steps = {step.id: step for first in self.first_steps for step in first.walk()}
            self._check_key()
            self._check_templates()
            self.where = self._checked_where()
            if self.config.alerts or self.config.ignore_changes:
                from webmine.extractors.alert_checks import check_alerts

                check_alerts(self.config, self.columns, self.declares_all_columns)
        except ConfigError as error:
            path = error.path[3:] if self.is_wrapper else error.path
            raise locate(ConfigError(error.cause, path), document, source) from None
        # The digest keeps nameless rules from sharing one history in the store.
        self.name = self.config.name or default_name or f"records-{self.digest[:6]}"

    def extract(self, page: Page | str | os.PathLike[str], typed: bool = True) -> list[Record]:
        """Return the records that the first step reads from `page`, as dicts.

        Each record also has the page's URL under `_url`. With `typed=False`, values stay text
        instead of being converted to their field's type. A value that cannot be converted is logged
        as a warning and treated as missing. Records that lack a required field or fail `where` are
        left out, and a page that is not of a wrapper's template gives none. No link is followed.

        `page` may also be a URL, which is fetched as that step would, or the path of a saved page.

        Raises `PageError` if the page cannot be read.

        >>> import webmine
        >>> price = {"field": "price", "find": "b", "type": "number"}
        >>> rules = webmine.load({"scraping": [{"selector": "li", "data": [price]}]})
        >>> rules.extract(webmine.Page("https://shop.example/", b"<li>Pan <b>12.50</b>"))
        [{'price': 12.5, '_url': 'https://shop.example/'}]
        """
        if not isinstance(page, Page):
            from webmine.page_sources import page_from

            page = page_from(page, self)
        step = self.first_steps[0]
        try:
            extraction = step.read(page, typed)
        except ForeignPageError:
            return []
        for remark in extraction.remarks.values():
            logger.warning("%s: %s", page.url, remark)
        for name, message in dict(reversed(extraction.unreadable)).items():
            logger.warning('%s: field "%s": %s', page.url, name, message)
        columns = [field.column for field in step.fields if field.required]
        found = ({**record, "_url": page.url} for record in extraction.records)
        return [
            self.as_output(record)
            for record in found
            if not missing_required(record, columns) and (not typed or self.may_keep(record, step))
        ]

    def may_keep(self, record: Record, step: StepRules | None = None) -> bool:
        """Tell whether a record meets `where`, or still can when the steps below `step` have run.

        Raises `UnreadableValueError` if its values cannot be compared as `where` says.
        """
        if self.where is None:
            return True
        unread = self._unread_below[step.id] if step else ()
        return unread is None or self.where.holds(record, unread) is not False

    def as_output(self, record: Record) -> Record:
        """Return a record without its fields that have `"output": false`."""
        if not self._unwritten:
            return record
        return {name: value for name, value in record.items() if name not in self._unwritten}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rules to `path` as JSON that `load` reads. Raises `OutputError` on failure."""
        write_json(Path(path), self.document)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The declared keys of a crawl's records, in order, and `_url`."""
        return tuple(c for c in self._all_columns if c.name not in self._unwritten)

    @property
    def template_parameters(self) -> list[str]:
        """The config's parameters that the templates of fields name."""
        texts = (text for s in self.steps.values() for field in s.fields for text in field.template)
        return [name for text in texts for name in names_in(text) if name in self.config.parameters]

    @cached_property
    def _unwritten(self) -> set[str]:
        fields = [field for step in self.steps.values() for field in step.fields]
        return {f.field for f in fields} - {f.field for f in fields if f.output}

    @cached_property
    def _unread_below(self) -> dict[str, set[str] | None]:
        """For each step, the names that a step below may still give; None if that is any name."""
        unread: dict[str, set[str] | None] = {}
        for step in self.steps.values():
            below = list(step.walk())[1:]
            names = {field.field for other in below for field in other.fields}
            names |= {"_url"} if below else set()
            unread[step.id] = names if all(map(_declares_fields, below)) else None
        return unread

    @cached_property
    def _all_columns(self) -> tuple[Column, ...]:
        merged: dict[str, Column] = {}
        for step in self.steps.values():
            for field in step.fields:
                column = field.column
                earlier = merged.get(column.name, column)
                if replace(earlier, required=column.required) != column:
                    column = Column(column.name)  # the steps disagree on its type, so use text
                merged[column.name] = column
        return (*merged.values(), URL_COLUMN)

    @cached_property
    def declares_all_columns(self) -> bool:
        """False when some step's keys are known only from its pages, as a table's are."""
        return all(map(_declares_fields, self.steps.values()))

    @cached_property
    def digest(self) -> str:
        """A hash that changes whenever the rules would read a page differently."""
        steps = [step.step.model_dump(exclude={"url", "next"}) for step in self.steps.values()]
        shared = self.config.model_dump(include={"locale", "timezone", "encoding", "where"})
        text = json.dumps([list(self.steps), steps, shared], sort_keys=True, default=str)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def _check_key(self) -> None:
        names = [column.name for column in self.columns]
        for index, name in enumerate(self.config.key):
            if name not in names and self.declares_all_columns:
                cause = f'there is no field "{name}".{did_you_mean(name, names)}'
                raise ConfigError(cause, ("key", index))

    def _checked_where(self) -> "Condition | None":
        if self.config.where is None:
            return None
        from webmine.extractors.conditions import Condition

        condition = Condition(self.config.where, "where")
        if self.declares_all_columns:
            condition.check_against(self._all_columns)
        return condition

    def _check_templates(self) -> None:
        """A template may name parameters, and the fields of its step and of those above."""
        for step in self.steps.values():
            above = [other for other in self.steps.values() if step.is_below(other)]
            made = [(path, field) for path, field in flattened(step.step.data) if field.template]
            known = {"_url", *self.config.parameters}
            known |= {f.field for f in step.fields if not f.template}
            for other in (*above, step):
                known |= {name for url in other.step.url for name in PARAMETER.findall(url)}
            known |= {field.field for other in above for field in other.fields}
            for path, field in made if all(map(_declares_fields, above)) else ():
                for name in {n for text in field.template for n in names_in(text)} - known:
                    cause = f'there is no field "{name}" before it.{did_you_mean(name, known)}'
                    raise ConfigError(cause, (*step.path, *path, "template"))
                known.add(field.field)


def _declares_fields(step: StepRules) -> bool:
    return bool(step.fields) or step.step.extractor == "css"


def load(
    source: str | os.PathLike[str] | dict[str, Any], extractors: ExtraExtractors | None = None
) -> Rules:
    """Return the `Rules` of a config or a wrapper.

    `source` is a path, the name of a config in `configs/`, JSON text or a dict. `extractors` maps
    further extractor names to factories or their import paths.

    Raises `InputError` if the source cannot be read, and its subclass `ConfigError` if the rules
    are not valid.

    >>> import webmine
    >>> rules = webmine.load({"name": "news", "scraping": [{"data": [{"field": "text"}]}]})
    >>> rules.name, list(rules.steps)
    ('news', ['0'])
    """
    found = read_source(source)
    return Rules(
        found.document,
        found.label,
        default_name=found.name,
        folder=found.folder,
        extractors=extractors,
    )
