"""Alerts, from a crawl to a real HTTP receiver and a real SMTP server."""

import json
import re
import time

import pytest

import webmine
from tests.support.cli import NO_DELAY
from tests.support.feeds import item, rss
from tests.support.site import Reply
from webmine.alerts.digests import Digest
from webmine.alerts.matching import AlertMatcher
from webmine.config.alerts import Alert
from webmine.errors import ConfigError
from webmine.store.history import Change

FIELDS = [{"field": "title"}, {"field": "url"}, {"field": "price", "type": "price"}]
FIELDS += [{"field": "stock"}, {"field": "views"}]


class Shop:
    def __init__(self, cli, site):
        self._cli, self._site = cli, site
        self.products = {name: {"price": 20, "stock": "no", "views": 1} for name in "ABCDEF"}
        site["/"] = lambda hit: Reply(json.dumps(self._records()))
        step = {"url": site.url(), "extractor": "json", "data": FIELDS}
        self.config = {"name": "shop", "key": "url", "scraping": [step]}

    def _records(self):
        return [{"title": n, "url": self._site.url(f"/{n}"), **p} for n, p in self.products.items()]

    def crawl(self, *words, **keys):
        self.config |= keys
        return self._cli.crawl(self.config, "-s", "RETRY_ENABLED=0", *words)


@pytest.fixture
def shop(cli, site):
    return Shop(cli, site)


def test_one_digest_names_each_record_its_link_and_its_values(cli, site, shop, receiver, any_store):
    alerts = [
        {"when": "falls", "field": "price", "by": "10%"},
        {"when": "becomes", "field": "stock", "value": "YES"},
        {"when": "new", "where": "price < `10`"},
        {"when": "gone"},
    ]
    assert (shop.crawl(alerts=alerts).code, receiver.take()) == (0, [])
    shop.products |= {"G": {"price": 5}, "H": {"price": 50}}
    shop.products["A"] |= {"price": 15.5, "stock": "yes"}
    shop.products["B"] |= {"price": 19.99}
    del shop.products["C"]

    assert shop.crawl().code == 0

    assert receiver.take() == [
        (
            "shop: 3 alerts",
            f"A\n  price fell 22.5%: 20.00 → 15.50\n  stock is now yes: no → yes\n"
            f"{site.url('/A')}\n\n"
            f"New: G, 5.00\n{site.url('/G')}\n\nGone: C, 20.00\n{site.url('/C')}",
        )
    ]
    assert 'to "default": shop: 3 alerts' in cli("alerts", "preview", "site.json").out


def test_a_threshold_is_told_once_even_if_the_value_goes_missing(shop, receiver):
    told = []
    for price in (20, 9, 8, None, 8):
        shop.products["A"]["price"] = price
        shop.crawl(alerts={"when": "below", "field": "price", "value": 10})
        told += [title for title, _ in receiver.take()]
    assert told == ["shop: A, price is below 10.00: 20.00 → 9.00"]


def test_an_ignored_field_is_stored_and_is_no_news(cli, shop, receiver):
    shop.crawl(ignore_changes="views", alerts={"when": "changes"})
    shop.products["A"]["views"] = shop.products["B"]["views"] = 2
    shop.products["B"]["price"] = 21
    result = shop.crawl("-a", "only=changed")
    assert (result.column("title"), "last run: 1 changed" in result.err) == (["B"], True)
    assert [list(fields) for fields in cli("changes", "shop").column("fields")] == [["price"]]
    assert cli("export", "shop").column("views")[:2] == [2, 2]
    assert [title for title, _ in receiver.take()] == ["shop: B, price: 20.00 → 21.00"]


def test_broken_and_works_again_are_told_once_and_outlast_a_receiver_that_is_down(
    cli, site, shop, receiver
):
    page, receiver.is_down = site.pages["/"], True
    site["/"] = Reply("", 500)
    first = shop.crawl(alerts={"when": "broken"})
    assert (first.code, 'An alert to "default" failed' in first.err) == (3, True)
    receiver.is_down = False
    time.sleep(2)  # the first wait for another try
    shop.crawl()
    site["/"] = page
    shop.crawl()
    (broken, cause), (mended, _) = receiver.take()
    assert (broken, mended) == ("shop is broken", "shop works again")
    assert "HTTP 500" in cause
    assert cli("alerts", "list").records == [{"name": "default", "set": True, "waiting": 0}]


