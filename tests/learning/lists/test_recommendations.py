import pytest

import webmine
from tests.support.scripted_sites import PICKS, cards, part


def titles(box):
    html = f"<section>{box.format(cards(PICKS))}</section><main><ul>{cards(part(0))}</ul></main>"
    page = webmine.Page("https://shop.example/all", html.encode())
    return [record["title"] for record in webmine.suggest(page).extract(page)]


@pytest.mark.parametrize(
    "box",
    [
        "<h2>You may also like</h2><ul>{}</ul>",
        "<header><h3>Zuletzt angesehen</h3></header><div><ul>{}</ul></div>",
        "<ul class=related-products>{}</ul>",
    ],
)
def test_recommended_cards_are_no_part_of_the_list(box):
    assert titles(box) == [each["name"] for each in part(0)]


def test_a_first_section_is_a_part_of_the_list():
    assert len(titles("<h2>Recent additions</h2><ul>{}</ul>")) == len(PICKS) + len(part(0))
