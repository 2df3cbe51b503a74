"""Read JSON as sites serve it: bare, in lines, in a callback, or as a literal in a script.

No script is run. A JavaScript literal is rewritten as JSON in one pass over its tokens.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from webmine.errors import PageError
from webmine.values.json_values import nests_deeper_than

MAX_JSON_DEPTH = 200
TOO_DEEP = f"its JSON nests more than {MAX_JSON_DEPTH} deep"

_ESCAPED_SURROGATES = re.compile(
    r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)
# A guard against being run as a script, or a JSONP callback.
_PREAMBLE = re.compile(
    r"\s*(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);|(?:/\*\*/)?\s*([\w$.]+)\s*\((?=\s*[\[{]))?\s*"
)
_NEAR_THE_START = 2_000
_SPACE = re.compile(r"\s*")
TOKEN = re.compile(
    r"""(?:\s|//[^\n]*+|/\*.*?(?:\*/|\Z))*+(?:
    (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\$]|\\.|\$(?!\{))*+`)
    |(?P<mark>[\[\]{}:,])
    |(?P<word>void\ 0|![01]|[-+]?[\w$.]+(?:(?<=\d[eE])[-+]\d+)?)
    |(?P<code>.|\Z))""",
    re.VERBOSE | re.DOTALL,
)
_WORDS = {"!0": "true", "!1": "false", "undefined": "null", "void 0": "null"}
_DEPTH_CHANGE = {"[": 1, "{": 1, "]": -1, "}": -1}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "\n": ""}
# What may stand before a value in a script that holds only data. A lone `<!--` may wrap the value.
_FILLER = re.compile(
    r"(?:[\s,;\ufeff]|(?://\s*)?<!\[CDATA\[|//[^\n]*+|/\*.*?(?:\*/|\Z)"
    r"|<!--(?=\s*[\[{])|<!--.*?(?:-->|\Z))*+",
    re.DOTALL,
)
_VALUE_FOLLOWS = r"\s*(?=[\[{]|JSON\.parse\()"
_OBJECTS_FOLLOW = re.compile(r"""[=:(]\s*(?=[\[\s]{0,40}\{\s*["'\w$]|\[\s*\[|JSON\.parse\()""")
_NAME_BEFORE = re.compile(r"""(?<![\w$.])([\w$.]++)["']?\]?\s*$""")
_MAX_WASTED = 50_000
_QUOTED_KEY_FOLLOWS = re.compile(r'[\[\s]{0,40}\{\s*"')


def _finite(digits: str) -> float | None:
    number = float(digits)
    return number if math.isfinite(number) else None


_DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def read_document(text: str) -> Any:
    """Return the value of a whole text; of JSON Lines, a list. Raises ValueError."""
    text = _without_lone_surrogates(text)
    preamble = _PREAMBLE.match(text)
    assert preamble  # every part of it is optional
    values: list[Any] = []
    position = preamble.end()
    while not values or (position < len(text) and not preamble[1]):
        value, position = _decode(text, position)
        values.append(value)
        position += len(next(_SPACE.finditer(text, position))[0])
    return values if len(values) > 1 else values[0]


def script_values(source: str, variable: str | None = None) -> Iterator[Any]:
    """Yield a script's own value if it is data, else each literal that it assigns."""
    if variable is None and (own := next(bare_values(source), None)) is not None:
        yield own
        return
    source = _without_lone_surrogates(source)
    before = assignment_to(variable) if variable else r"(?<![=!<>])="
    opening = re.compile(before + _VALUE_FOLLOWS)
    position = 0
    while found := opening.search(source, position):
        value, position = _literal(source, found.end())
        if value:
            yield value


def named_values(source: str) -> Iterator[tuple[str, Any]]:
    """Yield each literal with objects in it, and the name with which `script_values` finds it."""
    source, position, wasted = _without_lone_surrogates(source), 0, 0
    while found := _OBJECTS_FOLLOW.search(source, position):
        name = _NAME_BEFORE.search(source, max(found.start() - 80, 0), found.start())
        value, end = _literal(source, found.end()) if name else (None, found.end())
        if name and value:
            yield name[1].lstrip("."), value
        elif wasted < _MAX_WASTED:
            # An object with code in it may still have a member that is plain data.
            wasted, end = wasted + end - found.end(), found.end()
        position = max(end, found.end())


def bare_values(source: str) -> Iterator[Any]:
    """Yield the objects and arrays that a script begins with, between any comments."""
    source, position = _without_lone_surrogates(source), 0
    while True:
        start = next(_FILLER.finditer(source, position)).end()
        if not source.startswith(("{", "["), start):
            return
        value, position = _literal(source, start)
        if value is None:
            return
        yield value


def assignment_to(variable: str) -> str:
    """Return a regex for what stands before a variable's value."""
    name = re.escape(variable.removeprefix("window."))
    return rf"""(?<![\w$]){name}["']?\]?\s*[=:(]"""


def _literal(source: str, start: int) -> tuple[Any, int]:
    """Return the literal at `start`, or None, and how far the source has been read."""
    if source.startswith("JSON.parse(", start):
        token = TOKEN.match(source, start + len("JSON.parse("))
        with suppress(ValueError):
            if token and token["string"]:
                return read_document(unquoted(token["string"])), token.end()
        return None, token.end() if token else start
    # The decoder is quicker, but a failure costs it a pass over all that comes before.
    if start < _NEAR_THE_START:
        with suppress(ValueError):
            return _decode(source, start)
    elif _QUOTED_KEY_FOLLOWS.match(source, start) and (read := _plain_json_at(source, start)):
        return read
    converted, end = _as_json(source, start)
    try:
        return _decode(converted, 0)[0], end
    except ValueError:
        return None, end


def _plain_json_at(source: str, start: int) -> tuple[Any, int] | None:
    """Try the decoder on ever longer pieces, so that a failure costs no more than was read."""
    length = _NEAR_THE_START
    while True:
        piece = source[start : start + length]
        try:
            value, end = _decode(piece, 0)
        except json.JSONDecodeError as error:
            is_cut = error.pos > length - 10 or error.msg.startswith("Unterminated")
            if len(piece) < length or not is_cut:
                return None
            length *= 8
        except ValueError:
            return None
        else:
            return value, start + end


def _as_json(source: str, position: int) -> tuple[str, int]:
    """Quote keys and strings as JSON does, and drop comments and trailing commas."""
    pieces: list[str] = []
    depth, last_word = 0, None
    while token := TOKEN.match(source, position):
        position, mark, word = token.end(), token["mark"], token["word"]
        if token["code"] is not None:
            return "", position
        if mark == ":" and last_word:
            pieces[-1] = json.dumps(last_word)
        elif mark in ("]", "}") and pieces[-1:] == [","]:
            pieces.pop()
        if word:
            pieces.append(_WORDS.get(word) or re.sub(r"^(-?)\.", r"\g<1>0.", word))
        else:
            pieces.append(mark or json.dumps(unquoted(token["string"])))
        last_word = word
        if mark:
            depth += _DEPTH_CHANGE.get(mark, 0)
        if depth <= 0:
            break
    return " ".join(pieces), position


def unquoted(string: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2] or escape[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])

    text = _ESCAPE.sub(character, string[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise PageError(TOO_DEEP) from None
    if nests_deeper_than(value, MAX_JSON_DEPTH):
        raise PageError(TOO_DEEP)
    return value, end


def _without_lone_surrogates(text: str) -> str:
    """Replace half of a surrogate pair, which a server may send, since UTF-8 cannot hold it."""
    return _ESCAPED_SURROGATES.sub(lambda found: r"\ufffd" if found[1] else found[0], text)
