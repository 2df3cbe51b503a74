"""Find the entry that a record's id stands for, elsewhere in the same JSON."""

from collections.abc import Callable
from typing import Any

Search = Callable[[Any], Any]


class JsonDocument:
    """One JSON value of a page, with what has been read from it once for all its records."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self._results: dict[object, Any] = {}

    def once(self, reader: object, read: Search) -> Any:
        if reader not in self._results:
            self._results[reader] = read(self.value)
        return self._results[reader]


class IdLookup:
    """A field's `lookup`. Ids compare as text, since an object's keys always are."""

    def __init__(self, wanted: Search, entries: Search, id_of: Search | None) -> None:
        self._wanted, self._entries, self._id_of = wanted, entries, id_of

    def entries_for(self, record: Any, document: JsonDocument) -> Any:
        """Return the entry, or a list of entries for a list of ids."""
        index, wanted = document.once(self, self._index), self._wanted(record)
        if isinstance(wanted, list):
            return [index[key] for key in map(_key, wanted) if key in index]
        return index.get(_key(wanted))

    def _index(self, document: Any) -> dict[str | None, Any]:
        entries, id_of = self._entries(document), self._id_of
        if isinstance(entries, dict):
            if id_of is None:
                return {_key(key): entry for key, entry in entries.items()}
            entries = list(entries.values())
        index: dict[str | None, Any] = {}
        for entry in entries if isinstance(entries, list) else ():
            key = _key(id_of(entry) if id_of else isinstance(entry, dict) and entry.get("id"))
            if key is not None:
                index.setdefault(key, entry)
        return index


def _key(value: Any) -> str | None:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value) if isinstance(value, str | int) and not isinstance(value, bool) else None
