"""The records that a page shows, and their twins among those that it embeds as JSON."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from webmine.extractors.json_fields import Expression, without_markup
from webmine.learning.examples import fold
from webmine.learning.json_records.columns import JsonColumn, columns_of
from webmine.learning.json_records.lists import JsonList
from webmine.learning.json_records.paths import JsonPath
from webmine.page.page import Page
from webmine.page.selector_terms import sample_evenly
from webmine.rules import Rules
from webmine.values.columns import Record

# The share of the visible records that the JSON must have, to be the same list.
SAME_LIST = 0.7
# The share of the paired records in which two columns must agree, to be the same column.
SAME_COLUMN = 0.85
MIN_VARIETY = 0.25
RECORDS_COMPARED, MAX_NAMES, NAME_LENGTH = 30, 5_000, 40

# The standard columns whose values a page shows much as its JSON has them.
_SHOWN_AS_WRITTEN = """title price old_price description category brand sku author company location
    salary address phone rating review_count comment_count""".split()  # noqa: SIM905
_NUMBER = re.compile(r"[0-9]{1,12}(?:\.[0-9]+)?")
_PLAIN_RUN = re.compile(r"[A-Za-z\d]+(?: [A-Za-z\d]+)*")


@dataclass
class VisibleRecords:
    """What rules for a page's markup read from it."""

    page: Page
    rules: Rules
    _twins: dict[JsonList, list[tuple[Record, int]]] = field(default_factory=dict)

    @cached_property
    def records(self) -> list[Record]:
        return self.rules.first_steps[0].read(self.page).records

    @cached_property
    def sample(self) -> list[Record]:
        return sample_evenly(self.records, RECORDS_COMPARED)

    @cached_property
    def names(self) -> list[str]:
        return filled_names(self.sample)

    @property
    def signs(self) -> list[str]:
        """Parts of some records that JSON writes as they are, whatever else it escapes."""
        texts = (str(r.get("title") or r.get("text") or "") for r in sample_evenly(self.sample, 6))
        runs = [max(_PLAIN_RUN.findall(text[:100]), key=len, default="") for text in texts]
        return [run for run in runs if len(run) > 3]

    def twins_in(self, found: JsonList) -> list[tuple[Record, int]]:
        """Pair sampled records with their places in a JSON list, by the names that they show."""
        if found.identity is None or found.identity.variety < MIN_VARIETY:
            return []
        if found not in self._twins:
            free = {place: name for place, name in enumerate(names_of(found)) if len(name) > 2}
            pairs = self._twins[found] = []
            names = set()
            for record, text in zip(self.sample, self._texts, strict=True):
                held = [place for place, name in free.items() if name in text]
                if held:
                    place = max(held, key=lambda place: len(free[place]))
                    pairs.append((record, place))
                    names.add(free.pop(place))
            # A word such as "Size" may be the name of many entries, and stand in every record.
            if 2 * len(names) < len(pairs):
                pairs.clear()
        return self._twins[found]

    def are_in(self, found: JsonList) -> bool:
        return len(self.twins_in(found)) >= SAME_LIST * len(self.sample) > 0

    def are_the_start_of(self, found: JsonList) -> bool:
        """Tell a list of which the page shows a first part from one that it filters."""
        near = sum(place < 1.3 * len(self.records) + 1 for _, place in self.twins_in(found))
        return near >= SAME_LIST * len(self.sample)

    def shown_columns(self, found: JsonList) -> dict[str, JsonPath]:
        """Return the path of each standard column that the page shows, whatever its key says."""
        twins = self.twins_in(found)
        # Twins are found by name, so two records of one name may have been swapped.
        if len(twins) < 3 or not self.are_in(found):
            return {}
        columns = columns_of([found.records[place] for _, place in twins], found.header)
        paths = {}
        for name in filter(self.names.__contains__, _SHOWN_AS_WRITTEN):
            shown = [record[name] for record, _ in twins]
            fitting = [column.path for column in _agreeing(name, shown, columns)]
            usual = found.standard.get(name)
            if fitting and not (usual and usual.column.path in fitting):
                paths[name] = min(fitting, key=len)
        return paths

    @cached_property
    def _texts(self) -> list[str]:
        return [fold(" ".join(map(str, record.values()))) for record in self.sample]


def _agreeing(name: str, shown: list[Any], columns: Sequence[JsonColumn]) -> Iterator[JsonColumn]:
    given = [(row, value) for row, value in enumerate(shown) if value not in (None, [])]
    if len({str(value) for _, value in given}) < 2:
        return  # any constant might be equal by chance
    for column in columns:
        for scale in (1, 100) if name.endswith("price") else (1,):
            right = sum(_is_value(value, column.firsts[row], scale) for row, value in given)
            if right >= SAME_COLUMN * len(given):
                yield column


def _is_value(shown: Any, written: Any, scale: int) -> bool:
    if isinstance(shown, str):
        ours = written if isinstance(written, str) else ""
        # Folding is slow, and most columns differ from their first letter on.
        may_agree = ours[:1] in ("<", "&") or ours[:1].lower() == shown[:1].lower()
        return may_agree and agree(shown, without_markup(ours[:2_000]))
    is_number = _NUMBER.fullmatch(str(written)) is not None
    return is_number and agree(shown, float(written) / scale)


def names_of(found: JsonList) -> list[str]:
    """Return the start of the text by which a person knows each record."""
    find = Expression(found.identity.find_first if found.identity else "@").search
    values = map(find, found.records[:MAX_NAMES])
    return [
        fold(without_markup(v[:2_000]))[:NAME_LENGTH] if isinstance(v, str) else "" for v in values
    ]


def filled_names(records: Sequence[Record]) -> list[str]:
    names = records[0] if records else ()
    return [n for n in names if any(record[n] not in (None, []) for record in records)]


def agree(shown: Any, embedded: Any) -> bool:
    """Tell whether the JSON has a shown value. Markup may cut it short, round it or label it."""
    if embedded in (None, [], ""):
        return False
    if isinstance(shown, int | float) and isinstance(embedded, int | float):
        return shown in (embedded, round(embedded, 1))
    if isinstance(shown, str) and shown.startswith("http"):
        # A link often gains a parameter that tracks the click.
        ours = unquote(str(embedded))
        return unquote(shown) == ours or (
            unquote(shown).startswith(f"{ours}?") and urlsplit(ours).path != "/"
        )
    theirs, ours = fold(str(shown)).removesuffix("..."), fold(str(embedded))
    return ours.startswith(theirs) or (ours in theirs and 0 < len(theirs) - len(ours) < 4)
