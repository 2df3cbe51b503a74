"""`validate`, `extract`, and the command line as a whole."""

import subprocess
import sys

import pytest

from tests.support.cli import on_a_terminal
from tests.support.shop import Shop, listing
from webmine.commands.main import NAMES, main


@pytest.mark.parametrize("name", [name for name in NAMES if name != "crawl"])
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit) as stop:
        main([name, "--help"])
    assert stop.value.code == 0
    assert f"usage: webmine {name}" in capsys.readouterr().out


def test_the_overview_imports_nothing_heavy(cli):
    cli.env["PYTHONPROFILEIMPORTTIME"] = "1"
    result = cli("--help")
    assert "extract" in result.out
    assert "webmine.errors" in result.err
    assert not any(name in result.err for name in ("scrapy", "pydantic", "sqlalchemy", "rich"))


def test_a_mistyped_command_gets_a_suggestion(capsys):
    assert main(["extrct"]) == 2
    assert 'Did you mean "extract"?' in capsys.readouterr().err


def test_completion_in_a_real_shell(cli):
    script = cli("completion", "bash").out
    program = f'webmine() {{ "{sys.executable}" -m webmine "$@"; }}\n{script}\n'

    def offered(*words):
        typed = f"COMP_WORDS=(webmine {' '.join(words)}); COMP_CWORD={len(words)}; _webmine"
        asking = ["bash", "-c", f'{program}{typed}; echo "${{COMPREPLY[@]}}"']
        return subprocess.check_output(asking, text=True).split()

    assert offered("ex") == ["extract", "explain", "export"]
    assert offered("extract", "--r") == ["--raw", "--render"]
    assert offered("feeds", "po") == ["poll"]


def test_validate_checks_every_file(site, cli):
    cli.write("good.json", listing(site, "/[1-3]/{n}?q={word}") | {"parameters": {"n": 1}})
    cli.write("bad.json", listing(site, selector="li["))
    result = cli("validate", "bad.json", "good.json")
    assert result.code == 2
    assert result.err.startswith("error: bad.json: scraping[0].selector: ")
    assert "3 start URLs; a crawl needs -a word=..." in result.out


def test_extract_gives_what_the_crawl_gives(site, cli):
    config = Shop(site, count=2).config(details=False)
    config["scraping"][0]["data"] = [{"field": "name", "find": "a", "replace": [["p", "pp"]]}]
    crawled = cli.crawl({**config, "key": []}).records
    assert cli("extract", "site.json", "-s", "DOWNLOAD_DELAY=0").records == crawled
    assert [record["name"] for record in crawled] == ["pp0", "pp1"]


def test_extract_shows_a_table_with_match_counts_and_keeps_text_as_text(site, cli):
    cli.write("shop.json", Shop(site).config())
    cli.write(
        "page.html", '<li><a href="x">[bold]pan\x1b[2J</a><b class=price>$2</b><li><a>pot</a>'
    )
    shown = on_a_terminal(cli, "extract", "shop.json", "page.html")
    assert "[bold]pan" in shown
    assert "\x1b[2J" not in shown
    assert site.url("/x") in shown
    assert ["price", "price", "1", "of", "2"] in [line.split() for line in shown.splitlines()]


def test_extract_fails_when_nothing_matches_and_runs_a_deeper_step(site, cli):
    cli.write("shop.json", Shop(site).config())
    cli.write("pages/item.html", "<p id=stock>7</p>")
    assert cli("extract", "shop.json", "pages").code == 3
    assert cli("extract", "shop.json", "pages", "--step", "0.0").column("stock") == [7]
    assert cli("extract", "shop.json", "page").code == 2


def test_a_crawl_on_a_terminal_shows_progress_and_a_short_summary(site, cli):
    cli.write("shop.json", Shop(site).config(politeness={"delay": 0.3}))
    shown = on_a_terminal(cli, "crawl", "generic", "-a", "config=shop.json", "-O", "out.csv")
    assert "to go" in shown
    assert shown.count("\n") == 1
    assert "shop: 4 records to out.csv, from 6 pages" in shown


def test_changes_on_a_terminal_name_each_record_by_its_words(site, cli):
    fields = [{"field": "url", "find": "a", "attr": "href"}, {"field": "title", "find": "a"}]
    step = {"url": site.url("/"), "selector": "li", "data": [*fields, {"field": "n", "find": "b"}]}
    config = {"name": "lamps", "key": ["url"], "scraping": [step]}
    site["/"] = "<li><a href=/1>Desk lamp</a> <b>5</b>"
    cli.crawl(config)
    site["/"] = "<li><a href=/1>Desk lamp</a> <b>6</b><li><a href=/2>Floor lamp</a> <b>7</b>"
    cli.crawl(config)
    rows = [line.split()[:3] for line in on_a_terminal(cli, "changes", "lamps").splitlines()]
    assert ["changed", "Desk", "lamp,"] in rows
    assert ["added", "Floor", "lamp,"] in rows
