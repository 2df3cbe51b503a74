"""Exit codes, and what becomes of the earlier output."""

import gzip
import socket
import ssl
import time

import pytest
import trustme

from tests.support.cli import NO_DELAY, REPOSITORY
from tests.support.shop import Shop, listing
from tests.support.site import Reply, redirect

NO_RETRIES = ("-s", "RETRY_TIMES=0")


@pytest.fixture
def earlier(cli):
    return cli.write("out.csv", "earlier output")


def slow(hit):
    time.sleep(3)
    return "<li>late"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (slow, "timed out"),
        (Reply("no", 404), "HTTP 404"),
        (Reply("", 200), "the page is blank"),
        ("<p>redesigned</p>", "the rules matched nothing"),
    ],
)
def test_a_failed_run_exits_3_and_keeps_the_earlier_output(site, cli, earlier, page, cause):
    site["/"] = page
    result = cli.crawl(listing(site), "-O", "out.csv", "-s", "DOWNLOAD_TIMEOUT=2", *NO_RETRIES)
    assert result.code == 3
    assert cause in result.err.splitlines()[-1]
    assert earlier.read_text() == "earlier output"
    assert sorted(path.name for path in cli.folder.iterdir()) == [
        ".webmine",
        "out.csv",
        "site.json",
    ]


def test_a_host_that_is_down_is_named_with_its_cause(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        result = cli("crawl", "generic", "-a", "config=books", "-a", f"url={url}", *NO_RETRIES)
    assert result.code == 3
    assert "connection refused" in result.err.splitlines()[-1]


def test_an_unknown_certificate_is_refused(make_site, cli):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    site = make_site(tls=tls)
    site["/"] = "<li>x"
    result = cli.crawl(listing(site), *NO_RETRIES)
    assert (result.code, site.hits) == (3, [])
    assert "certificate" in result.err


def test_an_unwritable_output_fails_before_anything_is_fetched(site, cli, earlier):
    result = cli.crawl(listing(site), "-O", "out.csv/inside.csv")
    assert (result.code, site.hits) == (2, [])
    assert result.err.startswith("error: out.csv/inside.csv: cannot be written")


def test_a_full_disk_under_the_output_fails_the_run_and_keeps_its_news(site, cli):
    config = Shop(site).config(details=False)
    result = cli.crawl(config, "-O", "/dev/full:jsonl")
    assert result.code == 3
    assert "No space left" in result.err
    assert len(cli.crawl(config, "-a", "only=new").records) == 4


def test_each_bad_page_costs_itself_and_makes_the_run_partial(site, cli, earlier):
    config = Shop(site, count=6).config()
    bomb = gzip.compress(b" " * 80_000_000, 1)
    site["/item/p0"] = Reply("oops", 500)
    site["/item/p1"] = Reply(bomb, headers={"Content-Encoding": "gzip"})
    site["/item/p2"] = "<div>" * 100_000
    site["/item/p3"] = redirect("/item/p3")
    result = cli.crawl(config, "-O", "out.csv", *NO_RETRIES)
    assert result.code == 4
    assert len(earlier.read_text().splitlines()) == 7
    for cause in ("HTTP 500", "DOWNLOAD_MAXSIZE", "nest more than", "redirect", "4 pages failed"):
        assert cause in result.err


def test_allow_empty_replaces_the_output_with_a_header(site, cli, earlier):
    site["/"] = "<p>nothing today</p>"
    assert cli.crawl({**listing(site), "allow_empty": True}, "-O", "out.csv").code == 0
    assert earlier.read_text("utf-8-sig").split() == ["text,_url"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-a", "onyl=new"], 'no argument "onyl". Did you mean "only"?'),
        (["-a", "only=old"], 'it takes "new" or "changed"'),
        (["-a", "url=example.org"], 'Did you mean "https://example.org"?'),
        (["-a", "config=sight.json"], 'Did you mean "site.json"?'),
        (["-a", "urls=none.txt"], "none.txt: cannot be read"),
    ],
)
def test_bad_arguments_exit_2_with_nothing_fetched(site, cli, earlier, words, message):
    result = cli.crawl(listing(site), "-O", "out.csv", *words)
    assert (result.code, site.hits, earlier.read_text()) == (2, [], "earlier output")
    assert message in result.err


def test_scrapy_crawl_has_the_exit_codes_and_its_log_on_request(site, cli):
    site["/"] = "<p>redesigned</p>"
    config = cli.write("site.json", listing(site))
    cli.env["WEBMINE_STORE"], cli.folder = str(cli.folder), REPOSITORY
    words = ("crawl", "generic", "-a", f"config={config}", "-L", "INFO", *NO_DELAY)
    result = cli(*words, module="scrapy")
    assert result.code == 3
    assert "Dumping Scrapy stats" in result.err
    assert "TelnetConsole" not in result.err
    assert "RemoteControl" not in result.err


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.json"])
def test_lower_case_o_appends(site, cli, name):
    for word in ("first", "second"):
        site["/"] = f"<li>{word}"
        assert cli.crawl(listing(site), "-o", name).code == 0
    text = (cli.folder / name).read_text()
    assert (text.count("first"), text.count("second"), text.count("[")) == (
        1,
        1,
        name == "out.json",
    )


def test_a_crawl_never_writes_over_its_own_config(site, cli):
    site["/"] = "<li>x"
    assert cli.crawl({**listing(site), "format": "json"}).code == 0
    assert '"text"' in (cli.folder / "site.records.json").read_text()
    assert cli.crawl(listing(site), "-O", "site.json").code == 2
    assert "scraping" in (cli.folder / "site.json").read_text()


def test_links_alone_are_no_records(site, cli, earlier):
    site["/"], site["/a"] = '<a href="/a">a</a>', "<p>redesigned"
    child = {"selector": "li", "data": [{"field": "text"}]}
    result = cli.crawl(listing(site, selector="a", data=[], next=child), "-O", "out.csv")
    assert (result.code, earlier.read_text()) == (3, "earlier output")
