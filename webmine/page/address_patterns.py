"""Patterns for the addresses of one site, such as `/blog/#/*/` or `/shop/*?page=#`.

`*` is any text within one segment, `**` any number of segments, and `#` a number. `{id}` is a `*`
that identifies the page, whatever the rest of its address says.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from webmine.page.urls import page_key

ID = "{id}"
MAX_ADDRESS_LENGTH = 2_048

PAGE_EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi)$", re.IGNORECASE)
FILE_EXTENSION = re.compile(
    r"\.(?:7z|apk|atom|avif?|bib|bmp|bz2|css|csv|deb|dmg|docx?|eps|epub|exe|flac|gif|gz|ic[os]|iso"
    r"|ipynb|jar|jpe?g|json|m4[av]|md|mkv|mov|mp[34]|msi|od[pst]|og[gv]|pdf|png|pptx?|rar|rpm|rss"
    r"|svg|tar|tgz|tiff?|txt|wav|web[mp]|whl|woff2?|xlsx?|xml|xz|zip)$",
    re.IGNORECASE,
)
_ENDING = re.compile(r"/(?:index\.(?:html?|php))?$")
_WILDCARD = re.compile(r"(\*\*|\*|#|\{id\})")
_AS_REGEX = {"**": ".+", "*": "[^/]+", "#": r"\d++", ID: "(?P<id>[^/]+)"}
# Of two patterns that match, the one that says more decides. A literal character counts 4.
_WEIGHTS = {"**": 0, "*": 1, ID: 1, "#": 2}
_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+")

Role = Literal["item", "list", "skip"]


class Address(NamedTuple):
    """A URL less its origin, in the parts that patterns are compared with."""

    stem: str
    # A final "/" or "/index.html". Addresses that differ only in it are one page.
    ending: str
    query: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, url: str) -> "Address":
        parts = urlsplit(url)
        return cls.from_text(f"{parts.path.partition(';jsessionid')[0] or '/'}?{parts.query}")

    @classmethod
    def from_text(cls, text: str) -> "Address":
        path, _, query = _ESCAPES.sub(_readable, text).partition("?")
        ending = _ENDING.search(path)
        cut = ending.start() if ending else len(path)
        pairs = (pair.partition("=") for pair in query.split("&") if pair)
        return cls(path[:cut], path[cut:], tuple((name, value) for name, _, value in pairs))

    def __str__(self) -> str:
        query = "&".join(f"{name}={value}" if value else name for name, value in self.query)
        return f"{self.stem}{self.ending}{'?' if query else ''}{query}"

    @property
    def key(self) -> str:
        """The same text for every spelling of the address."""
        return str(Address(self.stem, "/", tuple(sorted(self.query))))


def _readable(escapes: re.Match[str]) -> str:
    """Letters of other alphabets are written out, so that people can read the patterns."""
    try:
        text = unquote(escapes[0], errors="strict")
    except UnicodeDecodeError:
        return escapes[0].upper()
    return "".join(f"%{ord(c):02X}" if c.isascii() else c for c in text)


class AddressPattern:
    """One pattern. Raises ValueError, with the cause, for a text that is none."""

    def __init__(self, text: str) -> None:
        if not text.startswith("/") or text.startswith("//"):
            raise ValueError('should begin with one "/", as "/products/*" does')
        if text.count("**") > 1 or text.count(ID) > 1:
            raise ValueError('may have only one "**" and one "{id}"')
        if any(len(re.findall(r"\*\*?|\{id\}", part)) > 1 for part in re.split("[/?&]", text)):
            raise ValueError('may have only one "*" or "{id}" between two slashes')
        self.text, self.address = text, Address.from_text(text)
        self._path = _compiled(self.address.stem)
        self._query = {name: _compiled(value, in_query=True) for name, value in self.address.query}
        parts = _WILDCARD.split(self.address.key)
        self.weight = sum(_WEIGHTS.get(part, 4 * len(part)) for part in parts)
        self._extension = _extension_of(self.address)

    def match(self, address: Address) -> tuple[Address, str | None] | None:
        """Return the address less the parameters that the pattern does not name, and its id."""
        found = self._path.fullmatch(address.stem)
        if found is None or _extension_of(address) != self._extension:
            return None
        groups, given = found.groupdict(), dict(address.query)
        for name, pattern in self._query.items():
            value = pattern.fullmatch(given[name]) if name in given else None
            if value is None:
                return None
            groups |= value.groupdict()
        query = tuple(pair for pair in given.items() if pair[0] in self._query)
        return address._replace(query=query), groups.get("id")


def _compiled(text: str, in_query: bool = False) -> re.Pattern[str]:
    source = "".join(_AS_REGEX.get(part) or re.escape(part) for part in _WILDCARD.split(text))
    return re.compile(source.replace("[^/]", ".") if in_query else source)


def _extension_of(address: Address) -> str:
    """A wildcard does not cover an extension, so `/*` takes neither a PDF nor `/a.html`."""
    found = PAGE_EXTENSION.search(address.stem) or FILE_EXTENSION.search(address.stem)
    return found[0].lower() if found and not address.ending else ""


class Placement(NamedTuple):
    """What an address is, going by the patterns."""

    role: Role
    # How to ask for the page.
    address: Address
    # The same text for all addresses of the page.
    identity: str
    # Lists have such addresses too.
    may_be_list: bool = False


class SitePatterns:
    """Tells the items of a site from its lists, and from the pages to leave alone."""

    def __init__(self, items: Sequence[str], lists: Sequence[str], skip: Sequence[str]) -> None:
        texts: dict[Role, Sequence[str]] = {"skip": skip, "item": items, "list": lists}
        roles = [(AddressPattern(text), role) for role in texts for text in texts[role]]
        self._patterns = sorted(roles, key=lambda entry: -entry[0].weight)
        # An item that has an id is asked for at the address that needs nothing else.
        with_id_only = (text for text in items if _WILDCARD.findall(text) == [ID])
        self._own_address = next(with_id_only, None)

    def place(self, url: str) -> Placement | None:
        """Return None if no pattern matches. The origin plays no part."""
        if len(url) > MAX_ADDRESS_LENGTH:
            return None
        address = Address.of(url)
        matches = [(p, role, found) for p, role in self._patterns if (found := p.match(address))]
        if not matches:
            return None
        best, role, (kept, item_id) = matches[0]
        if not any(p.address.ending == kept.ending for p, r, _ in matches if r == role):
            kept = kept._replace(ending=best.address.ending)  # saves a redirect
        if role != "item":
            return Placement(role, kept, kept.key)
        if item_id is not None and self._own_address:
            kept = Address.from_text(self._own_address.replace(ID, item_id))
        plain = kept._replace(stem=kept.stem.removesuffix(".html"))
        identity = plain.key if item_id is None else f"/{ID}/{item_id}"
        return Placement(role, kept, identity, any(r == "list" for _, r, _ in matches))

    def identity(self, url: str) -> str:
        """Name the page of any address. One that has parameters of its own is a page of its own."""
        placed, address = self.place(url), Address.of(page_key(url))
        return placed.identity if placed and placed.role == "item" else address.key
