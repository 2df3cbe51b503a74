"""Find the JSON-LD that a Next.js page adds by script, without running the script.

`self.__next_s` is a queue of scripts to add. Others are elements in the page's flight stream.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from webmine.config.validation import as_list
from webmine.extractors.flight import FlightStream, pushes_in, stream_in
from webmine.page.tree import Node
from webmine.values.json_values import find_all


def pushed_json_ld(root: Node) -> Iterator[str]:
    """Yield the text of each JSON-LD script that the page's Next.js code would add."""
    scripts = root.css('script:lexbor-contains("__next_s")')
    queued = [v for script in scripts for queue, v in pushes_in(script.text()) if queue == "s"]
    stream = FlightStream(stream_in(root))
    for properties in [*filter(_is_json_ld, find_all(queued, dict)), *_scripts_in(stream)]:
        inner = stream.resolved(properties.get("dangerouslySetInnerHTML"))
        content = inner.get("__html") if isinstance(inner, dict) else properties.get("children")
        for piece in map(stream.resolved, as_list(content)):
            if isinstance(piece, str):
                yield piece.encode(errors="replace").decode()


def _is_json_ld(properties: dict[str, Any]) -> bool:
    kind = properties.get("type")
    return isinstance(kind, str) and "ld+json" in kind


def _scripts_in(stream: FlightStream) -> list[dict[str, Any]]:
    """Return the properties of each element that is a JSON-LD script."""
    found: list[dict[str, Any]] = []

    def collect(properties: dict[str, Any]) -> dict[str, Any]:
        if _is_json_ld(properties):
            found.append(properties)
        return properties

    for line in stream.lines_with(b"ld+json").values():
        with suppress(ValueError, RecursionError):
            json.loads(line, object_hook=collect)
    return found
