"""Find a config's records and fields again on a site that has changed.

webmine repair books.json -o new.json   write the repaired config
webmine repair books.json --apply       replace the config, and keep the old one as books.json.1
webmine repair books.json               only show what would change

It compares the site with the config's last healthy run, or else with its snapshot. The exit code is
0 when all is mended or nothing broke, 4 when a part is gone or uncertain, and 3 when nothing could
be mended.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from webmine.commands.actions import add_repeatable
from webmine.commands.display import cell_text, note, print_json_lines
from webmine.commands.rules_argument import add_rules_argument, load_rules
from webmine.commands.settings_argument import add_settings_option, settings_of
from webmine.commands.store_argument import add_store_option, open_store
from webmine.config.files import write_json
from webmine.config.url_templates import check_web_url
from webmine.drift.profile import profile_of_pages
from webmine.drift.proposal import RepairProposal, propose
from webmine.drift.repair import RuleChange
from webmine.drift.workflow import (
    NoBaselineError,
    apply_repair,
    from_site,
    propose_repair,
    start_urls,
)
from webmine.errors import Exit, InputError
from webmine.page.urls import is_web_url
from webmine.rule_documents import self_contained
from webmine.rules import Rules
from webmine.snapshots.folder import MANIFEST, Snapshot, folder_for, snapshot_advice
from webmine.store.location import STORE_VARIABLE
from webmine.wording import plural

VALUE_WIDTH = 36


def configure(parser: argparse.ArgumentParser) -> None:
    add_rules_argument(parser)
    target = parser.add_mutually_exclusive_group()
    target.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="write the new rules here"
    )
    target.add_argument(
        "--apply", action="store_true", help="replace RULES, and keep the old version"
    )
    purpose = "a start page, if it has moved (may be repeated)"
    add_repeatable(parser, "--url", metavar="URL", help=purpose)
    add_settings_option(parser)
    add_store_option(parser)


def run(args: argparse.Namespace) -> int:
    rules = load_rules(args.rules, settings_of(args))
    source = Path(rules.source)
    is_in_place = args.apply or (args.output and args.output.resolve() == source.resolve())
    if is_in_place and not source.is_file():
        raise InputError("--apply needs rules that are a file; use -o FILE")
    proposal = _proposal(rules, args)
    for line in _report(rules, proposal):
        note(line)
    if not sys.stdout.isatty():
        print_json_lines(proposal.to_json()["changes"])
    is_repaired = any(change.outcome != "unsolved" for change in proposal.changes)
    if not is_repaired and (proposal.changes or proposal.findings):
        note("error: no repair was found, and nothing was written")
        return Exit.FAILED
    if is_in_place and is_repaired:
        backup = apply_repair(source, proposal.rules.document)
        note(f"Wrote {source}. The old version is in {backup}")
    elif args.output and not is_in_place:
        write_json(args.output, _document_for(args.output, proposal.rules))
        note(f"Wrote {args.output}")
    elif is_repaired:
        note("Nothing was written. Add -o FILE, or --apply")
    advice = snapshot_advice(rules, args.output)
    if advice and is_repaired and (is_in_place or args.output):
        note(advice)
    return Exit.DONE if proposal.passes or not is_repaired else Exit.PARTIAL


def _proposal(rules: Rules, args: argparse.Namespace) -> RepairProposal:
    settings, urls = settings_of(args), [check_web_url(url) for url in args.url]
    args.store = args.store or settings.get(STORE_VARIABLE)
    try:
        store = open_store(args)
    except InputError:
        if args.store:
            raise
    else:
        with store:
            try:
                return propose_repair(store, rules, urls=urls, settings=settings)
            except NoBaselineError:
                pass
    if not (folder_for(rules) / MANIFEST).is_file():
        raise NoBaselineError(rules.name)
    saved = Snapshot.read(folder_for(rules)).pages_by_step()
    baseline = profile_of_pages(rules, {step: saved[step] for step in saved if step in rules.steps})
    # The snapshot may be of saved files, or of a start page that the config no longer names.
    saved_urls, configured = [page.url for page in saved.get("0", ())], start_urls(rules)
    if not urls and set(configured).isdisjoint(saved_urls):
        urls = configured
    if not urls and not all(map(is_web_url, saved_urls)):
        raise InputError("the snapshot is of saved files, so name the page to repair from in --url")
    return propose(rules, [baseline], from_site(settings), starts=urls)


def _document_for(output: Path, rules: Rules) -> Any:
    """In another folder, a wrapper's file would not be found, so it goes into the config."""
    is_beside = rules.folder is not None and output.resolve().parent == rules.folder.resolve()
    return rules.document if is_beside else self_contained(rules)


def _report(rules: Rules, proposal: RepairProposal) -> Iterator[str]:
    pages = plural(proposal.pages, "page")
    if not proposal.changes and not proposal.findings:
        yield f"{rules.name}: nothing is broken on the {pages} fetched"
        return
    yield f"{rules.name}: {plural(len(proposal.changes), 'change')}, from {pages}"
    for change in proposal.changes:
        place = f"{rules.steps[change.step].place}: " if len(rules.steps) > 1 else ""
        yield ""
        yield from _lines(place, change)
    yield ""
    for finding in proposal.findings:
        yield f"warning: still unlike the healthy runs: {finding}"
    if proposal.passes:
        yield "The repaired rules pass the profile."


def _lines(place: str, change: RuleChange) -> Iterator[str]:
    outcome = {"repaired": "repaired", "gone": "gone from the site", "unsolved": "not repaired"}
    summary = outcome[change.outcome]
    if change.outcome != "unsolved":
        doubt = "" if change.is_confident else ", so check it"
        summary += f" (confidence {min(change.confidence, 0.99):.0%}{doubt})"
    yield f"{place}{change.subject}: {summary}: {change.reason}"
    for sign, keys in (("-", change.old), ("+", change.new)):
        if keys:
            yield f"  {sign} {json.dumps(keys, ensure_ascii=False)[1:-1]}"
    rows = {"when healthy": change.was, "old rule now": change.before, "new rule": change.after}
    for title, values in rows.items():
        if (change.outcome == "repaired" and change.part != "render") or (
            values and title != "new rule"
        ):
            shown = plural(values[0], "record") if values and change.part == "records" else None
            if shown:  # a repair fetches only a sample of the pages
                shown += " in all" if title == "when healthy" else " on the pages fetched"
            width = VALUE_WIDTH * (1 if values[1:] else 2)
            texts = (_short(value, width) for value in values or [None])
            yield f"    {title:<12}  {shown or ' | '.join(texts)}"


def _short(value: Any, width: int) -> str:
    text = cell_text(value)
    if len(text) <= width:
        return text
    # A list that is cut would look like a single value.
    count = f" ({plural(len(value), 'value')})" if isinstance(value, list) else ""
    return ("…" + text[1 - width :] if "://" in text[:8] else text[: width - 1] + "…") + count
