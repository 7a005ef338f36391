"""Where lines of results go: a file, a gzip file or a stream."""

import gzip
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from nmt.system.files import replacing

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
