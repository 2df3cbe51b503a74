"""A page that answers 304, or is not due, gives what the whole page would have given."""

import json

import pytest

from tests.support.site import Reply


def members_site(site, cookies_on_304):
    def front(hit):
        visit = len(site.hits)
        cookies = [f"member=secret{visit}; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "lang=en"]
        is_known = hit.headers.get("If-None-Match")
        body = b"" if is_known else b"<li><a href=/p>P</a>"
        hit.handler.send_response(304 if is_known else 200)
        for cookie in cookies if cookies_on_304 or not is_known else ():
            hit.handler.send_header("Set-Cookie", cookie)
        hit.handler.send_header("ETag", '"1"')
        hit.handler.send_header("Content-Length", len(body))
        hit.handler.send_header("Connection", "close")
        hit.handler.end_headers()
        hit.handler.wfile.write(body)

    def detail(hit):
        cookies = hit.headers.get("Cookie", "")
        return f"<p>{'member' if 'member=' in cookies and 'lang=en' in cookies else 'guest'}</p>"

    site["/"], site.fallback = front, detail
    link = {"field": "url", "find": "a", "attr": "href"}
    step = {"url": site.url(), "selector": "li", "data": [link]}
    return {"scraping": [step | {"next": {"data": [{"field": "seen_as", "find": "p"}]}}]}


@pytest.mark.parametrize(
    ("cookies_on_304", "revisit", "asked"),
    [(True, "always", [True]), (False, "always", [True, False]), (True, "1d", [True])],
)
def test_a_known_page_still_sets_its_cookies(cli, site, cookies_on_304, revisit, asked):
    config = members_site(site, cookies_on_304) | {"revisit": revisit}
    assert cli.crawl(config).column("seen_as") == ["member"]
    site.hits.clear()
    assert cli.crawl(config).column("seen_as") == ["member"]
    assert ["If-None-Match" in hit.headers for hit in site.hits if hit.path == "/"] == asked
    assert not any(b"secret" in file.read_bytes() for file in (cli.folder / ".webmine").iterdir())


def test_a_cursor_in_a_header_is_kept_through_a_304_and_renewed_by_one(cli, site):
    def api(hit):
        page = hit.query.get("cursor", "first")
        if hit.headers.get("If-None-Match"):  # with the server's default type, text/html
            return Reply(status=304, headers=on_304.get(page, {}))
        headers = {"Content-Type": "application/json", "ETag": '"1"'}
        headers |= {"X-Next": "second"} if page == "first" else {}
        return Reply(json.dumps([{"name": page}]), headers=headers)

    site["/api"], on_304 = api, {}
    paging = {"by": "cursor", "header": "X-Next"}
    step = {"url": site.url("/api"), "extractor": "json", "paginate": paging}
    config = {"scraping": [step | {"selector": "[*]", "data": [{"field": "name", "find": "name"}]}]}
    assert cli.crawl(config).column("name") == ["first", "second"]
    on_304["second"] = {"X-Next": "third"}
    site.hits.clear()
    assert cli.crawl(config).column("name") == ["first", "second", "third"]
    assert sum("If-None-Match" in hit.headers for hit in site.hits) == 2
