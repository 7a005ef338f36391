"""Reading input as it arrives."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any, Generic, TypeVar

from nmt.base.encodings import Encodings
from nmt.base.lines import read_lines
from nmt.base.messages import warn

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


# One line for each input, where an input that fails is named and the rest go on.

Shown = TypeVar("Shown")


@dataclass(frozen=True)
class Answer(Generic[Shown]):
    line: str | dict[str, Any]  # a dict is printed as JSON
    shown: Shown | None = None  # what `--plot` draws
    failure: str = ""


def print_answers(
    answers: Iterable[Answer[Shown]],
    bar: AbstractContextManager[Callable[[int], object]],
    plot: Callable[[Iterator[Shown], list[str]], None] | None,
) -> None:
    """`plot` gets each result as it is printed, so that none is kept, and a list of what is left out.

    A failure exits with 2 at the end.
    """
    failed, left_out = False, list[str]()

    def printed() -> Iterator[Shown]:
        nonlocal failed
        with bar as advance:
            for number, answer in enumerate(answers, start=1):
                line = answer.line
                print(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False), flush=True)
                advance(1)
                if answer.failure:
                    warn(f"nmt: {answer.failure}")
                    failed = True
                if answer.shown is not None:
                    yield answer.shown
                elif plot:
                    left_out.append(answer.failure or f"Line {number} is blank.")

    if plot:
        plot(printed(), left_out)
    else:
        deque(printed(), maxlen=0)
    if failed:
        sys.exit(2)
