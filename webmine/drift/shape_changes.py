"""Tell whether a field's values have left the shapes that they had, and show how.

A change must be large and pass an exact test. The cost is linear in the values.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from rapidfuzz.distance import Prefix

from webmine.drift.value_shapes import shape_of
from webmine.learning.value_forms import forms_of
from webmine.learning.vocabulary import words_in

# A difference counts when its p-value is below this.
MAX_P_VALUE = 1e-3
# An alarm needs this share of the values to have shapes that made up at most RARE_SHARE before.
UNUSUAL_SHARE, RARE_SHARE = 0.7, 0.1
LENGTH_FACTOR, MAGNITUDE_FACTOR = 3.0, 30.0
MIN_VALUES = 5
QUOTED_LENGTH, MAX_CODE_LENGTH = 60, 40

# A value of one of these forms is no code, and stays what it is only if it keeps the form.
_TELLING_FORMS = frozenset({"price", "date", "relative_date", "percent", "decimal", "phone"})
# A link with one of these words in its path does something, and leads to no record.
_ACTIONS = frozenset({"cart", "basket", "login", "signin", "signup", "share", "wishlist", "reply"})


@dataclass(frozen=True)
class ShapeChange:
    """How the values differ, with one that is typical of each side."""

    description: str
    now: Any
    was: Any
    # They are still links, codes or dates, only written in another way.
    is_only_of_form: bool = False

    def __str__(self) -> str:
        now, was = self.now, self.was
        # Long values are quoted from shortly before the place where they differ.
        alike = Prefix.similarity(str(now), str(was))
        if alike >= QUOTED_LENGTH:
            now, was = (f"…{str(text)[alike - QUOTED_LENGTH // 2 :]}" for text in (now, was))
        return f"{self.description}: {_quoted(now)}, was like {_quoted(was)}"


def chance(old: int, old_total: int, new: int, new_total: int) -> float:
    """Return the p-value of `new` hits or fewer, by Fisher's exact test."""
    hits, total = old + new, old_total + new_total

    def ways(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    # The terms shrink fast below `new`, so a few hundred of them are enough.
    counts = range(max(0, hits - old_total, new - 500), new + 1)
    return sum(
        math.exp(ways(new_total, k) + ways(old_total, hits - k) - ways(total, hits)) for k in counts
    )


def change_of_shape(old: list[Any], new: list[Any]) -> ShapeChange | None:
    if not any(isinstance(value, str) for value in (*old, *new)):
        old, new = ([value for value in dict.fromkeys(values) if value] for values in (old, new))
        words = ("its numbers are far smaller", "its numbers are far larger")
        return _change_of_size(old, new, abs, MAGNITUDE_FACTOR, words)
    latest = list(dict.fromkeys(old[: len(new)]))
    were_distinct = len(latest) >= max(0.8 * min(len(old), len(new)), MIN_VALUES)
    if were_distinct and len(set(new)) == 1 and len(new) >= 2 * MIN_VALUES:
        other = next(value for value in latest if value != new[0])
        return ShapeChange("every record now has the same value", new[0], other)
    # Each distinct value counts once, because a status may change in all records at once.
    old, new = list(dict.fromkeys(old)), list(dict.fromkeys(new))
    if change := _change_of_class(old, new, _kind):
        change = replace(change, description=f"it now reads {_kind(change.now)}")
    if change := change or _change_of_class(old, new, _pattern):
        return replace(change, is_only_of_form=_are_one_sort(str(change.was), str(change.now)))
    if _kind(old[0]) == "a link":
        return None
    words = ("its values are much shorter", "its values are much longer")
    return _change_of_size(old, new, lambda value: len(str(value)) + 1, LENGTH_FACTOR, words)


def _kind(value: Any) -> str:
    return shape_of(str(value)).kind


def _pattern(value: Any) -> str:
    """The punctuation of prose varies with its content, so its pattern is ignored."""
    return "" if _kind(value) == "text" else shape_of(str(value)).pattern


def _change_of_class(
    old: Sequence[Any], new: Sequence[Any], class_of: Callable[[Any], str]
) -> ShapeChange | None:
    """Report new values that left the classes which nearly all old ones were in."""
    before, after = Counter(map(class_of, old)), Counter(map(class_of, new))
    usual = {name for name, count in before.items() if count > max(1, RARE_SHARE * len(old))}
    had, has = (sum(counts[name] for name in usual) for counts in (before, after))
    if had < (1 - RARE_SHARE) * len(old) or has > (1 - UNUSUAL_SHARE) * len(new):
        return None
    if chance(had, len(old), has, len(new)) >= MAX_P_VALUE:
        return None
    now = max((v for v in new if class_of(v) not in usual), key=lambda v: after[class_of(v)])
    was = max(old, key=lambda value: before[class_of(value)])
    return ShapeChange("its values have another form", now, was)


def _change_of_size(
    old: Sequence[Any],
    new: Sequence[Any],
    size_of: Callable[[Any], float],
    factor: float,
    descriptions: tuple[str, str],
) -> ShapeChange | None:
    """Report medians that are `factor` apart, if the ranges barely overlap."""
    if min(len(old), len(new)) < MIN_VALUES:
        return None
    old, new = sorted(old, key=size_of), sorted(new, key=size_of)
    before, after = ([math.log2(size_of(value)) for value in values] for values in (old, new))
    shift = median(after) - median(before)
    lower, upper = (before, after) if shift > 0 else (after, before)
    is_apart = lower[-1 - len(lower) // 10] < upper[len(upper) // 10]
    if abs(shift) < math.log2(factor) or not is_apart:
        return None
    return ShapeChange(descriptions[shift > 0], new[len(new) // 2], old[len(old) // 2])


def _are_one_sort(was: str, now: str) -> bool:
    """Tell whether both are links to pages, both are dates, or both are codes."""
    kinds = {_kind(was), _kind(now)}
    if kinds == {"a link"}:
        before, after = (_ACTIONS.intersection(words_in(urlsplit(u).path)) for u in (was, now))
        return after <= before
    if not kinds <= {"a number", "a mix of digits and words"}:
        return False
    before, after = (forms_of(text) & _TELLING_FORMS for text in (was, now))
    is_short = max(len(was), len(now)) <= MAX_CODE_LENGTH
    return is_short and before == after and "price" not in after


def _quoted(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    return f'"{value[:QUOTED_LENGTH]}…"' if len(value) > QUOTED_LENGTH else f'"{value}"'
