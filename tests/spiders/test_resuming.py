"""Kills, interruptions and a store that fails."""

import json
import random
import resource
import shlex
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from tests.support.cli import NO_DELAY
from tests.support.shop import Shop

CRAWL = ("crawl", "generic", "-a", "config=shop.json", "-O", "out.jsonl", *NO_DELAY)


def wait_for_hits(site, count, process):
    while len(site.hits) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def names_written(cli):
    lines = (cli.folder / "out.jsonl").read_text().splitlines()
    return sorted(record["name"] for record in map(json.loads, lines) if record["stock"] == 5)


def test_twenty_kills_lose_and_repeat_no_record(site, cli):
    shop = Shop(site, count=1000, per_page=25)
    cli.write("shop.json", shop.config(dedupe=False))
    seeded = random.Random(4)
    slow_page = site.fallback

    def unhurried(hit):  # so that kills fall before, between and after commits
        time.sleep(0.02)
        return slow_page(hit)

    site.fallback = unhurried
    pace = ("-s", "CONCURRENT_REQUESTS_PER_DOMAIN=2")
    for _ in range(20):
        with cli.start(*CRAWL, *pace, "-a", "run=big") as process:
            wait_for_hits(site, len(site.hits) + seeded.randint(1, 85), process)
            process.kill()
        assert not (cli.folder / "out.jsonl").exists()
    site.fallback = slow_page
    site.hits.clear()
    result = cli(*CRAWL, "-a", "run=big")
    assert result.code == 0
    assert 0 < len(site.targets()) < 1040
    assert names_written(cli) == sorted(shop.products)
    assert cli("export", "shop").column("name") == list(shop.products)


def test_an_interrupted_run_prints_the_command_that_resumes_it(site, cli):
    shop = Shop(site, count=40)
    cli.write("shop.json", shop.config())
    earlier = cli.write("out.jsonl", "earlier")
    with cli.start(*CRAWL, "-s", "DOWNLOAD_DELAY=0.03") as process:
        wait_for_hits(site, 12, process)
        process.send_signal(signal.SIGINT)
        last_line = process.communicate()[1].splitlines()[-1]
    assert (process.returncode, earlier.read_text()) == (3, "earlier")
    assert cli("runs").column("status") == ["interrupted"]
    command = shlex.split(last_line.removeprefix("To go on from here: webmine"))
    assert cli(*command).code == 0
    assert names_written(cli) == sorted(shop.products)
    assert len(site.targets()) == len(set(site.targets())) == 60


def test_a_finished_run_is_written_again_and_other_rules_cannot_take_its_name(site, cli):
    shop = Shop(site)
    cli.crawl(shop.config(), "-a", "run=one")
    site.hits.clear()
    assert len(cli.crawl(shop.config(), "-a", "run=one").records) == 4
    refused = cli.crawl(shop.config(details=False), "-a", "run=one")
    assert (refused.code, site.hits) == (2, [])
    assert "other rules" in refused.err


def test_a_database_that_stays_locked_fails_the_run_and_resumes(site, cli):
    shop = Shop(site, count=40)
    cli.write("shop.json", shop.config())
    cli.env["WEBMINE_STORE_WAIT"] = "1s"
    with cli.start(*CRAWL, "-a", "run=r", "-s", "DOWNLOAD_DELAY=0.03") as process:
        wait_for_hits(site, 10, process)
        with closing(sqlite3.connect(cli.folder / ".webmine/store.sqlite", timeout=60)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            errors = process.communicate()[1]
    assert process.returncode == 3
    assert "database is locked" in errors
    assert "Traceback" not in errors
    assert cli(*CRAWL, "-a", "run=r").code == 0
    assert names_written(cli) == sorted(shop.products)


def test_a_full_disk_fails_the_run_and_leaves_a_store_that_opens(site, cli):
    shop = Shop(site, count=60, per_page=20)
    shop.padding = f"<!--{random.Random(1).randbytes(30_000).hex()}-->"
    cli.write("shop.json", shop.config())

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    full = subprocess.run(
        [sys.executable, "-m", "webmine", *CRAWL, "-a", "run=r"],
        cwd=cli.folder,
        env=cli.env,
        preexec_fn=limit_file_size,
        capture_output=True,
        text=True,
    )
    assert full.returncode == 3
    assert "error: the store" in full.stderr
    assert "Traceback" not in full.stderr
    assert cli(*CRAWL, "-a", "run=r").code == 0
    assert names_written(cli) == sorted(shop.products)
