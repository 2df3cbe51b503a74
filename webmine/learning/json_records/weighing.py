"""Weigh the records that a page embeds as JSON against the list that it shows.

JSON that has the visible records wins if it goes on past them, or tells more about each. JSON with
other records wins only against a legend, a few featured items and the like.
"""

import re
from collections.abc import Sequence
from statistics import fmean

from webmine.learning.examples import fold
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.plans import JsonPlan
from webmine.learning.json_records.ranking import is_frame, is_records_noun, substance
from webmine.learning.json_records.visible_records import (
    SAME_COLUMN,
    VisibleRecords,
    agree,
    filled_names,
)
from webmine.learning.kinds import COMMON_COLUMNS, STANDARD_COLUMNS
from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.paging.script_pagers import any_script_control
from webmine.values.columns import Record

# What a column that is no standard one counts, and how many of them are counted.
OWN_COLUMN, OWN_COUNTED = 0.35, 6
MIN_RECORDS, MIN_OTHER_RECORDS, MIN_CONVINCING_RECORDS = 3, 5, 6
# A list is longer than another from this many times its length.
LONGER = 1.15

# Columns that a menu, a legend or a row of categories does not have.
_TELLING = frozenset(STANDARD_COLUMNS) - {*COMMON_COLUMNS, "text", "website"}
_IDENTIFIER = re.compile(r"[a-z\d]+(?:[A-Z_.:][\w.:]*)+|[A-Z\d]+(?:_[A-Z\d]+)+")


def is_convincing(visible: VisibleRecords) -> bool:
    """Tell whether this is plainly a page's content, so that only the same records can beat it."""
    is_long = len(visible.records) >= MIN_CONVINCING_RECORDS or _are_posts(visible)
    return is_long and bool(_TELLING.intersection(visible.names))


def _are_posts(visible: VisibleRecords) -> bool:
    return {"text", "author"} <= set(visible.names)


def possible_content(
    lists: Sequence[JsonList], page: Page, visible: VisibleRecords | None
) -> list[JsonList]:
    """Return the embedded lists that may be the page's records, the most likely first."""
    lists = [f for f in lists if f.score and not f.is_item and f.identity and not is_frame(f)]
    same = [found for found in lists if visible and not found.is_part and visible.are_in(found)]
    if visible:
        # A list that merely has the visible records may be all that the site sells.
        same.sort(key=lambda found: not visible.are_the_start_of(found))
        if is_convincing(visible):
            return same
    return same + [found for found in lists if found not in same and _is_content(found, page)]


def _is_content(found: JsonList, page: Page) -> bool:
    """Tell records from a menu, a translation table or a list of settings, by themselves."""
    identity = found.identity
    if len(found.records) < MIN_RECORDS or identity is None or identity.variety < 0.6:
        return False
    are_identifiers = 3 * sum(map(bool, map(_IDENTIFIER.fullmatch, identity.texts)))
    if found.is_part or identity.presence < 0.8 or are_identifiers > len(identity.texts):
        return False
    words = fmean(len(text.split()) for text in identity.texts)
    is_named = "title" in found.standard or "text" in found.standard
    needed = 1 if is_named and is_records_noun(found.noun) else 1.5 if is_named else 2.5
    # A name with a measure, such as a place on a map, is data under any key or under none.
    needed = min(needed, 1) if _has_measures(found) else needed
    if substance(found) < needed and not (is_named and words >= 4 and "url" in found.standard):
        return False
    menus = fold(" ".join(map(visible_text, page.root.css("nav, header, footer, select")[:20])))
    return _share_in(found, menus) < 0.5


def _has_measures(found: JsonList) -> bool:
    numbers = (column for column in found.columns if column.is_number and column.variety > 0.5)
    return any(value % 1 for column in numbers for value in column.filled)


def _share_in(found: JsonList, text: str) -> float:
    names = found.identity.texts if found.identity else []
    return sum(fold(name[:200]) in text for name in names) / max(len(names), 1)


