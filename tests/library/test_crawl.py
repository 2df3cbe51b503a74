"""`webmine.crawl` and its neighbours, from a program and in a real Jupyter kernel."""

import sys
import threading
import time

import pytest

import webmine
from tests.support.servers import wait_until
from tests.support.site import Reply
from webmine.errors import InputError, PageError
from webmine.values.columns import Column

QUICK = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False, "RETRY_ENABLED": False}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listing(site, *paths):
    site["/"] = "<li><b>&lt;i&gt;Emma</b><i>$5</i><li><b>Kim</b>"
    data = [{"field": "title", "find": "b"}, {"field": "price", "find": "i", "type": "price"}]
    step = {"url": [site.url(path) for path in paths or "/"], "selector": "li", "data": data}
    return {"name": "books", "key": "title", "scraping": [step]}


def test_a_partial_run_warns_a_failed_one_raises_and_a_mistake_is_named(site):
    site["/down"] = Reply("", 500)
    with pytest.warns(webmine.PartialResultWarning, match="1 page failed"):
        books = webmine.crawl(listing(site, "/", "/down"), settings=QUICK)
    assert ([book["price"] for book in books], books.verdict.exit_code) == ([5, None], 4)
    with pytest.raises(webmine.CrawlError, match="HTTP 500") as failure:
        webmine.crawl(webmine.load(listing(site)), urls=[site.url("/down")], settings=QUICK)
    assert failure.value.verdict.exit_code == 3
    with pytest.raises(InputError, match='Did you mean "url"'):
        webmine.crawl(listing(site), ulr="x")


def test_a_stream_gives_records_early_and_stops_when_it_is_left(site):
    over = threading.Event()
    site["/slow"] = lambda hit: over.wait(60) and ""
    records = webmine.stream(listing(site, "/", "/slow"), settings=QUICK)
    assert next(records)["title"] == "<i>Emma"
    threading.Timer(1, over.set).start()
    records.close()
    with pytest.raises(InputError, match="has ended well"):
        webmine.records("books")


def test_frames_are_typed_even_when_values_or_records_are_missing():
    pytest.importorskip("pandas"), pytest.importorskip("polars")
    columns = [Column("n", "integer"), Column("day", "date"), Column("tags", many=True)]
    rows = [{"n": 2**60 + 1, "day": "2027-03-04", "tags": ["a"]}, {"n": None, "more": True}]
    records = webmine.Records(rows, columns)
    frame = records.to_pandas()
    assert (frame["n"][0], frame["day"][0].month, frame["tags"][0]) == (2**60 + 1, 3, ["a"])
    assert list(map(str, records.to_polars().dtypes)) == [
        "Int64",
        "Date",
        "List(String)",
        "Boolean",
    ]
    assert list(records[:0].to_pandas().columns) == ["n", "day", "tags"]


def test_learners_take_paths_and_folders_and_name_what_is_no_page(tmp_path, site):
    (tmp_path / "pages").mkdir()
    for name in ("Dune", "Emma", "Kim"):
        (tmp_path / f"pages/{name}.html").write_text(f"<h1>{name}</h1><p>Pages: {len(name)}00</p>")
    assert webmine.learn("pages").extract("pages/Kim.html")[0]["title"] == "Kim"
    for source, message in [("nothing.html", "no such file"), ("<p>", "is HTML"), (3, "no Page")]:
        with pytest.raises(InputError, match=message):
            webmine.suggest(source)
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    with pytest.raises(PageError, match="robots"):
        webmine.fetch(site.url())


@pytest.fixture
def kernel(tmp_path):
    manager = pytest.importorskip("jupyter_client.manager").KernelManager(ip="127.0.0.1")
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=str(tmp_path))
    client = manager.blocking_client()
    client.start_channels()
    client.wait_for_ready(120)

    def run(code):
        shown = []
        reply = client.execute_interactive(code, output_hook=shown.append, timeout=200)
        return reply["content"], [message["content"] for message in shown]

    run.interrupt = manager.interrupt_kernel
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_in_a_notebook_a_crawl_is_a_table_and_can_be_interrupted(kernel, site):
    config, over = listing(site), threading.Event()
    site["/slow"] = lambda hit: over.wait(60) and ""
    slow = listing(site, "/slow", *(f"/{number}" for number in range(20)))

    def interrupt():
        wait_until(lambda: "/slow" in site.targets())
        kernel.interrupt()
        time.sleep(1)
        over.set()

    threading.Thread(target=interrupt).start()
    reply, _ = kernel(f"import asyncio, webmine; webmine.crawl({slow})")
    assert reply["ename"] == "KeyboardInterrupt"
    site.hits.clear()

    reply, shown = kernel(f"asyncio.get_running_loop(); webmine.crawl({config}, settings={QUICK})")

    assert reply["status"] == "ok", reply
    (table,) = [content["data"]["text/html"] for content in shown if "data" in content]
    assert "<td>&lt;i&gt;Emma</td><td>5</td>" in table
    assert "books: 1 of 1 pages" in "".join(content.get("text", "") for content in shown)
    assert site.targets() == ["/"]  # the first crawl is really over
