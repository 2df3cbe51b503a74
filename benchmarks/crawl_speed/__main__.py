"""Crawl one site with each contender, and compare pages per CPU second.

A figure is the whole process's user and system time, start-up included. The contenders take turns,
and each must write the same number of records. Ratios are taken within a round, and are given as
the median of the rounds, with the least and the greatest.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.crawl_speed.jobs import CONFIGS, JOBS
from benchmarks.crawl_speed.site import nginx

HERE = Path(__file__).parent
BASELINE, OURS, AGAIN, OTHER = "response.css", "webmine", "webmine, unchanged", "other webmine"
SETTINGS = [
    f"--set={setting}"
    for setting in (
        *("DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=0", "CONCURRENT_REQUESTS_PER_DOMAIN=8"),
        *("LOG_LEVEL=WARNING", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"),
    )
]
COUNTER = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]


def contenders(kind, urls, args):
    common = ["-a", f"urls={urls}", "-O", "out.jsonl", *SETTINGS]
    config = json.dumps({"name": kind, **CONFIGS[kind]})
    ours = ["-m", "webmine", "crawl", "generic", *common, "-a", f"config={config}"]
    by_hand = [sys.executable, "-m", "scrapy", "runspider", HERE / "by_hand.py", *common]
    commands = {
        BASELINE: [*by_hand, "-a", f"job={kind}"],
        OURS: [sys.executable, *ours],
        AGAIN: [sys.executable, *ours],  # in the folder of the one before, so with its store
    }
    if args.other_python:
        commands[OTHER] = [args.other_python, *ours]
    probe = subprocess.run([args.crawlee_python, "-c", "import crawlee"], capture_output=True)
    if probe.returncode == 0:
        script = HERE / "with_crawlee.py"
        commands["Crawlee"] = [args.crawlee_python, "-P", script, kind, urls, "out.jsonl"]
    else:
        print("Crawlee is left out: pip install 'crawlee[parsel]', or give --crawlee-python.")
    wanted = {*(args.only or commands), *([OURS] if AGAIN in (args.only or ()) else [])}
    return {name: command for name, command in commands.items() if name in wanted}


def measure(command, folder, counts_instructions):
    """Return the cost, in CPU seconds or in billions of instructions; peak megabytes; records."""
    hidden = ("WEBMINE_STORE", "SCRAPY_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    output = folder / "out.jsonl"
    folder.mkdir(exist_ok=True)
    output.unlink(missing_ok=True)
    with tempfile.TemporaryFile("w+") as log:
        words = [*COUNTER, *command] if counts_instructions else command
        process = subprocess.Popen(words, cwd=folder, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        said = log.read()
    if status or not output.exists():
        raise SystemExit(f"{command[:5]} did not do the job:\n{said[-2000:]}")
    cost = usage.ru_utime + usage.ru_stime
    if counts_instructions:
        cost = int(re.findall(r"I +refs: +([\d,]+)", said)[-1].replace(",", "")) / 1e9
    with output.open("rb") as lines:
        return cost, usage.ru_maxrss / 1024, sum(1 for _ in lines)


def one_round(commands, args):
    with tempfile.TemporaryDirectory() as parent:
        figures = {
            name: measure(command, Path(parent, OURS if name == AGAIN else name), args.instructions)
            for name, command in commands.items()
        }
    counts = {name: records for name, (_, _, records) in figures.items()}
    if len(set(counts.values())) > 1 or not all(counts.values()):
        raise SystemExit(f"The contenders wrote different numbers of records: {counts}")
    return figures


def spread(values):
    return f"{median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def report(job, rounds, args):
    def ratio(above, below):
        return spread([figures[above][0] / figures[below][0] for figures in rounds])

    names = list(rounds[0])
    print(f"\n{job}: {rounds[0][names[0]][2]:,} records, {len(rounds)} rounds")
    print(f"{'':20}{'G instructions' if args.instructions else 'CPU s':>24}{'speed':>22}  peak MB")
    for name in names:
        costs, megabytes, _ = zip(*(figures[name] for figures in rounds), strict=True)
        speed = ratio(BASELINE, name) if BASELINE in names else ""
        print(f"{name:20}{spread(costs):>24}{speed:>22}{median(megabytes):9.0f}")
    for above, below in (("Crawlee", OURS), (AGAIN, OURS), (OURS, OTHER)):
        if above in names and below in names:
            print(f"cost of {above} against {below}: {ratio(above, below)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=3_000, help="of the generated shop")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--job", choices=list(JOBS), action="append")
    parser.add_argument("--only", nargs="+", metavar="CONTENDER")
    parser.add_argument("--crawlee-python", default=sys.executable)
    parser.add_argument("--other-python", help="one with another version of webmine")
    parser.add_argument(
        "--instructions", action="store_true", help="count them with valgrind, which is slow"
    )
    args = parser.parse_args()
    for job in args.job or JOBS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            kind, root, paths = JOBS[job](folder, args.pages)
            if not root.is_dir():
                print(f"{job} is left out: it needs {root}, from Debian's package of that manual.")
                continue
            with nginx(root, folder) as address:
                urls = folder / "urls.txt"
                urls.write_text("".join(f"{address}/{path}\n" for path in paths))
                commands = contenders(kind, urls, args)
                report(job, [one_round(commands, args) for _ in range(args.rounds)], args)


main()
