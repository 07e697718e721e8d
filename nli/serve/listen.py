"""Opening the server's socket, and running the server on it."""

import socket

import uvicorn

from nli.core.progress import say
from nli.errors import InputError
from nli.inference.runner import Runner
from nli.serve.app import create_app
from nli.serve.guard import is_loopback

MAX_CONNECTIONS = 512  # Each may hold a request's body in memory. Further ones get status 503.


def bind(host: str, port: int) -> socket.socket:
    """Return a socket that listens on `host` and `port`. Do this before loading the model."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=MAX_CONNECTIONS)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port} ({cause}). Give another --host or --port."
        ) from None
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(runner: Runner, listener: socket.socket) -> None:
    """Answer requests on the socket `listener` with `runner`, until the process is stopped."""
    host, port = listener.getsockname()[:2]
    app = create_app(runner, local := is_loopback(host))
    say(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    if not local:
        say("Whoever can reach this address can use it: there is no password or encryption.")
    config = uvicorn.Config(app, log_level="warning", limit_concurrency=MAX_CONNECTIONS)
    uvicorn.Server(config).run([listener])
