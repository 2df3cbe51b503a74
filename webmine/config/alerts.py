"""The model of an entry of `alerts`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, field_validator, model_validator

from webmine.config.fields import Strings
from webmine.config.validation import Model, lower_case, only, problem

DEFAULT_DESTINATION = "default"

When = Literal["new", "gone", "changes", "falls", "rises", "below", "above", "becomes", "broken"]
_OF_A_FIELD = ("falls", "rises", "below", "above", "becomes")
_SHARE = re.compile(r"(\d+(?:\.\d+)?) ?%")


class Alert(Model):
    """Something to be told of, and whom to tell."""

    when: Annotated[When, BeforeValidator(lower_case)]
    """A record is `new` or `gone`; a field `changes`, `falls`, `rises`, goes `below` or `above` a
    value, or `becomes` one; or the config is `broken`, and works again."""
    field: str | None = None
    """The field that is watched. Without it, `changes` means any field."""
    by: Annotated[float | str, only(int | float | str, "should be a number or a share")] | None = (
        None
    )
    """The least fall or rise: an amount such as `5`, or a share such as `"10%"`."""
    value: Annotated[Any, only(str | int | float, "should be a text, a number or true")] = None
    """The threshold of `below` and `above`, or what the field `becomes`."""
    where: str | None = None
    """A JMESPath condition that the record must meet."""
    to: Strings = [DEFAULT_DESTINATION]
    """The names of the operator's destinations."""

    @property
    def least_share(self) -> float:
        found = _SHARE.fullmatch(self.by) if isinstance(self.by, str) else None
        return float(found[1]) / 100 if found else 0.0

    @property
    def least_amount(self) -> float:
        return 0.0 if isinstance(self.by, str) else self.by or 0.0

    @field_validator("to")
    @classmethod
    def _check_names(cls, names: list[str]) -> list[str]:
        for index, name in enumerate(names):
            if not re.fullmatch(r"[\w-]{1,60}", name, re.ASCII):
                cause = 'should be a name such as "team". The address goes in WEBMINE_NOTIFY_TEAM'
                raise problem(cause, index)
        return list(dict.fromkeys(name.lower().replace("-", "_") for name in names))

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        when = self.when
        if when in _OF_A_FIELD and not self.field:
            raise problem(f'"{when}" needs "field"')
        if when in ("below", "above", "becomes") and self.value is None:
            raise problem(f'"{when}" needs "value"')
        takes = {
            "field": when in (*_OF_A_FIELD, "changes"),
            "by": when in ("falls", "rises"),
            "value": when in ("below", "above", "becomes"),
            "where": when != "broken",
        }
        for key, is_taken in takes.items():
            if getattr(self, key) is not None and not is_taken:
                raise problem(f'has no meaning beside "when": "{when}"', key)
        if when in ("below", "above") and type(self.value) not in (int, float):
            raise problem("should be a number", "value")
        if (isinstance(self.by, str) and not _SHARE.fullmatch(self.by)) or self.least_amount < 0:
            raise problem('should be an amount such as 5, or a share such as "10%"', "by")
        return self
