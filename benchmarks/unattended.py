"""What a crawl that nobody watches must outlast, at full size.

python -m benchmarks.unattended [hosts] [store] [hang]

hosts  reads one page from each of 10,000 hosts, with at most 1,024 files open.
store  crawls 250,000 records twice, while small crawls run one after another on the same SQLite.
hang   times a crawl whose start page never answers, with the default settings.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.cluster_hosts import NO_DELAY, STEP
from tests.support.cli import Cli
from tests.support.many_hosts import ManyHosts

HOSTS, OPEN_FILES = 10_000, 1_024
PAGES, ROWS = 250, 1_000


class Lists(BaseHTTPRequestHandler):
    """`/ROWS/PAGE` has that many rows, whose values change with `edition`."""

    edition = 0

    def do_GET(self):
        if self.path == "/hang":
            threading.Event().wait()
        rows = 0 if self.path == "/robots.txt" else int(self.path.split("/")[1])
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(
            "".join(f"<li>{self.path} {n} {self.edition}" for n in range(rows)).encode()
        )

    def log_message(self, *_):
        pass


def serve_lists():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Lists)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def start(folder, name, urls, *words):
    (folder / f"{name}.json").write_text(json.dumps({"scraping": [STEP | {"url": urls}]}))
    command = [sys.executable, "-m", "webmine", "crawl", "generic", "-a", f"config={name}.json"]
    with (folder / f"{name}.log").open("w") as log:
        return subprocess.Popen(
            [*command, "-O", f"{name}.jsonl", *words],
            cwd=folder,
            env=os.environ | {"WEBMINE_STORE": str(folder / "store.sqlite")},
            stderr=log,
        )


def check(folder, name, code, records):
    output = folder / f"{name}.jsonl"
    if code or output.read_bytes().count(b"\n") != records:
        raise SystemExit(f"{name} exited with {code}:\n{(folder / f'{name}.log').read_text()}")


def hosts(folder):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # the server listens on each address
    with ManyHosts(HOSTS) as many:
        began = time.monotonic()
        result = many.crawl(Cli(folder), OPEN_FILES)
    if result.returncode or len(set(result.stdout.splitlines())) != HOSTS:
        raise SystemExit(f"The crawl exited with {result.returncode}:\n{result.stderr}")
    print(f"{HOSTS:,} hosts read in {time.monotonic() - began:.0f} s")


def store(folder):
    root = serve_lists()
    for edition in range(2):
        Lists.edition, times = edition, []
        large = start(folder, "large", f"{root}/{ROWS}/[1-{PAGES}]", *NO_DELAY)
        try:
            while large.poll() is None:
                began = time.monotonic()
                check(folder, "small", start(folder, "small", f"{root}/5/1", *NO_DELAY).wait(), 5)
                times.append(time.monotonic() - began)
        finally:
            large.kill()
        check(folder, "large", large.returncode, PAGES * ROWS)
        print(
            f"{PAGES * ROWS:,} records in {sum(times):.0f} s, beside {len(times)} small runs "
            f"of {min(times):.0f} to {max(times):.0f} s"
        )


def hang(folder):
    began = time.monotonic()
    code = start(folder, "hang", f"{serve_lists()}/hang").wait()
    print(f"A start page that hangs: exit code {code} after {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hosts, store, hang)}
    if unknown := set(sys.argv[1:]) - set(parts):
        raise SystemExit(f"There is no part {min(unknown)}. There are: {', '.join(parts)}.")
    for chosen in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[chosen](Path(temporary))
