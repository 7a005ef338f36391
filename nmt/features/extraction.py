"""The images or clips of a corpus: checked first, and then turned into cached features."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from nmt.errors import NmtError
from nmt.features.feature_cache import FeatureCache, Features
from nmt.formats.media import Media
from nmt.system.hardware import choose_threads
from nmt.system.messages import progress
from nmt.system.workers import Workers

MOST_NAMED = 20  # bad files in a corpus; the rest are counted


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
    def __init__(self, extractor: Extractor, threads: int | None, say: Callable[[str], None]) -> None:
        self.extractor, self.say = extractor, say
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
            self.say(str(problem))
        return [key if isinstance(key, str) else None for key in keys]

    def compute(self) -> None:
        """Cache the features of every checked file. An interrupted pass keeps what it has done."""
        if not self._missing:
            return
        extractor = self.extractor

        def work(keys: list[str]) -> tuple[list[str], Sequence[Features]]:
            return keys, extractor([extractor.read(self._missing[key]) for key in keys])

        with self.cache.writing():
            missing = [key for key in self._missing if key not in self.cache]
            self.say(f"Computing the features of {len(missing):,} {extractor.noun}")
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
            if key not in self.cache and key not in self._missing:
                self.extractor.read(media)
                self._missing[key] = media
            return key
        except (OSError, ValueError) as error:
            return NmtError(f"Cannot read {media.name}: {getattr(error, 'strerror', error)}. Check the path.")
        except NmtError as error:
            return error
