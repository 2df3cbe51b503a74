"""Run CSS selectors on a page's tree, with the meaning that they have in a browser."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any

from selectolax.lexbor import SelectolaxError

from webmine.errors import SelectorError
from webmine.page.css_syntax import (
    SCOPE_MARK,
    STAGE_MARK,
    TEXT_MARK,
    VISIBLE_MARK,
    Branch,
    translate,
)
from webmine.page.text import visible_text
from webmine.page.tree import Node, ancestors, child_elements, following_elements, parse
from webmine.page.visibility import is_hidden

MIN_SCOPES_FOR_ONE_QUERY = 8

_EMPTY_PAGE = parse("")


class Css:
    """A checked selector. Matches come in document order, each once."""

    def __init__(self, source: str) -> None:
        if source.lstrip().startswith(("/", "./", "(/")):
            raise SelectorError(f'"{source}" is XPath, not CSS. In a field, put it in "xpath"')
        self.source = source
        self._branches = translate(source)
        queries = [query for branch in self._branches for query in branch.queries]
        try:
            for query in queries:
                _EMPTY_PAGE.css_first(query)
        except (SelectolaxError, ValueError):
            raise SelectorError(f'"{source}" is not valid CSS') from None
        # Most selectors need no markers, and go to the engine in one call.
        self._plain: str | None = None
        if all(branch.is_plain for branch in self._branches):
            self._plain = queries[0] if len(queries) == 1 else f":is({', '.join(queries)})"

    def select(self, root: Node) -> list[Node]:
        """Return the matches in a whole tree, where `root` itself may be one."""
        if self._plain:
            return root.css(self._plain)
        return self._marked_query(root, first_only=False, with_scope=True)

    def all(self, scope: Node) -> list[Node]:
        """Return the matches below `scope`, or beside it after `+` or `~`.

        Only `:scope` matches the scope itself.
        """
        if not self._plain:
            return self._marked_query(scope, first_only=False, with_scope=False)
        found = scope.css(self._plain)
        return found[1:] if found and found[0].mem_id == scope.mem_id else found

    def all_in_each(self, scopes: Sequence[Node]) -> list[list[Node]]:
        """Return `all` of each scope. They must be in document order.

        The engine parses a selector for each query, so one query serves all the scopes.
        """
        if not self._plain or len(scopes) < MIN_SCOPES_FOR_ONE_QUERY:
            return list(map(self.all, scopes))
        around_last = {node.mem_id for node in ancestors(scopes[-1])}
        outer = next((node for node in ancestors(scopes[0]) if node.mem_id in around_last), None)
        if outer is None:
            return list(map(self.all, scopes))
        found: dict[int, list[Node]] = {scope.mem_id: [] for scope in scopes}
        outer_id = outer.mem_id
        for match in self.all(outer):
            parent: Any = match.parent
            while (parent_id := parent.mem_id) != outer_id:
                if parent_id in found:
                    found[parent_id].append(match)
                parent = parent.parent
        return list(found.values())

    def first(self, scope: Node) -> Node | None:
        """Return the first of `all(scope)`."""
        if not self._plain:
            return next(iter(self._marked_query(scope, first_only=True, with_scope=False)), None)
        node = scope.css_first(self._plain)
        if node is None or node.mem_id != scope.mem_id:
            return node
        return next(iter(self.all(scope)), None)

    def _marked_query(self, scope: Node, first_only: bool, with_scope: bool) -> list[Node]:
        results = []
        for branch in self._branches:
            found = _run_chain(branch, scope, first_only)
            keeps_scope = with_scope or branch.is_scope
            results.append([node for node in found if keeps_scope or node.mem_id != scope.mem_id])
        filled = [nodes for nodes in results if nodes]
        if len(filled) < 2:
            return filled[0] if filled else []
        # Several branches have matched, so walk the tree to put their matches in document order.
        matched = {node.mem_id for nodes in filled for node in nodes}
        ordered = []
        for root in _search_roots(scope, None, with_scope=True):
            ordered += [node for node in root.traverse() if node.mem_id in matched]
            if len(ordered) == len(matched):
                break
        return ordered


@lru_cache(maxsize=4096)
def compile_css(source: str) -> Css:
    """Return the checked selector, or raise `SelectorError`."""
    return Css(source)


def _search_roots(scope: Node, sibling_reach: int | None, with_scope: bool) -> Iterator[Node]:
    if with_scope:
        yield scope
    yield from islice(following_elements(scope), sibling_reach)


def _run_chain(branch: Branch, scope: Node, first_only: bool) -> list[Node]:
    if branch.rest is None:
        return _run(branch, scope, first_only)
    found = [scope]
    part: Branch | None = branch
    while part is not None:
        matches = (node for outer in found for node in _run(part, outer, first_only=False))
        found, part = list({node.mem_id: node for node in matches}.values()), part.rest
    return found


def _run(branch: Branch, scope: Node, first_only: bool) -> list[Node]:
    """Run one branch, with the marker attributes that `css_syntax` refers to in place."""
    stop_early = first_only and len(branch.stages) == 1
    reach = branch.sibling_reach
    with ExitStack() as marks:
        if branch.uses_scope:
            marks.enter_context(_marked([scope], SCOPE_MARK))
        for number, text in enumerate(branch.texts):
            holders = _holding(text, _search_roots(scope, reach, reach == 0))
            marks.enter_context(_marked(holders, f"{TEXT_MARK}{number}"))
        if branch.uses_visible:
            shown = _visible(_search_roots(scope, reach, reach == 0))
            marks.enter_context(_marked(shown, VISIBLE_MARK))
        found: list[Node] = []
        for query, positions in branch.stages:
            if query == f"[{STAGE_MARK}]" and not positions:
                break  # nothing follows the last position
            enough = 1 if stop_early else _enough_for(positions)
            with _marked(found, STAGE_MARK):
                found = []
                for root in _search_roots(scope, reach, reach == 0):
                    found += root.css(query)
                    if enough and len(found) >= enough:
                        break
            if positions:
                counted = (n for n in found if branch.is_scope or n.mem_id != scope.mem_id)
                found = list(counted)[positions]
        return found


def _enough_for(positions: slice | None) -> int | None:
    """Return how many matches settle these positions, or None if all are needed."""
    if positions is None or positions.stop is None or min(positions.start, positions.stop) < 0:
        return None
    return int(positions.stop)


def _visible(roots: Iterable[Node]) -> list[Node]:
    """Return the elements that are not hidden, by themselves or by one that encloses them."""
    visible = []
    stack = [root for root in roots if not any(map(_hides_content, ancestors(root)))]
    while stack:
        node = stack.pop()
        if not _hides_content(node):
            visible.append(node)
            stack += child_elements(node)
    return visible


def _hides_content(element: Node) -> bool:
    # A page that hides its whole body shows it again by script.
    return element.tag not in ("html", "body") and is_hidden(element)


def _holding(text: str, roots: Iterable[Node]) -> list[Node]:
    """Return the elements whose text contains `text`, entering only those that do."""
    holders, stack = [], list(roots)
    while stack:
        node = stack.pop()
        # The source's text also covers scripts, which people search with :contains().
        if text in node.text() or text in visible_text(node):
            holders.append(node)
            stack += child_elements(node)
    return holders


@contextmanager
def _marked(nodes: list[Node], attribute: str) -> Iterator[None]:
    for node in nodes:
        node.attrs[attribute] = "1"
    try:
        yield
    finally:
        for node in nodes:
            del node.attrs[attribute]
