import time

from tests.support.plain_spider import crawl, links
from tests.support.shop import listing
from tests.support.site import Reply, redirect

RULES = (
    "User-agent: *\nDisallow: /\n\nUser-agent: webmine\nDisallow: /private\nAllow: /private/ok\n"
)


def test_each_kind_of_answer_means_what_rfc_9309_says(cli, make_site):
    elsewhere = make_site("127.0.0.2")
    elsewhere["/rules"] = RULES
    answers = {
        "plain": RULES,
        "bom and crlf": b"\xef\xbb\xbf" + RULES.replace("\n", "\r\n").encode(),
        "utf-16": RULES.encode("utf-16"),
        "long": "# padding\n" * 50_000 + RULES + "# padding\n" * 50_000,
        "moved": redirect(elsewhere.url("/rules")),
        "forbidden": Reply(RULES, 403),
        "missing": Reply(RULES, 404),
        "looping": redirect("/robots.txt"),
    }
    sites = {name: make_site() for name in answers}
    for name, site in sites.items():
        site["/robots.txt"], site["/"] = answers[name], links("/private/no", "/private/ok")
        site.fallback = "a page"
    result = crawl(cli, *(site.url() for site in sites.values()))
    for name, site in sites.items():
        is_open = name in ("forbidden", "missing", "looping")
        assert set(site.targets()) == {"/", "/private/ok", *["/private/no"] * is_open}, name
    assert result.stats["webmine/refused/robots"] == 5
    assert not any(event["is_failure"] for event in result.all("refused"))
    assert [hit.path for hit in sites["plain"].hits].count("/robots.txt") == 1


def test_pages_wait_until_a_failing_robots_txt_answers(cli, site):
    answers = [Reply(status=503, headers={"Retry-After": 1}), Reply(status=500), RULES]
    site["/robots.txt"], site.fallback = lambda hit: answers.pop(0), "a page"
    result = crawl(cli, site.url("/a"), site.url("/private"))
    assert [hit.path for hit in site.hits] == ["/robots.txt"] * 3 + ["/a"]
    assert site.hits[1].time - site.hits[0].time >= 1
    assert result.refused == {site.url("/private"): "robots"}


def test_a_long_run_reads_new_rules_and_keeps_old_ones_through_an_outage(cli, make_site):
    changing, failing = make_site(), make_site("127.0.0.2")

    def first_page(site, later_robots):
        def answer(hit):
            site["/robots.txt"] = later_robots
            time.sleep(0.3)
            return links("/private", "/open")

        site["/"], site.fallback = answer, "a page"

    first_page(changing, RULES)
    first_page(failing, lambda hit: None)
    failing["/robots.txt"] = RULES
    crawl(cli, changing.url(), failing.url(), settings={"WEBMINE_ROBOTS_MAX_AGE": 0.2})
    assert changing.targets() == failing.targets() == ["/", "/open"]


def test_robots_txt_can_be_turned_off(cli, site):
    site["/robots.txt"], site.fallback = RULES, "a page"
    crawl(cli, site.url("/private"), settings={"ROBOTSTXT_OBEY": False})
    assert [hit.path for hit in site.hits] == ["/private"]


def test_the_group_is_that_of_the_name_which_the_site_sees(cli, site):
    groups = {"Scrapy": "/", "webmine": "/a", "PriceBot": "/b"}
    site["/robots.txt"] = "".join(f"User-agent: {n}\nDisallow: {p}\n" for n, p in groups.items())
    site.fallback = "<li>x"
    config = listing(site)
    config["scraping"][0]["url"] = [site.url("/a"), site.url("/b")]
    cli.crawl(config)
    assert site.targets() == ["/b"]
    cli.crawl(config | {"headers": {"user-agent": "Mozilla/5.0 (compatible; PriceBot/1.0)"}})
    assert site.targets() == ["/b", "/a"]
