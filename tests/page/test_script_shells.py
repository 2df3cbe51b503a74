import pytest

from webmine import Page
from webmine.page.script_shells import may_need_scripts, needs_scripts

SCRIPT = "<script src=/app.js></script>"
MENU = "<nav>" + "".join(f"<a href=/c/{n}>Category number {n}</a>" for n in range(90)) + "</nav>"
INTRO = "<h1>Open positions</h1><p>We are a growing company, and we would love to hear from you."
STORY = "<p>" + "A long story is told here, in plain markup. " * 40 + "</p>"
BOOKS = "<ul><li><a href=/1>Dune</a><li><a href=/2>Emma</a><li><a href=/3>Kim</a></ul>"


def page(html):
    return Page("https://shop.example/", html.encode())


@pytest.mark.parametrize(
    "html",
    [
        "<div id=root></div><noscript>You need to enable JavaScript to run this app.</noscript>",
        "<app-root>Loading...</app-root>",
        f"{MENU}<h1>Shop</h1><div class=x1></div>",
        f"{MENU}{INTRO}<div id=job-list></div>",
        f"{INTRO}<table><tr><th>Title</tr><tbody></tbody></table>",
        f"{INTRO}<div class='card skeleton'></div>",
        f"{STORY}<p v-for='j in jobs'>{{{{ j.title }}}} {{{{ j.town }}}} {{{{ j.pay }}}}</p>",
    ],
)
def test_a_shell_needs_its_scripts(html):
    assert needs_scripts(page(html + SCRIPT))
    assert not needs_scripts(page(html))


@pytest.mark.parametrize(
    "html",
    [
        BOOKS + SCRIPT,
        f"<div id=root>{BOOKS}</div>{SCRIPT}",
        f"{STORY}<div id=app></div>{SCRIPT}",
        f"<header>{MENU}<main>{STORY}</main>{SCRIPT}",
        f"<div id=app></div><noscript>{STORY * 2}</noscript>{SCRIPT}",
        "<div id=app></div><script type=application/ld+json>{}</script>",
        '{"html": "<script src=a.js></script>"}',
    ],
)
def test_a_page_with_its_content_does_not(html):
    assert not needs_scripts(page(html))


def test_an_application_with_no_records_may_need_them():
    assert may_need_scripts(page(f"<div id=root>{STORY}</div>{SCRIPT}"))
    assert not may_need_scripts(page(STORY + SCRIPT))
