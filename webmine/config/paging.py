"""The model of `paginate` as an object: paging that is not a plain link."""

from typing import Annotated, Literal, Self

import pydantic
from pydantic import BeforeValidator, model_validator

from webmine.config.validation import Model, lower_case, problem

_KEYS = {
    "page": ("param", "place", "url", "start", "step", "more"),
    "offset": ("param", "place", "url", "start", "step", "more"),
    "cursor": ("param", "place", "url", "find", "attr", "header", "more"),
    "next": ("find", "attr", "header", "more"),
    "link": (),
    "postback": ("find",),
}


class Paging(Model):
    """Each kind stops at the first page that is empty or repeats an earlier one."""

    by: Annotated[
        Literal["page", "offset", "cursor", "next", "link", "postback"], BeforeValidator(lower_case)
    ]
    """A page number, an offset, a cursor, a next URL, the Link header, or ASP.NET's postback."""
    param: str | None = None
    """The parameter that changes; `variables.after` inside a JSON body. Absent: as `by`."""
    place: Literal["query", "body"] | None = pydantic.Field(default=None, alias="in")
    """Where the parameter is. Absent: in the body, if there is one and the URL lacks it."""
    url: str | None = None
    """The URL of the later pages, with `{page}`, `{offset}` or `{cursor}` in it."""
    start: int | None = pydantic.Field(default=None, ge=0)
    """The first page's number or offset, if its request does not say. Absent: 1, or offset 0."""
    step: int | None = pydantic.Field(default=None, ge=1)
    """What is added for each page. Absent: 1, or to an offset the number of records."""
    find: str | None = None
    """The cursor, the next URL or the pager: JMESPath in a json step, else CSS."""
    attr: str | None = None
    """The attribute that holds the cursor or the next URL, with CSS in `find`."""
    header: str | None = None
    """The response header that holds the cursor or the next URL."""
    more: str | None = None
    """Go on only while this is true (JMESPath) or matches (CSS)."""

    @property
    def skips_empty_pages(self) -> bool:
        """An API that filters after it pages can have an empty page, and say that more follow."""
        return bool(self.more) and self.by in ("cursor", "next")

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        for key in sorted(self.model_fields_set - {"by", *_KEYS[self.by]}):
            raise problem(f'has no meaning with "by": "{self.by}"', key.replace("place", "in"))
        if self.by in ("cursor", "next") and bool(self.find) == bool(self.header):
            raise problem(f'"by": "{self.by}" needs either "find" or "header"')
        if self.url and f"{{{self.by}}}" not in self.url:
            raise problem(f"should have {{{self.by}}} in it", "url")
        return self
