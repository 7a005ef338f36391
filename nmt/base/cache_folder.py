"""Where work is kept that can be done again: private, of bounded size, and made anew if it is damaged.

An entry is the files whose names agree up to the first dot. Each job lists the entries that it uses, and
holds a lock on that list for as long as it runs, so pruning can tell which to spare.
"""

import math
import os
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from nmt.base.errors import NmtError

if TYPE_CHECKING:
    from filelock import BaseFileLock

CACHES = {
    "corpora": "the text and pieces of training corpora, and their tokenizers",
    "features": "what frozen networks made of images and clips",
    "kernels": "loops compiled for this processor",
    "memories": "the indexes of translation memories",
    "pretrained": "pretrained models, converted for CTranslate2",
}
GIGABYTES = 10  # for each cache, unless $NMT_CACHE_GB says otherwise
SLACK = 0.001  # of that, which a process may write between two prunings, since each looks at every file
JOBS = "jobs"

_unpruned = defaultdict[Path, float](lambda: math.inf)  # bytes that this process has written, by folder


def cache_folder() -> Path:
    return Path(os.environ.get("NMT_CACHE") or user_cache_path("nmt"))


def writable_cache(name: str) -> Path:
    """The folder of one of the `CACHES`. It holds copies of the user's texts, so no one else may enter."""
    folder = cache_folder() / name
    with writing_to_cache():
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        if name != "kernels":  # which hold no text, and serve from a read-only or another user's cache too
            _make_private(folder)
    for other in map(folder.with_name, CACHES):  # an earlier release left them open
        with suppress(OSError):
            _make_private(other)
    return folder


def _make_private(folder: Path) -> None:
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


@contextmanager
def writing_to_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NmtError(
            f"Cannot write to the cache {cache_folder()}: {error.strerror or error}. "
            "Set NMT_CACHE to another folder."
        ) from error


def cached_file(cache_name: str, name: str, write: Callable[[Path], object]) -> Path:
    """The first process that misses it writes it, and the others wait for that one."""
    path = claim(cache_name, name)
    checksum = Path(f"{path}.crc")

    def is_whole() -> bool:
        with suppress(OSError):
            return checksum.read_bytes() == _checksum(path)
        return False

    if is_whole():
        return path
    with writing_to_cache(), _lock(path):
        if is_whole():
            return path
        for file in checksum, path:  # not overwritten, since another job may have mapped it
            file.unlink(missing_ok=True)
        try:
            write(path)
        except BaseException:
            with suppress(OSError):
                path.unlink()
            raise
        path.chmod(0o600)
        checksum.touch(0o600)
        checksum.write_bytes(_checksum(path))
    _unpruned[path.parent] += path.stat().st_size
    if _unpruned[path.parent] >= SLACK * size_limit():
        prune_caches()
        _unpruned[path.parent] = 0
    return path


def claim(cache_name: str, name: str) -> Path:
    """The path of an entry, which now counts as just used, and is spared until this process ends."""
    path, jobs = writable_cache(cache_name) / name, writable_cache(JOBS)
    with writing_to_cache(), _lock(jobs / "all"):
        with _own_list(jobs)[0].open("a") as listed:
            print(_entry_of(path), file=listed)
        with suppress(FileNotFoundError):
            os.utime(path)
    return path


def size_limit() -> float:
    """In bytes."""
    given = os.environ.get("NMT_CACHE_GB") or GIGABYTES
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e9
    raise NmtError(f"NMT_CACHE_GB is {given}. Set it to a number of gigabytes, such as {GIGABYTES}.")


def prune_caches() -> None:
    for name in CACHES:
        prune(name, size_limit())


def prune(cache_name: str, most_bytes: float) -> None:
    """Remove the least recently used entries, until the rest fit or are all in use."""
    jobs = writable_cache(JOBS)
    with writing_to_cache(), _lock(jobs / "all"):
        entries = entries_of(cache_name)
        size = sum(status.st_size for files in entries.values() for status in files.values())
        in_use = {
            entry for job in jobs.glob("*.txt") if not _free_lock(job) for entry in job.read_text().split()
        }
        used = {entry: max(one.st_mtime for one in files.values()) for entry, files in entries.items()}
        for entry in sorted(entries.keys() - in_use, key=used.__getitem__):
            if size <= most_bytes and most_bytes:
                break
            if not entry and time.time() - used[entry] < 3600:  # hidden files, which are still being written
                continue
            for file, status in entries[entry].items():
                with suppress(OSError):
                    file.unlink()
                    size -= status.st_size
                    if file.parent.name != cache_name:
                        file.parent.rmdir()


def entries_of(cache_name: str) -> dict[str, dict[Path, os.stat_result]]:
    folder, entries = cache_folder() / cache_name, defaultdict[str, dict[Path, os.stat_result]](dict)
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            if not file.is_dir():
                entries[_entry_of(Path(file.relative_to(folder).parts[0]))][file] = file.lstat()
    return entries


def _entry_of(path: Path) -> str:
    return path.name.partition(".")[0]


def _checksum(path: Path) -> bytes:
    value = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            value = zlib.crc32(block, value)
    return b"%08x" % value


@cache
def _own_list(jobs: Path) -> tuple[Path, "BaseFileLock"]:
    """That of a job that has ended is taken over. The lock lasts as long as it is remembered here."""
    paths = (jobs / f"{number}.txt" for number in count())
    path, lock = next((path, lock) for path in paths if (lock := _free_lock(path)))
    path.write_text("")
    return path, lock


def _free_lock(path: Path) -> "BaseFileLock | None":
    """Held until it is dropped."""
    with suppress(TimeoutError):
        return _lock(path).acquire(blocking=False).lock
    return None


def _lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # plain lines are translated without it, and sooner

    return FileLock(f"{path}.lock", mode=0o600, thread_local=False)
