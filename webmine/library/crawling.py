"""`webmine.crawl` and `webmine.stream`.

The crawl runs in a child process. So it needs no reactor here, works inside a running event loop,
and can be started any number of times.
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

from webmine.config.files import write_json
from webmine.config.sources import read_source
from webmine.errors import CrawlError, Exit, InputError, PartialResultWarning
from webmine.library.process import CrawlProcess
from webmine.library.records import Records
from webmine.rule_documents import as_config, self_contained
from webmine.rules import Rules, load
from webmine.run.verdict import Verdict
from webmine.values.columns import Record, columns_from_json

Source: TypeAlias = str | os.PathLike[str] | dict[str, Any] | Rules | Sequence[str]

# The arguments that `auto` takes. With a config they are the values of parameters like any other.
_AUTO_FLAGS = ("site", "details", "render")
_AUTO_VALUES = ("fields", "kind", "max_pages", "example", "explore", "list")
_LINES_PARSED_AT_ONCE = 1 << 20
_ERROR = re.compile(r"^(?:webmine \w+: )?error: ", re.MULTILINE)


class _Crawl(NamedTuple):
    process: CrawlProcess
    # Where the rules are that it crawls with, if they are in a file.
    config: Path | None


def crawl(
    source: Source,
    *,
    settings: Mapping[str, Any] | None = None,
    offline: bool = False,
    progress: bool | None = None,
    **arguments: Any,
) -> Records:
    """Crawl a site, and return its records, with the run's `verdict` and its `rules`.

    :param source: A config, as `load` takes it, or `Rules`. A URL, or a list of them, is crawled
        as by `webmine auto`.
    :param settings: Scrapy settings, such as `{"DOWNLOAD_DELAY": 0.2}`.
    :param offline: Read the stored pages, and send no request.
    :param progress: Show a progress bar. By default it is shown in a notebook and on a terminal.
    :param arguments: With a config, the spider's arguments: `url`, `urls`, `only`, `run`, and
        parameters. With a URL: `fields`, `kind`, `site`, `details`, `example`, `max_pages`, `list`,
        `explore` and `render`.
    :raises InputError: If the config or an argument is wrong.
    :raises CrawlError: If the run fails. A partial run gives a `PartialResultWarning` instead.
    """
    with tempfile.TemporaryDirectory(prefix="webmine-") as name:
        folder = Path(name)
        output = folder / "records.jsonl"
        target = str(output)
        with _running(source, target, folder, settings, offline, progress, arguments) as running:
            code = running.process.wait()
        verdict, status = _verdict_of(code, running.process), running.process.status
        with output.open("a+b") as file:
            records = Records(_parsed(file), columns_from_json(status["columns"]), status["name"])
        records.verdict, records.run = verdict, status["run"]
        records.summary = _summary(running.process.messages, folder)
        records.rules = _rules_used(source, running.config, settings)
    return records


def stream(
    source: Source,
    *,
    settings: Mapping[str, Any] | None = None,
    offline: bool = False,
    progress: bool = False,
    **arguments: Any,
) -> Generator[Record]:
    """As `crawl`, but yield each record as it is found, and keep none in memory.

    The error or the warning of the run comes after its last record. Closing the generator, as by
    leaving the loop over it, stops the crawl.
    """
    with tempfile.TemporaryDirectory(prefix="webmine-") as name:
        with _running(source, "-", Path(name), settings, offline, progress, arguments) as running:
            for line in running.process.output:
                if progress:
                    running.process.look()
                yield json.loads(line)
            code = running.process.wait()
        _verdict_of(code, running.process)


@contextmanager
def _running(
    source: Source,
    target: str,
    folder: Path,
    settings: Mapping[str, Any] | None,
    offline: bool,
    progress: bool | None,
    arguments: Mapping[str, Any],
) -> Iterator[_Crawl]:
    given = {name: value for name, value in arguments.items() if value is not None}
    if urls := _urls_in(source):
        if offline:
            raise InputError("offline needs a config, such as the `rules` of an earlier crawl")
        config: Path | None = folder / "config"
        words = ["auto", *urls, *_auto_words(given), "--config", str(config)]
        (folder / "config").mkdir()
    else:
        name, config = _config_argument(source, folder)
        words = ["crawl", "generic", "-a", f"config={name}", *_spider_words(given)]
        words += ["--offline"] if offline else []
    for key, value in (settings or {}).items():
        text = json.dumps(value) if isinstance(value, dict) else value
        words += ["-s", f"{key}={','.join(map(str, text)) if isinstance(text, list) else text}"]
    if progress is None:
        progress = "ipykernel" in sys.modules or sys.stderr.isatty()
    process = CrawlProcess([*words, "-O", target], folder, progress)
    try:
        yield _Crawl(process, config)
    finally:
        process.stop()


def _urls_in(source: Source) -> list[str]:
    if isinstance(source, str):
        return [source.strip()] if re.match(r"\s*https?://", source, re.IGNORECASE) else []
    if isinstance(source, list | tuple) and not source:
        raise InputError("the list of URLs is empty")
    return list(map(str, source)) if isinstance(source, list | tuple) else []


def _auto_words(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        flag = f"--{name.replace('_', '-')}"
        if name in _AUTO_FLAGS:
            yield from [flag] if value else []
        elif name == "example":
            yield from (f"{flag}={field}={text}" for field, text in dict(value).items())
        elif name in _AUTO_VALUES:
            yield f"{flag}={','.join(value) if isinstance(value, list | tuple) else value}"
        else:
            known = ", ".join((*_AUTO_VALUES, *_AUTO_FLAGS))
            raise InputError(f'with a URL there is no argument "{name}". There are: {known}')


def _spider_words(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        if name == "urls" and not isinstance(value, str | os.PathLike):
            # Lines stand for themselves, so two calls with one list cover the same pages.
            yield from ("-a", "urls=\n" + "\n".join(map(str, value)))
        else:
            yield from ("-a", f"{name}={value}")


def _config_argument(source: Any, folder: Path) -> tuple[str, Path | None]:
    if isinstance(source, os.PathLike | str):
        read_source(source)  # a missing file is said before a process is started
        return os.fspath(source), None
    if not isinstance(source, Rules | dict):
        raise InputError(f"a {type(source).__name__} is no config, no Rules and no URL")
    if isinstance(source, dict):
        return json.dumps(source), None
    write_json(folder / "rules.json", as_config(self_contained(source)) | {"name": source.name})
    return str(folder / "rules.json"), folder / "rules.json"


def _rules_used(
    source: Any, config: Path | None, settings: Mapping[str, Any] | None
) -> Rules | None:
    """Return None for rules with an extractor that only the crawl's project knows."""
    if config and config.is_dir():
        config = min(config.iterdir(), key=lambda path: len(path.name))
    try:
        rules = load(config or source, (settings or {}).get("WEBMINE_EXTRACTORS"))
        return Rules(self_contained(rules), default_name=rules.name) if config else rules
    except InputError:
        return None


