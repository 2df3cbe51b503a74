"""Refuse alerts and ignored fields that could never have an effect."""

from collections.abc import Sequence

from webmine.config.model import Config
from webmine.errors import ConfigError, did_you_mean
from webmine.extractors.conditions import NUMERIC_TYPES, Condition
from webmine.values.columns import Column

_NEEDS_KEY = 'needs a "key" in the config, by which a changed record is known'


def check_alerts(config: Config, columns: Sequence[Column], declares_all: bool) -> None:
    known = {column.name: column for column in columns}

    def check_field(name: str, *path: str | int) -> None:
        if declares_all and name not in known:
            raise ConfigError(f'there is no field "{name}".{did_you_mean(name, known)}', path)
        if name in config.key:
            raise ConfigError(f'"{name}" is in the key, so it never changes', path)

    if config.ignore_changes and not config.key:
        raise ConfigError(_NEEDS_KEY, ["ignore_changes"])
    for index, name in enumerate(config.ignore_changes):
        check_field(name, "ignore_changes", index)
    reads_markup = all(step.extractor == "css" and not step.next for step in config.scraping)
    for index, alert in enumerate(config.alerts):
        path = ("alerts", index)
        if alert.when not in ("new", "gone", "broken") and not config.key:
            raise ConfigError(f'"{alert.when}" {_NEEDS_KEY}', (*path, "when"))
        if alert.where:
            condition = Condition(alert.where, *path, "where")
            if declares_all:
                condition.check_against(columns)
        if alert.field is None:
            continue
        check_field(alert.field, *path, "field")
        if alert.field in config.ignore_changes:
            raise ConfigError('stands in "ignore_changes" too', (*path, "field"))
        kind = known[alert.field].type if alert.field in known else "text"
        # A field with no type keeps the numbers of JSON.
        is_number = kind in NUMERIC_TYPES or (kind == "text" and not reads_markup)
        if alert.when in ("falls", "rises", "below", "above") and not is_number:
            cause = f'"{alert.field}" is no number. Give it a "type" such as "price"'
            raise ConfigError(cause, (*path, "field"))
