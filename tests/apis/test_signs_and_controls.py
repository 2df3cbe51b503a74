import pytest

from tests.support.scripted_sites import cards, part
from webmine.apis.controls import more_actions
from webmine.apis.signs import MoreByScript, more_by_script, stated_count
from webmine.page.page import Page


def page_with(markup):
    html = f"<main><ul>{cards(part(0))}</ul>{markup}</main>"
    return Page("https://shop.example/all", html.encode())


@pytest.mark.parametrize(
    ("markup", "action"),
    [
        ("<button>Show 20 more</button>", {"load_more": 'button:contains("Show")'}),
        ("<button class=x>Mehr laden</button>", {"load_more": 'button:contains("Mehr laden")'}),
        (
            "<button aria-label='Next page'></button>",
            {"load_more": 'button[aria-label*="Next page"]'},
        ),
        ("<button>More filters</button><button>Learn more</button>", None),
        ("<button disabled>Load more</button><button hidden>Load more</button>", None),
        ("<form method=post action=/order><button>Next</button></form>", None),
        ("<div class=carousel><button>Next</button></div>", None),
        ("<button>Add to basket</button><button>Continue to checkout</button>", None),
    ],
)
def test_only_what_leads_to_more_of_the_list_is_pressed(markup, action):
    page = page_with(markup)
    assert more_actions(page, page.root.css("li")) == ([action] if action else [])


@pytest.mark.parametrize(
    ("markup", "more"),
    [
        ("<button>Load more</button>", MoreByScript.NO),
        ("<script src=//cdn.other.example/a.js></script>", MoreByScript.NO),
        ("<a rel=next href=?page=2>Next</a><script src=/a.js></script>", MoreByScript.NO),
        ("<script src=/a.js></script>", MoreByScript.POSSIBLE),
        ("<button>Load more</button><script src=/a.js></script>", MoreByScript.LIKELY),
        ("<script>onscroll = () => fetch('/more')</script>", MoreByScript.LIKELY),
    ],
)
def test_the_source_tells_whether_scripts_may_load_more(markup, more):
    assert more_by_script(page_with(markup)) is more


@pytest.mark.parametrize(
    ("text", "count"),
    [("Showing 1-10 of 1,345", 1345), ("57 jobs found", 57), ("Rated 4 of 5", None)],
)
def test_a_page_may_say_how_long_its_list_is(text, count):
    assert stated_count(page_with(f"<p>{text}</p>")) == count
