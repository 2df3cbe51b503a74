"""The ways to name a store, and a database that it shares with another program."""

import time

import pytest
import sqlalchemy as sa

from tests.support.servers import free_port
from tests.support.stored_runs import whole_run
from webmine.errors import InputError, StoreError
from webmine.store import history
from webmine.store.database import Store
from webmine.store.location import store_location as locate
from webmine.store.migrations import revisions, version_table
from webmine.store.schema import metadata

ALEMBIC = "CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"
SERVERS = [
    "host=127.0.0.1 port={port} user=webmine password=hunter2 dbname={name}",
    " sslmode = disable  password='hunter2 \\' x' port={port} user=webmine host=127.0.0.1 "
    "dbname={name}",
    "postgresql://webmine:hunter2@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
    "postgresql+psycopg://webmine:hunter2@127.0.0.1:{closed},127.0.0.1:{port}/{name}",
    "postgres://webmine@/{name}?host=127.0.0.1:{closed}&host=127.0.0.1:{port}&password=hunter2",
    "postgresql://webmine@127.0.0.1:{port}/{name}?sslpassword=hunter2",
    "postgresql://webmine:hunter2/#%@127.0.0.1:{port}/{name}",
]


@pytest.mark.parametrize("written", SERVERS)
def test_each_way_to_name_a_server_reaches_it_and_shows_no_secret(
    postgresql, postgresql_url, written
):
    def location(name):
        return written.format(port=postgresql.port, closed=free_port(), name=name)

    with Store(location(postgresql_url.rpartition("/")[2])) as store:
        whole_run(store, {"a": 1})
        assert "hunter2" not in store.label
    with Store(postgresql_url) as store:
        assert len(list(history.current_records(store, "shop"))) == 1
    with pytest.raises(StoreError, match="absent") as refusal:
        Store(location("absent"))
    assert "hunter2" not in str(refusal.value)
    assert "waited" not in str(refusal.value)


@pytest.mark.parametrize(
    "written",
    [
        "host=127.0.0.1 password=my hunter2",
        "host=127.0.0.1 password='hunter2",
        "postgresql://me:my@hunter2@127.0.0.1/db",
        "postgresql://me:hunter2/db",
        "mysql://me:hunter2@127.0.0.1/db",
    ],
)
def test_a_malformed_address_is_refused_without_its_password(written):
    pytest.importorskip("psycopg", reason="needs the postgres extra")
    with pytest.raises(InputError) as refusal:
        Store(written)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("path", ["year=2024/store", "user=7/a.sqlite", "./host=x", "a host=b"])
def test_a_path_with_an_equals_sign_is_still_a_file(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Store(path) as store:
        assert store.is_sqlite
    assert locate(path) == str(tmp_path / path)


def test_a_server_that_never_answers_is_waited_for_as_long_as_is_set(monkeypatch):
    pytest.importorskip("psycopg", reason="needs the postgres extra")
    monkeypatch.setenv("WEBMINE_STORE_WAIT", "0.6s")
    started = time.monotonic()
    with pytest.raises(StoreError, match=r"refused.*waited"):
        Store(f"host=127.0.0.1 port={free_port()}")
    assert time.monotonic() - started >= 0.6
    monkeypatch.setenv("WEBMINE_STORE_WAIT", "soon")
    with pytest.raises(InputError, match="WEBMINE_STORE_WAIT"):
        Store("off")


def alembic_entries(store):
    with store.reading() as db:
        if sa.inspect(db).has_table("alembic_version"):
            return db.scalars(sa.text("SELECT * FROM alembic_version")).all()
    return None


@pytest.mark.parametrize("theirs", ["ae1027a6acf", "0003"])
def test_a_store_is_made_beside_another_programs_alembic_table(any_store, theirs):
    assert alembic_entries(any_store) is None  # so that program may also come second
    with any_store.writing() as db:
        metadata.drop_all(db)
        version_table.drop(db)
        db.exec_driver_sql(ALEMBIC)
        db.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{theirs}')")
    for _ in range(2):
        with Store(any_store.location) as store:
            whole_run(store, {"a": 1})
            assert alembic_entries(store) == [theirs]


@pytest.mark.parametrize("theirs", [[], ["ae1027a6acf"]])
def test_a_store_that_kept_its_version_in_alembics_table_gives_that_up(any_store, theirs):
    whole_run(any_store, {"a": 1})
    with any_store.writing() as db:
        version_table.drop(db)
        db.exec_driver_sql(ALEMBIC)
        for entry in [max(revisions()), *theirs]:
            db.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{entry}')")
    with Store(any_store.location) as store:
        assert len(list(history.current_records(store, "shop"))) == 1
        assert alembic_entries(store) == (theirs or None)
