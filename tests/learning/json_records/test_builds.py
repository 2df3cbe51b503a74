"""Real builds of Next.js and Nuxt give all their records, with no browser."""

import json
import re
from pathlib import Path

import pytest

import webmine
from tests.support.cli import NO_DELAY
from tests.support.json_pages import column, suggested
from tests.support.site import Reply

BUILDS = Path(__file__).parent / "builds"
MATERIALS = ["Oak", "Brass", "Wool", "Pine", "Linen", "Crème"]
THINGS = ["desk", "lamp", "rug", "shelf & rail", "chair"]
TITLES = [f"{MATERIALS[n % 6]} {THINGS[n % 5]}" for n in range(30)]
PRICES = [(1250 + 335 * n) / 100 for n in range(30)]
ITEMS = ["/products/oak-desk", "/products/brass-lamp", "/products/wool-desk"]


def output(build, target):
    name = re.sub(r"[/?=]_?", "-", target.lstrip("/"))
    return BUILDS / build / (name if "." in name else f"{name}.html")


def page_of(build, target):
    return webmine.Page(f"https://shop.example{target}", output(build, target).read_bytes())


def serve(site, build):
    def answer(hit):
        file = output(build, hit.target)
        return file.read_bytes() if file.is_file() else Reply("no such page", 404)

    site.fallback = answer


@pytest.mark.parametrize(
    ("build", "target"),
    [("next", "/products"), ("next", "/streamed"), ("next", "/older"), ("nuxt", "/products")],
)
def test_a_page_that_shows_eight_records_gives_all_thirty(build, target, caplog):
    _, records = suggested(page_of(build, target))
    assert (column(records, "title"), column(records, "price")) == (TITLES, PRICES)
    assert records[20]["description"] == " ".join(["Woven by hand – slowly."] * 50)
    assert records[23] == {
        "title": "Crème shelf & rail",
        "url": "https://shop.example/products/creme-shelf-rail",
        "image": "https://shop.example/media/7024.jpg",
        "description": "$5 off the Crème shelf & rail.",
        "price": 89.55,
        "availability": "InStock",
        "brand": "Ashgrove",
        "id": 7024,
        "slug": "creme-shelf-rail",
        "added_at": "2026-01-24T00:00:00+00:00",
        "_url": f"https://shop.example{target}",
    }
    assert not caplog.text


def test_a_component_for_each_record_makes_one_list():
    step, records = suggested(page_of("next", "/cards"))
    assert (column(records, "price"), step["paginate"]) == (PRICES[:12], 'a[rel="next"]')
    assert column(records, "availability").count("OutOfStock") == 2


def test_a_page_of_server_components_is_read_by_its_markup():
    step, records = suggested(page_of("next", "/plain"))
    assert ("extractor" in step, column(records, "title")) == (False, TITLES)


def test_the_stream_for_a_followed_link_is_an_answer():
    assert column(suggested(page_of("next", "/products.rsc"))[1], "title") == TITLES


@pytest.mark.parametrize("build", ["next", "nuxt"])
@pytest.mark.parametrize("learner", [webmine.suggest, lambda page: webmine.learn([page])])
def test_an_item_is_taken_before_its_related_ones_and_its_rules_read_other_items(build, learner):
    rules = learner(page_of(build, ITEMS[0]))
    records = [record for target in ITEMS for record in rules.extract(page_of(build, target))]
    assert column(records, "title") == [TITLES[n] for n in (0, 1, 20)]
    assert column(records, "price") == [PRICES[n] for n in (0, 1, 20)]


@pytest.mark.parametrize(
    ("build", "target"), [("next", "/catalog/1"), ("nuxt", "/catalog"), ("nuxt", "/static")]
)
def test_one_command_gives_every_record_by_a_config_that_needs_no_browser(cli, site, build, target):
    serve(site, build)
    result = cli("auto", site.url(target), "-O", "shop.jsonl", *NO_DELAY)
    assert result.code == 0, result.err
    records = list(map(json.loads, (cli.folder / "shop.jsonl").read_text("utf-8").splitlines()))
    assert (column(records, "title"), column(records, "price")) == (TITLES, PRICES)
    assert "render" not in (cli.folder / "shop.json").read_text()
