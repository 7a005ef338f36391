"""The images of a corpus: checked first, and then turned into cached features."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from PIL import Image

from nmt.data.captions import CaptionedImage
from nmt.errors import NmtError
from nmt.features.batches import map_batches
from nmt.features.cache import FeatureCache
from nmt.features.cnn import Cnn, Grids
from nmt.features.images import read_image
from nmt.progress import progress_bar


@dataclass
class CheckedImages:
    keys: list[str | None] = field(default_factory=list)  # for each image; None if it cannot be read
    problems: list[str] = field(default_factory=list)


class CorpusFeatures:
    def __init__(self, cnn: Cnn, threads: int) -> None:
        self.cnn, self.threads = cnn, threads
        self.cache = FeatureCache(cnn.settings.model_dump(exclude={"network"}), cnn.shape)
        self._missing: dict[str, CaptionedImage] = {}

    def check(self, images: Sequence[CaptionedImage]) -> CheckedImages:
        """Key each image by its content, and decode those that are not in the cache."""
        checked = CheckedImages()
        with progress_bar("Checking", "images", len(images)) as bar:
            for batch in map_batches(
                lambda some: list(map(self._key_of, some)), images, self.cnn.device, self.threads
            ):
                checked.keys += [key if isinstance(key, str) else None for key in batch]
                checked.problems += [str(key) for key in batch if isinstance(key, NmtError)]
                bar.update(len(batch))
        return checked

    def compute(self, say: Callable[[str], None]) -> None:
        """Cache the features of every checked image. An interrupted pass keeps what it has done."""
        if not self._missing:
            return

        def work(keys: list[str]) -> tuple[list[str], Grids]:
            return keys, self.cnn([self.cnn.pixels(self._read(self._missing[key])) for key in keys])

        with self.cache.writing():
            missing = [key for key in self._missing if key not in self.cache]
            say(f"Computing the features of {len(missing):,} images")
            with progress_bar("Features", "images", len(missing)) as bar:
                for keys, grids in map_batches(work, missing, self.cnn.device, self.threads):
                    self.cache.add(keys, grids)
                    bar.update(len(keys))
        self._missing.clear()

    def _key_of(self, image: CaptionedImage) -> str | NmtError:
        try:
            with image.open() as file:
                key = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            if key not in self.cache and key not in self._missing:
                self._read(image)
                self._missing[key] = image
            return key
        except (OSError, ValueError) as error:
            return NmtError(f"Cannot read {image.name}: {getattr(error, 'strerror', error)}. Check the path.")
        except NmtError as error:
            return error

    def _read(self, image: CaptionedImage) -> Image.Image:
        return read_image(image.open, image.name, self.cnn.size)
