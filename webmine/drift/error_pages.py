"""Recognise a page that is served instead of the real one: a block, an outage or an empty list."""

import re
from collections import Counter
from typing import Literal

from webmine import counters
from webmine.errors import PageError
from webmine.extractors.step_rules import Extraction, StepRules
from webmine.page.page import Page
from webmine.page.text import visible_text

ErrorPageKind = Literal["blocked", "outage"]

# An error page is short. A longer page that has these words is an article about them.
MAX_ERROR_PAGE_TEXT = 1_500
MAX_ERROR_PAGE_BYTES = 400_000

# In lower case, since a search that ignores case takes several times as long.
_WORDS: dict[ErrorPageKind, re.Pattern[str]] = {
    "blocked": re.compile(
        r"captcha|access (?:to this page has been |is )?denied|just a moment|attention required"
        r"|(?:verify|verifying|confirm|prove) (?:that )?you(?: a|['’])re (?:a )?(?:human|not a)"
        r"|are you a (?:ro)?bot|are you (?:a )?human|unusual (?:traffic|activity)|robot check"
        r"|checking (?:your browser|if the site)|too many requests|rate limit(?:ed| exceeded)"
        r"|(?:have|has) been (?:blocked|banned)|request (?:was )?(?:blocked|rejected|unsuccessful)"
        r"|403 forbidden|pardon our interruption|enable javascript and cookies|security check"
        r"|(?:log|sign) ?in to (?:continue|view|see)|session (?:has )?expired"
        r"|zugriff verweigert|accès refusé|acceso denegado|доступ запрещ|访问被拒绝|アクセスが拒否"
    ),
    "outage": re.compile(
        r"(?:under|for|scheduled|undergoing) maintenance|maintenance mode|be (?:right )?back soon"
        r"|(?:temporarily|service) (?:unavailable|down|offline)|internal server error|bad gateway"
        r"|gateway time-?out|database (?:connection|error)|technical difficulties|be right back"
        r"|something went wrong|try again later|wartungsarbeiten|en maintenance|en mantenimiento"
        r"|fatal error|too many connections|error establishing a database"
        r"|технические работы|系统维护|メンテナンス中"
    ),
}
_CHALLENGES = re.compile(
    rb"cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|_Incapsula_Resource"
)
_NO_ENTRIES = re.compile(
    r"\b(?:no|0) (?:\w+ )?(?:results?|matches|items|products|jobs|entries|records|events|posts)\b"
    r"|nothing (?:was )?found|keine (?:ergebnisse|treffer)|aucun résultat|sin resultados",
    re.IGNORECASE,
)


def obstacle_on(page: Page) -> ErrorPageKind | None:
    if len(page.body) > MAX_ERROR_PAGE_BYTES:
        return None
    try:
        text, title = visible_text(page.root), page.root.css_first("title")
    except PageError:
        return None
    if len(text) > MAX_ERROR_PAGE_TEXT:
        return None
    text = f"{title.text() if title else ''} {text}".lower()
    found = next((kind for kind, words in _WORDS.items() if words.search(text)), None)
    return found or ("blocked" if _CHALLENGES.search(page.body) else None)


def says_it_is_empty(page: Page) -> bool:
    return _NO_ENTRIES.search(visible_text(page.root)) is not None


def count_obstacle(
    step: StepRules, page: Page, extraction: Extraction, counts: Counter[str]
) -> bool:
    """Count a page that gave nothing or is an error page, and return True if it is either.

    This runs for every page of a crawl, so only a page that gave little is searched.
    """
    records = extraction.records
    if len(records) > 1:
        return False
    values = list(records[0].values()) if records else []
    filled = len(values) - values.count(None) - values.count([])
    if 2 * filled > len(values):
        # A field such as `h1` matches on an error page too, and then holds its words.
        if filled > 2:
            return False
        text = " ".join(value[:80] for value in values if isinstance(value, str)).lower()
        if not any(words.search(text) for words in _WORDS.values()):
            return False
    if obstacle := obstacle_on(page):
        counts[counters.of_step(step.id, obstacle)] += 1
    elif not step.matched(extraction):
        counts[counters.of_step(step.id, counters.STEP_EMPTY)] += 1
    else:
        return False
    return True