def _verdict_of(code: int, process: CrawlProcess) -> Verdict:
    """Raise or warn, as the run's end calls for."""
    told = process.status.get("verdict")
    verdict = Verdict(**told | {"exit_code": Exit(told["exit_code"])}) if told else None
    if verdict is None or code not in (Exit.DONE, Exit.PARTIAL):
        messages = process.messages.strip()
        found = _ERROR.search(messages)
        cause = messages[found.end() :] if found else messages[-2_000:]
        cause = verdict.message if verdict and verdict.exit_code == code else cause
        if code == Exit.BAD_INPUT:
            raise InputError(cause)
        raise CrawlError(cause or f"the crawl ended with the code {code}", verdict)
    if verdict.exit_code == Exit.PARTIAL:
        warnings.warn(f"partial result: {verdict.message}", PartialResultWarning, stacklevel=3)
    return verdict


def _summary(messages: str, folder: Path) -> str:
    """The files in the temporary folder are gone by the time that this is read."""
    lines = (line for line in messages.splitlines() if not line.startswith(f"Saved {folder}"))
    return "\n".join(lines).replace(f" to {folder / 'records.jsonl'}", "")


def _parsed(file: IO[bytes]) -> Iterator[Record]:
    """Many lines are parsed as one list, so that the records share their keys' strings."""
    file.seek(0)
    while lines := file.readlines(_LINES_PARSED_AT_ONCE):
        yield from json.loads(b"[%s]" % b",".join(lines))
