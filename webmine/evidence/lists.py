"""What one run saw of one list, and what that says about where the list ends."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from webmine.store import observations as kinds
from webmine.store.observations import CLOSED, UNCLOSED, Observation
from webmine.traversal.request_state import ordinal

KINDS_READ = (
    *(kinds.START, kinds.PAGE, kinds.FAULT, kinds.BLOCKED, kinds.UNREAD),
    *(kinds.PAGE_AGAIN, kinds.FAULT_AGAIN),
)


@dataclass
class ListReading:
    """The observations of one list, by their kind."""

    seen: defaultdict[str, list[Observation]] = field(default_factory=lambda: defaultdict(list))
    # In the runs before, every page of a list closed its HTML.
    used_to_close: bool = False

    @property
    def start(self) -> Observation | None:
        """The request that begins a paged list."""
        return next(iter(self.seen[kinds.START]), None)

    @property
    def url(self) -> str:
        return next((each.url for group in self.seen.values() for each in group), "")

    @cached_property
    def pages(self) -> list[Observation]:
        """The pages that had rows, in the list's order."""
        return sorted((p for p in self.seen[kinds.PAGE] if p.size), key=lambda page: page.number)

    @cached_property
    def faults(self) -> list[Observation]:
        """The pages that should have given rows and did not, or not all."""
        cut = [page._replace(detail="it is cut off") for page in self.cut_pages]
        return sorted(self.seen[kinds.FAULT] + cut, key=lambda fault: fault.number)

    @property
    def cut_pages(self) -> list[Observation]:
        """HTML may leave out its closing tags, so only a list that has them elsewhere can tell."""
        closes = self.used_to_close or any(page.detail == CLOSED for page in self.pages)
        return [page for page in self.pages if closes and page.detail == UNCLOSED]

    @property
    def cut_rows(self) -> list[str]:
        """The positions of the rows in which pages break off, which may hold half a value."""
        return [
            page.position + (ordinal(page.number) if self.start else "") + ordinal(page.size - 1)
            for page in self.cut_pages
        ]

    @property
    def rows_without_values(self) -> list[str]:
        """What positions begin with on the pages that break off before their first value."""
        read = {max(page.number, 0) for page in self.pages}
        return [
            page.position + ordinal(page.number)
            for page in self.seen[kinds.PAGE]
            if self.start and page.detail == UNCLOSED and max(page.number, 0) not in read
        ]

    @property
    def obstacle(self) -> Observation | None:
        """What kept the crawl from the list or from its rest, which may be so on every run."""
        return next(iter(self.seen[kinds.UNREAD] + self.seen[kinds.BLOCKED]), None)

    @property
    def has_gap(self) -> bool:
        """A page failed, and it does not stand behind all those that were read."""
        return bool(self.pages and self.faults) and self.faults[0].number <= self.pages[-1].number

    @property
    def fault_signature(self) -> int:
        """The same in two runs in which the list breaks off in the same way."""
        first = self.faults[0]
        return first.listing ^ (first.number + 2 if self.has_gap else 0)

    @property
    def has_last_page(self) -> bool:
        """The list ends as lists do: with a page that is shorter than the even ones before it."""
        sizes = [page.size for page in self.pages]
        return len(set(sizes[:-1])) == 1 and sizes[-1] < sizes[0] and not self.has_gap

    @property
    def ends_on_full_page(self) -> bool:
        sizes = [page.size for page in self.pages]
        return len(sizes) > 1 and sizes[-1] >= max(sizes)

    @property
    def lacks_rows_within(self) -> bool:
        """Among pages of one size, one that is not the last has far fewer rows, or none."""
        last = self.pages[-1].number if self.pages else 0
        by_number = {page.number: 0 for page in self.seen[kinds.PAGE]}
        by_number |= {page.number: page.size for page in self.pages}
        full = max(by_number.values(), default=0)
        short = [n for n, size in by_number.items() if 0 <= n < last and size <= full - 2]
        return 0 < len(short) <= list(by_number.values()).count(full)

    @property
    def was_read_again(self) -> bool:
        """A second reading went as far as the first."""
        again = [page for page in self.seen[kinds.PAGE_AGAIN] if page.size]
        has_more_faults = len(self.seen[kinds.FAULT_AGAIN]) > len(self.seen[kinds.FAULT])
        return len(again) >= max(len(self.pages), 1) and not has_more_faults


def lists_of(observed: Iterable[Observation], used_to_close: bool) -> dict[int, ListReading]:
    lists = defaultdict[int, ListReading](lambda: ListReading(used_to_close=used_to_close))
    for each in observed:
        lists[each.listing].seen[each.kind].append(each)
    return dict(lists)
