"""Run `python -m MODULE` as a fork of a process that has already imported the big libraries.

Importing Scrapy, SQLAlchemy and pydantic takes most of a short crawl's time, and the tests run
hundreds of crawls. Nothing of webmine is imported ahead, and each run is a process of its own.
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

LIBRARIES = """
    scrapy.cmdline scrapy.core.downloader.handlers.http11 scrapy.downloadermiddlewares.cookies
    scrapy.exporters scrapy.utils.test itemadapter pydantic.fields pydantic.main regex
    selectolax.lexbor sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite tinycss2
""".split()  # noqa: SIM905

_idle = []
_lock = threading.Lock()


def can_run_with(env):
    """These variables are read when Python or a library starts, which has happened already."""
    names = {*env, *os.environ} - {"PYTHONDONTWRITEBYTECODE"}
    early = [name for name in names if name.startswith(("PYTHON", "SSL_", "LC_", "LANG", "TZ"))]
    return hasattr(os, "fork") and all(env.get(name) == os.environ.get(name) for name in early)


def run(module, words, folder, env, timeout):
    """Return the exit code, stdout and stderr."""
    with _lock:
        parent = _idle.pop() if _idle else _start_parent()
    with tempfile.TemporaryDirectory() as streams:
        job = [module, words, str(folder), env, streams, int(timeout)]
        print(json.dumps(job), file=parent.stdin, flush=True)
        code = int(parent.stdout.readline())
        _idle.append(parent)
        return code, *(Path(streams, name).read_text("utf-8") for name in ("1", "2"))


def _start_parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-P", __file__], **pipes)


def _serve():
    """Return only in a fork, with its job."""
    for library in LIBRARIES:
        with suppress(ImportError):
            import_module(library)
    gc.freeze()
    while line := sys.stdin.readline():
        if not (child := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    raise SystemExit


def _become(module, words, folder, env, streams, timeout):
    signal.alarm(timeout)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (1, 2):
        os.dup2(os.open(f"{streams}/{number}", os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.dont_write_bytecode = False
    sys.path.insert(0, folder)
    sys.argv[1:], sys.orig_argv = words, [sys.executable, "-m", module, *words]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _become(*_serve())
