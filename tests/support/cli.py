"""Run webmine as a user does: a process of its own, in a folder of its own."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support import warm_python

REPOSITORY = Path(__file__).resolve().parents[2]
NO_DELAY = ("-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0")

warm_python.install()


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    def column(self, name):
        return [record[name] for record in self.records]


class Cli:
    def __init__(self, folder):
        self.folder = folder
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("WEBMINE_", "SCRAPY_")) and not name.lower().endswith("_proxy")
        }
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process compiles webmine anew

    def __call__(self, *words, module="webmine", timeout=240):
        with self.start(*words, module=module) as process:
            try:
                out, err = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert "Traceback" not in err, err
        assert "ScrapyDeprecationWarning" not in err, err
        return Result(process.returncode, out, err)

    def start(self, *words, module="webmine"):
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, words)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def write(self, name, content):
        """Write text, or anything else as JSON, into the folder."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    def crawl(self, config, *words, paced=False):
        """Crawl with the generic spider. A config with no name is called "site"."""
        self.write("site.json", config)
        pace = () if paced else NO_DELAY
        return self("crawl", "generic", "-a", "config=site.json", *pace, *words)


def on_a_terminal(cli, *words):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "webmine", *words]
    env = {**cli.env, "COLUMNS": "100", "NO_COLOR": "1"}
    with subprocess.Popen(command, cwd=cli.folder, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()
