"""A Scrapy extension that has something go wrong at a chosen step of a crawl's ending.

`-s MISHAP="kill after os:replace 2"` is what happens, when, the function, and at which call.
"halfway" is for `shutil:copyfileobj`, and counts only its calls that write to a named file.
"""

import errno
import os
import signal
from pkgutil import resolve_name

from scrapy import signals


def _disk_is_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


ACTIONS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "interrupt": lambda: os.kill(os.getpid(), signal.SIGINT),
    "fill": _disk_is_full,
}


class Mishap:
    def __init__(self, text):
        action, self.moment, self.function, number = text.split()
        self.act, self.calls_left = ACTIONS[action], int(number)

    @classmethod
    def from_crawler(cls, crawler):
        mishap = cls(crawler.settings["MISHAP"])
        crawler.signals.connect(mishap.arm, signals.spider_closed)
        return mishap

    def arm(self):
        module, _, path = self.function.partition(":")
        inner, _, name = path.rpartition(".")
        owner = resolve_name(f"{module}:{inner}")
        original = getattr(owner, name)

        def replacement(*args, **options):
            if self.moment == "halfway" and not isinstance(getattr(args[1], "name", 0), str):
                return original(*args, **options)
            self.calls_left -= 1
            if self.calls_left:
                return original(*args, **options)
            if self.moment == "halfway":
                content = args[0].read()
                args[1].write(content[: len(content) // 2 + 7])
                args[1].flush()
            if self.moment != "after":
                self.act()
            result = original(*args, **options)
            if self.moment == "after":
                self.act()
            return result

        setattr(owner, name, replacement)
