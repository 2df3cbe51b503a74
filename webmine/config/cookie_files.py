"""Read the cookie files that browsers and tools export.

Netscape's cookies.txt (curl, wget, browser extensions), a JSON list of cookies (Cookie-Editor,
Selenium, Puppeteer) and Playwright's storage state are told apart by content. No message quotes
the file, since all of it is secret.
"""

import re
from collections.abc import Iterator, Mapping
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any

from webmine.config.files import parse_json, read_text
from webmine.errors import InputError

MAX_COOKIE_FILE_BYTES = 16 * 1024 * 1024

_HTTP_ONLY = "#httponly_"
_FLAG = "(TRUE|FALSE)"
# Editors turn tabs into spaces, and trim the tab before an empty value.
_LINE = re.compile(rf"(\S+)\s+{_FLAG}\s+(/.*?)\s+{_FLAG}\s+(-?\d+\.?\d*)\s+(\S+)\s*(.*)", re.I)
_TABBED_LINE = re.compile(
    rf"(\S+)\t{_FLAG}\t(/[^\t]*)\t{_FLAG}\t(-?\d+\.?\d*|)\t([^\t]*)\t?([^\t]*)", re.I
)
# The end of the year 9999.
_LATEST_SECONDS = 253_402_300_800
_EXPIRY_KEYS = ("expires", "expirationdate", "expiry")


def read_cookies(path: Path) -> list[Cookie]:
    text = read_text(path, MAX_COOKIE_FILE_BYTES)
    is_json = text.lstrip().startswith(("[", "{"))
    entries = _from_json(parse_json(text, str(path)), path) if is_json else _from_lines(text, path)
    cookies = [make_cookie(entry) for entry in entries]
    if not cookies:
        raise InputError(f"{path}: holds no cookie")
    return cookies


def jar_domain(domain: str) -> str:
    """Python's jar files a host with no dot, such as localhost, under `.local`."""
    bare = domain.lower().lstrip(".")
    return domain.lower() if "." in bare else f"{bare}.local"


def make_cookie(written: Mapping[str, Any]) -> Cookie:
    """A domain that begins with a dot serves its subdomains too."""
    entry = {key.lower(): value for key, value in written.items()}
    domain = jar_domain(entry["domain"])
    times = (entry.get(key) for key in _EXPIRY_KEYS)
    expires = next((int(t) for t in times if isinstance(t, int | float) and 0 < t < 1e18), None)
    if expires and expires > _LATEST_SECONDS:  # a script's Date.now() counts milliseconds
        expires //= 1000
    return Cookie(
        version=0,
        name=entry["name"].strip(),
        value=str(entry.get("value", "")),
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=str(entry.get("path") or "/"),
        path_specified=True,
        secure=entry.get("secure") is True,
        expires=expires,
        discard=expires is None,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if entry.get("httponly") else {},
    )


def _from_lines(text: str, path: Path) -> Iterator[dict[str, Any]]:
    for number, written in enumerate(text.split("\n"), 1):
        line = written.strip()
        is_http_only = line.lower().startswith(_HTTP_ONLY)
        if is_http_only:
            line = line[len(_HTTP_ONLY) :]
        elif not line or line.startswith("#"):
            continue
        pattern = _TABBED_LINE if "\t" in line else _LINE
        parts = pattern.fullmatch(line) if len(line) < 20_000 else None
        if parts is None:
            raise InputError(
                f"{path}: line {number}: is not a cookie. A line of cookies.txt has domain, "
                "TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, with tabs between"
            )
        domain, with_subdomains, folder, secure, expires, name, value = parts.groups()
        dot = "." if with_subdomains.upper() == "TRUE" else ""
        yield {
            "domain": dot + domain.lstrip("."),
            "path": folder,
            "secure": secure.upper() == "TRUE",
            "expires": float(expires or 0),
            "name": name,
            "value": value,
            "httponly": is_http_only,
        }


def _from_json(document: Any, path: Path) -> Iterator[dict[str, Any]]:
    entries = document.get("cookies", [document]) if isinstance(document, dict) else document
    for number, written in enumerate(entries if isinstance(entries, list) else [None], 1):
        entry = {k.lower(): v for k, v in written.items()} if isinstance(written, dict) else {}
        if not all(isinstance(entry.get(key), str) for key in ("name", "value", "domain")):
            raise InputError(f'{path}: cookie {number}: needs a "name", a "value" and a "domain"')
        if entry.get("hostonly") is False:
            entry["domain"] = "." + entry["domain"].lstrip(".")
        yield entry