def may_be_fuller(found: JsonList, visible: VisibleRecords) -> bool:
    """The part of the weighing that needs no step written."""
    count, shown = len(found.records), len(visible.records)
    if visible.are_in(found):
        if not is_longer(count, shown) or visible.are_the_start_of(found):
            return count >= 0.95 * shown
        # The page may sort the list before it shows a part, but then it offers the rest.
        titles = [str(record["title"]) for record in visible.sample[:1] if record.get("title")]
        if any_script_control(visible.page, 0, titles):
            return True
        if is_convincing(visible):
            return False
    telling = _TELLING.intersection(visible.names)
    if telling:
        is_wanted = count >= 4 * shown and bool(telling & found.standard.keys())
    elif {"title", "url"} <= set(visible.names) and shown >= MIN_CONVINCING_RECORDS:
        is_wanted = count >= 2 * shown and "price" in found.standard
    else:
        is_wanted = count >= max(0.8 * shown, MIN_OTHER_RECORDS)
    # A list that the page shows has been weighed with the others in its markup.
    return is_wanted and _share_in(found, fold(visible_text(visible.page.root))) < 0.5


def is_longer(count: int, other: int) -> bool:
    return count >= max(LONGER * other, other + 2)


def is_fuller(plan: JsonPlan, visible: VisibleRecords, is_asked: bool) -> bool:
    """Tell whether the JSON holds the page's records more fully than its markup does."""
    ours, theirs = plan.records[visible.page], visible.records
    if not visible.are_in(plan.candidate):
        return _size(ours) > 2 * _size(theirs)
    names, pairs = filled_names(ours), _pairs(plan, visible)
    lost = [name for name in visible.names if not _is_kept(name, pairs, names, is_asked)]
    lost_standard = [name for name in lost if is_asked or name in STANDARD_COLUMNS]
    if is_longer(len(ours), len(theirs)):
        if "url" in lost and len(ours) < 2 * len(theirs):
            return False
        kept = _worth([name for name in names if name in STANDARD_COLUMNS or is_asked])
        shown = _worth([name for name in visible.names if name in STANDARD_COLUMNS or is_asked])
        return len(ours) * max(kept, 1) > 1.1 * len(theirs) * shown
    if len(pairs) < 0.95 * len(visible.sample) or lost_standard:
        return False
    if is_asked:
        return len(names) > len(visible.names)
    # Markup is what the user sees and can check, so the JSON must add something of note.
    return _worth(names) - _worth(visible.names) - OWN_COLUMN * len(lost) >= 1


def differences(plan: JsonPlan, visible: VisibleRecords) -> list[str]:
    """Say which standard columns of the visible list the JSON lacks, or has other values in."""
    pairs = _pairs(plan, visible) if visible.are_in(plan.candidate) else []
    names, sentences = filled_names(plan.records[visible.page]), []
    for name in filter(STANDARD_COLUMNS.__contains__, visible.names if pairs else ()):
        if name not in names:
            sentences.append(f'the page shows a "{name}" that its JSON lacks')
        elif name in ("title", "url", "price") and not _is_kept(name, pairs, names, False):
            shown, ours = next(
                (theirs[name], ours[name])
                for theirs, ours in pairs
                if theirs[name] is not None and not agree(theirs[name], ours[name])
            )
            sentences.append(f'"{name}" is {ours!r} in its JSON, where the page shows {shown!r}')
    return sentences


def _worth(names: Sequence[str]) -> float:
    standard = sum(name in STANDARD_COLUMNS for name in names)
    return standard + OWN_COLUMN * min(len(names) - standard, OWN_COUNTED)


def _size(records: Sequence[Record]) -> int:
    """Count the characters of the values. An address, or a long text, counts as a short one."""
    texts = (str(value) for record in records for value in record.values() if value)
    return sum(10 if text.startswith("http") else min(len(text), 300) for text in texts)


def _pairs(plan: JsonPlan, visible: VisibleRecords) -> list[tuple[Record, Record]]:
    """Pair sampled visible records with the JSON's: by their links, else by their names."""
    ours = plan.records[visible.page]
    by_url = {record.get("url"): record for record in ours if record.get("url")}
    twins = [(r, place) for r, place in visible.twins_in(plan.candidate) if place < len(ours)]
    return [(record, by_url.get(record.get("url")) or ours[place]) for record, place in twins]


def _is_kept(
    name: str, pairs: Sequence[tuple[Record, Record]], names: Sequence[str], is_asked: bool
) -> bool:
    """Tell whether the JSON has a visible column's values; a standard one's, under its name."""
    shown = [(theirs[name], ours) for theirs, ours in pairs if theirs[name] not in (None, [])]
    others = [name] if is_asked or name in STANDARD_COLUMNS else names
    return any(
        sum(agree(value, ours.get(other)) for value, ours in shown) >= SAME_COLUMN * len(shown)
        for other in others
    )
