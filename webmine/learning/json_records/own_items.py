"""Find, in the JSON of a page about one item, the object that is that item."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from webmine.learning.examples import fold
from webmine.learning.json_records.lists import JsonList, places_in, selected
from webmine.learning.json_records.paths import Each, expression, quoted_key, spelled
from webmine.learning.json_records.ranking import is_frame, is_tracking, substance
from webmine.learning.json_records.sources import JsonSource
from webmine.page.page import Page
from webmine.page.text import visible_text

MAX_ITEMS_READ = 12

_NAMING_KEY = re.compile(r"(?:\w+_)?(?:title|name|headline|slug|handle|id|sku|url|path)")
_TITLE_SEPARATOR = re.compile(r" [|:–—·•-] ")


def own_items(sources: Sequence[JsonSource], page: Page) -> list[JsonList]:
    """Return the single objects that have the page's title or a part of its address."""
    marks, items = _marks_of(page), list[JsonList]()
    for source in sources:
        for place in places_in(source):
            # An array's entries are a list, even if one of them is the page's item.
            is_entry = place.path[-1:] == (Each.ENTRY,) and place.count > 1 and len(place.path) > 1
            if is_entry or is_tracking(source, place.path) or len(items) >= MAX_ITEMS_READ:
                continue
            for value in place.values[:20]:
                if isinstance(value, dict) and _is_marked(value, marks):
                    items += _as_item(JsonList(source, place.path, "", [value], is_item=True))
    telling = [item for item in items if _is_telling(item)]
    return sorted(telling, key=lambda item: -substance(item))


def _marks_of(page: Page) -> set[str]:
    titles = [visible_text(node) for node in page.root.css("h1")[:2]]
    titles += [node.text() for node in page.root.css("head > title")[:1]]
    titles += [n.attributes.get("content") or "" for n in page.root.css('[property="og:title"]')]
    address = urlsplit(page.link_base)
    last = unquote(address.path).rstrip("/").rpartition("/")[2].removesuffix(".html")
    words = [last, address.path, *re.findall(r"\d{3,}", last)]
    words += [value for key, value in parse_qsl(address.query) if _NAMING_KEY.fullmatch(key)]
    words += [part for title in titles for part in (title, _TITLE_SEPARATOR.split(title)[0])]
    return {fold(word) for word in words if word.strip("/ ")}


def _is_marked(value: dict[str, Any], marks: set[str]) -> bool:
    plain = ((k, v) for k, v in value.items() if type(v) in (str, int) and len(str(v)) < 300)
    return any(_NAMING_KEY.fullmatch(spelled(k)) and fold(str(v)) in marks for k, v in plain)


def _as_item(item: JsonList) -> Iterator[JsonList]:
    """Yield the item with a selector that finds it alone, and that names none of its values."""
    (record,), selector = item.records, expression(item.path)
    conditions = [""]
    if any(isinstance(step, Each) for step in item.path):
        kind = record.get("__typename") or record.get("@type")
        key = "__typename" if "__typename" in record else '"@type"'
        conditions += [f" | [?{key} == '{kind}']"] if str(kind).isalnum() and kind else []
        conditions += [f" | [?{quoted_key(key)}]" for key in list(record)[:30]]
    for condition in conditions:
        if selected(item.source, selector + condition) == [record]:
            yield replace(item, selector=selector + condition)
            return


def _is_telling(item: JsonList) -> bool:
    """Any page has a title, a description and a picture for search engines."""
    own = item.standard.keys() - {"title", "url", "image", "description", "date"}
    is_page = "@context" in item.records[0] or '"@graph"' in item.selector
    has_more = bool(own) or (substance(item) >= 3 and not is_page)
    return "title" in item.standard and has_more and not is_frame(item)


def outweighs(item: JsonList, found: JsonList) -> bool:
    """Tell an item with related ones or reviews from a category with its entries."""
    if "price" in item.standard and not item.standard["price"].column.many:
        return True
    own = {name for name, standard in item.standard.items() if not standard.column.many}
    return len(own) >= len(found.standard) and bool(own & {"text", "ingredients", "company"})
