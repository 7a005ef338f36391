"""What the routes have in common: the key, the limits on a request, and errors as JSON."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message, Receive, Scope, Send

from nmt.errors import NmtError
from nmt.server import limits
from nmt.server.privacy import log_failure
from nmt.server.protocol import Keyed
from nmt.server.request_fields import BodyTooLarge, checked, limited, read_fields

LINGER = 5  # seconds


@dataclass(frozen=True)
class Gate:
    """It lets in the requests that make work."""

    key: str | None
    room: limits.Room

    def guarding(
        self,
        work: Callable[[Any, Request], Awaitable[object]],
        takes: type[Keyed],
        most_bytes: int = limits.MOST_BODY_BYTES,
    ) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            body = limited(request, most_bytes)
            try:
                fields = await read_fields(body)
                self._check_key(fields.get("api_key"))
                with self.room.taken(1):
                    return json_response(
                        await _while_connected(work(checked(fields, takes), request), request)
                    )
            except (NmtError, ClientDisconnect) as error:
                raise HTTPException(400, str(error)) from None
            except HTTPException:
                raise
            except Exception as error:
                log_failure(request.url.path, error)
                raise HTTPException(500, "The server failed. Its log says where.") from None
            finally:
                await body.close()

        return respond

    def _check_key(self, given: object) -> None:
        """A server without a key takes any, since some clients insist on sending one."""
        if self.key and not secrets.compare_digest(str(given or "").encode(), self.key.encode()):
            raise HTTPException(403, f"The key is {'wrong' if given else 'missing'}. Give it as api_key.")


def json_response(answer: object) -> Response:
    return Response(to_json(answer, by_alias=True, exclude_none=True), media_type="application/json")


async def error_response(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    kind = _LingeringResponse if isinstance(error, BodyTooLarge) else JSONResponse
    return kind({"error": error.detail}, error.status_code, error.headers)


async def _while_connected(work: Awaitable[object], request: Request) -> object:
    """A client that has gone gives up its place in the queue. After the body, that is all it can say."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


class _LingeringResponse(JSONResponse):
    """It drops the rest of the body before it ends. A client that is cut off never reads the reason."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unfinished(message: Message) -> None:
            await send({**message, "more_body": True})

        self.headers["Connection"] = "close"
        await super().__call__(scope, receive, send_unfinished)
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})
