"""Weigh the records that a page embeds as JSON against the list that it shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any
from urllib.parse import unquote

from webmine.extractors.json_fields import Expression, without_markup
from webmine.learning.examples import fold
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.plans import JsonPlan
from webmine.learning.json_records.ranking import is_frame, is_records_noun, ranked_lists, substance
from webmine.learning.json_records.sources import embedded_sources
from webmine.learning.kinds import COMMON_COLUMNS, STANDARD_COLUMNS
from webmine.page.page import Page
from webmine.page.selector_terms import sample_evenly
from webmine.page.text import visible_text
from webmine.rules import Rules
from webmine.values.columns import Record

# The share of the visible records that the JSON must have, to be the same list.
SAME_LIST = 0.7
# The share of the paired records in which two columns must agree, to be the same column.
SAME_COLUMN = 0.85
# What a column that is no standard one counts, and how many of them are counted.
OWN_COLUMN, OWN_COUNTED = 0.35, 6
RECORDS_COMPARED, MAX_NAMES, NAME_LENGTH = 30, 5_000, 40
MIN_RECORDS, MIN_CONVINCING_RECORDS = 3, 6

_PLAIN_RUN = re.compile(r"[A-Za-z\d]+(?: [A-Za-z\d]+)*")


@dataclass
class VisibleRecords:
    """What rules for a page's markup read from it."""

    page: Page
    rules: Rules

    @cached_property
    def records(self) -> list[Record]:
        return self.rules.first_steps[0].read(self.page).records

    @cached_property
    def sample(self) -> list[Record]:
        return sample_evenly(self.records, RECORDS_COMPARED)

    @cached_property
    def texts(self) -> list[str]:
        return [fold(" ".join(map(str, record.values()))) for record in self.sample]

    @cached_property
    def names(self) -> list[str]:
        return filled_names(self.sample)

    @cached_property
    def is_convincing(self) -> bool:
        """Whether this is plainly a page's content, so that only the same records can beat it."""
        is_long = len(self.records) >= MIN_CONVINCING_RECORDS
        has_own_kind = STANDARD_COLUMNS.keys() & set(self.names) - {"title", "url", "category"}
        return is_long and ({"title", "url"} <= set(self.names) and bool(has_own_kind))

    @property
    def signs(self) -> list[str]:
        """Parts of some titles that JSON writes as they are, whatever else it escapes."""
        titles = (str(record.get("title") or "") for record in sample_evenly(self.sample, 6))
        runs = [max(_PLAIN_RUN.findall(title), key=len, default="") for title in titles]
        return [run for run in runs if len(run) > 3]


def embedded_lists(page: Page, visible: VisibleRecords | None) -> list[JsonList]:
    """Return the embedded lists that may be the page's records, the most likely first."""
    is_convincing = visible is not None and visible.is_convincing
    sources = embedded_sources(page, visible.signs if visible and is_convincing else ())
    lists = [
        found
        for found in ranked_lists(sources)
        if found.score and not found.is_item and found.identity and not is_frame(found)
    ]
    same = [found for found in lists if visible and is_same_list(found, visible)]
    if visible and is_convincing:
        # A longer list may join the page's own to others, such as its recommendations.
        return sorted(same, key=lambda found: len(found.records) > 1.15 * len(visible.records))
    content = [found for found in lists if found not in same and _is_content(found, page)]
    return sorted([*same, *content], key=lambda found: -found.score * (2 if found in same else 1))


def is_same_list(found: JsonList, visible: VisibleRecords) -> bool:
    names = {name for name in _names_of(found) if len(name) > 2}
    held = [next((name for name in names if name in text), None) for text in visible.texts]
    return len(set(held) - {None}) >= SAME_LIST * len(set(visible.texts)) > 0


def _names_of(found: JsonList) -> list[str]:
    find = Expression(found.identity.find_first if found.identity else "@").search
    values = map(find, found.records[:MAX_NAMES])
    return [
        fold(without_markup(v[:2_000]))[:NAME_LENGTH] if isinstance(v, str) else "" for v in values
    ]


