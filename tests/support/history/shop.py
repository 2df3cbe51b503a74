"""The simulated shop on a real server, and real crawls of it, each with faults of its own."""

import subprocess
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field

from tests.support.cli import NO_DELAY
from tests.support.history.faults import Faults
from tests.support.site import Reply
from webmine.store.database import Store
from webmine.store.history import changes_of, current_records
from webmine.store.runs import StoredRun, find_run


@dataclass
class Crawl:
    """One process. The server holds its requests from number `held_from` on, until `go` is set."""

    name: str
    faults: Faults
    held_from: int | None = None
    requests: int = 0
    shifted: set = field(default_factory=set)
    process: subprocess.Popen | None = None
    is_held: threading.Event = field(default_factory=threading.Event)
    go: threading.Event = field(default_factory=threading.Event)

    def has_ended(self, seconds):
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None


@dataclass
class Outcome:
    """How a crawl ended, its news if it entered the history, and the stored records after it."""

    code: int
    out: str
    err: str
    run: StoredRun
    changes: list
    stored: list

    @property
    def news(self):
        return sorted((each.kind, (each.new or each.old)["sku"]) for each in self.changes)


class SimulatedShop:
    def __init__(self, site, cli, store, layout, catalogue, sends_etags=False):
        self.site, self.cli, self.layout, self.catalogue = site, cli, layout, catalogue
        self._store, self._sends_etags = store, sends_etags
        self.crawls = {}
        site.fallback = self._answer
        cli.env["WEBMINE_STORE"] = store
        cli.write("shop.json", layout.config(site.root))

    def crawl(self, faults=None, *words, name=None):
        return self.finish(self.start(faults, *words, name=name))

    def start(self, faults=None, *words, name=None, held_from=None):
        """With `held_from`, return once the crawl waits for the request of that number."""
        agent = f"crawl-{len(self.crawls) + 1}"
        self.crawls[agent] = crawl = Crawl(name or agent, faults or Faults(), held_from)
        command = ["crawl", "generic", "-a", "config=shop.json", "-a", f"run={crawl.name}", *words]
        command += [*NO_DELAY, "-s", f"USER_AGENT={agent}", "-s", "RETRY_ENABLED=0"]
        crawl.process = self.cli.start(*command)
        while held_from and not (crawl.is_held.is_set() or crawl.has_ended(0.01)):
            pass
        return crawl

    def finish(self, crawl):
        crawl.go.set()
        out, err = crawl.process.communicate(timeout=240)
        code = crawl.process.returncode
        assert "Traceback" not in err, err
        with Store(self._store) as store:
            run = find_run(store, "shop", crawl.name)
            changes = list(changes_of(store, run.id)) if run.in_history else []
            return Outcome(code, out, err, run, changes, list(current_records(store, "shop")))

    def _answer(self, hit):
        crawl = self.crawls[hit.headers["User-Agent"]]
        crawl.requests += 1
        if crawl.held_from is not None and crawl.requests >= crawl.held_from:
            crawl.is_held.set()
            crawl.go.wait(120)
        if hit.target in crawl.faults.shifts.keys() - crawl.shifted:
            crawl.shifted.add(hit.target)
            self._shift(crawl.faults.shifts[hit.target], hit.target)
        products = self.catalogue.products
        reply = crawl.faults.reply(hit.target, self.layout, self.site.root, products)
        if not self._sends_etags or reply.status != 200:
            return reply
        tag = f'"{zlib.crc32(reply.body.encode())}"'
        if hit.headers.get("If-None-Match") == tag:
            return Reply("", 304, {"ETag": tag})
        return Reply(reply.body, headers={**reply.headers, "ETag": tag})

    def _shift(self, kind, target):
        """Change a page that has been read, so that rows move past the start of this one."""
        if kind == "insertion":
            self.catalogue.add(at_front=True)
            return
        lists = self.layout.lists(self.catalogue.products)
        first_page = lists.get(target.rstrip("0123456789") + "1") or self.catalogue.products
        self.catalogue.delete(first_page[len(first_page) // 2])
