"""The options that `serve` and `run` share: where saved configs are, and how they are run."""

import argparse
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path

from webmine.commands.actions import add_repeatable
from webmine.commands.settings_argument import add_settings_option, settings_of
from webmine.commands.store_argument import add_store_option, open_store
from webmine.errors import InputError
from webmine.scheduling.confinement import (
    SECRETS_VARIABLE,
    WEBHOOK_SECRET_VARIABLE,
    WEBHOOK_VARIABLE,
    Confinement,
)
from webmine.scheduling.dispatcher import DEFAULT_PARALLEL, Dispatcher
from webmine.scheduling.reports import RunReport
from webmine.scheduling.webhook import Webhook, secret_in
from webmine.scheduling.workspace import Workspace
from webmine.store.location import FILE_NAME, STORE_VARIABLE
from webmine.terminal import printable


def add_workspace_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="the data folder; default: beside the store")
    add("--configs", type=Path, metavar="DIR", help="default: configs/ in the data folder")
    add_store_option(parser)
    purpose = f"a variable that configs may use as ${{env:NAME}}; also {SECRETS_VARIABLE}=A,B"
    add_repeatable(parser, "--secret", metavar="NAME", help=purpose)
    add("--webhook", metavar="URL", help=f"gets changes and failures; also {WEBHOOK_VARIABLE}")
    add(
        "--parallel",
        type=int,
        default=DEFAULT_PARALLEL,
        metavar="N",
        help=f"the most runs at a time; default: {DEFAULT_PARALLEL}",
    )
    add_settings_option(parser)


def open_dispatcher(
    args: argparse.Namespace, on_end: Callable[[RunReport], None] = lambda _: None
) -> Dispatcher:
    """The caller closes `workspace.store`."""
    if args.parallel < 1:
        raise InputError("--parallel is at least 1")
    listed = ",".join([*args.secret, os.environ.get(SECRETS_VARIABLE, "")])
    settings = settings_of(args)
    args.store = args.store or settings.get(STORE_VARIABLE)
    settings.pop(STORE_VARIABLE, None)
    if args.data and not (args.store or os.environ.get(STORE_VARIABLE)):
        args.store = str(args.data / FILE_NAME)
    confinement = Confinement(frozenset(listed.replace(",", " ").split()), settings)
    workspace = Workspace.at(open_store(args, create=True), args.data, args.configs, confinement)
    webhook = None
    if url := args.webhook or os.environ.get(WEBHOOK_VARIABLE):
        secret = os.environ.get(WEBHOOK_SECRET_VARIABLE)
        webhook = Webhook(url, secret or secret_in(workspace.folder / "webhook-secret"))
    return Dispatcher(workspace, webhook, args.parallel, on_end)


def log_runs(level: int = logging.INFO) -> None:
    """Log each run's start and end to stderr."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_PrintableFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    for logger in map(logging.getLogger, ("webmine.scheduling", "webmine.alerts")):
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(level)


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))
