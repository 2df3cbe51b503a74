"""Read a file of URLs: one a line, or a spreadsheet's export with a column of them."""

import csv
import os
import re
from collections.abc import Iterator
from pathlib import Path

from webmine.config.files import read_text
from webmine.config.project_files import find_file
from webmine.config.url_templates import check_web_url
from webmine.errors import InputError

_HEADERS = ("url", "urls", "link", "links", "address", "website", "_url")


def given_urls(given: str | os.PathLike[str]) -> list[str]:
    """Read the file that an argument names. A text of several lines is the list itself."""
    name = os.fspath(given)
    if "\n" in name:
        return _urls_in(name, "urls")
    return read_urls(find_file(name, f"configs/{name}") or Path(name).expanduser())


def read_urls(path: Path) -> list[str]:
    """Blank lines, lines that begin with `#`, and a title above the header are passed over."""
    return _urls_in(read_text(path), str(path))


def _urls_in(text: str, place: str) -> list[str]:
    lines = text.split("\n")
    urls, number = [], 0
    try:
        for number, cell in _column_below_header(lines) or _first_cells(lines):  # noqa: B007
            url = cell.strip()
            if url and not url.startswith("#"):
                urls.append(_checked(url))
    except (InputError, csv.Error) as error:
        raise InputError(f"{place}: line {number}: {error}") from None
    if not urls:
        raise InputError(f"{place}: has no URLs")
    return urls


def _checked(url: str) -> str:
    if re.search(r"[,;]\s|[,;]https?://.*[,;]|^[^:]*[,;]", url):
        raise InputError('it has several cells. Add a first line that names one column "url"')
    return check_web_url(url)


def _column_below_header(lines: list[str]) -> Iterator[tuple[int, str]] | None:
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith("#"):
            continue
        if "://" in line:
            break
        for separator in ",;\t|":
            names = [name.strip().strip('"').lower() for name in line.split(separator)]
            if header := next((header for header in _HEADERS if header in names), None):
                separator = separator if len(names) > 1 else "\t"
                return _column(lines, number, separator, names.index(header))
    return None


def _column(lines: list[str], after: int, separator: str, column: int) -> Iterator[tuple[int, str]]:
    below = (line + "\n" for line in lines[after:])
    rows = csv.reader(below, delimiter=separator, skipinitialspace=True)
    for cells in rows:
        if column < len(cells) and not cells[0].startswith("#"):
            yield after + rows.line_num, cells[column]


def _first_cells(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        # A comma may be part of a URL, so only a tab or a quote marks off a cell here.
        quoted = re.match(r'\s*"([^"]*)"', line)
        if line.strip(" \t,;"):
            yield number, quoted[1] if quoted else line.strip().split("\t")[0]
