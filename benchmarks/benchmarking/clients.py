"""Clients for a server under load. They share its cores, so they speak just enough HTTP, and cheaply."""

import asyncio
import json
import re
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from .processes import Server


@dataclass(frozen=True)
class Reply:
    question: str
    status: int
    text: str | None
    seconds: float


async def ask_in_turn(server: Server, questions: Iterable[str], pause: float = 0) -> list[Reply]:
    """One client on one connection, which waits for each answer before its next request."""
    reader, writer = await asyncio.open_connection(server.host, server.port)
    replies = []
    with closing(writer):
        for question in questions:
            started = time.perf_counter()
            body = json.dumps({"q": question, "source": "en", "target": "de"}).encode()
            writer.write(_request("/translate", "application/json", body))
            status, answer = await _response(reader)
            replies.append(
                Reply(question, status, answer.get("translatedText"), time.perf_counter() - started)
            )
            if pause:
                await asyncio.sleep(pause)
    return replies


async def ask_together(server: Server, questions: Iterable[str], clients: int) -> list[Reply]:
    shared = iter(questions)
    each = await asyncio.gather(*(ask_in_turn(server, shared) for _ in range(clients)))
    return [reply for replies in each for reply in replies]


async def upload(server: Server, name: str, text: str) -> Reply:
    boundary = "a-boundary-that-no-sentence-holds"
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"'
    body = f"{head}\r\n\r\n{text}\r\n--{boundary}--\r\n".encode()
    reader, writer = await asyncio.open_connection(server.host, server.port)
    with closing(writer):
        started = time.perf_counter()
        writer.write(
            _request("/translate_file?source=en&target=de", f"multipart/form-data; boundary={boundary}", body)
        )
        status, answer = await _response(reader)
    return Reply(name, status, answer.get("translatedFileUrl"), time.perf_counter() - started)


def _request(path: str, content_type: str, body: bytes) -> bytes:
    headers = f"Host: localhost\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


async def _response(reader: asyncio.StreamReader) -> tuple[int, dict[str, str]]:
    head = await reader.readuntil(b"\r\n\r\n")
    [length] = re.findall(rb"(?i)content-length: (\d+)", head)
    return int(head.split()[1]), json.loads(await reader.readexactly(int(length)))