def test_a_scheduled_run_mails_a_sites_text_as_text(cli, shop, mailbox):
    alerts = [{"when": "new", "to": "mail"}]
    cli.write(".webmine/configs/shop.json", shop.config | {"alerts": alerts})
    assert cli("run", "shop", *NO_DELAY).code == 0
    shop.products["N"] = {"title": "@everyone <!channel> a<b [x](y)\r\nBcc: x@evil.example"}
    assert cli("run", "shop", *NO_DELAY).code == 0
    (mail,) = mailbox
    text = mail["subject"] + mail.get_body(("plain",)).get_content()
    assert "everyone" in text
    assert not re.search(r"@[a-z]|<!|\]\(", text)
    assert mail["bcc"] is None
    assert mail.get_content_type() == "text/plain"


def test_a_destination_is_checked_before_the_crawl_and_can_be_tested(cli, site, shop, receiver):
    result = shop.crawl(alerts={"when": "new", "to": "team"})
    assert (result.code, site.hits, "Set WEBMINE_NOTIFY_TEAM" in result.err) == (2, [], True)
    assert cli("alerts", "test").code == 0
    assert [title for title, _ in receiver.take()] == ["A test message from webmine"]
    cli.env["WEBMINE_NOTIFY_TEAM"] = "nothing://hunter2"
    wrong = cli("alerts", "test", "team")
    assert (wrong.code, "hunter2" in wrong.err) == (2, False)


def test_new_feed_entries_alert(cli, site, receiver):
    site["/feed"] = rss(item("Old bees", "/1"))
    cli("feeds", "import", site.url("/feed"))
    cli("feeds", "poll", *NO_DELAY)
    site["/feed"] = rss(item("Ants", "/3"), item("New Bees", "/2"), item("Old bees", "/1"))
    words = ("--all", "--alert", "default", "--where", "contains(lower(title), 'bees')", *NO_DELAY)
    assert cli("feeds", "poll", *words).code == 0
    ((title, body),) = receiver.take()
    assert title.endswith(": New Bees")
    assert body.endswith(site.url("/2"))


@pytest.mark.parametrize(
    ("alert", "old", "new", "said"),
    [
        ({"when": "falls", "by": "10%"}, 1.1, 0.99, "n fell 10%: 1.1 → 0.99"),
        ({"when": "falls", "by": "10%"}, 11, 10, None),
        ({"when": "rises", "by": 1}, 10.99, 11, None),
        ({"when": "rises"}, 0, 3, "n rose: 0 → 3"),
        ({"when": "falls"}, 5, None, None),
        ({"when": "above", "value": 0}, 0, 1, "n is above 0: 0 → 1"),
        ({"when": "above", "value": 0}, 1, 2, None),
        ({"when": "becomes", "value": False}, True, False, "n is now false: true → false"),
        ({"when": "changes"}, "a" * 500 + "b", "a" * 500 + "c", f"n: …{'a' * 30}b → …{'a' * 30}c"),
    ],
)
def test_what_sets_an_alert_off(alert, old, new, said):
    matcher = AlertMatcher(Alert(field="n", **alert), [])
    phrases = matcher.phrases(Change("changed", {"n": old}, {"n": new}), lambda *_: None)
    assert phrases == ([said] if said else [])


def test_a_digest_fits_a_short_message_and_counts_the_rest():
    digest = Digest("")
    for number in range(1_000):
        digest.add(f"Record {number}", "x" * 80)
    assert len(digest.body(2_000)) <= 2_000
    assert digest.body(2_000).endswith(f"… and {1_000 - digest.body(2_000).count('Record')} more")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"alerts": {"when": "falls", "field": "prise"}}, 'Did you mean "price"'),
        ({"alerts": {"when": "falls", "field": "stock"}}, "is no number"),
        ({"alerts": {"when": "below", "field": "price"}}, 'needs "value"'),
        ({"alerts": {"when": "rises", "field": "price", "by": "lots"}}, "by: should be an amount"),
        ({"alerts": {"when": "new", "to": "slack://secret"}}, "should be a name"),
        ({"alerts": {"when": "changes"}, "key": []}, 'needs a "key"'),
        ({"ignore_changes": "url"}, "is in the key"),
    ],
)
def test_an_alert_that_could_never_be_sent_is_refused(keys, message):
    with pytest.raises(ConfigError, match=message):
        webmine.load({"key": "url", "scraping": [{"data": FIELDS}], **keys})
