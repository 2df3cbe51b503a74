"""The model of one step: what is read from one kind of page, and where the crawl goes next."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import (
    BeforeValidator,
    PlainValidator,
    SerializeAsAny,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from webmine.config.discovery import Discover
from webmine.config.fields import Field, Strings, check_unique_names
from webmine.config.forms import Form
from webmine.config.paging import Paging
from webmine.config.render import Render
from webmine.config.sitemaps import Sitemap
from webmine.config.url_templates import PARAMETER
from webmine.config.validation import Model, added_key, as_list, only, problem, switch
from webmine.values.json_values import nests_deeper_than

MAX_BODY_DEPTH = 100


def _css_or_paging(written: Any) -> str | Paging:
    if isinstance(written, str | Paging):
        return written
    if not isinstance(written, dict):
        raise problem('should be CSS, "auto", or an object such as {"by": "page"}')
    return Paging.model_validate(written)


def _upper_case(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


class Step(Model):
    """The rules for one kind of page, with an attribute for each key.

    An extractor is built from its step, and reads `selector`, `data` and `options` from it.
    """

    url: Strings = []
    """Start URLs, with ranges such as `[1-100]` and parameters such as `{name}`.

    In a `next` step: its URL, built from the fields above it, such as `/api/jobs/{id}`.
    """
    sitemap: Annotated[Sitemap | None, switch(Sitemap, str)] = None
    """The start URLs are sitemaps, or sites that have them. A string is a sitemap's URL."""
    discover: Discover | None = added_key(None)
    """The step reads the items that its start URLs lead to, through lists and sitemaps."""
    method: Annotated[Literal["GET", "POST", "PUT"] | None, BeforeValidator(_upper_case)] = None
    """Absent: POST with a `body`, else GET."""
    headers: dict[str, str] = {}
    """Sent with this step's requests. They may hold `{name}` and `${env:NAME}`."""
    body: Annotated[Any, WithJsonSchema({"type": ["string", "object", "array"]})] = None
    """An object is sent as JSON, a string as it is. It may hold `{name}` and `${env:NAME}`."""
    form: Annotated[
        list[Form], BeforeValidator(as_list, json_schema_input_type=Form | list[Form])
    ] = []
    """A form to submit on the step's page, or several in turn. Records come from the answer."""
    render: Annotated[Render | None, switch(Render)] = None
    """Open the step's pages in a browser."""
    extractor: str = "css"
    """What reads the page: a built-in extractor or a plug-in's name."""
    selector: str | None = None
    """Each match is one record. Absent: the page is one record."""
    hidden: bool = added_key(False)
    """Read hidden records too, such as those in a closed tab."""
    data: list[Field] = []
    """The fields of each record."""
    wrapper: Annotated[
        Any,
        only(str | dict, "should be the name of a wrapper's file, or the wrapper itself"),
        WithJsonSchema({"type": ["string", "object"]}),
    ] = None
    """For the `wrapper` extractor: a wrapper's file, relative to the config, or the wrapper."""
    options: dict[str, Any] = {}
    """Settings that only the step's extractor knows."""
    paginate: Annotated[
        str | Paging | None,
        PlainValidator(_css_or_paging, json_schema_input_type=str | Paging),
        SerializeAsAny(),
    ] = None
    """CSS for links to more pages of this step, `auto`, or an object for other kinds of paging."""
    max_pages: int | None = pydantic.Field(default=None, ge=1)
    """The most pages to read of one paged list, the first included."""
    follow: str | None = None
    """The field that holds the link from a step to its `next`."""
    next: Annotated[list[Step], BeforeValidator(as_list)] = []
    """A step, or a list of steps, to run on the page that each record links to."""

    @property
    def paging(self) -> Paging | None:
        """`paginate` if it is an object, or else None."""
        return self.paginate if isinstance(self.paginate, Paging) else None

    @model_validator(mode="before")
    @classmethod
    def _read_short_forms(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        # Elsewhere an empty value is an absent one. These two mean something by being there.
        written = {**written}
        if written.get("render") == {}:
            written["render"] = True
        if written.get("body") == {} and str(written.get("method")).upper() in ("POST", "PUT"):
            written["body"] = "{}"
        if written.get("sitemap") and isinstance(written["sitemap"], str | list):
            if written.get("url"):
                raise problem('beside "url" it is true or an object, with "match"', "sitemap")
            written |= {"url": written["sitemap"], "sitemap": True}
        return written

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            if name.lower() == "cookie":
                raise problem('belongs in the "headers" at the top of the config', name)
        return check_headers(headers)

    @field_validator("body")
    @classmethod
    def _check_body(cls, body: Any) -> Any:
        if not isinstance(body, str | dict | list):
            raise problem("should be an object, a list or a string")
        if nests_deeper_than(body, MAX_BODY_DEPTH):
            raise problem(f"is nested more than {MAX_BODY_DEPTH} deep")
        return body

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        check_unique_names(self.data)
        if self.wrapper is not None and self.extractor != "wrapper":
            raise problem('needs "extractor": "wrapper" in the same step', "wrapper")
        if self.form and (self.method or self.body is not None):
            raise problem('the form says what is sent; leave out "method" and "body"', "form")
        if self.paging and self.paging.place == "body" and not (self.method or self.body):
            raise problem('needs a "body" or a "method" in the step', "paginate", "in")
        for key in ("sitemap", "form", "body", "paginate", "max_pages"):
            if self.discover and getattr(self, key):
                raise problem('has no meaning beside "discover", which finds the pages', key)
        has_links = isinstance(self.paginate, str) and self.paginate.lower() != "auto"
        for index, field in enumerate(self.data):
            if field.extractor and self.extractor.lower() != "css":
                raise problem("is only for the fields of a css step", "data", index, "extractor")
            if field.from_link and not has_links:
                raise problem('needs CSS in the step\'s "paginate"', "data", index, "from_link")
        for index, step in enumerate(self.next):
            if step.sitemap:
                raise problem('only a step in "scraping" has sitemaps', "next", index, "sitemap")
            if step.discover:
                raise problem('belongs in a step of "scraping"', "next", index, "discover")
            has_own_request = step.body is not None or step.form or step.render or step.headers
            if not has_own_request and not all(map(PARAMETER.search, step.url)):
                cause = (
                    'only a step in "scraping" has start URLs; name the link in "follow", '
                    'or build it from fields, as in "/jobs/{id}"'
                )
                raise problem(cause, "next", index, "url")
        return self


def check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise problem("is not a valid header name", name)
        if re.search(r"[\r\n\0]", value):
            raise problem("a header's value cannot hold a line break", name)
    return headers
