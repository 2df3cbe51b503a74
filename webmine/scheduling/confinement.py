"""What a saved config may touch: no local file, and only the variables that the operator lists."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from webmine.alerts.destinations import is_destination_variable
from webmine.config.secrets import SECRET
from webmine.config.validation import locate
from webmine.errors import ConfigError
from webmine.rules import Rules
from webmine.scheduling.passwords import SavedPasswords

SECRETS_VARIABLE = "WEBMINE_SECRETS"
TOKEN_VARIABLE = "WEBMINE_TOKEN"
WEBHOOK_VARIABLE = "WEBMINE_WEBHOOK"
WEBHOOK_SECRET_VARIABLE = "WEBMINE_WEBHOOK_SECRET"
_NOT_FOR_CRAWLS = (TOKEN_VARIABLE, WEBHOOK_VARIABLE, WEBHOOK_SECRET_VARIABLE)


@dataclass(frozen=True)
class Confinement:
    """The limits on saved configs, and the settings and environment that enforce them."""

    # The variables that `${env:NAME}` may name.
    secrets: frozenset[str] = frozenset()
    # The operator's Scrapy settings, for every crawl.
    operator_settings: Mapping[str, str] = field(default_factory=dict)
    # Those that were typed into the web app, which a config names as variables too.
    passwords: SavedPasswords | None = None

    def rules(self, document: Any, name: str | None = None) -> Rules:
        """Return the checked rules, or raise `ConfigError`."""
        for path, text in _texts(document):
            for variable in SECRET.findall(text):
                if variable not in self.secrets and variable not in self._saved_secrets:
                    cause = (
                        f"a saved config may not use the variable {variable}. "
                        f"To allow it, start webmine with --secret {variable}"
                    )
                    raise locate(ConfigError(cause, path), document, name or "")
        rules = Rules(document, name or "", default_name=name, folder=None)
        # The crawl would refuse it too, but only once it runs.
        if rules.config.login and rules.config.login.cookies:
            cause = 'a saved config may name no file; sign in through a form, with "url"'
            raise locate(ConfigError(cause, ("login", "cookies")), document, name or "")
        return rules

    @property
    def settings(self) -> dict[str, str]:
        return {**self.operator_settings, **self._limits}

    @property
    def environment(self) -> dict[str, str]:
        kept = {
            name: value
            for name, value in os.environ.items()
            if name not in _NOT_FOR_CRAWLS and not is_destination_variable(name)
        }
        kept |= self._saved_secrets
        # With a safe path, nothing that a crawl downloads into its folder can be imported.
        return {**kept, **self._limits, "PYTHONSAFEPATH": "1", "PYTHONIOENCODING": "utf-8"}

    @property
    def _limits(self) -> dict[str, str]:
        names = sorted({*self.secrets, *self._saved_secrets})
        return {"WEBMINE_CONFINED": "1", SECRETS_VARIABLE: ",".join(names)}

    @property
    def _saved_secrets(self) -> dict[str, str]:
        return self.passwords.all() if self.passwords else {}


def _texts(document: Any) -> Iterator[tuple[tuple[str | int, ...], str]]:
    pending: list[tuple[tuple[str | int, ...], Any]] = [((), document)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, str):
            yield path, value
        elif isinstance(value, dict):
            for key, inner in value.items():
                pending += [((*path, key), key), ((*path, key), inner)]
        elif isinstance(value, list):
            pending += [((*path, index), entry) for index, entry in enumerate(value)]
