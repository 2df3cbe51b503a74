"""The base of every model that users write as JSON, and its error messages."""

import json
import re
from collections.abc import Sequence
from types import UnionType
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from webmine.errors import ConfigError, did_you_mean

MAX_ERRORS_SHOWN = 10
MAX_NESTING = 100

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_NESTING_KEYS = ("scraping", "next", "data")
_EXPECTED = {
    "bool": "true or false",
    "dict": "an object",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "an object",
    "string": "a string",
    "tuple": "a list",
}
# What people who come from other scrapers write first.
_SYNONYMS = {
    "attribute": ["attr"],
    "css": ["find", "selector"],
    "fields": ["data"],
    "filter": ["where"],
    "flatten": ["explode"],
    "multiple": ["many"],
    "name": ["field"],
    "next_page": ["paginate"],
    "pagination": ["paginate"],
    "selector": ["find"],
    "find": ["selector"],
    "start_urls": ["url"],
    "steps": ["scraping"],
    "urls": ["url"],
}


class Model(BaseModel):
    """The base of config models: it refuses unknown keys, ignores case, and drops empty values."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    # The keys for which null is a value, and not the same as leaving the key out.
    nullable_keys: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        known = [info.alias or name for name, info in cls.model_fields.items()]
        tidy = {}
        for key, value in written.items():
            name = str(key).strip().lower()
            if name not in known:
                meant = [word for word in _SYNONYMS.get(name, ()) if word in known]
                hint = did_you_mean(meant[0] if meant else name, known)
                hint = hint or f" The keys here are: {', '.join(known)}."
                raise problem(f"unknown key.{hint}", key)
            if name in tidy:
                raise problem("stands twice, in different letter case", key)
            # Configs from the Ducky scraper's editor have every key, with the unused ones empty.
            is_stated_null = value is None and name in cls.nullable_keys
            if name == "default" or is_stated_null or value not in (None, "", [], {}):
                tidy[name] = value
        return tidy


def added_key(default: Any) -> Any:
    """Declare a key that the first release lacked. Unset, it leaves stored digests as they are."""
    return Field(default=default, exclude_if=lambda value: value == default)


M = TypeVar("M", bound=BaseModel)


def problem(cause: str, *below: str | int) -> PydanticCustomError:
    """Make the error for a validator to raise, about a place `below` the value that it checks."""
    return PydanticCustomError("webmine", "{cause}", {"cause": cause, "below": below})


def newer_version(document: Any, latest: int) -> str | None:
    """Say so if a later release wrote the document. Its other keys may then mean anything."""
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > latest:
        return f"is {version}, but this webmine reads up to {latest}. Upgrade webmine"
    return None


def as_list(value: Any) -> Any:
    """Let one entry stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def number_as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def switch(model: type[Model], *other_forms: Any) -> BeforeValidator:
    """Let a key take `true` for its defaults. The schema lists `other_forms` as further types."""

    def as_object(written: Any) -> Any:
        if isinstance(written, bool):
            return {} if written else None
        if not isinstance(written, dict | model):
            raise problem("should be true, false or an object")
        return written

    forms: Any = bool | model
    for form in other_forms:
        forms |= form
    return BeforeValidator(as_object, json_schema_input_type=forms)


def only(kinds: type | UnionType, cause: str) -> BeforeValidator:
    """Refuse other types with one message, where pydantic would give one for each of `kinds`."""

    def check(written: Any) -> Any:
        if not isinstance(written, kinds):
            raise problem(cause)
        return written

    return BeforeValidator(check)


def validate(model: type[M], document: Any, source: str) -> M:
    """Build the model, or raise one `ConfigError` with a line for each mistake."""
    _check_nesting(document, source)
    _check_text(document, source)
    try:
        return model.model_validate(document)
    except ValidationError as error:
        mistakes = [_mistake(details) for details in error.errors()]
    lines = [locate(mistake, document, source).cause for mistake in mistakes[:MAX_ERRORS_SHOWN]]
    if len(mistakes) > MAX_ERRORS_SHOWN:
        lines.append(f"... and {len(mistakes) - MAX_ERRORS_SHOWN} more")
    raise ConfigError("\n".join(lines))


def validate_part(model: type[M], value: Any, *path: str | int) -> M:
    """Build the model of a value at `path` in a larger document, such as a step's `options`."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        mistake = _mistake(error.errors()[0])
    raise ConfigError(mistake.cause, (*path, *mistake.path))


def locate(error: ConfigError, document: Any, source: str) -> ConfigError:
    """Return the error with its file and JSON path written into the message."""
    place = json_path(error.path, document)
    return ConfigError(": ".join(filter(None, (source, place, error.cause))))


def json_path(path: Sequence[str | int], document: Any) -> str:
    """Spell a path as the user wrote it: with no index where one entry stood for a list."""
    spelled = ""
    for part in path:
        if isinstance(part, str):
            spelled += f".{part}"
            entries = document.items() if isinstance(document, dict) else ()
            document = next((v for k, v in entries if str(k).lower() == part.lower()), None)
        elif isinstance(document, list):
            spelled += f"[{part}]"
            document = document[part] if part < len(document) else None
    return spelled.removeprefix(".")


def _check_nesting(document: Any, source: str) -> None:
    level = [document]
    for _ in range(MAX_NESTING + 2):
        objects = (e for value in level for e in as_list(value) if isinstance(e, dict))
        level = [v for e in objects for k, v in e.items() if str(k).lower() in _NESTING_KEYS]
    if level:
        cause = f"steps and fields are nested too deeply; the limit is {MAX_NESTING} levels"
        raise ConfigError(f"{source}: {cause}")


def _check_text(document: Any, source: str) -> None:
    """JSON can spell half of a character, which no file, database or selector can hold."""
    pending = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif isinstance(value, str) and _LONE_SURROGATE.search(value):
            raise ConfigError(f"{source}: {json.dumps(value[:40])} holds half of a character")


def _mistake(details: ErrorDetails) -> ConfigError:
    context, kind, given = details.get("ctx", {}), details["type"], details["input"]
    path = (*details["loc"], *context.get("below", ()))
    if kind == "webmine":
        return ConfigError(context["cause"], path)
    if kind == "missing":
        return ConfigError("is required, and is missing or empty", path)
    shown = json.dumps(given, ensure_ascii=False, default=str)
    shown = shown if len(shown) <= 40 else shown[:37] + "..."
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        hint = did_you_mean(str(given), choices)
        return ConfigError(f"{shown} is not one of: {', '.join(choices)}.{hint}", path)
    family, _, fault = kind.partition("_")
    if family in _EXPECTED and fault in ("type", "parsing", "from_float"):
        return ConfigError(f"should be {_EXPECTED[family]}, not {shown}", path)
    cause = details["msg"].removeprefix("Input ").removeprefix("Value error, ")
    return ConfigError(cause[:1].lower() + cause[1:], path)
