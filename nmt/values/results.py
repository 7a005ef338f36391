"""Plain results that tasks return and plots draw. They hold text and NumPy arrays, never tensors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nmt.values.notebook import Shown
from nmt.values.pieces import Pieces, Span


@dataclass(frozen=True)
class Inspection(Shown):
    """What the model does as it writes `target` for `source`, piece by piece."""

    source: Pieces
    target: Pieces
    attention: NDArray[np.float32]  # [T, S], each row sums to 1
    scores: NDArray[np.float32]  # [T, S], before the softmax; minus infinity between two sentences
    probabilities: NDArray[np.float32]  # [T], of each target piece
    guided: bool = False  # whether word links guided the attention in training
    # Only for a line of several. Each has its own end markers, and its text and spans are the line's.
    sentences: tuple["Inspection", ...] = ()


@dataclass(frozen=True, eq=False)
class Caption:
    """What a model wrote for one image, and where it looked."""

    text: str
    score: float  # log-probability / length ** length_penalty
    words: list[str]
    attention: NDArray[np.float32]  # [words, rows, columns] over the whole image; empty without attention


@dataclass(frozen=True, eq=False)
class Classification:
    """The class of one text or clip, and what decided it."""

    label: str
    probabilities: dict[str, float]  # of each class
    weights: NDArray[np.float32]  # for each word or moment; they sum to 1, and are empty without attention
    spans: list[Span] | list[tuple[float, float]]  # each weight's start and end, in characters or seconds


@dataclass(frozen=True)
class PairScore:
    """How probable a model finds a given translation."""

    log_probability: float  # natural, of the whole target
    pieces: int  # in the target, with the end marker

    @property
    def per_piece(self) -> float:
        """The mean log-probability of a piece, by which targets of different lengths compare."""
        return self.log_probability / self.pieces
