"""More hosts than open files, and a start page that hangs."""

import threading

import pytest

from tests.support.many_hosts import ManyHosts
from tests.support.shop import listing
from tests.support.site import redirect


def test_a_crawl_reads_more_hosts_than_it_may_have_files_open(cli):
    with ManyHosts(200) as hosts:
        result = hosts.crawl(cli, 128, "-s", "CONCURRENT_REQUESTS=500")
    assert result.returncode == 0, result.stderr
    assert len(set(result.stdout.splitlines())) == 200


@pytest.fixture
def hang():
    over = threading.Event()
    yield lambda hit: over.wait(120) and None
    over.set()


def test_a_start_page_that_hangs_gets_one_more_and_shorter_try(cli, site, hang):
    site["/"], site["/hung"] = redirect("/hung"), hang
    result = cli.crawl(listing(site), "-s", "DOWNLOAD_TIMEOUT=1.5", "-L", "INFO")
    assert (result.code, site.targets()) == (3, ["/", "/hung", "/hung"])
    assert "timed out" in result.err
    assert "longer than 0.5 seconds" in result.err


def test_a_server_that_wakes_up_is_read_and_its_later_pages_get_every_try(cli, site, hang):
    answers = [hang, lambda hit: "<li>a</li><a href=/2>next</a>", hang, hang, lambda hit: "<li>b"]
    site.fallback = lambda hit: answers.pop(0)(hit)
    site["/robots.txt"] = ""
    result = cli.crawl(listing(site, paginate="a"), "-s", "DOWNLOAD_TIMEOUT=2.5")
    assert (result.code, result.column("text")) == (0, ["a", "b"])
    assert site.targets() == ["/", "/", "/2", "/2", "/2"]
