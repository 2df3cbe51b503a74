"""The `webmine` command. Only the chosen command's module is imported, so help is quick.

A command's module has `configure(parser)` and `run(args)`, which returns the exit code, or
None if it can only succeed or raise. Its docstring is the text of its `--help`.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from webmine.errors import Exit, WebmineError, did_you_mean
from webmine.terminal import print_error
from webmine.version import VERSION

INTERRUPTED = 130

COMMANDS = {
    "Get records": {
        "demo": "crawl a small bundled site, and show the records",
        "auto": "from one list page to a dataset, with no config",
        "crawl": "run a spider, as `scrapy crawl` does, from any folder",
        "serve": "start the web app: point and click, schedule, browse",
        "run": "run the configs that are due, as from cron",
    },
    "Make rules": {
        "suggest": "write a config for a list page",
        "learn": "learn a wrapper from sample pages",
        "show": "print a wrapper's fields and its expression",
        "import": "convert a Web Scraper sitemap or a Crawl4AI schema",
        "validate": "check a config or a wrapper",
        "extract": "try rules on a few pages",
        "explain": "show why a field is null on a page",
        "train": "teach the learners' models from labelled pages",
        "schema": "print the JSON Schema of configs",
    },
    "Keep them working": {
        "repair": "propose a config for a site that has changed",
        "accept": "take a drifted run as the new normal",
        "snapshot": "save pages with their expected records",
        "test": "check configs against their snapshots, offline",
    },
    "Use what is stored": {
        "runs": "list past runs",
        "changes": "show what a run added, changed and removed",
        "alerts": "test destinations, and preview or send alerts",
        "export": "write stored records to a file",
        "prune": "delete old history",
        "store": "copy the store to another database",
    },
    "More": {
        "feeds": "list, poll and read the feeds that were found",
        "focus": "inspect focused crawls and their models",
        "cluster": "deploy to Scrapyd nodes, and run crawls on them",
        "completion": "print a completion script for your shell",
    },
}
NAMES = [name for group in COMMANDS.values() for name in group]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `webmine` command with these words, and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    if not words or words[0] in ("-h", "--help"):
        print(_overview())
        return Exit.DONE
    if words[0] in ("-V", "--version"):
        print(f"webmine {VERSION}")
        return Exit.DONE
    if words[0] not in NAMES:
        hint = did_you_mean(words[0], NAMES) or " `webmine --help` lists them."
        print_error(f'there is no command "{words[0]}".{hint}')
        return Exit.BAD_INPUT
    try:
        code = _run(words[0], words[1:])
        sys.stdout.flush()
        return code
    except WebmineError as error:
        print_error(str(error))
        return error.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.DONE


def parser_for(name: str) -> argparse.ArgumentParser:
    module = _module_of(name)
    parser = argparse.ArgumentParser(
        prog=f"webmine {name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.configure(parser)
    return parser


def _module_of(name: str) -> ModuleType:
    return import_module(f"webmine.commands.{'import_' if name == 'import' else name}")


def _run(name: str, words: list[str]) -> int:
    module = _module_of(name)
    if name == "crawl":  # Scrapy reads these words itself
        return int(module.run_scrapy(words))
    return int(module.run(parser_for(name).parse_args(words)) or Exit.DONE)


def _overview() -> str:
    lines = ["usage: webmine COMMAND [options]", "", "Turn websites into clean records."]
    for title, group in COMMANDS.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{purpose}" for name, purpose in group.items())]
    return "\n".join([*lines, "", "`webmine COMMAND --help` tells more. New here? `webmine demo`."])
