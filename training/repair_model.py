"""Train `repair_field`, the model that tells whether a new column is an old field.

    python -m training.repair_model CORPORA webmine/learning/models

Real redesigns are few, so it also learns from two things that lie on either side of them. The pages
of two sites of one sort share nothing but their meaning. A page that `benchmarks/` has rewritten
shares nearly everything with its original. In some cases the right column is taken out, so that the
model learns what a field that is gone looks like.
"""

import gc
import json
import logging
import random
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks import repair_sites as rewritten
from benchmarks.repair_redesigns import REDESIGNS, can_drop, drop
from training.repair_sites import (
    RIGHT,
    SET_ASIDE,
    bag_of,
    column_f1,
    labelled_sites,
    step_for,
    true_spans,
    true_values,
)
from webmine.config.validation import as_list
from webmine.drift.repair.baseline import MAX_RECORDS, Baseline, selected
from webmine.drift.repair.column_cache import ColumnCache
from webmine.drift.repair.column_features import ColumnFeatures
from webmine.drift.repair.evidence import WEIGHTS
from webmine.drift.repair.layout import TextLayout, spans_of
from webmine.drift.repair.matching import MODEL, Matcher, is_unchanged
from webmine.page.selector_terms import sample_evenly
from webmine.rules import Rules
from webmine.training.boosting import Boosting, Sample, fit
from webmine.values.conventions import Conventions

REAL_WEIGHT, GONE_WEIGHT = 3.0, 0.3
# How many pages of each sort are paired, and with how many others if they are of a sort that real
# redesigns are. Each benchmark page is rewritten REWRITES times.
POOL_SIZE, PARTNERS, REWRITES = 28, 2, 4
REAL_SORTS = ("register", "search")
# A column with this F1 is the field in part, so it goes when the field is taken out.
OVERLAPPING = 0.3

_RISING = """score, lead, lead without position, lead over variants, current, fill, named form"""
SETTINGS = Boosting(
    trees=350,
    depth=4,
    rate=0.05,
    min_rows=25,
    feature_share=0.35,
    trends={name: 1 if weight > 0 else -1 for name, weight in WEIGHTS.items()}
    | dict.fromkeys(_RISING.split(", "), 1)
    | dict.fromkeys(("claim", "in outlying", "part of another"), -1),
)


def samples_of(baseline, spans, truth, site, weight, case):
    """Yield the finalists of each field among the `spans`. An empty truth says that it is gone."""
    baseline.known.pair(spans)
    compared = sample_evenly(spans, MAX_RECORDS)
    cache = ColumnCache(compared, baseline.column_cache)
    matcher = Matcher(baseline.column_cache, cache, baseline.known, Conventions())
    for field in baseline.fields:
        old = baseline.features.get(field.field)
        if field.field not in truth or not (old and old.fill):
            continue
        evidence = matcher.evidence_for(field, old)
        read = baseline.current_column(field, cache)
        current = ColumnFeatures(read) if any(read) else None
        if current and is_unchanged(evidence, current):
            continue
        wanted, share = bag_of(truth[field.field]), len(compared) / len(spans)
        contenders = matcher.contenders(field, evidence, current)
        scores = {entry: column_f1(entry.column.column, wanted, share) for entry in contenders}
        variants = [("as it is", contenders, weight)]
        if right := [entry for entry in contenders if scores[entry] >= OVERLAPPING]:
            others = [c for c in contenders if not any(_overlaps(c, each) for each in right)]
            variants.append(("taken out", others, weight * GONE_WEIGHT))
        for variant, offered, variant_weight in variants:
            for entry in matcher.finalists(field, evidence, offered):
                label = (*case, field.field, variant if wanted else "dropped", entry.column.example)
                yield Sample(dict(entry.row), scores[entry] >= RIGHT, site, variant_weight, label)


def _overlaps(one, other):
    cells = [(a, b) for a, b in zip(one.column.column, other.column.column, strict=True) if a and b]
    shared = sum(
        any(x.text in y.text or y.text in x.text for x in a[:3] for y in b) for a, b in cells
    )
    return 2 * shared > sum(map(bool, one.column.column))


def pair_samples(old, new, weight, sort):
    step = Rules({"scraping": [old.step]}).first_steps[0]
    baseline = Baseline(step, step, [old.layout.page], ())
    spans = spans_of(new.layout, selected(new.layout, new.step.get("selector")))
    spans = [span for span in spans if span.end > span.start]
    if baseline.spans and spans:
        case = (sort, f"{old.name} > {new.name}")
        yield from samples_of(baseline, spans, true_values(new), new.site, weight, case)


