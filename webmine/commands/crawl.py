"""Run a spider, as `scrapy crawl` does, from any folder. All of Scrapy's options apply.

webmine crawl generic -a config=books.json -O books.csv

--workers N shares the crawl among N processes of this machine.
--offline runs the rules over the stored pages, and sends no request.
"""

import argparse
import gc
import os
from collections.abc import Sequence


def configure(parser: argparse.ArgumentParser) -> None:
    """Name the common options, for shell completion. Scrapy is what parses them."""
    parser.add_argument("spider", choices=("generic", "feeds", "focused"))
    for flag in ("-a", "-s", "-o", "-O", "-L", "--logfile", "--workers"):
        parser.add_argument(flag)
    parser.add_argument("--offline", action="store_true")


def run_scrapy(words: Sequence[str]) -> int:
    """Run `scrapy crawl WORDS` in this process. A process can do that once."""
    gc.disable()  # Imports make no garbage. The crawl command enables it again.
    from scrapy.cmdline import execute

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "webmine.settings")
    try:
        execute(["scrapy", "crawl", *words])
    except SystemExit as stop:
        return int(stop.code or 0)
    finally:
        gc.enable()
    return 0
