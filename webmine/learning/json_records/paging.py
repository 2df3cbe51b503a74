"""Tell from one JSON answer, its headers and its request how its list goes on."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from webmine.config.bodies import with_query_value
from webmine.learning.json_records.graphql_queries import (
    query_in,
    sizes_in,
    with_cursor,
    with_number,
)
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.paging_signs import PagingSigns, Sign
from webmine.learning.json_records.paths import keys_of, spelled
from webmine.page.page import Page

_PAGE = re.compile(
    r"(?:current_)?page(?:_(?:number|num|no|index|idx|nr))?|paged|p|pg|pagina|seite"
    r"|pagination_page"
)
_OFFSET = re.compile(
    r"(?:page_|result_|pagination_)?(?:offset|skip|start(?:_(?:index|at|row))?|from)"
)
_CURSOR = re.compile(
    r"(?:page_|next_|start_|pagination_)*(?:cursor(?:_mark)?|after|continuation(?:_token)?)"
    # A bare `token` is more often a key to the API.
    r"|(?:page_|next_|pagination_)+token|next|scroll_id|marker|bookmark"
)
_AFTER_LAST_ID = re.compile(r"starting_after|since_id|after_id|last_id")
_SIZE = re.compile(r"(?:page_)?(?:limit|size)|per_page|hit_per_page|row|first|take|top|count")
_GRAPHQL_ARGUMENT = re.compile(r"\b(after|cursor|offset|skip|from|page|currentPage)\s*:\s*\$(\w+)")
_PAGE_IN_PATH = re.compile(r"(?<=/)(page[/-]?|p/)\d{1,5}(?=/?$|\.json$)|(?<=/)\d{1,3}(?=\.json$)")
# A list of such a length was probably cut to it.
_USUAL_SIZES = frozenset({10, 12, 15, 20, 24, 25, 30, 36, 40, 48, 50, 60, 100, 200, 250, 500, 1000})


@dataclass
class PagingChoice:
    """A value for a step's `paginate`."""

    paginate: dict[str, Any] | str
    # True if neither the request nor the answer names the parameter, so that it must be tried.
    is_guess: bool = False
    # The request's body, if it must be another than the one that was given.
    body: Any = None


@dataclass
class _Parameter:
    name: str
    value: Any
    # The keys of `paginate` that say where it goes.
    place: dict[str, Any]


