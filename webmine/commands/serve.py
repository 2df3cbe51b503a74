"""Start the web app: pick records by clicking, run configs on a schedule, and get the data.

webmine serve --port 8700

It listens on this machine only. Any other --host needs a token, in WEBMINE_TOKEN or --token.
"""

import argparse
import os
import signal
import socket
from contextlib import suppress
from importlib.util import find_spec

from webmine.alerts.destinations import check_destinations
from webmine.commands.actions import add_repeatable
from webmine.commands.display import note
from webmine.commands.workspace_arguments import add_workspace_options, log_runs, open_dispatcher
from webmine.errors import InputError, MissingExtraError
from webmine.extractors.conditions import given_condition
from webmine.feeds.model import STORED_ENTRY_COLUMNS
from webmine.scheduling.confinement import TOKEN_VARIABLE
from webmine.scheduling.service import in_background
from webmine.web.access import AccessControl

DEFAULT_PORT = 8700
CLOSING_SECONDS = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=DEFAULT_PORT, help=f"default: {DEFAULT_PORT}; 0: any free one")
    add("--host", default="127.0.0.1", help="the address to listen on; default: 127.0.0.1")
    add("--token", help=f"what every request must carry; {TOKEN_VARIABLE} keeps it out of `ps`")
    purpose = "another name that the app is reached by, as behind a proxy (may be repeated)"
    add_repeatable(parser, "--allow-host", metavar="NAME", help=purpose)
    add("--no-schedule", action="store_true", help="run a config only when asked to")
    add("--poll-feeds", action="store_true", help="poll the watched feeds when they are due")
    add("--feed-alert", metavar="NAME", help="tell this destination of new feed entries")
    add("--feed-where", metavar="CONDITION", help="only of the entries that meet it")
    add_workspace_options(parser)


def run(args: argparse.Namespace) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise MissingExtraError("The web app", "web")
    import uvicorn

    from webmine.web.app import create_app

    token = args.token or os.environ.get(TOKEN_VARIABLE)
    access = AccessControl.for_address(args.host, token, args.allow_host)
    if args.feed_alert:
        check_destinations([args.feed_alert.lower()])
        given_condition(args.feed_where, STORED_ENTRY_COLUMNS)
    with _listen(args.host, args.port) as listener:
        dispatcher = open_dispatcher(args)
        workspace = dispatcher.workspace
        app = create_app(workspace, access)
        if args.feed_alert:
            options = {"--alert": args.feed_alert, "--where": args.feed_where}
            app.state.feed_tasks.alert_options = [f"{o}={v}" for o, v in options.items() if v]
        config = uvicorn.Config(
            app,
            log_level="warning",
            lifespan="off",
            http="h11",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=CLOSING_SECONDS,
        )
        log_runs()
        # Uvicorn raises a signal again once it has closed, and the crawls must be stopped first.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        note(f"webmine is at {_address_of(listener)}  (Ctrl-C stops it)")
        note(f"Configs are saved in {workspace.library.folder}")
        background = in_background(
            dispatcher, app.state.feed_tasks, not args.no_schedule, args.poll_feeds
        )
        with workspace.store, background, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise InputError(f"--port {port}: a port is a number from 0 to 65535")
    host = host.strip("[]")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        code = error.errno or 0
        cause = os.strerror(code) if code > 0 else "the name is not found"
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit this; without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
