"""Crawl the changing shop again and again, with faults, kills and overlapping runs."""

import random
import signal
import time
from collections import Counter

from tests.support.history.catalogue import Catalogue
from tests.support.history.faults import draw_faults
from tests.support.history.layouts import LAYOUTS
from tests.support.history.oracle import Oracle
from tests.support.history.shop import SimulatedShop

# A list that is short in three runs in a row counts as confirmed, so faults pause before that.
MOST_FAULTY_RUNS_IN_A_ROW = 2
SECONDS_FOR_THE_JOURNAL = 0.6


class Simulation:
    """The seed chooses the layout, the site's life and the faults; not the order of requests."""

    def __init__(self, seed, site, cli, store):
        self._chance = chance = random.Random(seed)
        self.layout_name = list(LAYOUTS)[seed % len(LAYOUTS)]
        self._layout = layout = LAYOUTS[self.layout_name]
        self._catalogue = Catalogue(chance, newest_first=chance.random() < 0.5)
        self._shop = SimulatedShop(site, cli, store, layout, self._catalogue, chance.random() < 0.5)
        self._killed, self._heard = [], set()
        self.oracle = Oracle(self._catalogue, layout)
        self.events, self.log = Counter(), []

    def run(self, runs):
        self._clean_run()
        faulty = 0
        while (left := runs - len(self._shop.crawls)) > 1:
            self._catalogue.pass_a_day()
            if faulty == MOST_FAULTY_RUNS_IN_A_ROW or self._chance.random() < 0.3:
                faulty = 0
                self._clean_run()
            else:
                faulty += 1
                self._unclean_run(may_overlap=faulty == 1 and left > 2)
        self._clean_run()
        return self

    def _unclean_run(self, may_overlap):
        kinds = ["faulty"] * 5 + ["killed"] + ["overlapping"] * 2 * may_overlap
        kind = self._chance.choice(kinds + ["resumed"] * 3 * bool(self._killed))
        self.events[kind] += 1
        getattr(self, f"_{kind}_run")()

    def _clean_run(self):
        self.events["clean"] += 1
        done = self._finish(self._shop.start(), codes=(0, 4))
        held = done.run.details.get("held", 0)
        self.oracle.check_nothing_is_lost(held, "later runs confirm" in done.err)
        self._log_findings()

    def _faulty_run(self):
        self._finish(self._shop.start(self._faults()))

    def _killed_run(self):
        """It dies at a request, or at some moment after its last, as it writes the history."""
        if self._chance.random() < 0.5:
            crawl = self._start_and_hold(None)
            time.sleep(SECONDS_FOR_THE_JOURNAL)
        else:
            crawl = self._shop.start(held_from=self._fewest_requests())
            crawl.go.set()
            crawl.has_ended(self._chance.uniform(0, 0.2))
        crawl.process.kill()
        self._finish(crawl, codes=(-signal.SIGKILL, 0, 4))
        self._killed.append(crawl.name)

    def _resumed_run(self):
        name = self._killed.pop(self._chance.randrange(len(self._killed)))
        self._finish(self._shop.start(name=name))

    def _overlapping_run(self):
        """The site changes between the starts of two runs, and either may end first."""
        faults = [None, self._faults() if self._chance.random() < 0.5 else None]
        self._chance.shuffle(faults)
        both = []
        for each in faults:
            both.append(self._start_and_hold(each))
            self._catalogue.pass_a_day()
        self._chance.shuffle(both)
        # A fault can end a crawl before the request that would have held it.
        for crawl in sorted(both, key=lambda crawl: not crawl.has_ended(0)):
            self._finish(crawl)

    def _faults(self):
        return draw_faults(self._chance, self._layout, self._catalogue.products)

    def _fewest_requests(self):
        products = self._catalogue.products
        return len(self._layout.lists(products)) + len(products) * self._layout.reads_details

    def _start_and_hold(self, faults):
        return self._shop.start(faults, held_from=self._chance.randint(2, self._fewest_requests()))

    def _finish(self, crawl, codes=(0, 3, 4)):
        done = self._shop.finish(crawl)
        self.log.append(
            f"{crawl.name}, held from {crawl.held_from}, with {crawl.faults}: "
            f"exit {done.code}\n{done.err}"
        )
        assert done.code in codes, self.log[-1]
        if done.run.in_history and done.run.id not in self._heard:
            self._heard.add(done.run.id)
            self.oracle.hear(done.changes)
        self.oracle.check_stored(done.stored)
        self._log_findings()
        return done

    def _log_findings(self):
        findings = (f"WRONG {each}" for each in self.oracle.false + self.oracle.lost)
        self.log += [line for line in findings if line not in self.log]
