"""Find the standard columns among those of JSON records, by their keys and their values.

A pattern matches a column's whole name: its keys' words, joined by `_` and with no plural `s`.
Earlier patterns are better. The vocabulary adds the keys of other languages.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from webmine.errors import UnreadableValueError
from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.paths import JsonPath
from webmine.learning.kinds import STANDARD_COLUMNS
from webmine.learning.vocabulary import concepts_named
from webmine.values.columns import ValueType
from webmine.values.conventions import Conventions
from webmine.values.conversion import convert

# Grades of confidence: a usual key, a less usual one, and one that is only taken if asked for.
SURE, LIKELY, POSSIBLE = 0.95, 0.8, 0.6
VALUES_TRIED = 12

_AMOUNT = r"(?:_(?:amount|value|raw|gross|incl_tax|decimal|number|primary|formatted|display"
_AMOUNT += r"|text|string))*"
_MINOR = r"(?:_(?:in_)?(?:cent|pence|minor|micro)(?:_amount|_unit)?)?"
_PRICES = r"(?:(?:price|pricing|offer|variant)(?:_info|_range|_data|_detail)?_)*"
_NAMED = r"(?:_(?:display_|full_)?name|_title|_label)?"
_LINK = r"(?:_(?:url|src|href|uri|link|path))?"
_SIZE = r"(?:_(?:original|large|full|main|default|medium|asset|file|src|small|thumbnail))*"
_WHEN = r"(?:_(?:at|on|date|time|date_time|datetime|utc|timestamp|iso|gmt|local))*"
_RATINGS = r"(?:(?:aggregate_rating|rating|review)(?:_summary|_stat|_info|_data)?_)?"
_COUNT = r"(?:count|total|total_count)"

# For each column, the patterns that are sure, then likely, then possible. ` ` separates them.
_PATTERNS = {
    "title": (
        r"title|headline (?:display_|full_)?(?:title|name)",
        r"subject|heading|question|name_common",
        r"label|login|username|caption",
    ),
    "url": (
        r"(?:html|web|canonical|page|detail|public|absolute|share|seo|pdp|view)_(?:page_)?"
        rf"(?:url|link|path|uri)|permalink (?:url|link|href){_LINK}"
        rf"|link_(?:html|web|alternate){_LINK}",
        rf"uri|path|relative_(?:url|link)|url_path|link_self{_LINK}|self{_LINK}|slug",
        r"(?:apply|external|redirect)_(?:url|link)",
    ),
    "image": (
        rf"(?:(?:featured|main|primary|default|cover|hero|lead)_)?(?:image|img|photo|picture){_SIZE}{_LINK}",
        rf"(?:thumbnail|thumb|cover|poster|artwork|media|featured_media)(?:_image)?{_SIZE}{_LINK}"
        r"|url_to_image|image_link_thumbnail",
        r"\w*(?:image|img|photo|picture|thumb|logo|avatar|icon)\w*",
    ),
    "description": (
        r"(?:short_)?description|desc summary|excerpt|teaser|abstract|synopsi",
        r"snippet|blurb|dek|standfirst|overview|long_description|intro|tagline|plot",
        r"subtitle|body|bio|about",
    ),
    "category": (
        rf"(?:primary_|main_)?category{_NAMED}",
        rf"article_section|(?:categorie|section|genre){_NAMED}|product_type",
        rf"(?:department|topic|type|collection){_NAMED}",
    ),
    "price": (
        rf"{_PRICES}(?:(?:current|final|now|selling|actual)(?:_price)?|price_now){_AMOUNT}{_MINOR}"
        rf" {_PRICES}price{_AMOUNT}{_MINOR}",
        rf"{_PRICES}(?:(?:min|minimum|low|lowest|from|unit|base|display|formatted)_(?:variant_)?"
        rf"(?:final_)?price|price_(?:min|from|usd|eur|gbp)|unit_amount|cost){_AMOUNT}{_MINOR}",
        r"amount|fee",
    ),
    # Not a standard column. Where a record has it, it is the price, and `price` is the old one.
    "sale_price": (
        rf"{_PRICES}(?:(?:sale|special|discount(?:ed)?|offer|promo|reduced)_price|price_sale)"
        rf"{_AMOUNT}{_MINOR}",
    ),
    "old_price": (
        rf"{_PRICES}(?:(?:old|original|was|list|regular|previou|compare(?:_at)?|strike(?:through)?"
        rf"|full|retail)_price(?:_range_min_variant_price)?|price_(?:old|original|was|list|regular"
        rf"|previou|before(?:_discount)?)|compare_at|msrp|rrp){_AMOUNT}{_MINOR}",
    ),
    "currency": (r"(?:\w*(?:price|pricing|offer|cost)\w*_)?currency(?:_code|_iso|_id)?",),
    "availability": (
        r"(?:offer_)?availability(?:_statu)?|(?:stock|inventory)_statu",
        r"(?:is_)?(?:in_stock|available(?:_for_sale)?|sold_out|out_of_stock)",
    ),
    "brand": (rf"brand{_NAMED}", rf"(?:vendor|manufacturer){_NAMED}", r"make|maker"),
    "sku": (r"sku(?:_code|_id)?", r"mpn|(?:article|part|item)_(?:number|no)", r"product_code|code"),
    "gtin": (r"(?:gtin|ean|upc|barcode)(?:_\d+)?", "", r"isbn(?:_13)?"),
    "rating": (
        rf"{_RATINGS}(?:(?:average|avg|aggregate|star|overall)_)?rating(?:_value|_average|_avg)?",
        r"(?:rating|review)(?:_summary)?_(?:rate|score|average|avg|star)|vote_average",
        r"star|score",
    ),
    "review_count": (
        rf"{_RATINGS}(?:review_{_COUNT}|(?:num|total|number_of|nb)_review)|review",
        rf"{_RATINGS}(?:(?:rating|vote)_{_COUNT}|(?:num|total|number_of|nb)_rating)",
    ),
    "author": (
        rf"(?:author|byline){_NAMED}",
        rf"(?:author|creator|created_by|posted_by|writer)(?:{_NAMED}|_username|_login)|by",
        rf"(?:user|owner|poster)(?:{_NAMED}|_username|_login)|username",
    ),
    "date": (
        rf"(?:first_)?(?:published|publish|publication|pub|posted){_WHEN}"
        rf"|date_(?:published|posted) date{_WHEN}|datetime",
        rf"(?:start|event|release|released){_WHEN} (?:created|creation){_WHEN}|date_created",
        rf"time|timestamp|epoch|(?:added|listed|updated|modified){_WHEN}",
    ),
    "text": (r"text|body|content|article_body", r"cooked|selftext|full_text|comment", r"message"),
    "comment_count": (
        rf"(?:comment|reply|replie)_{_COUNT}|(?:num|total|number_of|nb)_(?:comment|replie)|comment",
    ),
    "company": (
        rf"(?:company|employer|hiring_organization){_NAMED}",
        "",
        rf"(?:organi[sz]ation|org){_NAMED}",
    ),
    "location": (
        rf"(?:job_)?location{_NAMED}",
        rf"venue{_NAMED}",
        rf"(?:location_|address_|venue_)?(?:city|locality){_NAMED}|place|office_name",
    ),
    "salary": (r"salary(?:_range)?|compensation", r"pay(?:_range)?|wage"),
    "ingredients": (r"(?:recipe_)?ingredient(?:_line)?", "", r"ingredient_name"),
    "instructions": (r"(?:recipe_)?instruction|direction", "", r"step|method"),
    "total_time": (r"total_time",),
    "address": (r"(?:full_|formatted_)?address(?:_formatted|_full)?", "", r"street(?:_address)?"),
    "phone": (r"(?:contact_)?(?:phone|telephone|tel)(?:_number)?",),
    "website": (r"(?:website|homepage|web_site)(?:_url)?",),
}
_RULES = [
    (name, re.compile(pattern), grade - place / 100)
    for name, grades in _PATTERNS.items()
    for grade, patterns in zip((SURE, LIKELY, POSSIBLE), grades, strict=False)
    for place, pattern in enumerate(patterns.split())
]
# Words at the end of a name that say how a value is written, and at its start whose it is.
_FORM = re.compile(
    r"(?:_(?:text|value|rendered|plain|raw|html|en|default|simple|string|current))+$"
)
_OWNER = r"product|item|job|event|post|article|listing|recipe|story|book|movie|snippet|info|detail"
_OWNER += r"|volume_info|metadata|meta|content|text"
# The vocabulary knows these as labels on a page. As keys they mostly mean something else.
_VAGUE = frozenset(
    """amount fee now money score star note ref reference time timestamp when where region place
    make maker user username user_name member site web message mobile call about topic cat method
    step org poster item_id product_id response answer inventory stock subtitle city locality local
    loc department designer display_name nickname organization organisation street street_address
    was kicker eyebrow contributor story data von par por av di door""".split()  # noqa: SIM905
)
_OTHER_NAME = re.compile(
    r"first|last|middle|user|file|author|brand|categor|company|type|class|icon|image|seo|meta|nick"
    r"|city|country|state|region|event|site|host|domain|component|template|short|sur|given|family"
)
_POSTER = re.compile(r"(?:user_)?username|user(?:_name|_login)?")
_PICTURE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)(?:$|[?#])", re.IGNORECASE)
_FROM_A_LIST = frozenset(
    """image category author location price sale_price old_price currency ingredients
    instructions""".split()  # noqa: SIM905
)


@dataclass
class StandardColumn:
    """The column that gives a standard one, and the keys of the field that reads it."""

    column: JsonColumn
    confidence: float
    keys: dict[str, Any] = field(default_factory=dict)
    # Further columns that the field reads.
    others: tuple[JsonColumn, ...] = ()
    # Why the values may be wrong, as the rest of a sentence that begins with the field's name.
    doubt: str = ""

    def doubted(self, doubt: str) -> "StandardColumn":
        return replace(self, confidence=min(self.confidence, POSSIBLE), doubt=doubt)


def standard_columns(
    columns: Sequence[JsonColumn],
    noun: str,
    asked: Sequence[str] = (),
    known: Mapping[str, JsonPath] | None = None,
) -> dict[str, StandardColumn]:
    """Return the standard columns that the records have. `noun` is what the records are called."""
    known = known or {}
    offers = [(SURE + 0.01, n, c) for n, path in known.items() for c in columns if c.path == path]
    for column in columns:
        for name, grade in _meanings(column.name, noun):
            is_wanted = grade > POSSIBLE or name in asked
            if is_wanted and _suits(name, column):
                offers.append(
                    (grade - 0.02 * column.many - 0.2 * (1 - column.presence), name, column)
                )
    found: dict[str, StandardColumn] = {}
    for grade, name, column in sorted(offers, key=lambda offer: -offer[0]):
        if name not in found and all(column is not taken.column for taken in found.values()):
            found[name] = StandardColumn(column, round(grade, 2), field_keys(name, column))
    if "title" not in found and (named := _only_name(columns, found)):
        found["title"] = StandardColumn(named, LIKELY, field_keys("title", named))
    if "price" in known:
        found.pop("sale_price", None)
    _drop_misfits(found, asked)
    _name_the_poster(found, columns)
    return found


def field_keys(name: str, column: JsonColumn) -> dict[str, Any]:
    """Return the `find` and the type with which a column gives this standard column."""
    standard = STANDARD_COLUMNS.get(name, STANDARD_COLUMNS["price"])
    keys: dict[str, Any] = {"find": column.find_first}
    if standard.many:
        return {"find": column.find, "many": True}
    if column.many and name in ("author", "location"):
        keys["find"] = f"join('{', ' if name == 'author' else '; '}', {column.find})"
    if name == "rating" or (name == "date" and is_timestamp(column)):
        keys["find"] = without_zero(column)
    if name == "availability" and re.search("sold_out|out_of", column.name):
        keys["find"] = f"({column.find} != `null` && [!({column.find})]) || `null`"
    if standard.type != "text" or not column.is_text or name in ("sku", "gtin"):
        keys["type"] = standard.type
    return keys


@lru_cache(maxsize=16_384)
def _meanings(name: str, noun: str) -> tuple[tuple[str, float], ...]:
    grades: dict[str, float] = {}
    for spelling, cost in _spellings(name, noun):
        for standard, pattern, grade in _RULES:
            if grade - cost > grades.get(standard, 0) and pattern.fullmatch(spelling):
                grades[standard] = grade - cost
    if not grades and name not in _VAGUE:
        concepts = concepts_named(name) & STANDARD_COLUMNS.keys()
        grades = dict.fromkeys(sorted(concepts), LIKELY - 0.1)
    return tuple(grades.items())


def _spellings(name: str, noun: str) -> Iterator[tuple[str, float]]:
    bare = re.sub(rf"^(?:{_OWNER}|{re.escape(noun)})_", "", name)
    for spelling, cost in {bare: 0.03, name: 0.0}.items():
        yield spelling, cost
        if (short := _FORM.sub("", spelling)) != spelling:
            yield short, cost + 0.005


def _suits(name: str, column: JsonColumn) -> bool:
    """Tell whether the column's values can be those of the standard column."""
    if not column.filled or (column.many and name not in _FROM_A_LIST):
        return False
    if name in _CHECKS:
        return _CHECKS[name](column)
    kind = STANDARD_COLUMNS.get(name, STANDARD_COLUMNS["price"]).type
    if kind != "text":
        return not column.is_boolean and converts(column, kind)
    has_words = any(re.search(r"[^\W\d]", text) for text in column.texts[:VALUES_TRIED])
    is_id = all(re.fullmatch(r"[\da-f-]{16,}|gid:.*", text) for text in column.texts[:VALUES_TRIED])
    return column.is_text and has_words and not is_id and not column.is_address


