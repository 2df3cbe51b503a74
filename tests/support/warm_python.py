"""Run `python -m MODULE` as a fork of a process that has already imported the big libraries.

Importing Scrapy, SQLAlchemy and pydantic takes most of a short crawl's time, and the tests run
hundreds of crawls. Nothing of webmine is imported ahead unless a caller asks, and each run is a
process of its own.
"""

import gc
import json
import os
import runpy
import select
import signal
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

LIBRARIES = """
    scrapy.cmdline scrapy.core.downloader.handlers.http11 scrapy.downloadermiddlewares.cookies
    scrapy.exporters scrapy.utils.test itemadapter pydantic.fields pydantic.main regex
    selectolax.lexbor sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite tinycss2
""".split()  # noqa: SIM905

_idle = defaultdict(list)
_lock = threading.Lock()


def can_run_with(env):
    """These variables are read when Python or a library starts, which has happened already."""
    names = {*env, *os.environ} - {"PYTHONDONTWRITEBYTECODE"}
    early = [name for name in names if name.startswith(("PYTHON", "SSL_", "LC_", "LANG", "TZ"))]
    return hasattr(os, "fork") and all(env.get(name) == os.environ.get(name) for name in early)


def run(module, words, folder, env, timeout):
    """Return the exit code, stdout and stderr."""
    return Fork(module, words, folder, env, timeout).wait()


class Fork:
    """A run that is under way. `preloaded` names more modules and packages to import ahead."""

    def __init__(self, module, words, folder, env, timeout, preloaded=()):
        self._idle = _idle[preloaded]
        with _lock:
            self._parent = self._idle.pop() if self._idle else _start_parent(preloaded)
        self._streams = tempfile.TemporaryDirectory()
        job = [module, words, str(folder), env, self._streams.name, int(timeout)]
        print(json.dumps(job), file=self._parent.stdin, flush=True)
        self._pid = int(self._parent.stdout.readline())

    def has_ended(self, timeout):
        return bool(select.select([self._parent.stdout], [], [], timeout)[0])

    def kill(self):
        if not self.has_ended(0):
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def wait(self):
        code = int(self._parent.stdout.readline())
        self._idle.append(self._parent)
        with self._streams as streams:
            return code, *(Path(streams, name).read_text("utf-8") for name in ("1", "2"))


def _start_parent(preloaded):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-P", __file__, *preloaded], **pipes)


def _serve():
    """Return only in a fork, with its job."""
    for library in LIBRARIES:
        with suppress(ImportError):
            import_module(library)
    for name in sys.argv[1:]:
        for module in iter_modules(getattr(import_module(name), "__path__", ()), f"{name}."):
            import_module(module.name)
    gc.freeze()
    while line := sys.stdin.readline():
        if not (child := os.fork()):
            return json.loads(line)
        print(child, flush=True)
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
