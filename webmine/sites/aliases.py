"""Find out whether a site gives one item several addresses, such as one in each category."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from webmine.page.address_patterns import PAGE_EXTENSION, Address
from webmine.sites.kinds import PageGroup
from webmine.sites.shapes import segments_of
from webmine.sites.site_map import KnownPage, SiteMap

# Two pages with one title are copies if they share this much of their text.
SHARED_TEXT = 0.7


class Aliases:
    """Whether an item of one kind is known by one part of its address: its id."""

    def __init__(self, site: SiteMap, kind: PageGroup) -> None:
        self._site, self._kind = site, kind
        self.parameter = self._id_parameter()
        by_id = defaultdict(list)
        for page in kind.pages:
            by_id[self.id_of(page.address)].append(page)
        self._namesakes = [pages for pages in by_id.values() if len(pages) > 1]
        verdicts = [*self._compared(), *self._declared()]
        self.is_proven = bool(verdicts) and all(verdicts)
        self._is_tested = bool(verdicts)

    def id_of(self, address: Address) -> str:
        if self.parameter:
            return dict(address.query).get(self.parameter, address.key)
        return PAGE_EXTENSION.sub("", next(reversed(segments_of(address)), ""))

    def identity(self, page: KnownPage) -> str:
        return self.id_of(page.address) if self.is_proven else page.key

    def pages_to_compare(self) -> list[KnownPage]:
        """Return what must be fetched to settle the question."""
        if self._is_tested:
            return []
        summaries = self._site.summaries
        # The same words on two days are two posts.
        pairs = [p[:2] for p in self._namesakes if "/#/" not in p[0].shape.stem or self.parameter]
        missing = ([page for page in pair if page.key not in summaries] for pair in pairs)
        return min(missing, key=len, default=[])

    def _id_parameter(self) -> str | None:
        values = defaultdict(set)
        for page in self._kind.pages:
            for name, value in page.address.query:
                values[name].add(value)
        varied = max(values, key=lambda name: len(values[name]), default=None)
        stems = {page.address.stem for page in self._kind.pages}
        return varied if varied and len(values[varied]) > len(stems) else None

    def _compared(self) -> Iterator[bool]:
        summaries = self._site.summaries
        for pages in self._namesakes:
            fetched = [summaries[page.key] for page in pages if page.key in summaries]
            for one, other in combinations(fetched, 2):
                shared = len(one.passages & other.passages)
                most = min(len(one.passages), len(other.passages))
                yield one.title == other.title and shared >= SHARED_TEXT * most

    def _declared(self) -> Iterator[bool]:
        """The site itself may say so, by `rel=canonical` or by a redirect."""
        for page in self._kind.fetched:
            proper = self._site.summaries[page.key].canonical
            asked = (old for old, new in self._site.survey.redirects.items() if new == page.key)
            for other in (*([proper] if proper else ()), *map(Address.from_text, asked)):
                is_elsewhere = _folder_of(other) != _folder_of(page.address)
                if is_elsewhere and self.id_of(other) == self.id_of(page.address):
                    yield True


def _folder_of(address: Address) -> object:
    return address.stem.rpartition("/")[0], sorted(address.query)