def converts(column: JsonColumn, kind: ValueType) -> bool:
    """Tell whether nearly all of a column's values can be read as this type."""
    values, failures = column.filled[:VALUES_TRIED], 0
    for value in values:
        if type(value) in (int, float) and kind in ("price", "number"):
            continue
        try:
            convert(str(value), kind, Conventions())
        except UnreadableValueError:
            failures += 1
    return failures <= len(values) // 5


def is_picture(column: JsonColumn) -> bool:
    return bool(column.texts) and all(map(_PICTURE.search, column.texts[:VALUES_TRIED]))


def is_timestamp(column: JsonColumn) -> bool:
    """Tell whether the numbers can be seconds or milliseconds since 1970."""
    numbers = [int(v) if re.fullmatch(r"[0-9]{10,13}", str(v)) else v for v in column.filled if v]
    are_numbers = bool(numbers) and all(type(number) in (int, float) for number in numbers)
    return are_numbers and all(3e8 < v < 4e9 or 3e11 < v < 4e12 for v in numbers)


def without_zero(column: JsonColumn) -> str:
    """Return JMESPath for a time or a rating. Where there is none, many APIs write 0."""
    find = column.find_first
    return f"{find} > `0` && {find} || `null`" if column.is_number and 0 in column.filled else find


def _is_link(column: JsonColumn) -> bool:
    is_relative = column.may_be_address and column.name.endswith(("url", "href", "link"))
    return (column.is_address or is_relative) and column.variety > 0.5 and not is_picture(column)


