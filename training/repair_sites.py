"""The labelled pages that the repair model is trained on, each with rules that read its labels."""

import gzip
import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from webmine import Page
from webmine.config.fields import Field
from webmine.config.validation import as_list
from webmine.drift.repair.column_cache import ColumnCache
from webmine.drift.repair.columns import TEXT
from webmine.drift.repair.layout import TextLayout
from webmine.drift.repair.reading import full_text
from webmine.drift.repair.records import lookalike_groups, spans_for
from webmine.drift.repair.writing import write_field
from webmine.extractors.json_ld import read_json_ld
from webmine.learning.items.comparing import overlap, word_counts
from webmine.learning.lists.regions import find_regions
from webmine.learning.selectors import record_selector
from webmine.page.selector_terms import sample_evenly
from webmine.rules import Rules
from webmine.values.json_values import find_all

RIGHT = 0.9
# The sites whose redesigns measure the model, by the names that the corpora give them.
SET_ASIDE = re.compile(
    r"(?:court-)?(?:ark|asbca|ca1|ca4|calag|md|mdcourts|nm|github|im-worthy|indeed|reciperunner"
    r"|sallys-blog)"
)
FIELD_NAMES = {
    **dict.fromkeys(("link", "product_url", "source_url", "news_url", "download_urls"), "url"),
    **dict.fromkeys(("longest_text", "description"), "snippet"),
    "case_names": "name",
    "docket_numbers": "docket",
    "judges": "judge",
    "lower_courts": "lower_court",
    "citations": "citation",
    "product_name": "title",
}
RECIPE_KEYS = {
    "author": "author",
    "description": "description",
    "recipeCategory": "category",
    "recipeCuisine": "cuisine",
    "recipeYield": "yields",
}
LINKS, LISTS_OF_VALUES = ("url", "image", "post_link"), ("ingredients", "steps")


@dataclass(eq=False)
class LabelledSite:
    """One page. Pages of one `pool` have like fields, so one can stand for another's redesign."""

    name: str
    site: str
    pool: str
    url: str
    body: bytes
    encoding: str | None
    # Each field's values in all the records.
    values: dict[str, list[str]]
    is_list: bool
    step: dict | None = None

    @property
    def layout(self):
        return _layout_of(self)


@lru_cache(maxsize=8)
def _layout_of(site):
    return TextLayout(Page(site.url, site.body, site.encoding))


def read_json(path):
    return json.loads(path.read_bytes())


def labelled_sites(corpora):
    sources = (*redesigned(corpora), *lists(corpora), *cards(corpora), *items(corpora))
    return [site for site in sources if site.values and not SET_ASIDE.fullmatch(site.site)]


def redesigned(corpora):
    for folder in sorted(path.parent for path in corpora.glob("redesigns/*/truth.json")):
        site = re.sub(r"(?:-\d+)+$", "", folder.name)
        if SET_ASIDE.fullmatch(site):
            continue
        truth, config = read_json(folder / "truth.json"), read_json(folder / "config.json")
        is_list = truth["page"] == "list"
        pool = "register" if site.startswith("court") else "search" if is_list else "recipe"
        for age in ("old", "new"):
            about, body = truth[age], gzip.decompress((folder / f"{age}.html.gz").read_bytes())
            yield LabelledSite(
                *(f"{folder.name} {age}", site, pool, f"http://site.example{about['path']}"),
                *(body, about["encoding"], _by_field(about["records"], {}), is_list),
                step=config["scraping"][0] if age == "old" else None,
            )


def lists(corpora):
    for path in sorted(corpora.glob("lists*/*/truth.json")):
        truth, name = read_json(path), path.parent.name
        body, values = path.with_name("page.html").read_bytes(), _by_field(truth["records"])
        pool = truth["kind"] if truth["kind"] in ("register", "forum") else "search"
        yield LabelledSite(name, name, pool, truth["url"], body, truth["encoding"], values, True)


def cards(corpora):
    truths = read_json(corpora / "page-types" / "truth.json")
    for name, card in read_json(corpora / "cards.json").items():
        body = gzip.decompress((corpora / "page-types" / f"{name}.html.gz").read_bytes())
        firsts = [{field: each[:1] for field, each in r.items()} for r in card["records"]]
        pool = f"{card['kind']} cards" if card["kind"] in ("product", "post") else "cards"
        url, values = truths[name]["url"], _by_field(firsts, {})
        yield LabelledSite(name, _site_of(name), pool, url, body, "utf-8", values, True)


def items(corpora):
    for kind in ("recipe", "article", "product"):
        folder = corpora / "items" / kind
        for name, truth in read_json(folder / "truth.json").items():
            body = gzip.decompress((folder / f"{name}.html.gz").read_bytes())
            firsts = {field: each[:1] for field, each in truth["values"].items()}
            values = _by_field([firsts], {"instructions": "steps"})
            url = f"{truth['url']}#{name}"
            yield LabelledSite(name, _site_of(name), kind, url, body, "utf-8", values, False)


