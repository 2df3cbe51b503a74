"""`scrapy crawl`, with a quiet log, errors as messages, and an exit code that tells the truth."""

import argparse
import asyncio
import gc
import logging
import re
import sys
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.extensions.feedexport import FeedExporter

from webmine import counters
from webmine.drift.auto_repair import GIVEN_SETTINGS, AutoRepair
from webmine.errors import Exit, WebmineError, did_you_mean
from webmine.exporters.formats import EXPORTERS, is_postgresql_url
from webmine.extensions.drift_monitor import DriftMonitor
from webmine.extensions.run_lifecycle import RunLifecycle
from webmine.feed_uris import APPEND
from webmine.run.spider_protocol import has_own_spider
from webmine.scrapy_internals import edit_log_messages
from webmine.terminal import print_error, printable

logger = logging.getLogger(__name__)

_PASSWORD = re.compile(
    # In a URL, where it may hold a bare "/".
    r'(://[^/:@\s]*:)(?:[^/\s"]+|(?!\d+/)[^\s"]+)(?=@)'
    # In a query, a setting, or libpq's `host=... password='...'`.
    r"|((?:password|secret|secret_access_key|session_token)\s*=\s*)"
    r"""(?:'(?:\\.|[^'\\])*'|(?!\$\{env:)[^&\s"]+)""",
    re.IGNORECASE,
)


