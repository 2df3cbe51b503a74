"""Exit 0 means that the output holds the run, once: local files and stdout."""

import gzip
import json
import signal
import threading

import pytest

from tests.support.cli import NO_DELAY
from tests.support.outputs import APPENDABLE, each, leftovers, mishap, texts_in, texts_of
from tests.support.servers import wait_until
from tests.support.shop import listing

FILES = [f"out.{format}" for format in APPENDABLE]
CRAWL = ("crawl", "generic", "-a", "config=site.json", *NO_DELAY)
OURS = ["a1", "a2", "b1", "b2", "c1", "c2"]


@pytest.fixture
def config(site, cli):
    """A list of three pages, which gives `OURS`."""
    for name, following in ("ab", "bc", "c "):
        more = f'<a href="/{following}">next</a>' * (following != " ")
        site[f"/{name}"] = f"<li>{name}1<li>{name}2</li>{more}"
    config = listing(site, "/a", paginate="a")
    cli.write("site.json", config)
    return config


def crawl_other(cli, site, *words):
    """Add the record "other", with a column that ours lack."""
    site["/other"] = "<li>other"
    other = listing(site, "/other", data=[{"field": "text"}, {"field": "more"}])
    cli.write("other.json", other)
    assert cli("crawl", "generic", "-a", "config=other.json", *NO_DELAY, *words).code == 0


def hold_back(site, path):
    """Keep a page from answering until the event that is returned is set."""
    page, gate = site.pages[path], threading.Event()
    site[path] = lambda hit: gate.wait(120) and page
    return gate


def test_two_crawls_at_a_time_add_to_one_file_in_every_format(site, cli, config):
    gate = hold_back(site, "/c")
    with cli.start(*CRAWL, *each("-o", FILES)) as first:
        wait_until(lambda: "/c" in site.targets())
        crawl_other(cli, site, *each("-o", FILES))
        gate.set()
    assert first.returncode == 0
    for name in FILES:
        assert texts_of(cli.folder / name) == ["other", *OURS], name


def test_a_kill_at_each_step_of_the_ending_adds_each_record_once(site, cli, config):
    crawl_other(cli, site, *each("-o", FILES))
    ours = (*CRAWL, "-a", "run=r", *each("-o", FILES))
    inode = (cli.folder / "out.jsonl").stat().st_ino

    def kill(step):
        assert cli(*ours, *mishap(cli, f"kill {step}")).code == -signal.SIGKILL

    kill("after webmine.store.outputs:add_receipt 1")
    kill("halfway shutil:copyfileobj 1")
    assert not (cli.folder / "out.jsonl").read_text().endswith("\n")
    kill("before os:replace 1")
    assert texts_of(cli.folder / "out.csv") == ["other"]
    kill("after os:replace 6")
    # Whatever the store knows, the files have the records now. Another crawl rewrites them.
    other = listing(site, "/other", data=[{"field": "text"}, {"field": "yet_more"}])
    cli.write("other.json", other)
    assert (
        cli("crawl", "generic", "-a", "config=other.json", *NO_DELAY, *each("-o", FILES)).code == 0
    )
    kill("after webmine.store.runs:end 1")
    result = cli(*ours)
    assert result.code == 0
    assert "out.csv had 6 records of this run" in result.err
    for name in FILES:
        assert texts_of(cli.folder / name) == ["other", *OURS, "other"], name
    assert (cli.folder / "out.jsonl").stat().st_ino == inode
    assert leftovers(cli.folder) == []
    assert site.targets().count("/a") == 1

    (cli.folder / "out.csv").unlink()
    assert cli(*ours).code == 0
    assert texts_of(cli.folder / "out.csv") == OURS


def test_a_run_with_no_name_keeps_its_output_when_it_is_resumed_after_its_end(cli, config):
    killed = cli(*CRAWL, "-O", "out.csv", *mishap(cli, "kill after webmine.store.runs:end 1"))
    assert killed.code == -signal.SIGKILL
    resume = (*CRAWL, "-a", f"run={cli('runs').records[0]['run']}")
    assert cli(*resume, "-O", "out.csv").code == 0
    assert texts_of(cli.folder / "out.csv") == OURS
    elsewhere = cli(*resume, "-O", "new.csv")
    assert (elsewhere.code, "webmine export site" in elsewhere.err) == (2, True)


def test_a_full_disk_leaves_the_files_and_the_history_and_the_run_goes_on(site, cli, config):
    earlier = cli.write("out.jsonl", '{"text": "old"}\n')
    ours = (*CRAWL, "-a", "run=r", "-o", "out.csv", "-o", "out.jsonl")
    secrets = (
        "AWS_SECRET_ACCESS_KEY=hunter2",
        "A=host=db password = 'x hunter2' sslpassword=hunter2",
        "B=postgresql://me:x/hunter2@db/a?sslpassword=hunter2",
    )
    full = cli(*ours, *each("-s", secrets), *mishap(cli, "fill halfway shutil:copyfileobj 2"))
    assert full.code == 3
    assert "B=postgresql://me:***@db/a?sslpassword=***" in full.err  # in the command to resume
    assert "hunter2" not in full.err
    assert "out.jsonl: cannot be written: No space left on device (out.jsonl not" in full.err
    assert (texts_of(earlier), leftovers(cli.folder)) == (["old"], [])
    assert cli("export", "site").code == 3
    assert cli(*ours).code == 0
    assert (texts_of(earlier), texts_of(cli.folder / "out.csv")) == (["old", *OURS], OURS)


