"""A feed's password can stay in the environment, out of the store."""

from base64 import b64encode

import pytest

from tests.support.cli import NO_DELAY
from tests.support.feeds import named_feed, stored_feeds
from tests.support.site import Reply
from webmine.commands.main import main

PASSWORD = "open/se@same%41"
IN_URL = "open%2Fse%40same%2541"


@pytest.fixture
def add(cli, monkeypatch, capfd):
    monkeypatch.chdir(cli.folder)
    monkeypatch.delenv("WEBMINE_STORE", raising=False)
    return lambda source: (main(["feeds", "import", source]), capfd.readouterr().err)


@pytest.fixture
def address(site):
    def feed(hit):
        wanted = f"Basic {b64encode(f'ann:{PASSWORD}'.encode()).decode()}"
        return named_feed("a") if hit.headers["Authorization"] == wanted else Reply(status=401)

    site["/feed"] = feed
    return lambda password: site.url("/feed").replace("://", f"://ann:{password}@")


def stored_bytes(cli):
    return b"".join(file.read_bytes() for file in (cli.folder / ".webmine").iterdir())


def poll(cli):
    return cli("feeds", "poll", "--all", *NO_DELAY)


def test_a_stored_password_works_and_can_be_moved_to_a_variable(cli, site, add, address):
    assert "unencrypted" in add(address(IN_URL))[1]
    assert len(poll(cli).records) == 2
    assert IN_URL.encode() in stored_bytes(cli)

    code, err = add(address("${env:FEED_PASSWORD}"))
    assert (code, "unencrypted" in err) == (0, False)
    site.hits.clear()
    poll(cli)
    assert "needs the variable FEED_PASSWORD" in stored_feeds(cli)[0]["error"]
    assert site.targets() == []

    cli.env["FEED_PASSWORD"] = PASSWORD
    assert poll(cli).code == 0
    assert stored_feeds(cli)[0]["error"] is None
    assert b"same" not in stored_bytes(cli)

    cli.env["WEBMINE_CONFINED"] = "1"
    poll(cli)
    assert "--secret FEED_PASSWORD" in stored_feeds(cli)[0]["error"]


def test_only_the_command_line_can_name_a_variable(cli, site, add, address):
    named = address("${env:FEED_PASSWORD}")
    cli.write("list.txt", named)
    cli.write("list.opml", f'<opml><body><outline xmlUrl="{named}"/></body></opml>')
    for source in ("list.txt", "list.opml"):
        code, err = add(source)
        assert (code, "only on the command line" in err) == (2, True)
    assert add(site.url("/feed?key=${env:KEY}"))[0] == 2

    cli.write("list.txt", address("~env.FEED_PASSWORD~"))
    cli.env["FEED_PASSWORD"] = PASSWORD
    assert add("list.txt")[0] == 0
    assert poll(cli).records == []
    assert "401" in stored_feeds(cli)[0]["error"]
