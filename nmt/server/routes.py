"""The application: every route, with what it takes and gives."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from nmt.server import limits, protocol
from nmt.server.endpoint import Gate, error_response, json_response
from nmt.server.live_page import live_page
from nmt.server.offer import described
from nmt.server.privacy import OriginGuard
from nmt.server.protocol import Operation, describe
from nmt.server.service import Service
from nmt.server.transfers import ENDINGS

GET, POST = ["GET"], ["POST"]

TRANSLATE = Operation(
    "/translate", POST, "Translate texts", protocol.TranslateAnswer, protocol.TranslateRequest
)
FILE = Operation("/translate_file", POST, "Translate a file", protocol.FileAnswer, protocol.FileRequest)
DETECT = Operation(
    "/detect", POST, "Tell a text's language", list[protocol.Detection], protocol.DetectRequest
)
LANGUAGES = Operation("/languages", GET + POST, "List the languages", list[protocol.OfferedLanguage])
SETTINGS = Operation("/frontend/settings", GET, "Give what a page needs", protocol.FrontendSettings)
HEALTH = Operation("/health", GET, "Say that the server is up", protocol.Health)
# Only the live page uses it, so it is not described, and may change.
DRAWING = Operation("/frontend/drawing", POST, "Give what the page draws", dict, protocol.DrawingRequest)


def application(service: Service, key: str | None, origins: Collection[str], is_private: bool) -> Starlette:
    gate = Gate(key, limits.Room(limits.QUEUED_REQUESTS))

    def working(
        operation: Operation,
        work: Callable[[Any, Request], Awaitable[object]],
        most_bytes: int = limits.MOST_BODY_BYTES,
    ) -> Route:
        return Route(
            operation.path, gate.guarding(work, operation.takes, most_bytes), methods=operation.methods
        )

    def fixed(operation: Operation, answer: object) -> Route:
        return Route(operation.path, _always(json_response(answer)), methods=operation.methods)

    async def translate_file(fields: protocol.FileRequest, request: Request) -> protocol.FileAnswer:
        return await service.translate_file(
            fields, lambda token: str(request.url_for("download", token=token))
        )

    async def download(request: Request) -> Response:
        return service.downloads.response(request.path_params["token"])

    description = describe([TRANSLATE, FILE, DETECT, LANGUAGES, SETTINGS, HEALTH])
    routes = [
        working(TRANSLATE, lambda fields, _: service.translate(fields)),
        working(FILE, translate_file, limits.MOST_FILE_BYTES + limits.FIELDS_BESIDE_A_FILE),
        working(DETECT, lambda fields, _: service.detect(fields)),
        working(DRAWING, lambda fields, _: service.draw(fields)),
        fixed(LANGUAGES, service.offer.languages()),
        fixed(SETTINGS, _settings(service, bool(key))),
        fixed(HEALTH, protocol.Health(status="ok")),
        Route("/download_file/{token}", download),
        Route("/openapi.json", _always(json_response(description))),
        Route("/", _always(live_page())),
    ]
    middleware = [
        Middleware(OriginGuard, origins, is_private),
        Middleware(CORSMiddleware, origins, GET + POST, ["*"], expose_headers=["Content-Disposition"]),
    ]
    return Starlette(routes=routes, middleware=middleware, exception_handlers={HTTPException: error_response})


def _always(response: Response) -> Callable[[Request], Awaitable[Response]]:
    async def respond(_: Request) -> Response:
        return Response(response.body, headers=response.headers)  # a copy, since CORS adds to its headers

    return respond


def _settings(service: Service, has_key: bool) -> protocol.FrontendSettings:
    source, target = map(described, next(iter(service.offer.translators)))
    return protocol.FrontendSettings(
        char_limit=limits.MOST_CHARACTERS,
        key_required=has_key,
        files_translation=True,
        supported_files_format=ENDINGS,
        language=protocol.DefaultDirection(source=source, target=target),
    )
