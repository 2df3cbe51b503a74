"""The output formats by name. Nothing heavy is imported here."""

from importlib.util import find_spec

from webmine.errors import InputError, MissingExtraError, did_you_mean

_JSON_LINES = "webmine.exporters.json.JsonLinesExporter"

FILE_EXPORTERS: dict[str, str] = {
    "json": "webmine.exporters.json.JsonExporter",
    "jsonl": _JSON_LINES,
    "jsonlines": _JSON_LINES,
    "jl": _JSON_LINES,
    "csv": "webmine.exporters.csv.CsvExporter",
    "tsv": "webmine.exporters.csv.TsvExporter",
    "xml": "webmine.exporters.xml.XmlExporter",
    "xlsx": "webmine.exporters.xlsx.XlsxExporter",
    "parquet": "webmine.exporters.parquet.ParquetExporter",
    "atom": "webmine.exporters.atom.AtomExporter",
}
# The formats that are a table in a database, with the class that reaches it.
DATABASES: dict[str, str] = {
    **dict.fromkeys(("sqlite", "sqlite3", "db"), "webmine.databases.sqlite.SqliteDatabase"),
    "duckdb": "webmine.databases.duckdb.DuckdbDatabase",
    "postgresql": "webmine.databases.postgresql.PostgresqlDatabase",
}
POSTGRESQL_SCHEMES = ("postgresql", "postgres")
# The value of Scrapy's FEED_EXPORTERS setting.
EXPORTERS = FILE_EXPORTERS | dict.fromkeys(DATABASES, "webmine.exporters.table.TableExporter")

# The library that a format needs, and the extra that has it.
_NEEDS = {
    "xlsx": ("xlsxwriter", "sheets"),
    "parquet": ("pyarrow", "sheets"),
    "duckdb": ("duckdb", "duckdb"),
    "postgresql": ("psycopg", "postgres"),
}


def is_postgresql_url(target: str) -> bool:
    return target.lower().startswith(tuple(f"{scheme}://" for scheme in POSTGRESQL_SCHEMES))


def check_format(name: str, *, appending: bool = False) -> None:
    """Raise unless records can be written in this format; `appending`: to a file with content."""
    if name not in EXPORTERS:
        cause = f'"{name}" is not an output format.{did_you_mean(name, EXPORTERS)}'
        raise InputError(f"{cause} The formats are: {', '.join(EXPORTERS)}.")
    if name in _NEEDS and find_spec(_NEEDS[name][0]) is None:
        raise MissingExtraError(f"Writing {name}", _NEEDS[name][1])
    if appending and name == "xlsx":
        raise InputError("records cannot be added to an XLSX file. Replace it with -O")
