"""A stepper that judges whole words, though a model writes pieces.

Each hypothesis carries a few numbers about the word that it is writing, and about those before.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from nmt.base.arrays import Floats, Indices
from nmt.search.stepper import SteeredDistribution, Step, Stepper


class WordState(NamedTuple):
    inner: Any
    sentences: Indices  # [R, 1]
    words: Indices  # [size, R, 1], which are 0 before the first piece


class WordStepper(ABC):
    def __init__(self, model: Stepper, size: int, spare: int) -> None:
        self.model, self.size, self.spare = model, size, spare

    @abstractmethod
    def after(self, state: WordState, pieces: Indices, attention: Floats) -> tuple[Any, Any]:
        """What each of these pieces, [R, k], would gain, and the `words` after it."""

    def start(self, inputs: np.ndarray) -> WordState:
        words = np.zeros((self.size, len(inputs), 1), np.int64)
        return WordState(self.model.start(inputs), np.arange(len(inputs))[:, None], words)

    def step(self, state: WordState, previous: Indices) -> Step:
        inner, distribution, attention, scores = self.model.step(state.inner, previous)
        _, words = self.after(state, previous[:, None], attention)
        now = WordState(inner, state.sentences, np.array(words))

        def gains(pieces: Indices) -> Floats:
            return self.after(now, pieces, attention)[0].astype(np.float32)

        return Step(now, SteeredDistribution(distribution, gains, self.spare), attention, scores)

    def reorder(self, state: WordState, rows: Indices) -> WordState:
        return WordState(self.model.reorder(state.inner, rows), state.sentences[rows], state.words[:, rows])
