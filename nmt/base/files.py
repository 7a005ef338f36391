"""Writing files so that a crash, a full disk or a second writer leaves one of them whole."""

import gzip
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from nmt.base.errors import NmtError

PARTIAL = ".nmt-*.partial"
DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+")

LastCheck = Callable[[Path], None] | None  # gets the finished file just before its rename, and may raise


@contextmanager
def replacing(path: Path, last_check: LastCheck = None) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block completes.

    Until then, only its owner can read it. Then it gets the mode that `path` had, or else the usual one.
    """
    try:
        if path.is_dir():
            raise NmtError(f"{path} is a folder. Name a file to write.")
        if path.exists() and not path.is_file():  # a device or a named pipe: nothing to replace
            yield path
            return
        path = path.resolve()  # write through a symbolic link
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = _name_beside(path)
        try:
            partial.touch(0o600, exist_ok=False)
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            if last_check:
                last_check(partial)
            with suppress(PermissionError):  # a memory stick has no modes
                partial.chmod(_mode_for(path))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise NmtError(
            f"Cannot write {path}: {error.strerror or error}. Check the folder and its free space."
        ) from error


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill, whose files appear in `path` only if the block completes.

    `path` may exist if it holds only hidden files, as a new Git repository does.
    """
    if path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise NmtError(f"{path} exists, and is not an empty folder. Give another --out, or delete it.")
    partial = _name_beside(path / "inside" if path.exists() else path)  # it may be another file system
    try:
        partial.mkdir(parents=True)
        yield partial
        for one in list(partial.iterdir()) if partial.parent == path else [partial]:
            one.rename(path / one.relative_to(partial))
    except OSError as error:
        raise NmtError(f"Cannot write {path}: {error}. Check the folder and its free space.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def text_output(path: Path | None, last_check: LastCheck = None) -> Iterator[TextIO]:
    """A file, a gzip file or a stream. None and `-` are standard output."""
    if path is None or is_standard_output(path):
        yield sys.stdout
        return
    with ExitStack() as stack:
        file: IO[bytes] | gzip.GzipFile
        if DESCRIPTOR.fullmatch(str(path)):  # the shell opened it, perhaps to add to a file
            file = stack.enter_context(path.open("ab"))
        else:
            file = stack.enter_context(stack.enter_context(replacing(path, last_check)).open("wb"))
        if path.suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile(path.name, "wb", fileobj=file))
        yield stack.enter_context(io.TextIOWrapper(file, "utf-8", newline="\n"))


def is_standard_output(path: Path) -> bool:
    with suppress(OSError):
        return str(path) == "-" or os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _name_beside(path: Path) -> Path:
    """A rename is atomic only within one file system."""
    return path.with_name(PARTIAL.replace("*", os.urandom(6).hex()))


def _mode_for(path: Path) -> int:
    """An empty file shows what the umask, or a shared folder's access list, gives a new one."""
    if path.exists():
        return path.stat().st_mode
    probe = _name_beside(path)
    try:
        probe.touch(exist_ok=False)
        return probe.stat().st_mode
    finally:
        probe.unlink(missing_ok=True)
