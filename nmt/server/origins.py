"""Refusing the pages of other sites. CORS alone would let them send requests, and only hide the answers."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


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
