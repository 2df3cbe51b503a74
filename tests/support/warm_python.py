"""Start `python -m MODULE` as a fork of a process that has already imported webmine.

Imports take most of a short crawl's time, and the tests run thousands of crawls. `install` makes
`subprocess.Popen` do this, in the tests and in the processes that they start. Each is a real
process, with its own id, streams and signals. Scrapyd's jobs, shell scripts and `python -c` start
afresh.
"""

import json
import os
import select
import socket
import subprocess
import sys
import threading
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
MODULES = ("webmine", "scrapy.", "tests.support.")
# These variables are read when Python or a library starts, which has happened already.
EARLY = ("PYTHON", "SSL_", "LC_", "LANG", "TZ")

# The socket on which the fork server takes jobs.
server = None
_lock = threading.Lock()
_ColdPopen = subprocess.Popen


def install(connected=None):
    global server
    server = connected
    if sys.platform == "linux":
        subprocess.Popen = WarmPopen


def _connection():
    global server
    with _lock:
        if server is None:
            server, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            command = [sys.executable, "-P", Path(__file__).with_name("fork_server.py")]
            # It ends when this process does, and so closes its stdin.
            _connection.process = _ColdPopen(
                [*command, str(theirs.fileno()), str(server.fileno())],
                env=_FIRST_ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), server.fileno()],
            )
            theirs.close()
    return server


def _early(env):
    late = ("PYTHONPATH", "PYTHONSAFEPATH", "PYTHONIOENCODING", "PYTHONDONTWRITEBYTECODE")
    return {name: env[name] for name in env if name.startswith(EARLY) and name not in late}


_FIRST_ENVIRONMENT, _FIRST_SESSION = dict(os.environ), os.getsid(0)


def _job_for(words, options):
    """Return None if a fork would differ from a new Python in more than its speed."""
    if isinstance(words, str | bytes | os.PathLike) or os.getsid(0) != _FIRST_SESSION:
        return None
    words, env = list(map(os.fsdecode, words)), dict(options.get("env") or os.environ)
    folder = os.path.abspath(options.get("cwd") or ".")  # noqa: PTH100
    is_safe_path = words[1:2] == ["-P"]
    flag, module, *arguments = [*words[1 + is_safe_path :], "", ""]
    if words[0] != sys.executable or flag != "-m" or not f"{module}.".startswith(MODULES):
        return None
    if (
        options.get("preexec_fn")
        or options.get("pass_fds")
        or _early(env) != _early(_FIRST_ENVIRONMENT)
    ):
        return None
    path = [] if is_safe_path or env.get("PYTHONSAFEPATH") else [folder]
    if "PYTHONPATH" in env:
        path += [os.path.join(folder, entry) for entry in env["PYTHONPATH"].split(os.pathsep)]  # noqa: PTH118
    for entry in map(Path, path):
        hides_ours = (entry / "webmine").exists() and entry.resolve() != REPOSITORY
        if hides_ours or entry.suffix == ".egg" or (entry / "sitecustomize.py").exists():
            return None
    group = None if options.get("start_new_session") else options.get("process_group", os.getpgrp())
    job = {"module": module, "arguments": arguments[:-2], "words": words, "folder": folder}
    return job | {"env": env, "path": path, "group": group}


class WarmPopen(_ColdPopen):
    """The fork server is the parent of the process, and reports its id and its exit code."""

    _reports = None

    def __init__(self, args, *others, **options):
        self._job = None if others else _job_for(args, options)
        super().__init__(args, *others, **options)

    def _execute_child(self, *arguments):
        pipes = arguments[10:16]  # each of stdin, stdout and stderr has a reading and a writing end
        given = (pipes[0], pipes[3], pipes[5])
        streams = [own if stream == -1 else stream for own, stream in enumerate(given)]
        if self._job is None or any(map(os.isatty, streams)):
            return super()._execute_child(*arguments)
        self._reports, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            message = json.dumps(self._job).encode()
            socket.send_fds(_connection(), [message], [theirs.fileno(), *streams])
        self.pid = int(self._reports.recv(32))
        return self._close_pipe_fds(*pipes)

    def _internal_poll(self, *arguments, **options):
        if self._reports is None:
            return super()._internal_poll(*arguments, **options)
        return self._exit_code(0)

    def _wait(self, timeout):
        if self._reports is None:
            return super()._wait(timeout)
        if self._exit_code(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def _exit_code(self, timeout):
        if self.returncode is None:
            waiting = select.poll()
            waiting.register(self._reports, select.POLLIN)
            if waiting.poll(None if timeout is None else max(timeout, 0) * 1_000):
                # It is left in the socket, for other threads that wait.
                self.returncode = int(self._reports.recv(32, socket.MSG_PEEK))
        return self.returncode
