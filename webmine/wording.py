"""Put counts into words, the same way in every message."""

from collections.abc import Mapping


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed_counts(counts: Mapping[str, int]) -> str:
    """Spell counts as in "2 added, 1 removed", without those that are 0."""
    return ", ".join(f"{number:,} {kind}" for kind, number in counts.items() if number)
