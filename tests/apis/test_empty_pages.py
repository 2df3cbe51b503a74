from tests.support.scripted_sites import PRODUCTS, data, with_a_gap


def test_a_cursor_is_followed_past_an_empty_page_while_the_api_says_more(site, cli):
    site["/list"] = lambda hit: data(with_a_gap(hit.query.get("cursor")))
    paginate = {"by": "cursor", "find": "meta.next", "more": "meta.has_more"}
    step = {"url": site.url("/list"), "extractor": "json", "selector": "items"}
    result = cli.crawl({"scraping": [step | {"data": [{"field": "id"}], "paginate": paginate}]})
    assert result.column("id") == [each["id"] for each in PRODUCTS]
