"""Middleware that refuses oversized requests, and those that other web sites send."""

import ipaddress
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 1_000_000
MAX_VERIFY_BYTES = 12_000_000  # A request to /verify holds whole documents.
TOO_LARGE = "The request has more than {:,} bytes. Send less at once."


def is_loopback(host: str) -> bool:
    """Return whether `host` is a name or address that only this machine can reach."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


class Guard:
    """Checks each request before the application sees it.

    Any web page can send requests to a server on a loopback address, and by DNS rebinding can even
    read the answers. A server on such an address therefore checks the `Host` and `Origin` headers.

    Args:
        app: The application to protect.
        local: Whether the server listens on a loopback address.
    """

    def __init__(self, app: ASGIApp, local: bool) -> None:
        self.app, self.local = app, local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = MAX_VERIFY_BYTES if scope.get("path") == "/verify" else MAX_REQUEST_BYTES
        if scope["type"] == "http" and (refusal := self._refusal(Headers(scope=scope), limit)):
            status, reason = refusal
            await JSONResponse({"detail": reason}, status)(scope, receive, send)
            return
        size = 0

        async def receive_within_limit() -> Message:
            """A body that comes in chunks has no stated length, so its bytes are counted."""
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > limit:
                raise HTTPException(413, TOO_LARGE.format(limit))
            return message

        await self.app(scope, receive_within_limit, send)

    def _refusal(self, headers: Headers, limit: int) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if self.local and not is_loopback(re.sub(r":\d+$", "", host)):
            return 403, "This server answers only as localhost. To open it to others, give --host."
        if self.local and origin not in (None, f"http://{host}"):
            return 403, "This server does not answer the pages of other sites."
        if int(headers.get("content-length", 0)) > limit:
            return 413, TOO_LARGE.format(limit)
        return None
