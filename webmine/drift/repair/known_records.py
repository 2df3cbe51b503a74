"""Recognise the records of earlier runs on the new pages, by values that only one record has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set

from webmine.config.validation import as_list
from webmine.drift.repair.layout import RecordSpan
from webmine.drift.value_shapes import shape_of
from webmine.values.columns import Record

MIN_DISTINCTIVE_TEXT, MIN_DISTINCTIVE_NUMBER = 3, 8
# A record is recognised when this share of its distinctive values is found. Each value votes with
# its length, up to MAX_VOTE, because a short name may also be another record's.
MIN_VOTES, MAX_VOTE = 0.36, 30


class KnownRecords:
    """The records of earlier runs. A record's id is its index in `records`.

    The first records are those of `spans`, on the healthy pages, and `texts` holds the texts of
    each.
    """

    def __init__(
        self,
        spans: Sequence[RecordSpan],
        records: Sequence[Record],
        texts: Sequence[Iterable[str]],
        stored: Iterable[Record] = (),
    ) -> None:
        self.records = list(records)
        self._urls = [span.layout.page.url for span in spans]
        values = [set(filter(_is_distinctive, of_record)) for of_record in texts]
        for number, span in enumerate(spans):
            span.known_id = number
        self._linked = {text for span in spans if span.is_page for text in _linked_texts(span)}
        sampled = _unique(values)
        for record in stored:
            strings = set(filter(_is_distinctive, _strings(record)))
            if 2 * sum(value in sampled for value in strings) < len(strings):
                self.records.append(record)
                self._urls.append(record.get("_url", ""))
                values.append(strings)
        self._numbers = _unique(values)
        self._sizes = self._tally(self._numbers)

    def votes(self, span: RecordSpan, ignored: Set[str] = frozenset()) -> Counter[int]:
        return self._tally(sorted(span.contents & self._numbers.keys() - ignored))

    def _only_mentioned(self, page: RecordSpan) -> set[str]:
        """Return the texts that were a page's own, and now only link to another page."""
        return _linked_texts(page) - self._linked

    def _tally(self, texts: Iterable[str]) -> Counter[int]:
        votes: Counter[int] = Counter()
        for text in texts:
            votes[self._numbers[text]] += min(len(text), MAX_VOTE)
        return votes

    def best_match(self, span: RecordSpan) -> tuple[int | None, float]:
        """Return the id of the known record that the span is most like, and its purity (0 to 1)."""
        votes = self.votes(span)
        if not votes:
            return None, 0.0
        number, count = votes.most_common(1)[0]
        if count < MIN_VOTES * self._sizes[number]:
            return None, 0.0
        return number, count / self._sizes[number] * count / votes.total()

    def pair(self, spans: Iterable[RecordSpan]) -> None:
        """Set each span's `known_id`."""
        for span in spans:
            if not span.is_page:
                span.known_id = self.best_match(span)[0]
                continue
            # A detail page also mentions other records, so its URL is tried before its values.
            votes, url = self.votes(span, self._only_mentioned(span)), span.layout.page.url
            at_url = (n for n, known_url in enumerate(self._urls) if known_url == url)
            whole = (n for n, count in votes.most_common(1) if count == self._sizes[n] > MAX_VOTE)
            same = next((n for n in at_url if votes[n] or not self._sizes[n]), None)
            span.known_id = next(whole, None) if same is None else same


def _linked_texts(page: RecordSpan) -> set[str]:
    """Return the texts that stand nowhere but in links to other pages."""
    own, linked = page.layout.page, set[int]()
    for element in page.elements:
        href = element.attributes.get("href") if element.tag == "a" else None
        if href and not href.startswith("#") and own.absolute(href) != own.url:
            linked.update(range(element.text_start, element.text_end))
    texts = page.layout.texts
    return {texts[n] for n in linked} - {text for n, text in enumerate(texts) if n not in linked}


def _unique(values: Sequence[set[str]]) -> dict[str, int]:
    counts = Counter(value for of_record in values for value in of_record)
    return {
        value: n for n, of_record in enumerate(values) for value in of_record if counts[value] == 1
    }


def _is_distinctive(text: str) -> bool:
    """Ranks and prices recur in other records by chance."""
    is_number = len(text) < 40 and shape_of(text).kind not in ("text", "a link")
    return len(text) >= (MIN_DISTINCTIVE_NUMBER if is_number else MIN_DISTINCTIVE_TEXT)


def _strings(record: Record) -> Iterator[str]:
    for name, value in record.items():
        if name != "_url":
            yield from (entry for entry in as_list(value) if isinstance(entry, str))