class PagingFinder:
    """Lists the ways in which an answer may go on. `body` is that of its request, if it had one."""

    def __init__(self, page: Page, found: JsonList, body: Any = None) -> None:
        self._page, self._found, self._body = page, found, body
        self.signs = PagingSigns(found, page.headers)
        self._parameters = [*_body_parameters(body), *_query_parameters(page.link_base)]

    def choices(self) -> list[PagingChoice]:
        """Return the ways, the most likely first."""
        if self._found.is_item:
            return []
        choices = [*self._links(), *self._cursors(), *self._numbers(), *self._guesses()]
        choices = choices or list(self._rewritten_queries())
        distinct = {json.dumps(choice.paginate): choice for choice in reversed(choices)}
        return sorted((c for c in choices if c in distinct.values()), key=lambda c: c.is_guess)

    @property
    def is_full(self) -> bool:
        """Whether the answer has just as many records as were asked for, and tells of no end."""
        size = self._parameter(_SIZE, numeric=True)
        asked = [*sizes_in(self._body), *([int(size.value)] if size and size.value else [])]
        tells_end = self.signs.more or self.signs.total or self.signs.page_count
        return len(self._found.records) in asked and not tells_end

    def _rewritten_queries(self) -> Iterator[PagingChoice]:
        cursor, more = self.signs.cursor, self._more()
        if cursor and (paged := with_cursor(self._body, keys_of(self._found.path))):
            paginate = {"by": "cursor", "param": f"variables.{paged.name}", **cursor.place}
            yield PagingChoice(paginate | more, True, paged.body)
        if paged := with_number(self._body):
            paginate = {"by": paging_kind(paged.name) or "page", "param": f"variables.{paged.name}"}
            yield PagingChoice(paginate | more, True, paged.body)

    def _links(self) -> Iterator[PagingChoice]:
        if re.search(r"""rel\s*=\s*["']?[\w ]*\bnext""", self._page.headers.get("link", ""), re.I):
            yield PagingChoice({"by": "link"})
        if link := self.signs.next_link:
            # In a page, such a link mostly leads to an API, whose answers have another shape.
            yield PagingChoice({"by": "next", **link.place}, self._found.source.is_embedded)

    def _cursors(self) -> Iterator[PagingChoice]:
        cursor, more = self.signs.cursor, self._more()
        parameter = self._parameter(_CURSOR)
        if cursor and parameter:
            yield PagingChoice(_paginate("cursor", parameter) | cursor.place | more)
        elif cursor and not self._is_graphql:
            names = _cursor_names(cursor)
            for name in names:
                is_guess = name != names[0] or self._found.source.is_embedded
                is_guess |= bool(self._parameter(_PAGE) or self._parameter(_OFFSET))
                yield PagingChoice(
                    {"by": "cursor", "param": name, **cursor.place, **more}, is_guess
                )
        elif cursor and (parameter := self._unnamed_variable("after")):
            yield PagingChoice(_paginate("cursor", parameter) | cursor.place | more)
        last_id = self._last_id()
        if last_id and (parameter := self._parameter(_AFTER_LAST_ID)):
            yield PagingChoice(_paginate("cursor", parameter) | {"find": last_id} | more)

    def _numbers(self) -> Iterator[PagingChoice]:
        signs, more = self.signs, self._more()
        # The pager counts the records that the selector keeps, and the API counts all.
        size = self._parameter(_SIZE, numeric=True)
        is_filtered = "[?" in self._found.selector
        step = {"step": int(size.value)} if is_filtered and size and size.value else {}
        if parameter := self._parameter(_PAGE, numeric=True):
            yield PagingChoice(_paginate("page", parameter) | (more or signs.before_last_page))
        if parameter := self._parameter(_OFFSET, numeric=True):
            yield PagingChoice(_paginate("offset", parameter) | step | more)
        address = urlsplit(self._page.link_base)
        if found := _PAGE_IN_PATH.search(address.path):
            number = re.sub(r"\D", "", found[0])
            path = _PAGE_IN_PATH.sub(lambda m: (m[1] or "") + "{page}", address.path, count=1)
            url = path + (f"?{address.query}" if address.query else "")
            paginate = {"by": "page", "url": url, "start": int(number)}
            yield PagingChoice(paginate | (more or signs.before_last_page), not signs.is_paged)
        elif signs.page and (
            found := re.search(rf"(?<=[/-]){signs.page.value}(?=/?$)", address.path)
        ):
            path = address.path[: found.start()] + "{page}" + address.path[found.end() :]
            url = path + (f"?{address.query}" if address.query else "")
            paginate = {"by": "page", "url": url, "start": signs.page.value}
            # The number may as well be a category's, so this must be tried.
            yield PagingChoice(paginate | (more or signs.before_last_page), True)
        if self._is_graphql:
            return
        is_guess = self._found.source.is_embedded
        if signs.page or signs.page_count or signs.next_number:
            start = {"start": signs.page.value} if signs.page and signs.page.value != 1 else {}
            for place, name in enumerate(self._page_names()):
                paginate = {"by": "page", **_named(name, "page"), **start}
                yield PagingChoice(
                    paginate | (more or signs.before_last_page), is_guess or place > 0
                )
        if signs.offset:
            start = {"start": signs.offset.value} if signs.offset.value else {}
            paginate = {"by": "offset", **_named(signs.offset.key, "offset"), **start}
            yield PagingChoice(paginate | step | more, is_guess)

    def _guesses(self) -> Iterator[PagingChoice]:
        size, more = self._parameter(_SIZE, numeric=True), self._more()
        is_usual = len(self._found.records) in _USUAL_SIZES and not self._found.source.is_embedded
        if self._is_graphql or not (self.signs.is_paged or size or is_usual):
            return
        if more and (last_id := self._last_id()) and not self.signs.cursor:
            paginate = {"by": "cursor", "param": "starting_after", "find": last_id}
            yield PagingChoice(paginate | more, True)
        # APIs that write `_limit` or `page[size]` write their other parameters alike.
        name = size.name if size else ""
        form = (
            "page[{}]" if name.startswith("page[") else re.sub(r"\w.*", "", name, flags=re.A) + "{}"
        )
        form = "_{}" if name.startswith("_") else form
        # In a body, they stand in the same object.
        form = "".join(size.place.get("param", "").rpartition(".")[:2]) + form if size else form
        words = ("from", "offset", "skip") if name == "size" else ("offset", "skip", "start")
        page_name = form.format("number" if "page[" in form else "page")
        yield PagingChoice({"by": "page", **_named(page_name, "page"), **more}, True)
        for word in words if size or self.signs.is_paged else ():
            yield PagingChoice(
                {"by": "offset", **_named(form.format(word), "offset"), **more}, True
            )

    def _page_names(self) -> list[str]:
        key = self.signs.page.key if self.signs.page else "page"
        is_parameter = re.fullmatch(r"page_\w+", spelled(key))
        return list(dict.fromkeys([key, "page"] if is_parameter else ["page", key]))

    def _more(self) -> dict[str, str]:
        return {"more": self.signs.more.find} if self.signs.more else {}

    def _last_id(self) -> str | None:
        has_ids = all(isinstance(record, dict) and "id" in record for record in self._found.sample)
        return f"{self._found.selector or '@'} | [-1].id" if has_ids else None

    @property
    def _is_graphql(self) -> bool:
        names = {parameter.name for parameter in self._parameters}
        return "variables" in names or query_in(self._body) is not None

    def _unnamed_variable(self, name: str) -> _Parameter | None:
        """A stored GraphQL query is not in the request, and its first page may name no cursor."""
        if query_in(self._body) is not None:
            return None
        if isinstance(self._body, dict):
            return _Parameter(name, None, {"param": f"variables.{name}"})
        return _in_query_variables(self._page.link_base, name, None)

    def _parameter(self, pattern: re.Pattern[str], numeric: bool = False) -> _Parameter | None:
        for parameter in self._parameters:
            is_number = parameter.value is None or re.fullmatch(r"\d{1,9}", str(parameter.value))
            if pattern.fullmatch(spelled(parameter.name)) and (is_number or not numeric):
                return parameter
        return None


