"""Count false and lost news over many runs of a changing site with faults, kills and overlaps.

Each seed is one shop, crawled by real processes into a store of its own. It exits with 1 if any
news was false or lost; the log of that seed then says in which run.
"""

import argparse
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.support.cli import Cli
from tests.support.history.simulation import Simulation
from tests.support.site import Site


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=range(1, 21))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--logs", type=Path, default=Path("build/history"))
    args = parser.parse_args()
    args.logs.mkdir(parents=True, exist_ok=True)
    totals, wrong = Counter(), 0
    for seed in args.seeds:
        with tempfile.TemporaryDirectory() as folder, closing(Site()) as site:
            store = f"{folder}/store.sqlite"
            done = Simulation(seed, site, Cli(Path(folder)), store).run(args.runs)
        (args.logs / f"{seed}.log").write_text("\n".join(done.log), "utf-8")
        false, lost = len(done.oracle.false), len(done.oracle.lost)
        wrong += false + lost
        totals += done.events + done.oracle.counts
        print(
            f"seed {seed}, {done.layout_name}: {false} false, {lost} lost", dict(done.oracle.counts)
        )
    print(", ".join(f"{count:,} {name}" for name, count in totals.items()))
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