def _is_rating(column: JsonColumn) -> bool:
    return all(re.fullmatch(r"\d(?:\.\d+)?|10(?:\.0+)?", str(value)) for value in column.filled)


def _is_count(column: JsonColumn) -> bool:
    return all(re.fullmatch(r"\d{1,9}(?:\.0)?", str(value)) for value in column.filled)


def _is_code(column: JsonColumn) -> bool:
    return not column.is_boolean and not column.is_constant


_CHECKS: dict[str, Callable[[JsonColumn], bool]] = {
    "url": _is_link,
    "image": lambda c: c.is_address or (c.may_be_address and is_picture(c)),
    "website": lambda c: c.is_address and all(text.startswith("http") for text in c.texts),
    "availability": lambda c: c.is_boolean or (c.is_text and converts(c, "availability")),
    "date": lambda c: is_timestamp(c) or (c.is_text and converts(c, "date")),
    "rating": _is_rating,
    "review_count": _is_count,
    "comment_count": _is_count,
    "sku": _is_code,
    "gtin": lambda c: all(re.fullmatch(r"\d{8,14}", str(value)) for value in c.filled),
    "phone": lambda c: not c.is_boolean,
    "salary": lambda c: not c.is_boolean,
}


def _only_name(
    columns: Sequence[JsonColumn], found: dict[str, StandardColumn]
) -> JsonColumn | None:
    """Return the one column with a key such as `storeName`."""
    taken = [standard.column for standard in found.values()]
    named = [
        column
        for column in columns
        if len(column.keys) == 1
        and column.name.endswith(("_name", "_title"))
        and not _OTHER_NAME.search(column.name)
        and column not in taken
        and column.variety > 0.8
        and _suits("title", column)
    ]
    return named[0] if len(named) == 1 else None


