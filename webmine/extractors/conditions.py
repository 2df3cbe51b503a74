"""A condition on a record, in JMESPath.

The parts that `&&`, `||` and `!` join are judged one by one. So a record whose later fields are
not yet read can often be decided, and a part that meets a null is false without spoiling the rest.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.visitor import TreeInterpreter

from webmine.errors import ConfigError, InputError, UnreadableValueError, did_you_mean
from webmine.extractors.json_fields import OPTIONS, Expression
from webmine.values.columns import Column

MAX_CONDITION_DEPTH = 100

# A node of the parsed expression, with its "type", its "children" and perhaps a "value".
Node = Any

# Stands for the record as a whole, among the names that a part reads.
_ALL = "@"
_JOINING = ("and_expression", "or_expression", "not_expression")
# Only the first child of these reads the record. The others read what that one gave.
_CHAINS = frozenset(
    {"subexpression", "index_expression", "pipe"}
    | {"projection", "filter_projection", "value_projection"}
)
NUMERIC_TYPES = ("integer", "number", "price", "duration")
_QUOTED_OR_NUMBER = re.compile(
    r"""('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\])|(?<![\w.])(-?\d+(?:\.\d+)?)(?![\w.])"""
)
_QUOTED_OR_WORD = re.compile(r"""('[^']*'|"[^"]*"|`[^`]*`)|\b(and|or|not)\b|(?<![=!<>])=(?!=)""")
_AS_TYPED = str.maketrans("‘’“”\u00a0\u202f\u3000", "''\"\"   ")
_OPERATORS = {"and": "&&", "or": "||", "not": "!", "=": "=="}


class Condition:
    """A checked condition. `path` is its place, for the `ConfigError` that a mistake raises."""

    def __init__(self, source: str, *path: str | int) -> None:
        self.source, self._path = source, path
        try:
            Expression(source, *path)
        except ConfigError as error:
            raise ConfigError(_correction(source) or error.cause, path) from None
        self._tree: Node = jmespath.compile(source).parsed
        if _depth(self._tree) > MAX_CONDITION_DEPTH:
            raise ConfigError(f"is nested more than {MAX_CONDITION_DEPTH} deep", path)
        self._interpreter = TreeInterpreter(OPTIONS)
        self._names = {id(part): set(_names_read(part)) for part in _parts(self._tree)}
        for part in _parts(self._tree):
            self._check_functions(part)

    def check_against(self, columns: Iterable[Column]) -> None:
        """Refuse what could never hold: a field that no record has, or a number against a text."""
        known = {column.name: column for column in columns}
        for name in sorted(set().union(*self._names.values()) - {*known, _ALL}):
            hint = did_you_mean(name, known) or f" For a text, write '{name}'."
            if name in ("true", "false", "null"):
                hint = f" Write `{name}`, in backticks."
            raise ConfigError(f'there is no field "{name}".{hint}', self._path)
        for part in _parts(self._tree):
            sides = {child["type"]: child.get("value") for child in part["children"]}
            if part["type"] == "comparator" and set(sides) == {"field", "literal"}:
                is_numeric = known[sides["field"]].type in NUMERIC_TYPES
                if is_numeric and isinstance(sides["literal"], str):
                    cause = f'"{sides["field"]}" is a number, so write `{sides["literal"]}`'
                    raise ConfigError(f"{cause}, in backticks", self._path)

    def holds(self, record: Mapping[str, Any], unread: Collection[str] = ()) -> bool | None:
        """Return None if that depends on one of the `unread` fields.

        Raises `UnreadableValueError` if the record's values cannot be compared as it says.
        """
        return self._judge(self._tree, record, unread)

    def _judge(self, node: Node, record: Mapping[str, Any], unread: Collection[str]) -> bool | None:
        kind = node["type"]
        if kind not in _JOINING:
            names = self._names[id(node)]
            if unread and (_ALL in names or any(name in unread for name in names)):
                return None
            return self._is_true(node, record)
        if kind == "not_expression":
            inner = self._judge(node["children"][0], record, unread)
            return None if inner is None else not inner
        deciding = kind == "or_expression"
        result: bool | None = not deciding
        for child in node["children"]:
            answer = self._judge(child, record, unread)
            if answer is deciding:
                return deciding
            result = None if answer is None else result
        return result

    def _is_true(self, part: Node, record: Mapping[str, Any]) -> bool:
        try:
            value = self._interpreter.visit(part, record)
        except (JMESPathError, TypeError, ValueError, ArithmeticError) as error:
            if isinstance(error, JMESPathTypeError) and error.current_value is None:
                return False
            read = {name: record.get(name) for name in sorted(self._names[id(part)] - {_ALL})}
            if None in read.values():
                return False
            shown = ", ".join(f"{name} = {value!r:.60}" for name, value in read.items())
            raise UnreadableValueError(
                f'"{self.source}" cannot be judged for {shown}. Does the field need a "type"?'
            ) from None
        return not (value is None or value is False or value in ("", [], {}))

    def _check_functions(self, part: Node) -> None:
        """An unknown function shows only when it is called, and `&&` may never get to it."""
        try:
            self._interpreter.visit(part, None)
        except (JMESPathTypeError, TypeError, ArithmeticError):
            pass
        except (JMESPathError, ValueError) as error:
            raise ConfigError(f'"{self.source}": {error}', self._path) from None


def given_condition(source: str | None, columns: Iterable[Column]) -> Condition | None:
    """Check a condition that was given as an argument called `where`."""
    if not source:
        return None
    try:
        condition = Condition(source)
        condition.check_against(columns)
    except ConfigError as error:
        raise InputError(f"where: {error.cause}") from None
    return condition


def _parts(node: Node) -> Iterator[Node]:
    if node["type"] in _JOINING:
        for child in node["children"]:
            yield from _parts(child)
    else:
        yield node


def _children(node: Node) -> list[Node]:
    return [child for child in node["children"] if isinstance(child, dict)]


def _names_read(node: Node) -> Iterator[str]:
    kind = node["type"]
    if kind == "field":
        yield node["value"]
    elif kind in ("current", "identity"):
        yield _ALL
    elif kind != "expref":
        for child in _children(node)[: 1 if kind in _CHAINS else None]:
            yield from _names_read(child)


def _depth(tree: Node) -> int:
    level, depth = [tree], 0
    while level:
        level, depth = [child for node in level for child in _children(node)], depth + 1
    return depth


def _correction(source: str) -> str:
    """Put right what people write who know SQL or Python, or paste, if that makes it valid."""
    typed = source.translate(_AS_TYPED)
    meant = _QUOTED_OR_NUMBER.sub(lambda found: found[1] or f"`{found[2]}`", typed)
    meant = _QUOTED_OR_WORD.sub(lambda found: found[1] or _OPERATORS[found[0]], meant)
    try:
        Expression(meant)
    except ConfigError:
        return ""
    cause = "is not valid JMESPath" if typed == source else "has typographic quotes or spaces"
    return f'"{source}" {cause}. Write: {meant}'
