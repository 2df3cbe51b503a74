"""Give a GraphQL query the variable by which it pages, if it was written without one."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

_OPERATION = re.compile(r"\s*(?:query\b\s*(\w*)\s*(?:\(([^()]*)\))?\s*)?(?=\{)")
_NUMBERED = re.compile(r"\b(skip|offset|from|page|currentPage)\s*:\s*(\d{1,9})\b")
_SIZE = re.compile(r"\b(?:first|limit|take|pageSize|perPage)\s*:\s*(\d{1,9})\b")


class PagedQuery(NamedTuple):
    """A request's body in which the argument `name` comes from the variable of that name."""

    body: dict[str, Any]
    name: str


def query_in(body: Any) -> str | None:
    query = body.get("query") if isinstance(body, dict) else None
    is_graphql = isinstance(query, str) and re.match(r"\s*(?:query\b[^{]*)?\{\s*\w", query)
    return query if is_graphql else None


def sizes_in(body: Any) -> list[int]:
    """Return the numbers of records that the query asks for in its own text."""
    return list(map(int, _SIZE.findall(query_in(body) or "")))


def with_cursor(body: Any, keys: Iterable[str]) -> PagedQuery | None:
    """Add Relay's `after` to the connection. `keys` lead to the records in the answer."""
    query = query_in(body) or ""
    fields = [key for key in keys if key not in ("edges", "node", "nodes", "items", "results")]
    if not fields:
        return None
    # The answer's key may be an alias, which stands before the field's own name.
    field = rf"\b({re.escape(fields[-1])}(?:\s*:\s*\w+)?)\s*(?:\(([^()]*)\))?\s*(?=\{{)"
    found = re.compile(field).search(query, query.find("{"))
    if found is None or re.search(r"\bafter\s*:", found[2] or ""):
        return None
    arguments = ", ".join(filter(None, [found[2], "after: $after"]))
    query = f"{query[: found.start()]}{found[1]}({arguments}) {query[found.end() :]}"
    return _declared(body, query, "after", "String", {})


def with_number(body: Any) -> PagedQuery | None:
    """Turn an argument such as `skip: 0` into a variable."""
    query = query_in(body) or ""
    found = _NUMBERED.search(query, query.find("{"))
    if found is None:
        return None
    name = found[1]
    query = f"{query[: found.start(2)]}${name}{query[found.end() :]}"
    return _declared(body, query, name, "Int!", {name: int(found[2])})


def _declared(
    body: dict[str, Any], query: str, name: str, kind: str, values: dict[str, int]
) -> PagedQuery | None:
    head, variables = _OPERATION.match(query), body.get("variables") or {}
    if head is None or not isinstance(variables, dict) or f"${name}" in (head[2] or ""):
        return None
    declared = ", ".join(filter(None, [head[2], f"${name}: {kind}"]))
    start = " ".join(filter(None, ["query", head[1]]))
    text = f"{start}({declared}) {query[head.end() :]}"
    return PagedQuery(body | {"query": text, "variables": variables | values}, name)
