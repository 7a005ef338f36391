"""Translated files, which wait in memory for a while under addresses that cannot be guessed."""

import asyncio
import secrets
from pathlib import PurePath
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.responses import Response

from nmt.server import limits


class Downloads:
    def __init__(self) -> None:
        self._files: dict[str, tuple[str, bytes]] = {}
        self._size = 0

    def require_room(self) -> None:
        if self._size >= limits.KEPT_BYTES:
            raise limits.busy("The server holds as many translated files as it can.")

    def keep(self, name: str, data: bytes) -> str:
        """Returns the last part of its address."""
        token = secrets.token_hex(16) + PurePath(name).suffix
        self._files[token] = name, data
        self._size += len(data)
        asyncio.get_running_loop().call_later(limits.KEPT_SECONDS, self._forget, token)
        return token

    def response(self, token: str) -> Response:
        if token not in self._files:
            raise HTTPException(404, "There is no such file, or it has expired. Translate it again.")
        name, data = self._files[token]
        # A browser must save an HTML file, and never run it as a page of this server.
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }
        return Response(data, headers=headers, media_type="application/octet-stream")

    def _forget(self, token: str) -> None:
        self._size -= len(self._files.pop(token)[1])
