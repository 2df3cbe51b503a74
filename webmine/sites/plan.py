"""From a survey to the kinds of item that a site has, and to the config that crawls one of them."""

import html
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from webmine.config.model import CONFIG_VERSION
from webmine.errors import InputError, PageError
from webmine.learning.items.reading import find_item
from webmine.learning.kinds import KINDS
from webmine.learning.suggest import start_urls
from webmine.page.address_patterns import ID
from webmine.page.page import Page
from webmine.page.script_shells import needs_scripts
from webmine.page.urls import without_user
from webmine.sites.explorer import MIN_ITEMS, is_called, ranked_kinds
from webmine.sites.kinds import SiteGroups
from webmine.sites.routes import KindReach
from webmine.sites.selectors import title_selector
from webmine.sites.site_map import SiteMap
from webmine.sites.survey import Survey
from webmine.sites.writing import DiscoveryWriter

MAX_KINDS = 8
# Of so many samples, so many must share a value for it to be the site's own.
PAGES_COMPARED, MIN_REPEATS = 6, 3


class ItemKind:
    """One kind of item that a site has, such as its products or its news.

    `type` is the standard kind that it is read as, `count` a rough number of its items, and
    `examples` are its pages that were fetched.
    """

    def __init__(self, reach: KindReach, start: dict[str, Any]) -> None:
        self._reach, self._start = reach, start
        # By kind, the values of the samples when they are read as that kind.
        self._read: dict[str, list[dict[str, Any]]] = {}
        self.type, self.count = reach.type, reach.count
        pages = reach.site.survey.pages
        different = {reach.aliases.identity(page): page for page in reversed(reach.kind.fetched)}
        self._samples = list(reversed(different.values()))
        self.examples: list[Page] = [pages[page.key] for page in self._samples]

    @cached_property
    def discovery(self) -> dict[str, Any]:
        """The `discover` of its step."""
        return DiscoveryWriter(self._reach).write()

    @property
    def example_title(self) -> str:
        return self._reach.site.summaries[self._samples[0].key].title

    @property
    def way(self) -> str:
        """How the crawl reaches the items, in a few words."""
        feeds = {url for url, s in self._reach.site.survey.sitemaps.items() if s.is_feed}
        sources = ["feed" if url in feeds else "sitemap" for url in self._reach.sitemaps]
        ways = [f"the {source}" for source in dict.fromkeys(sources)]
        ways += self.discovery.get("lists", [])[:3]
        return ", ".join(ways) or "the links on the home page and on the items"

    @property
    def rough_count(self) -> str:
        """The count in words that promise no more than is known."""
        reach = self._reach
        is_open = any(route.is_open_ended for route in reach.chosen)
        # The unread pages of a manual may lead to further ones.
        is_open |= reach.is_manual and bool(reach.kind.expected)
        if is_open and not reach.is_in_sitemaps:
            return f"{round(self.count, 1 - len(str(self.count)) // 2):,} or more"
        return f"about {round(self.count, 2 - len(str(self.count))):,}"

    @property
    def warnings(self) -> list[str]:
        """Why the crawl may miss some items, or give the site's values for their own."""
        return [*self._gaps(), *self._constants()]

    def _constants(self) -> Iterator[str]:
        items = self._items(self.type)
        for name in ("date", "category"):
            values = {str(item.get(name) or "") for item in items}
            if len(items) >= MIN_REPEATS and len(values) == 1 and (value := values.pop()):
                yield (
                    f'{name} is "{value}" on all {len(items)} sample pages, so it may be the '
                    "site's and not the item's"
                )

    def _items(self, kind: str) -> list[dict[str, Any]]:
        if kind not in self._read:
            found = (find_item(page, kind) for page in self.examples[:PAGES_COMPARED])
            self._read[kind] = [item.values for item in found if item]
        return self._read[kind]

    def _gaps(self) -> list[str]:
        reach, survey = self._reach, self._reach.site.survey
        if reach.is_in_sitemaps:
            return []
        if reach.is_cut_off:
            return [
                "no way from the home page to these items was found. Begin at a page that links "
                "to them, or allow more pages with --explore N"
            ]
        lists = [page for route in reach.chosen for page in route.family.fetched]
        for page in lists:
            if reach.site.summaries[page.key].has_script_pager:
                return [
                    f"{survey.pages[page.key].url} goes on by a script, and no sitemap lists the "
                    "items, so some may be missed. Try `webmine auto` on that page, without --site"
                ]
        if survey.is_cut_short and not lists:
            return ["no list of these items was found within the budget; --explore N allows more"]
        return []

    def config(
        self, name: str, fields: Sequence[str] | None = None, read_as: str | None = None
    ) -> dict[str, Any]:
        """Write the whole config. The arguments after its `name` are those of `step`."""
        step = self.step(fields, read_as)
        return {"version": CONFIG_VERSION, "name": name, "key": self.key, "scraping": [step]}

    def step(
        self, fields: Sequence[str] | None = None, read_as: str | None = None
    ) -> dict[str, Any]:
        """Write the step that crawls the kind.

        It has these `fields`, or else the standard columns of `read_as` or of the kind's own type.
        """
        kind = read_as or self.type
        samples = list(zip(self.examples, (page.texts for page in self._samples), strict=True))
        title = title_selector(samples)
        options = {"kind": kind} | ({"title": title} if title else {})
        step = self._start | {"discover": self.discovery, "extractor": "item", "options": options}
        names = list(fields or KINDS[kind])
        data: list[dict[str, Any]] = [{"field": name} for name in names]
        constants = self._site_wide_values(kind)
        for field in data:
            if constant := constants.get(field["field"]):
                field["remove"] = [constant]
        # The key needs a column, whatever was asked for.
        if self.key == ["id"]:
            data = [field for field in data if field["field"] != "id"]
            data.append({"field": "id", "find": "url", "regex": self._id_regex()})
        elif "url" not in names:
            data.append({"field": "url"})
        is_standard = data == [{"field": name} for name in KINDS[kind]]
        return step | ({} if is_standard else {"data": data})

    @property
    def key(self) -> list[str]:
        """An item that has no one address is known by the part that all its addresses share."""
        with_id = [text for text in self.discovery["items"] if ID in text]
        has_own = any("*" not in text and "#" not in text for text in with_id)
        summaries = self._reach.site.summaries
        has_canonical = all(summaries[page.key].canonical for page in self._samples)
        return ["id"] if with_id and not has_own and not has_canonical else ["url"]

    def _id_regex(self) -> str:
        name = self._reach.aliases.parameter
        return rf"[?&]{name}=([^&]+)" if name else r"([^/]+)/?$"

    def _site_wide_values(self, kind: str) -> dict[str, str]:
        """Find a description or an image that is the site's own, such as its logo."""
        survey, found = self._reach.site.survey, {}
        home = survey.pages[survey.home_key]
        items = self._items(kind)
        for name in ("description", "image"):
            uses = Counter(values[name] for values in items if values[name])
            value, count = uses.most_common(1)[0] if uses else ("", 0)
            needle = value.rpartition("/")[2] if name == "image" else value[:40]
            is_on_home = 2 * count >= len(items) and needle in html.unescape(home.text)
            # The variants of a product may share a description, but hardly an image.
            is_everywhere = name == "image" and count == len(items)
            if count >= MIN_REPEATS and (is_on_home or is_everywhere):
                found[name] = value
        return found


