"""SQLite, DuckDB and PostgreSQL as outputs."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from tests.support.site import Reply

NASTY = 'x"; DROP TABLE other; -- %s ? \\'


class Database:
    def __init__(self, target, connect):
        self.target, self._connect = target, connect

    def __call__(self, statement):
        with closing(self._connect(self.target)) as connection:
            cursor = connection.execute(statement)
            rows = cursor.fetchall() if cursor.description else []
            self.names = [column[0] for column in cursor.description or ()]
            connection.commit()
            return rows


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request, tmp_path):
    if request.param == "postgresql":
        url = request.getfixturevalue("postgresql_url")
        return Database(url, pytest.importorskip("psycopg").connect)
    connect = (
        sqlite3.connect if request.param == "sqlite" else pytest.importorskip("duckdb").connect
    )
    return Database(str(tmp_path / f"out.{request.param}"), connect)


@pytest.fixture
def load(cli, site, database):
    """Crawl an API that answers with these records."""

    def crawl(flag, records, *words, data=(), **config):
        site["/"] = Reply(json.dumps(records), headers={"Content-Type": "application/json"})
        step = {"url": site.url(), "extractor": "json", "data": list(data)}
        config = {"name": "items", "scraping": [step], **config}
        return cli.crawl(config, flag, database.target, "-s", "WEBMINE_DRIFT=0", *words)

    return crawl


def test_a_table_is_typed_and_replaced_and_names_and_values_stay_text(load, database):
    database("CREATE TABLE other AS SELECT 1 AS a")
    assert load("-O", [{"old": 1}]).code == 0
    record = {"n": 2**60, "N": 1.5, "day": "4 March 2027", "ok": True, "tags": ["a\0"]}
    record |= {NASTY: NASTY + "\t\0", "é" * 40: "007", "none": None}
    data = [{"field": name} for name in record if name != "day"] + [
        {"field": "day", "type": "date"}
    ]

    result = load("-O", [record], data=data)

    assert result.code == 0, result.err
    ((big, small, ok, tags, text, code, none, day, _),) = database("SELECT * FROM items")
    assert NASTY in database.names
    assert (big, small, ok, text, code, none) == (2**60, 1.5, 1, NASTY + "\t\ufffd", "007", None)
    assert tags in (["a\ufffd"], '["a\\ufffd"]')
    assert day in (date(2027, 3, 4), "2027-03-04")
    assert database("SELECT * FROM other") == [(1,)]


def test_rows_are_updated_by_key_and_new_columns_are_added(load, database):
    first = [{"id": 1, "price": 5}, {"id": 2, "price": 6}, {"id": None, "price": 1}]
    assert load("-o", first, key="id").code == 0
    database("ALTER TABLE items ADD COLUMN note TEXT")
    database("UPDATE items SET note = 'mine' WHERE id = 2")
    second = [{"id": 2, "price": 6.5, "size": "L"}, {"id": 3, "price": 7}, first[2]]
    for _ in range(2):
        assert load("-o", second, key="id").code == 0
        assert database("SELECT id, price, size, note FROM items ORDER BY price") == [
            (None, 1, None, None),
            (1, 5, None, None),
            (2, 6.5, "L", "mine"),
            (3, 7, None, None),
        ]


def test_a_failed_run_or_a_clash_of_types_leaves_the_table_whole(load, database):
    assert load("-O", [{"id": 1}]).code == 0
    assert load("-O", []).code == 3
    clash = load("-o", [{"new": 1, "id": "one"}])
    assert (clash.code, 'the column "id" is' in clash.err) == (3, True)
    assert [row[0] for row in database("SELECT * FROM items")] == [1]
    assert database.names == ["id", "_url"]


def test_without_a_key_each_run_is_added_once(load, database):
    for name in ("monday", "monday", "tuesday"):
        assert load("-o", [{"a": 1}, {"a": 2}], "-a", f"run={name}").code == 0
    assert database("SELECT a FROM items ORDER BY a") == [(1,), (1,), (2,), (2,)]


def test_the_history_has_every_version_with_its_dates(cli, load, database):
    for price in (5, 5, 4):
        assert load("-O", [{"id": 1, "price": price}, {"id": 2, "price": 9}], key="id").code == 0
    assert cli("export", "items", "--history", "-O", database.target).code == 0
    assert database("SELECT id, price, _valid_until IS NULL FROM items_history") == [
        (1, 5, False),
        (1, 4, True),
        (2, 9, True),
    ]
    follows = "items_history a JOIN items_history b ON a._valid_until = b._valid_from"
    assert database(f"SELECT a.price, b.price FROM {follows}") == [(5, 4)]
    assert len(database("SELECT * FROM items")) == 2


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("text.sqlite", "not a database"),
        ("postgresql://me:secret@127.0.0.1:{port}/shop?password=secret", "connection"),
        ("ftp://127.0.0.1:{port}/x.sqlite", "written in place"),
        ("x.csv:postgresql", "go only with each other"),
    ],
)
def test_a_database_that_cannot_be_written_is_refused_first(cli, site, make_site, target, message):
    pytest.importorskip("psycopg")
    closed = make_site()
    closed.close()
    cli.write("text.sqlite", "some text that is long enough " * 10)
    config = {"scraping": [{"url": site.url(), "data": [{"field": "text"}]}]}
    result = cli.crawl(config, "-O", target.format(port=closed.root.rpartition(":")[2]))
    assert (result.code, site.hits) == (2, [])
    assert message in result.err
    assert "secret" not in result.err


def test_the_stores_own_tables_are_not_replaced(cli, site):
    site["/"] = "text"
    config = {"name": "records", "scraping": [{"url": site.url(), "data": [{"field": "text"}]}]}
    assert cli.crawl(config).code == 0
    result = cli.crawl(config, "-O", ".webmine/store.sqlite")
    assert (result.code, len(cli("export", "records").records)) == (2, 1)
