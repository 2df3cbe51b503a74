"""Time and memory of the way into a data frame and into each database, at two sizes.

python -m benchmarks.tables [RECORDS]

Each job runs in a process of its own, with a tenth of the records and then with all (default:
a million). "frame" is a whole crawl of a loopback API. A database is replaced, and then updated
by key.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import webmine
from tests.support.servers import PostgreSQL
from webmine.databases.loading import open_table
from webmine.exporters.files import parse_target, write_records
from webmine.exporters.shapes import TypedRecords, shapes_of
from webmine.values.columns import Column

ROWS_A_PAGE = 1_000
COLUMNS = [
    Column("id", "integer"),
    Column("title"),
    Column("price", "price"),
    Column("day", "date"),
]


def records(start, stop):
    for n in range(start, stop):
        yield {"id": n, "title": f"Book {n}", "price": n % 900 / 10, "day": "2027-03-04"}


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.path[1:]) * ROWS_A_PAGE if self.path[1:].isdigit() else 0
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(list(records(start, start + ROWS_A_PAGE))).encode())

    def log_message(self, *_):
        pass


def to_frame(count):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/[1-{count // ROWS_A_PAGE}]"
    config = {"key": "id", "scraping": [{"url": url, "extractor": "json"}]}
    settings = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False}
    assert len(webmine.crawl(config, settings=settings, progress=False).to_pandas()) == count


def to_database(count, target):
    write_records(target, records(0, count), COLUMNS, title="books")
    newer = lambda: records(count // 2, count + count // 2)  # noqa: E731
    location, format = parse_target(target)
    with open_table(format, location, "books") as writer:
        writer.update(TypedRecords("books", shapes_of(COLUMNS, newer()), newer, ["id"]))
        assert writer.count() == count + count // 2
        writer.commit()


def measure(count, target):
    """Return the CPU seconds and the peak megabytes, without those of a PostgreSQL server."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.tables", str(count), target.format(folder)]
        job = subprocess.Popen(command, env=os.environ | {"WEBMINE_STORE": folder})
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        raise SystemExit(f"{target} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(count):
    server = PostgreSQL()
    try:
        for target in ("frame", "{}/x.sqlite", "{}/x.duckdb", server.new_database()):
            small, large = measure(count // 10, target), measure(count, target)
            name = target.partition(":")[0].rpartition(".")[2]
            print(
                f"{name}: {large[0]:.0f} CPU s and {large[1]:.0f} MB; "
                f"{large[0] / small[0]:.1f} and {large[1] / small[1]:.1f} times a tenth's",
                flush=True,
            )
    finally:
        server.close()


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    if not sys.argv[2:]:
        main(size)
    elif sys.argv[2] == "frame":
        to_frame(size)
    else:
        to_database(size, sys.argv[2])
