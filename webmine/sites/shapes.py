"""Group a site's addresses by shape: the pattern that is left when names become wildcards.

`/blog/2020/05/hello/` has the shape `/blog/#/#/*`. A folder keeps its name unless it is one of
many small ones, or follows a word such as `tag`. The cost is linear in the addresses.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from webmine.page.address_patterns import PAGE_EXTENSION, Address
from webmine.paging.addresses import parse_paged_url
from webmine.sites.words import NOISE_PARAMETER, concepts_of, language_of

# So many folders side by side are names, and no sections: at the top of a site, and below it.
MANY_TOP_FOLDERS, MANY_FOLDERS = 10, 6
SMALL_FOLDER = 2

LAST_NUMBER = re.compile(r"(?<!\d)\d++(?=\D*+$)")

_NUMBERED_PAGE = re.compile(r"(?i)((?:index|page|pagina|seite|p|comment-page)[-_]?)\d+")
_SCRIPT = re.compile(r"(?i)\.(?:php\d?|aspx?|jsp|cfm|cgi)$|^$")
_SLUG = re.compile(r"[^/]+[-_][^/]+$|/\d+$")
_DATE_ONLY = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}$")
# A copy that wget made of a site has `/browse?page=2` as the file `/browse%3Fpage=2.html`.
_SAVED_QUERY = re.compile(r"([^/]*)%3F([^/]*=[^/]*)$")
_ID_PARAMETER = re.compile(r"(?i).*id|p|slug|name|title|sku|item|product|article|post|no")


def plain_address(url: str) -> Address:
    """Leave out the parameters that sort, narrow or decorate a page."""
    address = Address.of(url)
    if not address.query:
        return address
    names_its_page = not is_script(address) and _SLUG.search(address.stem) is not None

    def is_kept(name: str, value: str) -> bool:
        if _is_paging(name, value):
            return True
        is_route = is_script(address) and name == "view" and "option" in dict(address.query)
        return (
            bool(value) and not names_its_page and (is_route or not NOISE_PARAMETER.fullmatch(name))
        )

    return address._replace(query=tuple(pair for pair in address.query if is_kept(*pair)))


@lru_cache(maxsize=4_096)
def _is_paging(name: str, value: str) -> bool:
    paged = parse_paged_url(f"/?{name}={value}")
    return paged.page is not None or paged.offset is not None


@lru_cache(maxsize=65_536)
def is_later_page(key: str) -> bool:
    """Tell an address that has a page number or an offset in it."""
    if any(_is_paging(*pair) for pair in saved_query(key.removesuffix("/"))):
        return True
    paged = parse_paged_url(key)
    path = paged.path.lower()
    is_numbered = re.search(
        r"/(?:index[-_]?\d+\.\w+|(?:page|pagina|seite)[-_/]?\d+(?:\.\w+)?)$", path
    )
    return bool(is_numbered) or any(_is_paging(*pair) for pair in paged.query)


def saved_query(path: str) -> list[tuple[str, str]]:
    """Return the parameters that a saved copy of a site has in the name of a file."""
    found = _SAVED_QUERY.search(PAGE_EXTENSION.sub("", path)) if "%3F" in path else None
    pairs = (pair.partition("=") for pair in found[2].split("&")) if found else ()
    return [(name, value) for name, _, value in pairs]


def without_last_number(key: str) -> str:
    return LAST_NUMBER.sub("#", key)


def is_script(address: Address) -> bool:
    """Tell a path that may serve any page of its site, as `/` and `/view.php` do."""
    return _SCRIPT.search(address.stem) is not None or address.ending.endswith(".php")


def is_date_archive(address: Address) -> bool:
    return _DATE_ONLY.search(address.stem) is not None and not address.query


def is_narrowed(address: Address) -> bool:
    """Tell a query that may be a filter: it neither pages a list nor names an item."""
    return any(
        not _is_paging(name, value) and not _ID_PARAMETER.fullmatch(name)
        for name, value in address.query
    )


def segments_of(address: Address) -> list[str]:
    return address.stem.split("/")[1:]


def shapes_of(addresses: Iterable[Address], top: int = 0) -> dict[str, Address]:
    """Return each address's shape, by its key. The first `top` segments are the site's own."""
    by_depth = defaultdict(list)
    for address in addresses:
        found = PAGE_EXTENSION.search(address.stem)
        extension = found[0] if found and not address.ending else ""
        names = address.stem.removesuffix(extension).split("/")[1:]
        by_depth[len(names), extension, bool(address.query)].append((address, names))
    shapes: dict[str, Address] = {}
    for (_, extension, _), group in by_depth.items():
        for parts, members in _split(group, [], top):
            stem = "".join(f"/{part}" for part in parts) + extension
            uses = Counter(pair for address in members for pair in address.query)
            for address in members:
                query = tuple(sorted(_pair_shape(pair, address, uses) for pair in address.query))
                shapes[address.key] = Address(stem, "", query)
    return shapes


_Named = tuple[Address, list[str]]


def _split(
    group: Sequence[_Named], parts: list[str], top: int
) -> Iterable[tuple[list[str], list[Address]]]:
    place, depth = len(parts), len(group[0][1])
    if place == depth:
        yield parts, [address for address, _ in group]
        return
    sizes = Counter(names[place] for _, names in group)
    if place == depth - 1:
        forms = {name: _last_form(name, sizes, parts, group[0][0]) for name in sizes}
    else:
        forms = _folder_forms(sizes, parts, top)
    by_form = defaultdict(list)
    for member in group:
        by_form[forms[member[1][place]]].append(member)
    for form, members in by_form.items():
        yield from _split(members, [*parts, form], top)


def _number_form(name: str) -> str | None:
    if name.isascii() and name.isdigit():
        return "#"
    numbered = _NUMBERED_PAGE.fullmatch(name)
    return f"{numbered[1]}#" if numbered else None


def _last_form(name: str, sizes: Counter[str], parts: list[str], example: Address) -> str:
    if form := _number_form(name):
        return form
    if (pairs := saved_query(name)) and not set("*{}") & set(name):
        query = "&".join(f"{key}={'#' if value.isdecimal() else '*'}" for key, value in pairs)
        return f"{name.rpartition('%3F')[0]}%3F{query}"
    if example.query:
        return name if is_script(example) or sizes[name] > 1 else "*"
    # A name that follows many different ones, as `reviews` does, is a part of the shape.
    follows_a_name = bool(parts) and parts[-1] in ("*", "#")
    is_repeated = sizes[name] >= 3 and len(sizes) <= 4
    return name if follows_a_name and (is_repeated or "view" in concepts_of(name)) else "*"


def _folder_forms(sizes: Counter[str], parts: list[str], top: int) -> dict[str, str]:
    is_top = len(parts) <= top
    names_a_list = bool(parts) and bool(concepts_of(parts[-1]) & {"category", "tag"})
    free = [name for name in sizes if not (_number_form(name) or _is_keyword(name))]
    small = [name for name in free if sizes[name] <= SMALL_FOLDER]
    if names_a_list or (not is_top and len(free) >= MANY_FOLDERS):
        wild = set(sizes if names_a_list else free) - {"page", "products"}
    elif len(small) >= (MANY_TOP_FOLDERS if is_top else MANY_FOLDERS - 2):
        wild = set(small)
    else:
        wild = {name for name in small if not is_top and re.search(r"\d", name)}
    return {name: _number_form(name) or ("*" if name in wild else name) for name in sizes}


def _is_keyword(name: str) -> bool:
    return name == "page" or bool(concepts_of(name) or language_of(name))


def _pair_shape(
    pair: tuple[str, str], address: Address, uses: Counter[tuple[str, str]]
) -> tuple[str, str]:
    name, value = pair
    if value.isascii() and value.isdigit():
        return name, "#"
    # In `?route=product&id=7`, the route says what kind of page it is.
    is_route = uses[pair] > 1 and len(address.query) > 1
    return name, value if is_route else "*"


def is_telling(shape: Address, top: int = 0) -> bool:
    """Tell whether a shape says more than a depth. `/*` may be any page; `/blog/*` is a post."""
    parts = [PAGE_EXTENSION.sub("", part) for part in segments_of(shape)[top:]]
    return bool(shape.query) or any(part != "*" for part in parts)


def widened(shapes: Iterable[Address]) -> list[Address]:
    """Join the shapes that differ only in names, so that they cover a name that is yet to come."""
    by_frame = defaultdict(list)
    for shape in dict.fromkeys(shapes):
        extension = PAGE_EXTENSION.search(shape.stem)
        parts = PAGE_EXTENSION.sub("", shape.stem).split("/")
        numbers = tuple("#" in part for part in parts)
        by_frame[numbers, extension[0] if extension else "", shape.query].append(parts)
    joined = []
    for (_, ending, query), group in by_frame.items():
        columns = (set(column) for column in zip(*group, strict=True))
        stem = "/".join(names.pop() if len(names) == 1 else "*" for names in columns)
        joined.append(Address(stem + ending, "", query))
    return joined
