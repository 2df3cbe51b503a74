import json
from email import message_from_bytes, policy

import pytest

from tests.support.servers import free_port
from tests.support.site import Reply


class Receiver:
    """An HTTP service on loopback, as Apprise's `json://` reaches it."""

    def __init__(self, site):
        self.messages, self.is_down = [], False
        site["/hook"] = self._take
        self.url = site.url("/hook").replace("http://", "json://")

    def _take(self, hit):
        if self.is_down:
            return Reply("", 503)
        self.messages.append(json.loads(hit.body))
        return "ok"

    def take(self):
        taken, self.messages = self.messages, []
        return [(message["title"], message["message"]) for message in taken]


@pytest.fixture
def receiver(cli, make_site):
    pytest.importorskip("apprise", reason="needs the alerts extra")
    receiver = Receiver(make_site())
    cli.env["WEBMINE_NOTIFY"] = receiver.url
    return receiver


@pytest.fixture
def mailbox(cli):
    """The mails that a real SMTP server has got for the destination "mail"."""
    controller = pytest.importorskip("aiosmtpd.controller")
    mails = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            mails.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = controller.Controller(Handler(), hostname="127.0.0.1", port=free_port())
    server.start()
    addresses = "from=bot@shop.example&to=me@shop.example"
    cli.env["WEBMINE_NOTIFY_MAIL"] = f"mailto://127.0.0.1:{server.port}?{addresses}"
    yield mails
    server.stop()
