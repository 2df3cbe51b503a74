from urllib.parse import quote

import pytest

from tests.support.shop import listing
from tests.support.web_app import Served
from webmine.errors import InputError
from webmine.web.access import AccessControl

TOKEN = "a-long-enough-token"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(app, site, headers):
    assert app.api.get("configs", headers=headers).status_code == 403
    assert app.api.put("configs/foreign", json=listing(site), headers=headers).status_code == 403
    assert app.api.get("configs", headers={"Origin": app.url[:-1]}).json() == {"configs": []}


@pytest.mark.parametrize(("host", "names"), [("0.0.0.0", []), ("127.0.0.1", ["mine.example"])])
def test_being_reachable_from_elsewhere_needs_a_token(host, names):
    with pytest.raises(InputError, match="needs a token"):
        AccessControl.for_address(host, None, names)
    access = AccessControl.for_address(host, TOKEN, names)
    assert access.refusal_of_source("GET", {"host": names[0] if names else "192.0.2.7:80"}) is None
    assert access.refusal_of_source("GET", {"host": "other.example"}).status == 403


def test_a_token_is_taken_as_a_bearer_as_a_password_or_through_the_form(cli, page):
    cli.env["WEBMINE_TOKEN"] = TOKEN
    with Served(cli) as app:
        for wrong in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic %%"}):
            assert app.api.get("configs", headers=wrong).status_code == 401
        assert app.api.get("configs", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
        assert app.api.get("configs", auth=("any", TOKEN)).is_success
        page.goto(app.url)
        for typed, then in (("wrong", "That is not the token"), (TOKEN, "Turn a website")):
            page.get_by_label("Token").fill(typed)
            page.keyboard.press("Enter")
            page.get_by_text(then).wait_for()


def test_a_port_in_use_is_a_message(app, site):
    result = app.cli("serve", "--port", site.root.rpartition(":")[2])
    assert result.code == 2
    assert "cannot listen" in result.err


def test_a_config_names_no_local_file_and_no_unlisted_variable(app, site):
    local = app.cli.write("local.json", {})
    step = listing(site)["scraping"][0]
    refused = {
        "may name no file": {"scraping": [{"extractor": "wrapper", "wrapper": str(local)}]},
        "not an http": {"scraping": [{**step, "url": local.as_uri()}]},
        "--secret OTHER_KEY": {"scraping": [step], "headers": {"X-Key": "${env:OTHER_KEY}"}},
        "login.cookies": {"scraping": [step], "login": {"cookies": str(local), "signed_in": "b"}},
    }
    for message, config in refused.items():
        assert message in app.api.put("configs/confined", json=config).json()["error"]
        assert message in app.api.post("picker/pages", json={"document": config}).json()["error"]
    assert site.hits == []


def test_a_run_gets_a_listed_variable_and_writes_only_in_the_data_folder(app, site):
    site["/"] = "<li>one"
    config = {"name": "../../out", "format": "csv", "headers": {"X-Key": "${env:SHOP_KEY}"}}
    app.save("inside", config | listing(site))
    assert app.run("inside")["status"] == "done"
    assert site.hits[-1].headers["X-Key"] == "listed-value-123"
    assert list(app.cli.folder.glob("**/out.csv")) == []
    assert not any((above / "out.csv").exists() for above in app.cli.folder.parents)
    assert (app.cli.folder / ".webmine/output/inside.csv").is_file()
    for name in ("..%2Fout", ".hidden", "a%5Cb", "n" * 300):
        assert app.api.put(f"configs/{name}", json=listing(site)).status_code in (404, 422)


def test_a_request_beyond_the_size_limit_is_refused(app):
    chunks = (b" " * 2**20 for _ in range(17))
    assert app.api.put("configs/large", content=chunks).status_code == 413


def test_the_shown_page_runs_no_script_and_its_text_stays_text(app, site, page):
    ran = "fetch('/ran'); document.title = 'ran'"
    text = "&lt;b id=bold&gt;one&lt;/b&gt;"
    site["/"] = (
        f"<script>{ran}</script>"
        f'<img src="/none.png" onerror="{ran}"><iframe src="/ran"></iframe>'
        f'<img src="{app.url}api/configs?from-the-page">'
        f'<ul><li>{text}<li><a href="javascript:{ran}" onclick="{ran}">two</a></ul>'
    )
    answered = []
    page.on("response", lambda response: answered.append(response.url))
    app.save("markup", listing(site))
    page.goto(f"{app.url}#/edit/markup")
    page.frame_locator("iframe").get_by_text("two").click()
    page.get_by_role("menu").wait_for()
    assert page.frames[1].evaluate("[origin, document.title]") == ["null", ""]
    call = f"fetch('{app.url}api/configs').then(() => 'reached', () => 'blocked')"
    assert page.frames[1].evaluate(call) == "blocked"
    assert "/ran" not in site.targets()
    assert not any("from-the-page" in url for url in answered)

    app.run("markup")
    for view in ("edit/markup", "configs/markup", "configs/markup/changes"):
        page.goto(f"{app.url}#/{view}")
        page.get_by_role("cell", name="<b id=bold>one</b>").wait_for()
        assert page.locator("#bold").count() == 0
    assert all(url.startswith((app.url, site.root)) for url in answered)


def test_a_followed_link_to_another_host_gets_no_secret(app, site, make_site):
    other = make_site("127.0.0.2")
    site.fallback = other.fallback = "<h1>A job</h1>"
    config = {"headers": {"X-Key": "${env:SHOP_KEY}"}, **listing(site)}
    config["scraping"][0]["next"] = {"data": [{"field": "title"}]}
    opening = {"document": config, "step": "0.0", "urls": [site.url("/1"), other.url("/2")]}
    assert len(app.api.post("picker/pages", json=opening).json()["pages"]) == 2
    assert {hit.headers["X-Key"] for hit in site.hits} == {"listed-value-123"}
    assert {hit.headers["X-Key"] for hit in other.hits} == {None}

    # Only the links are fetched, so this start URL is never looked up.
    config["scraping"][0]["url"] = "https://shop.example/"
    site.hits.clear()
    assert "private address" in app.api.post("picker/pages", json=opening).json()["error"]
    assert site.hits == []


def test_a_link_from_another_site_cannot_make_the_picker_fetch(app, site, page):
    site["/"] = "<li>one"
    url = site.url("/?key=${env:SHOP_KEY}")
    calls = []
    page.on("request", lambda request: calls.append(request.url))
    page.goto(f"{app.url}#/new?url={quote(url, '')}")
    assert page.get_by_label("Address of the page").input_value() == url
    assert not any("/api/picker" in call for call in calls)
    page.keyboard.press("Enter")
    page.frame_locator("iframe").get_by_text("one").wait_for()


def test_a_proxys_public_port_is_an_origin_of_its_own():
    access = AccessControl.for_address("127.0.0.1", TOKEN, ["mine.example:8443"])
    for port, is_refused in ((8443, False), (9000, True)):
        headers = {"host": "127.0.0.1:8700", "origin": f"https://mine.example:{port}"}
        assert bool(access.refusal_of_source("POST", headers)) == is_refused
