"""Measure whether fields that a real redesign has dropped are reported as gone.

    python -m benchmarks.repair_gone CASE...

A CASE is a folder with `old.html.gz`, `new.html.gz`, the `config.json` of the old page, and a
`truth.json` with the new page's records. Each field in turn is taken out of the new page: from its
markup, its attributes and its scripts. The repair must then leave that field empty.
"""

import gzip
import json
import logging
import sys
from collections import Counter
from pathlib import Path

from webmine import Page, load
from webmine.config.validation import as_list
from webmine.drift.examining import examine
from webmine.drift.profile import profile_of_pages
from webmine.drift.proposal import propose
from webmine.page.text import visible_text


def page_of(folder, truth, age):
    body = gzip.decompress((folder / f"{age}.html.gz").read_bytes())
    return Page(f"http://site.example{truth[age]['path']}", body, truth[age]["encoding"])


def plain(text):
    return "".join(text.split()).casefold()


def without(page, values, are_links):
    """Return the page with none of the values. An element that held one goes, unless it links."""
    root, wanted = Page(page.url, page.body, page.decoded.codec).root, set(map(plain, values))
    for node in reversed(root.css("script, meta, title")):
        node.decompose()
    for node in reversed(root.css("body *")):
        for name, value in node.attributes.items():
            if value and plain(value) in wanted:
                del node.attrs[name]
        if not are_links and len(node.text()) < 20_000 and plain(visible_text(node)) in wanted:
            for inner in [n for n in node.traverse(include_text=True) if n.tag == "-text"]:
                inner.decompose()
            if node.tag not in ("a", "td") and not node.css_first("a"):
                node.decompose()
    return Page(page.url, root.html.encode(errors="replace"), "utf-8", forced_encoding="utf-8")


def trials(folder):
    truth = json.loads((folder / "truth.json").read_bytes())
    rules = load(json.loads((folder / "config.json").read_bytes()))
    history = [profile_of_pages(rules, {"0": [page_of(folder, truth, "old")]})]
    new = page_of(folder, truth, "new")
    for field in (field.field for field in rules.first_steps[0].fields):
        values = [str(v) for r in truth["new"]["records"] for v in as_list(r.get(field)) if v]
        page = without(new, values, field in truth["links"])
        proposal = propose(rules, history, lambda *_, page=page: [page])
        read = [r[field] for r in proposal.rules.extract(page, typed=False) if r[field]]
        change = next((c for c in proposal.changes if c.name == field), None)
        if not read:
            outcome = "left empty"
        else:
            outcome = "filled, sure" if change is None or change.is_confident else "filled, unsure"
        is_noticed = True
        if truth["kind"] == "intact":
            is_noticed = bool(examine(rules, history, profile_of_pages(rules, {"0": [page]})))
        if read or not is_noticed:
            confidence = round(change.confidence, 2) if change else "kept"
            print(
                folder.name,
                field,
                outcome,
                confidence,
                f"noticed: {is_noticed}",
                f"{read[:2]!s:.150}",
            )
        yield outcome


def main(folders):
    logging.disable(logging.WARNING)
    if not folders:
        print(__doc__)
        return
    print(dict(Counter(outcome for folder in folders for outcome in trials(Path(folder)))))


if __name__ == "__main__":
    main(sys.argv[1:])
