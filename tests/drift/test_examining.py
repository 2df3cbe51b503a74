"""What is drift, and what is only other data."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.bookshop import CARDS, FIELDS, FRAME, book, list_html
from webmine import Page, load
from webmine.drift.comparison import remarks, state_of
from webmine.drift.examining import examine
from webmine.drift.profile import profile_of_pages
from webmine.drift.shape_changes import chance

URL = "https://shop.example/books"
OLD, NEW = range(20), range(100, 120)
STEP = {"url": URL, "selector": ".card", "data": FIELDS}


def profile(html, step=STEP, **top):
    rules = load({"scraping": [step], **top})
    return rules, profile_of_pages(rules, {"0": [Page(URL, html.encode())]})


def findings(before, after, step=STEP, edited=None, **top):
    rules, now = profile(after, edited or step, **top)
    return examine(rules, [profile(before, step, **top)[1]], now)


@settings(max_examples=25)
@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 40))
def test_other_books_in_any_number_raise_no_alarm(before, after, first):
    later = range(first, first + after)
    assert findings(list_html(CARDS, range(before)), list_html(CARDS, later)) == []


def test_new_prices_and_a_new_status_for_every_book_raise_no_alarm():
    step = STEP | {"data": [*FIELDS, {"field": "stock", "find": "i"}]}
    before = CARDS.replace("</div>", "<i>In stock</i></div>")
    after = CARDS.replace("</div>", "<i>Only 3 left</i></div>").replace("£{price}", "£1{price}")
    assert findings(list_html(before, OLD), list_html(after, OLD), step) == []


def test_a_smaller_day_is_remarked_on():
    history = [profile(list_html(CARDS, OLD))[1]]
    rules, now = profile(list_html(CARDS, range(4)))
    assert examine(rules, history, now) == []
    assert "4 records where 20 are usual" in next(remarks(history, now))


@pytest.mark.parametrize(
    "edit", [{"selector": "h3"}, {"data": [{"field": "price", "find": "q"}, FIELDS[0]]}]
)
def test_what_was_edited_is_not_compared(edit):
    html = list_html(CARDS, OLD)
    assert findings(html, html, edited=STEP | edit) == []


def test_columns_that_a_table_step_gives_up_by_naming_its_fields_are_not_lost():
    html = list_html("<tr><td>{title}<td>{author}", OLD, "<table><tr><th>Title<th>Author{}</table>")
    step = {"extractor": "table"}
    assert findings(html, html, step, edited=step | {"data": [{"field": "Author"}]}) == []


def test_known_values_that_are_still_there_and_no_longer_read_whole():
    def profiled(cut):
        page = "<h1>{title}</h1><div><p>By {author},{gap} with {translator}</div>"
        texts = (page.format(**book(n), gap="<p>" * (n in cut)) for n in range(5))
        pages = [Page(f"{URL}/{n}", FRAME.format(t).encode()) for n, t in enumerate(texts)]
        return profile_of_pages(rules, {"0": pages})

    data = [{"field": "title", "find": "h1"}, {"field": "by", "find": "main p"}]
    rules = load({"scraping": [{"data": data}]})
    (found,) = examine(rules, [profiled(())], profiled((1, 3)))
    assert (found.field, found.kind) == ("by", "moved")


def test_a_field_that_one_record_lacks_is_drift_only_when_the_markup_is_new():
    card = CARDS.replace('<p class="author">{author}</p>', "")
    before, after = list_html(CARDS, [1, 2]), list_html(card, [100])
    assert findings(before, after) == []
    redesigned = after.replace("h3>", "h2>").replace("menu", "bar")
    assert [(f.field, f.kind) for f in findings(before, redesigned)] == [("author", "fill")]


def test_an_edit_to_one_field_does_not_hide_the_loss_of_another():
    edited = STEP | {"data": [*FIELDS, {"field": "shipping", "find": ".shipping"}]}
    after = list_html(CARDS.replace("author", "by", 1), OLD)
    assert [f.field for f in findings(list_html(CARDS, OLD), after, edited=edited)] == ["author"]


@pytest.mark.parametrize(
    ("old", "new", "field", "kind"),
    [
        ("{author}", "{isbn}", "author", "shape"),
        ("{title}", "Read more", "title", "shape"),
        ("/book/{id}", "/cart/add?item={id}", "url", "shape"),
        ("£{price}", "Call us", "price", "fill"),
        ("£{price}", "{isbn}", "price", "shape"),
    ],
)
def test_a_selector_that_reads_the_wrong_thing(old, new, field, kind):
    (found,) = findings(list_html(CARDS, OLD), list_html(CARDS.replace(old, new), NEW))
    assert (found.field, found.kind, found.url) == (field, kind, URL)


def test_a_default_does_not_hide_a_loss():
    step = STEP | {"data": [FIELDS[0], FIELDS[2] | {"default": 0}]}
    after = list_html(CARDS.replace('"price"', '"cost"'), NEW)
    assert [f.kind for f in findings(list_html(CARDS, OLD), after, step)] == ["fill"]


def test_columns_of_one_shape_that_change_places_are_told_by_their_headings():
    def table(first, second, numbers):
        row = f"<tr><td>{{title}}<td>{{{first}}}<td>{{{second}}}"
        around = f"<table><thead><tr><th>Title<th>{first}<th>{second}<tbody>{{}}</table>"
        return list_html(row, numbers, around)

    step = {"selector": "tbody tr", "data": [{"field": "by", "find": "td:nth-child(2)"}]}
    before = table("author", "translator", OLD)
    assert findings(before, table("author", "translator", NEW), step) == []
    assert [f.kind for f in findings(before, table("translator", "author", NEW), step)] == ["moved"]


def test_a_selector_that_finds_half_of_the_records():
    after = list_html(CARDS, OLD).replace('class="card"', 'class="tile"', 10)
    (found,) = findings(list_html(CARDS, OLD), after)
    assert found.evidence == "the rules find 10 records where there are 20"


def test_one_record_is_enough_when_its_value_is_still_there():
    before, after = list_html(CARDS, [1]), list_html(CARDS.replace('"price"', '"cost"'), [1])
    assert [f.field for f in findings(before, after)] == ["price"]


def test_lost_paging_is_drift_and_a_last_page_is_not():
    step = STEP | {"paginate": "a.next"}
    before = list_html(CARDS, OLD, '{}<a class="next" href="?page=2">Next</a>')
    assert findings(before, list_html(CARDS, OLD), step) == []
    assert [f.kind for f in findings(before, before.replace('"next"', '"on"'), step)] == ["paging"]


@pytest.mark.parametrize(
    ("html", "state"),
    [
        ("<h1>Access denied</h1>", "blocked"),
        ("<p>We are down for maintenance.", "outage"),
        (FRAME.format("No results found."), "empty"),
        (list_html(CARDS.replace("card", "tile"), OLD), "drifted"),
    ],
)
def test_pages_with_no_records_are_told_apart(html, state):
    assert state_of(findings(list_html(CARDS, OLD), html)) == state


def test_allow_empty_excuses_an_empty_list_and_not_a_renamed_one():
    before = list_html(CARDS, OLD)
    assert findings(before, FRAME.format(""), allow_empty=True) == []
    assert findings(before, before.replace("card", "tile"), allow_empty=True)


def test_chance_is_fishers_exact_test():
    assert chance(3, 3, 0, 3) == pytest.approx(1 / 20)
    assert chance(3, 4, 1, 4) == pytest.approx(17 / 70)
