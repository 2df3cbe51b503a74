"""A feed's user and password: as its address gave them, or named as `${env:NAME}`.

Only an address on the command line may name a variable. A list from someone else could otherwise
have any secret of this machine sent to its own server.
"""

import os
import re
from collections.abc import Collection
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from webmine.config.secrets import MARK, SECRET, masked
from webmine.errors import InputError
from webmine.page.urls import without_user

HOW_TO_KEEP_OUT = "webmine feeds import 'https://USER:${env:NAME}@HOST/FEED'"


class FeedLogin(NamedTuple):
    """`scheme://user:password@host`: a login, with the one server that it is for."""

    url: str
    # If so, the marks in `url` stand for environment variables.
    names_variables: bool = False

    @classmethod
    def of(cls, url: str, names_variables: bool = False) -> "FeedLogin | None":
        parts = urlsplit(url)
        if parts.username is None:
            return None
        return cls(f"{parts.scheme}://{parts.netloc}", names_variables)

    @classmethod
    def from_json(cls, stored: Any) -> "FeedLogin | None":
        if isinstance(stored, dict):
            return cls(stored["template"], names_variables=True)
        return cls(stored) if stored else None

    def to_json(self) -> Any:
        return {"template": self.url} if self.names_variables else self.url

    def filled(self, visible: Collection[str] | None = None) -> str:
        """Return the login to send. `visible` lists the only variables that may be read."""

        def value(found: re.Match[str]) -> str:
            name = found[1]
            if visible is not None and name not in visible:
                raise InputError(f"its login needs {name}; start webmine with --secret {name}")
            if not os.environ.get(name):
                raise InputError(f"its login needs the variable {name}, which is not set")
            return quote(os.environ[name], safe="", errors="surrogateescape")

        return MARK.sub(value, self.url) if self.names_variables else self.url


def with_marks(address: str) -> str:
    """Replace each `${env:NAME}` in an address's login by a mark, which is valid in a URL."""
    for name in SECRET.findall(address):
        if not re.fullmatch(r"\w+", name, re.ASCII):
            raise InputError(f'"{name}" is not the name of a variable')
    marked = masked(address)
    if MARK.search(without_user(marked)):
        raise InputError("${env:NAME} can stand only for a feed's user or password, before the @")
    return marked


def refuse_variables(address: str) -> None:
    if SECRET.search(unquote(address)):
        raise InputError(
            f"{without_user(address)}: a variable can be named only on the command line: "
            + HOW_TO_KEEP_OUT
        )
