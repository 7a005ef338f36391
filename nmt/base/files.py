"""Writing files so that a crash, a full disk or a second writer leaves one of them whole."""

import gzip
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from nmt.base.errors import NmtError

PARTIAL = ".nmt-*.partial"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block completes."""
    try:
        if path.is_dir():
            raise NmtError(f"{path} is a folder. Name a file to write.")
        if path.exists() and not path.is_file():  # a device or a named pipe: nothing to replace
            yield path
            return
        path = path.resolve()  # write through a symbolic link
        # Beside the file, because a rename is atomic only within one file system.
        partial = path.with_name(PARTIAL.replace("*", os.urandom(6).hex()))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            if path.exists():
                partial.chmod(path.stat().st_mode)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise NmtError(
            f"Cannot write {path}: {error.strerror or error}. Check the folder and its free space."
        ) from error


# Where lines of results go: a file, a gzip file or a stream.

DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+")


@contextmanager
def text_output(path: Path | None) -> Iterator[TextIO]:
    """None and `-` are standard output. A file takes its name only when it is whole."""
    if path is None or str(path) == "-" or _is_standard_output(path):
        yield sys.stdout
        return
    with ExitStack() as stack:
        file: IO[bytes] | gzip.GzipFile
        if DESCRIPTOR.fullmatch(str(path)):  # the shell opened it, perhaps to add to a file
            file = stack.enter_context(path.open("ab"))
        else:
            file = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        if path.suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile(path.name, "wb", fileobj=file))
        yield stack.enter_context(io.TextIOWrapper(file, "utf-8", newline="\n"))


def _is_standard_output(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False
