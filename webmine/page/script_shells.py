"""Tell from a page's source whether its content only appears once its scripts have run."""

import re

from webmine.page.page import Page
from webmine.page.text import visible_text
from webmine.page.tree import Node

# With less content than this, in letters, a page has no more than a heading.
BARE_LETTERS = 60
# With less than this, one further sign of a shell is enough.
SHORT_LETTERS = 500
# In characters, with the menus.
SHORT_PAGE_LENGTH = 1_500
MIN_PLACEHOLDERS = 3

_SCRIPTS = 'script:is(:not([type]), [type=""], [type=module i], [type*=script i])'
# What every page of a site has, whether or not its content has come.
_SURROUNDINGS = (
    "nav, header, footer, aside, dialog, select, noscript, [role=navigation], [role=banner], "
    "[role=contentinfo], [role=dialog], [id*=cookie i], [id*=consent i]"
)
_APP_ROOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #q-app, #svelte, #react-root, app-root, "
    "[ng-view], [ui-view], router-view, [data-reactroot]"
)
_CONTENT_BOXES = (
    "main, [role=main], tbody, :is(div, ul, ol, section):is([id*=result i], [id*=list i], "
    "[id*=product i], [id*=items i], [id*=grid i], [id*=hits i], [id*=jobs i], [id*=posts i], "
    "[id=content], [id=main], [class~=results], [class~=products], [class~=items], [class~=list])"
)
_WAITING = (
    "[aria-busy=true], [class*=skeleton i], [class*=shimmer i], [class~=animate-pulse], "
    "[class~=spinner], [class~=loading], [id=loading], [hx-trigger~=load]"
)
_TEMPLATE_MARKS = "[ng-app], [data-ng-app], [ng-repeat], [v-for], [v-cloak], [x-for]"
_PLACEHOLDER = re.compile(r"\{\{\s*[\w$]+\.[\w$][^{}]{0,80}\}\}")
_LOADING = re.compile(r"\bloading(?: \w+)?\s*(?:\.\.\.|…)", re.IGNORECASE)


def needs_scripts(page: Page) -> bool:
    """Tell whether the page is a shell, which its scripts fill with the content.

    It judges the markup alone, so a page with a long text and a list that scripts add passes as
    whole. Raises `PageError` if the page cannot be parsed.

    >>> shell = b'<div id="app"></div><script src="app.js"></script>'
    >>> needs_scripts(Page("https://a.example/", shell))
    True
    >>> needs_scripts(Page("https://a.example/", b"<h1>Not found</h1>"))
    False
    """
    body = page.root.css_first("body")
    is_data = page.text[:1_000].lstrip().startswith(("{", "["))
    if body is None or is_data or page.root.css_first(_SCRIPTS) is None:
        return False
    # A tag that was never closed makes the content a part of the header.
    surroundings = (node for node in body.css(_SURROUNDINGS) if node.css_first("main") is None)
    text = visible_text(body, {node.mem_id for node in surroundings})
    if page.root.css_first(_TEMPLATE_MARKS) and len(_PLACEHOLDER.findall(text)) >= MIN_PLACEHOLDERS:
        return True
    letters = sum(map(str.isalpha, text))
    if letters >= SHORT_LETTERS:
        return False
    if any(map(_is_empty, body.css(_APP_ROOTS))):
        return True
    if letters < BARE_LETTERS and not body.css("li a, td, article, img ~ img"):
        return True
    return _LOADING.search(text) is not None or awaits_content(page)


def awaits_content(page: Page) -> bool:
    """Tell whether the page has a placeholder, or an empty box that is named for a list."""
    is_waiting = page.root.css_first(_WAITING) is not None
    return is_waiting or any(map(_is_empty, page.root.css(_CONTENT_BOXES)))


def may_need_scripts(page: Page) -> bool:
    """The weaker test, for a page on which the records that were looked for are known to lack."""
    if page.root.css_first(_SCRIPTS) is None:
        return False
    is_short = len(visible_text(page.root)) < SHORT_PAGE_LENGTH
    return is_short or is_application(page) or needs_scripts(page)


def is_application(page: Page) -> bool:
    """Tell whether a framework such as React or Vue runs the page."""
    return page.root.css_first(f"{_APP_ROOTS}, {_TEMPLATE_MARKS}") is not None


def _is_empty(box: Node) -> bool:
    text = _LOADING.sub("", visible_text(box))
    return not any(map(str.isalnum, text)) and box.css_first("a[href], input") is None
