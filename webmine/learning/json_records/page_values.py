"""Learn from the page around embedded JSON how an id or a slug becomes an address."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.paths import literal
from webmine.learning.json_records.standard_names import LIKELY, StandardColumn, is_picture
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.urls import is_web_url, origin_of

RECORDS_TRIED, MAX_ADDRESSES = 30, 5_000

_PART_KEY = re.compile(
    r"(?:\w+_)?(?:slug|handle|id|uid|uuid|sku|key|code|path|uri|url|link|href|name)"
)
_API_HOST = re.compile(r"https?://(?:[\w-]+-)?(?:api|graphql|gateway|cms|backend)[\d-]*[.-]")
_WORD = re.compile(r"[^\W_]+")

# What stands before, between and after the values in an address.
Template = tuple[str, ...]


class ShownValues:
    """The text, the links and the pictures that some pages show."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages

    @cached_property
    def text(self) -> str:
        return " ".join(visible_text(page.root) for page in self.pages)

    @cached_property
    def links(self) -> "AddressIndex":
        return self._addresses("a[href]", "href")

    @cached_property
    def pictures(self) -> "AddressIndex":
        return self._addresses("img[src]", "src")

    def _addresses(self, css: str, attribute: str) -> "AddressIndex":
        addresses = []
        for page in self.pages:
            written = dict.fromkeys(node.attributes[attribute] or "" for node in page.root.css(css))
            urls = filter(None, map(page.absolute, list(written)[:MAX_ADDRESSES]))
            addresses += [_shortest(url, page) for url in urls if not url.startswith("data:")]
        return AddressIndex(addresses)


class AddressIndex:
    """Finds the addresses that contain a value."""

    def __init__(self, addresses: Sequence[str]) -> None:
        self._by_word = defaultdict(list)
        for address in dict.fromkeys(addresses):
            for word in set(_WORD.findall(address)):
                self._by_word[word].append(address)

    def around(self, value: str) -> set[Template]:
        """Return what stands before and after the value, in each address that has it."""
        holders = (self._by_word.get(word, []) for word in _WORD.findall(value))
        found: set[Template] = set()
        for address in min(holders, key=len, default=[])[:20]:
            before, middle, after = address.rpartition(value)
            edges = (before[-1:] + value[0], value[-1] + after[:1])
            if middle and not any(len(edge) == 2 and edge.isalnum() for edge in edges):
                found.add((before, after))
        return found


def _shortest(url: str, page: Page) -> str:
    """Write an address of the page's own site from its root, so that the config names no host."""
    url = unquote(url.partition("#")[0])
    if url.startswith("file://"):
        return url.removeprefix("file://")
    is_own = (
        is_web_url(url) and is_web_url(page.base_url) and origin_of(url) == origin_of(page.base_url)
    )
    return "/" + "".join(url.split("/", 3)[3:]) if is_own else url


def with_shown_addresses(
    standard: dict[str, StandardColumn], found: JsonList, shown: ShownValues
) -> dict[str, StandardColumn]:
    """Return the columns with `url` and `image` built as the page builds them, where it does."""
    if found.is_item:
        return standard
    standard = dict(standard)
    columns = [
        c for c in found.columns if c.presence > 0.8 and c.variety > 0.9 and not c.is_boolean
    ]
    parts = [c for c in columns if not c.many and len(c.keys) < 3 and _PART_KEY.fullmatch(c.name)]
    pictures = [column for column in columns if is_picture(column)]
    for name, candidates in (("url", parts), ("image", pictures)):
        known = standard.get(name)
        if not candidates or (known and str(known.column.filled[0]).startswith(("http", "//"))):
            continue
        index = shown.links if name == "url" else shown.pictures
        if built := built_address([known.column] if known else candidates[:20], index):
            standard[name] = built
    return standard


def with_doubted_addresses(
    standard: dict[str, StandardColumn], url: str, shown: ShownValues | None
) -> dict[str, StandardColumn]:
    """Doubt each relative address whose base only the site's scripts know."""
    doubted = {}
    for name in ("url", "image"):
        entry = standard.get(name)
        if entry is None or entry.keys["find"] != entry.column.find_first:
            continue
        texts = entry.column.texts[:RECORDS_TRIED]
        value = next((t for t in texts if not re.match("https?:|//", t, re.IGNORECASE)), None)
        if value is None:
            continue
        index = shown and (shown.links if name == "url" else shown.pictures)
        if index and any(index.around(text.removeprefix("./")) for text in texts):
            continue
        # A file's bare name is seldom at a site's root, and an API's host seldom has the pages.
        is_bare = not value.startswith("/") or (name == "image" and value.count("/") == 1)
        if is_bare or _API_HOST.match(url):
            doubted[name] = entry.doubted(f"is relative ({value[:60]}), and its base is a guess")
    return standard | doubted


def built_address(columns: Sequence[JsonColumn], index: AddressIndex) -> StandardColumn | None:
    offers = []
    for column in columns:
        rows = [row for row, value in enumerate(column.firsts) if value is not None][:RECORDS_TRIED]
        found = {row: index.around(str(column.firsts[row])) for row in rows}
        linked = sum(map(bool, found.values()))
        # Small numbers stand in many addresses, such as those of a pager.
        if linked < 2 or (
            column.is_number and max(column.filled) < 200 and _are_page_numbers(found)
        ):
            continue
        for others in [(), *((other,) for other in columns if other is not column)]:
            votes = Counter(
                template
                for row, around in found.items()
                for template in {_with_second(pair, others, row) for pair in around}
                if template
            )
            for template, count in votes.items():
                if count >= max(2, 0.8 * linked):
                    offers.append((count, -len("".join(template)), template, (column, *others)))
    if not offers:
        return None
    _, _, template, used = max(offers, key=lambda offer: offer[:3])
    keys = {"find": _joined(template, used), "type": "url"}
    return StandardColumn(used[0], LIKELY + 0.1, keys)


def _are_page_numbers(found: dict[int, set[Template]]) -> bool:
    starts = [before for around in found.values() for before, _ in around]
    return 2 * sum(bool(re.search(r"\b(?:p|page|offset)\W$", start)) for start in starts) > len(
        starts
    )


def _with_second(pair: Template, others: Sequence[JsonColumn], row: int) -> Template | None:
    """Divide what follows a value at a second one, as in `/jobs/{id}/{slug}`."""
    if not others:
        return pair
    between, second, after = pair[1].partition(str(others[0].firsts[row]))
    return (pair[0], between, after) if second and between else None


def _joined(template: Template, columns: Sequence[JsonColumn]) -> str:
    if not any(template):
        return columns[0].find_first
    pieces = [literal(template[0])]
    for column, after in zip(columns, template[1:], strict=True):
        find = column.find_first
        pieces += [find if column.is_text else f"{find} && to_string({find})", literal(after)]
    return "join('', [" + ", ".join(piece for piece in pieces if piece != "''") + "])"
