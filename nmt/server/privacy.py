"""Keeping users' text out of the log. Warnings and exceptions often quote it."""

import logging
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from nmt.base.messages import logger

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextmanager
def logging_only_errors() -> Iterator[None]:
    logger.addFilter(_is_error)
    try:
        yield
    finally:
        logger.removeFilter(_is_error)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """The messages that `logging_only_errors` holds back from this task, for its own client to read."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def log_failure(route: str, error: Exception) -> None:
    """Where it was raised, but not what it says."""
    trace = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s:\n%s", route, type(error).__name__, trace.rstrip())


def _is_error(record: logging.LogRecord) -> bool:
    if (messages := _collected.get()) is not None:
        messages.append(record.getMessage())
    return record.levelno >= logging.ERROR


# Refusing the pages of other sites. CORS alone would let them send requests, and only hide the answers.


class OriginGuard:
    def __init__(self, app: ASGIApp, allowed: Collection[str], is_private: bool) -> None:
        """`is_private` says that the server listens on a loopback address."""
        self.app, self.allowed, self.is_private = app, allowed, is_private

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, app = Headers(scope=scope), self.app
        if (origin := headers.get("origin")) and not self._admits(origin, headers.get("host")):
            message = f"Pages from {origin} may not use this server. Start it with --allow-origin {origin}."
            app = JSONResponse({"error": message}, 403)
        await app(scope, receive, send)

    def _admits(self, origin: str, host: str | None) -> bool:
        if origin in self.allowed or "*" in self.allowed:
            return True
        try:
            parts = urlsplit(origin)
            # Another site can point its own name at the loopback address, and would then seem to be us.
            return parts.netloc == host and (
                not self.is_private
                or parts.hostname == "localhost"
                or ip_address(parts.hostname or "").is_loopback
            )
        except ValueError:
            return False
