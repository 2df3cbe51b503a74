"""The ways in which real redesigns differ from rewritten markup."""

import json

import pytest

from tests.drift.test_examining import NEW, OLD, STEP, findings, profile
from tests.drift.test_repair import RULES, URL, listed, outcomes, read, repaired
from tests.support.bookshop import CARDS, FIELDS, FRAME, book, list_html
from webmine import Page, load
from webmine.drift.comparison import remarks

SOUP = {
    "title": "Leek and potato soup",
    "ingredients": ["2 large leeks", "500 g potatoes", "1 tbsp butter", "1 litre stock"],
    "steps": [
        "Melt the butter in a large pan, and soften the sliced leeks for ten minutes.",
        "Add the potatoes and the stock, then simmer until they are tender.",
        "Blend until smooth, season well and serve hot.",
    ],
}
CAKE = {
    "title": "Lemon drizzle cake",
    "ingredients": ["225 g butter", "225 g sugar", "4 eggs", "275 g flour", "2 lemons"],
    "steps": [
        "Heat the oven to 180 degrees, and line a loaf tin with baking paper.",
        "Beat the butter and the sugar, then add the eggs one at a time.",
        "Fold in the flour and the zest, and bake for 45 minutes.",
        "Pour the juice over the warm cake, and leave it to cool.",
    ],
}
OLD_RECIPE = '<h1>{title}</h1><ul class="needs">{ingredients}</ul><ol class="how">{steps}</ol>'
NEW_RECIPE = (
    "<header><h1>{title}</h1></header><section><h2>Ingredients</h2><div>{ingredients}</div>"
    "</section><section><h2>Method</h2><div>{steps}</div></section>"
    f'<aside><h2>You may also like</h2><h3><a href="/soup">{SOUP["title"]}</a></h3></aside>'
)
RECIPE_STEP = {
    "data": [
        {"field": "title", "find": "h1"},
        {"field": "ingredients", "find": ".needs li", "many": True},
        {"field": "steps", "find": ".how li", "many": True},
    ]
}


def recipe(template, dish, tag="li"):
    lists = {n: "".join(f"<{tag}>{e}</{tag}>" for e in dish[n]) for n in ("ingredients", "steps")}
    return FRAME.format(template.format(title=dish["title"], **lists))


def repaired_recipe(html):
    old, new = Page(URL, recipe(OLD_RECIPE, SOUP).encode()), Page(URL, html.encode())
    proposal = repaired(load({"scraping": [RECIPE_STEP]}), [old], [new])
    return outcomes(proposal), read(proposal.rules, [new])


def test_another_item_in_new_markup_is_read_and_its_working_heading_stays():
    changed, records = repaired_recipe(recipe(NEW_RECIPE, CAKE, "p"))
    assert changed == {"ingredients": "repaired", "steps": "repaired"}
    assert records == [CAKE | {"_url": URL}]


def test_a_list_of_values_that_is_gone_is_not_filled_from_the_other():
    changed, records = repaired_recipe(recipe(NEW_RECIPE, CAKE | {"steps": []}, "p"))
    assert changed == {"ingredients": "repaired", "steps": "gone"}
    assert records == [CAKE | {"steps": [], "_url": URL}]


@pytest.mark.parametrize(
    "template", [OLD_RECIPE.replace("how", "way"), OLD_RECIPE.partition("<ol")[0]]
)
def test_a_single_page_that_loses_a_main_field_has_drifted(template):
    found = findings(recipe(OLD_RECIPE, SOUP), recipe(template, CAKE), RECIPE_STEP)
    assert [finding.field for finding in found] == ["steps"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("url", "/book/{id}", "/books/view?isbn={isbn}"), ("code", "B-{id}", "{pages}/{id}.x")],
)
def test_a_new_form_of_links_or_codes_is_a_note_and_no_drift(name, old, new):
    card = CARDS.replace("</div>", '<u class="code">B-{id}</u></div>')
    step = STEP | {"data": [*FIELDS, {"field": "code", "find": ".code"}]}
    before, after = list_html(card, OLD), list_html(card.replace(old, new), NEW)
    assert findings(before, after, step) == []
    (note,) = remarks([profile(before, step)[1]], profile(after, step)[1])
    assert note.startswith(f'field "{name}": ')


