"""Match the records that a page shows with those of an answer, by the words that they share.

A script may join, cut and reformat values, so whole values cannot be compared. Each word weighs by
its inverse document frequency among the shown records, and pairs are taken greedily, best first.
An index of the words keeps the cost near the number of words.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from webmine.extractors.json_fields import without_markup
from webmine.paging.words import fold
from webmine.values.json_values import find_all

# The share of a shown record's weight that its match must have.
MIN_SHARE = 0.4
# A word that all records show is mostly a label, but it still tells a list from another.
MIN_WEIGHT = 0.05
# A commoner word proposes no pair, though it counts in those that others propose.
MAX_RECORDS_OF_WORD = 30

_WORD = re.compile(r"[^\W\d_]+|\d+")
_ORIGIN = re.compile(r"^https?://[^/]*")


def words_of(record: Any) -> set[str]:
    words: set[str] = set()
    for value in find_all(record, object):
        if isinstance(value, str):
            text, is_url = _ORIGIN.subn("", value)
            words.update(_WORD.findall(fold(unquote(text) if is_url else without_markup(text))))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            words.update(_WORD.findall(str(value)))
    return words


class EntryMatcher:
    """Finds the shown records among the entries of an answer."""

    def __init__(self, shown: Sequence[Any]) -> None:
        self._words = [words_of(record) for record in shown]
        self._records_of: dict[str, list[int]] = defaultdict(list)
        for index, words in enumerate(self._words):
            for word in words:
                self._records_of[word].append(index)
        self._weights = {
            # A number turns up by chance more often than a word does.
            word: (math.log(len(shown) / len(records)) + MIN_WEIGHT) / (2 if word.isdigit() else 1)
            for word, records in self._records_of.items()
        }
        self._totals = [sum(self._weights[word] for word in words) for words in self._words]

    def may_be_in(self, answer: Any) -> bool:
        """Tell cheaply whether an answer is worth the search for its lists."""
        words = words_of(answer)
        return any(self._share(index, words) >= MIN_SHARE for index in range(len(self._words)))

    def pairs(self, entries: Sequence[Any]) -> dict[int, tuple[int, float]]:
        """Map the index of a shown record to that of its entry, and to how well they agree."""
        scored = []
        for place, words in enumerate(map(words_of, entries)):
            lists = (self._records_of.get(word, ()) for word in words)
            near = Counter(i for each in lists if len(each) <= MAX_RECORDS_OF_WORD for i in each)
            for index, _ in near.most_common(MAX_RECORDS_OF_WORD):
                if (share := self._share(index, words)) >= MIN_SHARE:
                    scored.append((-share, index, place))
        found: dict[int, tuple[int, float]] = {}
        taken = set()
        for negative_share, index, place in sorted(scored):
            if index not in found and place not in taken:
                found[index] = place, -negative_share
                taken.add(place)
        return found

    def _share(self, index: int, words: set[str]) -> float:
        shared = sum(self._weights[word] for word in self._words[index] & words)
        return shared / self._totals[index] if shared else 0
