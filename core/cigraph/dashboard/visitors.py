"""Who is connected. A cookie tells one browser from another, so that a reload can find its own work and no other."""

import secrets
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import cookie_parser
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "cigraph_visitor"
CONNECTION_HEADER = "x-cigraph-connection"  # how a session learns which connection it runs on


class Connection:
    """One tab's link to the server."""

    def __init__(self, visitor: str | None) -> None:
        self.visitor = visitor  # None if the browser refuses cookies
        self.closed_at: float | None = None

    @property
    def seconds_closed(self) -> float:
        return 0.0 if self.closed_at is None else time.monotonic() - self.closed_at


CONNECTIONS: dict[str, Connection] = {}  # the open ones


class VisitorMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        visitor = cookie_parser(headers.get("cookie", "")).get(COOKIE)
        # Another site must not act with this cookie. Streamlit would also ask an outside service whether it is us.
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            await _refuse(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._connect(Connection(visitor or None), scope, receive, send)
        elif not visitor and "text/html" in headers.get("accept", ""):
            await self.app(scope, receive, _with_new_cookie(send))
        else:
            await self.app(scope, receive, send)

    async def _connect(self, connection: Connection, scope: Scope, receive: Receive, send: Send) -> None:
        name = secrets.token_hex(16)
        MutableHeaders(scope=scope)[CONNECTION_HEADER] = name
        CONNECTIONS[name] = connection
        try:
            await self.app(scope, receive, send)
        finally:
            connection.closed_at = time.monotonic()
            del CONNECTIONS[name]


async def _refuse(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    else:
        await PlainTextResponse("This dashboard answers only its own pages.", 403)(scope, receive, send)


def _with_new_cookie(send: Send) -> Send:
    cookie = f"{COOKIE}={secrets.token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax"

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).append("set-cookie", cookie)
        await send(message)

    return send_with_cookie
