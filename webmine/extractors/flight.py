"""Read React's "flight" stream, in which the App Router of Next.js sends a page's data.

`self.__next_f` gets the stream in chunks that may end anywhere. The stream is made of rows: `1a:`
and a line of JSON, or `1a:T5,` and five bytes of text. In a row's JSON, the string `$1a` stands for
the row `1a`, and an element is `["$", tag, key, properties]`.
"""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from webmine.errors import PageError
from webmine.extractors.json_text import TOO_DEEP, bare_values, read_document
from webmine.extractors.payloads import copied
from webmine.page.tree import Node

FLIGHT_VARIABLE = "self.__next_f"

_MAX_REFERENCES_IN_A_ROW = 5
_TEXT_CHUNK, _BASE64_CHUNK = 1, 3

_DECODER = json.JSONDecoder(strict=False)
_PUSH = re.compile(r"__next_([sf])(?:\s*\|\|\s*\[\]\s*\))?\.push\(\s*(?=\[)")
# A row of text or of binary data states its length. Any other ends with its line.
_ROW = re.compile(rb"([0-9a-f]*):(?:([TAOoUSsLlGgMmVb])([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$[@LQW]?([0-9a-f]+)((?::[^:]+)*)")
_START = re.compile(r'[0-9a-f]{1,6}:(?:I\[|HL\[|"\$S|\["\$",|\{")')
_NOTHING = frozenset({"$undefined", "$NaN", "$Infinity", "$-Infinity"})


def is_flight(text: str) -> bool:
    """Tell whether an answer is a stream by itself, as Next.js sends it for a followed link."""
    return bool(_START.match(text))


def stream_in(root: Node) -> bytes:
    """Return the stream that a page's scripts push."""
    scripts = root.css('script:lexbor-contains("__next_f")')
    pushes = (push for script in scripts for push in pushes_in(script.text()))
    return b"".join(_chunk(pushed) for queue, pushed in pushes if queue == "f")


def component_properties(stream: bytes, url: str) -> list[Any]:
    """Return the properties that the server gives to each client component, in the page's order.

    References are followed. Elements among the properties are left out.
    """
    reader = _PropertyReader(FlightStream(stream))
    try:
        for name in sorted(reader.stream.lines_with(b'["$",'), key=lambda name: name != "0"):
            reader.read(reader.stream.row(name))
    except RecursionError:
        raise PageError(TOO_DEEP) from None
    properties: list[Any] = copied(
        [found for found in reader.properties if found], len(stream), url
    )
    return properties


class _PropertyReader:
    """Decodes each value of a stream once, and gathers the components' properties on the way."""

    def __init__(self, stream: "FlightStream") -> None:
        self.stream = stream
        self.properties: list[dict[str, Any]] = []
        self._decoded: dict[int, Any] = {}

    def read(self, value: Any) -> Any:
        if isinstance(value, str) and value.startswith("$"):
            is_map, value = value.startswith("$Q"), self.stream.resolved(value)
            if isinstance(value, str):
                return value if self.stream.is_text_row(value) else _plain(value)
            if is_map and isinstance(value, list):
                pairs = (pair for pair in self.read(value) or () if isinstance(pair, list))
                return {str(pair[0]): pair[-1] for pair in pairs if pair}
        if not isinstance(value, dict | list):
            return value
        if id(value) not in self._decoded:
            self._decode(value)
        return self._decoded[id(value)]

    def _decode(self, value: dict[str, Any] | list[Any]) -> None:
        if isinstance(value, dict):
            members = self._decoded[id(value)] = {}
            members.update({key: self.read(member) for key, member in value.items()})
        elif len(value) >= 4 and value[0] == "$" and isinstance(value[3], dict):
            self._decoded[id(value)] = None
            own: dict[str, Any] = {}
            if str(value[1]).startswith("$"):  # an HTML element has its tag here
                self.properties.append(own)
            read = self.read(value[3])
            own.update({key: member for key, member in read.items() if member is not None})
        else:
            entries: list[Any] = []
            self._decoded[id(value)] = entries
            entries += [self.read(entry) for entry in value]
            if entries and all(entry is None for entry in entries):
                self._decoded[id(value)] = None


def _plain(text: str) -> Any:
    """Read a string that may stand for a date, a large number or nothing."""
    if text.startswith(("$$", "$D")):
        return text[1:] if text[1] == "$" else text[2:]
    if re.fullmatch(r"\$n-?\d{1,99}", text):
        return int(text[2:])
    if text == "$-0":
        return 0
    return None if text in _NOTHING or re.match(r"\$[A-Z]", text) else text


def pushes_in(source: str) -> Iterator[tuple[str, Any]]:
    """Yield the letter of each queue that a script pushes to, and the value that it pushes."""
    parts = _PUSH.split(source)
    for queue, call in zip(parts[1::2], parts[2::2], strict=True):
        # The stream is most of its page, so it gets the quickest parser.
        with suppress(ValueError, RecursionError):
            yield queue, _DECODER.raw_decode(call)[0] if queue == "f" else list(bare_values(call))


def _chunk(pushed: Any) -> bytes:
    if len(pushed) == 2 and isinstance(pushed[1], str):
        with suppress(ValueError):
            if pushed[0] == _TEXT_CHUNK:
                return pushed[1].encode(errors="replace")
            if pushed[0] == _BASE64_CHUNK:
                return base64.b64decode(pushed[1])
    return b""


class FlightStream:
    """The rows of a flight stream. A row's JSON is parsed only if it is asked for."""

    def __init__(self, stream: bytes) -> None:
        self._lines: dict[str, bytes] = {}
        self._values: dict[str, Any] = {}
        self._texts: set[int] = set()
        position = 0
        while position < len(stream):
            row = _ROW.match(stream, position)
            if row and row[2]:
                position = row.end() + int(row[3], 16)
                text = stream[row.end() : position].decode(errors="replace")
                self._values[row[1].decode()] = text
                self._texts.add(id(text))
                continue
            end = stream.find(b"\n", position)
            end = len(stream) if end < 0 else end
            if row:
                self._lines[row[1].decode()] = stream[row.end() : end]
            position = end + 1

    def lines_with(self, text: bytes) -> dict[str, bytes]:
        """Return the rows of JSON that contain a text, by their names."""
        return {name: line for name, line in self._lines.items() if text in line}

    def is_text_row(self, text: str) -> bool:
        """Tell whether a string is a row of text, in which a `$` is not escaped."""
        return id(text) in self._texts

    def resolved(self, value: Any) -> Any:
        """Return what a reference such as `$1a` or `$1a:props:data` stands for."""
        for _ in range(_MAX_REFERENCES_IN_A_ROW):
            reference = isinstance(value, str) and _REFERENCE.fullmatch(value)
            if not reference or self.is_text_row(value):
                break
            value = self.row(reference[1])
            for key in reference[2].split(":")[1:]:
                value = _member(self._followed(value), key)
        return value

    def _followed(self, value: Any) -> Any:
        reference = isinstance(value, str) and _REFERENCE.fullmatch(value)
        return self.row(reference[1]) if reference and not reference[2] else value

    def row(self, name: str) -> Any:
        if name not in self._values:
            self._values[name] = None
            with suppress(ValueError, PageError):
                self._values[name] = read_document(
                    self._lines.get(name, b"").decode(errors="replace")
                )
        return self._values[name]


def _member(value: Any, key: str) -> Any:
    if isinstance(value, list):
        # An element is written as ["$", tag, key, properties].
        with suppress(ValueError, IndexError):
            return value[3 if key == "props" else int(key)]
    return value.get(key) if isinstance(value, dict) else None
