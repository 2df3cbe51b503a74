"""`where` keeps records, spares requests, and gives no false news."""

import random
import re

import jmespath
import pytest

import webmine
from tests.support.cli import NO_DELAY
from tests.support.feeds import named_feed
from webmine.errors import ConfigError, UnreadableValueError
from webmine.extractors.conditions import Condition

FIELDS = [
    {"field": "name", "find": "a"},
    {"field": "price", "find": "b", "type": "price"},
    {"field": "url", "find": "a", "attr": "href"},
]


def shop(site, prices):
    rows = "".join(f'<li><a href="/{n}">{n}</a><b>{price}</b>' for n, price in prices.items())
    site["/"] = f"<html><body>{rows}</body></html>"
    for number, name in enumerate(prices):
        site[f"/{name}"] = f"<h1>{name}</h1><p>{number}"
    detail = {"data": [{"field": "stock", "find": "p", "type": "integer"}]}
    return {
        "key": "url",
        "scraping": [{"url": site.url(), "selector": "li", "data": FIELDS, "next": detail}],
    }


@pytest.mark.parametrize(
    ("where", "kept", "fetched"),
    [
        ("price < `10`", "ac", "ac"),
        ("price < `10` && stock > `0`", "c", "ac"),
        ("price > `10` || stock == `0`", "ab", "abc"),
        ("!(price > `10` || stock == `0`)", "c", "ac"),
        ("price > `99`", "", ""),
    ],
)
def test_a_page_is_fetched_only_if_its_row_may_be_kept(cli, site, where, kept, fetched):
    result = cli.crawl(shop(site, {"a": 5, "b": 20, "c": 7}) | {"where": where})
    assert (result.code, sorted(result.column("name"))) == (0, list(kept))
    assert sorted(site.targets()) == ["/", *(f"/{name}" for name in fetched)]


def test_records_that_stop_meeting_it_are_removed_at_once(cli, site):
    prices, where = dict.fromkeys("abcdefghij", 5), {"where": "price < `10`"}
    assert cli.crawl(shop(site, prices) | where).code == 0
    assert cli.crawl(shop(site, prices | dict.fromkeys("ghij", 12)) | where).code == 0
    assert cli("changes", "site").column("change") == ["removed"] * 4


def test_values_that_cannot_be_compared_are_not_dropped_in_silence(cli, site):
    result = cli.crawl(shop(site, {"a": 5}) | {"where": "name < `10`"})
    assert result.code == 3
    assert "cannot be judged for name = 'a'" in result.err


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("price < 10 and name = 'a 1'", "Write: price < `10` && name == 'a 1'"),
        ("name\u00a0== ‘a’", "typographic quotes or spaces. Write: name == 'a'"),
        ("prise < `10`", 'Did you mean "price"'),
        ('name == "Emma"', "write 'Emma'"),
        ("price == '10'", "write `10`"),
        ("price == null", "Write `null`"),
        ("name && shout(name)", "shout"),
        ("!" * 200 + "name", "nested more than 100"),
    ],
)
def test_a_condition_that_could_never_hold_is_refused(where, message):
    with pytest.raises(ConfigError, match=f"where: .*{re.escape(message)}"):
        webmine.load({"where": where, "scraping": [{"data": FIELDS}]})


def test_an_early_answer_is_that_of_jmespath_on_the_whole_record():
    chance = random.Random(1)

    def condition(depth):
        if not depth or chance.random() < 0.2:
            return f"{chance.choice('abc')} {chance.choice(['<', '==', '>='])} `1`"
        one, other = condition(depth - 1), condition(depth - 1)
        return chance.choice([f"({one} && {other})", f"({one} || {other})", f"!({one})"])

    early = 0
    for _ in range(500):
        source, record = condition(3), {name: chance.choice([0, 1, 2, None]) for name in "abc"}
        expected, checked = bool(jmespath.search(source, record)), Condition(source)
        assert checked.holds(record) is expected
        guess = checked.holds(record | {"c": None}, unread={"c"})
        assert guess in (None, expected)
        early += guess is not None and "c" in source
    assert early > 50


def test_any_text_is_a_condition_or_a_clear_error():
    chance = random.Random(2)
    words = ["a", "b", "'x'", "`1`", "1", "&&", "||", "!", "(", ")", "<", "==", "[", "]", "*", "."]
    words += ["@", "|", "?", ":", ",", "&", "length(", "contains(", "sort_by(", "divide(", "{", "}"]
    valid = 0
    for _ in range(5_000):
        source = " ".join(chance.choices(words, k=chance.randint(1, 6)))
        try:
            Condition(source).holds({"a": [1, "x"], "b": 0})
            valid += 1
        except (ConfigError, UnreadableValueError):
            pass
    assert valid > 100


def test_feed_entries_are_filtered_and_still_stored(cli, site):
    site["/a"], site["/b"] = named_feed("bees"), named_feed("ants")
    assert cli("feeds", "import", site.url("/a"), site.url("/b")).code == 0
    where = ("--where", "ends_with(feed, '/a')")
    polled = cli("feeds", "poll", *where, *NO_DELAY)
    assert (polled.code, set(polled.column("feed"))) == (0, {site.url("/a")})
    assert len(cli("feeds", "entries").records) == 2 * len(polled.records)
    assert len(cli("feeds", "entries", *where).records) == len(polled.records)
    assert cli("feeds", "poll", "--where", "titel").code == 2


def test_process_record_may_yield_several_records(cli, site):
    cli.write("site.json", shop(site, {"a": 5, "b": 6}))
    cli.write(
        "sizes.py",
        """from webmine import spiders
class Sizes(spiders.GenericSpider):
    name, config = "sizes", "site.json"
    def process_record(self, record, response):
        for size in "SM" if record["name"] == "a" else "":
            record.update(size=size, url=record["url"] + size)
            yield record
""",
    )
    result = cli("runspider", "sizes.py", "-o", "-:jsonl", *NO_DELAY, module="scrapy")
    assert result.column("size") == cli("export", "sizes").column("size") == ["S", "M"]
