"""`webmine cluster run`: start the workers of one run on the nodes."""

import argparse
import re
import shlex
import time
from collections import defaultdict

from webmine import counters
from webmine.assignments import parse_assignments
from webmine.cluster import all_nodes, planning
from webmine.cluster.scrapyd import Node, NodeError, ScrapydJob
from webmine.commands.actions import add_repeatable
from webmine.commands.display import note
from webmine.commands.store_argument import add_store_option, open_store
from webmine.errors import Exit, InputError, WebmineError
from webmine.store import runs
from webmine.store.database import Store
from webmine.store.location import STORE_VARIABLE, is_server, store_location
from webmine.terminal import print_error
from webmine.wording import plural

MAX_WORKERS = 1_000
# How long to watch for the run to begin, while its jobs may be waiting for a free slot.
SECONDS_TO_BEGIN = 30.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spider", metavar="SPIDER", help="generic, feeds, poll or focused")
    for flags, kind in ((["-a"], "a spider argument"), (["-s", "--set"], "a Scrapy setting")):
        add_repeatable(parser, *flags, metavar="NAME=VALUE", help=f"{kind} (may be repeated)")
    parser.add_argument(
        "--workers", type=int, metavar="N", help="processes to start (default: one a node)"
    )
    parser.add_argument(
        "--wait", action="store_true", help="wait for the run's end, and exit as it does"
    )
    add_store_option(parser)


def run(args: argparse.Namespace, nodes: list[Node]) -> int:
    arguments, settings = parse_assignments("-a", args.a), parse_assignments("-s", args.set)
    name = arguments["run"] = planning.check_run_name(arguments.get("run") or runs.new_name())
    arguments = planning.portable_arguments(args.spider, arguments)
    most = 1 if args.spider == "focused" else MAX_WORKERS
    if args.workers is not None and not 1 <= args.workers <= most:
        allowed = f"1 to {most:,}" if most > 1 else "1"
        raise InputError(f"--workers: the {args.spider} spider takes {allowed}")
    args.store = settings.get(STORE_VARIABLE) or args.store
    with _shared_store(args) as store:
        settings[STORE_VARIABLE] = store.location
        loads = _loads(nodes)
        workers = args.workers or min(len(loads), most)
        by_name = {node.name: node for node in nodes}
        started: defaultdict[Node, list[str]] = defaultdict(list)
        refused: set[Node] = set()
        for node in map(by_name.__getitem__, planning.spread(loads, workers)):
            try:
                if node not in refused:
                    job_id = planning.new_job_id(name)
                    node.schedule(args.spider, job_id, arguments, settings)
                    started[node].append(job_id)
            except NodeError as error:
                print_error(str(error))
                refused.add(node)
        for node, ids in started.items():
            note(f"{node.name}: started {plural(len(ids), 'worker')}")
        if not started:
            return Exit.FAILED
        print(name, flush=True)
        code = _follow(store, args, name, started)
    return code or (Exit.FAILED if refused else Exit.DONE)


def _shared_store(args: argparse.Namespace) -> Store:
    """Open it here, so that a wrong address is found before any job starts."""
    try:
        store = open_store(args)
        if not store.is_sqlite:
            if re.search(r"://[^/@]*:[^/]*@|password\s*=", store.location):
                note(
                    "warning: Scrapyd logs the store's URL; keep its password in ~/.pgpass instead"
                )
            return store
        store.close()
    except InputError:
        if is_server(store_location(args.store)):
            raise
    raise InputError(
        "nodes share a run through PostgreSQL: give --store postgresql://USER@HOST/DATABASE, "
        f"or set {STORE_VARIABLE}. A job on one node, by Scrapyd's schedule.json, needs none"
    )


def _loads(nodes: list[Node]) -> dict[str, int]:
    def load_of(node: Node) -> int:
        load = node.load()
        if node.version() is None:
            raise NodeError(f"{node.name}: nothing is deployed; run `webmine cluster deploy`")
        return load["running"] + load["pending"]

    loads, errors = all_nodes.ask_all(nodes, load_of)
    if not loads:
        raise WebmineError("\n".join(map(str, errors.values())))
    for error in errors.values():
        note(f"warning: left out {error}")
    return {node.name: load for node, load in loads.items()}


def _follow(store: Store, args: argparse.Namespace, name: str, ids: dict[Node, list[str]]) -> int:
    """Watch until the run has begun, or with --wait ended: Scrapyd tells no one of a failed job."""

    def find() -> runs.StoredRun | None:
        return runs.newest_named(store, args.spider, name)

    def have_finished() -> bool:
        listed, errors = all_nodes.ask_all(ids, Node.jobs)
        mine = (job for node in listed for job in listed[node] if job.id in ids[node])
        return not errors and all(job.state == "finished" for job in mine)

    deadline = time.monotonic() + SECONDS_TO_BEGIN
    while not args.wait and not have_finished():
        stored = find()
        if (stored and stored.status == "running") or time.monotonic() > deadline:
            state = "is under way" if stored and stored.status == "running" else "is queued"
            note(f'The run "{name}" {state}; `webmine runs` and `webmine cluster status` show it.')
            return Exit.DONE
        time.sleep(all_nodes.POLL_SECONDS)
    for error in all_nodes.wait_for(ids):
        note(f"warning: {error}")
    while (stored := find()) and stored.status == "running":  # workers that others have started
        time.sleep(all_nodes.POLL_SECONDS)
    jobs = [
        (node, ScrapydJob(job_id, args.spider, "finished")) for node in ids for job_id in ids[node]
    ]
    return _report(stored, jobs)


def _report(stored: runs.StoredRun | None, jobs: list[tuple[Node, ScrapydJob]]) -> int:
    has_ended_well = stored is not None and stored.status in ("done", "partial")
    troubles = 0
    for node, job in jobs:
        code, error = all_nodes.outcome_of(node, job)
        if code not in (Exit.DONE, Exit.PARTIAL):
            if error:
                troubles += 1
            cause = error or "its log tells of no end; see the log of Scrapyd itself"
            line = f"{node.name}: {cause} ({node.target.url}{node.log_path(job)})"
            note(f"{'warning' if has_ended_well else 'error'}: {line}")
    if stored is None:
        raise WebmineError("no worker has begun the run")
    if not has_ended_well:
        raise WebmineError(
            f'the run "{stored.name}" is {stored.status}: {stored.message}'.rstrip(": ")
        )
    if troubles == len(jobs):  # as when an earlier run of that name had other rules
        raise WebmineError("every worker has failed")
    counts = stored.counts
    note(
        f"{stored.dataset}: {plural(counts[counters.RECORDS_KEPT], 'record')}, "
        f"from {plural(counts[counters.PAGES_READ], 'page')}"
    )
    if stored.in_history:
        note(f"  to get them: webmine export {shlex.quote(stored.dataset)} -O FILE")
    if stored.status == "partial":
        note(f"warning: partial result: {stored.message}")
    return Exit.PARTIAL if stored.status == "partial" else Exit.DONE
