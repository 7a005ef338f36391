"""Bytes to lines, for every reader of text.

Only a line feed ends a line. `str.splitlines` and universal newlines also split at a lone CR, U+2028
and others, which would shift one side of a corpus against the other.
"""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from nmt.errors import NmtError

MAX_LINE_LENGTH = 1_000_000  # characters
BLOCK_SIZE = 1 << 16  # bytes; below the limit, so only a line that spans blocks can pass it


def read_lines(
    source: Path | BinaryIO, encoding: str | None = None, name: str | None = None
) -> Iterator[str]:
    """Yield lines without their endings, each as soon as it arrives. `name` is for messages."""
    name = name or (str(source) if isinstance(source, Path) else "standard input")
    lines_read = 0
    unfinished = ""
    try:
        for text in codecs.iterdecode(read_blocks(source, name), checked_encoding(encoding)):
            if not lines_read and not unfinished:
                text = text.removeprefix("\ufeff")
                if (
                    text.count("\0") > len(text) // 4 + 1
                ):  # Latin text in UTF-16 is valid UTF-8, half of it NUL
                    raise UnicodeError
            lines = (unfinished + text).replace("\r\n", "\n").split("\n")
            if len(lines[0]) > MAX_LINE_LENGTH:
                raise NmtError(
                    f"{name}, line {lines_read + 1}: longer than the limit of {MAX_LINE_LENGTH:,} "
                    "characters. Put one sentence on each line, and end it with a line feed."
                )
            unfinished = lines.pop()
            lines_read += len(lines)
            yield from lines
    except UnicodeError as error:
        raise NmtError(
            f"{name}, line {lines_read + _lines_before(error) + 1}: not valid {encoding or 'UTF-8'}. "
            "Name the file's encoding with --encoding, such as cp1252 or utf-16, or save it as UTF-8."
        ) from error
    if unfinished:
        yield unfinished.removesuffix("\r")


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


def checked_encoding(encoding: str | None) -> str:
    """The text encoding to use: the one named, if it exists, or UTF-8."""
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise NmtError(
            f"--encoding {encoding} is not a text encoding. Try utf-8, utf-16, cp1252, cp949 or shift_jis."
        ) from error
    return encoding or "utf-8"


def _lines_before(error: UnicodeError) -> int:
    """Count the line feeds between the start of a block and its bad bytes."""
    if not isinstance(error, UnicodeDecodeError):
        return 0
    return error.object[: error.start].decode(error.encoding, "replace").count("\n")
