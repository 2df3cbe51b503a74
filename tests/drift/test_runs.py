"""Drift as a user meets it: crawls, `repair`, `accept` and `"repair": "auto"`."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.support.bookshop import NEW_DETAIL, RENAMED, Bookshop, book
from tests.support.cli import NO_DELAY
from webmine.drift.accepting import accept_run
from webmine.errors import InputError
from webmine.store import profiles, runs, workers
from webmine.store.database import Store
from webmine.store.history import current_records

BLOCK_PAGE = "<title>Just a moment...</title><h1>Checking your browser</h1>"
NO_PRICE = RENAMED.replace('<b class="x3">£{price}</b>', "")


@pytest.fixture
def shop(site):
    return Bookshop(site)


@pytest.fixture
def store(cli):
    cli.env["WEBMINE_STORE"] = str(cli.folder / "store.db")
    with Store(cli.env["WEBMINE_STORE"]) as store:
        yield store


def health(store):
    return runs.list_runs(store, "books")[0].details["drift"]


def stored(store, name):
    return [record[name] for record in current_records(store, "books")]


def prices(numbers):
    return [float(book(number)["price"]) for number in numbers]


def crawl_file(cli, name, *words):
    return cli("crawl", "generic", "-a", f"config={name}", *NO_DELAY, *words)


def test_twenty_renamed_cards_are_reported_and_all_found_again(shop, cli, store):
    config = shop.config()
    del config["name"]
    first = cli.crawl(config)
    shop.card = shop.card.replace('class="card"', 'class="tile"')
    second = cli.crawl(config)
    assert second.code == 3
    assert "webmine repair site.json" in second.err
    repair = cli("repair", "site.json", "-o", "new.json", *NO_DELAY)
    assert (repair.code, repair.column("part"), repair.column("after")) == (0, ["records"], [[20]])
    config["scraping"][0] |= repair.records[0]["new"]
    assert config["scraping"][0]["selector"].endswith(".tile")
    assert json.loads((cli.folder / "new.json").read_text()) == {"name": "site", **config}
    third = crawl_file(cli, "new.json")
    assert (third.code, third.records) == (0, first.records)
    assert "no changes" in third.err


def test_a_drifted_run_stays_out_of_the_history_until_it_is_accepted(shop, cli, store):
    cli.crawl(shop.config())
    with pytest.raises(InputError, match="nothing to accept"):
        accept_run(store, "books")
    shop.card = shop.card.replace('<span class="price">£{price}</span>', "")
    del shop.numbers[5]  # a lost last row, whose page still shows, would be a list cut short
    for _ in range(2):  # the first drifted run has not become the baseline
        result = cli.crawl(shop.config())
        assert (result.code, len(result.records)) == (4, 19)
    assert (
        f'field "price": filled in 0 of 19 records, was 20 of 20, as on {shop.site.url("/books")}'
        in result.err
    )
    assert stored(store, "price") == prices(range(20))
    assert "19 changed, 1 removed" in cli("accept", "books").err
    assert (stored(store, "price"), health(store)["state"]) == ([None] * 19, "accepted")
    assert cli.crawl(shop.config()).code == 0


def test_a_block_page_is_not_drift_and_is_not_repaired_from(shop, site, cli, store):
    cli.crawl(shop.config(details=True))
    site["/book/3"] = BLOCK_PAGE
    result = cli.crawl(shop.config(details=True))
    assert (result.code, health(store)["state"]) == (4, "blocked")
    assert site.url("/book/3") in result.err
    assert None not in stored(store, "isbn")
    site["/books"] = BLOCK_PAGE
    repair = cli("repair", "site.json", "-o", "new.json", *NO_DELAY)
    assert (repair.code, (cli.folder / "new.json").exists()) == (3, False)
    assert "block page" in repair.err


def test_auto_repairs_lists_paging_and_details_and_keeps_the_old_version(site, cli, store):
    shop = Bookshop(site, per_page=10)
    config = shop.config(details=True, repair="auto")
    first = cli.crawl(config)
    shop.card, shop.detail = shop.card.replace('"price"', '"cost"'), NEW_DETAIL
    shop.pager = '<a class="more" href="?page={}">Next</a>'
    second = cli.crawl(config)
    assert second.code == 0
    assert sorted(second.out.splitlines()) == sorted(first.out.splitlines())
    assert "the old version in site.json.1" in second.err
    assert second.err.startswith("books: the site has changed\n")
    assert "error" not in second.err
    assert json.loads((cli.folder / "site.json.1").read_text()) == config
    assert '".cost"' in (cli.folder / "site.json").read_text()
    assert not list(cli.folder.glob(".repair-*"))


def test_auto_leaves_a_config_alone_when_a_field_is_gone(shop, cli, store):
    config = shop.config(repair="auto")
    cli.crawl(config)
    shop.card = shop.card.replace('<span class="price">£{price}</span>', "")
    result = cli.crawl(config)
    assert (result.code, result.column("price")) == (4, [None] * 20)
    assert 'No repair was applied: field "price" is gone' in result.err
    assert json.loads((cli.folder / "site.json").read_text()) == config
    assert health(store)["proposal"]["changes"][0]["outcome"] == "gone"


def test_auto_repairs_a_crawl_of_several_workers(shop, cli, store):
    config = shop.config(repair="auto")
    first = cli.crawl(config)
    shop.card = shop.card.replace('"price"', '"cost"')
    second = cli.crawl(config, "--workers", "2")
    assert (second.code, second.records) == (0, first.records)
    assert second.err.count("crawling again") == 1
    assert '".cost"' in (cli.folder / "site.json").read_text()


def test_the_workers_of_a_named_run_all_go_on_with_its_repair(shop, site, cli, store):
    first = cli.crawl(shop.config(repair="auto"))
    shop.card = shop.card.replace('"price"', '"cost"')
    page, both_joined = shop.list_page, Event()

    def once_both_have_joined(request):
        while not both_joined.wait(0.1):
            with store.reading() as connection:
                if len(workers.living(store, connection, runs.list_runs(store, "books")[0].id)) > 1:
                    both_joined.set()
        return page(request)

    site["/books"] = once_both_have_joined
    words = ("-a", "run=night", "-o", "-")
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: crawl_file(cli, "site.json", *words), range(2)))
    assert [(r.code, "crawling again" in r.err) for r in results] == [(0, True)] * 2
    assert {r["price"] for result in results for r in result.records} == set(first.column("price"))
    assert health(store)["repair_of"] == "night"
    assert '".cost"' in (cli.folder / "site.json").read_text()
    assert '".cost"' not in (cli.folder / "site.json.1").read_text()


def test_the_profile_stays_bounded(site, cli, store):
    shop = Bookshop(site, count=70, per_page=70)
    cli.crawl(shop.config(details=True))
    with store.reading() as connection:
        rows = connection.execute(profiles.samples.select()).all()
    details = [row for row in rows if row.step == "0.0"]
    assert (len(details), sum(row.body is not None for row in details)) == (48, 10)


def test_repair_needs_something_to_compare_with(shop, cli):
    cli.write("site.json", shop.config())
    result = cli("repair", "site.json")
    assert (result.code, shop.site.hits) == (2, [])
    assert "no healthy run" in result.err


def test_a_shorter_page_of_new_entries_is_no_alarm_but_one_of_known_entries_is(shop, cli, store):
    cli.crawl(shop.config())
    shop.numbers = list(range(6))
    assert cli.crawl(shop.config()).code == 4
    shop.numbers = list(range(100, 106))
    assert cli.crawl(shop.config()).code == 0
    assert len(stored(store, "url")) == 26  # the known entries still wait for their confirmation
