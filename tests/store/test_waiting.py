"""Crawls and the schedule wait for a store that is locked or down, and then go on."""

import signal
import sqlite3
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.support.cli import NO_DELAY
from tests.support.servers import query, wait_until
from tests.support.shop import Shop, listing
from tests.support.stored_runs import begin, entry
from tests.support.web_app import Served
from webmine.store import frontier, jobs, runs, waiting, workers
from webmine.store.database import Store

CRAWL = ("crawl", "generic", "-a", "config=shop.json", *NO_DELAY)


class GatedShop(Shop):
    """Holds its detail pages back, from the third on, until `gate` opens."""

    def __init__(self, site):
        super().__init__(site, count=24, per_page=24)
        self.gate, self.reached = threading.Event(), threading.Event()

    def detail_page(self, hit):
        if hit.path not in ("/item/p0", "/item/p1"):
            self.reached.set()
            self.gate.wait(120)
        return super().detail_page(hit)


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, timeout=60)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def down(postgresql):
    postgresql.stop()
    try:
        yield
    finally:
        postgresql.start()


@contextmanager
def started(cli, *words):
    with cli.start(*words) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until_it_waits(process):
    said = ""
    while "Waiting up to" not in said:
        line = process.stderr.readline()
        assert line, said
        said += line
    assert "error" not in said, said


@pytest.mark.parametrize("words", [(), ("-s", "WEBMINE_BUDGET=100", "-s", "DOWNLOAD_DELAY=0.01")])
def test_downloads_finish_while_another_process_holds_the_lock(cli, site, words):
    shop, received = GatedShop(site), threading.Event()

    def large_page(hit):
        reply = shop.detail_page(hit)
        if hit.path != "/item/p2":
            return reply
        # More than the sockets' buffers hold, so this ends only if the crawl is reading.
        body = f"{reply.body}<!--{'x' * 12_000_000}-->".encode()
        head = f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
        hit.handler.wfile.write(head.encode() + body)
        received.set()
        return None

    site.fallback = large_page
    cli.write("shop.json", shop.config())
    with started(cli, *CRAWL, *words) as process:
        wait_until(lambda: "/item/p2" in site.targets())
        with locked(cli.folder / ".webmine/store.sqlite"):
            read_until_it_waits(process)
            shop.gate.set()
            assert received.wait(60)
        out, err = process.communicate(timeout=120)
    assert (process.returncode, len(out.splitlines())) == (0, 24), err
    assert len(site.targets()) == 25


def test_runs_begin_and_end_beside_the_long_last_write_of_a_large_run(cli, site):
    """The lock stands in for 250,000 records. benchmarks/unattended.py has the real ones."""
    gate = threading.Event()
    site["/late"], site["/early"] = "<li>late", lambda hit: gate.wait(120) and "<li>early"
    for name in ("early", "late"):
        cli.write(f"{name}.json", listing(site, f"/{name}"))
    crawl = ("crawl", "generic", *NO_DELAY, "-a")
    with started(cli, *crawl, "config=early.json") as early, ExitStack() as processes:
        wait_until(lambda: "/early" in site.targets())
        with locked(cli.folder / ".webmine/store.sqlite"):
            gate.set()
            late = processes.enter_context(started(cli, *crawl, "config=late.json"))
            read_until_it_waits(early)
            read_until_it_waits(late)
            assert cli("runs").column("status") == ["running"]
        for process in (early, late):
            err = process.communicate(timeout=120)[1]
            assert process.returncode == 0, err
    for name in ("early", "late"):
        assert cli("export", name).column("text") == [name]


def test_ctrl_c_ends_the_wait_and_the_run_resumes(cli, site):
    shop = GatedShop(site)
    cli.write("shop.json", shop.config())
    with started(cli, *CRAWL, "-a", "run=r") as process:
        assert shop.reached.wait(120)
        with locked(cli.folder / ".webmine/store.sqlite"):
            read_until_it_waits(process)
            shop.gate.set()
            process.send_signal(signal.SIGINT)
            err = process.communicate(timeout=60)[1]
    assert process.returncode == 3
    assert "Traceback" not in err
    assert len(cli(*CRAWL, "-a", "run=r").records) == 24


