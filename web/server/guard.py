"""What every request must pass: the right host and origin, and a small body of the right shape."""

import json
import re
from collections.abc import Collection
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thirtyone.text import printable

from ..pages import page

T = TypeVar("T")

MAX_BODY = 4096
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "connect-src 'self'; img-src data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",  # The address holds a secret.
    "x-content-type-options": "nosniff",
}
_NOT_OWN = (
    "Open the address that the server printed. To reach it under another name, "
    "as through a tunnel, start it with --allow-host and that name."
)


class OwnPagesOnly:
    """Any site that the user has open can send requests here, even under a name of its own."""

    def __init__(self, app: ASGIApp, names: Collection[str], allowed: Collection[str]) -> None:
        """`names` are this computer's, and `allowed` a proxy's. Any port may lead here."""
        self._app, self._names, self._allowed = app, {*names, *allowed}, allowed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        own = self._is_own(Headers(scope=scope))
        app = self._app if own else refusal(scope, 403, _NOT_OWN)
        await app(scope, receive, send_with_headers)

    def _is_own(self, headers: Headers) -> bool:
        host = headers.get("host", "").lower()
        origin = headers.get("origin", f"http://{host}")
        if name_in(host) not in self._names or name_in(origin) not in self._names:
            return False
        # A proxy may rewrite `Host`. Then the browser vouches for the page, or the user has.
        return (
            origin in (f"http://{host}", f"https://{host}")
            or headers.get("sec-fetch-site") == "same-origin"
            or (name_in(origin) in self._allowed and name_in(host) not in self._allowed)
        )


def name_in(address: str) -> str:
    """The host's name alone, as a browser spells it. It is empty if there is none."""
    try:
        name = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        name = name.encode("idna").decode()
    except ValueError:
        return ""
    return name if re.fullmatch(r"[\w.:-]+", name) else ""


def as_json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def refusal(scope: Scope, status: int, message: str) -> Response:
    content = {"error": printable(message)}
    if scope["path"].startswith("/api/"):
        return as_json(content, status)
    return HTMLResponse(page("refused/page", "Thirty-One", content), status)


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