def _site_of(name):
    return re.sub(r"-\d+$", "", name)


def _by_field(records, names=FIELD_NAMES):
    values = {}
    for record in records:
        for field, value in record.items():
            found = [str(entry) for entry in as_list(value) if entry]
            values.setdefault(names.get(field, field), []).extend(found)
    return {field: found for field, found in values.items() if found and field.islower()}


def bag_of(values):
    return Counter("".join(unquote(value).split()).casefold() for value in values)


def column_f1(column, truth, sampled=1.0):
    """`sampled` is the share of the records that the column has cells for."""
    found = bag_of(full_text(loc) for cell in column for loc in cell)
    return 2 * (found & truth).total() / (found.total() + sampled * truth.total() or 1)


def true_spans(layout, values):
    """Return the group of elements that best holds one record each."""
    wanted = [bag_of(each).keys() for each in values.values()]
    count = max(map(len, values.values()), default=1)

    def fit(spans):
        sample = sample_evenly(spans, 12)
        held = [[bag_of(span.contents).keys() & each for each in wanted] for span in sample]
        share = sum(bool(found) for row in held for found in row) / len(sample)
        return share * min(len(spans), count) ** 2 / len(spans) / count

    mined = (list(spans_for(layout, region)) for region in find_regions(layout.shown_index))
    groups = [g for g in (*mined, *lookalike_groups(layout)) if 0.7 < len(g) / count < 1.5]
    return max(groups, key=fit, default=[])


def step_for(site):
    """Return a step that reads those of the page's labelled fields which one column holds."""
    layout, step, values = site.layout, {"data": []}, dict(site.values)
    for field in values.keys() & LINKS:
        values[field] = [layout.page.absolute(link) or link for link in values[field]]
    if site.pool == "recipe" and "#" in site.url:
        values |= _stated_by_recipe(layout.page)
    spans = true_spans(layout, values) if site.is_list else [layout.whole_page()]
    if not spans:
        return None
    if site.is_list:
        nodes = [span.head.node for span in spans]
        step["selector"] = record_selector(layout.page.root, nodes, exact=True)
    sample = sample_evenly(spans, 60)
    cache = ColumnCache(sample)
    for name, truth in values.items():
        many = name in LISTS_OF_VALUES
        columns = cache.columns("href" if name in LINKS else TEXT, many)
        fits = {c: _fit(name, c, truth, len(sample) / len(spans)) for c in columns}
        best = max(fits, key=fits.get, default=None)
        if best and fits[best] >= RIGHT:
            keys, share = write_field(Field(field=name, many=many), sample, best)
            if share >= RIGHT:
                step["data"].append({"field": name, **keys, **({"many": True} if many else {})})
    return step if step["data"] else None


def _fit(name, column, truth, sampled):
    first = next(cell for cell in column if cell)
    # Of equal values, a person would take the heading or the entries of a list.
    bonus = 0.001 * (first[0].element.tag in ("h1", "li", "p")) + 0.002 * (first[0].read_by == TEXT)
    if len(truth) == 1 and name in ("price", "yields"):
        digits = re.sub(r"\D", "", first[0].text)
        is_it = len(first[0].text) < 16 and digits == re.sub(r"\D", "", truth[0]) != ""
        return is_it * (1 + bonus + 0.0001 * len(first[0].text))
    if len(truth) == 1 and name in (*LISTS_OF_VALUES, "text"):  # the label joins the entries
        text = " ".join(loc.text for loc in first)
        if not 0.7 < len(text) / len(truth[0]) < 1.4 or (len(first) < 2 and name != "text"):
            return 0
        is_entries = all(loc.element.tag == "li" for loc in first)
        return overlap(word_counts(text), word_counts(truth[0])) + bonus + 0.02 * is_entries
    return column_f1(column, bag_of(truth), sampled) + bonus


def _stated_by_recipe(page):
    entities = find_all(list(read_json_ld(page.root)), dict)
    recipe = next((entity for entity in entities if "recipeIngredient" in entity), {})
    found = {}
    for key, name in RECIPE_KEYS.items():
        values = [v.get("name") if isinstance(v, dict) else v for v in as_list(recipe.get(key))]
        if texts := [str(value) for value in values if value]:
            found[name] = [texts[0] if name == "yields" else ", ".join(texts)]
    return found


def true_values(site):
    """Return what the site's step reads, which is spelled as a repair would read it."""
    records = Rules({"scraping": [site.step]}).extract(site.layout.page, typed=False)
    return _by_field([{k: v for k, v in r.items() if k != "_url"} for r in records], {})
