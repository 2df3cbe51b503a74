"""Five programmes, each built differently, become one table with no Python."""

import json
import sqlite3
from contextlib import closing

from tests.support.site import Reply

STARTS = {"field": "starts", "template": "{day} {time}", "type": "datetime"}


def hidden(name, find, **keys):
    return {"field": name, "find": find, "output": False, **keys}


def as_json(value):
    return Reply(json.dumps(value), headers={"Content-Type": "application/json"})


def test_five_cinemas_in_one_table(cli, site):
    site["/nested"] = """<h1>Rex</h1><article><h2>Metropolis</h2><p><b>4 March 2027</b>
        <time>18:00</time><time>20:45</time></article><article><h2>Coming soon</h2></article>"""
    site["/by-day"] = """<h3>Fri 5 March 2027</h3><table><tr><td>19.30<td>M</table>
        <h3>Sat 6 March 2027</h3><table><tr><td>8pm<td>Faust</table>"""
    site["/api"] = as_json(
        {
            "venue": "Odeon",
            "films": {"7": {"title": "Nosferatu"}},
            "days": [{"date": "2027-03-07", "shows": [{"film": 7, "at": "21:00"}]}],
        }
    )
    site["/films"] = '<a href="/film/1">Sunrise</a>'
    site["/film/1"] = '<li data-day="2027-03-08">17:15<li data-day="2027-03-09">17:45'
    site["/day/2027-03-10"] = "<table><tr><th>Film<th>Time<tr><td>Vampyr<td>22:00</table>"
    day = {"field": "days", "find": "p", "explode": True}
    shows = [
        hidden("time", "at"),
        {"field": "film", "lookup": {"id": "film", "in": "films"}, "find": "title"},
    ]
    steps = [
        {
            "url": site.url("/nested"),
            "selector": "article",
            "data": [
                {"field": "cinema", "find": "h1", "from_page": True},
                {"field": "film", "find": "h2"},
                day | {"data": [hidden("day", "b"), hidden("time", "time", explode=True)]},
                STARTS,
            ],
        },
        {
            "url": site.url("/by-day"),
            "selector": "tr",
            "data": [
                {"field": "cinema", "value": "Astor"},
                {"field": "film", "find": "td + td"},
                {"field": "day", "heading": "h3", "type": "date", "output": False},
                hidden("time", "td", replace=[[".", ":"]]),
                STARTS,
            ],
        },
        {
            "url": site.url("/api"),
            "extractor": "json",
            "selector": "days",
            "data": [
                {"field": "cinema", "find": "venue", "from_page": True},
                hidden("day", "date"),
                {"field": "shows", "explode": True, "data": shows},
                STARTS,
            ],
        },
        {
            "url": site.url("/films"),
            "selector": "a",
            "data": [{"field": "cinema", "template": "Kino {town}"}, {"field": "film"}],
            "next": {
                "selector": "li",
                "data": [hidden("day", "", attr="data-day"), hidden("time", ""), STARTS],
            },
        },
        {
            "url": site.url("/day/2027-03-10"),
            "extractor": "table",
            "data": [
                {"field": "cinema", "value": "Lux"},
                {"field": "film"},
                {"field": "time", "output": False},
                {"field": "day", "template": "{_url}", "regex": "day/(.*)", "output": False},
                STARTS,
            ],
        },
    ]
    config = {"name": "films", "where": "starts", "parameters": {"town": "Ulm"}, "scraping": steps}

    result = cli.crawl(config, "-O", "out.sqlite", "-a", "town=Ulm")

    assert result.code == 0, result.err
    assert 'dropped: 1 by "where"' in result.err
    with closing(sqlite3.connect(cli.folder / "out.sqlite")) as database:
        rows = database.execute("SELECT * FROM films ORDER BY starts")
        assert [column[0] for column in rows.description] == ["cinema", "film", "starts", "_url"]
        assert [row[:3] for row in rows] == [
            ("Rex", "Metropolis", "2027-03-04T18:00:00"),
            ("Rex", "Metropolis", "2027-03-04T20:45:00"),
            ("Astor", "M", "2027-03-05T19:30:00"),
            ("Astor", "Faust", "2027-03-06T20:00:00"),
            ("Odeon", "Nosferatu", "2027-03-07T21:00:00"),
            ("Kino Ulm", "Sunrise", "2027-03-08T17:15:00"),
            ("Kino Ulm", "Sunrise", "2027-03-09T17:45:00"),
            ("Lux", "Vampyr", "2027-03-10T22:00:00"),
        ]
    assert cli.crawl(config, "-a", "town=Ulm").code == 0  # and the next run sees no drift
