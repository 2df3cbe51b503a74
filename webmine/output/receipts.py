"""Tell whether a file already holds what a run has added to it.

No transaction spans the store and a file. So a run stores a receipt before it adds its records:
where they will stand, and their checksum. After a kill, the file tells whether that happened.
Other crawls may have added to it since, so places are counted in a form of the file that their
additions leave as it is.
"""

import base64
import hashlib
import os
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any, Literal

from itemadapter import ItemAdapter

from webmine.exporters.plain import as_text, json_value
from webmine.store.records import encode_record
from webmine.values.hashing import hash_bytes, stable_hash

# "bytes" only grows, apart from a closing mark. The other two are rewritten by an addition.
Layout = Literal["bytes", "csv", "parquet"]

_BLOCK_BYTES = 1024 * 1024
_CSV_HEADER = re.compile(rb'\s*(?:"[^"]*"|[^"\r\n])*+')
# A new column changes nothing in the earlier rows but these.
_CSV_PUNCTUATION = b',;\t|"\r\n\0'


@dataclass(frozen=True)
class Receipt:
    """One addition to a file. `start` and `end` are places in its `stable_form`."""

    start: int
    end: int
    checksum: str
    # The `item_hash` of each record, packed; None if they are all that the run will ever have.
    records: str | None
    version: int = 1

    def is_in(self, form: IO[bytes]) -> bool:
        return checksum_of(form, self.start, self.end) == self.checksum

    @property
    def record_hashes(self) -> list[int]:
        return [
            value for (value,) in struct.iter_unpack("<q", base64.b64decode(self.records or ""))
        ]


def pack_hashes(hashes: Sequence[int]) -> str:
    return base64.b64encode(struct.pack(f"<{len(hashes)}q", *hashes)).decode()


def item_hash(item: Any) -> int:
    """Hash an item so that its copy from the store gives the same."""
    text = encode_record(item if isinstance(item, dict) else ItemAdapter(item).asdict())
    return hash_bytes(text.encode(errors="backslashreplace"))


def checksum_of(form: IO[bytes], start: int, end: int) -> str:
    digest = hashlib.sha256()
    form.seek(start)
    for place in range(start, end, _BLOCK_BYTES):
        digest.update(form.read(min(_BLOCK_BYTES, end - place)))
    return digest.hexdigest()[:32]


@contextmanager
def stable_form(file: IO[bytes], layout: Layout, options: Mapping[str, Any]) -> Iterator[IO[bytes]]:
    """Give the file's records in a form whose beginning no later addition changes."""
    if layout == "bytes" or not file.seek(0, os.SEEK_END):
        yield file
        return
    file.seek(0)
    with TemporaryFile() as form:
        if layout == "csv":
            form.writelines(_csv_cells(file, options["item_export_kwargs"].get("delimiter", "")))
        else:
            form.writelines(_parquet_rows(file))
        yield form


def _csv_cells(file: IO[bytes], delimiter: str) -> Iterator[bytes]:
    header = _CSV_HEADER.match(file.read(_BLOCK_BYTES))
    file.seek(header.end() if header else 0)
    while block := file.read(_BLOCK_BYTES):
        yield block.translate(None, _CSV_PUNCTUATION + delimiter.encode())


def _parquet_rows(file: IO[bytes]) -> Iterator[bytes]:
    """Give a hash of each row, which new columns and wider types leave as it is."""
    from pyarrow.parquet import ParquetFile

    for batch in ParquetFile(file).iter_batches(1_000):
        for row in batch.to_pylist():
            cells = {
                name: as_text(json_value(value)).removesuffix(".0")
                for name, value in row.items()
                if not isinstance(value, list | dict | None)
            }
            yield struct.pack("<q", stable_hash(sorted(cells.items())))
