"""Point out a key that the user has typed into an address or a body, since a config is shared."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from webmine.commands.display import note
from webmine.learning.json_records.paging import paging_kind
from webmine.page.credentials import is_credential
from webmine.values.json_values import leaves


def warn_of_credentials(step: dict[str, Any]) -> None:
    for name in dict.fromkeys(_credentials_in(step)):
        note(
            f'warning: the config holds the "{name}" that you gave. If that is a secret, write '
            "${env:NAME} in its place, and set that variable when you crawl"
        )


def _credentials_in(step: dict[str, Any]) -> Iterator[str]:
    body = step.get("body")
    pairs = [
        pair for _, url in leaves(step.get("url", "")) for pair in parse_qsl(urlsplit(url).query)
    ]
    if isinstance(body, str):
        pairs += parse_qsl(body)
    elif body:
        pairs += [(str(keys[-1]), text) for keys, text in leaves(body) if isinstance(text, str)]
    for name, value in pairs:
        if value and "${" not in value and is_credential(name, value) and not paging_kind(name):
            yield name
