"""Turn a command line into jobs: what is sent, under which ids, and to which nodes."""

import json
import os
import re
import secrets
from collections.abc import Mapping
from typing import Any

from webmine.errors import InputError

# Scrapyd passes an argument on a command line, where Linux allows one word 128 KiB.
MAX_INLINE_BYTES = 120_000
_RESERVED = (
    # schedule.json reads these itself.
    *("project", "spider", "jobid", "priority", "setting", "settings"),
    # Scrapyd's queue and launcher use these names for their own values.
    *("name", "spider_name", "self", "_job", "_project", "_spider"),
)
_RUN_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)


def check_run_name(name: str) -> str:
    """Restrict a run's name, since it becomes part of job ids and so of file names."""
    if not _RUN_NAME.fullmatch(name):
        raise InputError(
            f'run={name}: on a cluster, use up to 100 letters, digits, ".", "_" or "-"'
        )
    return name


def new_job_id(run: str) -> str:
    return f"{run}--{secrets.token_hex(3)}"


def run_of_job(job_id: str) -> str | None:
    found = re.fullmatch(r"(.+)--[0-9a-f]{6}", job_id)
    return found[1] if found else None


def spread(loads: Mapping[str, int], workers: int) -> list[str]:
    """Give each worker in turn to the node that is then least busy."""
    loads, chosen = dict(loads), []
    for _ in range(workers):
        chosen.append(min(loads, key=loads.__getitem__))
        loads[chosen[-1]] += 1
    return chosen


def portable_arguments(spider: str, arguments: Mapping[str, str]) -> dict[str, str]:
    """Validate rules that are a local file or JSON, and inline them. A deployed name stays."""
    if taken := [name for name in _RESERVED if name in arguments]:
        raise InputError(
            f'Scrapyd cannot pass on an argument named "{taken[0]}", which it uses itself. '
            'Rename it, or give its value in the config\'s "parameters"'
        )
    portable = dict(arguments)
    if spider not in ("generic", "focused"):
        return portable
    for name in ("config", "wrapper"):
        source = arguments.get(name, "")
        is_file = os.path.isfile(os.path.expanduser(source))  # noqa: PTH111, PTH113 (never raise)
        if not (source.lstrip().startswith("{") or is_file):
            continue
        document = (
            _portable_topic(source, arguments) if spider == "focused" else _portable_rules(source)
        )
        portable[name] = json.dumps(document, separators=(",", ":"))
        if len(portable[name]) > MAX_INLINE_BYTES:
            raise InputError(
                f"{name}= is over {MAX_INLINE_BYTES:,} bytes, too long to send with a job. "
                "Put the file in configs/, deploy, and give its name"
            )
    return portable


def _portable_topic(source: str, arguments: Mapping[str, str]) -> Any:
    """Return a topic with absolute paths, since a job runs in another working directory."""
    from webmine.config.sources import read_source
    from webmine.focus.topic import load_topic

    # A query or a model may replace the examples, and validation also depends on the budget.
    replaced = {key: arguments[key] for key in ("query", "model", "budget") if key in arguments}
    topic = load_topic(source, **replaced)
    located = topic.model_dump(include={"name", "examples", "negatives", "model"})
    written = {key.strip().lower(): value for key, value in read_source(source).document.items()}
    return written | {key: value for key, value in located.items() if value}


def _portable_rules(source: str) -> Any:
    """Return rules that need no file, not even for their name."""
    from webmine.rule_documents import as_config, self_contained
    from webmine.rules import load

    rules = load(source)
    return as_config(self_contained(rules)) | {"name": rules.name}
