"""Learn from sample items the CSS for their title, and the CSS that tells them from other pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from webmine.learning.items.comparing import overlap, word_counts
from webmine.learning.items.layout import MAX_TITLE_LENGTH, TITLE_BREAK
from webmine.learning.page_index import HEADING_TAGS, TEXT, PageIndex, Subtree
from webmine.learning.vocabulary import markup_heads
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.text import collapse, visible_text
from webmine.sites.summaries import PageSummary, names_of

MAX_HEADINGS, PAGES_SEARCHED = 12, 3
# A title is on nearly every sample, differs between them, and is like what links call the page.
LEAST_PRESENT, LEAST_DISTINCT, LEAST_SCORE = 0.75, 0.6, 0.55
_PRIOR = {"h1": 0.45, "h2": 0.15, "h3": 0.1}


def title_selector(samples: Sequence[tuple[Page, set[str]]]) -> str | None:
    """Each sample is an item's page, with the texts of the links to it."""
    candidates = dict(pair for page, _ in samples[:PAGES_SEARCHED] for pair in _headings(page))
    # The pages of a manual may begin with headings of any rank.
    candidates |= {"h1, h2": "h2", "h1, h2, h3": "h3", "h1, h2, h3, h4": "h4"}
    names = [[word_counts(name) for name in (*texts, *_own_names(p))] for p, texts in samples]
    scores = {}
    for css, tag in candidates.items():
        matches = [compile_css(css).select(page.root) for page, _ in samples]
        titles = [next(filter(None, map(visible_text, nodes)), "") for nodes in matches]
        found = [title for title in titles if 0 < len(title) <= MAX_TITLE_LENGTH]
        if len(found) < LEAST_PRESENT * len(samples) or len(set(found)) < LEAST_DISTINCT * len(
            found
        ):
            continue
        likeness = fmean(
            max((overlap(word_counts(title), name) for name in own), default=0)
            for title, own in zip(titles, names, strict=True)
        )
        is_single = fmean(len(nodes) == 1 for nodes in matches)
        # A selector that names a class keeps an error page's bare heading from passing for an item.
        is_named = "." in css or "#" in css
        prior = _PRIOR.get(tag, 0) * len(found) / len(samples)
        scores[css] = likeness + prior + 0.15 * is_single + 0.02 * is_named - 0.0002 * len(css)
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= LEAST_SCORE else None


def _own_names(page: Page) -> list[str]:
    tab, tagged = page.root.css_first("title"), page.root.css_first('meta[property="og:title"]')
    names = [collapse(tab.text()) if tab else "", tagged and tagged.attributes.get("content")]
    wholes = [name for name in names if name]
    breaks = [(name, found) for name in wholes for found in TITLE_BREAK.finditer(name)]
    return wholes + [part for n, at in breaks for part in (n[: at.start()], n[at.end() :])]


def _headings(page: Page) -> Iterator[tuple[str, str]]:
    """Yield selectors for what may be the title, each with its element's tag."""
    trees = [tree for tree in PageIndex(page.root).trees if tree.tag != TEXT and tree.length]
    tab = word_counts(next(iter(_own_names(page)), ""))
    headings = sorted((t for t in trees if t.tag in HEADING_TAGS), key=lambda tree: tree.tag)
    named = [t for t in trees if t.attributes and "title" in markup_heads(t.attributes)]
    in_tab = [t for t in trees if _is_leaf(t) and not word_counts(t.text) - tab and t.length > 8]
    for tree in (*headings[:MAX_HEADINGS], *named[:MAX_HEADINGS], *in_tab[:MAX_HEADINGS]):
        if tree.tag in ("title", "html", "body") or tree.parent is None:
            continue
        own = names_of(tree)
        outer = (name for above in tree.ancestors() if (name := names_of(above)[0]) != above.tag)
        around = [name for name, _ in zip(outer, range(2), strict=False)]
        selectors = [*own[:2], f"{names_of(tree.parent)[0]} > {own[0]}"]
        selectors += [f"{name} {own[0]}" for name in around]
        selectors += [tree.tag] if tree.tag in HEADING_TAGS else []
        yield from ((css, tree.tag) for css in selectors)


def _is_leaf(tree: Subtree) -> bool:
    return len(tree.children) == 1 and tree.children[0].tag == TEXT


def item_test(
    items: Sequence[PageSummary], rivals: Sequence[PageSummary], others: Sequence[PageSummary]
) -> str | None:
    """Return CSS that all items have and most of the `rivals`, whose addresses are alike, lack.

    A part of the template is preferred to what all samples have by chance, such as a list of tags.
    """
    shared = frozenset.intersection(*(item.marks for item in items))
    near_title = Counter(mark for item in items for mark in item.title_marks)

    def cost(mark: str) -> tuple[float, ...]:
        is_sure = 2 * near_title[mark] > len(items)
        passing = sum(mark in rival.marks for rival in rivals) / max(len(rivals), 1)
        passing += 0.3 * sum(mark in other.marks for other in others) / max(len(others), 1)
        is_content = " > " in mark and not any(sign in mark.rpartition(">")[2] for sign in ".#")
        return passing + (0 if is_sure else 0.4 if is_content else 0.15), ">" in mark, len(mark)

    best = min(sorted(shared), key=cost, default=None)
    pages = rivals or others
    if best and not all(best in page.marks for page in pages):
        return best
    # The items have nothing of their own, so they are told by what they lack.
    seen = frozenset().union(*(item.marks for item in items))
    uses = Counter(mark for rival in rivals for mark in sorted(rival.marks - seen))
    mark, count = uses.most_common(1)[0] if uses else ("", 0)
    return f"html:not(:has({mark}))" if count > 1 else None
