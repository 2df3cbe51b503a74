"""The process that `warm_python` forks. It imports webmine once, and then takes jobs."""

import atexit
import gc
import json
import os
import runpy
import select
import socket
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from pkgutil import iter_modules

LIBRARIES = """
    scrapy.cmdline scrapy.core.downloader.handlers.http11 scrapy.core.engine scrapy.core.scheduler
    scrapy.exporters scrapy.utils.test babel.dates babel.numbers regex rich.console rich.table
    sqlalchemy.dialects.postgresql psycopg apprise uvicorn
""".split()  # noqa: SIM905
SCRAPY_PACKAGES = ("commands", "downloadermiddlewares", "spidermiddlewares")
NOT_AHEAD = ("__main__", "versions", "training")


def import_all(name):
    with suppress(Exception):  # it needs an extra that is missing
        for module in iter_modules(getattr(import_module(name), "__path__", ())):
            if module.name not in NOT_AHEAD:
                import_all(f"{name}.{module.name}")


def warm_up():
    gc.disable()
    for library in LIBRARIES:
        with suppress(ImportError):
            import_module(library)
    with warnings.catch_warnings(action="ignore"):  # of Scrapy's deprecated modules
        for package in SCRAPY_PACKAGES:
            import_all(f"scrapy.{package}")
    import_all("webmine")
    assert "twisted.internet.reactor" not in sys.modules

    import webmine
    from webmine.learning.models.trees import model
    from webmine.store.database import Store

    webmine.load({"scraping": [{"data": [{"field": "text"}]}]})
    Store("off").close()
    commands = entry_points(group="scrapy.commands")
    import_module("scrapy.cmdline").entry_points = lambda group: commands
    for file in files("webmine.learning.models").iterdir():
        if file.name.endswith(".json"):
            model(file.name.removesuffix(".json"))
    gc.freeze()
    gc.enable()


def serve(jobs):
    """Return only in a fork, with its job and its streams."""
    reports = {}
    while True:
        ready = select.select([0, jobs], [], [], 0.01 if reports else None)[0]
        if 0 in ready:
            raise SystemExit
        if jobs in ready:
            message, (report, *streams), _, _ = socket.recv_fds(jobs, 1 << 20, 4)
            if not (child := os.fork()):
                for other in (jobs.detach(), *reports.values()):
                    os.close(other)
                return json.loads(message), report, streams
            reports[child] = report
            for stream in streams:
                os.close(stream)
        while reports and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            report = reports.pop(ended[0])
            with suppress(OSError):  # whoever started it has ended
                os.write(report, b"%d" % os.waitstatus_to_exitcode(ended[1]))
            os.close(report)


def become(job, report, streams):
    os.setsid() if job["group"] is None else os.setpgid(0, job["group"])
    os.write(report, b"%d" % os.getpid())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    for descriptor in (report, *streams):
        os.close(descriptor)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        old = getattr(sys, name)
        codec = job["env"].get("PYTHONIOENCODING", old.encoding)
        new = open(old.fileno(), mode, encoding=codec, errors=old.errors, closefd=False)  # noqa: SIM115
        new.reconfigure(line_buffering=name == "stderr")
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)
    os.chdir(job["folder"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.path[:0] = job["path"]
    sys.argv[1:], sys.orig_argv = job["arguments"], job["words"]
    if "." in job["module"]:  # it is to run as __main__, so it must not seem imported
        sys.modules.pop(job["module"], None)
    runpy.run_module(job["module"], run_name="__main__", alter_sys=True)


def run_and_exit(*job):
    code = 0
    try:
        become(*job)
    except SystemExit as stop:
        code = stop.code or 0
    except BaseException:
        code = traceback.format_exc()
    if not isinstance(code, int):
        print(code, file=sys.stderr)
    # As Python ends, but without freeing each module, which would copy all of the parent's memory.
    threading._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code if isinstance(code, int) else 1)


if __name__ == "__main__":
    jobs, for_children = (socket.socket(fileno=int(word)) for word in sys.argv[1:])
    for_children.set_inheritable(False)
    sys.path.append(str(Path(__file__).parent))
    client = import_module("warm_python")
    sys.path.pop()
    warm_up()
    client.install(for_children)
    run_and_exit(*serve(jobs))
