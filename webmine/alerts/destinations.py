"""The operator's destinations: Apprise URLs in environment variables, known to configs by name."""

import logging
import os
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from webmine.alerts.digests import Digest
from webmine.config.alerts import DEFAULT_DESTINATION
from webmine.errors import InputError, MissingExtraError, did_you_mean

NOTIFY_VARIABLE = "WEBMINE_NOTIFY"


def destination_names() -> list[str]:
    return sorted(_variables())


def is_destination_variable(variable: str) -> bool:
    return variable == NOTIFY_VARIABLE or variable.startswith(f"{NOTIFY_VARIABLE}_")


def check_destinations(names: Iterable[str]) -> None:
    """Raise `InputError` unless each can be sent to, as far as that is known with no message."""
    for name in names:
        _services(name)


def send(name: str, digest: Digest, done: Container[int] = ()) -> dict[int, str]:
    """Send to each address of a destination but those `done`.

    Return, by an address's place, why it failed, or "" if it has the message.
    """
    import apprise

    results = {}
    for place, service in enumerate(_services(name)):
        if place in done:
            continue
        # A service may count the title in, and escape some characters.
        room = max(service.body_maxlen * 9 // 10 - len(digest.title), service.body_maxlen // 2)
        with _warnings_of_apprise() as warnings:
            is_sent = apprise.Apprise(service).notify(
                digest.body(room), digest.title, body_format="text", interpret_escapes=False
            )
        cause = warnings[0] if warnings else "it failed"
        results[place] = "" if is_sent else f"{service.service_name}: {cause}"
    return results


def _variables() -> dict[str, str]:
    named = (v for v, value in os.environ.items() if is_destination_variable(v) and value.strip())
    return {v[len(NOTIFY_VARIABLE) + 1 :].lower() or DEFAULT_DESTINATION: v for v in named}


def _services(name: str) -> list[Any]:
    variables = _variables()
    if name not in variables:
        variable = NOTIFY_VARIABLE + ("" if name == DEFAULT_DESTINATION else f"_{name.upper()}")
        raise InputError(
            f'there is no destination "{name}" for alerts.{did_you_mean(name, variables)} '
            f"Set {variable} to an Apprise URL, such as ntfy://TOPIC"
        )
    if find_spec("apprise") is None:
        raise MissingExtraError("Sending alerts", "alerts")
    import apprise

    urls = re.split(r"[\s,]+(?=\w+://)", os.environ[variables[name]].strip())
    with _warnings_of_apprise():  # they would quote the URL, with its secret
        services = [apprise.Apprise.instantiate(url) for url in urls]
    if None in services:
        raise InputError(f"{variables[name]}: address {services.index(None) + 1} is no Apprise URL")
    return services


@contextmanager
def _warnings_of_apprise() -> Iterator[list[str]]:
    """Keep Apprise out of the log, and gather why it failed."""
    logger, warnings = logging.getLogger("apprise"), list[str]()

    class Gatherer(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            warnings.append(re.sub(r"\w+://\S+", "its address", record.getMessage()))

    handler = Gatherer(logging.WARNING)
    logger.propagate = False
    logger.addHandler(handler)
    try:
        yield warnings
    finally:
        logger.removeHandler(handler)
