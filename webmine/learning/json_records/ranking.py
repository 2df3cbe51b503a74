"""Put a source's main records first, before their parts, facets, menus and settings."""

import re
from collections.abc import Iterable, Sequence
from math import log2
from typing import Any

from webmine.learning.json_records.lists import JsonList, JsonPlace, lists_at, places_in
from webmine.learning.json_records.paths import Each, JsonPath, keys_of, spelled
from webmine.learning.json_records.sources import JsonSource
from webmine.values.json_values import find_all

# So many places are looked at closely, of those with several objects and of those with one.
PLACES_READ, ITEMS_READ, MAX_LISTS = 12, 5, 8
# What is left of the score of records that belong to other records, or to the page's frame.
PART, FRAME = 0.1, 0.15

_TRACKING = re.compile(
    r"analytic|tracking|data_layer|datalayer|\bgtm|\bgtag|\bga_\d|impression|pixel|\butag|telemetry"
    r"|digital_data|ecommerce|experiment|\bab_test|feature_flag|consent|cookie|advert|\bad_(?:slot|unit)"
)
# Nothing below such a key is the page's content.
_FRAME = re.compile(
    r"(?:\w+_)?(?:nav|navigation|navbar|footer|header|breadcrumb|sidebar|facet|filter|aggregation"
    r"|refinement|i_18_n|l_10_n|intl|translation|locale|localization|dictionary|manifest|route"
    r"|recommendation|recommended|related|similar|upsell|suggestion|cart|seo|theme|megamenu"
    r"|emoji|color_scheme|business_hour|opening_hour|graph)(?:_\w+)?"
)
# These are no content themselves, but may hold it, as a restaurant's menu has dishes.
_SIDE_LIST = re.compile(
    r"(?:\w+_)?(?:menu(?:_item)?|link|categorie|tag|language|currencie|countrie|sort|option|tab|error"
    r"|warning|included|include|column|field|bucket|banner|slide|script|style|setting|config|meta"
    r"|pagination|paging|page_info|faq|social|message|string|label|children|type|swatche|param)"
)
_PARTS = re.compile(
    r"(?:\w+_)?(?:variant|variation|image|photo|media|picture|review|comment|replie|author|sku|size"
    r"|color|colour|offer|price|attribute|spec|specification|feature|ingredient|step|address|genre"
    r"|line|swatche|badge|thumbnail|asset|attachment)"
)
_RECORDS = re.compile(
    r"(?:\w+_)?(?:data|item|result|record|hit|row|doc|entrie|list|element|value|content|product|post"
    r"|article|job|event|listing|storie|topic|feed)|"
)
_TECHNICAL = re.compile(
    r"(?:\w+_)?(?:id|uid|uuid|guid|key|type|typename|slug|handle|icon|target|class|class_name|style"
    r"|width|height|order|position|index|level|rel|cursor|hash|token|variant|color|count|code)"
)
# What each standard column says for its records being content. A menu has a title and a link too.
_WEIGHTS = {"title": 2, "price": 3, "sale_price": 1, "date": 2, "text": 2, "url": 1, "image": 1}


def ranked_lists(sources: Iterable[JsonSource]) -> list[JsonList]:
    """Return the lists and the single items of the sources, the best first."""
    places = [place for source in sources for place in places_in(source)]
    places.sort(key=_rough_score, reverse=True)
    several = [place for place in places if _is_list(place)][:PLACES_READ]
    single = [place for place in places if not _is_list(place)][:ITEMS_READ]
    found: dict[tuple[int, str], JsonList] = {}
    for place in sorted([*several, *single], key=lambda place: len(place.path)):
        for entry in lists_at(place):
            if entry.records and entry.columns:
                found.setdefault((id(entry.source), entry.selector), entry)
    lists = list(found.values())
    for entry in lists:
        entry.is_part = _is_part(entry, lists)
        entry.score = _score(entry) * (PART if entry.is_part else 1)
    return sorted(lists, key=lambda entry: -entry.score)


def is_tracking(source: JsonSource, path: JsonPath) -> bool:
    """Tell whether the data is there for analytics, advertising or consent."""
    names = " ".join(map(spelled, [*source.name.split(), *keys_of(path)]))
    return source.is_embedded and bool(_TRACKING.search(names))


def is_frame(found: JsonList) -> bool:
    """Tell whether the records belong to the site's frame: a menu, a filter or a translation."""
    return _is_frame(found.source, found.path) and not (
        _SIDE_LIST.fullmatch(found.noun) and {"price", "date"} & found.standard.keys()
    )


def is_records_noun(noun: str) -> bool:
    return bool(_RECORDS.fullmatch(noun))


def is_empty_envelope(found: JsonList) -> bool:
    """Tell whether an object has only counts and states, beside or around an empty list."""
    has_id = any(column.name in ("id", "uuid", "slug", "sku") for column in found.columns)
    has_empty_list = any(value == [] for value in find_all(found.source.documents, list))
    return has_empty_list and not has_id and not found.standard


