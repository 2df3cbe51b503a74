"""The reference pages say what the source does, and leave nothing out."""

import json
import re
from pkgutil import resolve_name
from typing import get_args

import pytest
from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings
from webmine.spiders import GenericSpider

from docs import generate
from tests.support.cli import REPOSITORY
from webmine import counters, meta_keys
from webmine.exporters.formats import EXPORTERS
from webmine.values.columns import ValueType
from webmine.version import VERSION

SOURCE = "\n".join(
    path.read_text("utf-8")
    for folder in ("webmine", "spiders", "pipelines")
    for path in (REPOSITORY / folder).rglob("*.py")
)
ORDERED = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")


def page(name):
    return (generate.REFERENCE / name).read_text("utf-8")


def code_in(name):
    return set(re.findall(r"`([^`\n]+)`", page(name)))


def rows_of(name):
    """Return the cells of each table row, without their backticks."""
    lines = [line for line in page(name).splitlines() if line.startswith("| ")]
    return [[cell.strip().strip("`") for cell in line.split("|")[1:-1]] for line in lines]


@pytest.fixture(scope="module")
def settings():
    """The settings of a plain crawl, once the add-on has changed them."""
    crawler = Crawler(GenericSpider)
    config = '{"scraping": [{"url": "http://127.0.0.1/", "data": [{"field": "text"}]}]}'
    crawler.spider = GenericSpider.from_crawler(crawler, config=config)
    crawler.addons.load_settings(crawler.settings)
    return crawler.settings


@pytest.mark.parametrize("name", generate.PAGES)
def test_a_generated_page_is_current(name):
    assert page(name) == generate.PAGES[name](), "run: python docs/generate.py"


def test_every_meta_key_is_listed():
    keys = {value for name, value in vars(meta_keys).items() if name.isupper()}
    assert keys <= code_in("meta-keys.md")


def test_the_listed_settings_are_those_of_the_source():
    listed = {row[0] for row in rows_of("settings.md") if row[0].startswith("WEBMINE_")}
    assert listed == set(re.findall(r"\bWEBMINE_[A-Z_]*[A-Z]\b", SOURCE))


def test_every_environment_variable_is_listed_as_one():
    variables = {row[0] for row in rows_of("settings.md") if row[1] in ("Variable", "Both")}
    read = re.findall(r'environ(?:\.\w+\(|\[)"(\w+)"', SOURCE)
    named = re.findall(r'_VARIABLE = "(\w+)"', SOURCE)
    assert {*read, *named} <= variables


def test_every_default_that_the_add_on_sets_is_listed(settings):
    listed = {row[0]: row for row in rows_of("settings.md") + rows_of("components.md")}
    for name, value in settings.items():
        if settings.getpriority(name) != SETTINGS_PRIORITIES["addon"] or isinstance(
            value, BaseSettings
        ):
            continue
        assert name in listed
        if str(value).startswith("webmine."):
            assert listed[name][1] == value
        else:
            assert listed[name][2] == str(value).replace(VERSION, "VERSION"), name


def test_scrapys_own_defaults_are_stated_rightly():
    scrapys = Settings()
    for name, stated, *_ in rows_of("settings.md"):
        if name in scrapys and name != "USER_AGENT":
            assert stated == str(scrapys[name]), name


def test_a_default_that_is_given_where_a_setting_is_read_is_listed():
    defaults = {row[0]: row[2] for row in rows_of("settings.md")}
    for name, default in re.findall(r'\.get\w*\("(WEBMINE_\w+)", (\w+|\[\])\)', SOURCE):
        assert defaults[name] == default, name


def test_the_components_of_a_crawl_are_listed_with_their_orders(settings):
    orders = {row[1]: row[0] for row in rows_of("components.md")}
    for name in ORDERED:
        for path, order in settings[name].items():
            if order is None:
                assert f"- `{path}`" in page("components.md")
            else:
                assert orders.get(path) == str(order), path


def test_every_component_is_listed_and_has_a_docstring():
    paths = {name for name in code_in("components.md") if name.startswith("webmine.")}
    assert [path for path in paths if not resolve_name(path).__doc__] == []
    classes = re.findall(r"^class ([A-Z]\w*(?:Middleware|Pipeline))\b", SOURCE, re.MULTILINE)
    assert set(classes) <= {path.rpartition(".")[2] for path in paths}


def test_every_counter_and_stat_is_listed():
    declared = {value for name, value in vars(counters).items() if name.isupper()}
    stats = re.findall(r'_value\(\s*f?"(webmine/[^"{]+)', SOURCE)
    # A name that ends in a slash stands for the page's `webmine/refused/<reason>` and the like.
    listed = {re.sub(r"<\w+>$", "", name) for name in code_in("stats.md")}
    mirrored = set(map(counters.as_stat, listed))
    assert declared <= listed
    for stat in stats:
        family = stat.rpartition("/")[0] + "/"
        is_prefix = stat == family and any(name.startswith(stat) for name in mirrored)
        assert stat in listed | mirrored or family in listed or is_prefix, stat


def test_every_type_and_output_format_is_listed():
    assert set(get_args(ValueType)) <= code_in("types.md") & code_in("config.md")
    assert set(EXPORTERS) <= code_in("output.md")


def test_every_key_of_a_config_is_described():
    schema = json.loads((REPOSITORY / "docs/config.schema.json").read_text("utf-8"))
    keys = {
        key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())
    }
    pages = [generate.REFERENCE / "config.md", *(REPOSITORY / "docs/how-to").glob("*.md")]
    text = "".join(each.read_text("utf-8") for each in pages)
    assert [key for key in keys if f"`{key}`" not in text and f'"{key}"' not in text] == []


def test_every_http_call_is_listed():
    # The page describes the picker's calls together.
    modules = (REPOSITORY / "webmine/web/routes").glob("*.py")
    source = "".join(path.read_text("utf-8") for path in modules if path.stem != "picker")
    calls = re.findall(r'@router\.(\w+)\(\s*"([^"]+)"', source)
    assert calls
    listed = {f"{method.upper()} {path}".replace(":path}", "}") for method, path in calls}
    assert listed <= code_in("http-api.md")
