"""Take out of a request all that belongs to one visit: tokens, cookies, and the time of day.

Whether the API answers without them is seen when the request is sent again.
"""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote

from webmine.apis.parameters import ApiRequest, Parameter
from webmine.config.bodies import parameters_in
from webmine.page.credentials import is_credential, looks_random
from webmine.page.page import Page
from webmine.page.recording import Recording

# A shorter value, such as a cookie's `en`, is no secret, and may choose the records.
MIN_SECRET_LENGTH = 8
# A date this close to now was probably counted from it, and would be out of date in a later crawl.
RECENT = timedelta(days=400)

# `name: "value"`, `name=value` and `name="csrf" content="value"`, in JSON, scripts and markup.
_ASSIGNMENT = re.compile(
    r"""(?<![\w-])([\w-]{3,40})\\?["']?(?:\s{0,3}[:=]|\s(?:content|value)=)\s{0,3}\\?["']?"""
    r"""(?=([\w+/=.~%-]{8,2000}))"""
)
_IDENTIFIER = re.compile(r"[\da-f]{24}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_SHORT_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{8,}")
_NAMES_CONTENT = re.compile(r"(?:id|ids|hash|slug|category|collection|index|indexname)$", re.I)
_NAMES_VISIT = re.compile(
    r"anon|browser|client|correlation|customer|device|guest|request|search|trace|track|user|visit"
    r"|^_*[a-z]?[us]?uid$",
    re.IGNORECASE,
)


class VisitValues:
    """Knows the values that a recorded visit was given, wherever a request repeats them.

    What stands in `url` is the user's own, and stays.
    """

    def __init__(self, url: str, page: Page, recording: Recording) -> None:
        self._address, self._now = unquote(url), recording.time
        secrets = {*recording.stored_values, *map(unquote, recording.stored_values)}
        answers = (call.answer.text for call in recording.calls)
        for text in [page.url, recording.first_view.url, page.text, *answers]:
            secrets.update(_assigned_credentials(text))
        for call in recording.calls:
            for parameter, value in ApiRequest(call).values().items():
                if isinstance(value, str) and is_credential(parameter.name, value):
                    secrets.add(value.removeprefix("Bearer "))
        self._secrets = {
            secret
            for secret in secrets
            if len(secret) >= MIN_SECRET_LENGTH and secret not in self._address
        }

    def removed_from(
        self, request: ApiRequest, keep: Parameter | None = None
    ) -> tuple[ApiRequest, list[str]]:
        """Return the request without such values, and the names of the parameters that had them."""
        names = []
        for parameter, value in request.values().items():
            if (
                parameter != keep
                and parameter.part != "path"
                and self._is_of_visit(parameter, value)
            ):
                request = request.with_value(parameter, None)
                names.append(parameter.name)
        return request, names

    def are_in_path(self, request: ApiRequest) -> bool:
        values = request.values().items()
        return any(self._is_of_visit(p, value) for p, value in values if p.part == "path")

    def are_in(self, step: dict[str, Any]) -> bool:
        """The last check, for a token inside a longer text such as a GraphQL query or a link."""
        text = unquote(json.dumps(step, ensure_ascii=False))
        # A cookie may hold a plain word, which a path may have as well.
        telling = (s for s in self._secrets if not re.fullmatch(r"[a-z]{,15}|https?://.*", s))
        if any(secret in text for secret in telling):
            return True
        return any(not (v.isalpha() or v in self._address) for v in _assigned_credentials(text))

    def _is_of_visit(self, parameter: Parameter, value: Any) -> bool:
        if value in (None, "") or isinstance(value, bool):
            return False
        text = str(value)
        if any(is_credential(key, text) for key in parameter.keys if isinstance(key, str)):
            return True
        if len(text) >= MIN_SECRET_LENGTH and text in self._address:
            return False
        is_word = parameter.part == "path" and text.isalpha()
        is_version = "version" in parameter.name.lower()
        if (text in self._secrets and not is_word) or (self._is_recent(text) and not is_version):
            return True
        if parameter.part == "header" and _SHORT_KEY.fullmatch(text) and not is_version:
            return True
        return looks_random(text) and not _names_content(parameter, text)

    def _is_recent(self, text: str) -> bool:
        try:
            if re.fullmatch(r"\d{10}(?:\.?\d{3})?", text):
                time = datetime.fromtimestamp(int(text[:10]), UTC)
            else:
                time = datetime.fromisoformat(text[:10]).replace(tzinfo=UTC)
        except ValueError:
            return False
        return abs(time - self._now) < RECENT


def has_placeholders(step: dict[str, Any]) -> bool:
    """Tell whether a config would read a site's text as `{name}` or as `${env:NAME}`."""
    return "${" in json.dumps(step) or bool(parameters_in([step.get("headers"), step.get("body")]))


def _assigned_credentials(text: str) -> Iterator[str]:
    return (value for name, value in _ASSIGNMENT.findall(text) if is_credential(name, value))


def _names_content(parameter: Parameter, text: str) -> bool:
    """A collection's id and a stored query's hash look random too, but are the same for all."""
    if parameter.part == "path":
        return _IDENTIFIER.fullmatch(text) is not None
    name = parameter.name
    is_named = _NAMES_CONTENT.search(name) and not _NAMES_VISIT.search(name)
    return parameter.part != "header" and bool(is_named)