def _is_content(found: JsonList, page: Page) -> bool:
    """Tell records from a menu, a translation table or a list of settings, by themselves."""
    identity = found.identity
    if len(found.records) < MIN_RECORDS or identity is None or identity.variety < 0.6:
        return False
    if found.is_part or identity.presence < 0.8:
        return False
    words = fmean(len(text.split()) for text in identity.texts)
    is_named = "title" in found.standard or "text" in found.standard
    needed = 1 if is_named and is_records_noun(found.noun) else 1.5 if is_named else 2.5
    if substance(found) < needed and not (is_named and words >= 4 and "url" in found.standard):
        return False
    menus = fold(" ".join(map(visible_text, page.root.css("nav, header, footer, select")[:20])))
    in_menus = sum(fold(text) in menus for text in identity.texts)
    return 2 * in_menus < len(identity.texts)


def is_fuller(plan: JsonPlan, visible: VisibleRecords, is_asked: bool) -> bool:
    """Tell whether the JSON holds the page's records more fully than its markup does."""
    ours, theirs = plan.records[visible.page], visible.records
    names = filled_names(ours)
    if not is_same_list(plan.found, visible):
        # Other records win only against a legend, a list of features and the like.
        has_own_kind = {"price", "date", "author"}.intersection(visible.names)
        is_slight = len(theirs) < MIN_CONVINCING_RECORDS or not has_own_kind
        return is_slight and len(ours) >= 0.8 * len(theirs) and _size(ours) > 2 * _size(theirs)
    pairs = _pairs(plan, visible)
    lost = [name for name in visible.names if not _is_kept(name, pairs, names, is_asked)]
    lost_standard = [name for name in lost if is_asked or name in STANDARD_COLUMNS]
    if len(ours) >= max(1.15 * len(theirs), len(theirs) + 2):
        # What only differs in its spelling, as a thumbnail does from its picture, is not missed.
        missed = [name for name in lost_standard if name not in names]
        if "url" in missed and len(ours) < 2 * len(theirs):
            return False
        kept = _worth([name for name in names if name in STANDARD_COLUMNS or is_asked])
        shown = _worth([name for name in visible.names if name in STANDARD_COLUMNS or is_asked])
        return len(ours) * max(kept, 1) > 1.1 * len(theirs) * shown
    if len(pairs) < 0.95 * len(visible.sample) or len(ours) < 0.95 * len(theirs) or lost_standard:
        return False
    if is_asked:
        return len(names) > len(visible.names)
    # Markup is what the user sees and can check, so the JSON must add something of note.
    return _worth(names) - _worth(visible.names) - OWN_COLUMN * len(lost) >= 1


def has_own_kind(found: JsonList) -> bool:
    """Any page has a title and a picture, so an item needs a value of its own kind."""
    return "title" in found.standard and bool(found.standard.keys() - set(COMMON_COLUMNS))


def filled_names(records: Sequence[Record]) -> list[str]:
    names = records[0] if records else ()
    return [n for n in names if any(record[n] not in (None, []) for record in records)]


def _worth(names: Sequence[str]) -> float:
    standard = sum(name in STANDARD_COLUMNS for name in names)
    return standard + OWN_COLUMN * min(len(names) - standard, OWN_COUNTED)


def _size(records: Sequence[Record]) -> int:
    """Count the characters of the values. An address, or a long text, counts as a short one."""
    texts = (str(value) for record in records for value in record.values() if value)
    return sum(10 if text.startswith("http") else min(len(text), 300) for text in texts)


def _pairs(plan: JsonPlan, visible: VisibleRecords) -> list[tuple[Record, Record]]:
    """Pair each sampled visible record with the JSON's: by its link, else by its name."""
    ours = plan.records[visible.page]
    by_url = {record.get("url"): record for record in ours if record.get("url")}
    named = list(zip(_names_of(plan.found), ours, strict=False))
    pairs = []
    for record, text in zip(visible.sample, visible.texts, strict=True):
        held = ((len(name), own) for name, own in named if name and name in text)
        twin = by_url.get(record.get("url")) or max(held, key=lambda e: e[0], default=(0, None))[1]
        if twin:
            pairs.append((record, twin))
    return pairs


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


def agree(shown: Any, embedded: Any) -> bool:
    """Tell whether the JSON has a shown value. Markup may cut it short, round it or label it."""
    if embedded in (None, []):
        return False
    if isinstance(shown, int | float) and isinstance(embedded, int | float):
        return shown in (embedded, round(embedded, 1))
    if isinstance(shown, str) and shown.startswith("http"):
        return unquote(shown) == unquote(str(embedded))
    theirs, ours = fold(str(shown)).removesuffix("..."), fold(str(embedded))
    return ours.startswith(theirs) or (ours in theirs and 0 < len(theirs) - len(ours) < 4)
