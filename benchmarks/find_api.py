"""Run `webmine auto` on shops that load their products by script, each in another way.

A shop counts if the records are exactly its products, with their titles, links and prices, if the
config uses the browser only where the shop needs it, if no token is in the config or the log, and
if there is a warning only where records are out of reach.
"""

import argparse
import json
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.cli import NO_DELAY, Cli
from tests.support.recordings import save_recording
from tests.support.scripted_shops import SHOPS
from tests.support.scripted_sites import TOKENS, Shop
from tests.support.site import Site
from webmine.fetching import watch_page


def fault_of(shop: Shop, cli: Cli, site: Site) -> str:
    result = cli("auto", shop.serve(site), "--config", "shop.json", *NO_DELAY)
    if result.code:
        return f"exit {result.code}\n{result.err}"
    config = (cli.folder / "shop.json").read_text()
    found = [(each.get("title"), each.get("url"), each.get("price")) for each in result.records]
    wanted = shop.wanted(site)
    is_rendered = any("render" in step for step in json.loads(config)["scraping"])
    warnings = "".join(line for line in result.err.splitlines() if "warning" in line.lower())
    faults = {
        f"other records: {len(found)}, such as {found[:1]}": set(found) != set(wanted),
        "repeated records": len(found) > len(wanted),
        "the wrong source": is_rendered != shop.needs_browser,
        "a token": any(token in config + result.err for token in TOKENS),
        "a warning": bool(warnings) and not shop.warning,
        "no warning": shop.warning not in warnings,
    }
    return next((f"{fault}\n{result.err}{config}" for fault, has in faults.items() if has), "")


def record(name: str) -> None:
    with closing(Site()) as site:
        settings = dict(setting.split("=") for setting in NO_DELAY[1::2])
        source, recording = watch_page(SHOPS[name].serve(site), settings=settings)
        save_recording(name, site, source, recording)
    print(f"{name}: {list(map(len, recording.batches))} by {recording.actions}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="only shops with one in their name")
    parser.add_argument("--record", action="store_true", help="save their traffic for the tests")
    args = parser.parse_args()
    names = [name for name in SHOPS if any(word in name for word in args.words)]
    if args.record:
        for name in names:
            record(name)
        return
    right = 0
    for name in names:
        with closing(Site()) as site, tempfile.TemporaryDirectory() as folder:
            fault = fault_of(SHOPS[name], Cli(Path(folder)), site)
        right += not fault
        print(f"{name}: {fault or 'right'} ({len(site.targets())} requests)", flush=True)
    print(f"{right} of {len(names)} shops")


if __name__ == "__main__":
    main()
