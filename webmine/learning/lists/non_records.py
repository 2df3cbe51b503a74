"""Find the entries of a list that have a record's markup but are not records."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from webmine.learning.lists.columns import ListColumn
from webmine.learning.page_index import TEXT, Subtree, common_shape, share_held

# A column is usual when this share of the records fill it.
USUAL_PRESENCE = 0.7
# A record fills this share of the usual columns, or this many of them.
USUAL_NEEDED, ENOUGH_COLUMNS = 0.34, 3
# A paid entry with less of the template than this is an advertisement, not a promoted record.
PROMOTED_SHARE = 0.78
MIN_TO_JUDGE_ENDS = 5
MAX_SEARCHED_SUBTREES = 300

_AD_CLASS = re.compile(r"(?:^|[-_])(?:ads?|advert\w*|sponsor\w*)(?:$|[-_])", re.IGNORECASE)
_AD_WORDS = frozenset(
    """ad ads advertisement sponsored promoted anzeige werbung gesponsert publicité sponsorisé
    annonce publicidad patrocinado anuncio sponsorizzato advertentie reklama реклама 広告 广告 廣告
    推广 광고""".split()  # noqa: SIM905
)


def find_non_records(
    records: Sequence[Subtree], sample: Sequence[Subtree], columns: list[ListColumn]
) -> set[Subtree]:
    """Return the subheadings, totals and advertisements. `columns` are those of the `sample`."""
    varying = {tuple(c.values): c for c in columns if len(set(c.texts)) > 1}.values()
    usual = [column for column in varying if column.filled >= USUAL_PRESENCE * len(sample)]
    needed = min(USUAL_NEEDED * len(usual), ENOUGH_COLUMNS)
    common = common_shape(sample)
    non_records = {
        record
        for index, record in enumerate(sample)
        if sum(bool(column.values[index]) for column in usual) < needed
        and (share_held(record.shape, common) < 1 or not record.links)
    }
    non_records |= _header_or_pager(sample, columns, common)
    if len(sample) < len(records):
        shapes = {r.shape for r in non_records} - {r.shape for r in sample if r not in non_records}
        non_records = {record for record in records if record.shape in shapes}
    return non_records | _spanning_rows(records) | _advertisements(records, common)


def _header_or_pager(
    sample: Sequence[Subtree], columns: list[ListColumn], common: int
) -> set[Subtree]:
    """Return a header or a pager: it stands at an end, and lacks the link that all others have."""
    links = (column for column in columns if column.is_link and not column.many)
    main = max(links, key=lambda column: len(set(column.values)), default=None)
    if main is None or len(sample) < MIN_TO_JUDGE_ENDS or not all(main.values[1:-1]):
        return set()
    ends = (sample[index] for index in (0, -1) if not main.values[index])
    return {record for record in ends if share_held(record.shape, common) < PROMOTED_SHARE}


def _spanning_rows(records: Sequence[Subtree]) -> set[Subtree]:
    """Return a table's rows that have one cell, or merged ones, where the rest have many."""
    rows = [record for record in records if record.tag == "tr"]
    if not rows:
        return set()
    width = Counter(len(row.children) for row in rows).most_common(1)[0][0]
    return {
        row
        for row in rows
        if 2 * len(row.children) <= width and any("colspan" in c.attributes for c in row.children)
    }


def _advertisements(records: Sequence[Subtree], common: int) -> set[Subtree]:
    parents = Counter(record.parent for record in records)
    usual_parent, count = parents.most_common(1)[0]

    def is_unusual(record: Subtree) -> bool:
        is_elsewhere = record.parent is not usual_parent and 2 * count > len(records)
        return is_elsewhere or share_held(record.shape, common) < PROMOTED_SHARE

    return {record for record in records if is_unusual(record) and is_marked_as_paid(record)}


def is_marked_as_paid(record: Subtree) -> bool:
    if any(map(_AD_CLASS.search, record.head.classes)):
        return True
    inside = islice(record.shown_inside(), MAX_SEARCHED_SUBTREES)
    return any(t.tag == TEXT and t.text.casefold().strip("[]():· ") in _AD_WORDS for t in inside)
