"""Exploring and discovering on sites of many layouts, with pages in hand and no network."""

from collections import deque
from urllib.parse import unquote

import pytest

import webmine
from tests.support import site_layouts
from webmine.errors import InputError, PageError
from webmine.sites.explorer import Explorer
from webmine.sites.plan import SitePlan
from webmine.traversal.discovering import discover, listed_in_sitemap
from webmine.traversal.request_state import RequestState

ORIGIN = "https://site.example"


class Visitor:
    """Fetches from a layout, and remembers the distinct addresses that it asked for."""

    def __init__(self, layout):
        self.layout, self.asked = layout, {}

    def get(self, url):
        path = unquote(url.removeprefix(ORIGIN))
        self.asked[path] = None
        text = self.layout.pages.get(path) or self.layout.pages.get(url.removeprefix(ORIGIN))
        return None if text is None else webmine.Page(url, text.encode())

    def explore(self, **options):
        explorer = Explorer(ORIGIN + self.layout.start, **options)
        while urls := explorer.next_urls():
            for url in urls:
                page = self.get(url)
                explorer.add_page(url, page) if page else explorer.add_loss(url, "HTTP 404")
        return SitePlan(explorer.survey, ORIGIN + self.layout.start)

    def crawl(self, step):
        """Return the address and the title of each item, as often as it is read."""
        title = {"field": "title", "find": step["options"]["title"]}
        plain = {"discover": step["discover"], "data": [title]}
        reader = webmine.load({"scraping": [plain]}).first_steps[0]
        rules, rows = reader.step.discover, []
        queue = deque([(step["url"], RequestState("0", ""))])
        seen = {rules.patterns.identity(step["url"])}
        while queue:
            url, state = queue.popleft()
            if (page := self.get(url)) is None:
                continue
            if state.sitemap:
                requests, item = listed_in_sitemap(rules, page, state), None
            else:
                requests, item, _ = discover(rules, page, state, url)
            if item:
                path = unquote(item.link_base.removeprefix(ORIGIN))
                rows.append((path, reader.read(item).records[0]["title"]))
            for request in requests:
                if (identity := rules.patterns.identity(request.url)) not in seen:
                    seen.add(identity)
                    queue.append((request.url, request.state))
        return rows


@pytest.mark.parametrize("make", site_layouts.LAYOUTS, ids=lambda make: make.__name__)
def test_the_main_kind_is_found_and_each_item_is_read_once(make):
    visitor = Visitor(make())
    kind, items = visitor.explore().choose(), visitor.layout.items
    step = kind.step()
    assert sorted(visitor.crawl(step)) == sorted(items.items()), step["discover"]
    assert len(visitor.asked) <= 1.5 * len(items), [p for p in visitor.asked if p not in items]
    assert len(items) / 2 <= kind.count <= 2 * len(items)


@pytest.mark.parametrize("name", ["article", "blog", "2"])
def test_a_lesser_kind_is_taken_by_its_type_its_folder_or_its_number(name):
    visitor = Visitor(site_layouts.shop_with_flat_addresses())
    rows = visitor.crawl(visitor.explore(kind=name).choose(name).step())
    assert sorted(path for path, _ in rows) == sorted(
        p for p in visitor.layout.pages if "/blog/" in p
    )


def test_an_example_takes_its_own_section_of_two_with_one_template():
    site = site_layouts.Layout({"/": "Home", "/gallery/": "Gallery", "/changes/": "Changes"})
    site.plain("/", "Welcome")
    for seed, folder in enumerate(("/gallery/", "/changes/")):
        own = {folder + site_layouts.slug(t): t for t in site_layouts.titles(12, seed)}
        site.listing(folder, "", own.items(), 12)
        for path, title in own.items():
            site.article(path, title)
    visitor = Visitor(site)
    plan = visitor.explore(examples=[ORIGIN + path])
    assert dict(visitor.crawl(plan.choose().step())) == own


def test_addresses_that_only_a_sitemap_has_and_that_are_dead_are_left_alone():
    site = site_layouts.blog_with_only_a_feed()
    site.sitemap([*site.items, *(f"/notes/{number}" for number in range(40))])
    visitor = Visitor(site)
    assert dict(visitor.crawl(visitor.explore().choose().step())) == site.items
    assert len(visitor.asked) <= 1.5 * len(site.items)


def test_an_example_that_nothing_leads_to_is_warned_of():
    site = site_layouts.flat_blog()
    site.article("/drafts/one", "One", name="draft")
    kind = Visitor(site).explore(examples=[ORIGIN + "/drafts/one"]).choose()
    assert "no way from the home page" in kind.warnings[0]


def test_a_date_that_all_samples_share_is_warned_of():
    kind = Visitor(site_layouts.blog_in_a_folder()).explore().choose()
    assert any('date is "2024-03-04" on all 6' in warning for warning in kind.warnings)


def test_a_kind_that_the_site_lacks_is_refused_with_those_that_it_has():
    plan = Visitor(site_layouts.conference()).explore(kind="recipe")
    with pytest.raises(InputError, match=r'no kind "recipe".*/talks/#/'):
        plan.choose("recipe")


def test_a_site_with_no_items_says_what_to_do():
    layout = site_layouts.Layout({"/": "Home", "/about": "About"})
    layout.plain("/", "Home")
    layout.plain("/about", "About")
    with pytest.raises(PageError, match="address of one item"):
        Visitor(layout).explore().choose()


def test_exploring_keeps_to_its_budget():
    visitor = Visitor(site_layouts.shop_with_nested_categories())
    assert visitor.explore(budget=7).survey.is_cut_short
    assert len(visitor.asked) == 7


def test_a_sitemap_that_has_all_items_takes_the_place_of_the_lists():
    found = Visitor(site_layouts.flat_blog_with_sitemaps()).explore().choose().discovery
    assert found["sitemaps"] == ["/maps.xml"]
    assert "lists" not in found
    assert {"/page-sitemap.xml", "/post_tag-sitemap.xml"} <= set(found["skip"])


def test_a_new_department_and_a_list_that_gains_a_pager_are_crawled():
    site = site_layouts.shop_with_nested_categories()
    step = Visitor(site).explore().choose().step()
    site.menu["/garden/"] = "garden"
    site.plain("/", "Welcome")
    site.listing("/garden/", "", [("/garden/seeds/", "seeds")], card="shelf")
    new = {f"/garden/seeds/seed-{number}/": f"Seed {number}" for number in range(25)}
    site.listing("/garden/seeds/", "/garden/seeds/?page={}", new.items(), card="tile")
    for path, title in new.items():
        site.product(path, title)
    assert sorted(Visitor(site).crawl(step)) == sorted(site.items.items())
