"""Images in, captions out, each with where the decoder looked for every word."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import Image

from nmt.backends.choice import Precision
from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.base.results import Caption
from nmt.base.workers import Workers
from nmt.search.beam import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.store.folder import load_model
from nmt.tasks.captions.cnn import Cnn, upright_rgb
from nmt.tasks.inputs import Media, media_at, raising
from nmt.text.words import pool_weights, word_shares, word_spans

Picture = str | os.PathLike[str] | Image.Image


class Captioner:
    """A caption model and its CNN, ready for work. Make one with `load`."""

    def __init__(self, decoding: Decoding, network: str | os.PathLike[str] | None = None) -> None:
        self.model, self._decoding = decoding.model, decoding
        image = self.model.settings.image
        self._cnn = Cnn(
            image.model_copy(update={"network": os.fspath(network or image.network)}), decoding.device
        )
        self._workers = Workers(decoding.threads, torch_threads=1)

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        *,
        device: str | None = None,
        threads: int | None = None,
        precision: Precision = "auto",
        network: str | os.PathLike[str] | None = None,
    ) -> "Captioner":
        """Open a model folder. The arguments are the flags of `nmt caption`."""
        return cls(Decoding(load_model(folder, "caption"), device, threads, precision), network)

    def caption(self, image: Picture, *, beam: int = 5, length_penalty: float | None = None) -> Caption:
        """The best caption for an image's path, or for a Pillow image."""
        [caption] = self.caption_all([image], beam=beam, length_penalty=length_penalty)
        return caption

    def caption_all(
        self, images: Iterable[Picture], *, beam: int = 5, length_penalty: float | None = None
    ) -> Iterator[Caption]:
        """One caption for each image, in order and in constant memory."""
        if isinstance(images, str):
            raise TypeError("caption_all takes several images. For one, call caption.")
        yield from raising(self.search(images, SearchOptions(beam, 1, length_penalty)))

    def search(
        self, images: Iterable[Picture | Media], options: SearchOptions
    ) -> Iterator[Caption | NmtError]:
        """An image that cannot be read has its error in its place."""
        batches = self._workers.stream(lambda some: self._batch(some, options), images, self._cnn.batch)
        return (result for batch in batches for result in batch)

    def _batch(self, images: Sequence[Picture | Media], options: SearchOptions) -> list[Caption | NmtError]:
        read = [self._pixels(image) for image in images]
        pixels = [one for one in read if isinstance(one, np.ndarray)]
        found = iter(self._decoding.search(self._cnn(pixels), options) if pixels else [])
        return [one if isinstance(one, NmtError) else self._caption_of(next(found)[0]) for one in read]

    def _pixels(self, image: Picture | Media) -> np.ndarray | NmtError:
        try:
            if isinstance(image, Image.Image):
                return self._cnn.pixels(upright_rgb(image))
            return self._cnn.read(media_at(image))
        except NmtError as error:
            return error

    def _caption_of(self, hypothesis: Hypothesis) -> Caption:
        pieces = self.model.tokenizer.locate(hypothesis.pieces)
        words, cells = word_spans(pieces.text), hypothesis.attention.shape[1]
        by_word = pool_weights(
            hypothesis.attention, word_shares(pieces.spans, words), np.eye(cells, dtype=np.float32)
        )
        grids = by_word.reshape(len(words), math.isqrt(cells), math.isqrt(cells))
        return Caption(pieces.text, hypothesis.score, [pieces.text[start:end] for start, end in words], grids)
