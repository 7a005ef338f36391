"""Writing files so that a crash, a full disk or a second writer leaves one of them whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nmt.errors import NmtError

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
