"""Features in half precision, in one memory-mapped file for each network that only ever grows."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from nmt.cache import cache_folder
from nmt.errors import NmtError

CACHE_VERSION = 1  # raise it when reading or scaling an image gives another result


class FeatureCache:
    def __init__(self, network: object, shape: tuple[int, ...]) -> None:
        """`network` is whatever decides the features of an input."""
        name = hashlib.sha256(repr((CACHE_VERSION, network, shape)).encode()).hexdigest()[:32]
        self.path = cache_folder() / "features" / name
        # The key comes last, so a record that has one is whole.
        self._record = np.dtype([("features", "<f2", shape), ("key", "S64")])
        self._map()

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def __getitem__(self, key: str) -> NDArray[np.float16]:
        return self._records["features"][self._places[key]]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One process adds at a time, and it first learns what the others have added."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock"), self.path.open("ab") as self._file:
                self._map()
                self._file.truncate(self._records.nbytes)  # a killed run may have left part of a record
                yield
        except OSError as error:
            raise NmtError(
                f"Cannot write to the cache {self.path.parent}: {error.strerror}. "
                "Set NMT_CACHE to another folder."
            ) from error
        self._map()

    def add(self, keys: Sequence[str], features: NDArray[np.float16]) -> None:
        records = np.empty(len(keys), self._record)
        records["features"], records["key"] = features, keys
        self._file.write(records.tobytes())
        self._file.flush()
        os.fsync(self._file.fileno())

    def _map(self) -> None:
        count = self.path.stat().st_size // self._record.itemsize if self.path.exists() else 0
        self._records = np.asarray(
            np.memmap(self.path, self._record, "r", shape=count) if count else np.empty(0, self._record)
        )
        self._places = {
            key.decode("latin-1"): place for place, key in enumerate(self._records["key"].tolist())
        }
