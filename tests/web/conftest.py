import shutil

import pytest

from tests.support.cli import Cli
from tests.support.web_app import Served


@pytest.fixture(scope="session")
def _server(tmp_path_factory):
    pytest.importorskip("fastapi", reason="needs the web extra")
    cli = Cli(tmp_path_factory.mktemp("served"))
    cli.env |= {"SHOP_KEY": "listed-value-123", "OTHER_KEY": "unlisted-value-456"}
    with Served(cli, "--secret", "SHOP_KEY", "--no-schedule") as served:
        served.cli = cli
        yield served


@pytest.fixture
def app(_server):
    """One server for all tests, so each test gives its configs names of its own."""
    yield _server
    for config in _server.api.get("configs").json()["configs"]:
        _server.api.delete(f"datasets/{config['name']}")  # or the picker asks about its name
    shutil.rmtree(_server.cli.folder / ".webmine" / "configs", ignore_errors=True)


@pytest.fixture(scope="module")
def _browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs the browser extra")
    if not (chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("needs Debian's chromium")
    api.expect.set_options(timeout=120_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(_browser):
    """A browser's tab. A script error in it fails the test."""
    tab = _browser.new_page(viewport={"width": 1400, "height": 900})
    tab.set_default_timeout(120_000)
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert errors == []