def paging_kind(name: str) -> str | None:
    """Return the `by` of `paginate` that a parameter's name stands for."""
    kinds = {"page": _PAGE, "offset": _OFFSET, "cursor": _CURSOR}
    return next((kind for kind, names in kinds.items() if names.fullmatch(spelled(name))), None)


def _paginate(by: str, parameter: _Parameter) -> dict[str, Any]:
    place = dict(parameter.place)
    if "url" in place:
        hole = f"%22{{{by}}}%22" if by == "cursor" else f"{{{by}}}"
        place["url"] = place["url"].replace(quote(json.dumps(_HOLE)), hole)
        if by != "cursor" and parameter.value is not None:
            place["start"] = int(parameter.value)
    return {"by": by} | {key: value for key, value in place.items() if value != by}


def _named(name: str, default: str) -> dict[str, str]:
    return {} if name == default else {"param": name}


def _cursor_names(cursor: Sign) -> list[str]:
    """Guess the parameter from the answer's key: `nextPageToken` is sent as `pageToken`."""
    bare = re.sub(r"^(?:next|end)[_-]?", "", cursor.key, flags=re.IGNORECASE)
    bare = bare[:1].lower() + bare[1:]
    if spelled(cursor.key) == "end_cursor":
        return ["after", "cursor"]
    if bare.lower() == "token":
        return [cursor.key, "pagination_token", "page_token"]
    return list(dict.fromkeys([bare or "cursor", cursor.key, "cursor", "after"]))


_HOLE = "WEBMINE-PAGING-VALUE"


def _query_parameters(url: str) -> Iterator[_Parameter]:
    pairs = parse_qsl(urlsplit(url).query, keep_blank_values=True)
    for name, value in pairs:
        yield _Parameter(name, value, {"param": name})
    variables, query = _query_variables(url), dict(pairs).get("query", "")
    for argument, name in [*_GRAPHQL_ARGUMENT.findall(query), *((n, n) for n in variables)]:
        parameter = _in_query_variables(url, name, variables.get(name))
        yield _Parameter(argument, parameter.value, parameter.place)


def _query_variables(url: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        variables = json.loads(dict(parse_qsl(urlsplit(url).query)).get("variables", ""))
        return variables if isinstance(variables, dict) else {}
    return {}


def _in_query_variables(url: str, name: str, value: Any) -> _Parameter:
    """GraphQL by GET has its variables as JSON in one parameter, so the URL gets a template."""
    variables = json.dumps(_query_variables(url) | {name: _HOLE}, separators=(",", ":"))
    later = with_query_value(url, "variables", variables, "utf-8")
    escaped = later.replace("{", "%7B").replace("}", "%7D")
    return _Parameter(name, value, {"url": escaped})


def _body_parameters(body: Any) -> Iterator[_Parameter]:
    if isinstance(body, str):
        pairs = parse_qsl(body, keep_blank_values=True)
        yield from (_Parameter(name, value, {"param": name}) for name, value in pairs)
        return
    variables = body.get("variables") if isinstance(body, dict) else None
    for argument, name in _GRAPHQL_ARGUMENT.findall(query_in(body) or ""):
        value = variables.get(name) if isinstance(variables, dict) else None
        yield _Parameter(argument, value, {"param": f"variables.{name}"})
    places: list[tuple[str, Any]] = [("", body)]
    for above, value in places:
        members = value.items() if isinstance(value, dict) else enumerate((value or [])[:1])
        for key, member in members:
            if isinstance(member, dict | list):
                places.append((f"{above}{key}.", member))
            name = f"page_{key}" if above.endswith("page.") else str(key)
            if key == "variables" or not isinstance(member, dict | list):
                yield _Parameter(name, member, {"param": f"{above}{key}"})
