"""The gaps in a crawl's summary, and `webmine explain`."""

import pytest


def test_the_summary_gives_each_gap_with_its_site_and_an_address(cli, make_site):
    one, other = make_site(), make_site()
    one["/"], other["/"] = "<li><b>a</b><i>1</i>" * 3, "<li><b>b</b><i>2</i><li><b>c</b>"
    data = [{"field": "name", "find": "b"}, {"field": "size", "find": "i"}]
    step = {"url": [one.url(), other.url()], "selector": "li", "data": data}
    (line,) = [n for n in cli.crawl({"scraping": [step]}).err.splitlines() if "filled" in n]
    host = other.root.removeprefix("http://")
    assert line == f'  field "size": filled in 4 of 5 (80%); {host} 50%; empty at {other.url()}'


@pytest.mark.parametrize(
    ("page", "step", "field", "shown"),
    [
        ("<h1>A</h1><li>x", {}, {"find": "h1"}, "0 matches (it matches 1 element elsewhere"),
        ("<li><a href=/x>x</a>", {}, {"find": "a", "attr": "src"}, 'attr     "src" -> null'),
        ("<li>Size: large", {}, {"label": "Size", "regex": r"\d+"}, r'regex    "\\d+" -> null'),
        ("<li>soon", {}, {"type": "date"}, 'type     "date" -> null ('),
        ("<p>x", {}, {}, 'selector "li" -> 0 matches'),
        ('{"li": [{"b": 1}]}', {"extractor": "json"}, {"find": "c"}, 'keys     ["b"]'),
        ("<li>x", {}, {"template": "{_url}", "regex": "q=(.)"}, 'template "{_url}" -> "file:'),
        ("<li><b>1</b><b>x</b>", {}, {"find": "b", "explode": True, "type": "integer"}, '"x"'),
    ],
)
def test_the_stage_that_loses_the_value_is_shown(cli, page, step, field, shown):
    cli.write("page.html", page)
    data = [{"field": "a", **field}]
    cli.write("rules.json", {"scraping": [{"selector": "li", "data": data, **step}]})
    result = cli("explain", "rules.json", "a", "page.html")
    assert result.code == 0, result.err
    assert shown in result.out


def test_the_field_is_found_in_a_later_step_and_a_wrong_name_is_refused(cli, site):
    site["/1"] = "<p>7 left"
    below = {"data": [{"field": "stock", "find": "p", "regex": r"\d+", "type": "integer"}]}
    cli.write("rules.json", {"scraping": [{"url": site.url(), "selector": "a", "next": below}]})
    assert "result   7" in cli("explain", "rules.json", "stock", site.url("/1")).out
    wrong = cli("explain", "rules.json", "stok", site.url("/1"))
    assert (wrong.code, 'Did you mean "stock"' in wrong.err) == (2, True)
