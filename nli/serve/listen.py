"""Running the server."""

import socket

import uvicorn

from nli.core.progress import say
from nli.errors import InputError
from nli.inference.runner import Stream
from nli.serve.app import create_app
from nli.serve.guard import is_loopback

MOST_CONNECTIONS = 512  # each may hold a request's body; any more get 503


def bind(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=MOST_CONNECTIONS)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port} ({cause}). Give another --host or --port."
        ) from None
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(stream: Stream, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    app = create_app(stream, local := is_loopback(host))
    say(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    if not local:
        say("Whoever can reach this address can use it: there is no password or encryption.")
    config = uvicorn.Config(app, log_level="warning", limit_concurrency=MOST_CONNECTIONS)
    uvicorn.Server(config).run([listener])
