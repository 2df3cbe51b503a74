"""Post changes and failures to the operator's URL. Messages are signed, stored and retried."""

import hashlib
import hmac
import json
import logging
import os
import secrets
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from uuid import uuid4

from webmine.config.files import read_text
from webmine.errors import InputError, OutputError
from webmine.page.urls import host_of, is_web_url
from webmine.plain_http import open_url
from webmine.policies.health import parse_retry_after
from webmine.policies.schedule import next_delivery
from webmine.scheduling.reports import RunReport
from webmine.store import deliveries, hosts
from webmine.store.database import Store
from webmine.store.history import changes_of
from webmine.store.runs import StoredRun
from webmine.values.durations import format_duration

logger = logging.getLogger(__name__)

MESSAGE_VERSION = 1
CHANGES_SENT = 100
TIMEOUT_SECONDS = 10.0


def message_about(store: Store, report: RunReport, run: StoredRun | None) -> str | None:
    """Return the body to send for a finished run, or None if it ended well with no changes."""
    changes = []
    if run and run.in_history:
        with closing(changes_of(store, run.id)) as found:
            changes = [change.to_json(run.key) for change in islice(found, CHANGES_SENT)]
    if report.status == "done" and not changes:
        return None
    message = {
        "version": MESSAGE_VERSION,
        "id": uuid4().hex,
        "event": "changed" if report.status == "done" else report.status,
        "config": report.config,
        "run": report.model_dump(mode="json"),
        "changes": changes,
    }
    return json.dumps(message)


def signature(secret: str, timestamp: str, body: bytes) -> str:
    """Return the value of a webhook request's `X-Webmine-Signature` header.

    `secret` is the webhook's secret, `timestamp` the request's `X-Webmine-Timestamp` header, and
    `body` its raw body. The result is `sha256=` and the HMAC-SHA256, in hex, of the timestamp, a
    dot and the body. A receiver should compare it with `hmac.compare_digest`.

    >>> signature("secret", "1700000000", b"{}")[:15]
    'sha256=b8569b78'
    """
    signed = f"{timestamp}.".encode() + body
    return f"sha256={hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()}"


def secret_in(path: Path) -> str:
    """Return the secret in a file, which is made on first use for its owner alone to read."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "w") as file:
                file.write(f"{secrets.token_hex(32)}\n")
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror}") from None
    if secret := read_text(path).strip():
        return secret
    raise InputError(f"{path}: is empty; delete it to have a new secret made")


class _Failure(NamedTuple):
    cause: str
    is_final: bool = False
    retry_after: float = 0.0


@dataclass(frozen=True)
class Webhook:
    """The URL that messages are posted to, and the secret that signs them."""

    url: str
    secret: str

    def __post_init__(self) -> None:
        if not is_web_url(self.url):
            raise InputError("the webhook is not an http or https URL")

    def deliver_due(self, store: Store) -> float | None:
        """Send what is due. Return when the next message is, or None if the outbox is empty."""
        # A Retry-After holds for every message and every sender, as a site's does for crawls.
        receiver = f"webhook {host_of(self.url)}"
        while delivery := deliveries.first(store):
            if delivery.due_at > time.time():
                return delivery.due_at
            if pause := hosts.look(store, receiver).rest:
                return time.time() + pause
            if not deliveries.take(store, delivery, time.time() + 3 * TIMEOUT_SECONDS):
                continue
            failure, retry_at = self._post(delivery.body.encode()), None
            if failure:
                retry_at = _next_try(failure, delivery.failures + 1)
                if failure.retry_after:
                    hosts.rest(store, receiver, failure.retry_after)
            deliveries.settle(store, delivery, retry_at)
        return None

    def _post(self, body: bytes) -> _Failure | None:
        timestamp = str(int(time.time()))
        headers = {
            "Content-Type": "application/json",
            "X-Webmine-Timestamp": timestamp,
            "X-Webmine-Signature": signature(self.secret, timestamp, body),
        }
        try:
            open_url(self.url, headers, TIMEOUT_SECONDS, body).close()
        except HTTPError as error:
            error.close()
            asked, date = error.headers.get("Retry-After", ""), error.headers.get("Date", "")
            retry_after = parse_retry_after(asked, date, time.time()) or 0.0
            return _Failure(f"HTTP {error.code}", error.code == HTTPStatus.GONE, retry_after)
        except (OSError, HTTPException) as error:
            return _Failure(str(getattr(error, "reason", error)) or type(error).__name__)
        return None


def _next_try(failure: _Failure, failures: int) -> float | None:
    """Log the failure, and return when to send the message again, or None to give it up."""
    now = time.time()
    usual = next_delivery(failures, now)
    if usual is None or failure.is_final:
        logger.warning("The webhook failed (%s); giving up on this message", failure.cause)
        return None
    retry_at = max(usual, now + failure.retry_after)
    wait = format_duration(retry_at - now)
    logger.warning("The webhook failed (%s); it will be tried again in %s", failure.cause, wait)
    return retry_at
