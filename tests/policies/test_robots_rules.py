import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmine.policies.robots import RobotsRules, product_token


def allows(text, path, token="webmine"):
    body = text if isinstance(text, bytes) else text.replace("|", "\n").encode()
    return RobotsRules(body, token).allows(f"http://shop.example{path}")


@pytest.mark.parametrize(
    ("header", "token"),
    [
        ("webmine/1.0 (Scrapy)", "webmine"),
        ("Price-Bot (+https://example.org/googlebot)", "price-bot"),
        ("Mozilla/5.0 (compatible; MJ12bot/v1.4; http://example.org/)", "mj12bot"),
        ("Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; MyBot/1.1", "mybot"),
        ("Mozilla/5.0 (X11; Linux) Gecko/20100101 Firefox/130.0 MyBot/2", "mybot"),
        ("Mozilla/5.0 (X11) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/9 Safari/5", "webmine"),
        ("", "webmine"),
    ],
)
def test_the_product_token_of_a_header(header, token):
    assert product_token(header) == token


@pytest.mark.parametrize("name", ["Scrapy", "web", "webminer", "webmine-news", "mine", "1.0", ""])
def test_a_group_for_another_crawler_is_not_ours(name):
    assert not allows(f"User-agent: {name}|Allow: /||User-agent: *|Disallow: /", "/a")
    assert allows(f"User-agent: {name}|Disallow: /", "/a")


@pytest.mark.parametrize("name", ["webmine", "WebMine", "webmine/0.9", "webmine*", "webmine # us"])
def test_our_group_replaces_that_for_all(name):
    text = f"User-agent: *|Disallow: /a||User-agent: {name}|Disallow: /b"
    assert allows(text, "/a")
    assert not allows(text, "/b")


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: *|Disallow: /b|User-agent: x|Allow: /|User-agent: *|Disallow: /a", 0),
        ("User-agent: webmine|Sitemap: /s.xml||Noindex: /x|User-agent: x|Disallow: /a", 0),
        ("User-agent: webmine|Crawl-delay: 1|User-agent: x|Disallow: /a", 0),
        ("User-agent: webmine|Disallow:|User-agent: *|Disallow: /", 1),
        ("User-agent: *|Disallow: /|User-agent: webmine", 1),
        ("Disallow: /a|User-agent: *|Disallow: /b", 1),
        ("user-agent:*\rDISALLOW :\t/a # no\r", 0),
        ("\ufeffUser agent *|Dissallow /a", 0),
        ("User-agent: *|# a note\u2028Disallow: /a", 1),
        ("User-agent: *|Disallowed: /a", 1),
        ("<html><body>Not found</body></html>", 1),
    ],
)
def test_how_lines_form_groups(text, allowed):
    assert allows(text, "/a") == allowed


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("Allow: /a|Disallow: /a", "/a", True),
        ("Allow: /a/|Disallow: /a/b.gif", "/a/b.gif", False),
        ("Allow: /a?b|Disallow: /a*bc", "/a?bc", False),
        ("Allow: /index.html|Disallow: /", "/", False),
        ("Allow: /$|Disallow: /", "", True),
        ("Disallow: /", "/robots.txt", True),
        ("Disallow: /A", "/a", True),
        ("Disallow: *.gif$", "/a.gif.gif", False),
        ("Disallow: /*.gif$", "/a.gif?x", True),
        ("Disallow: /*?", "/a?", False),
        ("Disallow: /a$", "/a#top", False),
        ("Disallow: /ツ", "/%e3%83%84", False),
        ("Disallow: /%62az", "/baz", False),
        ("Disallow: /a/b", "/a%2Fb", True),
        ("Disallow: /a-%2A.html", "/a-*.html", False),
        ("Disallow: /a-%2A.html", "/a-b.html", True),
        ("Disallow: /a-%24", "/a-$b", False),
        ("Disallow: /" + "*a" * 500 + "b", "/" + "a" * 2_000, True),
    ],
)
def test_the_longest_matching_rule_decides(rules, path, allowed):
    assert allows(f"User-agent: *|{rules}", path) == allowed


def test_a_rule_that_is_not_utf_8_forbids_its_own_bytes_only():
    text = b"User-agent: *\nDisallow: /caf\xe9"
    assert not allows(text, "/caf%E9")
    assert allows(text, "/cafeteria")


@pytest.mark.parametrize(
    ("text", "delay"),
    [
        ("User-agent: webmine\nCrawl-delay: 2\nUser-agent: *\nCrawl-delay: 9", 2),
        ("User-agent: x\nCrawl-delay: 9\nUser-agent: *\nDisallow: /a", None),
        ("User-agent: *\nCrawl-delay: nan\nCrawl-delay: -1\nCrawl-delay: 0.5", 0.5),
    ],
)
def test_a_crawl_delay_is_for_the_agents_above_it(text, delay):
    assert RobotsRules(text.encode(), "webmine").crawl_delay == delay


PATTERNS = st.from_regex(r"/[ab/*?]{0,6}\$?", fullmatch=True)


@given(st.lists(st.tuples(PATTERNS, st.booleans()), max_size=5), st.text("ab/?", max_size=7))
def test_matching_agrees_with_regular_expressions(rules, path):
    def matches(pattern):
        return re.match(re.escape(pattern).replace(r"\*", ".*").replace(r"\$", "$"), f"/{path}")

    lines = (f"{'Allow' if is_allow else 'Disallow'}: {pattern}" for pattern, is_allow in rules)
    matching = [(len(pattern), is_allow) for pattern, is_allow in rules if matches(pattern)]
    expected = max(matching, default=(0, True))[1]
    assert allows("|".join(["User-agent: *", *lines]), f"/{path}") == expected
