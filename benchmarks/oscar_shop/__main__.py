"""Run `webmine auto HOME --site` on a django-oscar shop whose home page shows three products.

Oscar needs a Python of its own:

    python -m venv /tmp/oscar && /tmp/oscar/bin/pip install 'django-oscar[sorl-thumbnail]' whoosh
    python -m benchmarks.oscar_shop /tmp/oscar/bin/python
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

NO_DELAY = ("-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0")
FACET = re.compile(r"selected_facets|sort_by")
PRIVATE = re.compile(r"^POST| /(?:basket|checkout|accounts|wishlists)/|/add/")


def measure(origin, products, folder):
    command = [sys.executable, "-m", "webmine", "auto", f"{origin}/", "--site", *NO_DELAY]
    subprocess.run([*command, "-O", "products.jsonl"], cwd=folder, check=True)
    rows = list(map(json.loads, (folder / "products.jsonl").read_text().splitlines()))
    found = {row["url"].removeprefix(origin): [row["title"], row["price"]] for row in rows}
    requests = (folder / "requests.log").read_text().splitlines()
    print((folder / "products.json").read_text())
    return {
        "products": len(products),
        "rows": len(rows),
        "right": sum(found.get(path) == values for path, values in products.items()),
        "requests": len(requests),
        "with a facet or a sort order": len(list(filter(FACET.search, requests))),
        "to the basket or an account": len(list(filter(PRIVATE.search, requests))),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python", type=Path, help="a Python that has django-oscar and Whoosh")
    parser.add_argument("--products", type=int, default=200)
    args = parser.parse_args()
    command = [args.python.absolute(), Path(__file__).with_name("shop.py"), str(args.products)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as shop,
    ):
        try:
            line = shop.stdout.readline()
            if not line:
                raise SystemExit("The shop did not start.")
            figures = measure(*json.loads(line), Path(folder))
        finally:
            shop.terminate()
    for name, figure in figures.items():
        print(f"{name:30}{figure:6}")


main()