def test_a_second_signal_is_a_failure_that_can_be_resumed(site, cli, config):
    gate = hold_back(site, "/c")
    earlier = cli.write("out.csv", "earlier")
    with cli.start(*CRAWL, "-O", "out.csv", "-L", "INFO") as process:
        wait_until(lambda: "/c" in site.targets())
        process.send_signal(signal.SIGINT)
        next(line for line in process.stderr if "Closing spider" in line)
        process.send_signal(signal.SIGTERM)
        errors = process.stderr.read()
    gate.set()
    assert (process.returncode, earlier.read_text()) == (3, "earlier")
    assert "error: interrupted (out.csv not changed)" in errors
    name = errors.partition("-a run=")[2].split()[0]
    assert cli(*CRAWL, "-O", "out.csv", "-a", f"run={name}").code == 0
    assert sorted(texts_of(earlier)) == OURS  # pages that were left open are asked for together


def test_a_signal_while_the_run_is_judged_does_not_cut_off_the_output(cli, config):
    step = "interrupt before webmine.run.journal:Journal.write 1"
    assert cli(*CRAWL, "-O", "out.csv", *mishap(cli, step)).code == 0
    assert texts_of(cli.folder / "out.csv") == OURS


def test_a_run_that_goes_on_after_each_limit_adds_only_its_new_records(cli, config):
    feeds = {
        "out.csv": {},
        "part-%(batch_id)d.json": {"batch_item_count": 3},
        "out.jsonl.gz": {
            "format": "jsonl",
            "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"],
        },
    }
    ours = (*CRAWL, "-a", "run=r", "-s", f"FEEDS={json.dumps(feeds)}")
    assert cli(*ours, "-s", "CLOSESPIDER_PAGECOUNT=1").code == 0
    assert texts_of(cli.folder / "out.csv") == OURS[:2]
    assert cli(*ours, "-s", "CLOSESPIDER_ITEMCOUNT=1").code == 0
    assert texts_of(cli.folder / "out.csv")[:4] == OURS[:4]
    # It is closed before the spider has given its earlier records again.
    hurried = cli(*CRAWL, "-a", "run=r", "-s", "CLOSESPIDER_TIMEOUT=0.0001")
    assert hurried.column("text")[:4] == OURS[:4]
    assert cli(*ours).code == 0
    assert texts_of(cli.folder / "out.csv") == OURS
    assert [texts_of(path) for path in sorted(cli.folder.glob("part-*"))] == [OURS[:3], OURS[3:]]
    assert texts_in(gzip.decompress((cli.folder / "out.jsonl.gz").read_bytes()), "jsonl") == OURS


def test_a_limit_gives_its_records_and_its_name_and_removes_nothing(cli, config):
    assert cli(*CRAWL).code == 0
    result = cli(*CRAWL, "-s", "CLOSESPIDER_PAGECOUNT=1")
    assert (result.code, result.column("text")) == (0, OURS[:2])
    assert "stopped by CLOSESPIDER_PAGECOUNT" in result.err
    assert cli("export", "site").column("text") == OURS


def test_a_failed_run_leaves_batches_and_another_projects_storage_alone(cli, config):
    cli.write(
        "mine.py",
        "from scrapy.extensions.feedexport import BlockingFeedStorage\n"
        "class Storage(BlockingFeedStorage):\n"
        "    def __init__(self, uri, feed_options): pass\n"
        "    def _store_in_thread(self, file): open('stored', 'w').close()\n",
    )
    earlier = cli.write("part-1.jsonl", "earlier")
    feeds = {"part-%(batch_id)d.jsonl": {"batch_item_count": 2, "overwrite": True}, "mine:x.jl": {}}
    words = ("-s", f"FEEDS={json.dumps(feeds)}", "-s", 'FEED_STORAGES={"mine": "mine.Storage"}')
    failure = mishap(cli, "fill before webmine.exporters.json:JsonLinesExporter.finish_exporting 1")
    assert cli(*CRAWL, *words, *failure).code == 3
    assert (earlier.read_text(), (cli.folder / "stored").exists()) == ("earlier", False)
    cli.write("part-4.jsonl", "earlier")
    done = cli(*CRAWL, *words)
    assert (done.code, "part-4.jsonl and any later batches are left" in done.err) == (0, True)
    assert (texts_of(earlier), (cli.folder / "stored").exists()) == (OURS[:2], True)


def test_a_closed_pipe_does_not_cut_another_output_short(site, cli, config):
    earlier = cli.write("out.csv", "earlier")
    with cli.start(*CRAWL, "-O", "-", "-O", "out.csv") as process:
        process.stdout.close()
        process.stderr.read()
    assert (process.returncode, earlier.read_text()) == (3, "earlier")


def test_a_run_is_not_resumed_with_other_inputs(site, cli, config):
    cli.write("urls.txt", site.url("/a"))
    ours = ("-a", "run=r", "-a", "urls=urls.txt")
    assert cli(*CRAWL, *ours, "-s", "CLOSESPIDER_PAGECOUNT=1").code == 0
    site.hits.clear()
    keyed = cli.crawl({**config, "key": "text"}, *ours)
    assert (keyed.code, "the config's key changed" in keyed.err) == (2, True)
    cli.write("urls.txt", site.url("/b"))
    edited = cli.crawl(config, *ours)
    assert (edited.code, site.hits) == (2, [])
    assert 'the URLs in the urls= file changed after the run "r"' in edited.err
