"""One query for all of a page's records finds what a query for each does."""

from hypothesis import given
from hypothesis import strategies as st

from webmine.page.css import Css
from webmine.page.text import collapse
from webmine.page.tree import parse

TAGS = st.sampled_from(["<div>", "<div class=r>", "<div class='r x'>", "<b>", "</b>", "</div>"])
SELECTORS = ["b", ".r", ".x b", "div > b", "body b", "b, .x", "div + div", "> b", "b:first", "*"]


@given(st.lists(TAGS, min_size=30, max_size=90), st.sampled_from([".r", "div", "*"]))
def test_matches_are_the_same(tags, records):
    root = parse("".join(tags) + "<div class=r><b></b></div>" * 8)
    scopes = Css(records).select(root)
    for css in map(Css, SELECTORS):
        together = [[node.mem_id for node in nodes] for nodes in css.all_in_each(scopes)]
        assert together == [[node.mem_id for node in css.all(scope)] for scope in scopes]


@given(st.text(" \t\n\xa0\u2003\u3000\x1c\x85\u200b\xadaé", max_size=8))
def test_every_kind_of_space_is_collapsed(text):
    assert collapse(text) == " ".join(text.replace("\u200b", "").replace("\xad", "").split())
