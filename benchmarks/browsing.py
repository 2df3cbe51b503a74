"""Sort and filter a large dataset, as the web app does: python -m benchmarks.browsing [RECORDS].

It gives the CPU time of the first request for a column, which reads it, and of later ones.
"""

import json
import sys
import tempfile
import time

from webmine.store import browsing
from webmine.store.database import Store
from webmine.store.ordering import Filter, RecordOrdering
from webmine.store.schema import records


def fill(store, count):
    for start in range(0, count, 10_000):
        rows = [
            {"dataset": "books", "scope": 0, "identity": n, "key": n, "since_run": 1}
            | {"position": f"{n:09}", "data": json.dumps(book(n))}
            for n in range(start, min(start + 10_000, count))
        ]
        with store.writing() as connection:
            connection.execute(records.insert(), rows)


def book(n):
    return {"title": f"Book {n * 7919 % 1_000_003}", "price": n % 9_000 / 100, "_url": f"/{n}"}


def seconds(ordering, store, sort, *filters):
    began = time.process_time()
    order = ordering.ids("books", 1, sort, list(map(Filter.parse, filters)))
    assert browsing.page_of_records(store, "books", 50, order=order).records
    return f"{time.process_time() - began:.2f} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Store(folder) as opened:
        fill(opened, int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
        kept = RecordOrdering(opened)
        for asked in (["-price"], ["title"], ["price", "title:contains:77", "price:lt:20"]):
            print(
                *asked,
                "first:",
                seconds(kept, opened, *asked),
                "again:",
                seconds(kept, opened, *asked),
            )
