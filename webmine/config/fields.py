"""The model of one field of a record."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

import pydantic
from pydantic import AfterValidator, BeforeValidator, field_validator, model_validator

from webmine.config.validation import Model, added_key, as_list, lower_case, only, problem, switch
from webmine.values.columns import Column, ValueType
from webmine.values.conventions import YearRule
from webmine.values.date_formats import compile_format

# Attributes that hold an address, and so are made absolute.
URL_ATTRIBUTES = frozenset({"href", "src", "data-src", "data-href", "data-original", "poster"})
# The keys of a field that act on a value after it has been found.
CLEANING_KEYS = ("remove", "replace", "regex", "type", "format", "year", "default", "required")
_MARKUP_KEYS = ("xpath", "label", "heading", "within", "from_link", "attr")
_FINDING_KEYS = ("find", *_MARKUP_KEYS, "data", "extractor", "from_page", "lookup")
# These make sense only in a field that becomes a column, and not inside a nested record.
_COLUMN_KEYS = ("explode", "template", "output")

Strings = Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])]


def check_regex(pattern: str) -> str:
    import regex

    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise problem(f"is not a valid regular expression: {error}") from None
    return pattern


Regex = Annotated[str, AfterValidator(check_regex)]
_TRUE_OR_CSS = only(bool | str, "should be true, or CSS for the headings")


def _check_year(year: Any) -> Any:
    if year not in get_args(YearRule) and not (type(year) is int and 1_000 <= year <= 9_999):
        raise problem('should be a year such as 2026, or "page", "past" or "future"')
    return year


class Download(Model):
    """Save the linked file. The record gains `<field>_file` and `<field>_sha256`."""

    max_mb: float = pydantic.Field(default=50, gt=0, le=2_048)
    """A larger file is not saved."""


class Lookup(Model):
    """In JSON: read the field from the entry that an id of the record stands for."""

    id: str
    """JMESPath from the record to the id, or to a list of ids."""
    entries: str = pydantic.Field(alias="in")
    """JMESPath from the top of the JSON to the entries: a list, or an object with ids as keys."""
    by: str | None = None
    """JMESPath from an entry to its id. Absent: `id` in a list, and the key in an object."""


class Field(Model):
    """One value of a record: an entry of a step's `data`, with an attribute for each key.

    The order is: find, read, remove, replace, regex, type, default. An extractor does the first
    two, and webmine the rest.
    """

    nullable_keys = ("value",)

    field: str
    """The value's name in the record."""
    value: str | int | float | bool | None = added_key(None)
    """A constant, in place of what the page shows. It may be null."""
    find: Strings = []
    """CSS below the record; the first match is read. A list is tried in order."""
    xpath: str | None = None
    """XPath from the record, or from what `find` found."""
    label: Strings = []
    """Read the value that stands beside this text. A list is tried in order."""
    heading: Annotated[bool | str, _TRUE_OR_CSS] = False
    """Read the nearest heading above the record, not the record: true, or CSS for headings."""
    within: str | None = added_key(None)
    """CSS for an element around the record, to read from that. One with no record gives one."""
    from_link: bool = added_key(False)
    """Read from the link of `paginate` that led to the page. The first page has none."""
    extractor: Literal["metadata", "json"] | None = added_key(None)
    """In a css step, read this field from the page's data. `find` is then JMESPath."""
    options: dict[str, Any] = added_key({})
    """The options of the field's own `extractor`."""
    from_page: bool = added_key(False)
    """Read from the whole page, or from the top of the JSON, and not from the record."""
    lookup: Lookup | None = added_key(None)
    """In JSON: read from the entry that an id of the record stands for."""
    template: Strings = added_key([])
    """Make the value of other fields, as in `{date} {time}`. A list is tried in order."""
    without: str | None = None
    """CSS for parts of the element to leave out of its text."""
    hidden: bool = added_key(False)
    """Read what is hidden, struck out or meant for screen readers like all else."""
    lines: bool = added_key(False)
    """Keep a line break in the text wherever the page shows one."""
    attr: str | None = None
    """The attribute to read. Absent or `text`: the text as it reads on screen."""
    remove: Strings = []
    """`blank`, `parentheses`, or any literal string, in order."""
    replace: list[tuple[str, str]] = []
    """Pairs of literal strings, old and new, in order."""
    regex: Regex | None = None
    """Keep the first match, or its group 1 if there is one."""
    type: Annotated[ValueType, BeforeValidator(lower_case)] = "text"
    """What the text is turned into."""
    format: Strings = added_key([])
    """How a date or a duration is written, such as `%d/%m/%y`. A list is tried in order."""
    year: Annotated[int | YearRule, BeforeValidator(_check_year)] | None = added_key(None)
    """The year of dates that have none: a number, or `page`, `past` or `future`."""
    many: bool = False
    """Give a list of all matches."""
    data: list[Field] = []
    """The fields of a nested record."""
    explode: bool = added_key(False)
    """Give a row for each match, with the record's other fields. Nested fields become columns."""
    output: bool = added_key(True)
    """`false` leaves the field out of the records. Templates, links and `where` still see it."""
    default: Any = None
    """The value when nothing is found."""
    required: bool = False
    """Drop a record that has no value here."""
    download: Annotated[Download | None, switch(Download)] = None
    """Save the file that the value links to."""

    @property
    def is_constant(self) -> bool:
        """Whether the field has a `value`, and so reads nothing from the page."""
        return "value" in self.model_fields_set

    @property
    def reads_record(self) -> bool:
        """Whether the value is found in the record itself, and so shows that one is there."""
        return not (self.is_constant or self.template or self.from_page)

    @property
    def downloads(self) -> bool:
        """Whether this field, or one nested in it, saves a file."""
        return self.download is not None or any(child.downloads for child in self.data)

    @property
    def file_columns(self) -> tuple[Column, ...]:
        """The keys that a download adds to a record."""
        endings = ("file", "sha256") if self.download else ()
        return tuple(Column(f"{self.field}_{ending}", many=self.many) for ending in endings)

    @property
    def column(self) -> Column:
        """The column that this field gives to exporters."""
        is_address = self.type == "text" and (self.attr or "").lower() in URL_ATTRIBUTES
        kind: ValueType = "url" if is_address and not self.regex else self.type
        children = tuple(c for child in self.data for c in (child.column, *child.file_columns))
        return Column(self.field, kind, self.many, children, self.required)

    @model_validator(mode="before")
    @classmethod
    def _add_implied_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        keys = {str(key).lower() for key, value in written.items() if value}
        if "explode" in keys and "many" not in keys:
            written = {k: v for k, v in written.items() if str(k).lower() != "many"}
            written["many"] = True
        is_link = "download" in keys and "type" not in keys and "data" not in keys
        return {**written, "type": "url"} if is_link else written

    @field_validator("field")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if name.startswith("_"):
            raise problem('names that begin with "_" are kept for webmine\'s own keys')
        return name

    @field_validator("replace", mode="before")
    @classmethod
    def _check_pairs(cls, pairs: Any) -> Any:
        if not isinstance(pairs, list) or not all(
            isinstance(pair, list | tuple) and len(pair) in (0, 2) for pair in pairs
        ):
            raise problem('should be a list of pairs, such as [["&", "and"]]')
        return [pair for pair in pairs if pair]

    @model_validator(mode="after")
    def _check_nesting(self) -> Self:
        check_unique_names(self.data)
        for key in ("attr", "remove", "replace", "regex", "type", "download"):
            if self.data and key in self.model_fields_set:
                raise problem('has no meaning beside "data"; put it in a nested field', key)
        for key in _FINDING_KEYS:
            if self.is_constant and getattr(self, key):
                raise problem('has no meaning beside "value"', key)
        for key in (*_MARKUP_KEYS, "without") if self.extractor else ():
            if getattr(self, key):
                raise problem('has no meaning beside "extractor"', key)
        if self.options and not self.extractor:
            raise problem('needs "extractor" in the same field', "options")
        if sum(map(bool, (self.heading, self.within, self.from_link))) > 1:
            raise problem('a field has only one of "heading", "within" and "from_link"')
        for index, child in enumerate(self.data):
            if child.from_link:
                raise problem("has no meaning in a nested field", "data", index, "from_link")
        if self.download and self.type != "url":
            raise problem('a field that is downloaded has the type "url"', "type")
        return self

    @model_validator(mode="after")
    def _check_shaping(self) -> Self:
        for key in (*_FINDING_KEYS, "value", "many") if self.template else ():
            if getattr(self, key) or (key == "value" and self.is_constant):
                raise problem('has no meaning beside "template"', key)
        for key in ("heading", "within", "from_link", "lookup") if self.from_page else ():
            if getattr(self, key):
                raise problem('has no meaning beside "from_page"', key)
        for key in ("required", "download") if not self.output else ():
            if getattr(self, key):
                raise problem('has no meaning in a field with "output": false', key)
        for key in ("required", "default", "output") if self.explode and self.data else ():
            if key in self.model_fields_set:
                raise problem('has no meaning beside "explode"; put it in a nested field', key)
        for index, child in enumerate(self.data):
            if child.from_page:
                raise problem("has no meaning in a nested field", "data", index, "from_page")
            for key in _COLUMN_KEYS if not self.explode else ():
                if getattr(child, key) != Field.model_fields[key].default:
                    raise problem('needs "explode" in the field around it', "data", index, key)
        return self

    @model_validator(mode="after")
    def _check_date_keys(self) -> Self:
        is_date = self.type in ("date", "datetime")
        if self.year and not is_date:
            raise problem('needs the type "date" or "datetime"', "year")
        if self.format and not (is_date or self.type == "duration"):
            raise problem('needs the type "date", "datetime" or "duration"', "format")
        for written in self.format:
            try:
                parts = compile_format(written, not is_date).groupindex
            except ValueError as error:
                raise problem(f'"{written}" is no format: {error}', "format") from None
            if is_date and "year" not in parts and not self.year:
                raise problem(f'"{written}" has no year, so the field needs "year"', "format")
        return self


def check_unique_names(fields: Sequence[Field]) -> None:
    seen = set()
    for index, field in enumerate(fields):
        if field.field in seen:
            raise problem(f'two fields are named "{field.field}"', "data", index, "field")
        seen.add(field.field)
    exploding = [index for index, field in enumerate(fields) if field.explode]
    if len(exploding) > 1:
        cause = "only one field of a record can be exploded; nest one in the other"
        raise problem(cause, "data", exploding[1], "explode")
    for index in exploding:
        for name in _row_names(fields[index].data) & (seen - {fields[index].field}):
            raise problem(f'gives a second field named "{name}"', "data", index, "explode")
    for index, field in enumerate(fields):
        for name in seen.intersection(column.name for column in field.file_columns):
            raise problem(f'adds "{name}", which is already a field', "data", index, "download")


def _row_names(fields: Sequence[Field]) -> set[str]:
    groups = (_row_names(f.data) if f.explode and f.data else {f.field} for f in fields)
    return {name for group in groups for name in group}
