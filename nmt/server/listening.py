"""The socket, and the server's life on it."""

import signal
import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from nmt.base.errors import NmtError
from nmt.base.messages import only_errors
from nmt.base.workers import ending_signals
from nmt.server import limits

IDLE_SECONDS = 75  # longer than proxies keep a connection, so that none is closed as it is reused


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0].rstrip(".")
        raise NmtError(
            f"Cannot listen on {host}, port {port}: {reason}. Give another --port or --host."
        ) from error
    # Its connections inherit this. An answer's body would otherwise wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until a signal comes, and then until the requests in flight have their answers."""
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # a query string holds the text and the key
        timeout_keep_alive=IDLE_SECONDS,
        h11_max_incomplete_event_size=limits.MOST_BODY_BYTES,
    )
    server = uvicorn.Server(config)
    for number in ending_signals():  # uvicorn raises its signal again at the end, and that is no failure
        signal.signal(number, server.handle_exit)
    with only_errors():  # a warning may quote a client's text
        server.run([listener])
