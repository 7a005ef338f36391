"""The images or clips of a corpus: checked first, and then turned into cached features."""

import hashlib
import mmap
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from nmt.base.cache_folder import claim, prune_caches, writing_to_cache
from nmt.base.errors import NmtError
from nmt.base.hardware import choose_threads
from nmt.base.messages import progress, say
from nmt.base.workers import Workers
from nmt.tasks.inputs import Media

Features = NDArray[np.float16]  # [S, F]

CACHE_VERSION = 3  # raise it when reading or scaling an input gives another result
MARK = b"\xfffeature"  # begins each record, so that reading can go on after a damaged one
HEADER = struct.Struct("<8s64sQI")  # the mark, the key, the size in bytes of what follows, and a checksum
MOST_NAMED = 20  # bad files in a corpus; the rest are counted


class FeatureCache:
    """One memory-mapped file for each network. It only ever grows, since other jobs may have mapped it."""

    def __init__(self, network: object, width: int) -> None:
        """`network` is whatever decides the features of an input."""
        name = hashlib.sha256(repr((CACHE_VERSION, network, width)).encode()).hexdigest()[:32]
        self.path, self.width = claim("features", name), width
        self._records: dict[str, tuple[memoryview, int]] = {}
        self._end = 0  # of the last whole record
        self._map()

    def __contains__(self, key: str) -> bool:
        """A damaged record counts as missing."""
        content, checksum = self._records.get(key, (b"", None))
        return _checksum(key, content) == checksum

    def __getitem__(self, key: str) -> Features:
        return np.frombuffer(self._records[key][0], "<f2").reshape(-1, self.width)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One process adds at a time, and it first learns what the others have added."""
        with writing_to_cache(), FileLock(f"{self.path}.lock"), self.path.open("ab") as self._file:
            self._map()
            yield
        self._map()
        prune_caches()

    def add(self, keys: Sequence[str], features: Sequence[Features]) -> None:
        for key, values in zip(keys, features, strict=True):
            content = values.astype("<f2").tobytes()
            self._file.write(HEADER.pack(MARK, key.encode(), len(content), _checksum(key, content)) + content)
        self._file.flush()

    def _map(self) -> None:
        if not self.path.exists() or not self.path.stat().st_size:
            return
        with self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        place = self._end
        while 0 <= (place := mapped.find(MARK, place)) <= len(mapped) - HEADER.size:
            _, key, size, checksum = HEADER.unpack_from(mapped, place)
            start = place + HEADER.size
            end = start + size
            if end <= len(mapped) and MARK.startswith(mapped[end : end + len(MARK)]):
                self._records[key.decode("latin-1")] = memoryview(mapped)[start:end], checksum
                self._end = place = end
            else:  # a killed run may have left part of a record
                place += len(MARK)


def _checksum(key: str, content: bytes | memoryview) -> int:
    return zlib.crc32(content, zlib.crc32(key.encode()))


class Extractor(Protocol):
    noun: str  # for its inputs
    batch: int
    width: int
    device: str

    @property
    def identity(self) -> object:
        """Whatever decides the features of an input."""

    def read(self, media: Media, /) -> Any: ...

    def __call__(self, inputs: Sequence[Any], /) -> Sequence[Features]: ...


class CorpusFeatures:
    def __init__(self, extractor: Extractor, threads: int | None) -> None:
        self.extractor = extractor
        self.workers = Workers(choose_threads(threads, extractor.device), torch_threads=1)
        self.cache = FeatureCache(extractor.identity, extractor.width)
        self._missing: dict[str, Media] = {}

    def check(self, files: Sequence[Media], corpus: str) -> list[str | None]:
        """Key each file by its content, and decode the new ones. A bad one is named, and has None."""
        keys: list[str | NmtError] = []
        with progress("Checking", self.extractor.noun, len(files)) as advance:
            for batch in self.workers.stream(self._keys_of, files, self.extractor.batch):
                keys += batch
                advance(len(batch))
        problems = [key for key in keys if isinstance(key, NmtError)]
        if len(problems) == len(keys):
            raise NmtError(f"None of the {self.extractor.noun} of {corpus} can be used. {problems[0]}")
        for problem in problems[:MOST_NAMED]:
            say(str(problem))
        return [key if isinstance(key, str) else None for key in keys]

    def compute(self) -> None:
        """Cache the features of every checked file. An interrupted pass keeps what it has done."""
        if not self._missing:
            return
        extractor = self.extractor

        def work(keys: list[str]) -> tuple[list[str], Sequence[Features]]:
            return keys, extractor([extractor.read(self._missing[key]) for key in keys])

        say(f"Computing the features of {len(self._missing):,} {extractor.noun}")
        with self.cache.writing():
            missing = [key for key in self._missing if key not in self.cache]
            with progress("Features", extractor.noun, len(missing)) as advance:
                for keys, features in self.workers.stream(work, missing, extractor.batch):
                    self.cache.add(keys, features)
                    advance(len(keys))
        self._missing.clear()

    def _keys_of(self, files: list[Media]) -> list[str | NmtError]:
        return list(map(self._key_of, files))

    def _key_of(self, media: Media) -> str | NmtError:
        try:
            with media.open() as file:
                key = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            if key not in self._missing and key not in self.cache:
                self.extractor.read(media)
                self._missing[key] = media
            return key
        except (OSError, ValueError) as error:
            return NmtError(f"Cannot read {media.name}: {getattr(error, 'strerror', error)}. Check the path.")
        except NmtError as error:
            return error
