"""Reading input as it arrives, and writing results to a file or to standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import TextIO

from nmt.errors import NmtError
from nmt.formats.encodings import Encodings
from nmt.formats.lines import read_lines
from nmt.system.files import replacing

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


@contextmanager
def output_stream(path: Path | None, *inputs: Path | None) -> Iterator[TextIO]:
    """A file takes its name only when it is whole, and never that of one of the `inputs`."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    if path.is_file() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise NmtError(f"{path} is also the input, which would be lost. Give -o another name.")
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        yield file
