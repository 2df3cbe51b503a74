"""Find the JSON of an answer, or the pieces of JSON in a page, and the options that read each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from webmine.errors import PageError
from webmine.extractors.flight import FLIGHT_VARIABLE, component_properties, is_flight, stream_in
from webmine.extractors.json import text_of
from webmine.extractors.json_text import bare_values, named_values, read_document
from webmine.extractors.payloads import is_packed, payloads_in, unpacked
from webmine.extractors.references import has_references, resolved
from webmine.learning.json_records.paths import is_changing
from webmine.page.page import Page
from webmine.page.tree import Node

# JSON in a page that is shorter than this holds no records worth having.
MIN_LENGTH = 80
# A page's scripts are read up to this many characters in all.
MAX_CHARACTERS = 8_000_000

_ANSWER = re.compile(
    r"\s*(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);|(?:/\*\*/)?\s*[\w$.]+\s*\()?\s*[\[{]"
)
_SCRIPT_FILE = re.compile(r"\s*(?:(?:var|let|const) +)?[\w$.]+\s*=\s*[\[{]")
_JSON_ATTRIBUTE = re.compile(
    r"""\s([:a-zA-Z][\w:.-]*+)=(?:"\[?\s*\{\s*&(?:quot|#0?34|#x22);|'\[?\s*\{\s*")"""
)
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*")
# The variables in which frameworks' scripts keep a payload, by a word that tells such a script.
_PAYLOAD_VARIABLES = {"__NUXT__=(": "__NUXT__", "__sveltekit": "data", "streamController": ""}


@dataclass(eq=False)
class JsonSource:
    """The JSON values that a step with these `options` runs its selector on."""

    options: dict[str, Any]
    documents: list[Any]
    # What the page calls it: a variable, an element's id or an attribute.
    name: str = ""
    is_embedded: bool = False


def is_json_answer(page: Page) -> bool:
    """Tell whether the page is JSON and not HTML. It need not be valid."""
    if page.body[:200].lstrip()[:1] == b"<":
        return False
    start = text_of(page)[:2_000]
    if _SCRIPT_FILE.match(start) or is_flight(start):
        return True
    # A page may begin with a template's placeholder or a stray bracket.
    return bool(_ANSWER.match(start)) and not re.match(r"[^\"]*<[a-z!]", start, re.IGNORECASE)


def answer_sources(page: Page) -> list[JsonSource]:
    """Return the JSON of a page that `is_json_answer`. Raises `PageError` if it is not valid."""
    text = text_of(page)
    if is_flight(text):
        return [JsonSource({}, [component_properties(text.encode(), page.url)])]
    if _SCRIPT_FILE.match(text):
        return [_source({"variable": name}, [v], name, page) for name, v in named_values(text)]
    try:
        document = read_document(text)
    except ValueError as error:
        raise PageError(f"it is not valid JSON: {error}") from None
    if is_packed(document):
        return [JsonSource({}, [unpacked(document, page.url)])]
    return [_source({}, [document], "", page)]


def embedded_sources(page: Page, signs: Sequence[str] = ()) -> list[JsonSource]:
    """Return the JSON in a page's scripts and attributes.

    With `signs`, only what has most of these texts is parsed, which is much quicker.
    """

    def may_hold(text: str) -> bool:
        return len(text) >= MIN_LENGTH and 2 * sum(sign in text for sign in signs) >= len(signs)

    sources, budget = list[JsonSource](), MAX_CHARACTERS
    for script in page.root.css("script:not([src])"):
        text = script.text()
        if len(text) <= budget and "self.__next_f" not in text[:100] and may_hold(text):
            budget -= len(text)
            # One script that nests too deeply must not cost the page its other data.
            with suppress(PageError):
                sources += _in_script(script, text, page)
    if "__next_f" in page.text:
        stream = stream_in(page.root)
        if len(stream) <= MAX_CHARACTERS and may_hold(stream.decode(errors="replace")):
            properties = [component_properties(stream, page.url)]
            sources.append(_source({"variable": FLIGHT_VARIABLE}, properties, "", page))
    for name in dict.fromkeys(map(str.lower, _JSON_ATTRIBUTE.findall(page.text))):
        for css, texts in _attribute_texts(page, name).items():
            if may_hold("".join(texts)):
                with suppress(PageError):
                    values = [value for text in texts for value in _first(bare_values(text))]
                    sources.append(_source({"script": css, "attr": name}, values, name, page))
    for source in sources:
        source.is_embedded = True
    return _with_calls_joined([source for source in sources if source.documents])


def _with_calls_joined(sources: Sequence[JsonSource]) -> list[JsonSource]:
    """A script may add its records one by one, as in `shops.push({...})`."""
    joined: dict[object, JsonSource] = {}
    for source in sources:
        name = source.options.get("variable", "")
        is_call = name.endswith(".push") and len(source.options) == 1
        first = joined.setdefault(name if is_call else source, source)
        if first is not source:
            first.documents += source.documents
    return list(joined.values())


def _in_script(script: Node, text: str, page: Page) -> Iterator[JsonSource]:
    css, name = _script_selector(script), script.attributes.get("id") or ""
    variable = next((v for word, v in _PAYLOAD_VARIABLES.items() if word in text), None)
    is_table = name == "__NUXT_DATA__" or "data-nuxt-data" in script.attributes
    if is_table or variable is not None or "data-sveltekit-fetched" in script.attributes:
        options = {"variable": variable} if variable else {"script": css}
        payloads = list(payloads_in([script], variable or None, page.url))
        yield from (_source(options, [payload], "", page) for payload in payloads)
        if payloads:
            return
    if own := _first(bare_values(text)):
        yield _source({"script": css}, own, name, page)
    elif "template" not in (script.attributes.get("type") or ""):
        for variable, value in named_values(text):
            yield _source({"variable": variable}, [value], f"{name} {variable}", page)


def _source(options: dict[str, Any], documents: list[Any], name: str, page: Page) -> JsonSource:
    if any(map(has_references, documents)):
        options = options | {"resolve": True}
        documents = [resolved(document, page.url) for document in documents]
    return JsonSource(options, documents, name)


def _script_selector(script: Node) -> str:
    attributes = script.attributes
    if css := _by_id(script):
        return css
    marks = [
        name for name in attributes if name.startswith("data-") and _PLAIN_NAME.fullmatch(name)
    ]
    if marks:
        return f"script[{marks[0]}]"
    kind = attributes.get("type") or ""
    return f'script[type="{kind}"]' if re.fullmatch(r"[\w/+.-]+", kind) else "script"


def _attribute_texts(page: Page, name: str) -> dict[str, list[str]]:
    """Return the attribute's values, by the selector of the elements that have them."""
    css = "[" + re.sub(r"[:.]", r"\\\g<0>", name) + "]"
    texts = defaultdict(list)
    for node in page.root.css(css):
        tag = node.tag if _PLAIN_NAME.fullmatch(node.tag or "") else ""
        texts[f"{tag}{css}"].append(node.attributes.get(name) or "")
    return texts


def _by_id(node: Node) -> str | None:
    name = node.attributes.get("id") or ""
    return f"#{name}" if _PLAIN_NAME.fullmatch(name) and not is_changing(name) else None


def _first(values: Iterator[Any]) -> list[Any]:
    return next(([value] for value in values), [])
