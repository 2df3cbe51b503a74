"""The ASGI middleware that every request to the web app passes."""

from asyncio import CancelledError
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from webmine.web.access import AccessControl, AccessDenial
from webmine.web.responses import error_response

MAX_BODY_BYTES = 16 * 1024 * 1024
SESSION_PATH = "/api/session"

_TOO_LARGE = AccessDenial(413, f"a request may have at most {MAX_BODY_BYTES >> 20} MiB")
_HEADERS = {
    # Trusted Types make the browser itself refuse to read any string as markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; object-src 'none'; "
    "form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class RequestGuard:
    """Applies `AccessControl` and the limit on a body's size, and adds security headers."""

    def __init__(self, app: ASGIApp, access: AccessControl) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(*_TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, app = HTTPConnection(scope), self._app
        if denial := self._denial(request):
            app = response = error_response(*denial)
            if denial.status == 401:
                # Feed readers wait to be asked for a password; our own page has a form for it.
                is_our_page = "x-requested-with" in request.headers
                scheme = "Bearer" if is_our_page else 'Basic realm="webmine"'
                response.headers["WWW-Authenticate"] = scheme
        # Only the server's closing cancels a request, and that is no fault to print a trace for.
        with suppress(CancelledError):
            await app(scope, receive_within_limit, send_with_headers)

    def _denial(self, request: HTTPConnection) -> AccessDenial | None:
        headers, path = request.headers, request.scope["path"]
        if denial := self._access.refusal_of_source(request.scope["method"], headers):
            return denial
        # The page and its files hold no data, and must load so that it can ask for the token.
        is_open = path in ("/", "/docs", SESSION_PATH) or path.startswith("/static/")
        authorization = headers.get("authorization", "")
        if not is_open and not self._access.admits(authorization, request.cookies):
            return AccessDenial(401, "this needs the token: send Authorization: Bearer TOKEN")
        length = headers.get("content-length", "")
        return _TOO_LARGE if length.isdecimal() and int(length) > MAX_BODY_BYTES else None
