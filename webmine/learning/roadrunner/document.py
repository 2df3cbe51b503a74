"""A wrapper as it is saved: versioned JSON, checked when it is read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import BeforeValidator, field_validator

from webmine.config.fields import Field, Strings, check_regex
from webmine.config.validation import (
    Model,
    as_list,
    lower_case,
    newer_version,
    problem,
    validate_part,
)
from webmine.errors import ConfigError
from webmine.learning.roadrunner.expression import Part, Place
from webmine.learning.roadrunner.matching import is_searchable

# Version 2 added fields with a "value", and places that read "entries" or the "url". A wrapper
# without them is saved as version 1, which earlier releases read.
WRAPPER_VERSION = 2
MAX_LEVEL = 150

Combine = Literal["first", "vote", "all"]


class SavedPlace(Model):
    """Where a value is read: see `Place`."""

    part: int
    read: str = "text"
    pick: int | None = None
    cut: str | None = None
    spare: bool = False

    @field_validator("read")
    @classmethod
    def _check_read(cls, read: str) -> str:
        if not re.fullmatch(r"text|rest|line|entries|url|@\S+", read):
            known = '"text", "rest", "line", "entries", "url"'
            raise problem(f'should be {known} or an attribute such as "@href"')
        return read

    @field_validator("cut")
    @classmethod
    def _check_cut(cls, cut: str) -> str:
        return check_regex(cut)


class SavedField(Field):
    """A config's field, found by the expression instead of by a selector."""

    sample: Any = None
    """A value from the sample, for the reader."""
    at: Annotated[list[SavedPlace], BeforeValidator(as_list)] = []
    """The places that hold the value; with `data`, the iterator. A constant has none."""
    combine: Combine = "first"
    """Of several places: the first with a value, the value that most agree on, or all values."""
    data: list[SavedField] = []  # type: ignore[assignment]

    @field_validator("find", "xpath", "label", "attr")
    @classmethod
    def _refuse_selectors(cls, _: Any) -> Any:
        raise problem('has no meaning in a wrapper, whose fields are found by "at"')

    @pydantic.model_validator(mode="after")
    def _check_places(self) -> Self:
        if self.is_constant and self.at:
            raise problem('has no meaning beside "value"', "at")
        if not self.is_constant and "at" not in self.model_fields_set:
            raise problem("is required", "at")
        return self


class SavedPart(Model):
    """One part of the expression: see `Part`. Its parent is the last part of a lower `level`."""

    level: int = pydantic.Field(ge=0, le=MAX_LEVEL)
    tag: str
    part: int | None = None
    """The number by which fields name it."""
    marks: Strings = []
    occurs: Literal["1", "?", "+", "*"] = "1"
    assumed: bool = False
    label: str = ""
    after: str = ""
    strict: bool = False
    form: str = ""
    constant: str = ""
    findable: bool = False
    landmarks: Strings = []


class SavedWrapper(Model):
    """The JSON document of a wrapper."""

    kind: Literal["wrapper"]
    version: int = pydantic.Field(ge=1)
    pages: int = 0
    """How many pages it was learned from."""
    per: Annotated[Literal["page", "list"], BeforeValidator(lower_case)] = "page"
    records: int | None = None
    """With `"per": "list"`, the part whose repetitions are the records."""
    fields: list[SavedField]
    witnesses: list[list[int]] = []
    """Signatures: groups of parts. A page is of this template if it has enough of any one."""
    expression: list[SavedPart]

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _check_version_first(cls, written: Any, build: Any) -> Any:
        if isinstance(written, dict) and "scraping" in written:
            raise problem("is a config, not a wrapper. `webmine learn` makes wrappers")
        if cause := newer_version(written, WRAPPER_VERSION):
            raise problem(cause, "version")
        return build(written)


@dataclass
class Wrapper:
    """A checked wrapper, with its expression as a tree."""

    saved: SavedWrapper
    root: Part
    parts: dict[int, Part]

    @property
    def records(self) -> Part | None:
        if self.saved.per != "list" or self.saved.records is None:
            return None
        return self.parts[self.saved.records]

    def places(self, field: SavedField) -> list[Place]:
        return [Place(self.parts[at.part], at.read, at.pick, at.cut, at.spare) for at in field.at]


def read_wrapper(document: Any) -> Wrapper:
    """Validate a wrapper's JSON. Raises `ConfigError`, with a path that starts at "wrapper"."""
    saved = validate_part(SavedWrapper, document, "wrapper")
    lineage: list[Part] = []
    parts: dict[int, Part] = {}
    for index, entry in enumerate(saved.expression):
        if entry.level > len(lineage) or (entry.level == 0) != (index == 0):
            cause = "does not follow from the part before it"
            raise ConfigError(cause, ("wrapper", "expression", index, "level"))
        part = _part_of(entry)
        if part.findable and not is_searchable(part):
            cause = 'is "findable", but its tag and marks are not valid in CSS'
            raise ConfigError(cause, ("wrapper", "expression", index))
        del lineage[entry.level :]
        if lineage:
            lineage[-1].add_child(part)
        lineage.append(part)
        if entry.part is not None:
            parts[entry.part] = part
            for above in lineage:
                above.leads_to_field = True
    if saved.per == "list" and saved.records is None:
        cause = 'this wrapper knows no list. Learn it again with "--per list"'
        raise ConfigError(cause, ("wrapper", "per"))
    references: list[tuple[int, tuple[str | int, ...]]] = [
        (number, ("witnesses", index))
        for index, group in enumerate(saved.witnesses)
        for number in group
    ]
    references += [(saved.records, ("records",))] if saved.records is not None else []
    for number, path in [*references, *_references(saved.fields, ("fields",))]:
        if number not in parts:
            raise ConfigError(f"the expression has no part {number}", ("wrapper", *path))
    for part in lineage[0].walk():
        part.prepare()
    return Wrapper(saved, lineage[0], parts)


def _references(
    fields: Sequence[SavedField], path: tuple[str | int, ...]
) -> Iterator[tuple[int, tuple[str | int, ...]]]:
    names = set()
    for index, field in enumerate(fields):
        if field.field in names:
            cause = f'two fields are named "{field.field}"'
            raise ConfigError(cause, ("wrapper", *path, index, "field"))
        names.add(field.field)
        yield from ((at.part, (*path, index, "at", n, "part")) for n, at in enumerate(field.at))
        yield from _references(field.data, (*path, index, "data"))


def _part_of(entry: SavedPart) -> Part:
    return Part(
        entry.tag,
        frozenset(entry.marks),
        optional=entry.occurs in "?*",
        repeated=entry.occurs in "+*",
        assumed=entry.assumed,
        label=entry.label,
        after=entry.after,
        strict=entry.strict and bool(entry.label or entry.after),
        landmarks=tuple(entry.landmarks),
        form=entry.form,
        findable=entry.findable,
        constant=entry.constant,
    )
