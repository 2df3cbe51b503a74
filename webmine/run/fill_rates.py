"""Count the records in which each field is empty, for the summary of a config's crawl."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from webmine.values.columns import Column
from webmine.wording import plural

FIELDS_SHOWN, SITES_SHOWN = 12, 3
# Further sites are counted together.
MAX_SITES = 1_000
_OTHER_SITES = "other sites"


class FillRates:
    """Sees each record that is written, and tells of the fields that are not full."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._names = [column.name for column in columns if not column.name.startswith("_")]
        self._records: Counter[str] = Counter()
        # By field, and then by site.
        self._empty: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._examples: dict[tuple[str, str], str] = {}
        self._url = self._site = ""  # of the last record

    def add(self, item: Any) -> None:
        if not isinstance(item, dict):
            return
        url = str(item.get("_url") or "")
        if url != self._url:
            self._url, self._site = url, _site_at(url[: url.find("/", 8) + 1] or url)
            if self._site not in self._records and len(self._records) >= MAX_SITES:
                self._site = _OTHER_SITES
        site = self._site
        self._records[site] += 1
        for name in () if all(item.values()) else self._names:
            if item.get(name, "") in (None, []):
                self._empty[name][site] += 1
                self._examples.setdefault((name, site), url)

    def lines(self) -> Iterator[str]:
        """A field that is empty everywhere is left to the remark that it matched nothing."""
        total = self._records.total()
        gaps = [name for name in self._names if 0 < self._empty[name].total() < total]
        gaps.sort(key=lambda name: -self._empty[name].total())
        for name in gaps[:FIELDS_SHOWN]:
            empty = self._empty[name]
            worst = sorted(empty, key=lambda site: -empty[site] / self._records[site])
            filled = total - empty.total()
            line = f'field "{name}": filled in {filled:,} of {total:,} ({_share(filled, total)})'
            if len(self._records) > 1:
                shares = [
                    f"{site} {_share(self._records[site] - empty[site], self._records[site])}"
                    for site in worst[:SITES_SHOWN]
                ]
                more = len(worst) - SITES_SHOWN
                shares += [f"and {plural(more, 'more site')}"] if more > 0 else []
                line += f"; {', '.join(shares)}"
            yield f"{line}; empty at {self._examples[name, worst[0]]}"
        if len(gaps) > FIELDS_SHOWN:
            yield f"and {plural(len(gaps) - FIELDS_SHOWN, 'more field')} with fewer gaps"


@lru_cache(maxsize=256)
def _site_at(origin: str) -> str:
    try:
        return urlsplit(origin).netloc.removeprefix("www.")
    except ValueError:  # a hook may put anything in `_url`
        return ""


def _share(part: int, whole: int) -> str:
    """Rounded down, so that 100% never hides a gap."""
    return "under 1%" if 0 < 100 * part < whole else f"{100 * part // whole}%"
