"""Deploy to the Scrapyd nodes in scrapy.cfg, and share crawls among them.

webmine cluster deploy
webmine cluster run generic -a config=books.json --workers 4 --wait
webmine cluster status
webmine cluster stop RUN
"""

import argparse
import sys
import time
from collections.abc import Collection
from functools import partial
from typing import Any

from webmine.cluster import all_nodes
from webmine.cluster.eggs import build_egg
from webmine.cluster.planning import run_of_job
from webmine.cluster.scrapyd import Node, NodeError, ScrapydJob
from webmine.cluster.targets import project_folder, read_targets
from webmine.commands import cluster_run
from webmine.commands.actions import add_action, add_repeatable
from webmine.commands.display import note, print_json_lines, print_table
from webmine.errors import Exit, InputError
from webmine.terminal import print_error
from webmine.wording import plural


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        action = add_action(actions, name, purpose)
        add_repeatable(action, "--node", metavar="NAME", help="only this node (may be repeated)")
        return action

    deploy = add("deploy", "pack this project with its configs, and send it to every node")
    deploy.add_argument(
        "--version", metavar="TEXT", help="names what is deployed (default: the time)"
    )
    cluster_run.configure(add("run", "start, join or resume a run, on the least busy nodes"))
    add("status", "show which nodes are up, and what they run")
    stop = add("stop", "stop workers, so that their run can be resumed")
    which = stop.add_mutually_exclusive_group(required=True)
    which.add_argument("run", nargs="?", metavar="RUN", help="a run's name, or a job's id")
    which.add_argument("--all", action="store_true", help="every job of the project")
    stop.add_argument("--kill", action="store_true", help="do not let them finish their pages")


def run(args: argparse.Namespace) -> int:
    nodes = [Node(target) for target in read_targets(project_folder(), args.node)]
    actions = {"deploy": _deploy, "run": cluster_run.run, "status": _status, "stop": _stop}
    return actions[args.action](args, nodes)


def _deploy(args: argparse.Namespace, nodes: list[Node]) -> int:
    version = args.version or str(int(time.time()))
    deploy = partial(Node.deploy, version=version, egg=build_egg(project_folder()))
    done, errors = all_nodes.ask_all(nodes, deploy)
    for node, spiders in done.items():
        note(f"{node.name}: deployed version {version}, with {plural(spiders, 'spider')}")
    for node, newest in all_nodes.ask_all(done, Node.version)[0].items():
        if (
            args.version
            and newest
            and _without_punctuation(newest) != _without_punctuation(version)
        ):
            errors[node] = NodeError(f"{node.name}: jobs still run {newest}, which sorts later")
    return _print_errors(errors.values())


def _status(args: argparse.Namespace, nodes: list[Node]) -> int:
    states, errors = all_nodes.ask_all(nodes, _state_of)
    rows = [
        {"node": node.name, "url": node.target.url, "up": node in states}
        | states.get(node, dict.fromkeys(("version", "pending", "running", "finished", "jobs")))
        for node in nodes
    ]
    if sys.stdout.isatty():
        names = ("node", "url", "up", "version", "running", "pending", "finished")
        print_table(names, ([row[name] for name in names] for row in rows))
        jobs = [(node.name, *job.values()) for node in states for job in states[node]["jobs"]]
        if jobs:
            print()
            print_table(("node", "run", "job", "spider", "state"), jobs)
    else:
        print_json_lines(rows)
    return _print_errors(errors.values())


def _state_of(node: Node) -> dict[str, Any]:
    load = node.load()
    jobs = [{"run": run_of_job(job.id), **job._asdict()} for job in _active_jobs(node)]
    return {"version": node.version(), **load, "jobs": jobs}


def _stop(args: argparse.Namespace, nodes: list[Node]) -> int:
    def cancel(node: Node) -> list[str]:
        # Pending jobs are cancelled first, so none starts in the slot that a running one frees.
        ids = [j.id for j in _active_jobs(node) if args.all or args.run in (j.id, run_of_job(j.id))]
        for job_id in ids:
            node.cancel(job_id, args.kill)
        return ids

    cancelled, errors = all_nodes.ask_all(nodes, cancel)
    cancelled = {node: ids for node, ids in cancelled.items() if ids}
    if not cancelled and not errors and not args.all:
        raise InputError(f'no node has a worker of "{args.run}"; see `webmine cluster status`')
    for node, ids in cancelled.items():
        note(f"{node.name}: stopping {plural(len(ids), 'worker')}")
    lost = all_nodes.wait_for(cancelled)
    lost_code = _print_errors(lost)
    if cancelled and not lost:
        names = {run_of_job(job_id) for ids in cancelled.values() for job_id in ids}
        name = names.pop() if len(names) == 1 and None not in names else "NAME"
        note(f"Stopped. `webmine cluster run` with the same arguments and -a run={name} resumes.")
    return _print_errors(errors.values()) or lost_code


def _active_jobs(node: Node) -> list[ScrapydJob]:
    return [job for job in node.jobs() if job.state != "finished"]


def _without_punctuation(version: str) -> str:
    """Scrapyd replaces the punctuation in a version."""
    return "".join(filter(str.isalnum, version))


def _print_errors(errors: Collection[NodeError]) -> int:
    for error in errors:
        print_error(str(error))
    return Exit.FAILED if errors else Exit.DONE
