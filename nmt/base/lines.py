"""Bytes to lines, for every reader of text.

Only a line feed ends a line. `str.splitlines` and universal newlines also split at a lone CR, U+2028
and others, which would shift one side of a corpus against the other.
"""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import BinaryIO

from nmt.base.encodings import (
    BYTE_ORDER_MARKS,
    STANDARD_INPUT,
    Encodings,
    WrongEncoding,
    encoding_advice,
    encoding_of,
    marked_encoding,
)
from nmt.base.errors import NmtError

MAX_LINE_LENGTH = 1_000_000  # characters
BLOCK_SIZE = 1 << 16  # bytes; below the limit, so only a line that spans blocks can pass it
FIRST_CHUNK = 16  # lines; small, so that the first result comes at once
CHUNK_CHARACTERS = 1_000_000


def read_lines(source: Path | BinaryIO, encoding: Encodings = None) -> Iterator[str]:
    """Yield lines without their endings, each as soon as it arrives."""
    name = str(source) if isinstance(source, Path) else "standard input"
    lines_read, last, unfinished = 0, "", ""
    for text in read_text(source, encoding, name):
        lines = (unfinished + text).replace("\r\n", "\n").split("\n")
        if len(lines[0]) > MAX_LINE_LENGTH:
            refuse_carriage_returns(lines[0], name)
            raise NmtError(
                f"{name}, line {lines_read + 1}: longer than the limit of {MAX_LINE_LENGTH:,} "
                "characters. Put one sentence on each line, and end it with a line feed."
            )
        unfinished = lines.pop()
        lines_read, last = lines_read + len(lines), lines[-1] if lines else last
        yield from lines
    # An editor may have added one line feed to such a file. From a pipe, that line has had its answer.
    if lines_read == 0 or (lines_read == 1 and not unfinished and isinstance(source, Path)):
        refuse_carriage_returns(unfinished or last, name)
    if unfinished:
        yield unfinished.removesuffix("\r")


def input_chunks(path: Path, encoding: Encodings, most_lines: int) -> Iterator[list[str]]:
    """Lists of the lines that have arrived. A person or a program that waits for an answer gets it."""
    if path == STANDARD_INPUT:
        # Unbuffered, because a thread that waits in a buffered read would block the interpreter's exit.
        stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        lines = read_lines(stream, encoding)
    else:
        lines = read_lines(path, encoding)
    waiting: Queue[str | Exception | None] = Queue(2 * most_lines)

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


def refuse_carriage_returns(only_line: str, name: str) -> None:
    if "\r" in only_line.strip():
        raise NmtError(
            f"{name}, line 1: the lines end in carriage returns (CR), but only a line feed ends a line. "
            "Save the file with Unix or Windows line endings."
        )


def read_text(source: Path | BinaryIO, encodings: Encodings = None, name: str | None = None) -> Iterator[str]:
    """Yield the text in blocks, without its byte-order mark."""
    path = source if isinstance(source, Path) else STANDARD_INPUT
    return decode_blocks(read_blocks(source, name), path, encodings, name)


def decode_blocks(
    blocks: Iterator[bytes], path: Path, encodings: Encodings = None, name: str | None = None
) -> Iterator[str]:
    """`read_text`, for bytes that came from `path`."""
    start = b""
    for block in blocks:
        start += block
        if not any(mark.startswith(start) for mark in BYTE_ORDER_MARKS):  # a pipe may give half of one
            break
    named = encoding_of(path, encodings)
    encoding = marked_encoding(start) or named or "UTF-8"
    line_feeds, wide = 0, False
    try:
        for number, text in enumerate(codecs.iterdecode(chain([start], blocks), encoding)):
            # Latin text in UTF-16 is valid UTF-8, half of it NUL.
            if wide := number == 0 and text.count("\0") > len(text) // 4 + 1:
                raise UnicodeError
            yield text if number else text.removeprefix("\ufeff")
            line_feeds += text.count("\n")
    except UnicodeError as error:
        wide = wide or (isinstance(error, UnicodeDecodeError) and b"\0" in error.object and not named)
        raise WrongEncoding(
            f"{name or path}, line {line_feeds + _lines_before(error) + 1}: not valid {encoding}.",
            encoding_advice(path, encoding, wide),
        ) from error


def read_blocks(source: Path | BinaryIO, name: str | None = None) -> Iterator[bytes]:
    """Yield a file's bytes, unpacked if its name ends in `.gz`. A stream is left open."""
    try:
        with ExitStack() as stack:
            stream: BinaryIO | BufferedIOBase
            if isinstance(source, Path):
                opener = gzip.open if source.suffix.lower() == ".gz" else open
                stream = stack.enter_context(opener(source, "rb"))
            else:
                stream = source
            # On a pipe, read waits for a full block, and read1 returns what has come.
            read = getattr(stream, "read1", stream.read)
            while block := read(BLOCK_SIZE):
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise NmtError(
            f"{name or source} is not a whole gzip file ({error}). "
            "Fetch it again, or drop the .gz from its name if it is not compressed."
        ) from error
    except OSError as error:
        raise NmtError(f"Cannot read {name or source}: {error.strerror or error}. Check the path.") from error


def _lines_before(error: UnicodeError) -> int:
    """Count the line feeds between the start of a block and its bad bytes."""
    if not isinstance(error, UnicodeDecodeError):
        return 0
    return error.object[: error.start].decode(error.encoding, "replace").count("\n")
