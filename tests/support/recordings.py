"""What Chromium did on each scripted shop, saved so that tests of the logic need no browser.

`python -m benchmarks.find_api --record` writes the file again.
"""

import json
import lzma
from dataclasses import fields
from datetime import datetime
from functools import cache
from pathlib import Path

from webmine.page.page import Page
from webmine.page.recording import Call, Recording

FILE = Path(__file__).parents[1] / "apis" / "recordings.json.xz"
_PORT = ":PORT"


@cache
def _saved():
    return json.loads(lzma.decompress(FILE.read_bytes())) if FILE.exists() else {}


def _port_of(site):
    return site.root[site.root.rindex(":") :]


def _plain(value):
    if isinstance(value, Page):
        return {"page": [value.url, value.text, dict(value.headers)]}
    if isinstance(value, Call | Recording):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    return value.decode() if isinstance(value, bytes) else value.isoformat()


def _restored(keys):
    if isinstance(keys.get("page"), list):
        url, text, headers = keys["page"]
        return Page(url, text.encode(), "utf-8", headers=headers)
    if "answer" in keys:
        return Call(**keys | {"body": keys["body"].encode()})
    if "first_view" in keys:
        return Recording(**keys | {"time": datetime.fromisoformat(keys["time"])})
    return keys


def save_recording(name, site, source, recording):
    _saved()[name] = json.dumps([source, recording], default=_plain).replace(_port_of(site), _PORT)
    FILE.write_bytes(lzma.compress(json.dumps(_saved(), sort_keys=True).encode()))


def load_recording(name, site):
    """Return the page's source and the recording, as if they had been made on this site."""
    return json.loads(_saved()[name].replace(_PORT, _port_of(site)), object_hook=_restored)
