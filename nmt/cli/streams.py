"""Reading input as it arrives."""

import sys
from collections.abc import Iterator
from pathlib import Path
from queue import Queue
from threading import Thread

from nmt.base.encodings import Encodings
from nmt.base.lines import read_lines

FIRST_CHUNK = 16  # lines; small, so that the first result comes at once
CHUNK_CHARACTERS = 1_000_000
MOST_WAITING = 4096  # lines


def input_chunks(path: Path | None, encoding: Encodings, most_lines: int) -> Iterator[list[str]]:
    """Lists of the lines that have arrived. A person or a program that waits for an answer gets it."""
    if path is None or str(path) == "-":
        # Unbuffered, because a thread that waits in a buffered read would block the interpreter's exit.
        stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        lines = read_lines(stream, encoding)
    else:
        lines = read_lines(path, encoding)
    waiting: Queue[str | Exception | None] = Queue(MOST_WAITING)

    def read() -> None:
        try:
            for line in lines:
                waiting.put(line)
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    Thread(target=read, daemon=True).start()
    chunk: list[str] = []
    limit, characters = FIRST_CHUNK, 0
    while isinstance(line := waiting.get(), str):
        chunk.append(line)
        characters += len(line)
        if len(chunk) >= limit or characters >= CHUNK_CHARACTERS or waiting.empty():
            yield chunk
            chunk, limit, characters = [], most_lines, 0
    if chunk:
        yield chunk
    if line is not None:
        raise line
