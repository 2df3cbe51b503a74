"""Run saved configs: those whose `frequency` makes them due, or those that you name.

*/5 * * * *  cd /srv/scraping && webmine run --due --quiet
webmine run books
webmine run --list

The saved configs are the web app's, or the files in --configs DIR.
"""

import argparse
import logging
import signal
import sys
import time

from webmine.alerts.outbox import send_due
from webmine.commands.display import note, print_json_lines, show_rows, shown_time
from webmine.commands.workspace_arguments import add_workspace_options, log_runs, open_dispatcher
from webmine.errors import Exit, InputError
from webmine.scheduling.dispatcher import Dispatcher
from webmine.scheduling.reports import RunReport
from webmine.scheduling.service import TICK_SECONDS
from webmine.scheduling.workspace import Workspace
from webmine.store import jobs
from webmine.terminal import print_error

# A retry that is due later than this is left to the next call.
WEBHOOK_WAIT_SECONDS = 15.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="run this config now")
    parser.add_argument("--due", action="store_true", help="run what is due, resume what was cut")
    parser.add_argument("--list", action="store_true", help="show when each config runs next")
    parser.add_argument("--quiet", action="store_true", help="print only what went wrong")
    add_workspace_options(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.names or args.due or args.list):
        raise InputError("say what to run: --due, or a config's name. --list shows them")
    log_runs(logging.WARNING if args.quiet else logging.INFO)
    ended: list[RunReport] = []
    dispatcher = open_dispatcher(args, ended.append)
    workspace = dispatcher.workspace
    with workspace.store:
        configs = workspace.library.all()
        if not configs:
            note(f"There is no config in {workspace.library.folder}; --configs DIR names another.")
        if args.list:
            _show_schedule(workspace)
            return Exit.DONE
        broken = [config for config in configs if config.problem] if args.due else []
        for config in broken:
            print_error(config.problem)
        _run_to_end(dispatcher, _queue(dispatcher, args))
        _deliver(dispatcher)
    if not ended and configs and not args.quiet:
        note("Nothing is due, or it is running elsewhere; `webmine run --list` shows the schedule.")
    if not args.quiet and not sys.stdout.isatty():
        print_json_lines(report.model_dump(mode="json") for report in ended)
    for report in ended:
        if args.quiet and report.status != "done":
            print_error(f"{report.config}: {report.status}: {report.message}")
    statuses = {report.status for report in ended}
    if statuses & {"failed", "interrupted"}:
        return Exit.FAILED
    if broken:
        return Exit.BAD_INPUT
    return Exit.PARTIAL if "partial" in statuses else Exit.DONE


def _queue(dispatcher: Dispatcher, args: argparse.Namespace) -> set[int]:
    store, library = dispatcher.workspace.store, dispatcher.workspace.library
    named = {name: library.get(name).runnable() for name in args.names}
    wanted = [jobs.enqueue(store, name, rules.document) for name, rules in named.items()]
    if args.due:
        dispatcher.queue_due(with_slack=True)
        wanted += jobs.active(store)
    return {job.id for job in wanted}


def _run_to_end(dispatcher: Dispatcher, wanted: set[int]) -> None:
    """Return when each job has ended, or when another dispatcher keeps renewing its lease."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    first_leases: dict[int, float] = {}
    try:
        while active := dispatcher.tick(wanted):
            for job in active:
                is_renewed = first_leases.setdefault(job.id, job.leased_until) < job.leased_until
                if is_renewed and not dispatcher.holds(job):
                    wanted.discard(job.id)
            time.sleep(TICK_SECONDS)
    finally:
        dispatcher.close()


def _deliver(dispatcher: Dispatcher) -> None:
    deadline = time.time() + WEBHOOK_WAIT_SECONDS
    store, webhook = dispatcher.workspace.store, dispatcher.webhook
    while True:
        times = (send_due(store), webhook.deliver_due(store) if webhook else None)
        due = min(filter(None, times), default=None)
        if due is None or due > deadline:
            return
        time.sleep(max(0, due - time.time()))


def _show_schedule(workspace: Workspace) -> None:
    rows = []
    with workspace.store.reading() as connection:
        for config in workspace.library.all():
            last = jobs.last_run_at(connection, config.name)
            about = {"name": config.name, "frequency": config.frequency}
            times = {"last_run": shown_time(last), "next_run": shown_time(config.next_run(last))}
            rows.append(about | times | {"problem": config.problem or None})
    show_rows(rows)
