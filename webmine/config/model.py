"""The model of a whole config."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

import pydantic
from pydantic import BeforeValidator, field_validator

from webmine.config.alerts import Alert
from webmine.config.fields import Strings
from webmine.config.login import Login
from webmine.config.secrets import SECRET
from webmine.config.steps import Step, check_headers
from webmine.config.validation import (
    Model,
    added_key,
    as_list,
    lower_case,
    newer_version,
    number_as_text,
    problem,
)
from webmine.errors import did_you_mean
from webmine.page.decoding import codec_for
from webmine.values.durations import parse_duration

CONFIG_VERSION = 1
NAMED_FREQUENCIES = ("hourly", "daily", "weekly", "monthly")

Format = Literal["json", "jsonl", "csv", "xml", "xlsx", "parquet", "atom", "sqlite", "duckdb"]


class Politeness(Model):
    """The pace for each host. A site's Crawl-delay is a floor under it."""

    delay: float | None = pydantic.Field(default=None, ge=0, le=3_600)
    """Seconds between two requests to one host."""
    concurrency: int | None = pydantic.Field(default=None, ge=1, le=256)
    """Requests in flight to one host."""


class Config(Model):
    """A description of a site and of the records to read from it."""

    schema_url: str | None = pydantic.Field(default=None, alias="$schema")
    """For editors; webmine does not read it."""
    version: int = pydantic.Field(default=CONFIG_VERSION, ge=1)
    """The version of the config language."""
    name: str | None = pydantic.Field(default=None, max_length=200)
    """Names the output file and the history in the store. Absent: the file's name."""
    author: str | None = None
    description: str | None = None
    frequency: str | None = None
    """`hourly`, `daily`, `weekly`, `monthly`, a span such as `30m`, or cron. Absent: on demand."""
    format: Annotated[Format | None, BeforeValidator(lower_case)] = None
    """With no -o or -O, records go to `<name>.<format>`."""
    key: Strings = []
    """The fields that identify a record."""
    where: str | None = added_key(None)
    """A JMESPath condition, such as ``price < `20` ``. Only records that meet it are kept."""
    dedupe: bool = True
    """Drop repeated records."""
    ignore_changes: Strings = added_key([])
    """Fields that are stored, but whose change alone is no news."""
    alerts: Annotated[list[Alert], BeforeValidator(as_list)] = added_key([])
    """What to be told of after a run, and where."""
    allow_empty: bool = False
    """A crawl that finds no record is no failure."""
    locale: str | None = None
    """How the site writes numbers and dates, such as `de` or `en-GB`."""
    timezone: str | None = None
    """The zone of times that name none, such as `Europe/Berlin`."""
    encoding: str | None = None
    """Read every page in this encoding, whatever it declares."""
    parameters: dict[str, Annotated[str, BeforeValidator(number_as_text)]] = {}
    """A value for each `{name}`, where `-a name=VALUE` gives none."""
    headers: dict[str, str] = {}
    """Sent to the hosts of the start URLs only. Write a secret as `${env:NAME}`."""
    login: Login | None = None
    """How to sign in, and how to tell that a page is a member's."""
    politeness: Politeness = pydantic.Field(default_factory=Politeness)
    revisit: Annotated[str, BeforeValidator(lower_case)] = "always"
    """When to check a known page again: `always`, `adaptive`, or after an age such as `6h`."""
    repair: Annotated[Literal["off", "auto"], BeforeValidator(lower_case)] = "off"
    """With `auto`, a crawl mends the selectors of a site that has changed."""
    scraping: Annotated[list[Step], BeforeValidator(as_list)]
    """The steps, each with its own start URLs."""

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _check_version_first(cls, written: Any, build: Any) -> Any:
        if cause := newer_version(written, CONFIG_VERSION):
            raise problem(cause, "version")
        return build(written)

    @field_validator("frequency")
    @classmethod
    def _check_frequency(cls, written: str) -> str:
        frequency = written.strip().lower()
        if frequency in NAMED_FREQUENCIES or parse_duration(frequency):
            return frequency
        from cronsim import CronSim, CronSimError

        try:
            CronSim(frequency, datetime.now(UTC))
        except CronSimError:
            choices = f'{", ".join(NAMED_FREQUENCIES)}, a span such as "30m", or a cron line'
            hint = did_you_mean(frequency, NAMED_FREQUENCIES)
            raise problem(f'"{written}" is not {choices}.{hint}') from None
        return frequency

    @field_validator("revisit")
    @classmethod
    def _check_revisit(cls, revisit: str) -> str:
        if revisit not in ("always", "adaptive") and parse_duration(revisit) is None:
            hint = did_you_mean(revisit, ("always", "adaptive"))
            raise problem(f'"{revisit}" is not always, adaptive, or an age such as "6h".{hint}')
        return revisit

    @field_validator("locale")
    @classmethod
    def _check_locale(cls, locale: str) -> str:
        if not re.fullmatch(r"[A-Za-z]{2,3}([_-][A-Za-z0-9]{2,4}){0,2}", locale):
            raise problem(f'"{locale}" is not a language tag such as "de" or "en-GB"')
        return locale.replace("_", "-")

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            zones = {zone.lower(): zone for zone in available_timezones()}
        if name.lower() not in zones:
            hint = did_you_mean(name, zones.values())
            raise problem(f'"{name}" is not a time zone such as "Europe/Berlin".{hint}')
        return zones[name.lower()]

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, label: str) -> str:
        if codec_for(label) is None:
            raise problem(f'"{label}" is not an encoding such as "utf-8" or "shift_jis"')
        return label

    @field_validator("parameters")
    @classmethod
    def _check_parameters(cls, parameters: dict[str, str]) -> dict[str, str]:
        for name, value in parameters.items():
            if SECRET.search(value):
                raise problem(f"cannot be a secret; write that in the place of {{{name}}}", name)
        return parameters

    _headers = field_validator("headers")(check_headers)
