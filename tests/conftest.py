import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.cli import Cli
from tests.support.servers import (  # noqa: F401
    any_store,
    make_node,
    postgresql,
    postgresql_url,
    redis_url,
    store_location,
)
from tests.support.site import Site

# Without credentials, the clients of S3 and Google Cloud would ask the machine's metadata service.
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def make_site():
    """Start more servers; 127.0.0.2 and so on count as other hosts."""
    sites = []

    def make(*args, **options):
        sites.append(Site(*args, **options))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


def _manual(make_site, folder, package):
    if not Path(folder, "index.html").exists():
        pytest.skip(f"needs Debian's {package}")
    return make_site(folder=folder)


@pytest.fixture
def postgresql_manual(make_site):
    return _manual(make_site, "/usr/share/doc/postgresql-doc-15/html", "postgresql-doc-15")


@pytest.fixture
def python_manual(make_site):
    return _manual(make_site, "/usr/share/doc/python3.11/html", "python3.11-doc")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests mostly wait, for a delay or for a server."""
    return min(2 * (os.cpu_count() or 1), 16)


def pytest_collection():
    gc.disable()  # imports make no garbage, and looking for it would take a third of the time


def pytest_collection_finish():
    gc.freeze()
    gc.enable()


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FAIL_ON_SKIP") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("FAIL_ON_SKIP is set, and some tests were skipped")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
