"""Run each main job from the command line at its usual size and at ten times that.

python -m benchmarks.growth [--lists 100]

A figure is the CPU time of the whole command, and the peak memory of its largest process. Start-up
is included, so ten times the work should cost less than ten times as much.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.crawl_speed.site import WORDS, nginx

FACTOR = 10
# Ten times the work may cost this many times as much.
LIMIT = 12
PER_LIST, PER_FEED = 10, 20
NO_DELAY = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
MENU = "".join(f'<li><a href="/1.html#{word}">{word}</a>' for word in WORDS)


def write_site(root, lists, price_rise=0, card="product"):
    """Write paged lists of products, a page for each product, and a feed for each list."""
    seeded = random.Random(1)
    (root / "p").mkdir(parents=True, exist_ok=True)

    def words(count):
        return " ".join(seeded.choices(WORDS, k=count))

    def write(name, head, body):
        html = f"<!doctype html><html lang=en>{head}<nav><ul>{MENU}</ul></nav><main>{body}</main>"
        (root / name).write_text(html, "utf-8")

    for page in range(1, lists + 1):
        cards = ""
        for number in range((page - 1) * PER_LIST, page * PER_LIST):
            title, price = f"{words(3)} {number}", seeded.randint(10, 900) + price_rise
            cards += f'<article class="{card}"><h3><a href="/p/{number}.html">{title}</a></h3>'
            cards += f'<p>{words(12)}</p><span class="{card}-price">£{price}.50</span></article>'
            facts = f"<tr><th>Code<td>C-{number}<tr><th>Stock<td>{seeded.randint(0, 99)}"
            body = f"<h1>{title}</h1><table>{facts}</table><p>{words(200)}</p>"
            write(f"p/{number}.html", f"<title>{title}</title>", body)
        pager = f'<a rel="next" href="/{page + 1}.html">Next</a>' if page < lists else ""
        link = f'<link rel="alternate" type="application/rss+xml" href="/{page}.xml">'
        write(f"{page}.html", f"<title>Page {page}</title>{link}", cards + pager)
        entries = "".join(
            f"<item><title>{words(5)}</title><link>/news/{page}-{n}</link>"
            f"<description>{words(40)}</description></item>"
            for n in range(PER_FEED)
        )
        feed = f'<rss version="2.0"><channel><title>List {page}</title>{entries}</channel></rss>'
        (root / f"{page}.xml").write_text(feed, "utf-8")


def write_script_page(root, count):
    """Write all products into the data of one Next.js page."""
    items = [
        {"id": n, "name": f"{WORDS[n % len(WORDS)]} {n}", "price": n % 90 + 0.5}
        for n in range(count)
    ]
    data = json.dumps({"props": {"pageProps": {"products": items}}})
    script = f'<script id="__NEXT_DATA__" type="application/json">{data}</script>'
    (root / "all.html").write_text(f"<title>All</title><div id=__next></div>{script}", "utf-8")


def config_for(address):
    fields = [
        {"field": "title", "find": "h3 a"},
        {"field": "url", "find": "h3 a", "attr": "href"},
        {"field": "price", "find": ".product-price", "type": "price"},
    ]
    details = {"data": [{"field": "code", "label": "Code"}, {"field": "text", "find": "main > p"}]}
    step = {"url": f"{address}/1.html", "selector": "article.product", "data": fields}
    return {"key": ["url"], "scraping": [step | {"paginate": "a[rel=next]", "next": details}]}


def jobs(root, lists, address):
    """Yield each job's name, its command, and the lines that it must print, if any."""
    products = lists * PER_LIST
    crawl = ["crawl", "generic", "-a", "config=shop.json", *NO_DELAY]
    yield "crawl lists and details", crawl, products
    yield "crawl again, unchanged", crawl, products
    write_site(root, lists, price_rise=1)
    yield "crawl again, changed", [*crawl, "-a", "only=changed"], products
    yield "changes", ["changes", "shop"], products
    for kind in ("csv", "xlsx", "parquet"):
        yield f"export to {kind}", ["export", "shop", "-O", f"shop.{kind}"], None
    yield "export --history to SQLite", ["export", "shop", "--history", "-O", "all.sqlite"], None
    config = config_for(address) | {"name": "shop"}
    alerts = [{"when": "rises", "field": "price"}]
    (root.parent / "alerts.json").write_text(json.dumps(config | {"alerts": alerts}))
    yield "alerts preview", ["alerts", "preview", "alerts.json"], None
    config["scraping"][0]["next"]["data"].append({"field": "tag", "template": "{code} {price}"})
    (root.parent / "edited.json").write_text(json.dumps(config | {"where": "price > `1`"}))
    yield (
        "--offline, edited",
        ["crawl", "generic", "-a", "config=edited.json", "--offline"],
        products,
    )
    site = ["auto", f"{address}/1.html", "--site", "--config", "site.json", *NO_DELAY]
    yield "auto --site", site, products
    write_script_page(root, products)
    script = ["auto", f"{address}/all.html", "--config", "script.json", *NO_DELAY]
    yield "auto, one page's JSON", script, products
    auto = ["auto", f"{address}/1.html", "--details", "--config", "auto.json", *NO_DELAY]
    yield "auto --details", auto, products
    sample = [root / "p" / f"{number}.html" for number in range(lists // 2)]
    yield "learn", ["learn", *sample, "-o", "wrapper.json"], None
    yield "extract from a folder", ["extract", "wrapper.json", root / "p"], products
    feeds = ["crawl", "feeds", "-a", f"url={address}/1.html", "-a", f"depth={lists + 1}"]
    yield "find feeds", [*feeds, *NO_DELAY], lists
    yield "poll feeds", ["feeds", "poll", "--all", *NO_DELAY], None
    write_site(root, lists, price_rise=1, card="tile")
    yield "repair", ["repair", "shop.json", "-o", "repaired.json", *NO_DELAY], None
    yield "prune", ["prune", "--keep", "1"], None


def measure(words, lines, folder):
    """Return CPU seconds and peak megabytes."""
    hidden = ("WEBMINE_STORE", "SCRAPY_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    with (folder / "out").open("wb") as out, tempfile.TemporaryFile() as log:
        command = [sys.executable, "-m", "webmine", *words]
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        written = (folder / "out").read_bytes().count(b"\n")
        if status or lines not in (None, written):
            log.seek(0)
            raise SystemExit(f"{words[:2]} wrote {written} lines:\n{log.read().decode()[-2000:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure_all(lists):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_site(root := folder / "site", lists)
        with nginx(root, folder) as address:
            (folder / "shop.json").write_text(json.dumps(config_for(address)))
            todo = jobs(root, lists, address)
            return {job: measure(words, lines, folder) for job, words, lines in todo}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lists", type=int, default=100, help=f"pages of {PER_LIST} products")
    lists = parser.parse_args().lists
    usual, large = measure_all(lists), measure_all(FACTOR * lists)
    print(f"{lists * PER_LIST:,} and {FACTOR * lists * PER_LIST:,} products")
    print(f"{'':26}{'CPU s':>7}{'CPU s':>8}{'ratio':>7}{'MB':>6}{'MB':>6}")
    for job, (seconds, megabytes) in usual.items():
        more_seconds, more_megabytes = large[job]
        times = f"{seconds:7.1f}{more_seconds:8.1f}{more_seconds / seconds:7.1f}"
        print(f"{job:26}{times}{megabytes:6.0f}{more_megabytes:6.0f}")
    return int(any(large[job][0] > LIMIT * usual[job][0] for job in usual))


if __name__ == "__main__":
    sys.exit(main())
