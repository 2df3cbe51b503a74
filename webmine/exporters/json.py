"""JSON and JSON Lines."""

import json
from typing import IO, Any

from pydantic_core import to_json

from webmine.exporters.base import RecordExporter
from webmine.exporters.plain import json_value


class _JsonWriter(RecordExporter):
    """Options that Scrapy's exporters pass on to `json.JSONEncoder` are passed on here too."""

    def write_json(self, item: Any, before: str, after: str, spaces: int | None = None) -> None:
        record = self.record_of(item)
        separators = (",", ": " if spaces else ":")
        options: dict[str, Any] = {
            "ensure_ascii": False,
            "indent": spaces,
            "separators": separators,
            **self._kwargs,
        }
        text = json.dumps(record, **options)
        try:
            text.encode(self.codec)
        except UnicodeEncodeError:
            options["ensure_ascii"] = True
            text = json.dumps(record, **options)
        if spaces:
            text = " " * spaces + text.replace("\n", "\n" + " " * spaces)
        self.write_text(before + text + after)


class JsonLinesExporter(_JsonWriter):
    """Writes one JSON object on each line."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._can_use_fast_encoder = (
            self.codec == "utf-8" and self.fields_to_export is None and not self._kwargs
        )

    def start_exporting(self) -> None:
        if self.is_appending and self.codec == "utf-8" and self.file.readable():
            self.file.seek(-1, 2)
            if self.file.read(1) != b"\n":
                self.file.write(b"\n")

    def export_item(self, item: Any) -> None:
        if self._can_use_fast_encoder and isinstance(item, dict):
            try:
                # A subclass of dict takes twice as long as its copy.
                line = to_json({**item}, inf_nan_mode="null", fallback=json_value)
            except ValueError:  # such as a lone surrogate, which `write_json` replaces
                pass
            else:
                self.file.write(line + b"\n")
                return
        self.write_json(item, "", "\n")


class JsonExporter(_JsonWriter):
    """Writes one JSON array. An `indent` of 0 gives each record a line, and None does not."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._newline = "" if self.indent is None else "\n"
        self._is_empty = True

    def start_exporting(self) -> None:
        if self.is_appending:
            self._is_empty = self.reopen_document("]").endswith("[")
        else:
            self.write_text("[")

    def export_item(self, item: Any) -> None:
        before = self._newline if self._is_empty else "," + self._newline
        spaces = self.indent if self.indent and self.indent > 0 else None
        self.write_json(item, before, "", spaces)
        self._is_empty = False

    def finish_exporting(self) -> None:
        self.write_text("]\n" if self._is_empty else self._newline + "]\n")
