"""Features in half precision, in one memory-mapped file for each network that only ever grows."""

import hashlib
import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from nmt.system.cache_folder import unwritable_cache, writable_cache

Features = NDArray[np.float16]  # [S, F]

CACHE_VERSION = 2  # raise it when reading or scaling an input gives another result
HEADER = struct.Struct("<64sQ")  # the key, and the size in bytes of the features that follow


class FeatureCache:
    def __init__(self, network: object, width: int) -> None:
        """`network` is whatever decides the features of an input."""
        name = hashlib.sha256(repr((CACHE_VERSION, network, width)).encode()).hexdigest()[:32]
        self.path, self.width = writable_cache("features") / name, width
        self._places: dict[str, slice] = {}
        self._end = 0  # of the last whole record
        self._map()

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def __getitem__(self, key: str) -> Features:
        return self._bytes[self._places[key]].view("<f2").reshape(-1, self.width)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One process adds at a time, and it first learns what the others have added."""
        try:
            with FileLock(f"{self.path}.lock"), self.path.open("ab") as self._file:
                self._map()
                self._file.truncate(self._end)  # a killed run may have left part of a record
                yield
        except OSError as error:
            raise unwritable_cache(error.strerror) from error
        self._map()

    def add(self, keys: Sequence[str], features: Sequence[Features]) -> None:
        for key, values in zip(keys, features, strict=True):
            self._file.write(HEADER.pack(key.encode(), values.nbytes) + values.astype("<f2").tobytes())
        self._file.flush()
        os.fsync(self._file.fileno())

    def _map(self) -> None:
        if not self.path.exists() or not self.path.stat().st_size:
            return
        self._bytes = np.asarray(np.memmap(self.path, np.uint8, "r"))
        while (start := self._end + HEADER.size) <= len(self._bytes):
            key, size = HEADER.unpack_from(self._bytes.data, self._end)
            if start + size > len(self._bytes):
                break
            self._end = start + size
            self._places[key.decode("latin-1")] = slice(start, self._end)
