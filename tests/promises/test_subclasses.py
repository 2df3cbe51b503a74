"""A subclass with its own name has its own history."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.cli import NO_DELAY

SPIDER = """
from webmine.spiders import GenericSpider

class Few(GenericSpider):
    name, config, dataset = {name!r}, "site.json", {dataset!r}

    def process_record(self, record, response):
        return record if record["n"] < "3" else None
"""


@pytest.fixture
def config(site, cli):
    site["/"] = "".join(f"<p>{number}</p>" for number in range(5))
    step = {"url": site.url(), "selector": "p", "data": [{"field": "n"}]}
    cli.env["WEBMINE_STORE"] = str(cli.folder / "store.sqlite")
    cli.write("site.json", {"key": ["n"], "scraping": [step]})
    return {"key": ["n"], "scraping": [step]}


def run_subclass(cli, *words, name="few", dataset=""):
    cli.write("few.py", SPIDER.format(name=name, dataset=dataset))
    done = cli("runspider", "few.py", *NO_DELAY, "-O", "few.jsonl", *words, module="scrapy")
    return (cli.folder / "few.jsonl").read_text().count("\n"), done.err


def as_the_first_release_stored_it(cli):
    with closing(sqlite3.connect(cli.env["WEBMINE_STORE"])) as store, store:
        store.execute("UPDATE runs SET details = json_remove(details, '$.config')")


def stored(cli, name):
    return "".join(cli("export", name).column("n"))


def test_a_subclass_leaves_the_history_of_its_config_alone(cli, config):
    cli.crawl(config)
    run_subclass(cli)
    run_subclass(cli, "-a", "config=site.json")
    assert [stored(cli, name) for name in ("site", "few", "few-site")] == ["01234", "012", "012"]


def test_a_shared_history_is_split_with_a_warning_and_no_false_news(cli, config):
    run_subclass(cli, dataset="site")
    assert "was by the spider few" in cli.crawl(config).err
    as_the_first_release_stored_it(cli)

    written, log = run_subclass(cli, "-a", "only=new")

    assert 'shared the history "site" with generic' in log
    assert (written, stored(cli, "few"), stored(cli, "site")) == (0, "012", "01234")


def test_a_history_that_was_not_shared_goes_on_under_both_names(cli, config):
    run_subclass(cli, dataset="site")
    as_the_first_release_stored_it(cli)

    written, log = run_subclass(cli, "-a", "only=new")

    assert 'is called "few"' in log
    assert (written, stored(cli, "site"), len(cli("runs", "few").records)) == (0, "012", 2)