class SitePlan:
    """What exploring found. `kinds` has the site's main kind first."""

    def __init__(self, survey: Survey, start: str, render: bool = False) -> None:
        self.survey, self._start = survey, start
        reaches = sorted(ranked_kinds(SiteGroups(SiteMap(survey))), key=lambda r: -r.score)
        keys = start_urls([Page(start, b"")]) | ({"render": True} if render else {})
        shown = [reach for reach in reaches if reach.count >= MIN_ITEMS][:MAX_KINDS]
        asked = [reach for reach in reaches if reach.has_example and reach not in shown]
        self._reaches = shown + asked
        self.kinds = [ItemKind(reach, keys) for reach in self._reaches]

    def choose(self, name: str | None = None) -> ItemKind:
        """Return the kind of the examples, or that with this number (from 1), type or folder.

        With neither, it is the main kind. Raises `WebmineError` if there is no such kind.
        """
        if not self.kinds:
            raise PageError(self._nothing_found())
        name = (name or "").strip().lower()
        pairs = list(zip(self._reaches, self.kinds, strict=True))
        if found := [kind for reach, kind in pairs if reach.has_example]:
            return found[0]
        if not name:
            return self.kinds[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.kinds):
            return self.kinds[int(name) - 1]
        if found := [kind for reach, kind in pairs if is_called(reach, name)]:
            return found[0]
        listed = "; ".join(
            f"{number}: {kind.rough_count} of type {kind.type} at {kind.discovery['items'][0]}"
            for number, kind in enumerate(self.kinds, 1)
        )
        raise InputError(
            f'no kind "{name}" was found on the site. It has {listed}. '
            "Give a kind's number, or the address of one item as an example"
        )

    def _nothing_found(self) -> str:
        survey = self.survey
        cause = f"no kind of item was found in {len(survey.summaries)} of its pages"
        if len(survey.summaries) == 1 and survey.lost:
            cause += f" ({next(reversed(survey.lost.values()))})"
        if needs_scripts(survey.pages[survey.home_key]):
            cause += ". Its home page is drawn by scripts: try --render"
        return (
            f"{without_user(self._start)}: {cause}. Give the address of one item as an example, "
            "or leave out --site if the records are all on one list"
        )
