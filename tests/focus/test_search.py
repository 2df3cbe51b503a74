import json
import os
import shutil
import socket
import subprocess
import time
from base64 import b64encode
from pathlib import Path

import pytest

from tests.support.cli import NO_DELAY
from tests.support.site import Reply, redirect
from tests.support.topical_web import TopicalWeb
from webmine.errors import InputError
from webmine.focus.search import Brave, Ddgs, SearxNG, merge, meta_search, sources_for
from webmine.focus.topic import Topic

SEARX_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")


def hits(*names):
    return [f"http://a.example/{name}" for name in names]


def answer(document):
    return Reply(json.dumps(document), headers={"Content-Type": "application/json"})


@pytest.fixture
def searx(make_site, tmp_path):
    """Debian's searx, and the loopback server that is its only engine."""
    if not (shutil.which("searx-run") and SEARX_SETTINGS.exists()):
        pytest.skip("needs Debian's searx")
    engine = make_site()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    only = {
        "name": "local",
        "engine": "json_engine",
        "shortcut": "l",
        "categories": "general",
        "enable_http": True,
        "paging": True,
        "timeout": 20,
        "results_query": "hits",
        "url_query": "url",
        "title_query": "title",
        "content_query": "title",
        "search_url": engine.url("/?q={query}&page={pageno}"),
    }
    stock = SEARX_SETTINGS.read_text().replace("8888", str(port)).replace("ultrasecretkey", "test")
    before, after = stock.partition("\nengines:")[0], stock[stock.index("\nlocales:") :]
    (tmp_path / "searx.yml").write_text(f"{before}\nengines: {json.dumps([only])}{after}")
    environment = {"PATH": os.defpath, "SEARX_SETTINGS_PATH": str(tmp_path / "searx.yml")}
    with subprocess.Popen(["searx-run"], env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", engine
        finally:
            server.kill()


def test_with_real_searx_a_query_alone_gives_the_examples_and_the_start(searx, site, cli):
    (url, engine), web = searx, TopicalWeb()
    web.serve(site)
    pages = {"1": web.examples(site.root, 6)[:3], "2": web.examples(site.root, 6)[3:]}
    engine["/"] = lambda hit: answer(
        {"hits": [{"url": url, "title": url} for url in pages.get(hit.query["page"], [])]}
    )
    site["/search"] = Reply(status=403)
    topic = {"query": "渡り鳥 & co", "budget": 30, "search": {"searxng": [site.root, url]}}
    result = cli("crawl", "focused", "-a", f"config={cli.write('t.json', topic)}", *NO_DELAY)
    assert result.code == 0, result.err
    assert 'HTTP 403: add "json"' in result.err
    assert [(hit.query["q"], hit.query["page"]) for hit in engine.hits] == [
        ("渡り鳥 & co", page) for page in "123"
    ]
    assert len(site.targets()) + len(engine.hits) == 30
    assert set(pages["1"] + pages["2"]) < set(result.column("url"))
    assert all(map(web.is_target, result.column("url")))
    engine["/"], warnings = Reply(status=500), []
    assert meta_search([SearxNG(url)], "birds", 5, warnings.append) == []
    assert "its engines did not answer" in warnings[0]


def test_what_several_sources_name_comes_first():
    assert merge([hits("a", "b", "c"), hits("d", "c")]) == hits("c", "a", "d", "b")


def test_brave_gets_its_key_and_is_paged_until_there_are_enough(site):
    def search(hit):
        urls = [f"http://a.example/{hit.query['offset']}{n}" for n in "ab"]
        return answer({"web": {"results": [{"url": url} for url in [*urls, "javascript:x"]]}})

    site["/"] = search
    found = meta_search([Brave("key", site.url())], "birds", 3, pytest.fail)
    assert found == hits("0a", "0b", "1a", "1b")
    assert {hit.headers["X-Subscription-Token"] for hit in site.hits} == {"key"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [("<html>", "not a JSON"), (Reply(status=401), "check the key"), (redirect("/b"), "has moved")],
)
def test_a_failing_source_only_warns(site, reply, cause):
    site["/"], warnings = reply, []
    site["/search"] = answer({"results": [{"url": "http://a.example/a"}]})
    sources = [Brave("key", site.url()), SearxNG(site.root)]
    assert meta_search(sources, "birds", 1, warnings.append) == hits("a")
    assert [cause in warning for warning in warnings] == [True]
    assert len(site.hits) == 2


def test_ddgs_raises_past_its_last_page_which_is_no_failure(monkeypatch):
    ddgs = pytest.importorskip("ddgs", reason="needs the focus extra")

    class Offline:
        def __init__(self, timeout):
            pass

        def text(self, query, max_results, page):
            if page > 1:
                raise RuntimeError("No results found.")
            return [{"href": "http://a.example/a", "title": "", "body": ""}]

    monkeypatch.setattr(ddgs, "DDGS", Offline)
    assert meta_search([Ddgs()], "birds", 5, pytest.fail) == hits("a")


def test_the_terms_of_examples_go_only_to_a_source_that_the_user_named():
    def names(environment, **keys):
        return [source.name for source in sources_for(Topic(**keys), environment)]

    variables = {"WEBMINE_BRAVE_KEY": "key"}
    assert names({}, examples="a.pdf") == []
    assert names(variables, examples="a.pdf") == ["Brave"]
    assert names(variables, examples="a.pdf", start="http://a.example/") == []
    assert names({}, query="birds") == ["ddgs"]
    assert names({}, query="birds", search={"ddgs": False}) == []
    with pytest.raises(InputError, match="KEY is not set"):
        names({}, query="birds", search={"brave": "${env:KEY}"})


def test_ddgs_warns_when_its_engines_give_nothing_at_all(site, monkeypatch):
    ddgs = pytest.importorskip("ddgs.ddgs", reason="needs the focus extra")
    from ddgs.engines.duckduckgo import Duckduckgo

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    engine, site.fallback, warnings = Duckduckgo(timeout=60), Reply(status=429), []
    engine.search_url = site.url("/html")
    monkeypatch.setattr(ddgs.DDGS, "_get_engines", lambda *_: [engine])
    assert meta_search([Ddgs()], "birds", 5, warnings.append) == []
    assert site.targets()
    assert ["rate" in warning for warning in warnings] == [True]


def test_a_password_in_searxngs_address_is_sent_as_basic_and_never_shown(site):
    def search(hit):
        is_ann = hit.headers["Authorization"] == f"Basic {b64encode(b'ann:hunter2@').decode()}"
        return answer({"results": [{"url": "http://a.example/a"}]}) if is_ann else Reply(status=401)

    site["/search"], warnings = search, []
    right, *wrong = (
        SearxNG(site.root.replace("://", f"://ann:{password}@"))
        for password in ("hunter2%40", "hunter2", "hunter2/x")
    )
    assert meta_search([right, *wrong], "birds", 1, warnings.append) == hits("a")
    assert len(warnings) == 2
    assert "hunter2" not in f"{warnings} {right!r}"
