import json
import time
from base64 import b64encode
from datetime import datetime

import pytest

from tests.support.cli import NO_DELAY, on_a_terminal
from tests.support.feeds import item, named_feed, rss, store_of, stored_feeds
from tests.support.outputs import mishap
from tests.support.site import Reply, redirect
from webmine.feeds.opml import Subscription
from webmine.store.feeds import subscribe


def watch(cli, *urls):
    with store_of(cli) as connection:
        subscribe(connection, map(Subscription, urls), time.time())


def listed(cli):
    return {record["url"]: record for record in stored_feeds(cli)}


def with_etag(body):
    etag = f'"{hash(body)}"'
    return lambda hit: (
        Reply(status=304)
        if hit.headers["If-None-Match"] == etag
        else Reply(body, 200, {"ETag": etag})
    )


def test_only_what_is_due_is_fetched_and_only_new_entries_are_given(site, cli):
    def posts(count, day):
        return rss(*(item(f"Post {n}", f"/{n}", guid=f"{day}-{n}") for n in range(count)))

    site["/rss"] = with_etag(posts(2, "mon"))
    watch(cli, site.url("/rss"))
    assert cli("feeds", "poll", *NO_DELAY).column("title") == ["Post 0", "Post 1"]

    idle = cli("feeds", "poll", *NO_DELAY)
    assert (idle.code, idle.records, len(site.targets())) == (0, [], 1)

    unchanged = cli("feeds", "poll", "--all", *NO_DELAY)
    assert (unchanged.records, "If-None-Match" in site.hits[-1].headers) == ([], True)

    site["/rss"] = with_etag(posts(3, "tue"))
    assert cli("feeds", "poll", "News", *NO_DELAY).column("title") == ["Post 2"]
    assert len(cli("feeds", "entries").records) == 3


def test_each_feed_meets_its_own_fate(make_site, cli):
    site, busy = make_site(), make_site("127.0.0.2")
    site["/moved"], site["/home"] = redirect("/home", 301), named_feed("moved")
    site["/visiting"], site["/away"] = redirect("/away", 302), named_feed("visiting")
    site["/astray"], site["/shop"] = redirect("/shop", 301), "<html>Shop</html>"
    site["/retired"], site["/broken"] = Reply(status=410), Reply(status=500)
    site["/cached"] = Reply(named_feed("cached"), headers={"Cache-Control": "max-age=200000"})
    busy["/rss"] = Reply(status=429, headers={"Retry-After": "7200"})
    paths = ("/broken", "/retired", "/moved", "/visiting", "/astray", "/cached")
    watch(cli, "http://127.0.0.3:1/rss", busy.url("/rss"), *map(site.url, paths))

    result = cli("feeds", "poll", *NO_DELAY)

    assert (result.code, len(result.records)) == (4, 6), result.err
    feeds = listed(cli)
    assert {url.removeprefix(site.root): feed["state"] for url, feed in feeds.items()} == {
        **dict.fromkeys(("/home", "/visiting", "/cached"), "active"),
        **dict.fromkeys(
            ("/broken", "/astray", busy.url("/rss"), "http://127.0.0.3:1/rss"), "failing"
        ),
        "/retired": "gone",
    }
    assert feeds[site.url("/astray")]["error"] == "it is not a feed"

    def wait(url):
        return (datetime.fromisoformat(feeds[url]["next_poll"]).timestamp()) - time.time()

    assert wait(site.url("/cached")) == pytest.approx(200_000, abs=300)
    assert wait(busy.url("/rss")) == pytest.approx(7_200, abs=300)

    site.hits.clear()
    cli("feeds", "poll", "--all", *NO_DELAY)
    assert {"/retired", "/moved"}.isdisjoint(site.targets()) and "/home" in site.targets()
    assert len(busy.targets()) == 1


def test_each_feed_has_its_own_login_which_nothing_shows(make_site, cli):
    site, other = make_site(), make_site("127.0.0.2")

    def locked(pair, reply):
        header = f"Basic {b64encode(pair.encode()).decode()}"
        return lambda hit: reply if hit.headers["Authorization"] == header else Reply(status=401)

    def address(pair, path):
        return site.url(path).replace("://", f"://{pair}@")

    site["/ann"] = locked("ann:hunter@1", redirect("/moved", 301))
    site["/moved"] = locked("ann:hunter@1", named_feed("ann"))
    site["/bob"] = locked("bob:hunter2", named_feed("bob"))
    site["/away"], other["/rss"] = redirect(other.url("/rss"), 301), named_feed("away")
    site["/open"] = named_feed("open")
    logins = {"/ann": "ann:hunter%401", "/bob": "bob:hunter0", "/away": "cy:hunter3"}
    watch(cli, site.url("/open"), *(address(pair, path) for path, pair in logins.items()))

    first = cli("feeds", "poll", "-L", "DEBUG", *NO_DELAY)
    assert (first.code, len(first.records)) == (4, 6) and "import its address again" in first.err

    cli("feeds", "import", address("bob:hunter2", "/bob"))
    second = cli("feeds", "poll", "--all", *NO_DELAY)
    assert (second.code, second.column("title"), len(listed(cli))) == (0, ["bob 0", "bob 1"], 4)
    unlocked = [*other.hits, *(hit for hit in site.hits if hit.path == "/open")]
    assert not any(hit.headers["Authorization"] for hit in unlocked)
    shown = [first, second, *(cli("feeds", action) for action in ("list", "entries", "export"))]
    assert not any("hunter" in result.out + result.err for result in shown)


def test_on_a_terminal_a_poll_shows_its_new_entries(site, cli):
    site["/rss"] = named_feed("post", 1)
    watch(cli, site.url("/rss"))
    cli("feeds", "poll", *NO_DELAY)
    site["/rss"] = named_feed("post", 2)
    shown = on_a_terminal(cli, "feeds", "poll", "--all", *NO_DELAY)
    assert "post 1" in shown and "post 0" not in shown


def test_a_home_page_names_the_feed_to_watch_instead(site, cli):
    site["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/rss">'
    watch(cli, site.url("/"))
    assert f"but names one: {site.url('/rss')}" in cli("feeds", "poll", *NO_DELAY).err


def test_two_workers_share_a_poll(site, cli):
    def slow_feed(hit):
        time.sleep(0.1)
        return named_feed(hit.path[1:])

    site.fallback = slow_feed
    watch(cli, *(site.url(f"/f{n}") for n in range(40)))
    words = ("feeds", "poll", "-a", "run=one", *NO_DELAY, "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1")
    with cli.start(*words) as first:
        second = cli(*words)
        first.communicate()
    assert (first.returncode, second.code) == (0, 0)
    assert len(site.targets()) == 40
    assert [feed["entries"] for feed in stored_feeds(cli)] == [2] * 40


@pytest.mark.parametrize(
    "step", ["kill before os:replace 1", "kill before webmine.store.runs:end 1"]
)
def test_the_next_poll_gives_a_file_the_entries_of_a_killed_one_once(site, cli, step):
    site["/feed"] = named_feed("a")
    watch(cli, site.url("/feed"))
    words = ("feeds", "poll", "--all", *NO_DELAY, "-o", "new.jsonl")
    assert cli(*words, *mishap(cli, step)).code < 0
    assert cli(*words).code == 0
    site["/feed"] = named_feed("a", 3)
    assert cli(*words).code == 0
    lines = (cli.folder / "new.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["title"] for line in lines) == ["a 0", "a 1", "a 2"]
