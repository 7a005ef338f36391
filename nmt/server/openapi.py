"""The OpenAPI description of the routes."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from nmt.server.protocol import Error, FileRequest

JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
ERRORS = {
    "400": "The request is not valid",
    "403": "The key is wrong, or the origin is not allowed",
    "413": "The request is too large",
    "429": "The queue is full",
}
SCHEMA: Literal["validation"] = "validation"


class Operation(NamedTuple):
    path: str
    methods: list[str]
    summary: str
    gives: Any  # the type of the answer
    takes: Any = None  # and of the request, if it has fields


def describe(operations: Sequence[Operation]) -> dict[str, Any]:
    types = dict.fromkeys([Error, *(kind for one in operations for kind in (one.gives, one.takes) if kind)])
    schemas, definitions = TypeAdapter.json_schemas(
        [(kind, SCHEMA, TypeAdapter(kind)) for kind in types], ref_template="#/components/schemas/{model}"
    )

    def content(kind: Any, *media: str) -> dict[str, Any]:
        return {"content": {name: {"schema": schemas[kind, SCHEMA]} for name in media}}

    def described(operation: Operation) -> dict[str, Any]:
        responses = {"200": {"description": "The answer", **content(operation.gives, JSON)}}
        found: dict[str, Any] = {"summary": operation.summary, "responses": responses}
        if operation.takes:
            responses |= {
                code: {"description": text, **content(Error, JSON)} for code, text in ERRORS.items()
            }
            media = [MULTIPART] if operation.takes is FileRequest else [JSON, FORM, MULTIPART]
            found["requestBody"] = content(operation.takes, *media)
        return found

    return {
        "openapi": "3.1.0",
        "info": {
            "title": "nmt",
            "version": version("nmt"),
            "description": "LibreTranslate's interface. A body's fields may also be in the query string.",
        },
        "paths": {one.path: {method.lower(): described(one) for method in one.methods} for one in operations},
        "components": {"schemas": definitions["$defs"]},
    }
