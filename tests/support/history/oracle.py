"""Check the news, as a reader of `webmine changes` gets them, against what truly happened."""

from collections import Counter

# From this many missing records on, a loss may wait for confirmation though their pages are gone.
MASS_LOSS = 5


class Oracle:
    """Collects `false` and `lost` news, and counts the true news by kind."""

    def __init__(self, catalogue, layout):
        self._catalogue, self._layout = catalogue, layout
        self.false, self.lost, self.counts = [], [], Counter()
        # The records that the news so far add up to, and the highest values that they have told.
        self._told, self._highest, self._gone = Counter(), {}, set()
        self._clean_runs_waited = Counter()

    def hear(self, changes):
        for change in changes:
            if cause := self._why_false(change):
                self.false.append(f"{cause}: {change}")
            else:
                self.counts[change.kind] += 1
        for change in changes:
            if change.old:
                self._told[self._values(change.old)] -= 1
            if change.kind == "removed" and self._layout.key:
                self._gone.add(change.old["sku"])
            if change.new:
                self._told[self._values(change.new)] += 1
                for name in self._layout.columns:
                    self._raise(change.new["sku"], name, change.new[name])

    def check_stored(self, records):
        stored = Counter(map(self._values, records))
        if stored != +self._told:
            differing = (stored - self._told) + (self._told - stored)
            self.false.append(f"the news do not add up to the records: {list(differing)}")
            self._told = stored

    def check_nothing_is_lost(self, held, doubt_was_told):
        """After a clean run. A removal may wait if the run says so, and has no proof for it."""
        true = Counter(self._values(vars(p) | {"sku": p.sku}) for p in self._catalogue.products)
        self.lost += [f"never told: {values}" for values in true - self._told]
        stale = self._told - true
        self._clean_runs_waited = Counter({v: self._clean_runs_waited[v] + 1 for v in stale})
        may_wait = doubt_was_told and (not self._layout.has_links or len(stale) >= MASS_LOSS)
        for values, runs in self._clean_runs_waited.items():
            if (runs == 1 and not may_wait) or runs > 2 or held < len(stale):
                self.lost.append(f"still stored after {runs} clean runs: {values}")
            elif runs == 1:
                self.counts["removals that waited"] += 1

    def _why_false(self, change):
        if change.kind == "removed":
            product = self._catalogue.get(change.old["sku"])
            if product is None:
                return ""
            is_current = self._values(change.old) == self._values(
                vars(product) | {"sku": product.sku}
            )
            return "it is still there" if self._layout.key or is_current else ""
        sku, versions = change.new["sku"], self._catalogue.versions.get(change.new["sku"])
        if versions is None or change.new["name"] != versions[0].name:
            return "there never was such a product"
        if sku in self._gone:
            return "it was told as removed"
        for name in self._layout.columns:
            value, highest = change.new[name], self._highest.get((sku, name))
            if value is None and highest is None and name == "stock":
                self.counts["new records whose page was not read"] += 1
            elif value not in [getattr(version, name) for version in versions]:
                return f"it never had this {name}"
            elif highest is not None and value < highest:
                return f"its {name} went back"
        if change.old and self._values(change.old) == self._values(change.new):
            return "nothing changed"
        return ""

    def _raise(self, sku, name, value):
        if value is not None:
            self._highest[sku, name] = max(self._highest.get((sku, name), 0), value)

    def _values(self, record):
        return (record["sku"], *(record[name] for name in self._layout.columns))