def substance(found: JsonList) -> float:
    """Return how much a record tells beyond a name, a link, a picture and its ids."""
    used = [standard.column for standard in found.standard.values()]
    own = [
        column
        for column in found.columns
        if column not in used
        and not (column.many or column.is_boolean or column.is_constant or column.may_be_address)
        and column.presence > 0.5
        and not _TECHNICAL.fullmatch(column.name)
    ]
    names = found.standard.keys() - {"title", "url", "image"}
    has_place = any(column.is_place for column in found.columns)
    return sum(_WEIGHTS.get(name, 1) for name in names) + min(len(own), 8) / 2 + has_place


def _is_part(found: JsonList, lists: Sequence[JsonList]) -> bool:
    """Tell whether the records belong to other records, as variants belong to a product."""
    for outer in lists:
        size = len(outer.path)
        is_above = outer.source is found.source and size < len(found.path)
        if not is_above or found.path[:size] != outer.path:
            continue
        if Each.ENTRY not in found.path[size:] and Each.MEMBER not in found.path[size:]:
            if _is_member_of(found, outer):
                return True
        elif _owns(outer, found):
            return True
    return False


def _is_member_of(found: JsonList, outer: JsonList) -> bool:
    """Tell a record's author from the one object that an envelope or a component holds."""
    if outer.is_item:
        return "title" in outer.standard and len(outer.standard["title"].column.path) <= 2 < len(
            [column for column in outer.columns if len(column.path) == 1]
        )
    key = found.path[len(outer.path)]
    holders = sum(isinstance(record, dict) and key in record for record in outer.sample)
    return outer.identity is not None and holders > 0 and len(found.records) <= len(outer.records)


def _owns(outer: JsonList, inner: JsonList) -> bool:
    """Tell a record with a list of its parts from an envelope or a heading above the records."""
    if outer.is_item and _RECORDS.fullmatch(inner.noun):
        return False
    own = {name for name, found in outer.standard.items() if not found.column.many}
    plain = [c for c in outer.columns if not c.many and len(c.keys) == 1]
    has_id = any(column.name in ("id", "uuid", "sku", "slug") for column in plain)
    if not own and not has_id:
        return False
    if _PARTS.fullmatch(inner.noun) and (not outer.is_item or "title" in own):
        return True
    if not outer.is_item and own & {"price", "date"}:
        return True
    # A show's episodes, or a collection's products, are what is wanted of it.
    is_content = "title" in inner.standard and inner.standard.keys() & {"price", "date"}
    if outer.is_item and is_content and "price" not in own:
        return False
    if outer.is_item and not (has_id or "title" in own):
        return False
    inner_own = [name for name, found in inner.standard.items() if not found.column.many]
    return _weight(own) + len(plain) / 4 >= _weight(inner_own) + min(len(inner.columns), 8) / 4


def _weight(names: Iterable[str]) -> float:
    return sum(_WEIGHTS.get(name, 1) for name in names)


def _score(found: JsonList) -> float:
    own = [name for name, standard in found.standard.items() if not standard.column.many]
    plain = [column for column in found.columns if not column.many and column.filled]
    worth = _weight(own) + min(len(plain), 10) / 2
    if found.is_item and "title" not in own:
        worth *= 0.3
    prior = FRAME if is_frame(found) else 1.5 if _RECORDS.fullmatch(found.noun) else 1
    if is_tracking(found.source, found.path):
        prior = 0
    return (0 if found.is_item else 0.5) * prior + prior * worth * (1 + log2(len(found.records)))


def _is_frame(source: JsonSource, path: JsonPath) -> bool:
    keys = [spelled(key) for key in [*source.name.replace(".", " ").split(), *keys_of(path)]]
    keys = [key for key in keys if key not in ("edge", "node")]
    while keys[1:] and keys[-1] in ("item", "data", "value", "list"):
        keys.pop()
    return any(map(_FRAME.fullmatch, keys)) or bool(keys and _SIDE_LIST.fullmatch(keys[-1]))


def _is_list(place: JsonPlace) -> bool:
    is_array = isinstance(place.values[0], list)
    return place.count > 1 or place.path[-1:] == (Each.ENTRY,) or (is_array and not place.path)


def _rough_score(place: JsonPlace) -> float:
    """Guess a place's worth from a few of its values, and prefer outer places."""
    if is_tracking(place.source, place.path):
        return 0
    values = place.values[:: max(len(place.values) // 3, 1)][:3]
    size = max(map(_plain_values, values))
    depth = sum(isinstance(step, Each) for step in place.path)
    prior = FRAME if _is_frame(place.source, place.path) else 1
    is_inner = bool(depth) and not isinstance(place.path[-1], Each)
    return prior * min(size, 20) * (1 + log2(place.count + 1)) / (1 + depth / 2 + is_inner / 2)


def _plain_values(value: Any, levels: int = 2) -> float:
    """Count the texts and numbers near the top of a value. Words count more."""
    if isinstance(value, list):
        return min(sum(not isinstance(entry, dict | list) for entry in value), 5) * (levels == 2)
    if isinstance(value, dict):
        members = list(value.values())[:60] if levels >= 0 else []
        return 0.8 * sum(_plain_values(member, levels - 1) for member in members)
    return 0 if value in (None, "") or isinstance(value, bool) else 1 + (" " in str(value)[:50])
