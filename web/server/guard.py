"""What every request must pass: the right host and origin, and a small body of the right shape."""

from collections.abc import Collection
from typing import TypeVar

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

T = TypeVar("T")

MAX_BODY = 4096
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "connect-src 'self'; img-src data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",  # The address holds a secret.
    "x-content-type-options": "nosniff",
}


class OwnPagesOnly:
    """Any site that the user has open can send requests here, even under a name of its own."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, app = Headers(scope=scope), self._app
        host = headers.get("host", "").lower()
        if host not in self._hosts or set(headers.getlist("origin")) - {f"http://{host}"}:
            app = PlainTextResponse("Open the address that `thirtyone serve` printed.", 403)
        await app(scope, receive, send_with_headers)


async def body_of(request: Request, shape: type[T]) -> T:
    too_long = HTTPException(413, f"a request may hold at most {MAX_BODY:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise too_long
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_BODY:
                raise too_long
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, RecursionError, ClientDisconnect) as error:
        raise HTTPException(400, f"the request cannot be read: {error}") from None
