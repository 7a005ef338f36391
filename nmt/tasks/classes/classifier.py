"""Texts or clips in, labels out, each with the weights of what decided."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch

from nmt.backends.plain.loading import load_network
from nmt.base.arrays import Input, batches_by_length, padded
from nmt.base.errors import NmtError
from nmt.base.hardware import choose_device, choose_threads, numbered
from nmt.base.pieces import END, Pieces
from nmt.base.results import Classification
from nmt.base.workers import Workers
from nmt.store.folder import ModelFolder, load_folder
from nmt.tasks.classes.audio import RATE
from nmt.tasks.classes.classifier_networks import classifier_for
from nmt.tasks.classes.speech import speech_extractor
from nmt.tasks.inputs import Media, media_at, raising
from nmt.text.words import word_spans

Source = str | os.PathLike[str]
Outcome = Classification | NmtError

LONGEST_TEXT = 50_000  # characters
CHUNK_TEXTS = 256  # these are sorted by length together
BATCH_PIECES = 4096
NO_WEIGHTS = np.empty(0, np.float32)


class Classifier:
    """A classifier of texts or of clips, ready for work. Make one with `load`."""

    def __init__(
        self,
        model: ModelFolder,
        device: str | None = None,
        threads: int | None = None,
        network: str | os.PathLike[str] | None = None,
    ) -> None:
        self.model, self._device = model, numbered(choose_device(device))
        self._workers = Workers(choose_threads(threads, self._device), torch_threads=1)
        self.classes, audio = model.settings.data.classes or (), model.settings.audio
        self.hears_audio = bool(audio.features)
        self._network = load_network(classifier_for, model, self._device)
        if network and audio.features != "pretrained":
            raise NmtError(f"{model.name} has no pretrained network. Leave out --network.")
        if self.hears_audio:
            wanted = audio.model_copy(update={"network": os.fspath(network or audio.network)})
            self._extractor = speech_extractor(wanted, self._device)

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        *,
        device: str | None = None,
        threads: int | None = None,
        network: str | os.PathLike[str] | None = None,
    ) -> "Classifier":
        """Open a model folder. The arguments are the flags of `nmt classify`."""
        return cls(load_folder(folder, "classify"), device, threads, network)

    def classify(self, source: Source) -> Classification:
        """`source` is a text, or for a speech model the path of a clip."""
        [result] = self.classify_all([source])
        return result

    def classify_all(self, sources: Iterable[Source]) -> Iterator[Classification]:
        """One result for each source, in order and in constant memory."""
        if isinstance(sources, str):
            raise TypeError("classify_all takes several inputs. For one, call classify.")
        yield from raising(self.outcomes(sources))

    def outcomes(self, sources: Iterable[Source | Media]) -> Iterator[Outcome]:
        """A source that cannot be used has its error in its place."""
        work, size = (self._of_clips, 1) if self.hears_audio else (self._of_texts, CHUNK_TEXTS)
        return (result for batch in self._workers.stream(work, sources, size) for result in batch)

    def _of_clips(self, clips: Sequence[Source | Media]) -> list[Outcome]:
        [clip] = clips
        try:
            samples = self._extractor.read(media_at(clip))
        except NmtError as error:
            return [error]
        [(probabilities, weights)] = self._run(self._extractor([samples]))
        times = np.linspace(0, len(samples) / RATE, len(weights) + 1).tolist()
        return [self._result(probabilities, weights, list(pairwise(times)))]

    def _of_texts(self, texts: Sequence[Source | Media]) -> list[Outcome]:
        read = list(map(self._pieces_of, texts))
        found = iter(self._run([one.ids for one in read if isinstance(one, Pieces)]))
        return [self._by_word(one, *next(found)) if isinstance(one, Pieces) else one for one in read]

    def _pieces_of(self, text: Source | Media) -> Pieces | Outcome:
        if not isinstance(text, str) or not self.model.tokenizer:
            raise TypeError(f"{self.model.name} classifies text. Give it a str.")
        if len(text) > LONGEST_TEXT:
            return NmtError(f"The text is longer than the limit of {LONGEST_TEXT:,} characters. Shorten it.")
        pieces = self.model.tokenizer.pieces_of(text)
        return Classification("", {}, NO_WEIGHTS, []) if pieces.ids == [END] else pieces

    def _by_word(self, pieces: Pieces, probabilities: np.ndarray, weights: np.ndarray) -> Classification:
        if not (words := word_spans(pieces.text) if len(weights) else []):
            return self._result(probabilities, NO_WEIGHTS, [])
        # A piece's weight is spread over its characters, and a word takes all since the last word's end.
        piece_ends = [0, *(end for _, end in pieces.spans[:-1])]
        so_far = np.interp([end for _, end in words], piece_ends, [0, *weights.cumsum(dtype=np.float64)])
        return self._result(probabilities, np.diff([0, *so_far[:-1], 1]).clip(0).astype(np.float32), words)

    def _result(self, probabilities: np.ndarray, weights: np.ndarray, spans: list) -> Classification:
        by_class = dict(zip(self.classes, probabilities.tolist(), strict=True))
        return Classification(self.classes[probabilities.argmax()], by_class, weights, spans)

    @torch.inference_mode()
    def _run(self, sources: Sequence[Input]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each source's probabilities, and the weights of its positions."""
        results = {}
        for batch in batches_by_length(list(map(len, sources)), BATCH_PIECES):
            logits, weights, mask = self._network(
                torch.as_tensor(padded([sources[n] for n in batch]), device=self._device)
            )
            rows = logits.softmax(dim=1).cpu().numpy(), weights.cpu().numpy(), mask.sum(dim=1).tolist()
            for number, probabilities, own, length in zip(batch.tolist(), *rows, strict=True):
                results[number] = probabilities, own[:length]
        return [results[number] for number in range(len(sources))]
