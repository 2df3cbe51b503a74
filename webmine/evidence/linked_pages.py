"""Keep stored values when the page that held them is dead, redirected, cut off or empty."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from webmine.evidence.confirmation import LOST_VALUES, WAVE, Findings
from webmine.evidence.own_pages import OwnPages, page_hash
from webmine.page.urls import page_key
from webmine.store import observations as kinds
from webmine.store.differences import StoredRecord
from webmine.store.observations import Observation
from webmine.store.records import FoundRecord
from webmine.wording import plural

# A wave is at least this many records, and this share of the stored ones.
WAVE_RECORDS, WAVE_SHARE = 3, 0.05


class LostPage(NamedTuple):
    """A stored record, the suspect page that should have given it, and what that page gave."""

    stored: StoredRecord
    page: Observation
    found: Sequence[FoundRecord]


def is_loss(suspicion: str, stored: Mapping[str, Any], found: Mapping[str, Any]) -> bool:
    """Tell whether a new version, from a suspect page, could be the work of a mishap."""
    if suspicion == kinds.CUT_OFF:
        return True
    if suspicion == kinds.REDIRECTED:
        return page_key(str(stored.get("_url"))) != page_key(str(found.get("_url")))
    # A column that the rules no longer have is absent, and not null.
    emptied = (name for name, value in found.items() if value in (None, []))
    return any(stored.get(name) not in (None, []) for name in emptied)


def cut_pages(items: Iterable[Observation], used_to_close: bool) -> list[Observation]:
    """Return the pages that lack their end, if most pages have one or all used to.

    The crawl itself suspects only those that come after a whole one.
    """
    whole, unclosed = 0, []
    for page in items:
        if page.detail == kinds.CLOSED:
            whole += 1
        elif page.detail == kinds.UNCLOSED and page.size == 1:
            unclosed.append(page._replace(kind=kinds.CUT_OFF, detail="it is cut off"))
    return unclosed if used_to_close or whole > len(unclosed) else []


def found_by_page(
    pages: Iterable[Observation], found: Iterable[FoundRecord]
) -> dict[str, list[FoundRecord]]:
    """Return, by a page's position, the records that came from it or from pages below it."""
    by_position: dict[str, list[FoundRecord]] = {page.position: [] for page in pages}
    lengths = set(map(len, by_position))
    for record in found:
        for prefix in {record.position[:length] for length in lengths} & by_position.keys():
            by_position[prefix].append(record)
    return by_position


def lost_pages(
    unseen: Iterable[StoredRecord],
    suspects: Sequence[Observation],
    found: Mapping[str, Sequence[FoundRecord]],
    own_pages: OwnPages,
) -> list[LostPage]:
    by_link = {page_hash(page.url): page for page in suspects}
    by_key = {record.key: page for page in suspects for record in found[page.position]}
    lost = []
    for stored in unseen if suspects else ():
        values = json.loads(stored.data)
        linked = (by_link[link] for link in own_pages.hashes(values) if link in by_link)
        page = by_key.get(stored.key) or next(linked, None)
        if page is None:
            continue
        records = found[page.position]
        same_key = [record for record in records if record.key == stored.key]
        versions = same_key or records
        if not versions or any(is_loss(page.kind, values, json.loads(v.data)) for v in versions):
            lost.append(LostPage(stored, page, versions))
    return lost


def blank_records(found: Mapping[str, Sequence[FoundRecord]]) -> Iterator[int]:
    """Yield the identities of the records that suspect pages gave with no value at all."""
    for record in (record for of_page in found.values() for record in of_page):
        values = json.loads(record.data)
        if all(name.startswith("_") or value in (None, []) for name, value in values.items()):
            yield record.identity


def judge_lost_pages(lost: Sequence[LostPage], stored_count: int, findings: Findings) -> bool:
    """Add the records of lost pages to the findings. Return whether they are a wave."""
    is_wave = len(lost) >= max(WAVE_RECORDS, WAVE_SHARE * stored_count)
    # Something still lists each of these pages, so even a 404 does not prove its record gone.
    kind = WAVE if is_wave else LOST_VALUES
    held = [each.page for each in lost if findings.hold(each.stored.id, kind, each.found)]
    if held and is_wave:
        findings.warnings.append(
            f"the pages of {plural(len(held), 'stored record')} no longer give their values, "
            f"such as {held[0].url} ({held[0].detail})"
        )
    return is_wave