def _drop_misfits(found: dict[str, StandardColumn], asked: Sequence[str]) -> None:
    """Some keys have their standard meaning only in one kind of record."""
    has_price = not found.keys().isdisjoint({"price", "sale_price", "old_price"})
    available = found.get("availability")
    is_vague = available and "available" in available.column.name
    if is_vague and not has_price and "availability" not in asked:
        del found["availability"]
    date = found.get("date")
    if has_price and date and "date" not in asked and re.match("creat|pub", date.column.name):
        del found["date"]  # the day on which a shop entered a product
    text, description = found.get("text"), found.get("description")
    if text and description and text.column.values == description.column.values:
        del found["description" if "text" in asked or not has_price else "text"]
    # A product's long text is its description.
    if has_price and "text" in found and "description" not in found and "text" not in asked:
        found["description"] = found.pop("text")


def _name_the_poster(found: dict[str, StandardColumn], columns: Sequence[JsonColumn]) -> None:
    """In a post, the user is the author, and a `name` beside it is that user's."""
    users = [c for c in columns if _POSTER.fullmatch(c.name) and not c.many and _suits("author", c)]
    if "text" not in found or not users:
        return
    if "title" in found and found["title"].column.name.endswith("name"):
        del found["title"]
    if "author" not in found:
        user = max(users, key=lambda column: column.presence)
        found["author"] = StandardColumn(user, LIKELY, field_keys("author", user))