def with_steps(sites):
    """Return the sites for whose labels rules can be written."""
    found = []
    for site in sites:
        site.step = site.step or step_for(site)
        found += [site] if site.step else []
    return found


def real_samples(sites):
    """Each real redesign is learned from in both directions."""
    sites = with_steps(site for site in sites if site.name.endswith((" old", " new")))
    by_name = {site.name: site for site in sites}
    for old in sites:
        new = by_name.get(old.name.removesuffix(" old") + " new")
        if new and old.name.endswith(" old"):
            yield from pair_samples(old, new, REAL_WEIGHT, "real")
            yield from pair_samples(new, old, REAL_WEIGHT, "reversed")


def other_site_samples(sites):
    pools = defaultdict(list)
    for site in sites:
        pools[site.pool].append(site)
    for name, whole in pools.items():
        random.Random(1).shuffle(whole)
        pool = []
        for new in whole[:POOL_SIZE]:
            pool += with_steps([new])
            for old in pool[-1 - (PARTNERS if name in REAL_SORTS else 1) : -1] if new.step else ():
                if old.site != new.site:
                    yield from pair_samples(old, new, 1.0, f"other {new.pool}")


def rewritten_samples(corpora):
    folders = [corpora / name for name in ("lists", "lists-more", "detail")]
    for name, files in rewritten.sources(folders):
        sites = [] if SET_ASIDE.fullmatch(name) else rewritten.sites_of(name, files[:6], seed=1)
        for site in sites[:1]:
            generator = random.Random(name)
            for _ in range(REWRITES):
                yield from _rewritten_samples(site, generator)


def _rewritten_samples(site, generator):
    data, redesign = generator.choice([*rewritten.DATA, "new"]), generator.choice(list(REDESIGNS))
    # Half of the time, a site of detail pages has a single one.
    count = generator.choice([1, None])
    old = [rewritten.page_of(*tree) for tree in site.trees("same")[:count]]
    trees = site.trees(data)[:count]
    records = [r for tree in trees for r in site.css.extract(rewritten.page_of(*tree), typed=False)]
    step = site.css.first_steps[0]
    truth = {
        field.field: [str(v) for record in records for v in as_list(record[field.field]) if v]
        for field in step.fields
        if not field.data and not field.regex
    }
    truth = {name: values for name, values in truth.items() if values}
    marked = {name for _, root in trees for tag in root.walk() for name in tag.fields}
    names = [n for n in truth if n in marked and all(can_drop(root, n) for _, root in trees)]
    seed, dropped = generator.random(), generator.choice(names or [None])
    for change in REDESIGNS[redesign]:
        for _, root in trees:
            change(root, dropped if change is drop else seed)
    layouts = [TextLayout(rewritten.page_of(*tree)) for tree in trees]
    spans = [layout.whole_page() for layout in layouts]
    if site.kind == "list" and truth:
        spans = true_spans(layouts[0], truth)
    if dropped and drop in REDESIGNS[redesign]:
        contents = bag_of(text for span in spans for text in span.contents)
        is_elsewhere = 2 * len(bag_of(truth[dropped]) & contents) > len(set(truth.pop(dropped)))
        truth |= {} if is_elsewhere else {dropped: []}
    baseline = Baseline(step, step, old, ())
    if baseline.spans and spans:
        case = (f"rewritten {site.kind}", f"{site.name} {data} {redesign} {seed:.3f}")
        yield from samples_of(baseline, spans, truth, site.name, 1.0, case)


def answerable(samples):
    """Leave out the fields that no column holds, which mostly have their records cut wrongly."""
    answered = {sample.case[:3] for sample in samples if sample.is_right}
    return [s for s in samples if s.case[:3] in answered or s.case[3] == "dropped"]


def write_model(samples, folder):
    fitted = fit(samples, SETTINGS)
    text = json.dumps(fitted.document, separators=(",", ":"))
    (folder / f"{MODEL}.json").write_text(f"{text}\n", encoding="utf-8")
    return fitted


def main(corpora, folder):
    logging.disable(logging.WARNING)
    gc.set_threshold(100_000)
    sites = labelled_sites(corpora)
    samples = [*real_samples(sites), *other_site_samples(sites), *rewritten_samples(corpora)]
    write_model(answerable(samples), folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