class Command(crawl.Command):
    """`scrapy crawl`, with a quiet log, `--workers`, and the verdict as its exit code."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--workers", metavar="N", help="share the crawl among N processes of this machine"
        )
        parser.add_argument(
            "--offline", action="store_true", help="read the stored pages, and send no request"
        )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        settings = self.settings
        assert settings is not None
        for name, exporter in EXPORTERS.items():
            if name not in settings.getwithbase("FEED_EXPORTERS"):
                settings["FEED_EXPORTERS"][name] = exporter
        opts.output, opts.overwrite_output = map(
            _with_formats, (opts.output, opts.overwrite_output)
        )
        in_settings = set(settings.getdict("FEEDS"))
        super().process_options(args, opts)
        if opts.output:
            for uri in set(settings.getdict("FEEDS")) - in_settings:
                settings["FEEDS"][uri][APPEND] = True
        if opts.workers is not None:
            settings.set("WEBMINE_WORKERS", opts.workers, "cmdline")
        if opts.offline:
            settings.set("WEBMINE_OFFLINE", True, "cmdline")
        if feed := settings.getdict("FEEDS").get("stdout:"):
            feed.pop("overwrite", None)  # Scrapy would warn that stdout cannot be overwritten
            settings["FEEDS"].set("stdout:", feed, "cmdline")
        self._is_quiet = not settings.getpriority("LOG_LEVEL") and not settings.get("LOG_FILE")
        settings.set("LOG_LEVEL", "WARNING" if self._is_quiet else "INFO", "command")
        if settings["LOG_LEVEL"] in ("WARNING", "ERROR", "CRITICAL"):
            settings.set("LOG_VERSIONS", [], "command")  # or Scrapy looks them up for nothing
        to_terminal = settings.getbool("LOG_ENABLED") and not settings.get("LOG_FILE")
        settings.set("WEBMINE_REPORT", to_terminal, "command")
        settings.set("WEBMINE_COMMAND", _typed_command(), "command")
        settings.set(GIVEN_SETTINGS, list(opts.set), "command")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            unknown = [word for word in args if word.startswith("-")]
            raise UsageError(f"unknown option {unknown[0]}" if unknown else "name one spider")
        process = self.crawler_process
        assert process is not None
        try:
            spider = process.spider_loader.load(args[0])
        except KeyError:
            names = process.spider_loader.list()
            hint = did_you_mean(args[0], names) or f" There are: {', '.join(sorted(names))}."
            print_error(f'there is no spider "{args[0]}".{hint}')
            self.exitcode = Exit.BAD_INPUT
            return
        crawler = process.create_crawler(spider)
        if opts.offline and not has_own_spider(crawler):
            print_error(f"--offline is for a config, and not for the {args[0]} spider")
            self.exitcode = Exit.BAD_INPUT
            return
        crawler.signals.connect(_warn_if_no_exporter, signals.engine_started)
        if self._is_quiet:
            edit_log_messages(printable)  # text from a site must not steer the terminal
            clear = "\r\x1b[K" if sys.stderr.isatty() else ""
            crawler.settings.set("LOG_FORMAT", f"{clear}%(webmine_level)s: %(message)s", "command")
        error = _crawl(process, crawler, opts.spargs)
        if error is None and _end_if_forced(crawler):
            self.exitcode = Exit.FAILED
            return
        if auto_repair := _auto_repair_of(crawler):
            code = auto_repair.finish(args[0], _options(opts), opts.spargs)
            if code is not None:
                self.exitcode = code
                return
        if isinstance(error, WebmineError):
            print_error(str(error))
            if crawler.settings.get("LOG_FILE"):  # under Scrapyd, stderr reaches no log
                logger.error("%s", error)
            self.exitcode = error.exit_code
        elif error is not None:
            raise error
        else:
            self.exitcode = crawler.stats.get_value(counters.STAT_EXIT_CODE, Exit.DONE)


def _end_if_forced(crawler: Crawler) -> bool:
    """A second Ctrl-C or SIGTERM stops Scrapy where it is, and no component hears of that."""
    try:
        run = crawler.get_extension(RunLifecycle)
    except RuntimeError:  # it was stopped before it had extensions
        print_error("interrupted")
        return True
    if run is None or run.has_ended:
        return False
    run.add_facts(error=run.facts.error or "interrupted")
    run.end()
    return True


def _crawl(process: Any, crawler: Crawler, arguments: dict[str, str]) -> BaseException | None:
    """Run the crawl to its end. Return the error that kept it from starting, if one did."""
    errors = []
    crawling = process.crawl(crawler, **arguments)
    if not isinstance(crawling, asyncio.Future):  # a project that chose another reactor
        crawling.addErrback(lambda failure: errors.append(failure.value))
    gc.freeze()
    gc.enable()
    process.start()
    if isinstance(crawling, asyncio.Future) and crawling.done() and not crawling.cancelled():
        errors.append(crawling.exception())
    return errors[0] if errors else None


def _warn_if_no_exporter(sender: Crawler) -> None:
    if sender.settings.getdict("FEEDS") and sender.get_extension(FeedExporter) is None:
        logger.warning("The FeedExporter extension is not enabled, so no item will be exported")


def _auto_repair_of(crawler: Crawler) -> AutoRepair | None:
    try:
        monitor = crawler.get_extension(DriftMonitor)
    except RuntimeError:  # the crawl failed before it had extensions
        return None
    return monitor.auto_repair if monitor else None


def _with_formats(outputs: list[str] | None) -> list[str] | None:
    """Let `-` mean JSON Lines on stdout, `OUT.CSV` mean CSV, and a database's URL its table."""
    named = []
    for output in outputs or ():
        suffix = Path(output).suffix[1:]
        if output == "-":
            output = "-:jsonl"
        elif is_postgresql_url(output):
            output = f"{output.removesuffix(':postgresql')}:postgresql"
        elif suffix not in EXPORTERS and suffix.lower() in EXPORTERS:
            output = f"{output}:{suffix.lower()}"
        named.append(output)
    return named or None


def _options(opts: argparse.Namespace) -> list[str]:
    """The options that were given, apart from `-a`, for another crawl like this one."""
    given = {
        "--set": opts.set,
        "--output": opts.output,
        "--overwrite-output": opts.overwrite_output,
        "--workers": [opts.workers],
        "--logfile": [opts.logfile],
        "--loglevel": [opts.loglevel],
    }
    words = [f"{flag}={value}" for flag, values in given.items() for value in values or () if value]
    return [*words, "--nolog"] if opts.nolog else words


def _typed_command() -> list[str]:
    """The command that was typed, less its passwords."""
    words = list(sys.orig_argv)
    start = words.index("crawl") if "crawl" in words else 0
    if not start:
        return []
    program = "scrapy" if "scrapy" in Path(words[start - 1]).name else "webmine"
    return [program, *(_PASSWORD.sub(r"\1\2***", word) for word in words[start:])]