@pytest.mark.parametrize("role", ["waits", "writes", "reads"])
def test_no_lease_expires_while_one_process_keeps_the_others_from_writing(
    tmp_path, monkeypatch, role
):
    path = tmp_path / "store.sqlite"
    with Store(path) as store:
        run_id, worker = begin(store)
        job = jobs.enqueue(store, "shop", {})
        monkeypatch.setattr(waiting, "WARN_AFTER_SECONDS", 0.1)
        # As if the last heartbeat and renewal were this far from lapsing when the long write began.
        monkeypatch.setattr(workers, "SILENCE_SECONDS", 2.0)
        monkeypatch.setattr(jobs, "LEASE_SECONDS", 2.0)
        with store.writing() as db:
            frontier.add(db, run_id, [entry(1)])
            assert frontier.lease(db, run_id, worker, "a", 1)
            workers.beat(store, db, worker)
        assert jobs.lease(store, job, "first")
        if role == "reads":
            with locked(path):
                time.sleep(2.1)
                assert runs.list_runs(store)[0].status == "running"
            assert runs.list_runs(store)[0].status == "interrupted"
            return
        if role == "writes":
            with store.writing():
                time.sleep(2.5)
        else:
            holder = sqlite3.connect(path, check_same_thread=False)
            holder.execute("BEGIN IMMEDIATE")
            threading.Timer(3, holder.close).start()
        store.transact(lambda db: workers.recover_leases(store, db, run_id))
        assert not jobs.lease(store, job, "second")
        assert store.transact(lambda db: frontier.lease(db, run_id, worker, "a", 1)) == []
        assert wait_until(lambda: jobs.lease(store, job, "second"))


def test_a_reader_goes_on_after_a_restart_between_its_statements(postgresql, postgresql_url):
    with Store(postgresql_url) as store:
        run_id, worker = begin(store)
        with store.reading() as db:
            assert workers.living(store, db, run_id) == [worker]
            postgresql.stop()
            restart = threading.Timer(0.3, postgresql.start)
            restart.start()
            assert not frontier.has_open_requests(db, run_id)
            restart.join()


def test_workers_outlast_restarts_of_postgresql_as_they_start_and_as_they_crawl(
    cli, site, postgresql, postgresql_url
):
    shop, cli.env["WEBMINE_STORE"] = GatedShop(site), postgresql_url
    cli.write("shop.json", shop.config())
    Store(postgresql_url).close()
    with started(cli, *CRAWL, "--workers", 2) as process:
        wait_until(lambda: query(postgresql_url, "SELECT 1 FROM workers"))
        with down(postgresql):
            read_until_it_waits(process)
        wait_until(lambda: len(query(postgresql_url, "SELECT 1 FROM workers")) == 2)
        assert shop.reached.wait(120)
        with down(postgresql):
            shop.gate.set()
            time.sleep(1)
        out, err = process.communicate(timeout=120)
    assert (process.returncode, len(out.splitlines())) == (0, 24), err
    assert "Worker process" not in err, err
    assert "error" not in err


def test_webmine_run_outlasts_a_restart_of_postgresql(cli, site, postgresql, postgresql_url):
    shop, cli.env["WEBMINE_STORE"] = GatedShop(site), postgresql_url
    cli.write(".webmine/configs/shop.json", shop.config())
    with started(cli, "run", "shop", *NO_DELAY) as process:
        assert shop.reached.wait(120)
        with down(postgresql):
            shop.gate.set()
            read_until_it_waits(process)
        err = process.communicate(timeout=120)[1]
    assert process.returncode == 0, err
    assert "shop: done, 24 records" in err
    assert len(site.targets()) == 25


def test_the_server_outlasts_a_restart_of_postgresql(cli, site, postgresql, postgresql_url):
    pytest.importorskip("fastapi", reason="needs the web extra")
    shop, cli.env["WEBMINE_STORE"] = GatedShop(site), postgresql_url
    with Served(cli) as app:
        app.save("shop", shop.config())
        run = app.start("shop")
        assert shop.reached.wait(120)
        with down(postgresql):
            shop.gate.set()
            time.sleep(1)
        assert app.ended(run)["status"] == "done"
        assert len(app.records("shop")) == 24
    assert len(site.targets()) == 25


def test_a_restart_after_the_last_statement_of_a_reading_is_no_error(postgresql, postgresql_url):
    with Store(postgresql_url) as store:
        with store.reading() as db:
            assert not frontier.has_open_requests(db, 1)
            postgresql.stop()
            postgresql.start()
        with store.reading() as db:
            assert not frontier.has_open_requests(db, 1)
