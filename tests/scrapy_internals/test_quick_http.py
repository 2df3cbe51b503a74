"""An answer is the same, whether llhttp or Twisted reads it."""

import ssl
import time

import pytest
import trustme

from tests.support.cli import NO_DELAY, REPOSITORY

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
# Each answer is sent in these pieces, and a number is a pause. A last `None` closes the connection.
ANSWERS = {
    "/plain?a=%20b#part": [OK + b"Content-Length: 2\r\n\r\nhi"],
    "?no=path": [OK + b"Content-Length: 2\r\n\r\nhi"],
    "/pieces": [
        OK[:11],
        0.01,
        OK[11:20],
        0.01,
        OK[20:] + b"Content-Length: 3\r\n\r\na",
        0.01,
        b"bc",
    ],
    "/large": [OK + b"Content-Length: 300000\r\n\r\n" + b"x" * 300_000],
    "/chunked": [CHUNKED + b"2;x=y\r\nab\r\n", 0.01, b"1\r\nc\r\n0\r\nX-Sum: 1\r\n\r\n"],
    "/repeated": [OK + b"x-a: 1\r\nX-A:  caf\xe9 \r\nX-B:\r\nContent-Length: 0\r\n\r\n"],
    "/offers-h2": [OK + b"Upgrade: h2\r\nConnection: Upgrade\r\nContent-Length: 1\r\n\r\na"],
    "/hints": [b"HTTP/1.1 103 Early\r\nLink: </a>\r\n\r\n", OK + b"Content-Length: 1\r\n\r\na"],
    "/not-modified": [b"HTTP/1.1 304 Not Modified\r\nContent-Length: 50\r\n\r\n"],
    "/no-content": [b"HTTP/1.1 204\r\n\r\n"],
    "/last": [OK + b"Connection: close\r\nContent-Length: 1\r\n\r\na", None],
    "/until-closed": [b"HTTP/1.0 200 OK\r\n\r\nab", 0.01, b"c", None],
    "/too-much": [OK + b"Content-Length: 1\r\n\r\nabc", None],
    "/cut": [OK + b"Content-Length: 9\r\n\r\nabc", None],
    "/cut-chunks": [CHUNKED + b"2\r\nab\r\n", None],
    "/cut-forgiven": [OK + b"Content-Length: 9\r\n\r\nabc", None],
    "/too-large": [OK + b"Content-Length: 600000\r\n\r\nabc", 0.1, None],
    "/stopped": [OK + b"X-Stop: 1\r\nContent-Length: 9\r\n\r\n", 0.1, None],
    "/hangs": [1.5, None],
    "/hangs-in-body": [OK + b"Content-Length: 9\r\n\r\nabc", 1.5, None],
}
# The first is asked again on a new connection. After the second, Twisted has the host to itself.
NOT_QUICK = {
    "/closes": [None],
    "/malformed": [OK + b"no colon here\r\nContent-Length: 1\r\n\r\na"],
    "/after": [OK + b"Content-Length: 1\r\n\r\na"],
}


def serve(hit):
    asked = {path.partition("#")[0].lstrip("/"): path for path in ANSWERS | NOT_QUICK}
    handler = hit.handler
    for piece in (ANSWERS | NOT_QUICK)[asked[hit.target.lstrip("/")]]:
        if piece is None:
            return
        handler.wfile.write(piece) if isinstance(piece, bytes) else time.sleep(piece)
    handler.handle()  # further requests on this connection


@pytest.mark.parametrize("has_tls", [False, True], ids=["http", "https"])
def test_each_kind_of_answer_reads_as_in_stock_scrapy(make_site, cli, has_tls):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    site = make_site(tls=tls if has_tls else None)
    site["/open"], site.fallback = "open", serve
    (cli.folder / "tests").symlink_to(REPOSITORY / "tests")

    def probe(*settings):
        site.hits.clear()
        settings += ("SPIDER_MODULES=tests.support.answer_probe", "ROBOTSTXT_OBEY=0")
        settings += ("DOWNLOAD_VERIFY_CERTIFICATES=0", "LOG_LEVEL=ERROR", "ITEM_PIPELINES={}")
        words = ("-a", f"root={site.root}", "-a", f"paths={','.join(ANSWERS | NOT_QUICK)}")
        result = cli(
            "crawl", "answers", *words, "-O", "-", *NO_DELAY, *(f"-s{s}" for s in settings)
        )
        sent = {hit.target: hit.headers.items() for hit in site.hits}
        return {record["path"]: record for record in result.records}, sent

    stock, stock_sent = probe("WEBMINE_QUICK_HTTP=0")
    quick, quick_sent = probe()
    assert {path: each["seen"] for path, each in quick.items()} == {
        path: each["seen"] for path, each in stock.items()
    }
    assert quick_sent == stock_sent
    assert [path for path in quick if quick[path]["quick"]] == list(ANSWERS)
    assert not any(each["quick"] for each in stock.values())
    assert quick["/chunked"]["seen"]["body"] == "abc"
    assert quick["/cut"]["seen"] == "ResponseDataLossError"