def test_new_links_for_the_same_records_are_drift_since_the_history_would_lose_them():
    after = list_html(CARDS.replace("/book/{id}", "/books/view?isbn={isbn}"), OLD)
    assert [f.field for f in findings(list_html(CARDS, OLD), after)] == ["url"]


def test_a_finding_quotes_a_value_that_has_changed_and_not_one_that_stayed():
    def page(numbers, changed):
        cards = (CARDS.replace("{author}", "{isbn}") if n in changed else CARDS for n in numbers)
        return FRAME.format(
            "".join(c.format(**book(n)) for c, n in zip(cards, numbers, strict=True))
        )

    (found,) = findings(page(OLD, ()), page(OLD, OLD[2:]))
    assert found.evidence == (
        f'it now reads a number: "{book(2)["isbn"]}", was like "{book(0)["author"]}"'
    )


def test_a_long_menu_and_advertisements_are_not_taken_for_the_records():
    menu = "".join(f'<li><a href="/shelf/{n}">{book(n)["title"]}</a>' for n in range(500, 540))
    card = '<li class="hit {kind}"><a href="/book/{id}">{title}</a><p>{author}<p>£{price}</li>'
    kinds = {n: "sponsored" if n > 119 else "plain" for n in (120, *NEW, 121)}
    hits = "".join(card.format(kind=kind, **book(n)) for n, kind in kinds.items())
    new = [Page(URL, FRAME.format(f"<nav><ul>{menu}</ul></nav><ol>{hits}</ol>").encode())]
    proposal = repaired(RULES, listed(CARDS, OLD), new)
    assert read(proposal.rules, new) == read(RULES, listed(CARDS, NEW))


@pytest.mark.parametrize("names", [("hit", "hit"), ("light", "dark")], ids=["alike", "striped"])
def test_records_that_are_less_like_the_old_ones_are_not_left_out(names):
    def row(n):
        extra = "" if n % 2 else "<i>4.5</i> <i>2 left</i> <i>SKU 1234</i> <i>12 May 2020</i>"
        cells = '<td><a href="/book/{id}">{title}</a><td>{author}<td>£{price}<td>'.format(**book(n))
        return f'<tr class="{names[n % 2]}">{cells}{extra or "<u></u>"}'

    numbers = range(100, 140)
    new = [Page(URL, FRAME.format(f"<table>{''.join(map(row, numbers))}</table>").encode())]
    proposal = repaired(RULES, listed(CARDS, range(20)), new)
    assert read(proposal.rules, new) == read(RULES, listed(CARDS, numbers))


def test_a_position_that_reads_words_in_place_of_numbers_is_not_kept():
    data = [{"field": "title", "find": "a"}, {"field": "size", "find": "p"}]
    rules = load({"scraping": [{"selector": "main li", "data": data}]})
    card = '<li><a href="/book/{id}">{title}</a><p>{pages}'
    new = listed(card.replace("{pages}", "{author}"), range(100, 120))
    assert outcomes(repaired(rules, listed(card, range(20)), new)) == {"size": "gone"}


def test_a_list_of_values_is_not_taken_from_a_summary_that_once_quoted_it():
    def page(dish, template, summary):
        meta = json.dumps({"@type": "Recipe", "name": dish["title"], "description": summary})
        script = f'<script type="application/ld+json">{meta}</script>'
        return [Page(URL, (recipe(template, dish) + script).encode())]

    old = page(SOUP, OLD_RECIPE, ", ".join(SOUP["ingredients"]))
    new = page(CAKE | {"ingredients": []}, OLD_RECIPE, "A sharp, sweet loaf.")
    proposal = repaired(load({"scraping": [RECIPE_STEP]}), old, new)
    assert outcomes(proposal) == {"ingredients": "gone"}
